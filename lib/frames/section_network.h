/* SPDX-License-Identifier: MIT */
/* Finds the model and the commands of a section whose streams are not those of a compiled model. */
#ifndef LIB_FRAMES_SECTION_NETWORK_H
#define LIB_FRAMES_SECTION_NETWORK_H

#include "processes.h"

/*
 * Sets the section's @model and @network, and the @place of its tracks. They may point
 * to @own, which is filled anew and must be freed. Returns 0 or -ENOMEM.
 */
int section_find_network(struct section *section, struct network *own, struct processes *processes,
			 const char *product);

#endif /* LIB_FRAMES_SECTION_NETWORK_H */
