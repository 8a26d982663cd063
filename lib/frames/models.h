/* SPDX-License-Identifier: MIT */
/* What makes two models the same, and which deadline is a model's. */
#ifndef LIB_FRAMES_MODELS_H
#define LIB_FRAMES_MODELS_H

#include "frames.h"

/* They have the same commands or, with none, the same operators. Their paths do not matter. */
bool is_same_model(const struct network *a, const struct network *b);

bool deadline_names(const struct deadline *deadline, const struct section *section);
/* The last deadline that names the section, or NULL. */
const struct deadline *find_deadline(const struct frame_totals *totals,
				     const struct section *section);

#endif /* LIB_FRAMES_MODELS_H */
