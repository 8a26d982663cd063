// SPDX-License-Identifier: MIT
#include "measure.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "child.h"
#include "message.h"
#include "pmu/metrics.h"
#include "units.h"

/* Some owners cause a gap at every inference. */
#define WARNINGS_PER_CAUSE 10
/* Any timer is late now and then. */
#define NOTABLE_MISSED_PART 10

#define warn(m, ...) ((m)->quiet ? (void)0 : print_warning(__VA_ARGS__))

/* "ethosu_1/npu_active/" chooses the NPU, as it does in perf. */
static const char *device_in_list(const char *at, char name[32])
{
	char *number = stpcpy(name, "ethosu_"), slash;

	for (; at && (at = strcasestr(at, "ethosu_")); at++) {
		if (sscanf(at + strlen("ethosu_"), "%9[0-9]%c", number, &slash) == 2 &&
		    slash == '/')
			return name;
	}
	return NULL;
}

int measure_set(struct measurement *m, enum ethosu_mon_option option, uint64_t value)
{
	struct ethosu_mon_error error;

	if (ethosu_mon_monitor_set_option(m->monitor, option, value, &error))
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
	const char *listed = device_in_list(options->events, name);

	if (ethosu_mon_npu_open(options->device ?: listed, &m->npu, &error))
		return failure("%s", error.message);
	m->info = ethosu_mon_npu_get_info(m->npu);
	if (listed && strcmp(listed, m->info->name) != 0)
		return usage_error("the events are those of %s, but -d is %s", listed,
				   m->info->name);

	if (!m->own_output && output_open(&m->output, options->output))
		return EXIT_FAILURE;
	if (ethosu_mon_monitor_create(m->npu, m->backend, m->output.file, m->record_ids,
				      m->num_record_ids, &m->monitor, &error))
		return failure("%s", error.message);
	m->status = ethosu_mon_monitor_get_status(m->monitor);

	if (options->clock_hz && m->info->clock_hz && options->clock_hz != m->info->clock_hz)
		warn(m, "--clock overrides the %s that the driver reports",
		     format_frequency((double)m->info->clock_hz).text);

	return measure_set(m, ETHOSU_MON_OPTION_INTERVAL_NS, options->interval_ns) ?:
		       measure_set(m, ETHOSU_MON_OPTION_POLL_NS, options->poll_ns);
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
	const struct measurement *m = data;

	return pass_on(m, record) || m->status->inferences == m->options->inferences;
}

static uint64_t count_gap(struct measurement *m, uint32_t cause)
{
	size_t i = 0;

	while (i < ARRAY_SIZE(m->gap_causes) - 1 && m->gap_causes[i].count &&
	       m->gap_causes[i].cause != cause)
		i++;
	m->gap_causes[i].cause = cause;
	return ++m->gap_causes[i].count;
}

static int on_gap(const struct ethosu_mon_record *record, void *data)
{
	struct measurement *m = data;
	uint64_t count = count_gap(m, record->gap_cause);
	uint64_t start_ns = m->status->start_ns;
	uint64_t since_ns = record->gap_since_ns > start_ns ? record->gap_since_ns - start_ns : 0;

	if (count <= WARNINGS_PER_CAUSE)
		warn(m, "gap (%s) after %.6f s: %s, so counts are missing%s",
		     ethosu_mon_gap_get_name(record->gap_cause), (double)since_ns / NS_PER_S,
		     ethosu_mon_gap_get_description(record->gap_cause),
		     count == WARNINGS_PER_CAUSE ? "; more like it are only counted" : "");
	return pass_on(m, record);
}

static int on_lost(const struct ethosu_mon_record *record, void *data)
{
	struct measurement *m = data;

	if (!m->warned_lost)
		warn(m, "records are being lost, as they are not read or written fast enough");
	m->warned_lost = true;
	return pass_on(m, record);
}

static int on_change(const struct ethosu_mon_record *record, void *data)
{
	struct measurement *m = data;
	const struct ethosu_mon_status *status = m->status;

	if (status->throttled_ns && !m->warned_throttled) {
		warn(m, "sampling is throttled from every %s to every %s, to spare the CPU",
		     format_time((double)m->options->interval_ns).text,
		     format_time((double)status->throttled_ns).text);
		m->warned_throttled = true;
	}
	if (m->wants_inferences && !status->exact_boundaries && !m->warned_approximate) {
		warn(m, "inference boundaries are approximate: they are found by polling");
		m->warned_approximate = true;
	}
	return pass_on(m, record);
}

static void set_callbacks(struct measurement *m)
{
	const ethosu_mon_callback own[NUM_RECORD_TYPES] = {
		[ETHOSU_MON_RECORD_SAMPLE] = m->options->count ? on_sample : NULL,
		[ETHOSU_MON_RECORD_END] = m->options->inferences ? on_end : NULL,
		[ETHOSU_MON_RECORD_GAP] = on_gap,
		[ETHOSU_MON_RECORD_LOST] = on_lost,
		[ETHOSU_MON_RECORD_CHANGE] = on_change,
	};

	for (int type = 0; type < NUM_RECORD_TYPES; type++)
		ethosu_mon_monitor_set_callback(m->monitor, type, own[type] ?: m->on[type],
						own[type] ? m : m->data, NULL);

	m->wants_inferences |= m->options->inferences || m->on[ETHOSU_MON_RECORD_BEGIN] ||
			       m->on[ETHOSU_MON_RECORD_END];
}

static int configure(struct measurement *m, const char *list)
{
	char *expanded = must(expand_events(m->info->product, list));
	struct ethosu_mon_error error;
	int ret;

	set_callbacks(m);
	ret = ethosu_mon_monitor_configure(m->monitor, expanded, &error);
	free(expanded);

	if (ret == -ENOSPC)
		return usage_error("%s. 'ethosu-mon stat' lets any number take turns",
				   error.message);
	if (ret == -EINVAL || ret == -E2BIG)
		return usage_error("%s", error.message);
	if (ret)
		return failure("%s", error.message);

	m->events = ethosu_mon_monitor_get_events(m->monitor);
	return m->configured ? m->configured(m->data) : 0;
}

static int start(struct measurement *m)
{
	const char *path = m->options->output;
	const struct child_spec child = {
		.command = m->options->command,
		.function = m->workload,
		.before_exec = m->before_exec,
		.data = m->data,
		.stdout_to_stderr = m->output.file ? m->output.file == stdout :
						     path && !strcmp(path, "-"),
	};
	int ret = child.command || child.function ? child_start(&child) : 0;

	if (!ret && m->output.file)
		ret = output_begin(&m->output);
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

static int follow(struct measurement *m, int signal_fd, uint64_t start_ns)
{
	uint64_t duration_ns = m->options->duration_ns;
	struct pollfd fds[] = {
		{ .fd = ethosu_mon_monitor_get_fd(m->monitor), .events = POLLIN },
		{ .fd = signal_fd, .events = POLLIN },
		{ .fd = m->watch_stdin ? STDIN_FILENO : -1, .events = POLLIN },
	};

	for (;;) {
		struct ethosu_mon_error error;
		struct timespec left = { 0 };
		uint64_t elapsed_ns;
		int ret;

		ret = ethosu_mon_monitor_process(m->monitor, &error);
		m->stop |= ret != 0;
		ret = check_batch(m, ret, &error);
		if (!ret && m->woken)
			ret = m->woken(m->data);
		if (ret || m->stop || (fds[1].revents && child_should_stop()))
			return ret;
		if (fds[2].revents & ~POLLIN)
			fds[2].fd = -1;

		if (duration_ns) {
			elapsed_ns = monotonic_ns() - start_ns;
			if (elapsed_ns >= duration_ns)
				return 0;
			left.tv_sec = (time_t)((duration_ns - elapsed_ns) / NS_PER_S);
			left.tv_nsec = (long)((duration_ns - elapsed_ns) % NS_PER_S);
		}
		if (ppoll(fds, ARRAY_SIZE(fds), duration_ns ? &left : NULL, NULL) < 0 &&
		    errno != EINTR)
			return failure("cannot wait for samples: %s", strerror(errno));
	}
}

static uint64_t own_cpu_ns(void)
{
	struct timespec used;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	return used.tv_sec * NS_PER_S + used.tv_nsec;
}

int measure_run(struct measurement *m, const char *events)
{
	int signal_fd = child_watch_signals(), ret, released;
	struct ethosu_mon_error error;
	uint64_t start_ns, cpu_ns;

	ret = signal_fd < 0 ? EXIT_FAILURE : configure(m, events);
	start_ns = monotonic_ns();
	ret = ret ?: start(m);
	if (ret) {
		child_finish();
		return ret;
	}

	cpu_ns = own_cpu_ns();
	ret = follow(m, signal_fd, start_ns);
	released = ethosu_mon_monitor_release(m->monitor, &error);
	ret = ret ?: check_batch(m, released, &error);

	m->wall_ns = monotonic_ns() - start_ns;
	m->own_cpu_ns = own_cpu_ns() - cpu_ns;
	m->measured = true;
	m->command_status = child_finish();
	return ret;
}

uint64_t measure_clock_hz(const struct measurement *m)
{
	return m->options->clock_hz	   ?:
		       m->status->start_ns ? m->status->clock_hz :
					     m->info->clock_hz;
}

double measure_cpu_share(const struct measurement *m)
{
	return (double)(m->own_cpu_ns + m->status->busy_ns) / (double)(m->wall_ns ?: 1);
}

void measure_print_cost(const struct measurement *m)
{
	const struct ethosu_mon_status *status = m->status;
	char throttling[64] = "not throttled";

	if (status->throttled_ns)
		snprintf(throttling, sizeof(throttling), "throttled to %s",
			 format_time((double)status->throttled_ns).text);

	print_note("Cost: %s sample%s, %s lost, %s missed, %s; %.2f%% of one CPU, not counting "
		   "the kernel's entry to %s interrupt%s",
		   format_count(status->samples).text, status->samples == 1 ? "" : "s",
		   format_count(status->lost_samples).text,
		   format_count(status->missed_samples).text, throttling,
		   100 * measure_cpu_share(m), format_count(status->interrupts).text,
		   status->interrupts == 1 ? "" : "s");
}

static void sum_up_warnings(const struct measurement *m)
{
	const struct ethosu_mon_status *status = m->status;

	for (size_t i = 0; i < ARRAY_SIZE(m->gap_causes); i++) {
		if (m->gap_causes[i].count > WARNINGS_PER_CAUSE)
			warn(m, "%" PRIu64 " gaps (%s) in all", m->gap_causes[i].count,
			     ethosu_mon_gap_get_name(m->gap_causes[i].cause));
	}
	if (status->missed_samples > status->samples / NOTABLE_MISSED_PART)
		warn(m, "%" PRIu64 " samples were never taken, as the timer was late or throttled",
		     status->missed_samples);
	if (status->lost_samples || status->lost_inferences)
		warn(m, "%" PRIu64 " samples and %" PRIu64 " inferences were lost in all",
		     status->lost_samples, status->lost_inferences);
}

void measure_excuse(struct measurement *m, const struct ethosu_mon_record *record)
{
	bool lasting = record->flags & ETHOSU_MON_RECORD_IN_GAP;

	/* No flag shows whether these still keep some event from its counter. */
	for (size_t i = 0; i < ARRAY_SIZE(m->gap_causes); i++)
		lasting |= m->gap_causes[i].cause == ETHOSU_MON_GAP_OWNER ||
			   m->gap_causes[i].cause == ETHOSU_MON_GAP_TAKEN;

	m->excused = *m->status;
	if (lasting && m->excused.gaps)
		m->excused.gaps--;
}

static int check_strict(const struct measurement *m)
{
	uint64_t gaps = m->status->gaps - m->excused.gaps;
	uint64_t samples = m->status->lost_samples - m->excused.lost_samples;
	uint64_t inferences = m->status->lost_inferences - m->excused.lost_inferences;

	if (!gaps && !samples && !inferences)
		return 0;

	print_error("--strict: gaps: %" PRIu64 ", lost samples: %" PRIu64
		    ", lost inferences: %" PRIu64,
		    gaps, samples, inferences);
	return EXIT_GATE;
}

int measure_close(struct measurement *m, int ret)
{
	int closed = output_close(&m->output);

	ret = m->command_status ?: ret ?: closed;
	if (m->measured)
		sum_up_warnings(m);
	if (m->measured && m->options->strict && !ret)
		ret = check_strict(m);

	ethosu_mon_monitor_free(m->monitor);
	ethosu_mon_npu_close(m->npu);
	return ret;
}
