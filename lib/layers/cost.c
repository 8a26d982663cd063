// SPDX-License-Identifier: MIT
/* Derives the figures of each operation and layer from its counts. */
#include "cost.h"

#include <errno.h>

#include "array.h"
#include "counts.h"
#include "layers/bound/peak_rates.h"
#include "layers/bound/traffic.h"

/* If no unit is busy for this much of a layer, it waits on set-up and round trips. */
#define MIN_BOUND_LOAD 0.3
#define MIN_STALL_SHARE 0.05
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

static struct estimate sum(struct estimate a, struct estimate b)
{
	return (struct estimate){ a.value + b.value, a.variance + b.variance };
}

/* It is unknown if either is. */
static struct estimate larger(struct estimate a, struct estimate b)
{
	return isnan(a.value) || a.value > b.value ? a : b;
}

/* The largest of @count values, or -1 if any is unknown. It is @close if another may be larger. */
static int largest(const struct estimate *values, int count, bool *close)
{
	int best = 0;

	for (int i = 0; i < count; i++) {
		if (isnan(values[i].value))
			return -1;
		if (values[i].value > values[best].value)
			best = i;
	}
	*close = false;
	for (int i = 0; i < count; i++)
		*close |= i != best && values[best].value - values[i].value <
					       margin_of(sum(values[best], values[i]));
	return best;
}

static struct estimate port_busy_cycles(const struct profile *profile, const struct cost *cost,
					unsigned int port)
{
	const struct recording_source *source = &profile->recording.source;
	double lanes = port_lanes(port, source->product, source->macs_per_cycle);
	struct estimate reads = sum(role_estimate(profile, cost, ROLE_READ_BEATS + port),
				    sum(role_estimate(profile, cost, ROLE_READ_STALLS + port),
					role_estimate(profile, cost, ROLE_READ_LIMIT + port)));
	struct estimate writes = sum(role_estimate(profile, cost, ROLE_WRITE_BEATS + port),
				     role_estimate(profile, cost, ROLE_WRITE_STALLS + port));
	struct estimate busy = larger(reads, writes);

	return (struct estimate){ busy.value / lanes, busy.variance / (lanes * lanes) };
}

static struct estimate part_of(struct estimate whole, double share)
{
	return (struct estimate){ whole.value * share, whole.variance * share * share };
}

static void find_bound(const struct profile *profile, struct cost *cost)
{
	/* Latency competes as one more unit, which is always busy for the same part of the time. */
	struct estimate rivals[BOUND_LATENCY + 1];
	double most = 0;
	bool close;
	int best;

	cost->busy[BOUND_MAC] = role_estimate(profile, cost, ROLE_MAC_ACTIVE);
	cost->busy[BOUND_OUTPUT] = role_estimate(profile, cost, ROLE_OUTPUT_ACTIVE);
	cost->busy[BOUND_DECODER] = role_estimate(profile, cost, ROLE_DECODER_ACTIVE);
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		cost->busy[BOUND_PORT + port] = port_busy_cycles(profile, cost, port);
	memcpy(rivals, cost->busy, sizeof(cost->busy));
	rivals[BOUND_LATENCY] = part_of(cost->cycles, MIN_BOUND_LOAD);

	cost->bound_load = NAN;
	best = largest(rivals + BOUND_MAC, BOUND_LATENCY + 1 - BOUND_MAC, &close);
	if (best < 0 || !(cost->cycles.value > 0))
		return;
	for (enum bound unit = BOUND_MAC; unit < BOUND_LATENCY; unit++)
		most = fmax(most, cost->busy[unit].value);
	cost->bound = BOUND_MAC + best;
	cost->bound_load = fmin(most / cost->cycles.value, 1);
	mark_if(cost, FIGURE_BOUND, close);
}

static void find_stall(const struct profile *profile, struct cost *cost)
{
	static const char *const names[] = { "weights", "input", "output", "none" };
	const struct estimate stalls[] = {
		role_estimate(profile, cost, ROLE_WAIT_WEIGHTS),
		role_estimate(profile, cost, ROLE_WAIT_INPUT),
		larger(role_estimate(profile, cost, ROLE_WAIT_ACCUMULATOR),
		       role_estimate(profile, cost, ROLE_WAIT_WRITE)),
		part_of(cost->cycles, MIN_STALL_SHARE),
	};
	bool close;
	int worst = largest(stalls, ARRAY_SIZE(stalls), &close);

	cost->stall_share = NAN;
	if (worst < 0 || !(cost->cycles.value > 0))
		return;
	cost->stall = names[worst];
	cost->stall_share = fmin(fmax(stalls[0].value, fmax(stalls[1].value, stalls[2].value)) /
					 cost->cycles.value,
				 1);
	mark_if(cost, FIGURE_STALL, close);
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
		struct estimate beats = sum(role_estimate(profile, cost, ROLE_READ_BEATS + port),
					    role_estimate(profile, cost, ROLE_WRITE_BEATS + port));

		cost->bytes[port] = beats.value * beat;
		cost->bytes_margin[port] = margin_of(beats) * beat;
	}
}

/* Once they are with the layers that caused them. */
static void settle_bytes(struct cost *cost)
{
	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		if (cost->bytes[port] < 0)
			cost->bytes[port] = 0;
		mark_if(cost, FIGURE_BYTES + port,
			cost->bytes_margin[port] >
				fmax(UNCERTAIN_ABOVE * cost->bytes[port], NEGLIGIBLE_BYTES));
	}
}

static void derive(const struct profile *profile, struct cost *cost)
{
	cost->share = cost->cycles.value / profile->total.cycles.value;
	cost->share_margin = margin_of(cost->cycles) / profile->total.cycles.value;
	mark_if(cost, FIGURE_TIME, cost->share_margin > UNCERTAIN_ABOVE * cost->share);
	find_utilisation(profile, cost);
	find_bytes(profile, cost);
	find_stall(profile, cost);
	find_bound(profile, cost);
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

	if (profile_charge_traffic(profile))
		return -ENOMEM;
	for (size_t i = 0; i < profile->num_ops; i++)
		settle_bytes(&profile->ops[i].cost);
	for (size_t i = 0; i < profile->num_layers; i++)
		settle_bytes(&profile->layers[i].cost);
	settle_bytes(&profile->total);
	return 0;
}
