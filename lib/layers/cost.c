// SPDX-License-Identifier: MIT
/* Derives the figures of each operation and layer from its counts. */
#include "cost.h"

#include <errno.h>

#include "array.h"
#include "counts.h"
#include "layers/bound/peak_rates.h"
#include "layers/bound/traffic.h"

/* Less than the table shows. */
#define NEGLIGIBLE_BYTES 50

const char *figure_name(enum figure figure)
{
	static const char *const names[NUM_FIGURES] = {
		[FIGURE_TIME] = "time",		[FIGURE_UTILISATION] = "utilisation",
		[FIGURE_BYTES] = "port0_bytes", [FIGURE_BYTES + 1] = "port1_bytes",
		[FIGURE_STALL] = "stall",	[FIGURE_BOUND] = "bound",
	};

	return names[figure];
}

static void mark_if(struct cost *cost, enum figure figure, bool uncertain)
{
	cost->uncertain |= (unsigned int)uncertain << figure;
}

/*
 * A layer can seem faster than the hardware is: its time has a margin, and it
 * starts while the layer before it finishes. So the rates stop at their peaks.
 */
static void find_utilisation(const struct profile *profile, struct cost *cost)
{
	double array = profile->recording.source.macs_per_cycle, cycles = cost->cycles.value;

	cost->utilisation = cost->mac_utilisation = cost->tops = NAN;
	/* A ratio to a time that is no larger than its margin could be anything. */
	if (!(cost->share > cost->share_margin) || !(array > 0))
		return;
	if (cost->ideal_cycles > 0)
		cost->utilisation = fmin(cost->ideal_cycles / cycles, 1);
	cycles = fmax(cycles, fmin(cost->macs / array, cost->ideal_cycles));
	cost->mac_utilisation = cost->macs / (cycles * array);
	cost->tops = 2 * cost->macs / profile_ns(profile, cycles) / 1000;
	mark_if(cost, FIGURE_UTILISATION, cost->macs > 0 && is_uncertain(cost, FIGURE_TIME));
}

static void find_bytes(const struct profile *profile, struct cost *cost)
{
	double beat = profile->recording.source.bytes_per_beat;

	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		struct estimate beats = estimate_sum(role_estimate(profile, cost, ROLE_READ_BEATS + port),
					    role_estimate(profile, cost, ROLE_WRITE_BEATS + port));

		cost->bytes[port] = beats.value * beat;
		cost->bytes_margin[port] = margin_of(beats) * beat;
	}
}

/* Once the bytes are with the layers that caused them. */
static void judge(const struct profile *profile, struct cost *cost, const struct demand *demand)
{
	struct role_counts counts = role_counts_of(profile, cost);

	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		if (cost->bytes[port] < 0)
			cost->bytes[port] = 0;
		mark_if(cost, FIGURE_BYTES + port,
			cost->bytes_margin[port] >
				fmax(UNCERTAIN_ABOVE * cost->bytes[port], NEGLIGIBLE_BYTES));
	}
	for (enum memory memory = MEMORY_SRAM; memory < NUM_MEMORIES; memory++)
		cost->memory_bytes[memory] =
			bytes_in_memory(cost->bytes, demand, &profile->memory, memory);

	cost->limit = find_limit(&counts, demand, &profile->memory);
	cost->stall = stall_name(cost->limit.stall);
	cost->stall_share = cost->limit.stall_share;
	cost->bound = cost->limit.bound;
	cost->bound_load = cost->limit.bound_load;
	mark_if(cost, FIGURE_STALL, cost->limit.uncertain_stall);
	mark_if(cost, FIGURE_BOUND, cost->limit.uncertain_bound);
}

static void judge_all(struct profile *profile)
{
	struct demand of_frame = { 0 };

	for (size_t i = 0; i < profile->num_layers; i++) {
		struct profile_layer *layer = &profile->layers[i];
		struct demand of_layer = { 0 };

		for (size_t n = 0; n < layer->num_ops; n++) {
			const struct operation *op = operation_of(layer->ops[n]->decoded);
			struct demand of_op = { 0 };

			demand_add(&of_op, op);
			demand_add(&of_layer, op);
			if (!isnan(layer->ops[n]->cost.cycles.value))
				demand_add(&of_frame, op);
			judge(profile, &layer->ops[n]->cost, &of_op);
		}
		judge(profile, &layer->cost, &of_layer);
	}
	judge(profile, &profile->total, &of_frame);
}

static int charge_stream(struct profile *profile, size_t index)
{
	const struct network_stream *stream = &profile->network->streams[index];
	struct profile_op *ops = &profile->ops[profile->streams[index].first_op];
	struct op_traffic *traffic = array_new(stream->num_ops, sizeof(*traffic));

	if (!traffic)
		return -ENOMEM;
	for (size_t i = 0; i < stream->num_ops; i++) {
		for (unsigned int port = 0; port < NUM_PORTS; port++) {
			traffic[i].read[port] =
				moved_bytes(profile, &ops[i].cost, ROLE_READ_BEATS, port);
			traffic[i].written[port] =
				moved_bytes(profile, &ops[i].cost, ROLE_WRITE_BEATS, port);
		}
	}
	charge_traffic(stream, &profile->memory, traffic);
	for (size_t i = 0; i < stream->num_ops; i++) {
		for (unsigned int port = 0; port < NUM_PORTS; port++) {
			double change = traffic[i].caused[port] - ops[i].cost.bytes[port];

			ops[i].cost.bytes[port] += change;
			profile->layers[ops[i].layer].cost.bytes[port] += change;
		}
	}
	free(traffic);
	return 0;
}

static void derive(const struct profile *profile, struct cost *cost)
{
	cost->share = cost->cycles.value / profile->total.cycles.value;
	cost->share_margin = margin_of(cost->cycles) / profile->total.cycles.value;
	mark_if(cost, FIGURE_TIME, cost->share_margin > UNCERTAIN_ABOVE * cost->share);
	find_utilisation(profile, cost);
	find_bytes(profile, cost);
}

static void add_ideal_cycles(struct profile *profile, struct profile_op *op)
{
	double rate = peak_mac_rate(&profile->recording.source, operation_of(op->decoded));

	op->cost.ideal_cycles = rate > 0 ? op->cost.macs / rate : 0;
	profile->layers[op->layer].cost.ideal_cycles += op->cost.ideal_cycles;
	profile->total.ideal_cycles += op->cost.ideal_cycles;
}

int profile_derive_costs(struct profile *profile)
{
	for (size_t i = 0; i < profile->num_ops; i++) {
		add_ideal_cycles(profile, &profile->ops[i]);
		derive(profile, &profile->ops[i].cost);
	}
	for (size_t i = 0; i < profile->num_layers; i++)
		derive(profile, &profile->layers[i].cost);
	derive(profile, &profile->total);

	for (size_t i = 0; profile->num_layers && i < profile->network->num_streams; i++)
		if (!isnan(profile->streams[i].cycles) && charge_stream(profile, i))
			return -ENOMEM;
	judge_all(profile);
	return 0;
}
