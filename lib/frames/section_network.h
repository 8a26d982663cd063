/* SPDX-License-Identifier: MIT */
/* Finds the model and the commands of a section whose streams are not those of a compiled model. */
#ifndef LIB_FRAMES_SECTION_NETWORK_H
#define LIB_FRAMES_SECTION_NETWORK_H

#include "sections.h"

/* Sets the section's @network, and the @place of its tracks. Returns 0 or -ENOMEM. */
int section_find_network(struct sections *sections, struct section_state *state);
/* Sets its @model where its commands do not show that, or takes it away again. */
void section_find_name(struct sections *sections, struct section_state *state);

#endif /* LIB_FRAMES_SECTION_NETWORK_H */
