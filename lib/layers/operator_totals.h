/* SPDX-License-Identifier: MIT */
/* The layers of a profile, added up by type of operator. */
#ifndef LIB_LAYERS_OPERATOR_TOTALS_H
#define LIB_LAYERS_OPERATOR_TOTALS_H

#include "breakdown.h"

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

/* Longest first if the layers can be ranked, and otherwise by name. */
struct operator_totals {
	struct operator_total *items;
	size_t count;
};

/* Returns 0 or -ENOMEM. The items are for free(). */
int total_operators(const struct breakdown *breakdown, bool ranked, struct operator_totals *totals);

#endif /* LIB_LAYERS_OPERATOR_TOTALS_H */
