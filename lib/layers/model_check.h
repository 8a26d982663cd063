/* SPDX-License-Identifier: MIT */
/* Refuses a recording with nothing to show, and a model that is not what ran. */
#ifndef LIB_LAYERS_MODEL_CHECK_H
#define LIB_LAYERS_MODEL_CHECK_H

#include "profile_source.h"

/* The model that the user named, to `report` or else to the recorder, or NULL. */
const struct network *named_model(const struct profile_source *source);

int check_what_ran(const struct profile_source *source, const struct profile_inputs *inputs,
		   struct ethosu_mon_error *error);

#endif /* LIB_LAYERS_MODEL_CHECK_H */
