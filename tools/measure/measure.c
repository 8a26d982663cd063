// SPDX-License-Identifier: MIT
/* Opens, configures and closes a measurement. loop.c runs it, and delivery.c has its records. */
#include "measure.h"

#include <errno.h>
#include <signal.h>
#include <time.h>

#include "cli/alloc.h"
#include "delivery.h"
#include "pmu/event_list.h"
#include "pmu/metrics.h"
#include "units.h"

int measure_set(struct measurement *m, enum ethosu_mon_option option, uint64_t value)
{
	struct ethosu_mon_error error;

	if (m->source->ops->set_option(m->source, option, value, &error))
		return usage_error("%s", error.message);
	return 0;
}

static int open_source(struct measurement *m)
{
	const struct options *options = m->plan.options;
	struct source_wishes wishes = m->plan.source;
	char name[32];
	const char *listed = event_list_names_npu(options->events, name) ? name : NULL;
	const struct ethosu_mon_npu_info *info;
	struct ethosu_mon_error error;

	wishes.npu = options->device ?: listed;
	wishes.command &= options->command != NULL;
	if (source_open(&wishes, &m->source, &error))
		return failure("%s", error.message);

	info = m->source->info;
	if (listed && strcmp(listed, info->name) != 0)
		return usage_error("the events are those of %s, but -d is %s", listed, info->name);
	if (options->clock_hz && info->clock_hz && options->clock_hz != info->clock_hz &&
	    !m->plan.quiet)
		print_warning("--clock overrides the %s that the driver reports",
			      format_frequency((double)info->clock_hz).text);
	return 0;
}

static int check_pid(const struct measurement *m)
{
	uint32_t pid = m->plan.frames ? m->plan.frames->pid : 0;

	if (pid && !m->source->info->processes)
		return usage_error("--pid cannot work here: on this board, a job does not name its "
				   "process");
	return 0;
}

int measure_open(struct measurement *m)
{
	/* Only a model's name and commands are needed then. */
	static const struct vela_files no_vela_files = { .ignore = true };
	const struct options *options = m->plan.options;
	int ret;

	if (!m->plan.vela_files)
		m->plan.vela_files = &no_vela_files;

	ret = given_models_load(&m->models, options, m->plan.vela_files) ?: open_source(m);
	if (ret)
		return ret;
	return given_models_check(&m->models, m->source->info) ?: check_pid(m);
}

static int apply_options(struct measurement *m)
{
	const struct options *options = m->plan.options;
	const struct {
		enum ethosu_mon_option option;
		uint64_t value;
	} settings[] = {
		{ ETHOSU_MON_OPTION_INTERVAL_NS, options->interval_ns },
		{ ETHOSU_MON_OPTION_POLL_NS, options->poll_ns },
		{ ETHOSU_MON_OPTION_KEEP_AWAKE, options->keep_awake },
		/* A job that hangs already must show too. */
		{ ETHOSU_MON_OPTION_EARLY, !m->plan.ignores_jobs },
	};
	int ret = 0;

	for (size_t i = 0; !ret && i < ARRAY_SIZE(settings); i++)
		ret = measure_set(m, settings[i].option, settings[i].value);
	return ret;
}

static struct recording_source describe(const struct measurement *m)
{
	const struct ethosu_mon_npu_info *info = m->source->info;
	const struct measure_plan *plan = &m->plan;
	struct timespec date;

	clock_gettime(CLOCK_REALTIME, &date);
	return (struct recording_source){
		.npu = info->name,
		.product = info->product,
		.owner = info->owner,
		.macs_per_cycle = info->macs_per_cycle,
		.bytes_per_beat = info->bytes_per_beat,
		.id = info->id,
		.config = info->config,
		.flags = (info->exact_boundaries ? SOURCE_EXACT_BOUNDARIES : 0) |
			 (plan->source.own_model ? SOURCE_OWN_WORKLOAD : 0) |
			 (plan->options->command ? SOURCE_HAS_COMMAND : 0) |
			 (m->source->monitor && info->exact_boundaries ? SOURCE_SEES_WAKING : 0) |
			 (m->source->traced ? SOURCE_QREAD_TRACE : 0),
		.start_ns = monotonic_ns(),
		.date_s = date.tv_sec,
		.date_fraction_ns = date.tv_nsec,
		.sram_bytes = info->sram_bytes,
		.warmup = plan->frames ? plan->frames->warmup : 0,
		.pid = plan->frames ? plan->frames->pid : 0,
	};
}

static bool has_exited(uint32_t pid)
{
	return kill((pid_t)pid, 0) && errno == ESRCH;
}

static void start_frames(struct measurement *m)
{
	static const struct frame_choices defaults;
	const struct frame_choices *choices = m->plan.frames ?: &defaults;
	const struct frame_options options = {
		.pid = choices->pid,
		.clock_hz = m->plan.options->clock_hz,
		.deadlines = choices->deadlines.items,
		.num_deadlines = choices->deadlines.count,
		.has_exited = has_exited,
		.on_frame = m->plan.on_frame,
		.data = m->plan.consumer.data,
	};

	frames_free(m->frames);
	m->frames = must(frames_start(&m->description, find_event(m->source->events, "npu_active"),
				      &options));
	for (size_t i = 0; i < m->models.count; i++) {
		const struct record model = { RECORD_MODEL,
					      .network = &m->models.items[i].network };

		must_succeed(frames_add(m->frames, &model));
	}
}

void measure_restart_frames(struct measurement *m)
{
	alerts_end_period(&m->alerts, frames_totals(m->frames));
	frames_restart(m->frames);
}

uint64_t measure_missed_deadlines(const struct measurement *m)
{
	return m->alerts.earlier_misses + frames_totals(m->frames)->missed_deadlines;
}

static int start_counting(struct measurement *m, const char *list)
{
	struct source_callback callbacks[NUM_RECORD_TYPES];
	struct ethosu_mon_error error;
	char *expanded;
	int ret = event_list_expand(m->source->info, list, &expanded, &error);

	if (ret)
		return library_status(ret, &error);
	delivery_choose_callbacks(m, callbacks);
	ret = m->source->ops->configure(m->source, expanded, callbacks, &error);
	free(expanded);

	if (ret == -ENOSPC)
		return usage_error("%s. 'ethosu-mon stat' lets any number take turns",
				   error.message);
	return library_status(ret, &error);
}

static bool needs_frames(const struct measure_plan *plan)
{
	const struct frame_choices *choices = plan->frames;

	if (plan->needs_frames || plan->options->strict)
		return true;
	return choices && (choices->deadlines.count ||
			   (plan->options->inferences && (choices->pid || choices->warmup)));
}

int measure_configure(struct measurement *m, const char *events)
{
	int ret;

	m->signal_fd = child_watch_signals();
	if (m->signal_fd < 0)
		return EXIT_FAILURE;

	m->description = describe(m);
	m->alerts = (struct alerts){ m->plan.options->interval_ns, .quiet = m->plan.quiet };
	ret = apply_options(m) ?: start_counting(m, events);
	if (!ret && needs_frames(&m->plan))
		start_frames(m);
	return ret;
}

bool measure_counts_come_late(const struct measurement *m)
{
	return m->source->by_driver || !m->source->info->samples_in_jobs;
}

uint64_t measure_clock_hz(const struct measurement *m)
{
	const struct source *source = m->source;

	if (m->plan.options->clock_hz)
		return m->plan.options->clock_hz;
	return source->status->start_ns ? source->status->clock_hz : source->info->clock_hz;
}

void measure_print_cost(const struct measurement *m)
{
	uint64_t busy_ns = m->run.cpu_ns + m->source->status->busy_ns;

	print_note("Measuring used %.1f%% of one CPU.",
		   100 * (double)busy_ns / (double)(m->run.wall_ns ?: 1));
}

int measure_close(struct measurement *m, int ret)
{
	const struct frame_totals *frames = m->frames ? frames_totals(m->frames) : NULL;

	ret = m->run.command_status ?: ret;
	if (m->run.measured)
		alerts_sum_up(&m->alerts, m->source->status, frames);
	if (m->run.measured && m->plan.options->strict && !ret)
		ret = alerts_check_strict(&m->alerts, m->source->status, frames);

	frames_free(m->frames);
	capture_free(&m->capture);
	given_models_free(&m->models);
	if (m->source)
		m->source->ops->free(m->source);
	return ret;
}
