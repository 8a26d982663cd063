// SPDX-License-Identifier: MIT
#include "frame_notes.h"

#include <inttypes.h>

#include "array.h"
#include "text_list.h"
#include "tracks.h"
#include "units.h"

#define about_model(id, level, ...) note_add(notes, id, NOTE_MODEL, level, __VA_ARGS__)
#define about_all(id, level, ...) note_add(notes, id, NOTE_MEASUREMENT, level, __VA_ARGS__)

char *section_title(const struct section *section)
{
	const struct process_name *process = &section->process;
	const char *name = section_name(section);
	char unnamed[32];

	if (section->source == FRAMES_FROM_MARKS && !section->num_tracks)
		snprintf(unnamed, sizeof(unnamed), "Marked frames");
	else
		snprintf(unnamed, sizeof(unnamed), "Model %" PRIu64, section->serial + 1);
	if (section->shared)
		return text_format("%s in other processes", name ?: unnamed);
	if (!process->pid)
		return text_format("%s", name ?: unnamed);
	return text_format("%s in %s (pid %" PRIu32 ")", name ?: unnamed,
			   *process->comm ? process->comm : "a process", process->pid);
}

char *step_title(const struct section *section, const struct step *step)
{
	const struct cpu_operator *op;
	char unnamed[32];

	if (step->on_npu || !step->num_operators)
		return text_format("%s", step->on_npu ? "NPU delegate" : "step");
	op = section_find_operator(section, step->operators->index);
	snprintf(unnamed, sizeof(unnamed), "operator %" PRIu32, step->operators->index);
	if (step->num_operators == 1)
		return text_format("%s", op ? op->type : unnamed);
	return text_format("%s and %s", op ? op->type : unnamed,
			   format_counted(step->num_operators - 1, "more operator").text);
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

/* A process has several streams that may or may not be of one model. */
static bool has_loose_streams(const struct frame_totals *totals)
{
	struct section *const *sections = totals->sections;

	for (size_t i = 0; i < totals->num_sections; i++)
		for (size_t j = 0; j < i && sections[i]->source == FRAMES_FROM_JOBS; j++)
			if (sections[j]->source == FRAMES_FROM_JOBS &&
			    sections[j]->process.pid == sections[i]->process.pid)
				return true;
	return false;
}

static void note_identity(const struct section *section, const struct frame_totals *totals,
			  struct note_list *notes)
{
	if (section_is_mixed(section))
		about_model(
			"mixed", NOTE_PROBLEM,
			"These jobs seem to be of several models, which cannot be told apart: their "
			"streams have the same length. So there is no mean, no median and no layer. "
			"Measure one model at a time.");
	else if (has_rival(section, totals))
		about_model(
			"doubtful_name", NOTE_PROBLEM,
			"Other jobs had streams of the same length, and nothing shows whose commands "
			"they were. The frames are kept apart, but the model's name and layers may be "
			"wrong here. Start the application as COMMAND, or choose it with --pid.");
	if (section->is_unclear && !section_has_edges(section))
		about_model(
			"unclear_frames", NOTE_HINT,
			"Several frames or models seem to run at once, and this board does not show "
			"which jobs belong together. Start the application as COMMAND.");
}

static void note_latency(const struct section *section, struct note_list *notes)
{
	const char *reason = section_latency_is_bound(section);

	if (!reason || !section->frames || section->workload != WORKLOAD_APPLICATION)
		return;
	if (section_has_edges(section))
		about_model(reason, NOTE_HINT,
			    "Measuring kept the NPU awake. After a pause, a frame may "
			    "really take longer.");
	else
		about_model(
			reason, NOTE_HINT,
			"The start and the end of a frame were not seen, so its latency runs only "
			"from its first job to its last. For the whole latency, start the "
			"application as COMMAND. If it does not use TensorFlow Lite, also mark its "
			"frames with ethosu-marks.h.");
}

static void note_clock(const struct section *section, struct note_list *notes)
{
	if (section->frames && section->npu_from_edges && section->workload != WORKLOAD_LOG)
		about_model(
			"npu_from_edges", NOTE_DETAIL,
			"Where a job had no exact npu_active or no clock rate, its NPU time runs from "
			"its begin to its end.");
	if (section->clock_at_most)
		about_model(
			"clock_at_most", NOTE_HINT,
			"These jobs are too short to show the NPU's clock rate, so the highest is "
			"assumed. For the exact NPU time, give --clock.");
	/* A few are only jobs whose begin or end was seen late. */
	if (section->overlong_jobs > section->jobs / 10)
		about_model(
			"clock_too_low", NOTE_PROBLEM,
			"The clock rate is too low: check --clock. Jobs with more cycles than fit in "
			"their time: %" PRIu64 ". Their NPU time runs from begin to end, and other "
			"times that come from cycles are too long.",
			section->overlong_jobs);
}

static void note_left_out(const struct section *section, struct note_list *notes)
{
	if (section->warmup_frames)
		about_model("warmup", NOTE_DETAIL, "Frames left out as warm-up: %" PRIu64 ".",
			    section->warmup_frames);
	if (section->failed_frames)
		about_model("failed_frames", NOTE_PROBLEM,
			    "Frames that failed, and are left out of the times: %" PRIu64 ".",
			    section->failed_frames);
	if (section->partial_frames)
		about_model("partial_frames", NOTE_DETAIL,
			    "Frames that were seen only in part, and are left out: %" PRIu64 ".",
			    section->partial_frames);
	if (section->suspended_frames)
		about_model(
			"suspended_frames", NOTE_HINT,
			"Frames during which the system was suspended, and which are left out: %" PRIu64
			".",
			section->suspended_frames);
	if (section->has_unseen_frames && section->deadline_ns)
		about_model(
			"unseen_frames", NOTE_PROBLEM,
			"The start or the end of some frames is missing, so they may have missed the "
			"deadline.");
}

void note_section(const struct section *section, const struct frame_totals *totals,
		  struct note_list *notes)
{
	note_identity(section, totals, notes);
	note_latency(section, notes);
	note_clock(section, notes);
	note_left_out(section, notes);
}

static void note_unfinished(const struct frame_totals *totals, struct note_list *notes)
{
	const struct process_name *process = &totals->unfinished_job.process;
	struct quantity time = format_time((double)totals->unfinished_job_ns);
	char job[PROCESS_NAME_SIZE + 32] = "A job";

	if (process->pid)
		snprintf(job, sizeof(job), "A job of %s (pid %" PRIu32 ")",
			 *process->comm ? process->comm : "a process", process->pid);
	if (totals->hung_jobs)
		about_all(
			"hung_job", NOTE_PROBLEM,
			"The NPU seems to be hung. %s had not ended after %s, which is far longer "
			"than usual. See dmesg on the board.",
			job, time.text);
	else if (totals->unfinished_jobs)
		about_all("unfinished_job", NOTE_DETAIL,
			  "%s was still running at the end, after %s.", job, time.text);
}

static void note_unplaced_failures(const struct frame_totals *totals, struct note_list *notes)
{
	uint64_t count = totals->failed_jobs;

	for (size_t i = 0; i < totals->num_sections; i++)
		count -= MIN(totals->sections[i]->failed_jobs, count);
	if (count)
		about_all("unplaced_failures", NOTE_PROBLEM,
			  "Jobs that failed, and whose model is not known: %" PRIu64 ".", count);
}

void note_frame_totals(const struct frame_totals *totals, struct note_list *notes)
{
	const struct deadline *unused = frames_unused_deadline(totals);

	note_unfinished(totals, notes);
	note_unplaced_failures(totals, notes);
	if (unused)
		about_all("unused_deadline", NOTE_PROBLEM,
			  "There is a deadline for %s, but no model or mark of that name ran.",
			  unused->model);
	if (has_loose_streams(totals))
		about_all(
			"loose_streams", NOTE_HINT,
			"With no model, each command stream is shown by itself. To join those of one "
			"model, give --model.");
	if (totals->interleaved_jobs)
		about_all(
			"interleaved", NOTE_PROBLEM,
			"Several processes seem to run one model at the same time, and this board does "
			"not name them. Their frames and their streams of equal length cannot be told "
			"apart, and are left out. Measure one process at a time.");
	if (totals->stray_jobs)
		about_all("stray_jobs", NOTE_DETAIL,
			  "Jobs that are in no frame, as their stream is not known: %" PRIu64 ".",
			  totals->stray_jobs);
	if (totals->used_order)
		about_all(
			"by_order", NOTE_DETAIL,
			"Streams of equal length were told apart by the order in which they ran.");
	if (totals->full)
		about_all("too_many", NOTE_PROBLEM,
			  "There were more than %d processes, %d models or %d streams. The later "
			  "processes share a section for each model, and the rest is left out.",
			  MAX_PROCESSES, MAX_SECTIONS, MAX_TRACKS);
}

static bool holds_for_all(const struct frame_totals *totals, const struct note_list *by_section,
			  const struct note *note)
{
	for (size_t i = 0; i < totals->num_sections; i++) {
		const struct note *same = note_find(&by_section[i], note->id);

		if (section_has_run(totals->sections[i]) &&
		    (!same || strcmp(same->text, note->text) != 0))
			return false;
	}
	return true;
}

static void note_with_title(const struct section *section, const struct note *note,
			    struct note_list *notes)
{
	char *title = section_title(section);

	if (title)
		about_model(note->id, note->level, "%s: %s", title, note->text);
	notes->out_of_memory |= !title;
	free(title);
}

void note_unused_models(const struct frame_totals *totals, struct note_list *notes)
{
	for (size_t i = 0; i < totals->num_named_models && totals->jobs; i++) {
		const struct network *model = totals->named_models[i];
		bool ran = false;

		for (size_t j = 0; j < totals->num_sections; j++)
			ran |= section_is_of(totals->sections[j], model);
		if (!ran)
			about_all("unused_model", NOTE_PROBLEM,
				  "No job is known to be of %s, so nothing has its name.",
				  model->model_name);
	}
}

void frames_add_notes(const struct frame_totals *totals, struct note_list *notes)
{
	struct note_list by_section[MAX_SECTIONS] = { 0 };

	for (size_t i = 0; i < totals->num_sections; i++)
		if (section_has_run(totals->sections[i]))
			note_section(totals->sections[i], totals, &by_section[i]);

	for (size_t i = 0; i < totals->num_sections; i++) {
		for (size_t j = 0; j < by_section[i].count; j++) {
			const struct note *note = &by_section[i].items[j];

			if (holds_for_all(totals, by_section, note))
				about_model(note->id, note->level, "%s", note->text);
			else
				note_with_title(totals->sections[i], note, notes);
		}
	}
	for (size_t i = 0; i < totals->num_sections; i++) {
		notes->out_of_memory |= by_section[i].out_of_memory;
		note_list_free(&by_section[i]);
	}
	note_frame_totals(totals, notes);
	note_unused_models(totals, notes);
}
