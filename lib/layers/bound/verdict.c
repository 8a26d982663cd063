// SPDX-License-Identifier: MIT
#include "verdict.h"

#include "array.h"
#include "peak_rates.h"
#include "text_stream.h"
#include "units.h"

/* One bound is the verdict if it holds for this much of the time. Otherwise it is "mixed". */
#define MAIN_BOUND_SHARE 0.6
#define LEAST_SHARE_NAMED 0.1
#define MOST_PARTS_NAMED 3
/* The widest margins, as shares of the NPU's time, that allow a ranking and a verdict. */
#define RANKING_MARGIN 0.02
#define VERDICT_MARGIN 0.05
/* With fewer samples, their spread says too little about the margins. */
#define MIN_SAMPLES 30
/* The widest margin of many shrinks unevenly, so ask for more frames than the mean needs. */
#define FRAMES_TO_SPARE 2.5
#define CPU_BOUND_SHARE 0.5
/* The rate of a shorter layer is too rough to stand for the DRAM's. */
#define MIN_RATE_SHARE 0.02

/* How many times too wide the margins of the layers' times are. */
static double time_shortfall(const struct verdict_input *input)
{
	double widest = 0;

	for (size_t i = 0; i < input->num_layers; i++)
		widest = fmax(widest, input->layers[i].share_margin);
	widest /= RANKING_MARGIN;
	/* Counted cycles sharpen with each sample, and a tally of samples with its root. */
	if (!input->counted_cycles)
		widest *= widest;
	return input->traced ? widest : fmax(widest, MIN_SAMPLES / (double)MAX(input->samples, 1));
}

/* The same for the counts that the bounds rest on. It is 0 if none were counted. */
static double count_shortfall(const struct verdict_input *input)
{
	double widest = 0, counted = 0;

	for (enum role role = 0; role < NUM_ROLES; role++)
		counted += !isnan(input->total.of[role].value);
	/* Some have not had their turn, and each turn will get only its part of the samples. */
	if (input->all_roles_asked && counted > 0 && counted < NUM_ROLES)
		return fmax(time_shortfall(input) * RANKING_MARGIN / VERDICT_MARGIN, 1) *
		       NUM_ROLES / counted;

	for (size_t i = 0; i < input->num_layers; i++)
		for (enum role role = ROLE_MAC_ACTIVE; role < ROLE_READ_BEATS; role++)
			widest = fmax(widest, margin_of(input->layers[i].counts.of[role]));
	return widest / (VERDICT_MARGIN * input->total.cycles.value);
}

/* Rounded up to two digits, as it is only an estimate. */
static uint64_t frames_for(const struct verdict_input *input, double shortfall)
{
	double frames =
		ceil((double)MAX(input->frames, 1) * (fmin(shortfall, 1e6) * FRAMES_TO_SPARE - 1));
	double step = pow(10, fmax(floor(log10(frames)) - 1, 0));

	return (uint64_t)(ceil(frames / step) * step);
}

static void rank_layers(struct verdict *verdict, const struct verdict_input *input)
{
	for (size_t i = 0; i < input->num_layers; i++) {
		double share = input->layers[i].share;
		size_t place = verdict->num_costliest;

		if (!(share > 0))
			continue;
		for (; place && input->layers[verdict->costliest[place - 1]].share < share; place--)
			if (place < NUM_COSTLIEST)
				verdict->costliest[place] = verdict->costliest[place - 1];
		if (place < NUM_COSTLIEST)
			verdict->costliest[place] = i;
		verdict->num_costliest = MIN(verdict->num_costliest + 1, NUM_COSTLIEST);
	}
}

static void sum_shares(struct verdict *verdict, const struct verdict_input *input)
{
	double by_stall[NUM_BOUNDS][NUM_STALLS] = { 0 };

	for (size_t i = 0; i < input->num_layers; i++) {
		const struct limit *limit = &input->layers[i].limit;
		double share = fmax(input->layers[i].share, 0);

		verdict->time_share[limit->bound] += share;
		by_stall[limit->bound][limit->stall] += share;
	}
	for (enum bound bound = BOUND_MEMORY; is_memory_bound(bound); bound++)
		for (enum stall stall = STALL_INPUT; stall < NUM_STALLS; stall++)
			if (by_stall[bound][stall] > verdict->time_share[bound] / 2)
				verdict->stall[bound] = stall;
}

static void find_npu_bound(struct verdict *verdict)
{
	const double *shares = verdict->time_share;

	if (shares[BOUND_UNKNOWN] > 1 - MAIN_BOUND_SHARE)
		return;
	for (enum bound bound = BOUND_MAC; bound <= BOUND_LATENCY; bound++) {
		size_t place = verdict->num_parts;

		if (!(shares[bound] > 0))
			continue;
		for (; place && shares[verdict->parts[place - 1]] < shares[bound]; place--)
			verdict->parts[place] = verdict->parts[place - 1];
		verdict->parts[place] = bound;
		verdict->num_parts++;
	}
	if (verdict->num_parts)
		verdict->npu_bound = shares[verdict->parts[0]] >= MAIN_BOUND_SHARE ?
					     verdict->parts[0] :
					     BOUND_MIXED;
}

/* The least that a layer surely got, through the ports that reach only DRAM. */
static double dram_rate_of(const struct judged_layer *layer, const struct memory_map *map)
{
	const struct role_counts *counts = &layer->counts;
	struct estimate beats = { 0, 0 };

	for (unsigned int port = 0; port < NUM_PORTS; port++)
		if (map->behind[port] == MEMORY_DRAM)
			beats = estimate_sum(beats,
					     estimate_sum(counts->of[ROLE_READ_BEATS + port],
							  counts->of[ROLE_WRITE_BEATS + port]));
	return (beats.value - margin_of(beats)) * map->bytes_per_beat /
	       (counts->cycles.value + margin_of(counts->cycles));
}

static double find_dram_limit(const struct verdict_input *input)
{
	double rate = usual_dram_rate(input->npu);

	for (size_t i = 0; i < input->num_layers; i++)
		if (input->layers[i].share > MIN_RATE_SHARE)
			rate = fmax(rate, dram_rate_of(&input->layers[i], input->map));
	return rate;
}

static void describe_parts(FILE *out, const struct verdict *verdict)
{
	size_t count = 1;

	while (count < MIN(verdict->num_parts, MOST_PARTS_NAMED) &&
	       verdict->time_share[verdict->parts[count]] >= LEAST_SHARE_NAMED)
		count++;
	for (size_t i = 0; i < count; i++) {
		enum bound bound = verdict->parts[i];

		fprintf(out, "%s that wait for %s",
			!i	       ? " Layers" :
			i + 1 == count ? ", and those" :
					 ", those",
			bound_in_words(bound));
		if (verdict->stall[bound])
			fprintf(out, " (most for their %s)", stall_name(verdict->stall[bound]));
		fprintf(out, i ? " %.0f%%" : " take %.0f%% of its time",
			100 * verdict->time_share[bound]);
	}
	fputc('.', out);
}

static void describe_npu(FILE *out, const struct verdict *verdict,
			 const struct verdict_input *input)
{
	if (input->all_on_cpu) {
		fputs("No operator of this model runs on the NPU.", out);
	} else if (!input->num_layers) {
		fputs("There is no verdict on the NPU, because its layers are not known.", out);
	} else if (verdict->frames_needed) {
		fprintf(out, "There are too few samples to %s. Record for longer: about %s.",
			verdict->ranked ? "say what limits the NPU" : "rank the layers",
			format_counted(verdict->frames_needed, "more frame").text);
	} else if (verdict->npu_bound == BOUND_UNKNOWN) {
		fputs("There is no verdict on the NPU. That needs exact counts of the default events.",
		      out);
	} else if (verdict->npu_bound == BOUND_MIXED) {
		fputs("The NPU's limits are mixed.", out);
		describe_parts(out, verdict);
	} else {
		fprintf(out, "The NPU is bound by %s.", bound_in_words(verdict->npu_bound));
		describe_parts(out, verdict);
	}
}

static int write_verdict(struct verdict *verdict, const struct verdict_input *input)
{
	size_t size;
	FILE *out = open_memstream(&verdict->text, &size);

	if (!out)
		return -ENOMEM;
	if (verdict->bound == BOUND_CPU && !input->all_on_cpu)
		fprintf(out, "A frame is bound by the CPU, which takes %.0f%% of its time. ",
			100 * input->cpu_share);
	describe_npu(out, verdict, input);
	return text_close(out, &verdict->text);
}

int verdict_reach(struct verdict *verdict, const struct verdict_input *input)
{
	double shortfall = input->num_layers ? time_shortfall(input) : 0;

	*verdict = (struct verdict){ .ranked = input->num_layers && shortfall <= 1,
				     .dram_bytes_per_cycle = find_dram_limit(input) };
	if (verdict->ranked)
		rank_layers(verdict, input);
	if (input->num_layers)
		shortfall = fmax(shortfall, count_shortfall(input));
	if (shortfall > 1) {
		verdict->frames_needed = frames_for(input, shortfall);
	} else {
		sum_shares(verdict, input);
		find_npu_bound(verdict);
	}
	verdict->bound = input->all_on_cpu || input->cpu_share > CPU_BOUND_SHARE ?
				 BOUND_CPU :
				 verdict->npu_bound;
	return write_verdict(verdict, input);
}

void verdict_free(struct verdict *verdict)
{
	free(verdict->text);
}
