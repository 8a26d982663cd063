// SPDX-License-Identifier: MIT
/* Runs doctor's self-check: one inference, repeated while every event takes its turn. */
#include "trial.h"

#include <endian.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "measure/measure.h"
#include "pmu/metrics.h"
#include "units.h"

#define DEFAULT_LIMIT_NS (30 * NS_PER_S)
#define SAMPLE_INTERVAL_NS (47 * NS_PER_US)
#define JOB_TIMEOUT_MS 10000
/* Long enough for polling to see the NPU idle, and for events to change turns. */
#define PAUSE_US 2000
#define INFERENCES_PER_TURN 2
#define MIN_INFERENCES 20

#define COMMAND_MASK 0xffffU
#define COMMAND_DMA_WAIT 0x11U
#define COMMAND_KERNEL_WAIT 0x12U

struct run {
	struct trial trial;
	struct measurement m;
	struct ethosu_mon_job *job;
	size_t stream_index;
	uint64_t qbase; /* of the stream that is being repeated */
	int active, idle; /* positions of npu_active and npu_idle, or -1 */
	struct ethosu_mon_record last; /* but for its pointers */
	uint64_t last_active, last_idle;
	bool idle_was_counting;
};

/* The number of operations that start at or before @offset. */
static size_t operations_up_to(const struct ethosu_mon_stream *stream, uint32_t offset)
{
	size_t low = 0, high = ethosu_mon_stream_get_num_operations(stream);

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ethosu_mon_stream_get_operation(stream, middle)->offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static enum qread_place place_of(const struct ethosu_mon_stream *stream, uint32_t qread)
{
	size_t count = operations_up_to(stream, qread);
	uint32_t word, behind = UINT32_MAX;

	if (!qread)
		return QREAD_AT_START;
	if (qread + sizeof(word) >= ethosu_mon_stream_get_size(stream))
		return QREAD_AT_END;
	if (count)
		behind = qread - ethosu_mon_stream_get_operation(stream, count - 1)->offset;
	if (!behind)
		return QREAD_AT_OPERATION;

	memcpy(&word, (const char *)ethosu_mon_stream_get_commands(stream) + qread, sizeof(word));
	word = le32toh(word) & COMMAND_MASK;
	if (word == COMMAND_DMA_WAIT || word == COMMAND_KERNEL_WAIT)
		return QREAD_AT_WAIT;
	return behind == sizeof(word) ? QREAD_AFTER_OPERATION : QREAD_AT_SET;
}

static bool is_running(const struct ethosu_mon_record *record)
{
	return record->type == ETHOSU_MON_RECORD_SAMPLE && (record->status & STATUS_RUNNING);
}

static void follow_qread(struct run *run, const struct ethosu_mon_record *record)
{
	struct trial *trial = &run->trial;

	if (!is_running(record))
		return;

	trial->running_samples++;
	if (trial->stream)
		trial->qread_places[place_of(trial->stream, record->qread)]++;
	if (is_running(&run->last)) {
		trial->qread_advances += record->qread > run->last.qread;
		trial->qread_retreats += record->qread < run->last.qread;
	}
}

static void add_span(struct run *run, const struct ethosu_mon_record *record)
{
	uint64_t cycles = record->cycles - run->last.cycles;
	struct trial *trial = &run->trial;
	struct trial_span *span = NULL;

	if (is_running(&run->last) && is_running(record))
		span = &trial->running;
	else if (trial->inferences && record->values[run->active] == run->last_active)
		span = &trial->between_jobs;
	if (span) {
		span->ns += record->time_ns - run->last.time_ns;
		span->cycles += cycles;
	}

	if (run->idle_was_counting) {
		trial->split_cycles += cycles;
		trial->split_active += record->values[run->active] - run->last_active;
		trial->split_idle += record->values[run->idle] - run->last_idle;
	}
}

static bool is_exact(const struct ethosu_mon_record *record)
{
	return !(record->flags & (ETHOSU_MON_RECORD_IN_GAP | ETHOSU_MON_RECORD_UNREADABLE));
}

static int on_record(const struct ethosu_mon_record *record, void *data)
{
	struct run *run = data;

	if (record->type == ETHOSU_MON_RECORD_BEGIN)
		run->trial.unfinished_since_ns = record->inference->begin_ns;
	run->trial.last_ns = record->time_ns;
	if (record->type == ETHOSU_MON_RECORD_GAP)
		run->trial.gap_cause = record->gap_cause;
	else if (record->type != ETHOSU_MON_RECORD_LOST && run->last.time_ns &&
		 is_exact(&run->last) && is_exact(record))
		add_span(run, record);
	follow_qread(run, record);

	run->last = *record;
	run->last_active = record->values[run->active];
	if (run->idle >= 0) {
		run->last_idle = record->values[run->idle];
		run->idle_was_counting = record->counting[run->idle];
	}
	return 0;
}

static void add_count(struct trial_event *seen, uint64_t count)
{
	if (!seen->inferences++ || count < seen->min)
		seen->min = count;
	if (count > seen->max)
		seen->max = count;
	seen->sum += count;
}

/* An owner that zeroes the counters leaves the idle events no exact inference to wait for. */
static bool has_enough(const struct trial *trial)
{
	const struct ethosu_mon_event *event;

	for (size_t i = 0; (event = ethosu_mon_events_get(trial->events, i)); i++)
		if (trial->seen[i].inferences < 2 && !(event->flags & ETHOSU_MON_EVENT_IDLE))
			return false;
	return trial->inferences >= MIN_INFERENCES;
}

/* Under firmware the module knows a stream's address, but not its length. */
static bool is_other_stream(const struct run *run, const struct ethosu_mon_inference *inference)
{
	if (!inference->length)
		return run->qbase && inference->qbase != run->qbase;
	return run->trial.length && inference->length != run->trial.length;
}

static int on_end(const struct ethosu_mon_record *record, void *data)
{
	const struct ethosu_mon_inference *inference = record->inference;
	struct run *run = data;
	struct trial *trial = &run->trial;

	on_record(record, data);
	trial->unfinished_since_ns = 0;
	trial->failed += !!(inference->flags & ETHOSU_MON_INFERENCE_FAILED);
	if (!inference->flags)
		trial->longest_ns = MAX(trial->longest_ns, inference->end_ns - inference->begin_ns);
	if ((inference->flags & ~ETHOSU_MON_INFERENCE_APPROXIMATE) ||
	    is_other_stream(run, inference)) {
		trial->left_out++;
		return 0;
	}

	trial->inferences++;
	trial->length = inference->length ?: trial->length;
	run->qbase = inference->qbase;
	trial->end_status = record->status;
	trial->regioncfg = inference->regioncfg;
	for (size_t i = 0; i < record->num_events; i++)
		if (inference->whole[i])
			add_count(&trial->seen[i], inference->counts[i]);
	return has_enough(trial);
}

static int take(const struct record *record, void *data)
{
	if (!record->monitor)
		return 0;
	return record->kind == RECORD_END ? on_end(record->monitor, data) :
					    on_record(record->monitor, data);
}

/* The measurement ends it. */
static int repeat_inference(void *data)
{
	struct ethosu_mon_error error;
	struct run *run = data;

	while (!ethosu_mon_job_run_stream(run->job, run->stream_index, JOB_TIMEOUT_MS, &error))
		usleep(PAUSE_US);
	return failure("%s", error.message);
}

static void choose_longest_stream(struct run *run, const struct ethosu_mon_model *model)
{
	const struct ethosu_mon_stream *stream;

	for (size_t i = 0; (stream = ethosu_mon_model_get_stream(model, i)); i++) {
		if (ethosu_mon_stream_get_size(stream) <= run->trial.length)
			continue;
		run->trial.length = ethosu_mon_stream_get_size(stream);
		run->trial.stream = stream;
		run->stream_index = i;
	}
}

static int load_model(struct doctor *doctor, struct run *run, const char *node, const char *path,
		      struct ethosu_mon_model **model)
{
	struct ethosu_mon_error error;

	if (!*node) {
		doctor_say(doctor, VERDICT_FAIL, "model",
			   "ethosu-mon cannot run one through this NPU driver");
		doctor_advise(doctor, "name a program that repeats one job:\n"
				      "ethosu-mon doctor -- COMMAND");
		return EXIT_FAILURE;
	}
	if (ethosu_mon_model_open(path, model, &error) ||
	    ethosu_mon_job_create(*model, node, &run->job, &error)) {
		doctor_say(doctor, VERDICT_FAIL, "model", "%s", error.message);
		return EXIT_FAILURE;
	}

	choose_longest_stream(run, *model);
	if (run->m.source->by_driver)
		source_run_model(run->m.source, *model, run->job);
	doctor_say(doctor, VERDICT_INFO, "model", "%s: a stream of %u bytes and %zu operations",
		   basename(path), run->trial.length,
		   ethosu_mon_stream_get_num_operations(run->trial.stream));
	return 0;
}

static int measure(struct doctor *doctor, struct run *run)
{
	struct measurement *m = &run->m;
	bool forks = run->job && !m->source->by_driver;
	const struct child_spec child = { .function = forks ? repeat_inference : NULL,
					  .data = run,
					  .stdout_to_stderr = doctor->goes_to_stdout };
	int ret = measure_set(m, ETHOSU_MON_OPTION_SKIP_IDLE, 1)			?:
			  measure_set(m, ETHOSU_MON_OPTION_ROTATE, INFERENCES_PER_TURN) ?:
			  measure_configure(m, "all");

	if (ret)
		return ret;
	run->trial.events = m->source->events;
	run->active = find_event(m->source->events, "npu_active");
	run->idle = find_event(m->source->events, "npu_idle");
	ret = measure_start(m, &child);
	if (ret)
		return ret;
	while (measure_next(m))
		;
	return measure_finish(m);
}

int doctor_self_check(struct doctor *doctor, const struct options *options)
{
	struct run *run = must(calloc(1, sizeof(*run)));
	struct ethosu_mon_model *model = NULL;
	struct options limited = *options;
	unsigned int failures = doctor->verdicts[VERDICT_FAIL];
	int ret;

	limited.interval_ns = SAMPLE_INTERVAL_NS;
	limited.duration_ns = options->duration_ns ?: DEFAULT_LIMIT_NS;
	limited.num_models = 0;
	/* It compares the cycles with the time, also between jobs. */
	limited.keep_awake = true;
	run->m.plan = (struct measure_plan){
		.options = &limited,
		.consumer = { take, run },
		.source = { .command = !doctor_module_is_loaded(), .own_model = options->model },
		.quiet = true,
	};

	doctor_heading(doctor, "Self-check");
	ret = measure_open(&run->m);
	if (!ret && options->model)
		ret = load_model(doctor, run, run->m.source->node.path, options->model, &model);
	if (!ret && !run->m.source->info->samples_in_jobs)
		limited.interval_ns = 0;
	if (!ret)
		ret = measure(doctor, run);
	if (run->m.run.measured) {
		run->trial.info = run->m.source->info;
		run->trial.stack = run->m.source->node.stack;
		run->trial.clock_hz = measure_clock_hz(&run->m);
		trial_judge(doctor, &run->trial);
		if (run->trial.inferences)
			trial_describe(doctor, &run->trial);
	}

	ret = measure_close(&run->m, ret);
	if (ret && failures == doctor->verdicts[VERDICT_FAIL])
		doctor_say(doctor, VERDICT_FAIL, "self-check", "ended with status %d: see stderr",
			   ret);
	ethosu_mon_job_free(run->job);
	ethosu_mon_model_close(model);
	free(run);
	return ret;
}
