// SPDX-License-Identifier: MIT
/* Frames for people, who get only the rows and columns that say something. */
#include <inttypes.h>

#include "cli/alloc.h"
#include "cli/text.h"
#include "frames/frame_notes.h"
#include "frames/frame_places.h"
#include "frames_tables.h"

#define HISTOGRAM_BARS 8
/* With fewer frames, their spread adds nothing to the table of times. */
#define MIN_FRAMES_FOR_SPREAD 5
#define SLOWEST_SHOWN 3
#define STEPS_SHOWN 3
/* A frame or a pause is worth showing if it is this many times as long as the median. */
#define SLOW_RATIO 1.1
#define PAUSE_RATIO 2
/* A part of a frame is worth a row if it ever takes this share of the usual latency. */
#define MIN_SHARE 0.01

#define MEDIAN_HELP "Half of the frames take longer"
#define SHARE_HELP "Of the latency of all frames together"

const char *const frame_time_names[NUM_FRAME_TIMES] = {
	[FRAME_LATENCY] = "Frame latency",
	[FRAME_NPU] = "NPU",
	[FRAME_QUEUED] = "Queued",
	[FRAME_DRIVER] = "Driver",
	[FRAME_WAKE] = "Waking the NPU",
	[FRAME_CPU] = "CPU",
	[FRAME_CPU_BEFORE] = "CPU before the jobs",
	[FRAME_CPU_BETWEEN] = "CPU between the jobs",
	[FRAME_CPU_AFTER] = "CPU after the jobs",
	[FRAME_DELEGATE] = "CPU in the delegate",
};

void put_section_title(struct result *result, const struct section *section)
{
	char *title = must(section_title(section)), jobs[48] = "", pace[48] = "";
	bool is_polled = section->approximate && section->workload != WORKLOAD_LOG;
	double rate = section_frame_rate(section);

	if (section->jobs_per_frame)
		snprintf(jobs, sizeof(jobs), " of %s",
			 format_counted(section->jobs_per_frame, "job").text);
	else if (section->frames)
		snprintf(jobs, sizeof(jobs), " with no job on the NPU");
	if (!isnan(rate))
		snprintf(pace, sizeof(pace), ", %.*f a second", rate < 1 ? 3 : 1, rate);
	result_say(result, SAY_TITLE, "%s: %s%s%s%s", title,
		   format_counted(section->frames, section->frames ? "frame" : "whole frame").text,
		   jobs, pace, is_polled ? " (found by polling)" : "");
	free(title);
}

void put_section_deadline(struct result *result, const struct section *section)
{
	struct quantity deadline = format_time((double)section->deadline_ns);
	struct value missed = section_missed_deadlines(section);
	uint64_t frames = section->frames + section->failed_frames;

	if (!section->deadline_ns || !section_has_run(section))
		return;
	if (missed.count)
		result_say(result, SAY_PROBLEM, "Deadline of %s: missed by %s of %s", deadline.text,
			   format_value(missed).text,
			   format_counted(frames + section->partial_frames, "frame").text);
	else if (!value_is_known(missed))
		result_say(result, SAY_PROBLEM,
			   "Deadline of %s: not known to be met, as the whole latency was not seen",
			   deadline.text);
	else if (frames)
		result_say(result, SAY_TEXT, "Deadline of %s: met by every frame", deadline.text);
}

/* All the times of a table have one unit, so that they can be compared at a glance. */
static struct field time_field(const struct section *section)
{
	bool is_short = section->times_ns[FRAME_NPU].min < NS_PER_MS &&
			section->times_ns[FRAME_LATENCY].min < NS_PER_MS;

	return (struct field){ .shown_per = is_short ? NS_PER_US : NS_PER_MS,
			       .decimals = is_short ? 1 : 3,
			       .shown_unit = is_short ? "us" : "ms" };
}

static void put_time(struct result *result, const struct section *section, const char *heading,
		     const char *help, struct value ns)
{
	struct field field = time_field(section);

	field.heading = heading;
	field.help = help;
	result_field(result, &field, ns);
}

/* @basis gives the figures their quality. */
static void put_row(struct result *result, const struct section *section, const char *heading,
		    struct summary ns, struct value basis, double share)
{
	const struct {
		const char *heading, *help;
		double ns;
	} columns[] = {
		{ "Median", MEDIAN_HELP, ns.median },
		{ "Min", "The shortest", section->frames > 1 ? ns.min : NAN },
		{ "p99", "One frame in 100 takes longer",
		  ns.count >= MIN_P99_FRAMES ? ns.p99 : NAN },
		{ "p99.9", "One frame in 1,000 takes longer",
		  ns.count >= 10ULL * MIN_P99_FRAMES ? ns.p999 : NAN },
		{ "Max", "The longest", section->frames > 1 ? ns.max : NAN },
	};

	result_row(result, .heading = heading);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		put_time(result, section, columns[i].heading, columns[i].help,
			 value_resting_on(value_exact(UNIT_NS, columns[i].ns), basis));
	result_put(result, NULL, "Share", value_exact(UNIT_SHARE, share), .help = SHARE_HELP);
	result_end(result);
}

static bool has_row(const struct section *section, enum frame_time time, bool full)
{
	double latency_ns = distribution_quantile(&section->times_ns[FRAME_LATENCY], 0.5);

	if (!section_knows(section, time))
		return false;
	if (time == FRAME_LATENCY || (time == FRAME_NPU && section->jobs_per_frame))
		return true;
	/* The CPU's time is one row or three. */
	if (time >= FRAME_CPU && time <= FRAME_CPU_AFTER &&
	    (time > FRAME_CPU) != (full && section->jobs_per_frame))
		return false;
	return (double)section->times_ns[time].max >= MIN_SHARE * latency_ns;
}

static void put_parts(struct result *result, const struct section *section, bool full)
{
	double all_ns = section->times_ns[FRAME_LATENCY].mean * (double)section->frames;

	result_table(result, .heading = "Time per frame");
	for (enum frame_time time = 0; time < NUM_FRAME_TIMES; time++) {
		if (has_row(section, time, full))
			put_row(result, section, frame_time_names[time],
				section_summarize(section, time, 1),
				section_value(section, time, 1),
				time == FRAME_LATENCY ? NAN : section_share(section, time));
	}
	for (size_t i = 0; i < section->num_stages; i++) {
		const struct distribution *ns = &section->stages[i].ns;
		char *heading = text_printf("Stage %s", section->stages[i].name);

		if (ns->count)
			put_row(result, section, heading, distribution_summarize(ns, 1),
				value_exact(UNIT_NS, 1),
				section->source == FRAMES_FROM_MARKS ?
					ns->mean * (double)ns->count / all_ns :
					NAN);
		free(heading);
	}
	result_end(result);
}

static double seconds_since_start(const struct frame_totals *totals, uint64_t time_ns)
{
	return (double)(time_ns - MIN(totals->start_ns, time_ns)) / NS_PER_S;
}

static void put_pace(struct result *result, const struct section *section,
		     const struct frame_totals *totals)
{
	struct summary ns = distribution_summarize(&section->period_ns, 1);
	bool has_pause = ns.max > PAUSE_RATIO * ns.median;

	if (ns.count + 1 < MIN_FRAMES_FOR_SPREAD)
		return;
	if (has_pause)
		result_say(result, SAY_MORE,
			   "Time between frames: usually %s. The longest pause was %s, at %.3f s.",
			   format_time(ns.median).text, format_time(ns.max).text,
			   seconds_since_start(totals, section->longest_period_start_ns));
	else
		result_say(result, SAY_MORE, "Time between frames: usually %s, from %s to %s.",
			   format_time(ns.median).text, format_time(ns.min).text,
			   format_time(ns.max).text);
}

static void put_histogram(struct result *result, const struct section *section)
{
	struct histogram_bar bars[HISTOGRAM_BARS];
	size_t count = section_histogram(section, bars, HISTOGRAM_BARS);
	struct field unit = time_field(section);
	uint64_t most = 0;
	char text[64];

	if (count < 2 || section->frames < MIN_FRAMES_FOR_SPREAD)
		return;
	for (size_t i = 0; i < count; i++)
		most = MAX(most, bars[i].count);

	snprintf(text, sizeof(text), "Latency (%s)", unit.shown_unit);
	result_table(result, .heading = text);
	for (size_t i = 0; i < count; i++) {
		snprintf(text, sizeof(text), "%.7g to %.7g", (double)bars[i].low / unit.shown_per,
			 (double)bars[i].high / unit.shown_per);
		result_row(result, .heading = text);
		result_put(result, NULL, "Frames", value_count(UNIT_COUNT, bars[i].count),
			   .help = "How many had such a latency");
		result_put(result, NULL, "",
			   value_exact(UNIT_SHARE, (double)bars[i].count / (double)most),
			   .is_bar = true);
		result_end(result);
	}
	result_end(result);
}

void put_section_times(struct result *result, const struct section *section,
		       const struct frame_totals *totals, bool full)
{
	if (!section->frames || !section_knows(section, FRAME_NPU))
		return;
	put_parts(result, section, full);
	put_pace(result, section, totals);
	if (full && section->workload == WORKLOAD_APPLICATION) {
		put_histogram(result, section);
		put_slowest_frames(result, section, totals, SIZE_MAX);
	}
}

static double total_ns(const struct step *step)
{
	return step->on_npu ? 0 : step->ns.mean * (double)step->ns.count;
}

static int costliest_first(const void *left, const void *right)
{
	double a = total_ns(left), b = total_ns(right);

	return (a < b) - (a > b);
}

void put_cpu_steps(struct result *result, const struct section *section, size_t max)
{
	double all_ns = section->times_ns[FRAME_LATENCY].mean * (double)section->frames;
	struct step *steps;

	if (!section->num_steps || !section->frames)
		return;
	steps = must_new(section->num_steps, sizeof(*steps));
	memcpy(steps, section->steps, section->num_steps * sizeof(*steps));
	qsort(steps, section->num_steps, sizeof(*steps), costliest_first);

	result_table(result, .heading = "Costliest on the CPU");
	for (size_t i = 0; i < MIN(max, section->num_steps); i++) {
		char *title;

		if (total_ns(&steps[i]) < MIN_SHARE * all_ns)
			break;
		title = must(step_title(section, &steps[i]));
		result_row(result, .heading = title);
		put_time(result, section, "Median", MEDIAN_HELP,
			 value_exact(UNIT_NS, distribution_summarize(&steps[i].ns, 1).median));
		result_put(result, NULL, "Share",
			   value_exact(UNIT_SHARE, total_ns(&steps[i]) / all_ns),
			   .help = SHARE_HELP);
		result_end(result);
		free(title);
	}
	result_end(result);
	free(steps);
}

static char *describe_delay(const struct frame *frame)
{
	enum frame_time delay = frame_main_delay(frame);
	const struct network *model = frame->behind_model;

	if (!frame->behind.pid)
		return text_printf("%s", frame_place(delay));
	return text_printf("%s%s behind %s%s%s (pid %" PRIu32 ")", frame_place(delay),
			   delay == FRAME_QUEUED ? "" : "; also", model ? model->model_name : "",
			   model ? " in " : "", frame->behind.comm, frame->behind.pid);
}

static size_t count_slow(const struct section *section)
{
	double slow_ns = SLOW_RATIO * section_median(section, FRAME_LATENCY).number;
	size_t count = 0;

	for (; count < section_count_late(section, SLOWEST_FRAMES); count++) {
		uint64_t ns = section->slowest[count].times_ns[FRAME_LATENCY];

		if ((!section->deadline_ns || ns <= section->deadline_ns) &&
		    (count >= SLOWEST_SHOWN || (double)ns < slow_ns ||
		     section->frames < MIN_FRAMES_FOR_SPREAD))
			break;
	}
	return count;
}

void put_slowest_frames(struct result *result, const struct section *section,
			const struct frame_totals *totals, size_t max)
{
	size_t count = MIN(count_slow(section), max);

	if (!count || section->workload != WORKLOAD_APPLICATION)
		return;
	result_table(result, .heading = "Slowest frames");
	for (const struct frame *frame = section->slowest; count--; frame++) {
		char *delay = describe_delay(frame), heading[64];

		snprintf(heading, sizeof(heading), "#%" PRIu64 " at %.3f s", frame->number,
			 seconds_since_start(totals, frame->start_ns));
		result_row(result, .heading = heading);
		put_time(result, section, "Latency", "From the start of the frame to its end",
			 section_value(section, FRAME_LATENCY,
				       (double)frame->times_ns[FRAME_LATENCY]));
		result_put(result, NULL, "Most time was lost", value_text(delay),
			   .help = "The part of the frame that most exceeds its usual time");
		result_end(result);
		free(delay);
	}
	result_end(result);
}

void put_section(struct result *result, const struct section *section,
		 const struct frame_totals *totals)
{
	put_section_title(result, section);
	put_section_deadline(result, section);
	put_section_times(result, section, totals, false);
	put_cpu_steps(result, section, STEPS_SHOWN);
	put_slowest_frames(result, section, totals, SLOWEST_SHOWN);
}
