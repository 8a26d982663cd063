// SPDX-License-Identifier: MIT
#include "notes.h"

#include <inttypes.h>

#include "array.h"
#include "frames/frame_notes.h"
#include "model_check.h"
#include "units.h"

#define COARSE_MARGIN 0.01

void note_damage(const struct recording *recording, struct note_list *notes)
{
	char span[64] = "";

	if (recording->at_end && !recording->stopped)
		note_add(notes, "cut_short", NOTE_MEASUREMENT, NOTE_PROBLEM,
			 "%s was cut short, and is read up to its last whole record.",
			 recording->path);
	if (!recording->damaged_chunks)
		return;
	if (recording->damaged_ns)
		snprintf(span, sizeof(span), ", which covered %s,",
			 format_time((double)recording->damaged_ns).text);
	note_add(
		notes, "damaged", NOTE_MEASUREMENT, NOTE_PROBLEM,
		"%s is damaged in %s. The records in %s bytes%s are missing, and the rest is used.",
		recording->path, format_counted(recording->damaged_chunks, "place").text,
		format_count(recording->damaged_bytes).text, span);
}

static void note_recording(const struct profile *profile, struct note_list *notes)
{
	const struct recording *recording = &profile->recording;
	bool is_log = recording->source.flags & SOURCE_QREAD_LOG;

	note_damage(recording, notes);
	if (recording->hit_max_size)
		note_add(notes, "max_size", NOTE_MEASUREMENT, NOTE_PROBLEM,
			 "The recording ended at --max-size.");
	if (recording->gaps)
		note_add(notes, "gaps", NOTE_MEASUREMENT, NOTE_PROBLEM,
			 "The recording has %s. Counts were lost there, and are not estimated.",
			 format_counted(recording->gaps, "gap").text);
	if (!is_log && (recording->lost_samples || recording->lost_inferences))
		note_add(notes, "lost_records", NOTE_MEASUREMENT, NOTE_PROBLEM,
			 "The recorder fell behind, and lost %s and %s.",
			 format_counted(recording->lost_samples, "sample").text,
			 format_counted(recording->lost_inferences, "job").text);
	if (recording->missed_samples)
		note_add(notes, "missed_samples", NOTE_MEASUREMENT, NOTE_DETAIL,
			 "The timer was late or throttled, and skipped %s.",
			 format_counted(recording->missed_samples, "sample").text);
}

static void note_jobs(const struct profile *profile, struct note_list *notes)
{
	const struct fold *fold = &profile->fold;
	uint32_t flags = profile->recording.source.flags;

	if (flags & SOURCE_QREAD_LOG)
		note_add(notes, "time_only", NOTE_MEASUREMENT, NOTE_DETAIL,
			 "The delegate's log gives time only, and no counts.");
	else if (!(flags & SOURCE_EXACT_BOUNDARIES) && fold->jobs)
		note_add(notes, "polled", NOTE_MEASUREMENT, NOTE_DETAIL,
			 "Jobs were found by polling, so the times at which they begin and end are "
			 "approximate.");
	if (fold->failed)
		note_add(notes, "failed_jobs", NOTE_MODEL, NOTE_PROBLEM,
			 "%s failed. Failed jobs are left out.",
			 format_counted(fold->failed, "job").text);
	if (fold->inexact)
		note_add(notes, "inexact_jobs", NOTE_MODEL, NOTE_DETAIL,
			 "The counts of %" PRIu64 " of %s are left out. They overlap a gap, or "
			 "could not be told from those of the next job.",
			 fold->inexact, format_counted(fold->jobs, "job").text);
}

static void note_resolution(const struct profile *profile, struct note_list *notes)
{
	size_t uncounted = 0;
	double worst = 0;

	note_add(
		notes, "method", NOTE_LAYERS, NOTE_DETAIL,
		"Operations overlap, and time goes to the oldest one that has not finished. Margins "
		"are for 95%%. A figure is marked with ~ if its margin is over %.0f%% of it.",
		100 * UNCERTAIN_ABOVE);
	if (!profile->breakdown.counted_cycles)
		note_add(notes, "time_from_samples", NOTE_LAYERS, NOTE_DETAIL,
			 "Time comes from the number of samples, because too few jobs had an exact "
			 "npu_active.");
	if (profile->breakdown.unseen_streams)
		note_add(
			notes, "unseen_jobs", NOTE_LAYERS, NOTE_PROBLEM,
			"Jobs of a frame that were never seen whole: %zu of %zu. Their layers have no time.",
			profile->breakdown.unseen_streams, profile->breakdown.network->num_streams);

	for (size_t event = 0; event < profile->recording.num_events; event++)
		uncounted += isnan(profile->breakdown.total.counts[event].value);
	if (uncounted)
		note_add(
			notes, "uncounted_events", NOTE_LAYERS, NOTE_HINT,
			"Events that were not counted through a whole frame: %zu of %zu. Events take turns on "
			"the counters, so record for longer.",
			uncounted, profile->recording.num_events);
	if (!profile->memory.ports_known)
		note_add(
			notes, "unknown_ports", NOTE_LAYERS, NOTE_DETAIL,
			"The board uses its memory ports in an unknown way. So a layer's bytes are those "
			"that moved while it ran, which may include the next layer's weights.");

	for (size_t i = 0; i < profile->breakdown.num_layers; i++)
		worst = fmax(worst, profile->breakdown.layers[i].cost.share_margin);
	if (worst > COARSE_MARGIN)
		note_add(notes, "few_samples", NOTE_LAYERS, NOTE_HINT,
			 "A layer's share may be off by %.1f points. %s.", 100 * worst,
			 profile->fold.exact_trace ?
				 "The firmware looks at the NPU only every few microseconds" :
				 "Record more frames, or use a shorter -I");
	if (profile->breakdown.frames == 1)
		note_add(notes, "one_frame", NOTE_LAYERS, NOTE_DETAIL,
			 "There is one frame, so the margins leave out how frames vary.");
	if (!profile->breakdown.clock_hz)
		note_add(notes, "no_clock", NOTE_MEASUREMENT, NOTE_HINT,
			 "The NPU's clock rate is not known. Give --clock to get times.");
}

static void note_names(const struct profile *profile, struct note_list *notes)
{
	const struct network *network = profile->breakdown.network;

	if (network->model_name && !profile->recording.captured.num_streams &&
	    !(profile->recording.source.flags & SOURCE_OWN_WORKLOAD))
		note_add(
			notes, "model_unconfirmed", NOTE_MODEL, NOTE_DETAIL,
			"The commands that ran were not captured, so the model is checked only by their "
			"length.");
	/* Mesa compiles a plain model, so there are no files of Vela's to ask for. */
	if (network->facts.kind == MODEL_PLAIN)
		return;

	if (!network->named && network->facts.kind == MODEL_EXECUTORCH)
		note_add(
			notes, "no_layer_names", NOTE_LAYERS, NOTE_HINT,
			"Each row is one NPU operation. For layers and their names, export the model with "
			"--intermediates and --enable_debug_mode, and give --debug-db.");
	else if (!network->named)
		note_add(
			notes, "no_layer_names", NOTE_LAYERS, NOTE_HINT,
			"Each row is one NPU operation. For layers and their names, %srun Vela with " VELA_FLAGS
			" and keep its files beside the model.",
			network->model_name ? "" : "give --model. If Vela compiles the model, ");
	else if (profile->breakdown.partly_estimated)
		note_add(
			notes, "partial_estimate", NOTE_LAYERS, NOTE_DETAIL,
			"Vela's files have no estimate for some layers, so there is none for the total.");
	else if (isnan(profile->breakdown.estimate_cycles))
		note_add(notes, "no_estimates", NOTE_LAYERS, NOTE_HINT,
			 "For names and estimates, run Vela with " VELA_FLAGS
			 " and keep its _per-layer.csv beside the model.");
}

static void note_ending(const struct profile *profile, struct note_list *notes)
{
	const struct recording_ending *ending = &profile->recording.ending;

	if (ending->how == ENDING_EXITED && ending->code)
		note_add(notes, "command_failed", NOTE_MEASUREMENT, NOTE_PROBLEM,
			 "COMMAND failed, with exit code %" PRIu32 ".", ending->code);
	if (ending->how == ENDING_SIGNALLED)
		note_add(notes, "command_failed", NOTE_MEASUREMENT, NOTE_PROBLEM,
			 "COMMAND was ended by signal %" PRIu32 ".", ending->code);
}

static void note_missing_layers(const struct profile *profile, struct note_list *notes)
{
	const struct network *named = named_model(profile->source);
	const struct section *section = profile->section;
	size_t unplaced = 0;

	for (size_t i = 0; i < section->num_tracks; i++)
		unplaced += section->tracks[i]->place == NO_PLACE;
	if (!section->num_tracks || section_is_mixed(section) || note_find(notes, "totals_only"))
		return;

	if (profile->breakdown.num_layers && unplaced)
		note_add(
			notes, "unknown_commands", NOTE_LAYERS, NOTE_PROBLEM,
			"The commands of %zu of a frame's %zu jobs are not known, so their time is in "
			"no layer.",
			unplaced, section->num_tracks);
	else if (!profile->breakdown.num_layers && section->network)
		note_add(
			notes, "no_layers", NOTE_LAYERS, NOTE_HINT,
			"There are no layers, as no sample fell inside a job. Record for longer, or "
			"with a shorter -I, or use `ethosu-mon profile`.");
	else if (!profile->breakdown.num_layers && !section->tracks[0]->length)
		note_add(
			notes, "no_layers", NOTE_LAYERS, NOTE_HINT,
			"There are no layers, as the firmware does not show which commands a job runs. "
			"`ethosu-mon profile` gives them.");
	else if (!profile->breakdown.num_layers && named && named->facts.kind == MODEL_PLAIN)
		note_add(
			notes, "no_layers", NOTE_LAYERS, NOTE_HINT,
			"There are no layers, as the commands that ran were not captured. Start the "
			"application as the COMMAND of `record`.");
	else if (!profile->breakdown.num_layers)
		note_add(
			notes, "no_layers", NOTE_LAYERS, NOTE_HINT,
			"There are no layers, as the recording lacks the commands that ran. Give "
			"--model with Vela's output, or start the application as the COMMAND of `record`.");
}

static void note_inputs(const struct profile *profile, struct note_list *notes)
{
	const struct recording *recording = &profile->recording;
	const struct model_facts *facts = &profile->breakdown.network->facts;

	if (profile->fold.clock_varies)
		note_add(notes, "clock_changed", NOTE_MODEL, NOTE_PROBLEM,
			 "The NPU's clock rate changed. Each job is timed at its own rate, and the "
			 "layers at the mean of those, %s.",
			 format_frequency((double)profile->breakdown.clock_hz).text);
	for (size_t i = 0; i < recording->num_notes; i++)
		note_add(notes, recording->notes[i].id, NOTE_MEASUREMENT, NOTE_PROBLEM, "%s",
			 recording->notes[i].text);
	for (size_t i = 0; i < facts->num_warnings; i++)
		note_add(notes, "model_file", NOTE_MODEL, NOTE_PROBLEM, "%s", facts->warnings[i]);
}

struct note_list profile_notes(const struct profile *profile)
{
	struct note_list notes = { 0 };

	note_recording(profile, &notes);
	note_ending(profile, &notes);
	note_inputs(profile, &notes);
	note_jobs(profile, &notes);
	if (profile->breakdown.num_layers) {
		note_resolution(profile, &notes);
		note_names(profile, &notes);
	}
	note_missing_layers(profile, &notes);
	note_section(profile->section, profile->frames, &notes);
	note_frame_totals(profile->frames, &notes);
	note_unused_models(profile->frames, &notes);
	return notes;
}
