/* SPDX-License-Identifier: MIT */
/* Works out from a plain model which jobs and operations Mesa will make of it. */
#ifndef LIB_MODEL_MESA_MESA_H
#define LIB_MODEL_MESA_MESA_H

#include "model/facts.h"
#include "model/formats/tflite.h"

/* Adds the steps for the subgraph that was entered last, whose operators the facts must list. */
int mesa_plan(struct model_facts *facts, struct tflite *file, struct ethosu_mon_error *error);

#endif /* LIB_MODEL_MESA_MESA_H */
