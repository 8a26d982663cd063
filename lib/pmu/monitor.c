// SPDX-License-Identifier: MIT
/* A monitor joins a sampler, the groups that it counts and a decoder. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "array.h"
#include "error.h"
#include "rotation.h"
#include "sampler.h"

#define US 1000ULL
#define MS (1000 * US)
#define KIB 1024ULL

#define NUM_OPTIONS (ETHOSU_MON_OPTION_EARLY + 1)
#define LATENCY_UNSET UINT64_MAX
#define DEFAULT_LATENCY_NS (50 * MS)

struct ethosu_mon_monitor {
	struct ethosu_pmu pmu;
	uint64_t options[NUM_OPTIONS];
	struct ethosu_delivery delivery;
	struct ethosu_mon_events *events;
	struct ethosu_rotation rotation;
	struct ethosu_sampler sampler;
	struct ethosu_decoder decoder;
	bool evicted;
};

static const struct ethosu_backend *const backends[] = {
	[ETHOSU_MON_BACKEND_PRINTF] = &ethosu_backend_printf,
	[ETHOSU_MON_BACKEND_EVENTRECORDER] = &ethosu_backend_eventrecorder,
	[ETHOSU_MON_BACKEND_EVENTRECORDER_RING] = &ethosu_backend_eventrecorder_ring,
};

/* Any option can also be 0. One that has no entry is a switch. */
static const struct limits {
	uint64_t min, max;
	const char *rule;
} limits[NUM_OPTIONS] = {
	[ETHOSU_MON_OPTION_INTERVAL_NS] = { ETHOSU_PMU_MIN_INTERVAL_NS, ETHOSU_PMU_MAX_INTERVAL_NS,
					    "the interval must be from 10us to 365 days" },
	[ETHOSU_MON_OPTION_ROTATE] = { 1, UINT32_MAX, "a turn must be under 2^32 jobs" },
	[ETHOSU_MON_OPTION_LATENCY_NS] = { 1, 3600000 * MS, "the latency must be at most an hour" },
	[ETHOSU_MON_OPTION_POLL_NS] = { 10 * US, 65 * MS, "polls must be from 10us to 65ms apart" },
	[ETHOSU_MON_OPTION_BUFFER_BYTES] = { 4 * KIB, KIB *KIB *KIB,
					     "the buffer must be from 4 KiB to 1 GiB" },
};

int ethosu_mon_monitor_create(const struct ethosu_mon_npu *npu, enum ethosu_mon_backend backend,
			      FILE *output, const uint16_t *record_ids, size_t num_record_ids,
			      struct ethosu_mon_monitor **result, struct ethosu_mon_error *error)
{
	struct ethosu_mon_monitor *monitor;
	uint16_t *ids;

	if ((size_t)backend >= ARRAY_SIZE(backends))
		return fail(error, EINVAL, "there is no back end %d", backend);
	if (backends[backend] && !output)
		return fail(error, EINVAL, "this back end needs a file to write to");
	if (num_record_ids > ETHOSU_MON_MAX_EVENTS || (num_record_ids && !record_ids))
		return fail(error, EINVAL, "give an array of at most %d record ids",
			    ETHOSU_MON_MAX_EVENTS);

	monitor = calloc(1, sizeof(*monitor));
	ids = calloc(num_record_ids + 1, sizeof(*ids));
	if (!monitor || !ids) {
		free(monitor);
		free(ids);
		return fail_memory(error);
	}
	if (num_record_ids)
		memcpy(ids, record_ids, num_record_ids * sizeof(*ids));

	monitor->pmu = npu->pmu;
	monitor->sampler.fd = -1;
	monitor->options[ETHOSU_MON_OPTION_LATENCY_NS] = LATENCY_UNSET;
	monitor->delivery.writer = (struct ethosu_writer){
		.backend = backends[backend],
		.output = output,
		.record_ids = ids,
		.num_record_ids = num_record_ids,
	};
	*result = monitor;
	return 0;
}

static int need_released(const struct ethosu_mon_monitor *monitor, struct ethosu_mon_error *error)
{
	if (monitor->sampler.fd >= 0)
		return fail(error, EALREADY, "the monitor is configured: release it first");
	return 0;
}

static int need_configured(const struct ethosu_mon_monitor *monitor, struct ethosu_mon_error *error)
{
	if (monitor->sampler.fd < 0)
		return fail(error, EINVAL, "the monitor is not configured");
	if (ethosu_sampler_is_inherited(&monitor->sampler))
		return fail(
			error, ECHILD,
			"the monitor was configured before fork(), so only the parent can use it");
	return 0;
}

int ethosu_mon_monitor_set_option(struct ethosu_mon_monitor *monitor, enum ethosu_mon_option option,
				  uint64_t value, struct ethosu_mon_error *error)
{
	int ret = need_released(monitor, error);

	if (ret)
		return ret;
	if ((size_t)option >= NUM_OPTIONS)
		return fail(error, EINVAL, "there is no option %d", option);
	if (value && (value < limits[option].min || value > (limits[option].max ?: 1)))
		return fail(error, ERANGE, "%s", limits[option].rule ?: "a switch is 0 or 1");

	monitor->options[option] = value;
	return 0;
}

int ethosu_mon_monitor_set_callback(struct ethosu_mon_monitor *monitor,
				    enum ethosu_mon_record_type type, ethosu_mon_callback callback,
				    void *data, struct ethosu_mon_error *error)
{
	int ret = need_released(monitor, error);

	if (ret)
		return ret;
	if ((size_t)type >= ETHOSU_NUM_RECORD_TYPES)
		return fail(error, EINVAL, "there is no record type %d", type);

	monitor->delivery.handlers[type] = (struct ethosu_handler){ callback, data };
	return 0;
}

void ethosu_monitor_set_run_handler(struct ethosu_mon_monitor *monitor,
				    struct ethosu_run_handler handler)
{
	monitor->delivery.runs = handler;
}

static struct ethosu_sampler_settings choose_settings(const struct ethosu_mon_monitor *monitor)
{
	const struct ethosu_handler *handlers = monitor->delivery.handlers;
	const uint64_t *options = monitor->options;
	struct ethosu_sampler_settings settings = {
		.interval_ns = options[ETHOSU_MON_OPTION_INTERVAL_NS],
		.latency_ns = options[ETHOSU_MON_OPTION_LATENCY_NS],
		.poll_ns = options[ETHOSU_MON_OPTION_POLL_NS],
		.ring_size = options[ETHOSU_MON_OPTION_BUFFER_BYTES],
		.turn_jobs = MIN(options[ETHOSU_MON_OPTION_ROTATE], ETHOSU_MAX_TURN_JOBS),
		.keep_awake = options[ETHOSU_MON_OPTION_KEEP_AWAKE],
		.early = options[ETHOSU_MON_OPTION_EARLY],
		.skip_idle = options[ETHOSU_MON_OPTION_SKIP_IDLE] ||
			     options[ETHOSU_MON_OPTION_PER_INFERENCE],
	};
	bool fast = settings.interval_ns && settings.interval_ns < MS;

	settings.inferences = settings.skip_idle || options[ETHOSU_MON_OPTION_INFERENCES] ||
			      options[ETHOSU_MON_OPTION_ROTATE] ||
			      handlers[ETHOSU_MON_RECORD_BEGIN].callback ||
			      handlers[ETHOSU_MON_RECORD_END].callback;

	/* 1 MiB holds over 100 ms of the largest samples at the highest rate. */
	if (!settings.ring_size)
		settings.ring_size = (fast ? 1024 : settings.inferences ? 512 : 256) * KIB;

	if (settings.latency_ns != LATENCY_UNSET)
		return settings;

	if (settings.inferences || settings.interval_ns < DEFAULT_LATENCY_NS)
		settings.latency_ns = DEFAULT_LATENCY_NS;
	else
		settings.latency_ns = 0;
	return settings;
}

static int prepare(struct ethosu_mon_monitor *monitor, const char *list,
		   struct ethosu_mon_error *error)
{
	struct ethosu_delivery *delivery = &monitor->delivery;
	const struct ethosu_backend *backend = delivery->writer.backend;
	const uint64_t *options = monitor->options;
	struct ethosu_mon_events *events;
	int ret;

	ret = ethosu_events_resolve(&monitor->pmu, list, &events, error);
	if (ret)
		return ret;

	ethosu_mon_events_free(monitor->events);
	monitor->events = events;
	monitor->evicted = false;
	delivery->writer.events = events;
	delivery->writer.print_cycles = options[ETHOSU_MON_OPTION_PRINT_CYCLES];
	delivery->interval_ns = options[ETHOSU_MON_OPTION_INTERVAL_NS];
	delivery->per_inference = options[ETHOSU_MON_OPTION_PER_INFERENCE];
	delivery->merge = options[ETHOSU_MON_OPTION_MERGE];

	ret = ethosu_rotation_plan(&monitor->rotation, events, &monitor->pmu,
				   options[ETHOSU_MON_OPTION_ROTATE], error);
	if (!ret && backend && backend->check)
		ret = backend->check(&delivery->writer, error);
	if (ret)
		return ret;

	ret = ethosu_decoder_start(&monitor->decoder, delivery, error);
	monitor->decoder.status.num_groups = monitor->rotation.num_groups ?: 1;
	return ret;
}

static void close_events(struct ethosu_mon_monitor *monitor)
{
	/* A child of fork() may still hold the descriptor, and would keep the timer running. */
	if (monitor->sampler.fd >= 0 && !ethosu_sampler_is_inherited(&monitor->sampler))
		ethosu_sampler_switch(&monitor->sampler, false, NULL);

	/* The sampler goes last, or the events under it would each start to count alone. */
	ethosu_rotation_close(&monitor->rotation);
	ethosu_sampler_close(&monitor->sampler);
}

static int open_events(struct ethosu_mon_monitor *monitor, struct ethosu_mon_error *error)
{
	struct ethosu_sampler_settings settings = choose_settings(monitor);
	int ret = ethosu_sampler_open(&monitor->sampler, &monitor->pmu, &settings, error);

	if (ret)
		return ret;
	ret = ethosu_rotation_start(&monitor->rotation, &monitor->pmu, monitor->sampler.fd, error);
	if (ret)
		return ret;

	/* The sampler starts last, so that its first record finds every event counting. */
	return ethosu_sampler_switch(&monitor->sampler, true, error);
}

int ethosu_mon_monitor_configure(struct ethosu_mon_monitor *monitor, const char *list,
				 struct ethosu_mon_error *error)
{
	int ret = need_released(monitor, error);

	if (ret)
		return ret;

	ret = prepare(monitor, list, error);
	if (!ret)
		ret = open_events(monitor, error);
	if (ret)
		close_events(monitor);
	return ret;
}

/*
 * A pinned group that once finds no counter stays off. Each change in the counters
 * is a reason to look, and a chance to get them back.
 */
static int keep_counters(struct ethosu_mon_monitor *monitor, struct ethosu_mon_error *error)
{
	struct ethosu_decoder *decoder = &monitor->decoder;
	bool evicted;
	int ret = 0;

	if (!decoder->counters_changed && !decoder->events_moved)
		return 0;

	evicted = ethosu_rotation_is_evicted(&monitor->rotation);
	if (evicted && !monitor->evicted && !decoder->events_moved)
		ethosu_decoder_add_gap(decoder, ETHOSU_MON_GAP_TAKEN, decoder->record.time_ns);
	if (evicted || decoder->events_moved) {
		ret = ethosu_rotation_restore(&monitor->rotation, error);
		evicted = ethosu_rotation_is_evicted(&monitor->rotation);
	}

	monitor->evicted = evicted;
	decoder->counters_changed = false;
	decoder->events_moved = false;
	return ret;
}

/* When one pinned group does not fit, perf also evicts all younger ones, whoever's they are. */
static int keep_sampler(struct ethosu_mon_monitor *monitor, struct ethosu_mon_error *error)
{
	struct ethosu_decoder *decoder = &monitor->decoder;
	const struct ethosu_sampler *sampler = &monitor->sampler;
	int ret;

	if (!ethosu_sampler_is_evicted(sampler))
		return 0;

	ret = ethosu_decoder_drain(decoder, &sampler->ring, error);
	if (ret)
		return ret;
	ret = ethosu_rotation_restore(&monitor->rotation, error);
	if (ret)
		return ret;
	ret = ethosu_sampler_switch(sampler, true, error);
	if (ret)
		return ret;

	ethosu_decoder_add_gap(decoder, ETHOSU_MON_GAP_TAKEN, decoder->record.time_ns);
	decoder->events_moved = true;
	if (ethosu_sampler_is_evicted(sampler))
		return fail(error, EIO, "the kernel has stopped the sampler");
	return ethosu_decoder_drain(decoder, &sampler->ring, error);
}

static int flush(struct ethosu_mon_monitor *monitor, struct ethosu_mon_error *error)
{
	const struct ethosu_writer *writer = &monitor->delivery.writer;
	struct ethosu_decoder *decoder = &monitor->decoder;

	if (writer->backend && !decoder->write_error && fflush(writer->output)) {
		decoder->write_error = -errno;
		decoder->ended = true;
	}
	if (!decoder->write_error)
		return 0;

	errno = -decoder->write_error;
	return fail_errno(error, "cannot write the samples");
}

int ethosu_mon_monitor_process(struct ethosu_mon_monitor *monitor, struct ethosu_mon_error *error)
{
	const struct ethosu_ring *ring = &monitor->sampler.ring;
	int ret = need_configured(monitor, error);
	uint64_t tail;

	if (ret)
		return ret;

	tail = *ring->tail;
	ret = ethosu_decoder_drain(&monitor->decoder, ring, error);
	if (!ret && (!monitor->decoder.running || *ring->tail == tail))
		ret = keep_sampler(monitor, error);
	if (ret)
		return ret;
	ret = keep_counters(monitor, error);
	if (ret)
		return ret;
	ret = flush(monitor, error);
	return ret ? ret : monitor->decoder.ended;
}

int ethosu_mon_monitor_sample(struct ethosu_mon_monitor *monitor, struct ethosu_mon_error *error)
{
	int ret = need_configured(monitor, error);

	if (ret)
		return ret;
	if (ethosu_sampler_sample(&monitor->sampler, NULL)) {
		ret = keep_sampler(monitor, error);
		if (ret)
			return ret;
		ret = ethosu_sampler_sample(&monitor->sampler, error);
		if (ret)
			return ret;
	}
	return ethosu_mon_monitor_process(monitor, error);
}

static int stop_sampler(struct ethosu_mon_monitor *monitor, struct ethosu_mon_error *error)
{
	/* The first drain makes room for the final record. */
	int ret = ethosu_decoder_drain(&monitor->decoder, &monitor->sampler.ring, error);

	if (ret)
		return ret;
	ret = keep_sampler(monitor, error);
	if (ret)
		return ret;
	ret = ethosu_sampler_switch(&monitor->sampler, false, error);
	if (ret)
		return ret;
	ret = ethosu_decoder_drain(&monitor->decoder, &monitor->sampler.ring, error);
	if (ret)
		return ret;
	return keep_counters(monitor, error);
}

int ethosu_mon_monitor_release(struct ethosu_mon_monitor *monitor, struct ethosu_mon_error *error)
{
	int ret = need_configured(monitor, error), flushed;

	if (ret) {
		close_events(monitor);
		return ret == -ECHILD ? 0 : ret;
	}

	ret = stop_sampler(monitor, error);
	close_events(monitor);
	ethosu_decoder_finish(&monitor->decoder);
	flushed = flush(monitor, error);
	return flushed ? flushed : ret;
}

void ethosu_mon_monitor_free(struct ethosu_mon_monitor *monitor)
{
	if (!monitor)
		return;

	close_events(monitor);
	ethosu_decoder_free(&monitor->decoder);
	ethosu_mon_events_free(monitor->events);
	free(monitor->delivery.writer.record_ids);
	free(monitor);
}

int ethosu_mon_monitor_get_fd(const struct ethosu_mon_monitor *monitor)
{
	return monitor->sampler.fd;
}

const struct ethosu_mon_events *ethosu_mon_monitor_get_events(
	const struct ethosu_mon_monitor *monitor)
{
	return monitor->events;
}

const struct ethosu_mon_status *ethosu_mon_monitor_get_status(
	const struct ethosu_mon_monitor *monitor)
{
	return &monitor->decoder.status;
}

int ethosu_mon_monitor_write_scvd(const struct ethosu_mon_monitor *monitor, FILE *output,
				  struct ethosu_mon_error *error)
{
	if (!monitor->events)
		return fail(error, EINVAL, "the monitor has never been configured");
	return ethosu_write_scvd(&monitor->delivery.writer, output, error);
}
