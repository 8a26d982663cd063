// SPDX-License-Identifier: MIT
#include "recording_notes.h"

#include <errno.h>
#include <inttypes.h>

#include "frames/frame_notes.h"
#include "model_check.h"
#include "profile.h"
#include "units.h"

/* A failure is kept in @failed, so that the rules below read as a list. */
#define note(...) (failed |= text_list_add(&profile->notes, __VA_ARGS__) < 0)

int add_damage_note(const struct recording *recording, struct text_list *notes)
{
	char span[64] = "";

	if (!recording->damaged_chunks)
		return 0;
	if (recording->damaged_ns)
		snprintf(span, sizeof(span), ", which covered %s,",
			 format_time((double)recording->damaged_ns).text);
	return text_list_add(notes,
			     "%s is damaged in %s. The records in %s bytes%s are "
			     "missing, and the rest is used.",
			     recording->path,
			     format_counted(recording->damaged_chunks, "place").text,
			     format_count(recording->damaged_bytes).text, span);
}

static int note_ending(struct profile *profile)
{
	const struct recording_ending *ending = &profile->recording.ending;
	bool failed = false;

	if (ending->how == ENDING_EXITED && ending->code)
		note("COMMAND failed, with exit code %" PRIu32 ".", ending->code);
	if (ending->how == ENDING_SIGNALLED)
		note("COMMAND was ended by signal %" PRIu32 ".", ending->code);
	return failed ? -ENOMEM : 0;
}

static int note_missing_layers(struct profile *profile)
{
	const struct network *named = named_model(profile->source);
	const struct section *section = profile->section;
	size_t unplaced = 0;
	bool failed = false;

	for (size_t i = 0; i < section->num_tracks; i++)
		unplaced += section->tracks[i]->place == NO_PLACE;
	if (!section->num_tracks || section_is_mixed(section))
		return 0;

	if (profile->num_layers && unplaced)
		note("The commands of %zu of a frame's %zu jobs are not known, so their time is in "
		     "no layer.",
		     unplaced, section->num_tracks);
	else if (!profile->num_layers && section->network)
		note("There are no layers, as no sample fell inside a job. Record for longer, or "
		     "with a shorter -I, or use `ethosu-mon profile`.");
	else if (!profile->num_layers && !section->tracks[0]->length)
		note("There are no layers, as the firmware does not show which commands a job runs. "
		     "`ethosu-mon profile` gives them.");
	else if (!profile->num_layers && named && named->facts.kind == MODEL_PLAIN)
		note("There are no layers, as the commands that ran were not captured. Start the "
		     "application as the COMMAND of `record`.");
	else if (!profile->num_layers)
		note("There are no layers, as the recording lacks the commands that ran. Give "
		     "--model with Vela's output, or start the application as the COMMAND of `record`.");
	return failed ? -ENOMEM : 0;
}

int profile_add_recording_notes(struct profile *profile)
{
	const struct recording *recording = &profile->recording;
	const struct model_facts *facts = &profile->network->facts;
	bool failed = add_damage_note(recording, &profile->notes) || note_ending(profile) ||
		      note_missing_layers(profile) ||
		      section_add_notes(profile->section, profile->frames, &profile->notes) ||
		      frame_totals_add_notes(profile->frames, &profile->notes);

	if (profile->fold.clock_varies)
		note("The NPU's clock rate changed. Each job is timed at its own rate, and the "
		     "layers at the mean of those, %s.",
		     format_frequency((double)profile->clock_hz).text);
	for (size_t i = 0; i < recording->num_notes; i++)
		note("%s", recording->notes[i].text);
	for (size_t i = 0; i < facts->num_warnings; i++)
		note("%s", facts->warnings[i]);
	return failed ? -ENOMEM : 0;
}
