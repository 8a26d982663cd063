// SPDX-License-Identifier: MIT
/* Runs a measurement that has been configured: starts COMMAND, waits for records, and ends both. */
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "delivery.h"
#include "scheduling.h"
#include "units.h"

static int start_capture(struct measurement *m)
{
	const struct options *options = m->plan.options;
	struct shim_config config = { .jobs = m->source->request };
	struct ethosu_mon_error error;

	m->capture = (struct capture){
		.consumer = { deliver, m },
		.product = m->source->info->product,
		.given_models = options->models,
		.num_given_models = options->num_models,
		.files = m->plan.vela_files,
		.source = m->source,
	};
	if (!options->command || !capture_start(&m->capture, &config, &error))
		return 0;
	if (m->source->by_driver)
		return failure("%s", error.message);
	measure_warn(m, "capture", "COMMAND's frames, streams and model will not be seen: %s",
		     error.message);
	return 0;
}

static int start_command(struct measurement *m, const struct child_spec *given)
{
	struct child_spec child = given ? *given : (struct child_spec){ 0 };
	int ret = m->plan.source.command ? start_capture(m) : 0;

	child.command = m->plan.options->command;
	child.stdout_to_stderr |= m->plan.output && m->plan.output->file == stdout;
	if (!ret && (child.command || child.function))
		ret = child_start(&child);
	return ret;
}

static uint64_t own_cpu_ns(void)
{
	struct timespec used;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	return used.tv_sec * NS_PER_S + used.tv_nsec;
}

/* When -t ends it, or 0. */
static uint64_t end_of(const struct measurement *m)
{
	uint64_t duration_ns = m->plan.options->duration_ns;

	return duration_ns ? m->run.start_ns + duration_ns : 0;
}

static bool is_time_up(const struct measurement *m)
{
	return end_of(m) && monotonic_ns() >= end_of(m);
}

/* @until_ns is 0 for no limit. */
static int wait_for(struct pollfd *fds, size_t count, uint64_t until_ns)
{
	uint64_t left_ns = until_ns ? until_ns - MIN(monotonic_ns(), until_ns) : 0;
	struct timespec left = { (time_t)(left_ns / NS_PER_S), (long)(left_ns % NS_PER_S) };

	if (ppoll(fds, count, until_ns ? &left : NULL, NULL) < 0 && errno != EINTR)
		return failure("cannot wait for samples: %s", strerror(errno));
	return 0;
}

/* Under a limit on samples or jobs, COMMAND was going to be ended, and may never end by itself. */
static void let_command_finish(const struct measurement *m)
{
	const struct options *options = m->plan.options;
	struct pollfd wake = { .fd = m->signal_fd, .events = POLLIN };

	if (!options->command || options->count || options->inferences || child_should_stop())
		return;
	print_note("The measurement has stopped, but %s runs on. Ctrl-C ends it.",
		   options->command[0]);
	while (!is_time_up(m) && !wait_for(&wake, 1, end_of(m)) && !child_should_stop())
		;
}

int measure_start(struct measurement *m, const struct child_spec *child)
{
	struct output *output = m->plan.output;
	int ret;

	m->run = (struct measure_run){ .start_ns = monotonic_ns() };
	ret = start_command(m, child);
	/* Only now, so that a COMMAND that cannot be run replaces no file. */
	if (!ret && output && !output->begun) {
		ret = output_begin(output);
		if (ret)
			let_command_finish(m);
	}
	if (ret) {
		child_finish();
		return ret;
	}

	m->run.cpu_ns = own_cpu_ns();
	if (!m->plan.source.own_model)
		scheduling_give_way(m->plan.runs_again);
	return 0;
}

/* Turns what process or release returned into an exit code. */
static int check_batch(struct measurement *m, int ret, const struct ethosu_mon_error *error)
{
	struct output *output = m->plan.output;

	if (ret < 0 && output && ferror(output->file))
		ret = output_fail(output, -ret);
	else if (ret < 0)
		ret = failure("%s", error->message);
	else
		ret = output ? output_flush(output) : 0;

	m->run.stop |= output && output->failed;
	return ret;
}

static uint64_t earlier_of(uint64_t a_ns, uint64_t b_ns)
{
	return a_ns && (!b_ns || a_ns < b_ns) ? a_ns : b_ns;
}

static int wait_for_batch(struct measurement *m)
{
	const struct receiver *receiver = m->capture.receiver;
	struct pollfd fds[] = {
		{ .fd = m->signal_fd, .events = POLLIN },
		{ .fd = m->plan.reads_stdin ? STDIN_FILENO : -1, .events = POLLIN },
		{ .fd = m->source->fd, .events = POLLIN },
		{ .fd = receiver ? receiver_fd(receiver) : -1, .events = POLLIN },
	};
	uint64_t tick_ns = m->plan.tick_ns ? monotonic_ns() + m->plan.tick_ns : 0;
	int ret = wait_for(fds, ARRAY_SIZE(fds),
			   earlier_of(earlier_of(m->source->due_ns, tick_ns), end_of(m)));

	m->run.signalled = fds[0].revents;
	m->plan.reads_stdin &= !(fds[1].revents & ~POLLIN);
	return ret;
}

bool measure_next(struct measurement *m)
{
	struct measure_run *run = &m->run;
	struct ethosu_mon_error error;
	int ret;

	if (run->has_batch) {
		if (run->error || run->stop || (run->signalled && child_should_stop()) ||
		    is_time_up(m))
			return false;
		run->error = wait_for_batch(m);
	}
	if (run->error)
		return false;

	run->has_batch = true;
	scheduling_begin_batch();
	capture_drain(&m->capture);
	ret = m->source->ops->process(m->source, &error);
	run->stop |= ret != 0;
	run->error = check_batch(m, ret, &error);
	return !run->error && !run->stop;
}

static void explain_source(struct measurement *m)
{
	struct note_list notes = { 0 };

	source_explain(m->source, &notes);
	for (size_t i = 0; i < notes.count; i++)
		measure_warn(m, notes.items[i].id, "%s", notes.items[i].text);
	note_list_free(&notes);

	if (m->source->by_driver && m->plan.options->command && !m->source->status->inferences &&
	    !m->capture.streams.num_submissions)
		measure_warn(m, "capture",
			     "no use of the NPU was seen. If COMMAND did use it: " SHIM_LIMITS);
}

static struct recording_ending find_ending(const struct measurement *m)
{
	struct child_end end = child_get_end();

	if (!end.ran || (m->plan.source.own_model && end.stopped_by_us))
		return (struct recording_ending){ .how = ENDING_NO_COMMAND };
	if (end.stopped_by_us)
		return (struct recording_ending){ .how = ENDING_STOPPED };
	if (end.signal)
		return (struct recording_ending){ .how = ENDING_SIGNALLED, .code = end.signal };
	return (struct recording_ending){ .how = ENDING_EXITED, .code = end.exit_code };
}

int measure_finish(struct measurement *m)
{
	struct measure_run *run = &m->run;
	struct recording_ending ending;
	struct ethosu_mon_error error;
	int released;

	if (m->plan.source.command)
		capture_finish(&m->capture, m->source->status->inferences);
	released = m->source->ops->release(m->source, &error);
	run->wall_ns = monotonic_ns() - run->start_ns;
	run->cpu_ns = own_cpu_ns() - run->cpu_ns;
	run->measured = true;
	scheduling_resume();
	explain_source(m);
	capture_stop(&m->capture);
	if (!run->error)
		run->error = check_batch(m, released, &error);

	if (run->error)
		let_command_finish(m);
	run->command_status = child_finish();

	ending = find_ending(m);
	ending.stop_ns = run->start_ns + run->wall_ns;
	deliver(&(struct record){ .kind = RECORD_STOP,
				  .status = m->source->status,
				  .ending = &ending },
		m);
	return run->error;
}
