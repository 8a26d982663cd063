// SPDX-License-Identifier: MIT
#include "lateness.h"

#include <math.h>

/* A firmware's loop needs at most about 4 us to look at the NPU once. */
#define LONGEST_PASS_CYCLES 4000
/* A step is a whole number of passes. This divides one from two. */
#define ONE_PASS_AT_MOST 1.5
/* After the first counter, QREAD is the sixth register that a pass reads, and STATUS the seventh. */
#define QREAD_PLACE (6.0 / 7)

void trace_loop_add_step(struct trace_loop *loop, double cycles)
{
	if (cycles <= 0 || cycles > LONGEST_PASS_CYCLES)
		return;
	if (cycles * ONE_PASS_AT_MOST < moments_mean(&loop->pass))
		loop->pass = (struct moments){ 0 };
	if (!loop->pass.count || cycles < moments_mean(&loop->pass) * ONE_PASS_AT_MOST)
		moments_add(&loop->pass, cycles);
}

void trace_loop_add_end(struct trace_loop *loop, double lacking_cycles)
{
	if (lacking_cycles >= 0 && lacking_cycles <= LONGEST_PASS_CYCLES)
		moments_add(&loop->lacking, lacking_cycles);
}

/* If no step was short enough to be one pass, it may be the longest. */
static double pass_cycles(const struct trace_loop *loop)
{
	return loop->pass.count ? moments_mean(&loop->pass) : LONGEST_PASS_CYCLES;
}

/*
 * By how many cycles an edge is late, if it was seen @cycles_left before the job's end.
 * On average QREAD shows it after half a pass, but the counters are read some time before QREAD.
 *
 * The job's end tells that time. If the end falls between the reads of the counter and of STATUS,
 * the sample says that the NPU has stopped, yet lacks some cycles. With a skew of s cycles between
 * those reads, the mean that is lacking is s * s / (2 * pass).
 */
static double lateness(const struct trace_loop *loop, double cycles_left)
{
	double pass = moments_mean(&loop->pass), wait = pass / 2;
	double skew = sqrt(2 * pass * moments_mean(&loop->lacking));

	if (isnan(skew))
		return 0;
	/* Some runs see such an edge only with the NPU stopped, and put it at the job's end. */
	if (cycles_left < wait + skew)
		wait = sqrt(2 * pass * cycles_left + skew * skew) - cycles_left;
	return wait - QREAD_PLACE * skew;
}

/* 0 if the operation was never seen to run. */
static double count_per_cycle(const struct traced_counts *trace, size_t op)
{
	double cycles = moments_mean(&trace->cycles[op]);

	return cycles > 0 && trace->counts[op].count ? moments_mean(&trace->counts[op]) / cycles :
						       0;
}

static double count_per_cycle_after(const struct traced_counts *trace, size_t op)
{
	for (size_t next = op + 1; next < trace->num_ops; next++)
		if (moments_mean(&trace->cycles[next]) > 0)
			return count_per_cycle(trace, next);
	return count_per_cycle(trace, op);
}

static double sum_means(const struct moments *by_op, size_t num_ops)
{
	double sum = 0;

	for (size_t i = 0; i < num_ops && by_op[i].count; i++)
		sum += moments_mean(&by_op[i]);
	return sum;
}

struct trace_walk trace_walk_start(const struct traced_counts *trace)
{
	return (struct trace_walk){ .total = sum_means(trace->counts, trace->num_ops),
				    .cycles_left = sum_means(trace->cycles, trace->num_ops) };
}

double trace_walk_next(struct trace_walk *walk, const struct traced_counts *trace)
{
	size_t op = walk->op++;
	double before = walk->done, edge = walk->total;

	walk->cycles_left = fmax(walk->cycles_left - moments_mean(&trace->cycles[op]), 0);
	walk->seen += moments_mean(&trace->counts[op]);
	if (walk->op < trace->num_ops)
		edge = walk->seen -
		       lateness(trace->loop, walk->cycles_left) * count_per_cycle_after(trace, op);
	walk->done = fmax(fmin(edge, walk->total), before);
	return walk->done - before;
}

double trace_edge_variance(const struct traced_counts *trace, size_t op)
{
	double in_pass = pass_cycles(trace->loop) * count_per_cycle(trace, op);

	return in_pass * in_pass / 4 / trace->counts[op].count;
}

static double variance_of(const struct moments *moments)
{
	return moments->sum_of_squares / moments->count - pow(moments_mean(moments), 2);
}

/*
 * More runs place an edge better only if it falls anywhere in a pass. Its samples then have a
 * variance of pass^2 / 12. If they have less, or a little more, the loop keeps in step with the
 * job, and the difference stays as an error. Above pass^2 / 4, the job itself varies enough.
 */
static double in_step_variance(const struct trace_loop *loop, size_t op)
{
	double pass_squared = pass_cycles(loop) * pass_cycles(loop);
	double variance = variance_of(&loop->ends[op]);

	return fmax(fmin(fabs(variance - pass_squared / 12), pass_squared / 4 - variance), 0);
}

double trace_lateness_variance(const struct traced_counts *trace, size_t first, size_t last)
{
	double lost = first ? count_per_cycle(trace, first) : 0;
	double gained = last + 1 < trace->num_ops ? count_per_cycle_after(trace, last) : 0;
	/* The correction is the same at both edges. It may be wrong by half a pass. */
	double margin = (gained - lost) * pass_cycles(trace->loop) / 2;

	return margin * margin / 4 + gained * gained * in_step_variance(trace->loop, last) +
	       (first ? lost * lost * in_step_variance(trace->loop, first - 1) : 0);
}
