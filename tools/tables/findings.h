/* SPDX-License-Identifier: MIT */
/* What a profile concludes about a model as a whole, for people and for programs. */
#ifndef TOOLS_TABLES_FINDINGS_H
#define TOOLS_TABLES_FINDINGS_H

#include "render/result.h"
#include "view.h"

void put_verdict(struct result *result, const struct profile *profile);
/* For people, the title and the saving, and the rest unless it @is_short. */
void put_advice_item(struct result *result, const struct advice_list *list, size_t index,
		     bool is_short);
/* The NPU's time, speed and traffic in a frame, and the model's memory. */
void put_totals(struct result *result, const struct profile *profile);

/*
 * For people: the notes of one level, either about the whole recording or about this model.
 * Each model's notes include the first kind.
 */
void say_notes(struct result *result, const struct profile *profile, enum note_level level,
	       bool of_recording);

#endif /* TOOLS_TABLES_FINDINGS_H */
