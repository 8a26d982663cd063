// SPDX-License-Identifier: MIT
#include "flaws.h"

/* A recording may begin and end in the middle of a frame. */
#define CUT_FRAMES 2
/* So few frames, even if they were the slowest, hardly move the median. */
#define MAX_UNSEEN_SHARE 0.05

static bool are_too_many(uint64_t unseen, uint64_t seen, uint64_t excused)
{
	return unseen > excused && (double)unseen > MAX_UNSEEN_SHARE * (double)(unseen + seen);
}

static bool has_many_strays(const struct frame_totals *totals)
{
	uint64_t jobs = 0, excused = 0;

	for (size_t i = 0; i < totals->num_sections; i++) {
		const struct section *section = totals->sections[i];

		jobs += section->frames * section->jobs_per_frame;
		excused += CUT_FRAMES * section->jobs_per_frame;
	}
	return are_too_many(totals->stray_jobs, jobs, excused);
}

const char *recording_flaw(const struct profile *profile)
{
	const struct recording *recording = &profile->recording;

	if (profile->frames->hung_jobs)
		return "ends in a job that hung";
	if (recording->damaged_chunks)
		return "is damaged";
	if (!recording->stopped)
		return "was cut short";
	if (recording->hit_max_size)
		return "ended at --max-size";
	if (recording->ending.how == ENDING_SIGNALLED)
		return "is of a command that a signal killed";
	if (recording->ending.how == ENDING_EXITED && recording->ending.code)
		return "is of a command that failed";
	if (recording->lost_inferences || recording->lost_samples)
		return "has lost records";
	if (recording->gaps)
		return "has a gap (if that is in the first frame, record with --warmup 1)";
	if (profile->frames->failed_jobs)
		return "has a job that failed";
	if (profile->frames->full)
		return "has more processes or models than can be kept apart";
	if (has_many_strays(profile->frames))
		return "has many jobs that belong to no frame";
	return NULL;
}

const char *section_flaw(const struct profile *profile)
{
	const struct section *section = profile->section;

	if (section->failed_frames)
		return "has a frame that failed";
	if (!section->frames)
		return "has no whole frame";
	if (section_is_mixed(section))
		return "has jobs of several models that cannot be told apart";
	if (are_too_many(section->partial_frames, section->frames, CUT_FRAMES))
		return "has many frames that were seen only in part";
	if (profile->breakdown.unseen_streams)
		return "lacks the time of some of the model's streams";
	return NULL;
}
