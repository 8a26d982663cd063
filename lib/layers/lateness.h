/* SPDX-License-Identifier: MIT */
/*
 * A firmware's trace comes from a loop. Each pass reads the counters, then QREAD, then STATUS.
 * So the counts that go with the end of an operation are taken a little after it, or before.
 */
#ifndef LIB_LAYERS_LATENESS_H
#define LIB_LAYERS_LATENESS_H

#include "series.h"

/* What the traces of one stream tell of that loop, in cycles. */
struct trace_loop {
	struct moments pass; /* the shortest steps between two samples */
	struct moments lacking; /* of the job's cycles, in the sample that finds the NPU stopped */
	struct moments *ends; /* by operation: from the first sample to the first one after it */
};

void trace_loop_add_step(struct trace_loop *loop, double cycles);
void trace_loop_add_end(struct trace_loop *loop, double lacking_cycles);

/* What the traces gave each operation of a stream: its cycles, and its counts of one event. */
struct traced_counts {
	const struct trace_loop *loop;
	size_t num_ops;
	const struct moments *cycles, *counts;
};

struct trace_walk {
	size_t op;
	double total;
	double cycles_left;
	double seen, done; /* the count before @op: as the traces have it, and corrected */
};

struct trace_walk trace_walk_start(const struct traced_counts *trace);
/* The next operation's mean count, with its edges put back. These add up to the total. */
double trace_walk_next(struct trace_walk *walk, const struct traced_counts *trace);

/* What one edge adds to the variance of an operation's mean, by chance. */
double trace_edge_variance(const struct traced_counts *trace, size_t op);
/* What more runs do not remove, for the operations from @first to @last together. */
double trace_lateness_variance(const struct traced_counts *trace, size_t first, size_t last);

#endif /* LIB_LAYERS_LATENESS_H */
