/* SPDX-License-Identifier: MIT */
/* Sentences about frames, for every view. */
#ifndef LIB_FRAMES_FRAME_NOTES_H
#define LIB_FRAMES_FRAME_NOTES_H

#include "frames.h"
#include "note.h"

/* "net.tflite in app (pid 12)". Free it. NULL if there is no memory. */
char *section_title(const struct section *section);

/* "SUB", "MUL and 3 more operators" or "operator 7". Likewise. */
char *step_title(const struct section *section, const struct step *step);

/* Where a section's figures are approximate or incomplete. */
void note_section(const struct section *section, const struct frame_totals *totals,
		  struct note_list *notes);
/* The same for what is in no section, such as a job that is hung. */
void note_frame_totals(const struct frame_totals *totals, struct note_list *notes);
/* The named models that no section is of. */
void note_unused_models(const struct frame_totals *totals, struct note_list *notes);
/* All of those. A note that does not hold for every section starts with the title of its own. */
void frames_add_notes(const struct frame_totals *totals, struct note_list *notes);

#endif /* LIB_FRAMES_FRAME_NOTES_H */
