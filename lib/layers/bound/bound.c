// SPDX-License-Identifier: MIT
/*
 * The ports' own stall events cannot see a memory's latency, so the rule looks from the
 * inside. Whenever the busiest unit is not working, it waits. The MAC array's two stall
 * events say how much of that is for its input and for its weights. No event says what
 * the rest is for, so it is divided among the transfers that could cause it.
 */
#include "bound.h"

#include "model/formats/model.h"

/* A unit is the bound if it works 1.5 times as long as any memory is waited for: 60% to 40%. */
#define WAIT_WEIGHT 1.5
#define MIN_STALL_SHARE 0.05
/*
 * Only the ratios of these matter. On Arm's FPGA, 16 bytes of a feature map take about
 * 5 cycles from DRAM and 4 to it, and one in SRAM.
 */
#define DRAM_READ_CYCLES (5.0 / 16)
#define DRAM_WRITE_CYCLES (4.0 / 16)
#define SRAM_CYCLES (1.0 / 16)
#define SET_UP_CYCLES 250

static const struct {
	const char *id, *label, *words;
} names[NUM_BOUNDS] = {
	[BOUND_MAC] = { "mac", "MAC", "the MAC array" },
	[BOUND_OUTPUT] = { "output", "output", "the output stage" },
	[BOUND_DECODER] = { "weight_decoding", "decoder", "the weight decoder" },
	[BOUND_MEMORY] = { "memory", "memory", "memory" },
	[BOUND_SRAM] = { "sram", "SRAM", "SRAM" },
	[BOUND_DRAM] = { "dram", "DRAM", "DRAM" },
	[BOUND_LATENCY] = { "latency", "latency", "the start of small operations" },
	[BOUND_CPU] = { "cpu", "CPU", "the CPU" },
	[BOUND_MIXED] = { "mixed", "mixed", "several units" },
};

/* In cycles. The row of BOUND_LATENCY has only STALL_NONE. */
struct waits {
	double cycles[BOUND_LATENCY + 1][NUM_STALLS];
	double sum;
};

static void add_wait(struct waits *waits, enum bound bound, enum stall stall, double cycles)
{
	waits->cycles[bound][stall] += cycles;
	waits->sum += cycles;
}

/* Adds @part, scaled so that it comes to @cycles. */
static void add_scaled(struct waits *waits, const struct waits *part, double cycles)
{
	if (!(part->sum > 0 && cycles > 0))
		return;
	for (enum bound bound = BOUND_MEMORY; bound <= BOUND_LATENCY; bound++)
		for (enum stall stall = 0; stall < NUM_STALLS; stall++)
			add_wait(waits, bound, stall,
				 part->cycles[bound][stall] * cycles / part->sum);
}

/* Adds the time that a flow would take if nothing hid it. */
static void expect_flow(struct waits *waits, const struct demand *demand,
			const struct memory_map *map, enum flow flow, enum stall stall)
{
	double dram_cycles = flow == FLOW_OUTPUT ? DRAM_WRITE_CYCLES : DRAM_READ_CYCLES;

	for (unsigned int region = 0; region < ETHOSU_MON_NUM_REGIONS; region++) {
		enum memory memory = map->memory_of[region];

		add_wait(waits, BOUND_MEMORY + memory, stall,
			 demand->bytes[flow][region] *
				 (memory == MEMORY_DRAM ? dram_cycles : SRAM_CYCLES));
	}
}

/* The causes of waiting that stop the MAC array with no stall event, or never reach it. */
static void expect_rest(struct waits *waits, const struct demand *demand,
			const struct memory_map *map)
{
	expect_flow(waits, demand, map, FLOW_OUTPUT, STALL_OUTPUT);
	expect_flow(waits, demand, map, FLOW_ELEMENT_INPUT, STALL_INPUT);
	expect_flow(waits, demand, map, FLOW_WEIGHT_COPY, STALL_WEIGHTS);
	expect_flow(waits, demand, map, FLOW_INPUT_COPY, STALL_INPUT);
	/* An operation that fetches its own weights cannot start before the first arrive. */
	add_wait(waits, BOUND_MEMORY + map->memory_of[REGION_WEIGHTS], STALL_WEIGHTS,
		 SET_UP_CYCLES * (double)demand->num_fetching_ops);
	add_wait(waits, BOUND_LATENCY, STALL_NONE,
		 SET_UP_CYCLES * (double)(demand->num_ops - demand->num_fetching_ops));
}

/* An element-wise operation sees the array's events only from its neighbours. */
static struct estimate count_of(const struct role_counts *counts, const struct demand *demand,
				enum role role)
{
	if (!demand->num_array_ops && role != ROLE_OUTPUT_ACTIVE)
		return (struct estimate){ 0, 0 };
	return counts->of[role];
}

/* Divides @waiting cycles among the memories and the operands. */
static struct waits divide_waiting(const struct role_counts *counts, const struct demand *demand,
				   const struct memory_map *map, double waiting)
{
	double for_input = count_of(counts, demand, ROLE_WAIT_INPUT).value;
	double for_weights = count_of(counts, demand, ROLE_WAIT_WEIGHTS).value;
	struct waits input = { 0 }, weights = { 0 }, rest = { 0 }, all = { 0 }, result = { 0 };

	expect_flow(&input, demand, map, FLOW_ARRAY_INPUT, STALL_INPUT);
	expect_flow(&weights, demand, map, FLOW_WEIGHTS, STALL_WEIGHTS);
	expect_rest(&rest, demand, map);

	add_scaled(&all, &input, for_input);
	add_scaled(&all, &weights, for_weights);
	add_scaled(&all, &rest, waiting - all.sum);
	/* The array's stalls may overlap the work of a busier unit. */
	add_scaled(&result, &all, waiting);
	return result;
}

/* Without the stall events, the memory is known only if everything comes from the same one. */
static enum bound only_memory(const struct demand *demand, const struct memory_map *map)
{
	bool copied = !demand->num_fetching_ops;
	enum bound only = BOUND_UNKNOWN;

	for (unsigned int region = 0; region < ETHOSU_MON_NUM_REGIONS; region++) {
		enum bound bound = BOUND_MEMORY + map->memory_of[region];
		double bytes = 0;

		for (enum flow flow = 0; flow < FLOW_COPY_TARGET; flow++)
			if (flow != FLOW_WEIGHTS || !copied)
				bytes += demand->bytes[flow][region];
		if (bytes > 0 && only && only != bound)
			return BOUND_UNKNOWN;
		if (bytes > 0)
			only = bound;
	}
	return only;
}

/* The place of the largest value. It is @close if the next is within @margin of it. */
static unsigned int largest(const double *values, unsigned int first, unsigned int end,
			    double margin, bool *close)
{
	unsigned int best = first;

	for (unsigned int i = first; i < end; i++)
		if (values[i] > values[best])
			best = i;
	*close = false;
	for (unsigned int i = first; i < end; i++)
		*close |= i != best && values[best] - values[i] < margin;
	return best;
}

static double wait_on(const struct waits *waits, enum bound bound)
{
	double cycles = 0;

	for (enum stall stall = 0; stall < NUM_STALLS; stall++)
		cycles += waits->cycles[bound][stall];
	return cycles;
}

static void find_stall(struct limit *limit, const struct waits *waits, double cycles, double margin)
{
	double by_stall[NUM_STALLS] = { 0 }, longest;

	for (enum bound bound = BOUND_MEMORY; bound < BOUND_LATENCY; bound++)
		if (bound == limit->bound || !is_memory_bound(limit->bound))
			for (enum stall stall = STALL_INPUT; stall < NUM_STALLS; stall++)
				by_stall[stall] += waits->cycles[bound][stall];
	longest = fmax(by_stall[STALL_INPUT],
		       fmax(by_stall[STALL_WEIGHTS], by_stall[STALL_OUTPUT]));
	by_stall[STALL_NONE] = MIN_STALL_SHARE * cycles;
	limit->stall = largest(by_stall, STALL_NONE, NUM_STALLS, margin, &limit->uncertain_stall);
	limit->stall_share = longest / cycles;
}

/* The stall events show that no unit without a count can be the bound, if they are this long. */
static bool stalls_explain_it(const struct role_counts *counts, const struct demand *demand)
{
	double stalled = count_of(counts, demand, ROLE_WAIT_INPUT).value +
			 count_of(counts, demand, ROLE_WAIT_WEIGHTS).value;
	double working = count_of(counts, demand, ROLE_MAC_ACTIVE).value;

	return stalled > counts->cycles.value - working - stalled;
}

struct limit find_limit(const struct role_counts *counts, const struct demand *demand,
			const struct memory_map *map)
{
	static const enum role units[BOUND_MEMORY] = {
		[BOUND_MAC] = ROLE_MAC_ACTIVE,
		[BOUND_OUTPUT] = ROLE_OUTPUT_ACTIVE,
		[BOUND_DECODER] = ROLE_DECODER_ACTIVE,
	};
	const struct limit unknown = { .bound_load = NAN, .stall_share = NAN, .dram_share = NAN };
	struct estimate stalls = estimate_sum(count_of(counts, demand, ROLE_WAIT_INPUT),
					      count_of(counts, demand, ROLE_WAIT_WEIGHTS));
	double cycles = counts->cycles.value, rivals[BOUND_LATENCY + 1] = { 0 };
	struct estimate busiest = { 0, 0 };
	struct limit limit = unknown;
	struct waits waits = { 0 };
	bool all_units = true;
	double margin;

	if (!(cycles > 0) || !demand->num_ops)
		return unknown;
	for (enum bound unit = BOUND_MAC; unit < BOUND_MEMORY; unit++) {
		struct estimate busy = count_of(counts, demand, units[unit]);

		all_units &= !isnan(busy.value);
		rivals[unit] = fmin(fmax(busy.value, 0), cycles);
		if (rivals[unit] > busiest.value)
			busiest = (struct estimate){ rivals[unit], busy.variance };
	}

	if (isnan(stalls.value)) {
		add_wait(&waits, only_memory(demand, map), STALL_UNKNOWN, cycles - busiest.value);
		stalls.variance = 0;
	} else {
		waits = divide_waiting(counts, demand, map, cycles - busiest.value);
	}
	rivals[BOUND_UNKNOWN] = WAIT_WEIGHT * wait_on(&waits, BOUND_UNKNOWN);
	for (enum bound bound = BOUND_MEMORY; bound <= BOUND_LATENCY; bound++)
		rivals[bound] = WAIT_WEIGHT * wait_on(&waits, bound);

	margin = margin_of(estimate_sum(counts->cycles, estimate_sum(busiest, stalls)));
	limit.bound = largest(rivals, BOUND_UNKNOWN, BOUND_LATENCY + 1, WAIT_WEIGHT * margin,
			      &limit.uncertain_bound);
	if (!limit.bound)
		return unknown;
	if (!all_units && limit.bound >= BOUND_MEMORY && !stalls_explain_it(counts, demand))
		return unknown;

	limit.bound_load = rivals[limit.bound] / cycles;
	if (limit.bound >= BOUND_MEMORY)
		limit.bound_load /= WAIT_WEIGHT;
	if (!isnan(stalls.value)) {
		limit.dram_share = wait_on(&waits, BOUND_DRAM) / cycles;
		find_stall(&limit, &waits, cycles, margin);
	}
	return limit;
}

struct value bound_value(enum bound bound)
{
	return value_word(names[bound].id, names[bound].label);
}

const char *bound_in_words(enum bound bound)
{
	return names[bound].words;
}

const char *stall_name(enum stall stall)
{
	static const char *const words[NUM_STALLS] = {
		[STALL_NONE] = "none",
		[STALL_INPUT] = "input",
		[STALL_WEIGHTS] = "weights",
		[STALL_OUTPUT] = "output",
	};

	return words[stall];
}

static struct value estimated(struct value value, bool uncertain)
{
	if (value_is_known(value))
		value.quality = uncertain ? QUALITY_UNCERTAIN : QUALITY_ESTIMATE;
	return value;
}

struct value limit_bound(const struct limit *limit)
{
	return estimated(bound_value(limit->bound), limit->uncertain_bound);
}

struct value limit_stall(const struct limit *limit)
{
	return estimated(value_word(stall_name(limit->stall), stall_name(limit->stall)),
			 limit->uncertain_stall);
}
