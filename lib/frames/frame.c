// SPDX-License-Identifier: MIT
#include "frame.h"

#include <math.h>

#include "array.h"
#include "units.h"

/* One model's cycles vary with the memory's load, but hardly by this much. */
#define MIXED_RATIO 1.8
#define MIXED_TAIL 0.05
#define LATE_RATIO 1.01

const char *section_name(const struct section *section)
{
	if (section->model)
		return section->model->model_name;
	return *section->mark ? section->mark : NULL;
}

bool section_knows(const struct section *section, enum frame_time time)
{
	if (section->workload == WORKLOAD_LOG)
		return time == FRAME_NPU && !section->npu_from_edges;

	switch (time) {
	case FRAME_QUEUED:
		return section->has_queue_times;
	case FRAME_DRIVER:
		return !section->npu_from_edges;
	case FRAME_WAKE:
		return section->has_wake_times;
	case FRAME_CPU_BEFORE:
	case FRAME_CPU_AFTER:
		return section_has_edges(section);
	case FRAME_DELEGATE:
		return section->has_step_times;
	case FRAME_CPU_BETWEEN:
		return section_counts_pauses(section);
	case FRAME_CPU:
		return section_counts_pauses(section) &&
		       (section_has_edges(section) || section->jobs_per_frame > 1);
	default:
		return true;
	}
}

const char *section_latency_is_bound(const struct section *section)
{
	/* `profile` is the application, and a model with no CPU operator leaves it nothing to do. */
	if (section->workload == WORKLOAD_PROFILER && section->model &&
	    !section->model->num_cpu_operators)
		return NULL;
	if (!section_has_edges(section))
		return "no_edges";
	return section->held_awake ? "held_awake" : NULL;
}

bool section_is_mixed(const struct section *section)
{
	const struct distribution *cycles = &section->npu_cycles;
	bool all_distinct = true;

	for (size_t i = 0; i < section->num_tracks; i++) {
		const struct track *track = section->tracks[i];
		bool is_distinct = track->address || track->stream_id;

		if (track->guessed && !track->network && !is_distinct)
			return true;
		all_distinct &= is_distinct;
	}
	return !all_distinct && !section_has_edges(section) &&
	       distribution_quantile(cycles, 1 - MIXED_TAIL) >
		       MIXED_RATIO * distribution_quantile(cycles, MIXED_TAIL);
}

struct summary section_summarize(const struct section *section, enum frame_time time,
				 double unit_ns)
{
	const struct distribution none = { 0 };
	struct summary summary = distribution_summarize(
		section_knows(section, time) ? &section->times_ns[time] : &none, unit_ns);

	if (section_is_mixed(section)) {
		summary.mean = NAN;
		summary.stddev = NAN;
		summary.median = NAN;
		summary.p99 = NAN;
		summary.p999 = NAN;
	}
	return summary;
}

/* Then a job's time holds the driver's too, and Arm's driver clears its whole SRAM in that. */
static bool lacks_only_clock(const struct section *section)
{
	return section->npu_from_edges && !section->approximate &&
	       section->npu_cycles.count == section->times_ns[FRAME_NPU].count;
}

struct value section_value(const struct section *section, enum frame_time time, double ns)
{
	const char *reason = section_latency_is_bound(section);

	if (!section_knows(section, time))
		return value_unknown(UNIT_NS, NULL);
	if ((time == FRAME_LATENCY && reason) || (time == FRAME_CPU && !section_has_edges(section)))
		return value_at_least(UNIT_NS, ns, reason);
	if (section->clock_at_most && time == FRAME_NPU)
		return value_at_least(UNIT_NS, ns, "clock_at_most");
	if (time == FRAME_NPU && lacks_only_clock(section))
		return value_estimate(UNIT_NS, ns, ns);
	/* All of it may really be the NPU's. */
	if (section->clock_at_most && time == FRAME_DRIVER)
		return value_estimate(UNIT_NS, ns, ns);
	if (section->approximate && time != FRAME_NPU &&
	    (time != FRAME_LATENCY || !section_has_edges(section)))
		return value_estimate(UNIT_NS, ns, NAN);
	return value_exact(UNIT_NS, ns);
}

struct value section_median(const struct section *section, enum frame_time time)
{
	return section_value(section, time, section_summarize(section, time, 1).median);
}

struct value section_p99(const struct section *section, enum frame_time time)
{
	return section_value(section, time, section_summarize(section, time, 1).p99);
}

struct value section_missed_deadlines(const struct section *section)
{
	struct value missed = value_count(UNIT_COUNT, section->missed_deadlines);

	if (!section->deadline_ns || !section_knows(section, FRAME_LATENCY))
		return value_unknown(UNIT_COUNT, NULL);
	missed.reason = section_latency_is_bound(section);
	if (!missed.reason && section->has_unseen_frames)
		missed.reason = "unseen_frames";
	if (!missed.reason)
		return missed;
	missed.quality = QUALITY_AT_LEAST;
	return missed.count ? missed : value_unknown(UNIT_COUNT, missed.reason);
}

double section_share(const struct section *section, enum frame_time time)
{
	double latency_ns = section->times_ns[FRAME_LATENCY].mean;

	if (!section_knows(section, time) || !section_knows(section, FRAME_LATENCY) ||
	    !(latency_ns > 0) || section_is_mixed(section))
		return NAN;
	return section->times_ns[time].mean / latency_ns;
}

static double ns_after_first_frame(const struct section *section, enum frame_time time)
{
	double sum = section->times_ns[time].mean * (double)section->frames;

	return fmax(sum - (double)section->first_times_ns[time], 0);
}

double section_steady_share(const struct section *section, enum frame_time time)
{
	double share = section_share(section, time);

	if (isnan(share) || section->frames < 2)
		return share;
	return ns_after_first_frame(section, time) / ns_after_first_frame(section, FRAME_LATENCY);
}

double section_operators_share(const struct section *section)
{
	double ns = 0;

	if (section->source != FRAMES_FROM_MARKS)
		return section_steady_share(section, FRAME_CPU);
	if (!section->num_steps)
		return section_steady_share(section, FRAME_CPU_BETWEEN);
	for (const struct step *step = section->steps;
	     step != array_end(section->steps, section->num_steps); step++)
		if (!step->on_npu && step->ns.count)
			ns += distribution_quantile(&step->ns, 0.5) * (double)step->ns.count;
	return ns / (double)section->frames / section_summarize(section, FRAME_LATENCY, 1).median;
}

double section_cpu_run_ns(const struct section *section, size_t jobs_before)
{
	size_t num_streams = section->network ? section->network->num_streams : 0;
	bool has_edges = section_has_edges(section);

	/* The application's own work lies between a mark and the model. */
	if (section->source == FRAMES_FROM_MARKS && (!jobs_before || jobs_before == num_streams))
		return NAN;
	if (!section->jobs_per_frame)
		return section_summarize(section, FRAME_CPU, 1).median;
	if (!num_streams || !section_knows(section, FRAME_CPU) || section_is_mixed(section) ||
	    (!jobs_before && !has_edges))
		return NAN;
	if (jobs_before == num_streams)
		return section_summarize(section, FRAME_CPU_AFTER, 1).median;

	for (size_t i = 0; i < section->num_tracks; i++) {
		const struct track *track = section->tracks[i];

		/* After a stream that never ran, the time is that of two runs of operators. */
		if (track->place == jobs_before &&
		    (i ? section->tracks[i - 1]->place + 1 : 0) == jobs_before)
			return distribution_summarize(&track->cpu_before_ns, 1).median;
	}
	return NAN;
}

/* A frame runs each track once, unless edges show a loop or a branch, or tracks take turns. */
double section_runs_per_frame(const struct section *section, const struct track *track)
{
	bool varies = section_has_edges(section) || section->num_tracks > section->jobs_per_frame;

	if (!varies || section->approximate || !section->frames)
		return 1;
	return (double)track->npu_ns.count / (double)section->frames;
}

double section_frame_rate(const struct section *section)
{
	if (section->frames < 2 || section->last_start_ns <= section->first_start_ns ||
	    section->workload != WORKLOAD_APPLICATION)
		return NAN;
	return (double)(section->frames - 1) * NS_PER_S /
	       (double)(section->last_start_ns - section->first_start_ns);
}

bool frame_is_late(const struct frame *frame)
{
	return (double)frame->times_ns[FRAME_LATENCY] >
	       LATE_RATIO * distribution_quantile(&frame->section->times_ns[FRAME_LATENCY], 0.5);
}

size_t section_count_late(const struct section *section, size_t max)
{
	size_t count = 0;

	if (section_is_mixed(section))
		return 0;
	while (count < max && count < section->num_slowest &&
	       frame_is_late(&section->slowest[count]))
		count++;
	return count;
}

enum frame_time frame_main_delay(const struct frame *frame)
{
	enum frame_time worst = FRAME_NPU;
	double most_ns = -INFINITY;

	for (enum frame_time time = FRAME_NPU; time <= FRAME_CPU; time++) {
		double excess_ns = (double)frame->times_ns[time] -
				   distribution_quantile(&frame->section->times_ns[time], 0.5);

		if (section_knows(frame->section, time) && excess_ns > most_ns) {
			most_ns = excess_ns;
			worst = time;
		}
	}
	return worst;
}

size_t section_histogram(const struct section *section, struct histogram_bar *bars, size_t max)
{
	if (!section_knows(section, FRAME_LATENCY))
		return 0;
	return distribution_histogram(&section->times_ns[FRAME_LATENCY], bars, max);
}
