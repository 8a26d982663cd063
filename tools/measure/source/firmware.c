// SPDX-License-Identifier: MIT
#include "firmware.h"

#include <inttypes.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "error.h"
#include "model/formats/model.h"
#include "pmu/event_list.h"
#include "units.h"

#define U65_BYTES_PER_BEAT 16
#define RUN_TIMEOUT_MS 30000
/* The firmware sees an edge up to 4 us late, which can be over a point of a shorter job. */
#define SHORT_JOB_CYCLES 250000

struct firmware {
	struct source source; /* first */
	struct ethosu_mon_npu_info info;
	bool traced;
	uint64_t interval_ns;
	struct ethosu_mon_events *events;
	struct nxp_wanted wanted;
	struct firmware_records records;

	const struct ethosu_mon_model *model;
	struct ethosu_mon_job *job;
	unsigned int turn;

	uint64_t whole_model_jobs, untraced_jobs, most_cycles;
	bool crowded_out; /* the application's own events left no counter for one of ours */
};

static int firmware_set_option(struct source *source, enum ethosu_mon_option option, uint64_t value,
			       struct ethosu_mon_error *error)
{
	struct firmware *firmware = (struct firmware *)source;

	/* The other options suit the module's timer and buffer, and events always may take turns. */
	if (option != ETHOSU_MON_OPTION_INTERVAL_NS)
		return 0;
	if (value && (value < ETHOSU_MON_MIN_INTERVAL_NS || value > ETHOSU_MON_MAX_INTERVAL_NS))
		return fail(error, ERANGE, "the interval must be from 10us to 365 days");
	firmware->interval_ns = firmware->traced ? 0 : value;
	return 0;
}

static void want_event(struct nxp_wanted *wanted, const struct ethosu_mon_event *event)
{
	if (!(event->flags & ETHOSU_MON_EVENT_FREE) &&
	    !memchr(wanted->events, (int)event->ordinal, wanted->count))
		wanted->events[wanted->count++] = event->ordinal;
}

static int firmware_configure(struct source *source, const char *list,
			      const struct source_callback *callbacks,
			      struct ethosu_mon_error *error)
{
	struct firmware *firmware = (struct firmware *)source;
	struct firmware_records *records = &firmware->records;
	struct nxp_counting first = { .count_cycles = true };
	const struct ethosu_mon_event *event;
	struct ethosu_mon_events *events;
	int ret = event_list_resolve(&firmware->info, list, &events, error);

	if (ret)
		return ret;
	ethosu_mon_events_free(firmware->events);
	firmware->events = events;
	source->events = events;
	firmware->wanted.count = 0;
	for (size_t i = 0; (event = ethosu_mon_events_get(events, i)); i++)
		want_event(&firmware->wanted, event);

	memset(records, 0, sizeof(*records));
	memcpy(records->callbacks, callbacks, sizeof(records->callbacks));
	records->events = events;
	records->status.start_ns = monotonic_ns();
	records->status.clock_hz = NXP_CLOCK_HZ;
	records->status.interval_ns = firmware->interval_ns;
	records->status.num_groups = nxp_fill_turn(&first, &firmware->wanted, 0);
	records->status.exact_boundaries = true;
	return 0;
}

/*
 * The first record waits for the first job, or NULL, since only that shows which
 * counters the application leaves to us.
 */
static void start_records(struct firmware *firmware, const struct firmware_job *job)
{
	struct firmware_records *records = &firmware->records;
	struct nxp_counting planned = { .count_cycles = true };

	if (records->record.values)
		return;
	nxp_fill_turn(&planned, &firmware->wanted, 0);
	firmware_records_start(records, job ? &job->result.status.counting : &planned);
}

void firmware_add_job(struct source *source, const struct firmware_job *job)
{
	struct firmware *firmware = (struct firmware *)source;
	uint64_t traced_before = firmware->records.traced_jobs;

	start_records(firmware, job);
	if (firmware->records.ended)
		return;
	for (size_t i = 0; i < firmware->wanted.count && job->num_turns == 1; i++)
		firmware->crowded_out |= nxp_find_counter(&job->result.status.counting,
							  firmware->wanted.events[i]) < 0;
	firmware_records_add(&firmware->records, job);
	firmware->most_cycles = MAX(firmware->most_cycles, firmware->records.inference.cycles);
	if (job->whole_model)
		firmware->whole_model_jobs++;
	else if (job->result.status.status == NXP_STATUS_OK && !firmware->records.ended)
		firmware->untraced_jobs += firmware->records.traced_jobs == traced_before;
}

void firmware_lose_jobs(struct source *source, uint64_t count)
{
	struct firmware *firmware = (struct firmware *)source;

	start_records(firmware, NULL);
	firmware_records_lose(&firmware->records, count);
}

static int run_frame(struct firmware *firmware, struct ethosu_mon_error *error)
{
	struct nxp_counting counting = { .count_cycles = true };
	struct firmware_job job = { .pid = getpid(), .comm = program_invocation_short_name };
	const struct ethosu_mon_stream *stream;

	job.num_turns = nxp_fill_turn(&counting, &firmware->wanted, firmware->turn++);
	for (size_t i = 0; (stream = ethosu_mon_model_get_stream(firmware->model, i)); i++) {
		int ret;

		job.stream_id = stream_id(stream->commands, stream->size);
		job.length = stream->size;
		job.submitted_ns = monotonic_ns();
		job.waited_ns = job.submitted_ns;
		ret = ethosu_nxp_run_traced(firmware->job, i, &counting, RUN_TIMEOUT_MS,
					    &job.result, error);
		if (ret)
			return ret;
		job.seen_ns = monotonic_ns();
		firmware_add_job(&firmware->source, &job);
	}
	return 0;
}

/* Periods that were missed become one longer period. */
static void sample_if_due(struct firmware *firmware)
{
	uint64_t now_ns = monotonic_ns(), interval_ns = firmware->interval_ns;
	struct source *source = &firmware->source;

	if (!source->due_ns)
		source->due_ns = firmware->records.status.start_ns + interval_ns;
	if (now_ns < source->due_ns)
		return;
	start_records(firmware, NULL);
	firmware_records_sample(&firmware->records, now_ns);
	firmware->records.status.missed_samples += (now_ns - source->due_ns) / interval_ns;
	source->due_ns += ((now_ns - source->due_ns) / interval_ns + 1) * interval_ns;
}

static int firmware_process(struct source *source, struct ethosu_mon_error *error)
{
	struct firmware *firmware = (struct firmware *)source;
	int ret = 0;

	if (firmware->job && !firmware->records.ended) {
		ret = run_frame(firmware, error);
		source->due_ns = monotonic_ns();
	} else if (firmware->interval_ns) {
		sample_if_due(firmware);
	}
	return ret ? ret : firmware->records.ended;
}

static int firmware_release(struct source *source, struct ethosu_mon_error *error)
{
	struct firmware *firmware = (struct firmware *)source;

	(void)error;
	start_records(firmware, NULL);
	firmware_records_finish(&firmware->records, monotonic_ns());
	source->due_ns = 0;
	return 0;
}

static void firmware_free(struct source *source)
{
	struct firmware *firmware = (struct firmware *)source;

	ethosu_mon_events_free(firmware->events);
	free(firmware);
}

int firmware_source_open(bool traced, struct source **source, struct ethosu_mon_error *error)
{
	static const struct source_ops ops = { firmware_set_option, firmware_configure,
					       firmware_process, firmware_release, firmware_free };
	struct firmware *firmware;
	struct nxp_npu npu;
	int ret = ethosu_nxp_probe(&npu, error);

	if (ret)
		return ret;
	firmware = must_new(1, sizeof(*firmware));
	firmware->traced = traced;
	firmware->info = (struct ethosu_mon_npu_info){
		.name = "ethosu_0",
		.path = "",
		.product = ethosu_config_product(npu.config),
		.owner = "firmware",
		.state = "unused",
		.accel_path = "",
		.clock_hz = NXP_CLOCK_HZ,
		.macs_per_cycle = ethosu_config_macs(npu.config),
		.bytes_per_beat = U65_BYTES_PER_BEAT,
		.num_counters = NXP_COUNTERS,
		.id = npu.id,
		.config = npu.config,
		.exact_boundaries = true,
		.processes = true,
		.samples_in_jobs = traced,
		.firmware_trace = true,
		.sram_bytes = NXP_SRAM_SIZE,
	};
	firmware->source = (struct source){ .ops = &ops,
					    .info = &firmware->info,
					    .status = &firmware->records.status,
					    .fd = -1 };
	*source = &firmware->source;
	return 0;
}

void firmware_run_model(struct source *source, const struct ethosu_mon_model *model,
			struct ethosu_mon_job *job)
{
	struct firmware *firmware = (struct firmware *)source;

	firmware->model = model;
	firmware->job = job;
}

const struct nxp_wanted *firmware_wanted(const struct source *source)
{
	return &((const struct firmware *)source)->wanted;
}

void firmware_explain(const struct source *source, const struct app_hooks *hooks)
{
	const struct firmware *firmware = (const struct firmware *)source;

	if (firmware->crowded_out)
		app_warn(hooks, "own_events",
			 "some events were not counted, as the application's own events have the "
			 "counters: turn off its PMU options");
	if (!firmware->traced)
		return;
	if (firmware->records.traced_jobs && firmware->most_cycles < SHORT_JOB_CYCLES)
		app_warn(
			hooks, "short_jobs",
			"these jobs are short, and the firmware looks at the NPU only every few "
			"microseconds. So the first layer may seem a microsecond or two longer than "
			"it is, and the last that much shorter, beyond their margins");
	if (firmware->whole_model_jobs)
		app_warn(hooks, "whole_model",
			 "NXP's firmware writes no trace when it runs a whole model, so those jobs "
			 "have totals but no layers. For layers, run `ethosu-mon profile MODEL`");
	if (firmware->untraced_jobs)
		app_warn(hooks, "no_trace",
			 "Jobs that have totals but no trace: %" PRIu64 " of %" PRIu64 ". %s",
			 firmware->untraced_jobs, firmware->records.status.inferences,
			 firmware->job ?
				 "NXP's firmware writes one from release lf-6.1.22 on" :
				 "A trace needs NXP's release lf-6.1.22 or later, an application "
				 "that waits with poll(), and the delegate's enable_profiling off");
}
