// SPDX-License-Identifier: MIT
#include "recorder.h"

#include <errno.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "layers/bound/roles.h"
#include "pmu/event_list.h"
#include "pmu/sample_runs.h"
#include "units.h"

/* This is as much as a crash can lose. */
#define LATENCY_NS (500 * NS_PER_MS)
/* The driver's limit. */
#define MAX_JOBS_PER_TURN 255

static int open_file(struct recorder *recorder)
{
	struct output *output = &recorder->output;
	int ret = 0;

	if (recorder->writer.keep_ns)
		return 0;
	if (recorder->path)
		ret = output_open_as(output, recorder->path, OUTPUT_RECORDING);
	else
		*output = (struct output){ .file = tmpfile(), .name = "a temporary file" };
	if (ret)
		return ret;
	if (!output->file)
		return output_fail(output, errno);
	recorder->measurement.plan.output = output;
	recorder->writer.fd = fileno(output->file);
	if (isatty(recorder->writer.fd))
		return usage_error("a recording is binary: send it to a file or a pipe");
	return 0;
}

/* A recording that is cut short is of little use, so a closed pipe is an error too. */
static int check_writes(struct recorder *recorder)
{
	int code = recorder->writer.error;
	bool known = recorder->output.failed;

	if (!code)
		return 0;
	if (!recorder->output.file)
		return failure("cannot keep the records: %s", strerror(code));
	if (!output_fail(&recorder->output, code) && !known)
		print_error("cannot write to %s: %s", recorder->output.name, strerror(code));
	return EXIT_FAILURE;
}

static int write_header(struct recorder *recorder)
{
	const struct measurement *m = &recorder->measurement;
	struct recording_source source = m->description;

	source.sram_bytes = source.sram_bytes ?: recorder->sram_bytes;
	if (!source.macs_per_cycle && recorder->model)
		source.macs_per_cycle = ethosu_mon_model_get_macs_per_cycle(recorder->model);

	recording_start(&recorder->writer, &source, m->source->events);
	for (size_t i = 0; i < m->models.count; i++)
		recorder_take(&(struct record){ RECORD_MODEL,
						.network = &m->models.items[i].network },
			      recorder);
	recording_flush(&recorder->writer);
	if (check_writes(recorder))
		return EXIT_FAILURE;
	if (recorder->writer.full)
		return usage_error(
			"--max-size leaves no room for samples after the recording's header");
	return recorder->after_header ? recorder->after_header(recorder) : 0;
}

struct ethosu_mon_status recorder_status(const struct recorder *recorder)
{
	struct ethosu_mon_status status = *recorder->measurement.source->status;

	if (recorder->options.clock_hz) {
		status.clock_hz = recorder->options.clock_hz;
		status.clock_measured = false;
		status.clock_at_most = false;
	}
	status.samples += recorder->earlier.samples;
	status.inferences += recorder->earlier.inferences;
	status.gaps += recorder->earlier.gaps;
	status.lost_samples += recorder->earlier.lost_samples;
	status.lost_inferences += recorder->earlier.lost_inferences;
	status.missed_samples += recorder->earlier.missed_samples;
	return status;
}

int recorder_take(const struct record *record, void *data)
{
	struct recorder *recorder = data;
	struct ethosu_mon_status status;
	struct record adjusted;

	switch (record->kind) {
	case RECORD_CHANGE:
	case RECORD_LOST:
		status = recorder_status(recorder);
		adjusted = monitor_record(record->monitor, &status);
		return recording_write(&recorder->writer, &adjusted);
	case RECORD_MODEL:
	case RECORD_STREAM:
		recorder->has_streams |= record->network->num_streams != 0;
		break;
	case RECORD_STOP:
		/* Another run may follow, so recorder_finish() writes it. */
		recorder->writer.ending = *record->ending;
		return 0;
	default:
		break;
	}
	return recording_write(&recorder->writer, record);
}

int recorder_open(struct recorder *recorder)
{
	const struct given_models *models = &recorder->measurement.models;
	struct measure_plan *plan = &recorder->measurement.plan;
	int ret;

	plan->options = &recorder->options;
	plan->vela_files = &recorder->files;
	plan->source.layers = true;
	plan->source.command = !plan->source.own_model;
	if (!plan->consumer.take)
		plan->consumer = (struct consumer){ recorder_take, recorder };
	ret = measure_open(&recorder->measurement);
	if (!ret && models->count) {
		recorder->network = &models->items[0].network;
		recorder->model = models->items[0].runnable;
	}
	return ret;
}

static int take_samples(const struct ethosu_pmu_record *first, size_t count,
			const struct ethosu_decoder *decoder, void *writer)
{
	return recording_put_samples(writer, first, count, decoder);
}

static int configure(struct recorder *recorder, const char *events)
{
	struct measurement *m = &recorder->measurement;

	/* Only -n has to look at each sample. */
	if (m->source->monitor && !recorder->options.count)
		ethosu_monitor_set_run_handler(m->source->monitor,
					       (struct ethosu_run_handler){ take_samples,
									    &recorder->writer });
	if (measure_set(m, ETHOSU_MON_OPTION_SKIP_IDLE, 1) ||
	    measure_set(m, ETHOSU_MON_OPTION_ROTATE,
			MIN(recorder->jobs_per_turn, MAX_JOBS_PER_TURN)) ||
	    measure_set(m, ETHOSU_MON_OPTION_LATENCY_NS, recorder->latency_ns ?: LATENCY_NS))
		return EXIT_FAILURE;
	return measure_configure(m, events);
}

static int run(struct recorder *recorder)
{
	struct measurement *m = &recorder->measurement;
	int ret = measure_start(m, &recorder->workload);

	if (ret)
		return ret;
	while (measure_next(m)) {
		m->run.stop |= recording_flush(&recorder->writer);
		if (!m->run.stop && recorder->after_batch)
			m->run.error = recorder->after_batch(recorder);
		if (recorder->writer.error)
			break;
	}
	m->run.error = m->run.error ?: check_writes(recorder);
	ret = measure_finish(m);
	recorder->earlier = recorder_status(recorder);
	recording_flush(&recorder->writer);
	return ret;
}

char *recorder_default_events(const struct recorder *recorder)
{
	const struct ethosu_mon_npu_info *info = recorder->measurement.source->info;
	char *wishes = must(role_events_from(info->product, ROLE_ACTIVE));
	char *events = must(event_list_choose(info, wishes, CHOOSE_COUNTABLE));

	free(wishes);
	return events;
}

int recorder_run(struct recorder *recorder)
{
	char *defaults = recorder_default_events(recorder);
	int ret = open_file(recorder) ?: configure(recorder, recorder->options.events ?: defaults);

	free(defaults);
	return ret ?: write_header(recorder) ?: run(recorder);
}

/* The recording names the events once, so another order would put counts under wrong names. */
static int check_same_start(const struct source *source, const char *list)
{
	const struct ethosu_mon_event *event, *earlier;
	struct ethosu_mon_events *events;
	struct ethosu_mon_error error;
	int ret = event_list_resolve(source->info, list, &events, &error);

	if (ret)
		return library_status(ret, &error);
	for (size_t i = 0; !ret && (event = ethosu_mon_events_get(events, i)); i++) {
		earlier = ethosu_mon_events_get(source->events, i);
		if (!earlier || strcmp(earlier->name, event->name) != 0)
			ret = failure(
				"cannot record %s in a second run: the first had %s in its place",
				event->name, earlier ? earlier->name : "no event");
	}
	ethosu_mon_events_free(events);
	return ret;
}

int recorder_run_again(struct recorder *recorder, const char *events)
{
	int ret = check_same_start(recorder->measurement.source, events);

	if (ret)
		return ret;
	recording_restart_totals(&recorder->writer);
	return configure(recorder, events) ?: run(recorder);
}

static void print_summary(const struct recorder *recorder)
{
	const struct recording_writer *writer = &recorder->writer;

	print_note("Recorded %s and %s in %s (%s)",
		   format_counted(recorder->earlier.inferences, "job").text,
		   format_counted(recorder->earlier.samples, "sample").text, recorder->output.name,
		   format_bytes((double)writer->size).text);
	/* `profile` stops its own model at any moment. */
	if (writer->open_job_ns && !recorder->measurement.plan.source.own_model)
		print_note("1 unfinished job had been running for %s at the end.",
			   format_time((double)(writer->ending.stop_ns -
						MIN(writer->open_job_ns, writer->ending.stop_ns)))
				   .text);
}

int recorder_finish(struct recorder *recorder, int ret)
{
	if (!recorder->measurement.run.measured)
		return ret;
	recording_finish(&recorder->writer, &recorder->earlier);
	if (check_writes(recorder))
		return EXIT_FAILURE;
	if (recorder->writer.full)
		print_warning("the recording ended at --max-size");
	if (recorder->path)
		print_summary(recorder);
	return ret;
}

int recorder_close(struct recorder *recorder, int ret)
{
	ret = measure_close(&recorder->measurement, ret);
	recorder->output.run_failed = ret || !recorder->earlier.inferences;
	recording_writer_free(&recorder->writer);
	return output_finish(&recorder->output, ret);
}
