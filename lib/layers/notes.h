/* SPDX-License-Identifier: MIT */
/* Says where a profile is approximate or incomplete. */
#ifndef LIB_LAYERS_NOTES_H
#define LIB_LAYERS_NOTES_H

struct profile;

/* Returns 0 or -ENOMEM. */
int profile_add_notes(struct profile *profile);

#endif /* LIB_LAYERS_NOTES_H */
