// SPDX-License-Identifier: MIT
#include "notes.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "array.h"
#include "profile.h"
#include "units.h"

#define COARSE_MARGIN 0.01

/* A failure is kept in @failed, so that the rules below read as a list. */
#define note(...) (failed |= text_list_add(&profile->notes, __VA_ARGS__) < 0)

static int note_recording(struct profile *profile)
{
	const struct recording *recording = &profile->recording;
	bool is_log = recording->source.flags & SOURCE_QREAD_LOG, failed = false;

	if (!recording->stopped)
		note("The recording was cut short, and is read up to its last whole record.");
	if (recording->hit_max_size)
		note("The recording ended at --max-size.");
	if (recording->gaps)
		note("The recording has %s. Counts were lost there, and are not estimated.",
		     format_counted(recording->gaps, "gap").text);
	if (!is_log && (recording->lost_samples || recording->lost_inferences))
		note("The recorder fell behind, and lost %s and %s.",
		     format_counted(recording->lost_samples, "sample").text,
		     format_counted(recording->lost_inferences, "job").text);
	if (recording->missed_samples)
		note("The timer was late or throttled, and skipped %s.",
		     format_counted(recording->missed_samples, "sample").text);
	return failed ? -ENOMEM : 0;
}

static int note_jobs(struct profile *profile)
{
	const struct fold *fold = &profile->fold;
	uint32_t flags = profile->recording.source.flags;
	bool failed = false;

	if (flags & SOURCE_QREAD_LOG)
		note("The log of NXP's delegate gives time only, and no counts.");
	else if (!(flags & SOURCE_EXACT_BOUNDARIES) && fold->jobs)
		note("Jobs were found by polling, so the times at which they begin and end are "
		     "approximate.");
	if (fold->failed)
		note("%s failed. Failed jobs are left out.",
		     format_counted(fold->failed, "job").text);
	if (fold->inexact)
		note("The counts of %" PRIu64 " of %s are left out. They overlap a gap, or "
		     "could not be told from those of the next job.",
		     fold->inexact, format_counted(fold->jobs, "job").text);
	return failed ? -ENOMEM : 0;
}

static int note_resolution(struct profile *profile)
{
	size_t uncounted = 0;
	double worst = 0;
	bool failed = false;

	note("Operations overlap, and time goes to the oldest one that has not finished. The margins "
	     "(95%%) cover sampling only. An uncertain figure has a margin above %.0f%% of its "
	     "value, and tables mark it with ~.",
	     100 * UNCERTAIN_ABOVE);
	if (profile->recording.source.flags & SOURCE_QREAD_TRACE)
		note("The firmware sees each operation end a few microseconds late. So the counts of "
		     "a short layer include some of the next one's, which the margins do not cover.");
	if (!profile->counted_cycles)
		note("Time comes from the number of samples, because too few jobs had an exact "
		     "npu_active.");
	if (profile->unseen_streams)
		note("Jobs of a frame that were never seen whole: %zu of %zu. Their layers have no time.",
		     profile->unseen_streams, profile->network->num_streams);

	for (size_t event = 0; event < profile->recording.num_events; event++)
		uncounted += isnan(profile->total.counts[event].value);
	if (uncounted)
		note("Events that were not counted through a whole frame: %zu of %zu. Events take turns on "
		     "the counters, so record for longer.",
		     uncounted, profile->recording.num_events);
	if (!profile->memory.ports_known)
		note("The board uses its memory ports in an unknown way. So a layer's bytes are those "
		     "that moved while it ran, which may include the next layer's weights.");

	for (size_t i = 0; i < profile->num_layers; i++)
		worst = fmax(worst, profile->layers[i].cost.share_margin);
	if (worst > COARSE_MARGIN)
		note("A layer's share may be off by %.1f points. Record more frames%s.",
		     100 * worst, profile->fold.exact_trace ? "" : ", or use a shorter -I");
	if (profile->inferences == 1)
		note("There is one frame, so the margins leave out how frames vary.");
	if (!profile->clock_hz)
		note("The NPU's clock rate is not known. Give --clock to get times.");
	return failed ? -ENOMEM : 0;
}

static int note_names(struct profile *profile)
{
	const struct network *network = profile->network;
	bool failed = false;

	if (network->model_name && !profile->recording.captured.num_streams &&
	    !(profile->recording.source.flags & SOURCE_OWN_WORKLOAD))
		note("The commands that ran were not captured, so the model is checked only by their "
		     "length.");
	/* Mesa compiles a plain model, so there are no files of Vela's to ask for. */
	if (network->facts.kind == MODEL_PLAIN)
		return failed ? -ENOMEM : 0;

	if (!network->named && network->facts.kind == MODEL_EXECUTORCH)
		note("Each row is one NPU operation. For layers and their names, export the model with "
		     "--intermediates and --enable_debug_mode, and give --debug-db.");
	else if (!network->named)
		note("Each row is one NPU operation. For layers and their names, %srun Vela with " VELA_FLAGS
		     " and keep its files beside the model.",
		     network->model_name ? "" : "give --model. If Vela compiles the model, ");
	else if (profile->partly_estimated)
		note("Vela's files have no estimate for some layers, so there is none for the total.");
	else if (isnan(profile->estimate_cycles))
		note("For names and estimates, run Vela with " VELA_FLAGS
		     " and keep its _per-layer.csv beside the model.");
	return failed ? -ENOMEM : 0;
}

int profile_add_notes(struct profile *profile)
{
	if (note_recording(profile) || note_jobs(profile))
		return -ENOMEM;
	if (profile->num_layers && (note_resolution(profile) || note_names(profile)))
		return -ENOMEM;
	return 0;
}
