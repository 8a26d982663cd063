/* SPDX-License-Identifier: MIT */
/*
 * The counters show some of an operation's bytes too early. Its weights are copied
 * while the operation before it runs, and it starts to read before that one ends.
 * The commands say what each copy and each operation must move at least, and the
 * counts say how much of that had moved when each operation ended.
 */
#ifndef LIB_LAYERS_BOUND_TRAFFIC_H
#define LIB_LAYERS_BOUND_TRAFFIC_H

#include "memory_map.h"

struct op_traffic {
	double read[NUM_PORTS], written[NUM_PORTS]; /* given: the bytes counted while it ran */
	double caused[NUM_PORTS]; /* the result. Sampling can leave it a little below 0 */
	double own_reads[NUM_PORTS], own_writes[NUM_PORTS]; /* private */
};

/* Moves bytes to the operations that caused them. @ops has one item for each of the stream's. */
void charge_traffic(const struct network_stream *stream, const struct memory_map *map,
		    struct op_traffic *ops);

#endif /* LIB_LAYERS_BOUND_TRAFFIC_H */
