// SPDX-License-Identifier: MIT
#include "recorder.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "layers/bound/roles.h"
#include "measure/child.h"
#include "model/load.h"
#include "pmu/event_list.h"
#include "units.h"

/* With no turns to take, this is as much as a crash can lose. */
#define LATENCY_NS (500 * NS_PER_MS)

static int open_file(struct recorder *recorder)
{
	struct output *output = &recorder->output;
	int ret = 0;

	if (recorder->path)
		ret = output_open_as(output, recorder->path, OUTPUT_RECORDING);
	else
		*output = (struct output){ .file = tmpfile(), .name = "a temporary file" };
	if (ret)
		return ret;
	if (!output->file)
		return output_fail(output, errno);
	recorder->measurement.own_output_is_stdout = output->file == stdout;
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
	if (!output_fail(&recorder->output, code) && !known)
		print_error("cannot write to %s: %s", recorder->output.name, strerror(code));
	return EXIT_FAILURE;
}

static struct recording_source describe_source(const struct recorder *recorder)
{
	const struct measurement *m = &recorder->measurement;
	const struct ethosu_mon_npu_info *info = m->info;
	struct recording_source source = {
		.npu = info->name,
		.product = info->product,
		.owner = info->owner,
		.macs_per_cycle = info->macs_per_cycle,
		.bytes_per_beat = info->bytes_per_beat,
		.id = info->id,
		.config = info->config,
		.flags = (info->exact_boundaries ? SOURCE_EXACT_BOUNDARIES : 0) |
			 (recorder->own_workload ? SOURCE_OWN_WORKLOAD : 0) |
			 (recorder->options.command ? SOURCE_HAS_COMMAND : 0) |
			 (m->source->traced ? SOURCE_QREAD_TRACE : 0),
		.start_ns = recorder->before_ns,
		.date_s = time(NULL),
		.sram_bytes = info->sram_bytes ?: recorder->sram_bytes,
		.warmup = recorder->warmup,
	};

	if (!source.macs_per_cycle && recorder->model)
		source.macs_per_cycle = ethosu_mon_model_get_macs_per_cycle(recorder->model);
	return source;
}

static int write_header(void *data)
{
	struct recorder *recorder = data;
	struct recording_source source = describe_source(recorder);

	if (!recording_start(&recorder->writer, &source, recorder->measurement.events) &&
	    recorder->options.model)
		recording_put_model(&recorder->writer, &recorder->network);
	recording_flush(&recorder->writer);
	if (check_writes(recorder))
		return EXIT_FAILURE;
	if (recorder->writer.full)
		return usage_error(
			"--max-size leaves no room for samples after the recording's header");
	return recorder->after_header ? recorder->after_header(recorder) : 0;
}

/* The new file takes the old one's place only now that the measurement has started. */
static int on_started(void *data)
{
	struct recorder *recorder = data;

	return output_begin(&recorder->output);
}

static struct ethosu_mon_status status_so_far(const struct recorder *recorder)
{
	struct ethosu_mon_status status = *recorder->measurement.status;

	status.clock_hz = recorder->options.clock_hz ?: status.clock_hz;
	status.inferences += recorder->earlier.inferences;
	status.gaps += recorder->earlier.gaps;
	status.lost_samples += recorder->earlier.lost_samples;
	status.lost_inferences += recorder->earlier.lost_inferences;
	status.missed_samples += recorder->earlier.missed_samples;
	return status;
}

static int on_record(const struct ethosu_mon_record *record, void *data)
{
	struct recorder *recorder = data;
	struct ethosu_mon_status status;

	if (record->type != ETHOSU_MON_RECORD_CHANGE && record->type != ETHOSU_MON_RECORD_LOST)
		return recording_put(&recorder->writer, record, NULL);
	status = status_so_far(recorder);
	return recording_put(&recorder->writer, record, &status);
}

static int on_woken(void *data)
{
	struct recorder *recorder = data;

	recorder->measurement.stop |= recording_flush(&recorder->writer);
	if (recorder->measurement.stop || !recorder->after_batch)
		return check_writes(recorder);
	return recorder->after_batch(recorder);
}

/* The writer remembers that these failed, and the end of the batch acts on it. */

static void on_app_event(const struct app_event *event, void *writer)
{
	recording_put_app_event(writer, event);
}

static void on_stream(const struct network *captured, void *data)
{
	const struct network_stream *stream = &captured->streams[captured->num_streams - 1];
	struct recorder *recorder = data;

	recorder->has_streams = true;
	recording_put_captured(&recorder->writer, ethosu_mon_stream_get_commands(stream->decoded),
			       stream->size);
}

static void on_model(const struct network *model, void *data)
{
	struct recorder *recorder = data;

	recorder->has_streams |= model->num_streams != 0;
	recording_put_model(&recorder->writer, model);
}

static void on_note(const char *id, const char *text, void *writer)
{
	recording_put_note(writer, id, text);
}

static int load_model(struct recorder *recorder)
{
	const struct vela_files *files = &recorder->files;
	struct ethosu_mon_error error;
	int ret;

	if (!recorder->options.model && (files->database || files->per_layer))
		return usage_error(
			"Vela's files need --model here, or can be given to `report` later");
	if (!recorder->options.model)
		return 0;
	ret = network_load(&recorder->network, recorder->options.model, files, &recorder->model,
			   &error);
	recorder->has_streams = recorder->network.num_streams;
	return library_status(ret, &error);
}

int recorder_open(struct recorder *recorder)
{
	struct measurement *m = &recorder->measurement;
	struct ethosu_mon_error error;
	int ret;

	m->options = &recorder->options;
	m->data = recorder;
	m->own_output = true;
	m->wants_layers = true;
	m->watch_command = true;
	m->vela_files = &recorder->files;
	for (size_t type = 0; type < NUM_RECORD_TYPES; type++)
		m->on[type] = type == ETHOSU_MON_RECORD_SAMPLE ? recording_put_sample : on_record;
	m->configured = write_header;
	m->started = on_started;
	m->woken = on_woken;
	m->on_app_event = on_app_event;
	m->on_stream = on_stream;
	m->on_model = on_model;
	m->on_note = on_note;

	ret = load_model(recorder);
	if (!ret)
		ret = measure_open(m);
	if (ret || !recorder->model)
		return ret;
	ret = vela_check_target(recorder->model, recorder->options.model, m->info->product,
				m->info->macs_per_cycle, &error);
	return library_status(ret, &error);
}

/* With the released module, turns are taken when records are read, so that must be often. */
static int plan_turns(struct recorder *recorder, const char *list)
{
	struct measurement *m = &recorder->measurement;
	struct ethosu_mon_events *events;
	struct ethosu_mon_error error;
	int ret = event_list_resolve(m->info, list, &events, &error);
	bool fits;

	if (ret)
		return library_status(ret, &error);
	fits = event_list_fits(m->info, events);
	ethosu_mon_events_free(events);

	ret = measure_set(m, ETHOSU_MON_OPTION_ROTATE, recorder->inferences_per_turn);
	if (ret)
		return ret;
	return measure_set(m, ETHOSU_MON_OPTION_LATENCY_NS,
			   fits ? LATENCY_NS : recorder->turn_latency_ns);
}

static int run(struct recorder *recorder, const char *events)
{
	struct measurement *m = &recorder->measurement;
	int ret = plan_turns(recorder, events);

	if (ret)
		return ret;
	ret = measure_run(m, events);
	if (m->measured) {
		recorder->earlier = status_so_far(recorder);
		recording_flush(&recorder->writer);
	}
	return ret;
}

char *recorder_default_events(const struct recorder *recorder)
{
	const struct ethosu_mon_npu_info *info = recorder->measurement.info;
	char *wishes = must(role_event_list(info->product, NUM_ROLES));
	char *events = must(event_list_choose(info, wishes, CHOOSE_COUNTABLE));

	free(wishes);
	return events;
}

int recorder_run(struct recorder *recorder)
{
	char *defaults;
	int ret = measure_set(&recorder->measurement, ETHOSU_MON_OPTION_SKIP_IDLE, 1);

	if (!ret)
		ret = open_file(recorder);
	if (ret)
		return ret;
	recorder->before_ns = monotonic_ns();
	defaults = recorder_default_events(recorder);
	ret = run(recorder, recorder->options.events ?: defaults);
	free(defaults);
	return ret;
}

int recorder_run_again(struct recorder *recorder, const char *events)
{
	struct measurement *m = &recorder->measurement;

	m->configured = NULL;
	m->started = NULL;
	m->stop = false;
	recording_restart_totals(&recorder->writer);
	return run(recorder, events);
}

static struct recording_ending find_ending(const struct recorder *recorder)
{
	struct child_end end = child_get_end();

	if (!end.ran || (recorder->own_workload && end.stopped_by_us))
		return (struct recording_ending){ .how = ENDING_NO_COMMAND };
	if (end.stopped_by_us)
		return (struct recording_ending){ .how = ENDING_STOPPED };
	if (end.signal)
		return (struct recording_ending){ .how = ENDING_SIGNALLED, .code = end.signal };
	return (struct recording_ending){ .how = ENDING_EXITED, .code = end.exit_code };
}

int recorder_finish(struct recorder *recorder, int ret)
{
	if (!recorder->measurement.measured)
		return ret;
	recorder->writer.ending = find_ending(recorder);
	recorder->writer.ending.stop_ns = recorder->before_ns + recorder->measurement.wall_ns;
	recording_finish(&recorder->writer, &recorder->earlier);
	if (check_writes(recorder))
		return EXIT_FAILURE;
	if (recorder->writer.full)
		print_warning("the recording ended at --max-size");
	if (recorder->path)
		print_note("Recorded %s in %s (%s)",
			   format_counted(recorder->earlier.inferences, "job").text,
			   recorder->output.name, format_bytes((double)recorder->writer.size).text);
	/* `profile` has no application that the cost could disturb. */
	if (!recorder->own_workload)
		measure_print_cost(&recorder->measurement);
	return ret;
}

int recorder_close(struct recorder *recorder, int ret)
{
	int closed = output_close(&recorder->output);

	network_free(&recorder->network);
	ethosu_mon_model_close(recorder->model);
	return measure_close(&recorder->measurement, ret ?: closed);
}
