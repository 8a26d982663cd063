// SPDX-License-Identifier: GPL-2.0-only
/* One sampler's records. uapi/ethosu_pmu.h describes them. */

#include "../npu.h"
#include "stream.h"

static_assert(offsetof(struct ethosu_snapshot, counts) == sizeof(struct ethosu_pmu_record));

/*
 * Holds a LOST, a SETUP and a STOP with some to spare. It is kept free, so that
 * the stream can always be ended, and since perf disables an event whose ring
 * is quite full.
 */
#define RESERVE_BYTES	512

/* How often to see if the reader of a full ring has made room. */
#define RECHECK_NS	(2 * NSEC_PER_MSEC)

static void ethosu_stream_put(struct ethosu_stream *stream, struct ethosu_snapshot *at, u8 type,
			      const void *payload, size_t size)
{
	if (!stream->ring.written)
		stream->publish_ns = at->time_ns + stream->latency_ns;

	at->type = type;
	at->size = ethosu_snapshot_size(at) + size;
	ethosu_ring_write(&stream->ring, at, ethosu_snapshot_size(at));
	ethosu_ring_write(&stream->ring, payload, size);

	if (ethosu_ring_until_due(&stream->ring) <= 0)
		stream->publish_ns = 0;
}

static void ethosu_stream_put_losses(struct ethosu_stream *stream, struct ethosu_snapshot *at)
{
	ethosu_stream_put(stream, at, ETHOSU_PMU_RECORD_LOST, &stream->lost, sizeof(stream->lost));
	if (stream->owes_setup)
		ethosu_stream_put(stream, at, ETHOSU_PMU_RECORD_SETUP, &stream->setup,
				  sizeof(stream->setup));
	memset(&stream->lost, 0, sizeof(stream->lost));
	stream->losing = false;
	stream->owes_setup = false;
}

static void ethosu_stream_count_loss(struct ethosu_stream *stream, u8 type)
{
	if (!stream->losing)
		stream->publish_ns = 0;
	stream->losing = true;
	stream->lost.samples += type == ETHOSU_PMU_RECORD_SAMPLE;
	stream->lost.inferences += type == ETHOSU_PMU_RECORD_END;
	stream->lost.gaps += type == ETHOSU_PMU_RECORD_GAP;
	stream->owes_setup |= type == ETHOSU_PMU_RECORD_SETUP;
}

bool ethosu_stream_write_checked(struct ethosu_stream *stream, struct ethosu_snapshot *at, u8 type,
				 const void *payload, size_t size)
{
	size_t needed = ethosu_snapshot_size(at) + size + RESERVE_BYTES * (1 + stream->losing);
	struct ethosu_ring *ring = &stream->ring;
	size_t span;

	stream->ready_bytes = 0;
	if (ethosu_ring_room(ring) < needed) {
		ethosu_stream_count_loss(stream, type);
		return false;
	}
	if (stream->losing)
		ethosu_stream_put_losses(stream, at);
	ethosu_stream_put(stream, at, type, payload, size);

	stream->cursor = ethosu_ring_span(ring, &span);
	stream->ready_bytes = min3((long)span, ethosu_ring_until_due(ring),
				   (long)ethosu_ring_room(ring) - RESERVE_BYTES);
	return true;
}

/* Counts do not depend on how often we look, and stay right when we learn the clock rate. */
static bool ethosu_setups_count_alike(const struct ethosu_pmu_setup *old,
				      const struct ethosu_pmu_setup *new)
{
	u32 changed_flags = old->flags ^ new->flags;

	if (new->flags & ETHOSU_PMU_SETUP_CLOCK_MEASURED)
		changed_flags &= ~(ETHOSU_PMU_SETUP_CLOCK_MEASURED |
				   ETHOSU_PMU_SETUP_CLOCK_AT_MOST);
	return !changed_flags && (!old->clock_hz || old->clock_hz == new->clock_hz) &&
	       !memcmp(old->config, new->config, sizeof(old->config));
}

void ethosu_stream_write_setup(struct ethosu_stream *stream, struct ethosu_snapshot *at,
			       const struct ethosu_pmu_setup *setup, bool force)
{
	if (!force && !memcmp(setup, &stream->setup, sizeof(*setup)))
		return;

	/* In this order, since a pending LOST repeats the set-up that it was counted under. */
	if (!ethosu_stream_write(stream, at, ETHOSU_PMU_RECORD_SETUP, setup, sizeof(*setup)))
		stream->lost.setups += force || !ethosu_setups_count_alike(&stream->setup, setup);
	stream->setup = *setup;
}

/* Opening the ring again is also how we learn that the reader has made room. */
void ethosu_stream_publish(struct ethosu_stream *stream, struct ethosu_snapshot *at, u64 now_ns)
{
	stream->publish_ns = ETHOSU_NEVER;
	stream->ready_bytes = 0;
	if (!stream->ring.pages)
		return;

	ethosu_ring_close(&stream->ring);
	ethosu_ring_open(&stream->ring, stream->event);
	if (!stream->losing)
		return;
	if (ethosu_ring_room(&stream->ring) > 2 * RESERVE_BYTES)
		ethosu_stream_put_losses(stream, at);
	else
		stream->publish_ns = now_ns + RECHECK_NS;
}

bool ethosu_stream_open(struct ethosu_stream *stream)
{
	stream->publish_ns = ETHOSU_NEVER;
	return ethosu_ring_open(&stream->ring, stream->event);
}

void ethosu_stream_close(struct ethosu_stream *stream, struct ethosu_snapshot *at,
			 const struct ethosu_pmu_stop *cost)
{
	if (ethosu_ring_room(&stream->ring) >= RESERVE_BYTES) {
		if (stream->losing)
			ethosu_stream_put_losses(stream, at);
		ethosu_stream_put(stream, at, ETHOSU_PMU_RECORD_STOP, cost, sizeof(*cost));
	}
	stream->ready_bytes = 0;
	ethosu_ring_close(&stream->ring);
}
