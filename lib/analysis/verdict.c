// SPDX-License-Identifier: MIT
#include "verdict.h"

#include <errno.h>
#include <math.h>

#include "array.h"
#include "profile.h"

/* If no unit is busy for this much of a layer, it waits on set-up and round trips. */
#define MIN_BOUND_LOAD 0.3
#define MIN_STALL_SHARE 0.05
/* With the NPU busy for less than this, most of the time goes elsewhere. */
#define MIN_NPU_LOAD 0.5

const char *bound_name(const struct profile *profile, enum bound bound)
{
	static const char *const names[NUM_BOUNDS] = {
		[BOUND_COMPUTE] = "compute",
		[BOUND_DECODER] = "weight_decoding",
		[BOUND_LATENCY] = "latency",
		[BOUND_CPU] = "cpu",
	};

	if (bound >= BOUND_PORT && bound < BOUND_PORT + NUM_PORTS)
		return port_name(bound - BOUND_PORT, profile->recording.source.product);
	return names[bound];
}

double role_count(const struct profile *profile, const struct cost *cost, enum role role)
{
	int event = profile->role_events[role];

	return event < 0 ? NAN : cost->counts[event].value;
}

/* Unlike fmax(), this is unknown if either is. */
static double larger(double a, double b)
{
	return isnan(a) || isnan(b) ? NAN : fmax(a, b);
}

static double port_busy_cycles(const struct profile *profile, const struct cost *cost,
			       unsigned int port)
{
	const struct recording_source *source = &profile->recording.source;
	double reads = role_count(profile, cost, ROLE_READ_BEATS + port) +
		       role_count(profile, cost, ROLE_READ_STALLS + port) +
		       role_count(profile, cost, ROLE_READ_LIMIT + port);
	double writes = role_count(profile, cost, ROLE_WRITE_BEATS + port) +
			role_count(profile, cost, ROLE_WRITE_STALLS + port);

	return larger(reads, writes) / port_lanes(port, source->product, source->macs_per_cycle);
}

static void find_bound(const struct profile *profile, struct cost *cost)
{
	double busy[BOUND_LATENCY] = {
		[BOUND_COMPUTE] = larger(role_count(profile, cost, ROLE_MAC_ACTIVE),
					 role_count(profile, cost, ROLE_OUTPUT_ACTIVE)),
		[BOUND_DECODER] = role_count(profile, cost, ROLE_DECODER_ACTIVE),
	};
	enum bound busiest = BOUND_COMPUTE;
	double most = 0;

	for (unsigned int port = 0; port < NUM_PORTS; port++)
		busy[BOUND_PORT + port] = port_busy_cycles(profile, cost, port);
	for (enum bound bound = BOUND_COMPUTE; bound < BOUND_LATENCY; bound++) {
		most = larger(most, busy[bound]);
		if (busy[bound] > busy[busiest])
			busiest = bound;
	}

	cost->bound_load = cost->cycles.value > 0 ? most / cost->cycles.value : NAN;
	if (isnan(cost->bound_load))
		return;
	cost->bound_load = fmin(cost->bound_load, 1);
	cost->bound = cost->bound_load < MIN_BOUND_LOAD ? BOUND_LATENCY : busiest;
}

static void find_stall(const struct profile *profile, struct cost *cost)
{
	const char *const names[] = { "weights", "input", "output" };
	const double stalls[] = {
		role_count(profile, cost, ROLE_WAIT_WEIGHTS),
		role_count(profile, cost, ROLE_WAIT_INPUT),
		larger(role_count(profile, cost, ROLE_WAIT_ACCUMULATOR),
		       role_count(profile, cost, ROLE_WAIT_WRITE)),
	};
	size_t worst = 0;

	cost->stall_share = NAN;
	for (size_t i = 0; i < ARRAY_SIZE(stalls); i++) {
		if (isnan(stalls[i]) || !(cost->cycles.value > 0))
			return;
		if (stalls[i] > stalls[worst])
			worst = i;
	}
	cost->stall_share = fmin(stalls[worst] / cost->cycles.value, 1);
	cost->stall = cost->stall_share < MIN_STALL_SHARE ? "none" : names[worst];
}

static void derive(const struct profile *profile, struct cost *cost)
{
	const struct recording_source *source = &profile->recording.source;
	double slots = cost->cycles.value * source->macs_per_cycle;

	cost->share = cost->cycles.value / profile->total.cycles.value;
	cost->share_margin = margin_of(cost->cycles) / profile->total.cycles.value;
	/* A ratio to a time that is no larger than its margin could be anything. */
	cost->mac_utilisation = slots > 0 && cost->share > cost->share_margin ? cost->macs / slots :
										NAN;

	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		int reads = profile->role_events[ROLE_READ_BEATS + port];
		int writes = profile->role_events[ROLE_WRITE_BEATS + port];
		struct estimate beats = { NAN, 0 };

		if (reads >= 0 && writes >= 0)
			beats = (struct estimate){
				cost->counts[reads].value + cost->counts[writes].value,
				cost->counts[reads].variance + cost->counts[writes].variance,
			};
		cost->bytes[port] = beats.value * source->bytes_per_beat;
		cost->bytes_margin[port] = margin_of(beats) * source->bytes_per_beat;
	}
	find_stall(profile, cost);
	find_bound(profile, cost);
}

static void find_roles(struct profile *profile)
{
	const struct recording *recording = &profile->recording;

	for (unsigned int role = 0; role < NUM_ROLES; role++) {
		const char *name = role_event(role, recording->source.product);
		int event = (int)recording->num_events - 1;

		while (event >= 0 && strcmp(recording->event_names[event], name) != 0)
			event--;
		profile->role_events[role] = event;
	}
}

static void describe_port(FILE *out, const struct profile *profile, unsigned int port)
{
	const char *name = bound_name(profile, BOUND_PORT + port);
	double bytes = profile->total.bytes[port];
	double ns = profile_ns(profile, profile->total.cycles.value);

	fprintf(out, "Bound by the %s memory port", name);
	if (!isnan(bytes / ns))
		fprintf(out, ", which moves %.1f MB an inference at %.2f GB/s on average",
			bytes / 1e6, bytes / ns);
	fputs(": it is the busiest unit", out);
}

static void describe_npu(FILE *out, const struct profile *profile)
{
	const struct verdict *verdict = &profile->verdict;
	enum bound bound = verdict->npu_bound;

	if (bound == BOUND_UNKNOWN) {
		fputs("No verdict on the NPU: that needs the default events, each counted through a "
		      "whole inference.",
		      out);
		return;
	}
	if (bound == BOUND_COMPUTE)
		fputs("Bound by compute: the MAC array or the output stage is the busiest unit",
		      out);
	else if (bound == BOUND_DECODER)
		fputs("Bound by weight decoding: the decoder is the busiest unit", out);
	else if (bound == BOUND_LATENCY)
		fputs("Bound by set-up and memory latency: no unit is busy", out);
	else
		describe_port(out, profile, bound - BOUND_PORT);
	fprintf(out, " in layers that take %.0f%% of the NPU's time",
		100 * verdict->time_share[bound]);

	for (enum bound other = BOUND_COMPUTE; other < BOUND_CPU; other++)
		if (other != bound && verdict->time_share[other] >= 0.2)
			fprintf(out, "; %s bounds %.0f%%",
				other == BOUND_DECODER ? "weight decoding" :
							 bound_name(profile, other),
				100 * verdict->time_share[other]);
	fputc('.', out);
}

static int write_verdict(struct profile *profile)
{
	struct verdict *verdict = &profile->verdict;
	size_t size;
	FILE *out = open_memstream(&verdict->text, &size);

	if (!out)
		return -ENOMEM;
	if (verdict->bound == BOUND_CPU)
		fprintf(out,
			"Bound by the CPU around the NPU, or by waiting for input: the NPU is busy only "
			"%.0f%% of the time. Within the NPU: ",
			100 * profile->npu_load);
	describe_npu(out, profile);
	return fclose(out) || !verdict->text ? -ENOMEM : 0;
}

int profile_judge(struct profile *profile)
{
	struct verdict *verdict = &profile->verdict;

	find_roles(profile);
	derive(profile, &profile->total);
	for (size_t i = 0; i < profile->num_ops; i++)
		derive(profile, &profile->ops[i].cost);
	for (size_t i = 0; i < profile->num_layers; i++) {
		struct cost *cost = &profile->layers[i].cost;

		derive(profile, cost);
		verdict->time_share[cost->bound] += fmax(cost->share, 0);
	}

	for (enum bound bound = BOUND_COMPUTE; bound < BOUND_CPU; bound++)
		if (verdict->time_share[bound] > verdict->time_share[verdict->npu_bound])
			verdict->npu_bound = bound;
	verdict->bound = profile->npu_load < MIN_NPU_LOAD ? BOUND_CPU : verdict->npu_bound;
	return write_verdict(profile);
}

void verdict_free(struct verdict *verdict)
{
	free(verdict->text);
}
