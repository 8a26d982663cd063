// SPDX-License-Identifier: MIT
#include "driver.h"

#include <inttypes.h>
#include <unistd.h>

#include "array.h"
#include "error.h"
#include "job_queue.h"
#include "model/formats/model.h"
#include "pmu/event_list.h"
#include "recording/app_event.h"
#include "stack/job.h"
#include "units.h"

/* U55 has a narrower port, but no driver that counts. */
#define BYTES_PER_BEAT 16
#define RUN_TIMEOUT_MS 30000
/* How long a job that the shim has reported may wait to be read. */
#define LATENCY_NS (50 * NS_PER_MS)

struct driver_source {
	struct source source; /* first */
	struct ethosu_mon_npu_info info;
	char name[16];
	bool wants_layers;
	uint64_t interval_ns, sample_due_ns;
	struct ethosu_mon_events *events;
	struct job_records records;
	struct job_queue queue;

	const struct ethosu_mon_model *model;
	struct ethosu_mon_job *job;
	unsigned int turn;
	struct cycle_counter counter;

	uint64_t whole_model_jobs;
	bool crowded_out; /* the application's own events left no counter for one of ours */
};

static int driver_set_option(struct source *source, enum ethosu_mon_option option, uint64_t value,
			     struct ethosu_mon_error *error)
{
	struct driver_source *driver = (struct driver_source *)source;

	/* The other options suit the module's timer and buffer, and events always may take turns. */
	if (option != ETHOSU_MON_OPTION_INTERVAL_NS)
		return 0;
	if (value && (value < ETHOSU_MON_MIN_INTERVAL_NS || value > ETHOSU_MON_MAX_INTERVAL_NS))
		return fail(error, ERANGE, "the interval must be from 10us to 365 days");
	driver->interval_ns = driver->wants_layers ? 0 : value;
	return 0;
}

static void want_event(struct job_request *request, const struct ethosu_mon_event *event)
{
	if (!(event->flags & ETHOSU_MON_EVENT_FREE) &&
	    !memchr(request->wanted, (int)event->ordinal, request->num_wanted))
		request->wanted[request->num_wanted++] = event->ordinal;
}

static int driver_configure(struct source *source, const char *list,
			    const struct source_callback *callbacks, struct ethosu_mon_error *error)
{
	struct driver_source *driver = (struct driver_source *)source;
	const struct stack_counting *counting = source->node.stack->counting;
	struct job_records *records = &driver->records;
	struct job_queue *queue = &driver->queue;
	const struct ethosu_mon_event *event;
	struct ethosu_mon_events *events;
	int ret = event_list_resolve(&driver->info, list, &events, error);

	if (ret)
		return ret;
	ethosu_mon_events_free(driver->events);
	driver->events = events;
	source->events = events;
	source->request.num_wanted = 0;
	for (size_t i = 0; (event = ethosu_mon_events_get(events, i)); i++)
		want_event(&source->request, event);

	job_queue_free(queue);
	*queue = (struct job_queue){ records, counting, queue->module, .planned.count_cycles = 1 };
	memset(records, 0, sizeof(*records));
	memcpy(records->callbacks, callbacks, sizeof(records->callbacks));
	records->events = events;
	records->active = source->request.active;
	records->regioncfg = counting->regioncfg;
	records->status = (struct ethosu_mon_status){
		.start_ns = monotonic_ns(),
		.clock_hz = counting->settled_clock_hz ? counting->settled_clock_hz() : 0,
		.interval_ns = driver->interval_ns,
		.num_groups = job_fill_turn(&queue->planned, &source->request, 0),
		.exact_boundaries = true,
		.clock_measured = true,
	};
	driver->sample_due_ns = driver->interval_ns ?
					records->status.start_ns + driver->interval_ns :
					0;
	sleep_watch_check(&queue->sleep);
	return 0;
}

static void add_job(struct driver_source *driver, const struct job_origin *origin,
		    const struct job_report *report, const void *trace)
{
	const struct job_request *request = &driver->source.request;

	job_queue_add(&driver->queue, origin, report, trace);
	if (report->state != JOB_DONE)
		return;
	for (size_t i = 0; i < request->num_wanted && report->num_turns == 1; i++)
		driver->crowded_out |= job_find_counter(&report->counting, request->wanted[i]) < 0;
	driver->whole_model_jobs += !!report->whole_model;
}

void source_add_job(struct source *source, const struct job_origin *origin, const void *report,
		    size_t size)
{
	struct job_report head;

	if (!source->by_driver || size < sizeof(head))
		return;
	memcpy(&head, report, sizeof(head));
	if (size - sizeof(head) == (uint64_t)head.trace_length * sizeof(struct trace_slot))
		add_job((struct driver_source *)source, origin, &head,
			(const char *)report + sizeof(head));
}

void source_lose_jobs(struct source *source, uint64_t count)
{
	if (source->by_driver)
		((struct driver_source *)source)->queue.lost += count;
}

void source_run_model(struct source *source, const struct ethosu_mon_model *model,
		      struct ethosu_mon_job *job)
{
	struct driver_source *driver = (struct driver_source *)source;

	if (!source->by_driver)
		return;
	driver->model = model;
	driver->job = job;
}

static int run_stream(struct driver_source *driver, size_t index, struct job_origin *origin,
		      struct job_run run, struct ethosu_mon_error *error)
{
	int ret = driver->job->ops->run(driver->job, index, RUN_TIMEOUT_MS, &run, error);

	if (run.report.seen_ns)
		add_job(driver, origin, &run.report, run.trace);
	cycle_counter_follow(&driver->counter, &run.report);
	return ret;
}

/* All that takes time is done before the first job, so that none of it counts for the frame. */
static int run_frame(struct driver_source *driver, struct ethosu_mon_error *error)
{
	const struct job_request *request = &driver->source.request;
	struct ethosu_mon_job *job = driver->job;
	struct job_origin *origins = array_new(job->num_streams, sizeof(*origins));
	struct job_run run = { 0 };
	struct job_counting *counting = &run.report.counting;
	int ret = origins ? 0 : fail_memory(error);

	run.report.num_turns = job_fill_turn(counting, request, driver->turn++);
	counting->count_cycles = !driver->counter.runs ||
				 job_find_counter(counting, request->active) < 0;
	for (size_t i = 0; i < job->num_streams && ret >= 0; i++) {
		const struct ethosu_mon_stream *stream = driver->model->streams[i];

		origins[i] =
			(struct job_origin){ .pid = getpid(),
					     .tid = gettid(),
					     .stream_id = stream_id(stream->commands, stream->size),
					     .length = stream->size };
		snprintf(origins[i].comm, sizeof(origins[i].comm), "%s",
			 program_invocation_short_name);
		if (job->ops->prepare && !job->refused[i])
			ret = job->ops->prepare(job, i, counting, error);
	}
	for (size_t i = 0; i < job->num_streams && ret >= 0; i++)
		if (!job->refused[i])
			ret = run_stream(driver, i, &origins[i], run, error);
	free(origins);
	return MIN(ret, 0);
}

/* Periods that were missed become one longer period. */
static void take_sample(struct driver_source *driver, uint64_t now_ns)
{
	uint64_t missed = (now_ns - driver->sample_due_ns) / driver->interval_ns;

	job_records_sample(&driver->records, now_ns);
	driver->records.status.missed_samples += missed;
	driver->sample_due_ns += (missed + 1) * driver->interval_ns;
}

static int driver_process(struct source *source, struct ethosu_mon_error *error)
{
	struct driver_source *driver = (struct driver_source *)source;
	int ret = driver->job && !driver->records.ended ? run_frame(driver, error) : 0;
	uint64_t now_ns = monotonic_ns();
	bool samples = driver->sample_due_ns && now_ns >= driver->sample_due_ns;

	job_queue_deliver(&driver->queue, samples ? DELIVER_BEGUN : DELIVER_ENDED);
	if (samples)
		take_sample(driver, now_ns);
	source->due_ns = driver->job ?
				 now_ns :
				 MIN(now_ns + LATENCY_NS, driver->sample_due_ns ?: UINT64_MAX);
	return ret ?: driver->records.ended;
}

static int driver_release(struct source *source, struct ethosu_mon_error *error)
{
	struct driver_source *driver = (struct driver_source *)source;

	(void)error;
	job_queue_deliver(&driver->queue, DELIVER_ALL);
	job_records_finish(&driver->records, monotonic_ns());
	source->due_ns = 0;
	return 0;
}

static void driver_free(struct source *source)
{
	struct driver_source *driver = (struct driver_source *)source;

	job_queue_free(&driver->queue);
	module_queue_close(driver->queue.module);
	ethosu_mon_events_free(driver->events);
	free(driver);
}

static int describe(const struct stack_node *node, struct stack_npu *npu, uint8_t *active,
		    struct ethosu_mon_error *error)
{
	int device = ethosu_stack_open(node->stack, node->path, error), ret;
	struct ethosu_mon_events *events;

	if (device < 0)
		return device;
	ret = node->stack->counting->describe(device, npu, error);
	close(device);
	if (!ret)
		ret = ethosu_mon_events_parse(ethosu_config_product(npu->config), "npu_active",
					      &events, error);
	if (ret)
		return ret;
	*active = ethosu_mon_events_get(events, 0)->ordinal;
	ethosu_mon_events_free(events);
	return 0;
}

int driver_source_open(const struct stack_node *node, size_t number, bool layers,
		       const struct ethosu_mon_npu *module, struct source **source,
		       struct ethosu_mon_error *error)
{
	static const struct source_ops ops = { driver_set_option, driver_configure, driver_process,
					       driver_release, driver_free };
	bool can_trace = node->stack->counting->trace_needs, traced = layers && can_trace;
	struct driver_source *driver;
	struct stack_npu npu;
	uint8_t active;
	int ret = describe(node, &npu, &active, error);

	if (ret)
		return ret;
	driver = calloc(1, sizeof(*driver));
	if (!driver)
		return fail_memory(error);
	snprintf(driver->name, sizeof(driver->name), "ethosu_%u", (unsigned int)number % 10);
	driver->wants_layers = layers;
	driver->queue.module = module_queue_open(module);
	driver->info = (struct ethosu_mon_npu_info){
		.name = driver->name,
		.path = "",
		.product = ethosu_config_product(npu.config),
		.owner = node->stack->owner,
		.state = "unused",
		.accel_path = "",
		.macs_per_cycle = ethosu_config_macs(npu.config),
		.bytes_per_beat = BYTES_PER_BEAT,
		.num_counters = npu.num_counters,
		.id = npu.id,
		.config = npu.config,
		.exact_boundaries = true,
		.processes = true,
		.samples_in_jobs = traced,
		.firmware_trace = can_trace,
		.sram_bytes = npu.sram_bytes,
	};
	driver->source = (struct source){
		.ops = &ops,
		.info = &driver->info,
		.status = &driver->records.status,
		.node = *node,
		.by_driver = true,
		.traced = traced,
		.request = { node->stack->id, traced ? JOBS_TRACE : JOBS_COUNT, npu.num_counters,
			     active },
		.fd = -1,
	};
	*source = &driver->source;
	return 0;
}

static void explain_traces(const struct driver_source *driver, struct note_list *notes)
{
	const struct stack *stack = driver->source.node.stack;
	const struct job_records *records = &driver->records;

	if (!driver->source.traced)
		note_add(notes, "totals_only", NOTE_MEASUREMENT, NOTE_HINT,
			 "Without the ethosu_pmu module, %s gives the totals of each job, but no "
			 "layers.",
			 stack->name);
	if (driver->whole_model_jobs)
		note_add(notes, "whole_model", NOTE_MEASUREMENT, NOTE_HINT,
			 "There is no trace when %s runs a whole model, so those jobs have totals "
			 "but no layers. For layers, run `ethosu-mon profile MODEL`.",
			 stack->name);
	if (driver->source.traced && records->untraced_jobs)
		note_add(notes, "no_trace", NOTE_MEASUREMENT, NOTE_PROBLEM,
			 "Jobs that have totals but no trace: %" PRIu64 " of %" PRIu64
			 ". A trace needs %s.",
			 records->untraced_jobs, records->status.inferences,
			 stack->counting->trace_needs);
}

void source_explain(const struct source *source, struct note_list *notes)
{
	const struct driver_source *driver = (const struct driver_source *)source;

	if (!source->by_driver)
		return;
	if (driver->crowded_out)
		note_add(notes, "own_events", NOTE_MEASUREMENT, NOTE_PROBLEM,
			 "Some events were not counted, as the application's own events have the "
			 "counters. Turn off its PMU options.");
	if (driver->wants_layers)
		explain_traces(driver, notes);
}
