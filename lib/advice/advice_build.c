// SPDX-License-Identifier: MIT
/* Rules about Vela's options. Each finds one reason why data that could be in SRAM is in DRAM. */
#include "advice_rule.h"
#include "array.h"
#include "layers/bound/peak_rates.h"
#include "layers/counts.h"
#include "units.h"

/* With more than this share of the SRAM in use, the rest would gain little. */
#define NEARLY_FULL 0.8

static double kib(uint64_t bytes)
{
	return ceil((double)bytes / 1024);
}

/* Thin stripes leave the array part empty and decode weights again, so those counts may fall too. */
static double needed_compute_cycles(const struct evidence *evidence,
				    const struct profile_layer *layer)
{
	double cycles = 0;

	for (size_t i = 0; i < layer->num_ops; i++) {
		double rate = array_mac_rate(&evidence->profile->recording.source,
					     operation_of(layer->ops[i]->decoded));

		if (rate > 0)
			cycles += layer->ops[i]->cost.macs / rate;
	}
	return fmax(cycles, role_estimate(evidence->profile, &layer->cost, ROLE_OUTPUT_ACTIVE).value);
}

/* The DRAM time that is left when SRAM takes all that it can. */
static double needed_dram_cycles(const struct evidence *evidence, size_t layer, double *copies)
{
	const struct layer_flow *flow = &evidence->flows[layer];
	double rate = evidence->busy_rate[weights_port(evidence)];

	if (!(rate > 0))
		rate = usual_config_rate(evidence->profile);
	*copies = flow->copied_weights / rate;
	return (flow->weights + flow->inputs) / rate;
}

double saving_from_sram(const struct evidence *evidence, const struct profile_layer *layer)
{
	const struct layer_flow *flow = &evidence->flows[layer->index];
	double dram, copies, before = 0, unused;

	if (!(flow->spills + flow->weights_for_stripes + flow->weights_for_blocks > 0))
		return 0;
	/* Its weights can be copied while the layer before it has no need of DRAM. */
	if (layer->index)
		before = needed_compute_cycles(evidence, layer - 1) -
			 needed_dram_cycles(evidence, layer->index - 1, &unused);
	dram = needed_dram_cycles(evidence, layer->index, &copies);
	dram -= fmin(fmax(before, 0), copies);
	return layer->cost.cycles.value - fmax(needed_compute_cycles(evidence, layer), dram);
}

static bool built_by_vela(const struct evidence *evidence)
{
	return evidence->facts->kind == MODEL_VELA || evidence->facts->kind == MODEL_EXECUTORCH;
}

/* With no summary, a build that has no fast scratch is taken to be in another mode. */
static bool is_dedicated_sram(const struct evidence *evidence)
{
	enum memory_mode mode = evidence->facts->build.memory_mode;

	return mode ? mode == MEMORY_MODE_DEDICATED_SRAM :
		      evidence->profile->memory.fast_scratch_bytes > 0;
}

/* What Vela was allowed and the board has; 0 if either is not known. */
static uint64_t usable_sram(const struct evidence *evidence)
{
	const struct build *build = &evidence->facts->build;
	uint64_t board = evidence->profile->memory.sram_bytes;

	if (!build->arena_cache_bytes && build->optimise == OPTIMISE_SIZE)
		return board;
	return board ? MIN(build->arena_cache_bytes, board) : 0;
}

bool overflows_sram(const struct evidence *evidence)
{
	return fast_scratch_overflows(&evidence->profile->memory);
}

bool leaves_sram_unused(const struct evidence *evidence)
{
	return evidence->facts->kind != MODEL_PLAIN && !is_dedicated_sram(evidence) &&
	       (built_by_vela(evidence) || evidence->profile->network->model_name);
}

bool mesa_leaves_sram_unused(const struct evidence *evidence)
{
	return evidence->facts->kind == MODEL_PLAIN;
}

/* Vela's summary does not name this option. But only it makes Vela spill or stripe what would fit. */
bool was_built_for_size(const struct evidence *evidence)
{
	const struct profile *profile = evidence->profile;
	double usable = (double)usable_sram(evidence), saving = 0;
	double used = (double)profile->memory.fast_scratch_bytes;

	if (!built_by_vela(evidence) || !is_dedicated_sram(evidence) || overflows_sram(evidence))
		return false;
	if (evidence->facts->build.optimise)
		return evidence->facts->build.optimise == OPTIMISE_SIZE;
	if (!(used < NEARLY_FULL * usable))
		return false;

	for (size_t i = 0; i < profile->num_layers; i++) {
		const struct layer_flow *flow = &evidence->flows[i];
		const struct shape *shape = &profile->layers[i].layer->shape;
		double output = (double)shape->height * shape->width * shape->depth;

		if ((flow->spills > 0 || flow->weights_for_stripes > 0) &&
		    used + fmax(output, flow->largest_spill) <= usable)
			saving += fmax(saving_from_sram(evidence, &profile->layers[i]), 0);
	}
	return saving >= WORTH_SAYING * profile->total.cycles.value;
}

bool has_small_cache(const struct evidence *evidence)
{
	const struct memory_map *memory = &evidence->profile->memory;
	uint64_t allowed = evidence->facts->build.arena_cache_bytes ?: memory->fast_scratch_bytes;

	return built_by_vela(evidence) && is_dedicated_sram(evidence) &&
	       (double)allowed < NEARLY_FULL * (double)memory->sram_bytes &&
	       !was_built_for_size(evidence);
}

static void put_traffic(FILE *out, const struct evidence *evidence)
{
	const struct profile *profile = evidence->profile;
	double measured = measured_bytes(profile, MEMORY_DRAM), needed = 0;

	for (size_t i = 0; i < profile->num_layers; i++)
		needed += evidence->flows[i].weights + evidence->flows[i].inputs;
	if (measured > needed)
		fprintf(out,
			" Each frame moves %s through DRAM, and only %s of that are weights and inputs.",
			format_bytes(measured).text, format_bytes(needed).text);
}

void explain_overflow(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	const struct memory_map *memory = &evidence->profile->memory;

	(void)item;
	fprintf(out,
		"The model's fast scratch does not fit: it needs %.0f KiB of SRAM, and the board has "
		"%.0f KiB.",
		kib(memory->fast_scratch_bytes), kib(memory->sram_bytes));
	if (evidence->profile->recording.source.flags & SOURCE_OWN_WORKLOAD)
		fputs(" For this profile it was put in DRAM. The driver may refuse an application "
		      "that asks for so much SRAM.",
		      out);
	fprintf(out, " Build it with --arena-cache-size %llu.",
		(unsigned long long)memory->sram_bytes);
}

void explain_memory_mode(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	const struct profile *profile = evidence->profile;
	const char *mode = evidence->facts->build.memory_mode_name;
	double measured = measured_bytes(profile, MEMORY_DRAM);
	double planned = planned_bytes(profile, MEMORY_DRAM);

	(void)item;
	if (mode)
		fprintf(out, "The model was built with --memory-mode %.64s.", mode);
	else
		fputs("The model has no fast scratch.", out);
	fputs(" Under Linux only Dedicated_Sram puts feature maps in SRAM, so these are in DRAM.",
	      out);
	if (measured > planned)
		fprintf(out,
			" Vela planned %s of traffic outside SRAM for a frame, but %s was measured.",
			format_bytes(planned).text, format_bytes(measured).text);
	else
		put_traffic(out, evidence);
	fputs(" Build it with --memory-mode Dedicated_Sram.", out);
}

void explain_mesa(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	(void)item;
	fputs("Mesa keeps feature maps in DRAM.", out);
	put_traffic(out, evidence);
	fputs(" Vela can keep them in SRAM. Its output needs Arm's delegate in place of Mesa's.",
	      out);
}

void explain_optimise(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	(void)item;
	if (evidence->facts->build.optimise)
		fputs("The model was built with --optimise Size.", out);
	else
		fprintf(out,
			"The model uses %.0f KiB of the %.0f KiB of SRAM that it could use. Yet its layers "
			"run in stripes or through DRAM, as they do after --optimise Size.",
			kib(evidence->profile->memory.fast_scratch_bytes),
			kib(usable_sram(evidence)));
	put_traffic(out, evidence);
	fputs(" Build it with --optimise Performance.", out);
}

void explain_small_cache(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	const struct memory_map *memory = &evidence->profile->memory;
	uint64_t allowed = evidence->facts->build.arena_cache_bytes;

	(void)item;
	fprintf(out, "The model %s %.0f KiB of SRAM, but the board has %.0f KiB.",
		allowed ? "was built for" : "uses", kib(allowed ?: memory->fast_scratch_bytes),
		kib(memory->sram_bytes));
	put_traffic(out, evidence);
	fprintf(out, " Build it with --arena-cache-size %llu%s.",
		(unsigned long long)memory->sram_bytes,
		allowed ?
			"" :
			" and --optimise Performance. Vela's summary file would show which of the "
			"two it lacks");
}
