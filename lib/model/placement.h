/* SPDX-License-Identifier: MIT */
/* The rules by which Vela and Mesa leave an operator on the CPU. */
#ifndef LIB_MODEL_PLACEMENT_H
#define LIB_MODEL_PLACEMENT_H

#include "facts.h"
#include "model/formats/graph.h"

struct vela_target {
	bool u85;
	bool old_compiler; /* the one of Vela 3, which has more limits */
};

/* For an operator that Vela did leave on the CPU: the first of its limits that is broken. */
enum cpu_reason placement_by_vela(struct tflite *file, const struct graph_operator *op,
				  struct vela_target target);

/* Whether Mesa 26.1 puts an operator on the NPU. If not, @reason says why. */
bool placement_by_mesa(struct tflite *file, const struct graph_operator *op,
		       enum cpu_reason *reason);

#endif /* LIB_MODEL_PLACEMENT_H */
