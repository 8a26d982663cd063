/* SPDX-License-Identifier: MIT */
/* The layers of a profile, added up by type of operator. */
#ifndef LIB_LAYERS_OPERATOR_TOTALS_H
#define LIB_LAYERS_OPERATOR_TOTALS_H

#include "cost.h"

struct operator_total {
	const char *name;
	size_t num_layers;
	struct estimate cycles;
	double share, share_margin;
	double macs, ideal_cycles;
	double utilisation;
	double bytes, bytes_margin; /* of both ports */
	bool uncertain; /* its time is */
	bool uncertain_bytes;
};

/* Longest first if the verdict ranks layers, and otherwise by name. */
struct operator_totals {
	struct operator_total *items;
	size_t count;
};

/* Needs the verdict. Returns 0 or -ENOMEM. The items are for free(). */
int profile_total_operators(struct profile *profile);

#endif /* LIB_LAYERS_OPERATOR_TOTALS_H */
