// SPDX-License-Identifier: MIT
#include "measure.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "child.h"
#include "cli/message.h"
#include "measure_quality.h"
#include "pmu/event_list.h"
#include "scheduling.h"
#include "units.h"

int measure_set(struct measurement *m, enum ethosu_mon_option option, uint64_t value)
{
	struct ethosu_mon_error error;

	if (m->source->ops->set_option(m->source, option, value, &error))
		return usage_error("%s", error.message);

	if (option == ETHOSU_MON_OPTION_INFERENCES || option == ETHOSU_MON_OPTION_SKIP_IDLE ||
	    option == ETHOSU_MON_OPTION_PER_INFERENCE || option == ETHOSU_MON_OPTION_ROTATE)
		m->wants_inferences |= value != 0;
	return 0;
}

int measure_open(struct measurement *m)
{
	const struct options *options = m->options;
	struct ethosu_mon_error error;
	char name[32];
	const char *listed = event_list_names_npu(options->events, name) ? name : NULL;
	int ret;

	m->capture.hooks = (struct app_hooks){ m->on_app_event, m->on_stream, m->on_model,
					       m->on_note, m->data };
	ret = m->own_output ? 0 :
			      output_open_as(&m->output, options->output,
					     options->interval_ns ? OUTPUT_LIVE : OUTPUT_WHOLE);
	if (ret)
		return ret;
	if (source_open(&(struct source_wishes){ options->device ?: listed, m->wants_layers,
						 m->watch_command && options->command, m->workload,
						 m->backend, m->output.file, m->record_ids,
						 m->num_record_ids },
			&m->source, &error))
		return failure("%s", error.message);
	m->info = m->source->info;
	m->monitor = m->source->monitor;
	m->status = m->source->status;
	if (listed && strcmp(listed, m->info->name) != 0)
		return usage_error("the events are those of %s, but -d is %s", listed,
				   m->info->name);

	if (options->clock_hz && m->info->clock_hz && options->clock_hz != m->info->clock_hz &&
	    !m->quiet)
		print_warning("--clock overrides the %s that the driver reports",
			      format_frequency((double)m->info->clock_hz).text);

	ret = measure_set(m, ETHOSU_MON_OPTION_INTERVAL_NS, options->interval_ns);
	if (ret)
		return ret;
	return measure_set(m, ETHOSU_MON_OPTION_POLL_NS, options->poll_ns);
}

static int pass_on(const struct measurement *m, const struct ethosu_mon_record *record)
{
	ethosu_mon_callback callback = m->on[record->type];

	return callback ? callback(record, m->data) : 0;
}

static int on_sample(const struct ethosu_mon_record *record, void *data)
{
	const struct measurement *m = data;

	return pass_on(m, record) || m->status->samples == m->options->count;
}

static int on_end(const struct ethosu_mon_record *record, void *data)
{
	struct measurement *m = data;

	capture_before_end(&m->capture, record->inference->pid, record->time_ns);
	return pass_on(m, record) || m->status->inferences == m->options->inferences;
}

static int on_gap(const struct ethosu_mon_record *record, void *data)
{
	quality_see_gap(data, record);
	return pass_on(data, record);
}

static int on_lost(const struct ethosu_mon_record *record, void *data)
{
	quality_see_lost(data);
	return pass_on(data, record);
}

static int on_change(const struct ethosu_mon_record *record, void *data)
{
	quality_see_change(data);
	return pass_on(data, record);
}

static void choose_callbacks(struct measurement *m, struct source_callback *callbacks)
{
	bool wants_ends = m->options->inferences || m->on[ETHOSU_MON_RECORD_END];
	const ethosu_mon_callback own[NUM_RECORD_TYPES] = {
		[ETHOSU_MON_RECORD_SAMPLE] = m->options->count ? on_sample : NULL,
		[ETHOSU_MON_RECORD_END] = wants_ends ? on_end : NULL,
		[ETHOSU_MON_RECORD_GAP] = on_gap,
		[ETHOSU_MON_RECORD_LOST] = on_lost,
		[ETHOSU_MON_RECORD_CHANGE] = on_change,
	};

	for (int type = 0; type < NUM_RECORD_TYPES; type++)
		callbacks[type] = own[type] ? (struct source_callback){ own[type], m } :
					      (struct source_callback){ m->on[type], m->data };
	m->wants_inferences |= wants_ends || m->on[ETHOSU_MON_RECORD_BEGIN];
}

static int configure(struct measurement *m, const char *list)
{
	struct source_callback callbacks[NUM_RECORD_TYPES];
	struct ethosu_mon_error error;
	char *expanded;
	int ret;

	ret = event_list_expand(m->info, list, &expanded, &error);
	if (ret)
		return library_status(ret, &error);
	choose_callbacks(m, callbacks);
	ret = m->source->ops->configure(m->source, expanded, callbacks, &error);
	free(expanded);

	if (ret == -ENOSPC)
		return usage_error("%s. 'ethosu-mon stat' lets any number take turns",
				   error.message);
	if (ret)
		return library_status(ret, &error);

	m->events = m->source->events;
	return m->configured ? m->configured(m->data) : 0;
}

static int start_capture(struct measurement *m)
{
	struct shim_config config = { .jobs = m->source->request };
	struct ethosu_mon_error error;

	if (!m->watch_command || !m->options->command)
		return 0;
	m->capture.product = m->info->product;
	m->capture.given_model = m->options->model;
	m->capture.files = m->vela_files;
	m->capture.source = m->source;
	if (!capture_start(&m->capture, &config, &error))
		return 0;
	if (m->source->by_driver)
		return failure("%s", error.message);
	measure_warn(m, "capture", "COMMAND's frames, streams and model will not be seen: %s",
		     error.message);
	return 0;
}

static int start_command(struct measurement *m)
{
	const struct child_spec child = {
		.command = m->options->command,
		.function = m->workload,
		.before_exec = m->before_exec,
		.data = m->data,
		.stdout_to_stderr = m->output.file == stdout || m->own_output_is_stdout,
	};
	int ret = start_capture(m);

	if (!ret && (child.command || child.function))
		ret = child_start(&child);
	return ret;
}

/* Only now, so that a COMMAND that cannot be run replaces no file. */
static int begin_output(struct measurement *m)
{
	int ret = m->output.file ? output_begin(&m->output) : 0;

	if (!ret && m->started)
		ret = m->started(m->data);
	return ret;
}

/* Turns what process or release returned into an exit code. */
static int check_batch(struct measurement *m, int ret, const struct ethosu_mon_error *error)
{
	FILE *file = m->output.file;

	if (ret < 0 && file && ferror(file))
		ret = output_fail(&m->output, -ret);
	else if (ret < 0)
		ret = failure("%s", error->message);
	else
		ret = file ? output_flush(&m->output) : 0;

	m->stop |= m->output.failed;
	return ret;
}

static uint64_t earlier_of(uint64_t a_ns, uint64_t b_ns)
{
	return a_ns && (!b_ns || a_ns < b_ns) ? a_ns : b_ns;
}

/* @deadline_ns is 0 for none. */
static int wait_until(struct pollfd *fds, size_t count, uint64_t deadline_ns)
{
	uint64_t left_ns = deadline_ns ? deadline_ns - MIN(monotonic_ns(), deadline_ns) : 0;
	struct timespec left = { (time_t)(left_ns / NS_PER_S), (long)(left_ns % NS_PER_S) };

	if (ppoll(fds, count, deadline_ns ? &left : NULL, NULL) < 0 && errno != EINTR)
		return failure("cannot wait for samples: %s", strerror(errno));
	return 0;
}

static int follow(struct measurement *m, int signal_fd, uint64_t end_ns)
{
	const struct receiver *receiver = m->capture.receiver;
	struct pollfd fds[] = {
		{ .fd = m->source->fd, .events = POLLIN },
		{ .fd = signal_fd, .events = POLLIN },
		{ .fd = m->watch_stdin ? STDIN_FILENO : -1, .events = POLLIN },
		{ .fd = receiver ? receiver_fd(receiver) : -1, .events = POLLIN },
	};

	for (;;) {
		struct ethosu_mon_error error;
		uint64_t due_ns;
		int ret;

		capture_drain(&m->capture);
		ret = m->source->ops->process(m->source, &error);
		m->stop |= ret != 0;
		ret = check_batch(m, ret, &error);
		if (!ret && m->woken)
			ret = m->woken(m->data);
		if (ret || m->stop || (fds[1].revents && child_should_stop()))
			return ret;
		if (end_ns && monotonic_ns() >= end_ns)
			return 0;
		if (fds[2].revents & ~POLLIN)
			fds[2].fd = -1;

		due_ns = earlier_of(m->source->due_ns, end_ns);
		ret = wait_until(fds, ARRAY_SIZE(fds), due_ns);
		if (ret)
			return ret;
	}
}

/* Under a limit on samples or jobs, COMMAND was going to be ended, and may never end by itself. */
static void let_command_finish(const struct measurement *m, int signal_fd, uint64_t end_ns)
{
	struct pollfd wake = { .fd = signal_fd, .events = POLLIN };

	if (!m->options->command || m->options->count || m->options->inferences ||
	    child_should_stop())
		return;
	print_note("The measurement has stopped, but %s runs on. Ctrl-C ends it.",
		   m->options->command[0]);
	while ((!end_ns || monotonic_ns() < end_ns) && !wait_until(&wake, 1, end_ns) &&
	       !child_should_stop())
		;
}

static uint64_t own_cpu_ns(void)
{
	struct timespec used;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	return used.tv_sec * NS_PER_S + used.tv_nsec;
}

static int finish(struct measurement *m, int ret)
{
	struct ethosu_mon_error error;
	struct note_list notes = { 0 };
	int released;

	capture_finish(&m->capture, m->status->inferences);
	released = m->source->ops->release(m->source, &error);
	source_explain(m->source, &notes);
	for (size_t i = 0; i < notes.count; i++)
		measure_warn(m, notes.items[i].id, "%s", notes.items[i].text);
	note_list_free(&notes);
	if (m->source->by_driver && m->options->command && !m->status->inferences &&
	    !m->capture.streams.num_submissions)
		measure_warn(m, "capture",
			     "no use of the NPU was seen. If COMMAND did use it: " SHIM_LIMITS);
	capture_stop(&m->capture);
	if (ret)
		return ret;
	return check_batch(m, released, &error);
}

int measure_run(struct measurement *m, const char *events)
{
	int signal_fd = child_watch_signals(), ret;
	uint64_t start_ns, end_ns;

	ret = signal_fd < 0 ? EXIT_FAILURE : configure(m, events);
	start_ns = monotonic_ns();
	if (!ret)
		ret = start_command(m);
	if (ret) {
		child_finish();
		return ret;
	}

	end_ns = m->options->duration_ns ? start_ns + m->options->duration_ns : 0;
	ret = begin_output(m);
	if (!ret) {
		uint64_t cpu_ns = own_cpu_ns();

		if (!m->workload)
			scheduling_give_way();
		ret = finish(m, follow(m, signal_fd, end_ns));
		m->wall_ns = monotonic_ns() - start_ns;
		m->own_cpu_ns = own_cpu_ns() - cpu_ns;
		m->measured = true;
	}
	if (ret)
		let_command_finish(m, signal_fd, end_ns);
	m->command_status = child_finish();
	return ret;
}

uint64_t measure_clock_hz(const struct measurement *m)
{
	if (m->options->clock_hz)
		return m->options->clock_hz;
	return m->status->start_ns ? m->status->clock_hz : m->info->clock_hz;
}

int measure_close(struct measurement *m, int ret)
{
	int closed = m->measured ? output_close(&m->output) : output_finish(&m->output, ret);

	if (m->command_status)
		ret = m->command_status;
	else if (!ret)
		ret = closed;
	if (m->measured)
		quality_sum_up(m);
	if (m->measured && m->options->strict && !ret)
		ret = quality_check_strict(m);

	capture_free(&m->capture);
	if (m->source)
		m->source->ops->free(m->source);
	return ret;
}
