/* SPDX-License-Identifier: MIT */
/* Recordings of an imaginary NPU at 1 GHz, whose true figures a test knows. */
#ifndef TESTS_SIMULATION_H
#define TESTS_SIMULATION_H

#include "recording/writer.h"

/* Only @network is needed: the rest has defaults. */
struct simulation {
	const struct network *network;
	const char *events; /* all count at once; "npu_active" */
	uint64_t inferences; /* 1000 */
	uint64_t interval_ns; /* 100 us */
	uint64_t idle_ns; /* between runs */
	uint64_t clock_hz; /* what the recording claims; 1 GHz */
	unsigned int seed;
	bool approximate; /* no process and no stream address */
	bool without_model; /* the streams are stored as captured */
	size_t first_stream; /* of the first inference */
	size_t slow_op; /* in the first stream, it takes 1 + @slowdown times as long */
	double slowdown;
	/* Counts for each cycle of an operation; simulated_rate(). */
	double (*rate)(const char *event, size_t op);
	/* Every nth run gets these flags, and is ten times as long as it should be. */
	uint64_t spoil_every;
	uint32_t spoil_flags;
	uint32_t spoil_length; /* if not 0, the last QREAD that was seen in such a run */
	uint64_t max_size;
};

/* An operation's mean time. Each run varies by up to 5% either way. */
double simulated_cycles(const struct simulation *simulation, size_t stream, size_t op);
/* Very different from one operation to the next, and sometimes 0. */
double simulated_rate(const char *event, size_t op);

/* Returns a temporary file, at its start. */
FILE *simulate(const struct simulation *simulation);

/* Adds the stream of a demo network for a U65-256, of 9 operations for each 100,000 cycles. */
void add_demo_stream(struct network *network, uint64_t cycles);

#endif /* TESTS_SIMULATION_H */
