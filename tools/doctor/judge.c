// SPDX-License-Identifier: MIT
/* The self-check's verdicts. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "trial.h"
#include "pmu/metrics.h"
#include "units.h"

/* The counters and the time are read one after another, so they never agree exactly. */
#define SPLIT_TOLERANCE 0.01
#define CLOCK_TOLERANCE 0.02
/* The work in a job is fixed. Its time depends on who else uses the memory. */
#define WORK_TOLERANCE 0.05
#define TIME_TOLERANCE 0.25
#define HUNG_NS (200 * NS_PER_MS)

#define REPORT_IT "report this as a bug, with all of this output"

static void judge_split(struct doctor *doctor, const struct trial *trial)
{
	double sum = trial->split_active + trial->split_idle;
	double error;

	if (!trial->split_cycles) {
		doctor_say(doctor, VERDICT_INFO, "active + idle",
			   "not checked: npu_idle could not be counted");
		return;
	}
	error = fabs(sum / trial->split_cycles - 1);
	doctor_say(doctor, error <= SPLIT_TOLERANCE ? VERDICT_OK : VERDICT_FAIL, "active + idle",
		   "%s + %s is within %.3f%% of %s cycles", format_count(trial->split_active).text,
		   format_count(trial->split_idle).text, 100 * error,
		   format_count(trial->split_cycles).text);
	if (error > SPLIT_TOLERANCE)
		doctor_advise(doctor, REPORT_IT);
}

static void judge_clock(struct doctor *doctor, const struct trial *trial)
{
	double hz, error;

	if (!trial->running.ns && !trial->info->samples_in_jobs) {
		doctor_say(doctor, VERDICT_INFO, "clock",
			   "not checked: that needs samples inside jobs");
		return;
	}
	if (!trial->running.ns) {
		doctor_say(doctor, VERDICT_WARN, "clock",
			   "not checked: no job spanned two samples");
		doctor_advise(doctor, "use a model that takes 0.2 ms or more");
		return;
	}
	hz = trial->running.cycles * 1e9 / trial->running.ns;
	if (!trial->clock_hz) {
		doctor_say(doctor, VERDICT_INFO, "clock", "%s measured during jobs",
			   format_frequency(hz).text);
		doctor_advise(doctor, "give other commands --clock %.0fMHz", hz / 1e6);
		return;
	}
	error = fabs(hz / trial->clock_hz - 1);
	doctor_say(doctor, error <= CLOCK_TOLERANCE ? VERDICT_OK : VERDICT_FAIL, "clock",
		   "%s measured during jobs, %.2f%% from the %s that is used",
		   format_frequency(hz).text, 100 * error, format_frequency(trial->clock_hz).text);
	if (error > CLOCK_TOLERANCE)
		doctor_advise(doctor, "times will be wrong: give other commands --clock %.0fMHz",
			      hz / 1e6);
}

static double spread(const struct trial_event *seen)
{
	return seen->max ? (double)(seen->max - seen->min) / seen->max : 0;
}

static void judge_work(struct doctor *doctor, const struct trial *trial)
{
	const struct ethosu_mon_event *event;
	const char *worst_name = NULL;
	double worst = -1;

	for (size_t i = 0; (event = ethosu_mon_events_get(trial->events, i)); i++) {
		const struct trial_event *seen = &trial->seen[i];

		if (seen->inferences < 2 || !seen->max || spread(seen) <= worst ||
		    (!strstr(event->name, "data_beat_received") &&
		     !strstr(event->name, "data_beat_written")))
			continue;
		worst = spread(seen);
		worst_name = event->name;
	}

	if (!worst_name) {
		doctor_say(doctor, VERDICT_INFO, "counts repeat",
			   "not checked: no memory traffic was counted twice");
	} else if (!worst) {
		doctor_say(doctor, VERDICT_OK, "counts repeat", "memory traffic repeats exactly");
	} else {
		doctor_say(doctor, worst <= WORK_TOLERANCE ? VERDICT_OK : VERDICT_FAIL,
			   "counts repeat", "memory traffic varies by up to %.2f%% (%s)",
			   100 * worst, worst_name);
		if (worst > WORK_TOLERANCE)
			doctor_advise(doctor,
				      "stop other users of the NPU. If it stays, " REPORT_IT);
	}
}

static void judge_time(struct doctor *doctor, const struct trial *trial)
{
	const struct trial_event *active = &trial->seen[find_event(trial->events, "npu_active")];

	if (!active->inferences && trial->gap_cause == ETHOSU_MON_GAP_OWNER) {
		doctor_say(doctor, VERDICT_INFO, "time repeats",
			   "not checked: npu_active had no counter");
	} else if (!active->min) {
		doctor_say(doctor, VERDICT_FAIL, "time repeats", "npu_active missed a job");
		doctor_advise(doctor, REPORT_IT);
	} else if (active->inferences < 2) {
		doctor_say(doctor, VERDICT_INFO, "time repeats", "not checked: only one job ran");
	} else {
		doctor_say(doctor, spread(active) <= TIME_TOLERANCE ? VERDICT_OK : VERDICT_WARN,
			   "time repeats", "a job takes %s to %s cycles",
			   format_count(active->min).text, format_count(active->max).text);
		if (spread(active) > TIME_TOLERANCE)
			doctor_advise(doctor,
				      "stop other users of the memory, or expect noisy figures");
	}
}

/* The end of the check may cut a healthy job off. */
static bool has_hung_job(const struct trial *trial)
{
	return trial->unfinished_since_ns &&
	       trial->last_ns > trial->unfinished_since_ns + HUNG_NS + 10 * trial->longest_ns;
}

static void judge_faults(struct doctor *doctor, const struct trial *trial)
{
	if (has_hung_job(trial))
		doctor_say(doctor, VERDICT_FAIL, "hung job", "it began, and had not ended after %s",
			   format_time(trial->last_ns - trial->unfinished_since_ns).text);
	else if (trial->failed)
		doctor_say(doctor, VERDICT_FAIL, "failed jobs", "%" PRIu64 " faulted or hung",
			   trial->failed);
	else
		return;
	doctor_advise(doctor, "%s", trial->stack ? trial->stack->how_to_recover : "see dmesg");
}

void trial_judge(struct doctor *doctor, const struct trial *trial)
{
	judge_faults(doctor, trial);
	doctor_say(doctor, trial->inferences ? VERDICT_OK : VERDICT_FAIL, "jobs",
		   "%" PRIu64 " counted exactly, %" PRIu64 " left out", trial->inferences,
		   trial->left_out);
	if (!trial->inferences)
		doctor_advise(doctor, "repeat one job 500 times, 1 ms or more apart, with the "
				      "program's own PMU options off");
	if (trial->gap_cause == ETHOSU_MON_GAP_OWNER) {
		doctor_say(doctor, VERDICT_WARN, "gaps",
			   "the program's own events left no counter for some of ours");
		doctor_advise(doctor, "run it with its own PMU options off");
	} else if (trial->gap_cause) {
		doctor_say(doctor, VERDICT_INFO, "gaps", "the last was because %s",
			   ethosu_mon_gap_get_description(trial->gap_cause));
	}
	if (!trial->inferences)
		return;

	judge_split(doctor, trial);
	judge_clock(doctor, trial);
	judge_work(doctor, trial);
	judge_time(doctor, trial);
}
