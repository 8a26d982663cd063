/* SPDX-License-Identifier: GPL-2.0-only */
/* One sampler's records, and its account of those that did not fit. */
#ifndef ETHOSU_PMU_SAMPLER_STREAM_H
#define ETHOSU_PMU_SAMPLER_STREAM_H

#include "../snapshot.h"
#include "ring.h"

struct ethosu_stream {
	/* The room at @cursor that needs no check: in one page, and not yet due to be published. */
	void *cursor;
	long ready_bytes;
	struct ethosu_ring ring;
	struct perf_event *event;
	struct ethosu_pmu_setup setup;
	struct ethosu_pmu_lost lost;
	u64 latency_ns;
	u64 publish_ns;		/* when the ring must be published */
	bool losing;
	bool owes_setup;
};

bool ethosu_stream_open(struct ethosu_stream *stream);
void ethosu_stream_close(struct ethosu_stream *stream, struct ethosu_snapshot *at,
			 const struct ethosu_pmu_stop *cost);
void ethosu_stream_publish(struct ethosu_stream *stream, struct ethosu_snapshot *at, u64 now_ns);
bool ethosu_stream_write_checked(struct ethosu_stream *stream, struct ethosu_snapshot *at, u8 type,
				 const void *payload, size_t size);
void ethosu_stream_write_setup(struct ethosu_stream *stream, struct ethosu_snapshot *at,
			       const struct ethosu_pmu_setup *setup, bool force);

static inline size_t ethosu_snapshot_size(const struct ethosu_snapshot *at)
{
	return sizeof(struct ethosu_pmu_record) + at->nr_counts * sizeof(at->counts[0]);
}

/* Returns false if the record was lost. */
static __always_inline bool ethosu_stream_write(struct ethosu_stream *stream,
						struct ethosu_snapshot *at, u8 type,
						const void *payload, size_t size)
{
	size_t head = ethosu_snapshot_size(at);
	void *to = stream->cursor;

	if (unlikely(stream->ready_bytes < (long)(sizeof(*at) + size)))
		return ethosu_stream_write_checked(stream, at, type, payload, size);

	/* A copy of fixed size is cheaper. What lies past the record is overwritten next. */
	at->type = type;
	at->size = head + size;
	*(struct ethosu_snapshot *)to = *at;
	if (size)
		memcpy(to + head, payload, size);

	stream->cursor = to + head + size;
	stream->ready_bytes -= head + size;
	stream->ring.written += head + size;
	return true;
}

#endif /* ETHOSU_PMU_SAMPLER_STREAM_H */
