/* SPDX-License-Identifier: MIT */
/* Sentences about frames, for every view. Those that return an int give 0 or -ENOMEM. */
#ifndef LIB_FRAMES_FRAME_NOTES_H
#define LIB_FRAMES_FRAME_NOTES_H

#include "frames.h"
#include "text_list.h"

/* "net.tflite in app (pid 12)". Free it. NULL if there is no memory. */
char *section_title(const struct section *section);

/* Where a section's figures are approximate or incomplete. */
int section_add_notes(const struct section *section, const struct frame_totals *totals,
		      struct text_list *notes);
/* The same for the jobs that are in no section. */
int frame_totals_add_notes(const struct frame_totals *totals, struct text_list *notes);

#endif /* LIB_FRAMES_FRAME_NOTES_H */
