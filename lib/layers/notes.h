/* SPDX-License-Identifier: MIT */
/* Says where a profile is approximate or incomplete. */
#ifndef LIB_LAYERS_NOTES_H
#define LIB_LAYERS_NOTES_H

#include "profile.h"

struct note_list profile_notes(const struct profile *profile);
/* Adds those on a file that is cut short or damaged. They also explain a failure to read it. */
void note_damage(const struct recording *recording, struct note_list *notes);

#endif /* LIB_LAYERS_NOTES_H */
