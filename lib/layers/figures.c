// SPDX-License-Identifier: MIT
#include "figures.h"

#include <strings.h>

const char *figure_name(enum figure figure)
{
	static const char *const names[NUM_FIGURES] = {
		[FIGURE_TIME] = "time",		[FIGURE_UTILISATION] = "utilisation",
		[FIGURE_BYTES] = "port0_bytes", [FIGURE_BYTES + 1] = "port1_bytes",
		[FIGURE_STALL] = "stall",	[FIGURE_BOUND] = "bound",
	};

	return names[figure];
}

struct subject subject_of_model(const struct profile *profile)
{
	return (struct subject){ profile, NULL, NULL, &profile->breakdown.total };
}

struct subject subject_of_layer(const struct profile *profile, const struct profile_layer *layer)
{
	return (struct subject){ profile, layer, NULL, &layer->cost };
}

struct subject subject_of_op(const struct profile *profile, const struct profile_op *op)
{
	return (struct subject){ profile, &profile->breakdown.layers[op->layer], op, &op->cost };
}

/* The cost says whether it is uncertain, since that may rest on more than its own margin. */
static struct value sampled(const struct subject *subject, enum figure judged_as,
			    struct value value)
{
	if (value_is_known(value))
		value.quality = is_uncertain(subject->cost, judged_as) ? QUALITY_UNCERTAIN :
									 QUALITY_ESTIMATE;
	return value;
}

static struct value get_cycles(const struct subject *s)
{
	return sampled(s, FIGURE_TIME,
		       value_estimate(UNIT_CYCLES, s->cost->cycles.value,
				      margin_of(s->cost->cycles)));
}

static struct value as_time(const struct subject *s, struct value cycles)
{
	if (!s->profile->breakdown.clock_hz)
		return value_unknown(UNIT_NS, "no_clock");
	if (s->profile->section->clock_at_most)
		return value_at_least(UNIT_NS, breakdown_ns(&s->profile->breakdown, cycles.number),
				      "clock_at_most");
	return value_scaled(cycles, breakdown_ns(&s->profile->breakdown, 1), UNIT_NS);
}

static struct value get_time(const struct subject *s)
{
	return as_time(s, get_cycles(s));
}

static struct value get_estimate(const struct subject *s)
{
	if (s->op)
		return value_unknown(UNIT_CYCLES, NULL);
	return value_exact(UNIT_CYCLES, s->layer ? s->layer->layer->estimate_cycles :
						   s->profile->breakdown.estimate_cycles);
}

static struct value get_estimate_time(const struct subject *s)
{
	return as_time(s, get_estimate(s));
}

static struct value get_excess(const struct subject *s)
{
	struct value cycles = get_cycles(s);

	return value_estimate(UNIT_CYCLES, cycles.number - get_estimate(s).number, cycles.margin);
}

static struct value get_share(const struct subject *s)
{
	return sampled(s, FIGURE_TIME,
		       value_estimate(UNIT_SHARE, s->cost->share, s->cost->share_margin));
}

static struct value get_macs(const struct subject *s)
{
	return value_exact(UNIT_COUNT, s->cost->macs);
}

static struct value get_utilisation(const struct subject *s)
{
	return sampled(s, FIGURE_UTILISATION,
		       value_estimate(UNIT_SHARE, s->cost->utilisation, NAN));
}

static struct value get_mac_utilisation(const struct subject *s)
{
	return sampled(s, FIGURE_UTILISATION,
		       value_estimate(UNIT_SHARE, s->cost->mac_utilisation, NAN));
}

static struct value get_tops(const struct subject *s)
{
	return sampled(s, FIGURE_UTILISATION, value_estimate(UNIT_TOPS, s->cost->tops, NAN));
}

static struct value port_bytes(const struct subject *s, unsigned int port)
{
	return sampled(s, FIGURE_BYTES + port,
		       value_estimate(UNIT_BYTES, s->cost->bytes[port],
				      s->cost->bytes_margin[port]));
}

static struct value get_port0_bytes(const struct subject *s)
{
	return port_bytes(s, 0);
}

static struct value get_port1_bytes(const struct subject *s)
{
	return port_bytes(s, 1);
}

static struct value get_bytes(const struct subject *s)
{
	struct value first = port_bytes(s, 0), second = port_bytes(s, 1);

	return value_estimate(UNIT_BYTES, first.number + second.number,
			      hypot(first.margin, second.margin));
}

/* Its margin is that of the ports that may lead to it. */
static struct value memory_bytes(const struct subject *s, enum memory memory)
{
	double margin = 0;

	for (unsigned int port = 0; port < NUM_PORTS; port++)
		if (s->profile->memory.behind[port] == memory || !s->profile->memory.behind[port])
			margin = hypot(margin, s->cost->bytes_margin[port]);
	return value_estimate(UNIT_BYTES, s->cost->memory_bytes[memory],
			      s->cost->memory_bytes[memory] > 0 ? margin : 0);
}

static struct value get_dram_bytes(const struct subject *s)
{
	return memory_bytes(s, MEMORY_DRAM);
}

static struct value get_sram_bytes(const struct subject *s)
{
	return memory_bytes(s, MEMORY_SRAM);
}

static struct value get_stall(const struct subject *s)
{
	return limit_stall(&s->cost->limit);
}

static struct value get_stall_share(const struct subject *s)
{
	return sampled(s, FIGURE_STALL,
		       value_estimate(UNIT_SHARE, s->cost->limit.stall_share, NAN));
}

static struct value get_bound(const struct subject *s)
{
	return s->layer ? limit_bound(&s->cost->limit) : bound_value(s->profile->verdict.npu_bound);
}

static struct value get_bound_load(const struct subject *s)
{
	return sampled(s, FIGURE_BOUND, value_estimate(UNIT_SHARE, s->cost->limit.bound_load, NAN));
}

/* Tables for people have their columns in this order. */
const struct layer_figure layer_figures[] = {
	{ "time_ns", "Time", UNIT_NS, "The NPU's mean active time in a frame", get_time,
	  FIGURE_IN_SUMMARY, NULL },
	{ "cycles", "Cycles", UNIT_CYCLES, "That time in cycles of the NPU's clock", get_cycles,
	  FIGURE_HAS_MARGIN, "time" },
	{ "estimate_ns", "Vela", UNIT_NS, "The time that Vela estimated", get_estimate_time,
	  FIGURE_IN_TABLE, NULL },
	{ "estimate_cycles", "Vela cycles", UNIT_CYCLES, "The cycles that Vela estimated",
	  get_estimate, 0, NULL },
	{ "excess_cycles", "Excess", UNIT_CYCLES, "The cycles beyond Vela's estimate", get_excess,
	  0, "excess" },
	{ "share", "Share", UNIT_SHARE, "Its share of the model's time on the NPU", get_share,
	  FIGURE_HAS_MARGIN | FIGURE_IN_SUMMARY, NULL },
	{ "macs", "MACs", UNIT_COUNT, "The multiply-accumulates that its shapes call for", get_macs,
	  0, NULL },
	{ "utilisation", "Util", UNIT_SHARE,
	  "Its rate of MACs, as a share of the best rate that such a layer can reach",
	  get_utilisation, FIGURE_IN_SUMMARY | FIGURE_LOW_IS_BAD, "mac" },
	{ "mac_utilisation", "Array", UNIT_SHARE,
	  "Its rate of MACs, as a share of the whole MAC array's peak", get_mac_utilisation,
	  FIGURE_LOW_IS_BAD, NULL },
	{ "tops", "TOPS", UNIT_TOPS, "10^12 operations a second, at two for each MAC", get_tops,
	  FIGURE_IN_TABLE | FIGURE_LOW_IS_BAD, NULL },
	{ "port0_bytes", "Port 0", UNIT_BYTES,
	  "The bytes that it reads and writes through the first memory port", get_port0_bytes,
	  FIGURE_HAS_MARGIN, NULL },
	{ "port1_bytes", "Port 1", UNIT_BYTES,
	  "The bytes that it reads and writes through the second memory port", get_port1_bytes,
	  FIGURE_HAS_MARGIN, NULL },
	{ "dram_bytes", "DRAM", UNIT_BYTES, "The bytes that it reads and writes in DRAM",
	  get_dram_bytes, FIGURE_IN_SUMMARY, NULL },
	{ "sram_bytes", "SRAM", UNIT_BYTES, "The bytes that it reads and writes in SRAM",
	  get_sram_bytes, FIGURE_IN_TABLE, NULL },
	{ "bytes", "Traffic", UNIT_BYTES, "The bytes of both ports", get_bytes, 0, NULL },
	{ "limited_by", "Bound", UNIT_TEXT, "What limits its speed", get_bound, FIGURE_IN_SUMMARY,
	  NULL },
	{ "bound_load", "Load", UNIT_SHARE, "The share of its time that this limit explains",
	  get_bound_load, 0, NULL },
	{ "stall", "Waits for", UNIT_TEXT, "What it waits for most: its weights, input or output",
	  get_stall, FIGURE_IN_SUMMARY, NULL },
	{ "stall_share", "Waiting", UNIT_SHARE, "The share of its time that it waits for that",
	  get_stall_share, 0, NULL },
	{ 0 },
};

const struct layer_figure *figure_find(const char *name)
{
	for (const struct layer_figure *figure = layer_figures; figure->key; figure++)
		if (!strcasecmp(name, figure->key) ||
		    (figure->sort_name && !strcasecmp(name, figure->sort_name)))
			return figure;
	return NULL;
}

const char *figure_heading(const struct layer_figure *figure, const struct profile *profile)
{
	if (figure->get == get_port0_bytes || figure->get == get_port1_bytes)
		return profile->memory.labels[figure->get == get_port1_bytes];
	return figure->heading;
}

/* A pool is counted as MACs, and so is part of a softmax, but neither can use the array well. */
static bool multiplies(const struct profile_layer *layer)
{
	for (size_t i = 0; i < layer->num_ops; i++)
		if (layer->ops[i]->decoded->kind == ETHOSU_MON_OPERATION_CONV ||
		    layer->ops[i]->decoded->kind == ETHOSU_MON_OPERATION_DEPTHWISE)
			return true;
	return false;
}

double figure_rank(const struct layer_figure *figure, const struct subject *subject)
{
	double number = figure->get(subject).number;

	if (figure->flags & FIGURE_LOW_IS_BAD)
		number = !subject->layer || multiplies(subject->layer) ? -number : NAN;
	return isnan(number) ? -INFINITY : number;
}

struct value subject_event_count(const struct subject *subject, size_t event)
{
	const struct estimate *counts = subject->cost->counts;

	if (!counts)
		return value_unknown(UNIT_COUNT, NULL);
	return value_estimate(UNIT_COUNT, counts[event].value, margin_of(counts[event]));
}
