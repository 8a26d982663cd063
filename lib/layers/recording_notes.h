/* SPDX-License-Identifier: MIT */
/* Says what a profile's recording lacks, and passes on the warnings that it holds. */
#ifndef LIB_LAYERS_RECORDING_NOTES_H
#define LIB_LAYERS_RECORDING_NOTES_H

#include "recording/reader.h"
#include "text_list.h"

struct profile;

/* Both return 0 or -ENOMEM. */
int add_damage_note(const struct recording *recording, struct text_list *notes);
int profile_add_recording_notes(struct profile *profile);

#endif /* LIB_LAYERS_RECORDING_NOTES_H */
