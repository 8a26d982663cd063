// SPDX-License-Identifier: MIT
#include "notes.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "array.h"
#include "profile.h"

#define COARSE_MARGIN 0.01

/* A failure is kept in @failed, so that the rules below read as a list. */
#define note(...) (failed |= text_list_add(&profile->notes, __VA_ARGS__) < 0)

static int note_recording(struct profile *profile)
{
	const struct recording *recording = &profile->recording;
	bool failed = false;

	if (recording->hit_max_size)
		note("The recording ended at --max-size.");
	if (recording->gaps)
		note("Gaps, in which counts were lost and are not estimated: %" PRIu64 ".",
		     recording->gaps);
	if (recording->source.flags & SOURCE_QREAD_LOG && recording->lost_inferences)
		note("%" PRIu64
		     " inferences are missing: raise the delegate's profiling_buffer_size.",
		     recording->lost_inferences);
	else if (recording->lost_samples || recording->lost_inferences)
		note("%" PRIu64 " samples and %" PRIu64
		     " inferences were lost, as the recorder fell behind.",
		     recording->lost_samples, recording->lost_inferences);
	if (recording->missed_samples)
		note("%" PRIu64 " samples were never taken, as the timer was late or throttled.",
		     recording->missed_samples);
	return failed ? -ENOMEM : 0;
}

static int note_runs(struct profile *profile)
{
	const struct fold *fold = &profile->fold;
	uint32_t flags = profile->recording.source.flags;
	bool failed = false;

	if (flags & SOURCE_QREAD_LOG)
		note("A QREAD log gives time only, from each inference's first line to its last.");
	else if (!(flags & SOURCE_EXACT_BOUNDARIES))
		note("Inferences were found by polling, so their boundaries are approximate.");
	if (!profile->counted_cycles)
		note("Time comes from the number of samples, as too few runs had an exact npu_active.");
	if (fold->failed)
		note("Runs that failed, and are left out: %" PRIu64 ".", fold->failed);
	if (fold->inexact)
		note("The counts of %" PRIu64 " of %" PRIu64
		     " runs are left out: they overlap a gap, or "
		     "could not be told from the next.",
		     fold->inexact, fold->jobs);

	if (profile->unseen_streams)
		note("%zu of the model's %zu streams were never seen whole, and count for no time.",
		     profile->unseen_streams, profile->network->num_streams);
	return failed ? -ENOMEM : 0;
}

static int note_resolution(struct profile *profile)
{
	size_t uncounted = 0;
	double worst = 0;
	bool failed = false;

	for (size_t event = 0; event < profile->recording.num_events; event++)
		uncounted += isnan(profile->total.counts[event].value);
	if (uncounted)
		note("%zu of %zu events were not counted through a whole inference. Events take turns, "
		     "so record for longer.",
		     uncounted, profile->recording.num_events);

	for (size_t i = 0; i < profile->num_layers; i++)
		worst = fmax(worst, profile->layers[i].cost.share_margin);
	if (worst > COARSE_MARGIN)
		note("Margins reach %.1f points: fold more inferences, or use a shorter -I.",
		     100 * worst);
	if (profile->inferences == 1)
		note("There is one inference, so the margins leave out how inferences vary.");
	if (!profile->clock_hz)
		note("The NPU's clock rate is not known: give --clock for times.");
	return failed ? -ENOMEM : 0;
}

static int note_network(struct profile *profile)
{
	const struct network *network = profile->network;
	bool failed = false;

	if (network->model_name && !profile->recording.captured.num_streams &&
	    !(profile->recording.source.flags & SOURCE_OWN_WORKLOAD))
		note("The commands that ran were not captured, so the model is checked only by how far "
		     "QREAD went.");
	if (network->num_cpu_operators)
		note("The model also has %zu CPU operators, whose time is not in this profile.",
		     network->num_cpu_operators);
	if (!network->named)
		note("Each row is one NPU operation. For layers, names and estimates, run Vela with " VELA_FLAGS
		     " and keep its files beside the model%s.",
		     network->model_name ? "" : ", then give --model");
	else if (profile->partly_estimated)
		note("Vela's files have no estimate for some layers, so there is none for the total.");
	else if (isnan(profile->estimate_cycles))
		note("For names and estimates, run Vela with " VELA_FLAGS
		     " and keep its _per-layer.csv beside the model.");
	return failed ? -ENOMEM : 0;
}

int profile_add_notes(struct profile *profile)
{
	bool failed = false;

	note("Operations overlap, so attribution is approximate: time and counts go to the oldest "
	     "unfinished operation, even a copy of the next layer's weights. Margins (95%%) cover "
	     "sampling only.");
	if (!profile->recording.stopped)
		note("The recording was cut short, and is read up to its last whole record.");
	if (failed || note_recording(profile) || note_runs(profile) || note_resolution(profile))
		return -ENOMEM;
	return note_network(profile);
}
