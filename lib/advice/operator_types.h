/* SPDX-License-Identifier: MIT */
/* The type of each layer's operator, as the user's model calls it, and what is known about it. */
#ifndef LIB_ADVICE_OPERATOR_TYPES_H
#define LIB_ADVICE_OPERATOR_TYPES_H

#include "layers/breakdown.h"

struct operator_type {
	const char *name; /* "CONV_2D", where Vela says Conv2DBias */
	const char *id; /* of its advice */
	const char *remark; /* whole sentences, or NULL */
	bool has_weights;
	double share; /* of the NPU's time */
};

struct operator_types {
	struct operator_type *items; /* by name */
	size_t count;
	const struct operator_type **of_layer;
};

/* Returns 0 or -ENOMEM. Free @types in either case. */
int find_operator_types(const struct breakdown *breakdown, struct operator_types *types);
void operator_types_free(struct operator_types *types);

#endif /* LIB_ADVICE_OPERATOR_TYPES_H */
