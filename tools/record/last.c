// SPDX-License-Identifier: MIT
#include "last.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "units.h"

#define DEFAULT_MEMORY (64 << 20)
#define MIN_LATENCY_NS (2 * NS_PER_MS)
#define MAX_LATENCY_NS (100 * NS_PER_MS)

static volatile sig_atomic_t is_asked;

static void on_signal(int signal __attribute__((unused)))
{
	is_asked = true;
}

/* Files of earlier runs count too, so that a service that restarts cannot fill the disk. */
static char *find_free_name(struct last_stretch *last)
{
	for (uint64_t number = 1; number <= last->max_files; number++) {
		char *name = text_printf("%s.%" PRIu64, last->recorder.path, number);
		struct stat status;

		if (lstat(name, &status)) {
			last->told_full = false;
			return name;
		}
		free(name);
	}
	if (!last->told_full)
		print_warning("%s.1 to %s.%" PRIu64 " exist, so nothing more is saved until you "
			      "remove one. See --max-files",
			      last->recorder.path, last->recorder.path, last->max_files);
	last->told_full = true;
	return NULL;
}

static int write_file(struct last_stretch *last, const char *name)
{
	const struct ethosu_mon_status status = recorder_status(&last->recorder);
	struct output output;
	int code, ret = output_open_as(&output, name, OUTPUT_RECORDING);

	if (ret)
		return ret;
	code = recording_save(&last->recorder.writer, fileno(output.file), &status);
	/* A reset often follows a hang. At other times, waiting for the disk could lose records. */
	if (!code && last->saw_hang && fdatasync(fileno(output.file)))
		code = errno;
	/* It gets its name only when it is whole. */
	ret = output_finish(&output, code ? output_fail(&output, code) : output_begin(&output));
	if (!ret)
		print_note("Wrote %s, as %s", name, last->reason);
	last->files += !ret;
	return ret;
}

static void save(struct last_stretch *last, uint64_t now_ns)
{
	char *name = find_free_name(last);

	if (name)
		last->error = write_file(last, name) ?: last->error;
	last->saved_ns = now_ns;
	last->reason = NULL;
	free(name);
}

static void look_for_trouble(struct last_stretch *last)
{
	const struct measurement *m = &last->recorder.measurement;
	const struct frame_totals *frames = frames_totals(m->frames);
	uint64_t misses = measure_missed_deadlines(m);

	if (misses != last->misses)
		last->reason = "a frame missed its deadline";
	if (frames->hung_jobs && !last->saw_hang)
		last->reason = "a job seems to hang";
	last->misses = misses;
	last->saw_hang = frames->hung_jobs;
}

/* A miss that comes soon after a file waits, and is still in memory when the next is written. */
static void save_if_due(struct last_stretch *last, uint64_t now_ns)
{
	last->looked_ns = now_ns;
	must_succeed(frames_advance(last->recorder.measurement.frames, now_ns));
	look_for_trouble(last);
	if (!last->reason || (last->saved_ns && now_ns < last->saved_ns + last->length_ns / 2))
		return;
	last->recorder.writer.ending = (struct recording_ending){ .stop_ns = now_ns };
	save(last, now_ns);
}

/* A batch can be longer than the stretch, so the end of a batch may be too late. */
static int take(const struct record *record, void *data)
{
	struct last_stretch *last = data;
	int ret = recorder_take(record, &last->recorder);

	if (record->kind == RECORD_END &&
	    record->monitor->time_ns > last->looked_ns + last->recorder.latency_ns)
		save_if_due(last, record->monitor->time_ns);
	return ret;
}

static int after_batch(struct recorder *recorder)
{
	struct last_stretch *last = (struct last_stretch *)recorder;
	struct measurement *m = &recorder->measurement;
	/* All records up to then have been read. */
	uint64_t sure_ns = monotonic_ns() - 2 * recorder->latency_ns;

	if (is_asked && !last->asked_ns)
		last->asked_ns = monotonic_ns();
	if (last->asked_ns && sure_ns >= last->asked_ns) {
		is_asked = false;
		last->asked_ns = 0;
		last->reason = "a signal asked for it";
		last->saved_ns = 0;
	}
	save_if_due(last, MAX(sure_ns, last->looked_ns));
	measure_restart_frames(m);
	return 0;
}

/* A folder that cannot be written to must not show only at the first miss. */
static int check_place(struct last_stretch *last)
{
	char *name = find_free_name(last);
	struct output output;
	int ret = 0;

	if (name)
		ret = output_open_as(&output, name, OUTPUT_RECORDING) ?: output_close(&output);
	free(name);
	return ret;
}

int last_prepare(struct last_stretch *last)
{
	const struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };
	struct recorder *recorder = &last->recorder;
	struct measure_plan *plan = &recorder->measurement.plan;

	if (!output_is_file(recorder->path))
		return usage_error(
			"--last writes FILE.1, FILE.2 and so on, so -o must name a file");

	recorder->latency_ns = MIN(MAX(last->length_ns / 8, MIN_LATENCY_NS), MAX_LATENCY_NS);
	recorder->after_batch = after_batch;
	/* A miss is noticed up to three latencies after it. */
	recorder->writer.keep_ns = last->length_ns + 3 * recorder->latency_ns;
	recorder->writer.keep_bytes = recorder->writer.max_size ?: DEFAULT_MEMORY;
	recorder->writer.max_size = 0;
	plan->consumer = (struct consumer){ take, last };
	plan->needs_frames = true;
	plan->tick_ns = recorder->latency_ns;

	sigaction(SIGUSR1, &action, NULL);
	sigaction(SIGUSR2, &action, NULL);
	return check_place(last);
}

int last_finish(struct last_stretch *last, int ret)
{
	if (!last->recorder.measurement.run.measured)
		return ret;
	look_for_trouble(last);
	if (is_asked)
		last->reason = "a signal asked for it";
	if (last->reason)
		save(last, 0);
	print_note("Watched %s, and wrote %s",
		   format_counted(last->recorder.earlier.inferences, "job").text,
		   format_counted(last->files, "file").text);
	return ret ?: last->error;
}
