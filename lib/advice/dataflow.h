/* SPDX-License-Identifier: MIT */
/* What the commands say about each layer's use of DRAM: what it needs, and what SRAM could spare. */
#ifndef LIB_ADVICE_DATAFLOW_H
#define LIB_ADVICE_DATAFLOW_H

#include "layers/breakdown.h"

/* In bytes. A layer's copies count as its own. */
struct layer_flow {
	double weights; /* with their scales, each read once */
	double weights_again; /* for each further stripe, or each block if they were not copied */
	double ends; /* read from outside the job or written for it, each once */
	double spills; /* written to DRAM, or read from it, only to pass from layer to layer */
	bool in_stripes; /* it takes turns with its neighbours, a few rows at a time */
	bool is_result; /* it is in the last job, and no other layer of that reads its output */
	bool has_result_depth; /* it has as many channels as a result, so its task sets them */

	/* Private. */
	double inputs;
	uint64_t inputs_start, inputs_end;
	bool leaves_job;
};

/* One for each layer. Free it. NULL if memory has run out. */
struct layer_flow *trace_dataflow(const struct breakdown *breakdown, const struct memory_map *map);

#endif /* LIB_ADVICE_DATAFLOW_H */
