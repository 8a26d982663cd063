/* SPDX-License-Identifier: MIT */
/* Fills in the facts that the model's own file gives. */
#ifndef LIB_MODEL_DESCRIBE_H
#define LIB_MODEL_DESCRIBE_H

#include "facts.h"

int describe_model(struct model_facts *facts, const struct ethosu_mon_model *model,
		   struct ethosu_mon_error *error);

#endif /* LIB_MODEL_DESCRIBE_H */
