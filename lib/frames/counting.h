/* SPDX-License-Identifier: MIT */
/* Decides what each frame counts as: warm-up, failed, partial or whole, and in time or not. */
#ifndef LIB_FRAMES_COUNTING_H
#define LIB_FRAMES_COUNTING_H

#include "sections.h"

/* Whether the section's next frame is one of its warm-up. @state may be NULL for a new one. */
bool is_warming_up(const struct sections *sections, const struct section_state *state);
/* Whether the frame's times are of use, given that it is not one of the warm-up. */
bool is_whole(const struct sections *sections, const struct open_frame *frame);
/* Returns 0 or -ENOMEM. @state may be NULL, for a frame of no section. */
int count_frame(struct sections *sections, struct section_state *state,
		const struct open_frame *frame);
/* Sums up the sections' deadlines in the totals. */
void count_deadlines(struct sections *sections);

#endif /* LIB_FRAMES_COUNTING_H */
