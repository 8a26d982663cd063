// SPDX-License-Identifier: MIT
#include "verdict.h"

#include "array.h"
#include "layers/counts.h"
#include "pmu/ports.h"
#include "text_stream.h"
#include "units.h"

/* One bound is the verdict if it holds for this much of the time. Otherwise it is "mixed". */
#define MAIN_BOUND_SHARE 0.6
#define LEAST_SHARE_NAMED 0.05
/* The widest margins, as shares of the NPU's time, that allow a ranking and a verdict. */
#define RANKING_MARGIN 0.02
#define VERDICT_MARGIN 0.05
/* The widest margin of many shrinks unevenly, so ask for more frames than the mean needs. */
#define FRAMES_TO_SPARE 2.5
#define CPU_BOUND_SHARE 0.5

static const struct {
	const char *id, *label, *phrase, *name;
} names[NUM_BOUNDS] = {
	[BOUND_MAC] = { "mac", "MAC", "the MAC array", "compute" },
	[BOUND_OUTPUT] = { "output", "output", "the output stage", "compute" },
	[BOUND_DECODER] = { "weight_decoding", "decoder", "the weight decoder", "weight_decoding" },
	[BOUND_LATENCY] = { "latency", "latency", "set-up and memory latency", "latency" },
	[BOUND_CPU] = { "cpu", "CPU", "the CPU", "cpu" },
	[BOUND_MIXED] = { "mixed", "mixed", "several units", NULL },
};

static bool is_port(enum bound bound)
{
	return bound >= BOUND_PORT && bound < BOUND_PORT + NUM_PORTS;
}

const char *bound_id(const struct profile *profile, enum bound bound)
{
	if (!is_port(bound))
		return names[bound].id;
	return memory_name(profile->memory.behind[bound - BOUND_PORT]) ?:
		       ethosu_port_name(profile->recording.source.product, bound - BOUND_PORT);
}

const char *bound_label(const struct profile *profile, enum bound bound)
{
	return is_port(bound) ? profile->memory.labels[bound - BOUND_PORT] : names[bound].label;
}

const char *bound_phrase(const struct profile *profile, enum bound bound)
{
	return is_port(bound) ? profile->memory.phrases[bound - BOUND_PORT] : names[bound].phrase;
}

const char *bound_name(const struct profile *profile, enum bound bound)
{
	const double *shares = profile->verdict.time_share;

	if (bound == BOUND_MIXED) {
		bound = profile->verdict.parts[0];
		if (shares[BOUND_MAC] + shares[BOUND_OUTPUT] >= shares[bound])
			bound = BOUND_MAC;
	}
	if (is_port(bound))
		return ethosu_port_name(profile->recording.source.product, bound - BOUND_PORT);
	return names[bound].name;
}

/* How many times too wide the margins of the layers' times are. */
static double time_shortfall(const struct profile *profile)
{
	double widest = 0;

	for (size_t i = 0; i < profile->num_layers; i++)
		widest = fmax(widest, profile->layers[i].cost.share_margin);
	widest /= RANKING_MARGIN;
	/* Counted cycles sharpen with each sample, and a tally of samples with its root. */
	return profile->counted_cycles ? widest : widest * widest;
}

/* The same for the units' busy cycles. It is 0 if none were counted. */
static double unit_shortfall(const struct profile *profile)
{
	double widest = 0, counted = 0;
	bool all_asked = true;

	for (enum role role = 0; role < NUM_ROLES; role++) {
		all_asked &= profile->role_events[role] >= 0;
		counted += !isnan(role_estimate(profile, &profile->total, role).value);
	}
	/* Some have not had their turn, and each turn will get only its part of the samples. */
	if (all_asked && counted > 0 && counted < NUM_ROLES)
		return fmax(time_shortfall(profile) * RANKING_MARGIN / VERDICT_MARGIN, 1) *
		       NUM_ROLES / counted;

	for (size_t i = 0; i < profile->num_layers; i++)
		for (enum bound unit = BOUND_MAC; unit < BOUND_LATENCY; unit++)
			widest = fmax(widest, margin_of(profile->layers[i].cost.busy[unit]));
	return widest / (VERDICT_MARGIN * profile->total.cycles.value);
}

/* Rounded up to two digits, as it is only an estimate. */
static uint64_t frames_for(const struct profile *profile, double shortfall)
{
	double frames = ceil((double)MAX(profile->inferences, 1) *
			     (fmin(shortfall, 1e6) * FRAMES_TO_SPARE - 1));
	double step = pow(10, fmax(floor(log10(frames)) - 1, 0));

	return (uint64_t)(ceil(frames / step) * step);
}

static void rank_layers(const struct profile *profile, struct verdict *verdict)
{
	for (size_t i = 0; i < profile->num_layers; i++) {
		double share = profile->layers[i].cost.share;
		size_t place = verdict->num_costliest;

		if (!(share > 0))
			continue;
		for (; place && profile->layers[verdict->costliest[place - 1]].cost.share < share;
		     place--)
			if (place < NUM_COSTLIEST)
				verdict->costliest[place] = verdict->costliest[place - 1];
		if (place < NUM_COSTLIEST)
			verdict->costliest[place] = i;
		verdict->num_costliest = MIN(verdict->num_costliest + 1, NUM_COSTLIEST);
	}
}

static void find_npu_bound(const struct profile *profile, struct verdict *verdict)
{
	double *shares = verdict->time_share;

	for (size_t i = 0; i < profile->num_layers; i++)
		shares[profile->layers[i].cost.bound] += fmax(profile->layers[i].cost.share, 0);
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

/* Of a frame. Time between frames is not in it: the application may be waiting for a camera. */
static double cpu_share(const struct profile *profile)
{
	if (profile->network->facts.num_cpu_operators && !profile->network->num_streams)
		return 1;
	return application_share(profile, FRAME_CPU);
}

static void describe_parts(FILE *out, const struct profile *profile)
{
	const struct verdict *verdict = &profile->verdict;
	size_t count = 1;

	while (count < verdict->num_parts &&
	       verdict->time_share[verdict->parts[count]] >= LEAST_SHARE_NAMED)
		count++;
	for (size_t i = 0; i < count; i++) {
		const char *phrase = bound_phrase(profile, verdict->parts[i]);
		double percent = 100 * verdict->time_share[verdict->parts[i]];

		if (!i)
			fprintf(out, " Layers that wait for %s take %.0f%% of the NPU's time",
				phrase, percent);
		else
			fprintf(out, "%s those that wait for %s %.0f%%",
				i + 1 == count ? ", and" : ",", phrase, percent);
	}
	fputc('.', out);
}

static void describe_npu(FILE *out, const struct profile *profile)
{
	const struct verdict *verdict = &profile->verdict;

	if (!profile->num_layers) {
		fputs(profile->network->facts.num_cpu_operators && !profile->network->num_streams ?
			      "No operator of this model runs on the NPU." :
			      "There is no verdict on the NPU, because its layers are not known.",
		      out);
	} else if (verdict->frames_needed) {
		fprintf(out, "There are too few samples to %s. Record for longer: about %s.",
			verdict->ranked ? "say what limits the NPU" : "rank the layers",
			format_counted(verdict->frames_needed, "more frame").text);
	} else if (verdict->npu_bound == BOUND_UNKNOWN) {
		fputs("There is no verdict on the NPU. That needs exact counts of the default events.",
		      out);
	} else if (verdict->npu_bound == BOUND_MIXED) {
		fputs("The NPU's limits are mixed.", out);
		describe_parts(out, profile);
	} else {
		fprintf(out, "The NPU is bound by %s.", bound_phrase(profile, verdict->npu_bound));
		describe_parts(out, profile);
	}
}

static int write_verdict(struct profile *profile)
{
	struct verdict *verdict = &profile->verdict;
	size_t size;
	FILE *out = open_memstream(&verdict->text, &size);

	if (!out)
		return -ENOMEM;
	if (verdict->bound == BOUND_CPU && profile->network->num_streams)
		fprintf(out, "A frame is bound by the CPU, which takes %.0f%% of its time. ",
			100 * cpu_share(profile));
	describe_npu(out, profile);
	return text_close(out, &verdict->text);
}

int profile_reach_verdict(struct profile *profile)
{
	struct verdict *verdict = &profile->verdict;
	double shortfall = time_shortfall(profile);

	verdict->ranked = profile->num_layers && shortfall <= 1;
	if (verdict->ranked)
		rank_layers(profile, verdict);
	if (profile->num_layers)
		shortfall = fmax(shortfall, unit_shortfall(profile));
	if (shortfall > 1)
		verdict->frames_needed = frames_for(profile, shortfall);
	else
		find_npu_bound(profile, verdict);
	verdict->bound = cpu_share(profile) > CPU_BOUND_SHARE ? BOUND_CPU : verdict->npu_bound;
	return write_verdict(profile);
}

void verdict_free(struct verdict *verdict)
{
	free(verdict->text);
}
