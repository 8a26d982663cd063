// SPDX-License-Identifier: MIT
#include "recorder.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/alloc.h"
#include "pmu/metrics.h"
#include "analysis/roles.h"
#include "units.h"
#include "report/view.h"

/* With no turns to take, this is as much as a crash can lose. */
#define LATENCY_NS (500 * NS_PER_MS)

static int fail_write(const struct recorder *recorder, int code)
{
	return failure("cannot write to %s: %s", recorder->path ?: "a temporary file",
		       strerror(code));
}

/* A new file takes the old one's place only once the measurement has started. */
static int open_file(struct recorder *recorder)
{
	const char *path = recorder->path;
	struct stat status;

	if (!path) {
		recorder->file = tmpfile();
	} else if (!strcmp(path, "-")) {
		if (isatty(STDOUT_FILENO))
			return usage_error("a recording is binary: send it to a file or a pipe");
		recorder->file = stdout;
	} else if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
		recorder->file = fopen(path, "we");
	} else {
		recorder->new_path = text_printf("%s.%d.new", path, getpid());
		recorder->file = fopen(recorder->new_path, "wxe");
	}
	if (!recorder->file)
		return fail_write(recorder, errno);
	recorder->writer.fd = fileno(recorder->file);
	return 0;
}

static int on_started(void *data)
{
	struct recorder *recorder = data;
	char *old_path;
	int ret = 0;

	if (!recorder->new_path)
		return 0;
	old_path = text_printf("%s.old", recorder->path);
	if (rename(recorder->path, old_path) && errno != ENOENT)
		ret = failure("cannot keep the previous recording as %s: %s", old_path,
			      strerror(errno));
	else if (rename(recorder->new_path, recorder->path))
		ret = fail_write(recorder, errno);
	free(old_path);
	return ret;
}

static int on_configured(void *data)
{
	struct recorder *recorder = data;
	const struct ethosu_mon_npu_info *info = recorder->measurement.info;
	struct recording_source source = {
		.npu = info->name,
		.product = info->product,
		.owner = info->owner,
		.macs_per_cycle = info->macs_per_cycle,
		.bytes_per_beat = info->bytes_per_beat,
		.id = info->id,
		.config = info->config,
		.flags = (info->exact_boundaries ? SOURCE_EXACT_BOUNDARIES : 0) |
			 (recorder->measurement.workload ? SOURCE_OWN_WORKLOAD : 0),
		.start_ns = recorder->before_ns,
		.date_s = time(NULL),
	};

	if (!source.macs_per_cycle && recorder->model)
		source.macs_per_cycle = ethosu_mon_model_get_macs_per_cycle(recorder->model);
	if (!recording_start(&recorder->writer, &source, recorder->measurement.events) &&
	    recorder->model)
		recording_put_model(&recorder->writer, &recorder->network);
	if (recorder->writer.error)
		return fail_write(recorder, recorder->writer.error);
	if (recorder->writer.full)
		return usage_error(
			"--max-size leaves no room for samples after the recording's header");
	return 0;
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
		return 0;
	return recorder->after_batch(recorder);
}

/* A stream exists before it runs, so this puts it ahead of its inferences. */
static void collect_streams(void *data)
{
	struct recorder *recorder = data;

	capture_collect(&recorder->capture, recorder->measurement.info->product, &recorder->writer);
}

static int load_model(struct recorder *recorder)
{
	struct text_list warnings = { 0 };
	struct ethosu_mon_error error;
	int ret = vela_load(recorder->options.model, &recorder->files, &recorder->model,
			    &recorder->network, &warnings, &error);

	print_warnings(&warnings);
	return library_status(ret, &error);
}

int recorder_open(struct recorder *recorder)
{
	struct measurement *m = &recorder->measurement;
	const char *model = recorder->options.model;
	struct ethosu_mon_error error;
	int ret = protect_model_files(recorder->path, model, &recorder->files);

	if (ret)
		return ret;

	m->options = &recorder->options;
	m->data = recorder;
	m->own_output = true;
	for (size_t type = 0; type < NUM_RECORD_TYPES; type++)
		m->on[type] = type == ETHOSU_MON_RECORD_SAMPLE ? recording_put_sample : on_record;
	m->configured = on_configured;
	m->started = on_started;
	m->woken = on_woken;

	if (model)
		ret = load_model(recorder);
	else if (recorder->files.database || recorder->files.per_layer)
		ret = usage_error(
			"Vela's files need --model here, or can be given to `report` later");
	if (!ret)
		ret = measure_open(m);
	if (ret || !model)
		return ret;
	ret = vela_check_target(recorder->model, model, m->info->product, m->info->macs_per_cycle,
				&error);
	return library_status(ret, &error);
}

/* Turns are taken when records are read, so then they must be read often. */
static int plan_turns(struct recorder *recorder, const char *list)
{
	struct measurement *m = &recorder->measurement;
	const struct ethosu_mon_event *event;
	struct ethosu_mon_events *events;
	size_t counters = 0, filtered = 0;
	struct ethosu_mon_error error;
	int ret = resolve_events(m->info->product, list, &events, &error);

	if (ret)
		return library_status(ret, &error);
	for (size_t i = 0; (event = ethosu_mon_events_get(events, i)); i++) {
		counters += !(event->flags & ETHOSU_MON_EVENT_FREE);
		filtered += !!(event->flags & ETHOSU_MON_EVENT_FILTERED);
	}
	ethosu_mon_events_free(events);

	return measure_set(m, ETHOSU_MON_OPTION_ROTATE, recorder->inferences_per_turn) ?:
		       measure_set(m, ETHOSU_MON_OPTION_LATENCY_NS,
				   counters > m->info->num_counters || filtered > 1 ?
					   recorder->turn_latency_ns :
					   LATENCY_NS);
}

static int run(struct recorder *recorder, const char *events)
{
	struct measurement *m = &recorder->measurement;
	int ret = plan_turns(recorder, events) ?: measure_run(m, events);

	if (m->measured) {
		recorder->earlier = status_so_far(recorder);
		recording_flush(&recorder->writer);
	}
	return ret;
}

static char *default_events(const struct ethosu_mon_npu_info *info)
{
	/* Arm's direct-drive owner leaves no counter for any other event. */
	if (!strcmp(info->owner, "direct"))
		return must(strdup(role_event(ROLE_ACTIVE, info->product)));
	return must(role_event_list(info->product, NUM_ROLES));
}

int recorder_run(struct recorder *recorder)
{
	struct measurement *m = &recorder->measurement;
	char *defaults = default_events(m->info);
	int ret = measure_set(m, ETHOSU_MON_OPTION_SKIP_IDLE, 1) ?: open_file(recorder);

	if (!ret && recorder->options.command && *m->info->accel_path) {
		capture_start(&recorder->capture);
		recorder->writer.before_flush = collect_streams;
		recorder->writer.data = recorder;
	}
	recorder->before_ns = monotonic_ns();
	ret = ret ?: run(recorder, recorder->options.events ?: defaults);
	free(defaults);
	return ret;
}

int recorder_run_again(struct recorder *recorder, const char *events)
{
	struct measurement *m = &recorder->measurement;

	measure_print_cost(m);
	m->configured = NULL;
	m->started = NULL;
	m->stop = false;
	recording_restart_totals(&recorder->writer);
	return run(recorder, events);
}

int recorder_finish(struct recorder *recorder, int ret)
{
	int error;

	if (!recorder->measurement.measured)
		return ret;
	error = recording_finish(&recorder->writer, &recorder->earlier);
	if (error)
		return fail_write(recorder, error);
	if (recorder->writer.full)
		print_warning("the recording ended at --max-size");
	if (recorder->path)
		print_note("Recorded %s runs in %s (%s)",
			   format_count(recorder->earlier.inferences).text,
			   recorder->file == stdout ? "stdout" : recorder->path,
			   format_bytes((double)recorder->writer.size).text);
	measure_print_cost(&recorder->measurement);
	return ret;
}

int recorder_close(struct recorder *recorder, int ret)
{
	capture_stop(&recorder->capture);
	if (recorder->file && recorder->new_path)
		unlink(recorder->new_path);
	if (recorder->file && fclose(recorder->file) && !ret)
		ret = fail_write(recorder, errno);
	free(recorder->new_path);
	network_free(&recorder->network);
	ethosu_mon_model_close(recorder->model);
	return measure_close(&recorder->measurement, ret);
}
