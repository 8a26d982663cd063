/* SPDX-License-Identifier: MIT */
/* Says what limits the speed of an operation or a layer, from its counts and its commands. */
#ifndef LIB_LAYERS_BOUND_BOUND_H
#define LIB_LAYERS_BOUND_BOUND_H

#include "demand.h"
#include "value.h"

enum bound {
	BOUND_UNKNOWN,
	BOUND_MAC,
	BOUND_OUTPUT,
	BOUND_DECODER,
	BOUND_MEMORY, /* it is not known which */
	BOUND_SRAM = BOUND_MEMORY + MEMORY_SRAM,
	BOUND_DRAM = BOUND_MEMORY + MEMORY_DRAM,
	BOUND_LATENCY, /* of starting operations that have almost nothing to do */
	BOUND_CPU, /* this and the next are for verdicts only */
	BOUND_MIXED,
	NUM_BOUNDS,
};

/* The operand that the NPU waits for. */
enum stall {
	STALL_UNKNOWN,
	STALL_NONE,
	STALL_INPUT,
	STALL_WEIGHTS,
	STALL_OUTPUT,
	NUM_STALLS,
};

/* Shares are of its own time, and NAN if they are not known. */
struct limit {
	enum bound bound;
	enum stall
		stall; /* the longest wait; if a memory is the bound, the longest on that memory */
	double bound_load; /* the share in which that unit works, or that memory is waited for */
	double stall_share;
	double dram_share; /* the share in which DRAM is waited for, whatever the bound is */
	bool uncertain_bound, uncertain_stall; /* another is within the margins */
};

struct limit find_limit(const struct role_counts *counts, const struct demand *demand,
			const struct memory_map *map);

static inline bool is_memory_bound(enum bound bound)
{
	return bound >= BOUND_MEMORY && bound < BOUND_MEMORY + NUM_MEMORIES;
}

/* Its id is for the key limited_by, such as "dram", and its text has at most 7 characters. */
struct value bound_value(enum bound bound);
/* For a sentence: "the MAC array", "DRAM". NULL for BOUND_UNKNOWN. */
const char *bound_in_words(enum bound bound);
/* "input", "weights", "output", "none" or NULL. */
const char *stall_name(enum stall stall);

/* With their quality. */
struct value limit_bound(const struct limit *limit);
struct value limit_stall(const struct limit *limit);

#endif /* LIB_LAYERS_BOUND_BOUND_H */
