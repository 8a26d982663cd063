/* SPDX-License-Identifier: MIT */
/* What the commands say that some operations must move at least, and from where. */
#ifndef LIB_LAYERS_BOUND_DEMAND_H
#define LIB_LAYERS_BOUND_DEMAND_H

#include "memory_map.h"
#include "model/operation.h"

enum flow {
	FLOW_ARRAY_INPUT, /* into the MAC array */
	FLOW_ELEMENT_INPUT, /* straight into the output stage */
	FLOW_WEIGHTS, /* with their scales */
	/* The NPU may move those above several times, and those below only once. */
	FLOW_OUTPUT,
	FLOW_WEIGHT_COPY, /* read ahead of the operation */
	FLOW_INPUT_COPY,
	FLOW_COPY_TARGET,
	NUM_FLOWS,
};

/* Of an operation, a layer or a frame. It starts as zeroes. */
struct demand {
	double bytes[NUM_FLOWS][ETHOSU_MON_NUM_REGIONS];
	size_t num_ops;
	size_t num_array_ops; /* those that use the MAC array */
	size_t num_fetching_ops; /* those that read their weights from where the model is */
};

/* Adds a compute operation, and the copies that are made for it. */
void demand_add(struct demand *demand, const struct operation *op);

/* What an operation must move of one operand. It moves whole bricks, and reads for each block. */
double least_bytes(const struct operation *op, enum operand operand);

/*
 * Of the bytes that the ports moved for @demand, those that were in @memory. One port
 * may reach both memories, and then the commands say how to divide its bytes. NAN if
 * some were in a memory that is not known.
 */
double bytes_in_memory(const double port_bytes[NUM_PORTS], const struct demand *demand,
		       const struct memory_map *map, enum memory memory);

#endif /* LIB_LAYERS_BOUND_DEMAND_H */
