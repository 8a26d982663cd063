// SPDX-License-Identifier: MIT
#include "costing.h"

#include <errno.h>

#include "array.h"
#include "layers/bound/peak_rates.h"
#include "layers/bound/traffic.h"

/* Less than the table shows. */
#define NEGLIGIBLE_BYTES 50

static void mark_if(struct cost *cost, enum figure figure, bool uncertain)
{
	cost->uncertain |= (unsigned int)uncertain << figure;
}

/*
 * A layer can seem faster than the hardware is: its time has a margin, and it
 * starts while the layer before it finishes. So the rates stop at their peaks.
 */
static void find_utilisation(const struct breakdown *breakdown, struct cost *cost)
{
	double array = breakdown->npu->macs_per_cycle, cycles = cost->cycles.value;

	cost->utilisation = cost->mac_utilisation = cost->tops = NAN;
	/* A ratio to a time that is no larger than its margin could be anything. */
	if (!(cost->share > cost->share_margin) || !(array > 0))
		return;
	if (cost->ideal_cycles > 0)
		cost->utilisation = fmin(cost->ideal_cycles / cycles, 1);
	cycles = fmax(cycles, fmin(cost->macs / array, cost->ideal_cycles));
	cost->mac_utilisation = cost->macs / (cycles * array);
	cost->tops = 2 * cost->macs / breakdown_ns(breakdown, cycles) / 1000;
	mark_if(cost, FIGURE_UTILISATION, cost->macs > 0 && is_uncertain(cost, FIGURE_TIME));
}

static void find_bytes(const struct breakdown *breakdown, struct cost *cost)
{
	double beat = breakdown->npu->bytes_per_beat;

	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		struct estimate beats =
			estimate_sum(breakdown_role(breakdown, cost, ROLE_READ_BEATS + port),
				     breakdown_role(breakdown, cost, ROLE_WRITE_BEATS + port));

		cost->bytes[port] = beats.value * beat;
		cost->bytes_margin[port] = margin_of(beats) * beat;
	}
}

/* Once the bytes are with the layers that caused them. */
static void judge(const struct breakdown *breakdown, const struct memory_map *memory,
		  struct cost *cost, const struct demand *demand)
{
	struct role_counts counts = breakdown_roles(breakdown, cost);

	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		/* Rounding can leave a layer a trace below 0. */
		if (cost->bytes[port] < 0)
			cost->bytes[port] = 0;
		mark_if(cost, FIGURE_BYTES + port,
			cost->bytes_margin[port] >
				fmax(UNCERTAIN_ABOVE * cost->bytes[port], NEGLIGIBLE_BYTES));
	}
	for (enum memory kind = MEMORY_SRAM; kind < NUM_MEMORIES; kind++)
		cost->memory_bytes[kind] = bytes_in_memory(cost->bytes, demand, memory, kind);

	cost->limit = find_limit(&counts, demand, memory);
	mark_if(cost, FIGURE_STALL, cost->limit.uncertain_stall);
	mark_if(cost, FIGURE_BOUND, cost->limit.uncertain_bound);
}

static void judge_all(struct breakdown *breakdown, const struct memory_map *memory)
{
	struct demand of_frame = { 0 };

	for (size_t i = 0; i < breakdown->num_layers; i++) {
		struct profile_layer *layer = &breakdown->layers[i];
		struct demand of_layer = { 0 };

		for (size_t n = 0; n < layer->num_ops; n++) {
			const struct operation *op = operation_of(layer->ops[n]->decoded);
			struct demand of_op = { 0 };

			demand_add(&of_op, op);
			demand_add(&of_layer, op);
			if (!isnan(layer->ops[n]->cost.cycles.value))
				demand_add(&of_frame, op);
			judge(breakdown, memory, &layer->ops[n]->cost, &of_op);
		}
		judge(breakdown, memory, &layer->cost, &of_layer);
	}
	judge(breakdown, memory, &breakdown->total, &of_frame);
}

static double port_bytes(const struct breakdown *breakdown, const struct cost *cost,
			 enum role beats, unsigned int port)
{
	return breakdown_role(breakdown, cost, beats + port).value * breakdown->npu->bytes_per_beat;
}

static int charge_stream(struct breakdown *breakdown, const struct memory_map *memory, size_t index)
{
	const struct network_stream *stream = &breakdown->network->streams[index];
	struct profile_op *ops = &breakdown->ops[breakdown->streams[index].first_op];
	struct op_traffic *traffic = array_new(stream->num_ops, sizeof(*traffic));

	if (!traffic)
		return -ENOMEM;
	for (size_t i = 0; i < stream->num_ops; i++) {
		for (unsigned int port = 0; port < NUM_PORTS; port++) {
			traffic[i].read[port] = port_bytes(breakdown, &ops[i].cost, ROLE_READ_BEATS,
							   port);
			traffic[i].written[port] = port_bytes(breakdown, &ops[i].cost,
							      ROLE_WRITE_BEATS, port);
		}
	}
	charge_traffic(stream, memory, traffic);
	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		double owed = 0;

		/* An operation cannot give its successors more than was counted. */
		for (size_t i = 0; i < stream->num_ops && !isnan(traffic[i].caused[port]); i++) {
			double bytes = fmax(traffic[i].caused[port] - owed, 0);

			owed += bytes - traffic[i].caused[port];
			traffic[i].caused[port] = bytes;
		}
		for (size_t i = 0; i < stream->num_ops; i++) {
			breakdown->layers[ops[i].layer].cost.bytes[port] +=
				traffic[i].caused[port] - ops[i].cost.bytes[port];
			ops[i].cost.bytes[port] = traffic[i].caused[port];
		}
	}
	free(traffic);
	return 0;
}

static void derive(const struct breakdown *breakdown, struct cost *cost)
{
	cost->share = cost->cycles.value / breakdown->total.cycles.value;
	cost->share_margin = margin_of(cost->cycles) / breakdown->total.cycles.value;
	mark_if(cost, FIGURE_TIME, cost->share_margin > UNCERTAIN_ABOVE * cost->share);
	find_utilisation(breakdown, cost);
	find_bytes(breakdown, cost);
}

static void add_ideal_cycles(struct breakdown *breakdown, struct profile_op *op)
{
	double rate = peak_mac_rate(breakdown->npu, operation_of(op->decoded));

	op->cost.ideal_cycles = rate > 0 ? op->cost.macs / rate : 0;
	breakdown->layers[op->layer].cost.ideal_cycles += op->cost.ideal_cycles;
	breakdown->total.ideal_cycles += op->cost.ideal_cycles;
}

int derive_costs(struct breakdown *breakdown, const struct memory_map *memory)
{
	for (size_t i = 0; i < breakdown->num_ops; i++) {
		add_ideal_cycles(breakdown, &breakdown->ops[i]);
		derive(breakdown, &breakdown->ops[i].cost);
	}
	for (size_t i = 0; i < breakdown->num_layers; i++)
		derive(breakdown, &breakdown->layers[i].cost);
	derive(breakdown, &breakdown->total);

	for (size_t i = 0; breakdown->num_layers && i < breakdown->network->num_streams; i++)
		if (!isnan(breakdown->streams[i].cycles) && charge_stream(breakdown, memory, i))
			return -ENOMEM;
	judge_all(breakdown, memory);
	return 0;
}
