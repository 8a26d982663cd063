// SPDX-License-Identifier: MIT
/* Firmware loops of other speeds than the emulated one, since nobody has timed the real one. */

#include <math.h>
#include <stdlib.h>

#include "kselftest_harness.h"
#include "layers/lateness.h"

#define RUNS 2000
#define NUM_OPS 6

static const double op_cycles[NUM_OPS] = { 12000, 900, 7000, 3000, 9000, 700 };

FIXTURE(loop)
{
	struct trace_loop loop;
	struct moments cycles[NUM_OPS];
	unsigned int seed;
};

FIXTURE_VARIANT(loop)
{
	double pass;
	double read; /* from one register to the next */
};

/* clang-format off */
FIXTURE_VARIANT_ADD(loop, fast) { 1000, 60 };
FIXTURE_VARIANT_ADD(loop, mostly_waiting) { 3500, 30 };
/* Here the counts are early, so a fixed correction would make them worse. */
FIXTURE_VARIANT_ADD(loop, mostly_reading) { 3500, 430 };
/* clang-format on */

FIXTURE_SETUP(loop)
{
}

FIXTURE_TEARDOWN(loop)
{
}

static void trace_job(FIXTURE_DATA(loop) * self, double pass, double read)
{
	double phase = pass * rand_r(&self->seed) / RAND_MAX, total = 0, edge = 0, seen = 0;

	for (int i = 0; i < NUM_OPS; i++)
		total += op_cycles[i];
	for (int i = 0; i < NUM_OPS; i++) {
		double counted_at;
		bool running;

		edge += op_cycles[i];
		counted_at = phase + pass * ceil((edge - phase - 6 * read) / pass);
		running = counted_at + 7 * read < total;
		if (running)
			trace_loop_add_step(&self->loop, i ? counted_at - seen : 0);
		else
			counted_at = total;
		moments_add(&self->cycles[i], counted_at - seen);
		seen = counted_at;
	}
	seen = phase + pass * ceil((total - phase - 7 * read) / pass);
	trace_loop_add_end(&self->loop, fmax(total - seen, 0));
}

TEST_F(loop, each_operation_is_within_a_tenth_of_a_pass)
{
	const struct traced_counts trace = { &self->loop, NUM_OPS, self->cycles, self->cycles };
	struct trace_walk walk;

	for (int run = 0; run < RUNS; run++)
		trace_job(self, variant->pass, variant->read);
	walk = trace_walk_start(&trace);
	for (int i = 0; i < NUM_OPS; i++) {
		double cycles = trace_walk_next(&walk, &trace);

		EXPECT_TRUE(fabs(cycles - op_cycles[i]) < variant->pass / 10)
		TH_LOG("operation %d: %.0f, as traced %.0f", i, cycles,
		       moments_mean(&self->cycles[i]));
	}
	EXPECT_TRUE(walk.done == walk.total);
}

TEST_HARNESS_MAIN
