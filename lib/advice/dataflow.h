/* SPDX-License-Identifier: MIT */
/* What the commands say about each layer's use of DRAM: what it needs, and what SRAM could spare. */
#ifndef LIB_ADVICE_DATAFLOW_H
#define LIB_ADVICE_DATAFLOW_H

#include <stdbool.h>
#include <stdint.h>

struct profile;

/* In bytes. A layer's copies count as its own. */
struct layer_flow {
	double weights; /* with their scales, each read once */
	double copied_weights; /* the part of those that is fetched ahead of the layer */
	double weights_for_stripes; /* read again, because the layer runs in stripes */
	double weights_for_blocks; /* read again for each block, because they were not copied */
	double inputs; /* read from outside the job, each once */
	uint64_t inputs_start, inputs_end;
	double spills; /* written to DRAM, or read from it, only to pass from layer to layer */
	double largest_spill;
	bool leaves_job; /* no later operation of the job reads its output */
	bool has_result_depth; /* it has as many channels as a result, so its task sets them */
};

/* One for each layer. Free it. NULL if memory has run out. */
struct layer_flow *profile_trace_dataflow(const struct profile *profile);

#endif /* LIB_ADVICE_DATAFLOW_H */
