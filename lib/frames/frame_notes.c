// SPDX-License-Identifier: MIT
#include "frame_notes.h"

#include <errno.h>
#include <inttypes.h>

#include "sections.h"
#include "tracks.h"

/* A failure is kept in @failed, so that the rules below read as a list. */
#define note(...) (failed |= text_list_add(notes, __VA_ARGS__) < 0)

char *section_title(const struct section *section)
{
	const struct process_name *process = &section->process;
	const char *name = section_name(section);
	char unnamed[32];

	snprintf(unnamed, sizeof(unnamed), "Model %zu", section->index + 1);
	if (section->shared)
		return text_format("%s in other processes", name ?: unnamed);
	if (!process->pid)
		return text_format("%s", name ?: unnamed);
	return text_format("%s in %s (pid %" PRIu32 ")", name ?: unnamed,
			   *process->comm ? process->comm : "a process", process->pid);
}

/* Another section may be the one that really ran the model. */
static bool has_rival(const struct section *section, const struct frame_totals *totals)
{
	bool confirmed = false, guessed = false, shared = false;

	for (size_t i = 0; i < section->num_tracks; i++) {
		confirmed |= section->tracks[i]->confirmed;
		guessed |= section->tracks[i]->guessed && section->tracks[i]->network;
	}
	for (size_t i = 0; i < totals->num_sections; i++)
		shared |= totals->sections[i] != section && section->network &&
			  totals->sections[i]->network == section->network;
	return guessed || (shared && !confirmed);
}

static int note_identity(const struct section *section, const struct frame_totals *totals,
			 struct text_list *notes)
{
	bool failed = false;

	if (section_is_mixed(section))
		note("These jobs seem to be of several models, which cannot be told apart: their "
		     "streams have the same length. So there is no mean, no median and no layer. "
		     "Measure one model at a time.");
	else if (has_rival(section, totals))
		note("Other jobs had streams of the same length, and nothing shows whose commands "
		     "they were. The frames are kept apart, but the model's name and layers may be "
		     "wrong here. Start the application as COMMAND, or choose it with --pid.");
	if (section->source == FRAMES_FROM_REPETITION && section->jobs_per_frame > 1)
		note("With no model, the %zu jobs that always run in step are taken for one frame. "
		     "To be sure, give --model.",
		     section->jobs_per_frame);
	return failed ? -ENOMEM : 0;
}

static bool driver_outweighs_npu(const struct section *section)
{
	return section_knows(section, FRAME_DRIVER) &&
	       section_summarize(section, FRAME_DRIVER, 1).median >
		       section_summarize(section, FRAME_NPU, 1).median;
}

int section_add_notes(const struct section *section, const struct frame_totals *totals,
		      struct text_list *notes)
{
	bool failed = note_identity(section, totals, notes);

	if (section->frames && section->workload == WORKLOAD_APPLICATION &&
	    section->source != FRAMES_FROM_RUNTIME)
		note("The runtime's calls were not seen, so a frame runs from its first job to its "
		     "last. CPU time before and after them is not in it.");
	if (section->frames && section->npu_from_edges && section->workload != WORKLOAD_LOG)
		note("Where a job had no exact npu_active or no clock rate, its NPU time runs from "
		     "its begin to its end.");
	if (driver_outweighs_npu(section))
		note("The driver takes longer than the NPU. Each job costs time to send it and to get "
		     "the reply, and under NXP's firmware that includes the firmware's own work. "
		     "Faster layers do not shorten it, but fewer jobs in a frame do.");
	if (section->overlong_jobs)
		note("The clock rate is too low: check --clock. Jobs with more cycles than fit in "
		     "their time: %" PRIu64
		     ". Their NPU time runs from begin to end, and other times "
		     "that come from cycles are too long.",
		     section->overlong_jobs);
	if (section->warmup_frames)
		note("Frames left out as warm-up: %" PRIu64 ".", section->warmup_frames);
	if (section->failed_frames)
		note("Frames that failed, and are left out: %" PRIu64 ".", section->failed_frames);
	if (section->partial_frames)
		note("Frames that were seen only in part, and are left out: %" PRIu64 ".",
		     section->partial_frames);
	return failed ? -ENOMEM : 0;
}

int frame_totals_add_notes(const struct frame_totals *totals, struct text_list *notes)
{
	bool failed = false;

	if (totals->interleaved_jobs)
		note("Several processes seem to run one model at the same time, and this board does "
		     "not name them. Their frames and their streams of equal length cannot be told "
		     "apart, and are left out. Measure one process at a time.");
	if (totals->stray_jobs)
		note("Jobs that are in no frame, as their stream is not known: %" PRIu64 ".",
		     totals->stray_jobs);
	if (totals->used_order)
		note("Streams of equal length were told apart by the order in which they ran.");
	if (totals->full)
		note("There were more than %d processes, %d models or %d streams. The later "
		     "processes share a section for each model, and the rest is left out.",
		     MAX_PROCESSES, MAX_SECTIONS, MAX_TRACKS);
	return failed ? -ENOMEM : 0;
}
