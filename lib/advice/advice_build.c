// SPDX-License-Identifier: MIT
/* Rules about Vela's options. Each finds one reason why data that could be in SRAM is in DRAM. */
#include <inttypes.h>
#include <limits.h>

#include "advice_rule.h"
#include "array.h"
#include "stack/stack.h"
#include "units.h"
#include "vela_options.h"

/* --optimise Performance uses more than this share of its cache before it gives anything up. */
#define NEARLY_FULL 0.8
/* A cache that is only a little smaller than the SRAM is often faster. */
#define SMALL_CACHE 0.5
/*
 * A layer that uses DRAM also holds up the copies for the next, and each stripe starts with
 * empty pipelines. Both figures are from the virtual board.
 */
#define WITH_NEIGHBOURS 1.3
#define STRIPE_CYCLES 700
#define MOST_OF_LARGE_MAPS 0.25

static double kib(uint64_t bytes)
{
	return ceil((double)bytes / 1024);
}

static double avoidable_bytes(const struct layer_flow *flow)
{
	return flow->spills + flow->weights_again;
}

double wait_for_spills(const struct evidence *evidence, const struct profile_layer *layer)
{
	const struct layer_flow *flow = &evidence->flows[layer->index];
	double avoidable = avoidable_bytes(flow);

	return layer->cost.cycles.value * layer->cost.limit.dram_share * avoidable /
	       (avoidable + flow->weights + flow->ends);
}

double saving_from_sram(const struct evidence *evidence, const struct profile_layer *layer)
{
	double saving = WITH_NEIGHBOURS * wait_for_spills(evidence, layer);

	if (evidence->flows[layer->index].in_stripes)
		saving = fmax(saving, 0) + STRIPE_CYCLES * ((double)layer->num_ops - 1);
	return saving > 0 ? fmin(saving, layer->cost.cycles.value) : 0;
}

/* Vela can keep larger feature maps in SRAM only in stripes, and only Vela knows which. */
bool feature_maps_would_fit(const struct evidence *evidence)
{
	double all = 0, of_large = 0;

	for (size_t i = 0; i < evidence->breakdown->num_layers; i++) {
		const struct profile_layer *layer = &evidence->breakdown->layers[i];
		const struct shape *shape = &layer->layer->shape;
		double saving = saving_from_sram(evidence, layer);

		all += saving;
		if (2.0 * shape->height * shape->width * shape->depth >
		    (double)evidence->profile->memory.sram_bytes)
			of_large += saving;
	}
	return of_large < MOST_OF_LARGE_MAPS * all;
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

static bool is_cached_by_vela(const struct evidence *evidence)
{
	return built_by_vela(evidence) && is_dedicated_sram(evidence) &&
	       !overflows_sram(evidence) && !evidence->profile->memory.sram_is_slow;
}

/* What Vela was allowed to use. If it is not known, that is taken to be what it did use. */
static uint64_t allowed_sram(const struct evidence *evidence)
{
	const struct build *build = &evidence->facts->build;

	if (build->has_plan || build->arena_cache_bytes)
		return build->arena_cache_bytes;
	return evidence->profile->memory.fast_scratch_bytes;
}

bool overflows_sram(const struct evidence *evidence)
{
	return fast_scratch_overflows(&evidence->profile->memory);
}

bool leaves_sram_unused(const struct evidence *evidence)
{
	return evidence->facts->kind != MODEL_PLAIN && !is_dedicated_sram(evidence) &&
	       !evidence->profile->memory.sram_is_slow &&
	       (built_by_vela(evidence) || evidence->breakdown->network->model_name);
}

/* Where the driver counts, its delegate has given the plain model to Vela. */
bool is_built_by_mesa(const struct evidence *evidence)
{
	const struct stack *stack = ethosu_stack_of_owner(evidence->breakdown->npu->owner ?: "");

	return evidence->facts->kind == MODEL_PLAIN && !(stack && stack->counting);
}

static bool has_stripes(const struct evidence *evidence)
{
	for (size_t i = 0; i < evidence->breakdown->num_layers; i++)
		if (evidence->flows[i].in_stripes)
			return true;
	return false;
}

/* Vela's summary does not name this option. Only it cuts layers into stripes with SRAM to spare. */
bool was_built_for_size(const struct evidence *evidence)
{
	const struct memory_map *memory = &evidence->profile->memory;
	uint64_t usable = MIN(allowed_sram(evidence), memory->sram_bytes);

	/* In the newer compiler it often changes nothing, and can even be faster. */
	if (!is_cached_by_vela(evidence) || !evidence->facts->build.old_compiler)
		return false;
	if (!((double)memory->fast_scratch_bytes < NEARLY_FULL * (double)usable))
		return false;
	return has_stripes(evidence);
}

bool has_small_cache(const struct evidence *evidence)
{
	return is_cached_by_vela(evidence) && !was_built_for_size(evidence) &&
	       (double)allowed_sram(evidence) <=
		       SMALL_CACHE * (double)evidence->profile->memory.sram_bytes;
}

bool fills_sram(const struct evidence *evidence)
{
	return evidence->facts->kind == MODEL_VELA && is_cached_by_vela(evidence) &&
	       !was_built_for_size(evidence) && !has_small_cache(evidence) &&
	       (double)evidence->profile->memory.fast_scratch_bytes >
		       SMALL_CACHE * (double)evidence->profile->memory.sram_bytes;
}

static void put_traffic(FILE *out, const struct evidence *evidence)
{
	double measured = evidence->breakdown->total.memory_bytes[MEMORY_DRAM], needed = 0;

	for (size_t i = 0; i < evidence->breakdown->num_layers; i++)
		needed += evidence->flows[i].weights + evidence->flows[i].ends;
	if (measured > needed)
		fprintf(out, " Each frame moves %s through DRAM, and needs to move only %s.",
			format_bytes(measured).text, format_bytes(needed).text);
}

void explain_overflow(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	const struct memory_map *memory = &evidence->profile->memory;

	(void)item;
	fprintf(out,
		"The model does not fit: it needs %.0f KiB of SRAM, and the board has %.0f KiB, so "
		"the driver may refuse it.",
		kib(memory->fast_scratch_bytes), kib(memory->sram_bytes));
	if (evidence->breakdown->npu->flags & SOURCE_OWN_WORKLOAD)
		fputs(" For this profile, that data was put in DRAM.", out);
	fprintf(out, " Build it with --arena-cache-size %" PRIu64 ".", memory->sram_bytes);
}

void explain_memory_mode(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	(void)item;
	fputs("The model uses no SRAM, since under Linux only that mode does.", out);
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
	fprintf(out,
		"The model uses only %.0f KiB of SRAM and runs in thin stripes, as after --optimise Size.",
		kib(evidence->profile->memory.fast_scratch_bytes));
	put_traffic(out, evidence);
	fputs(" Build it with --optimise Performance.", out);
}

void explain_small_cache(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	const struct memory_map *memory = &evidence->profile->memory;
	const struct build *build = &evidence->facts->build;
	bool known = build->has_plan || build->arena_cache_bytes;

	(void)item;
	fprintf(out, "The model %s %.0f KiB of SRAM, but the board has %.0f KiB.",
		known ? "was built for" : "uses", kib(allowed_sram(evidence)),
		kib(memory->sram_bytes));
	put_traffic(out, evidence);
	fprintf(out, " Build it with --arena-cache-size %" PRIu64 "%s.", memory->sram_bytes,
		known ? "" : " and --optimise Performance");
}

void explain_tuning(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	fprintf(out, "Layers that pass data through DRAM take %.0f%% of the NPU's time.",
		percent_of_layers(evidence, item));
	put_traffic(out, evidence);
	fputs(" Another --arena-cache-size may give a better schedule, and `ethosu-mon tune` "
	      "measures that.",
	      out);
	if (!has_stripes(evidence))
		fputs(" If you build with --optimise Size, try Performance first.", out);
}

/* Vela names its output after its input. Returns false if the input's name cannot be told. */
static bool find_source(const struct evidence *evidence, char source[PATH_MAX])
{
	static const char ending[] = "_vela.tflite";
	const char *name = evidence->breakdown->network->model_name ?: "";
	const char *folder = *name == '-' ? "./" : "";
	int stem = (int)strnlen(name, NAME_MAX) - (int)strlen(ending);

	if (evidence->facts->kind == MODEL_PLAIN)
		return snprintf(source, PATH_MAX, "%s%s", folder, name) > 0;
	return stem > 0 && !strcmp(name + stem, ending) &&
	       snprintf(source, PATH_MAX, "%s%.*s.tflite", folder, stem, name) > 0;
}

void put_tune_command(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	char source[PATH_MAX];

	(void)item;
	if (!find_source(evidence, source))
		return;
	fputs("ethosu-mon tune ", out);
	put_shell_word(out, source);
}

/* It keeps what it can of the build, so that only one thing changes. */
static struct vela_options better_options(const struct evidence *evidence)
{
	const struct recording_source *npu = evidence->breakdown->npu;
	const struct build *build = &evidence->facts->build;
	struct vela_options options = usual_vela_options(npu->product, npu->macs_per_cycle,
							 npu->sram_bytes, build->old_compiler);
	/* Arm's delegate for the mainline driver needs both. */
	bool for_arm_delegate = evidence->facts->kind == MODEL_PLAIN;

	if (options.system_config && is_arms_dram_config(npu->product, build->system_config ?: ""))
		options.system_config = build->system_config;
	options.cop2 = build->cop2 || for_arm_delegate;
	options.separate_io_regions = build->separate_io_regions || for_arm_delegate;
	return options;
}

static void put_compile_spec(FILE *out, const struct vela_options *options)
{
	fprintf(out,
		"EthosUCompileSpec(\"ethos-%s-%u\", config_ini=\"%s\", system_config=\"%s\", "
		"memory_mode=\"Dedicated_Sram\", extra_flags=[\"--arena-cache-size=%" PRIu64 "\", "
		"\"--optimise=Performance\"%s%s])",
		options->product, options->macs_per_cycle, options->config_file,
		options->system_config, options->cache_bytes,
		options->cop2 ? ", \"--cop-format=COP2\"" : "",
		options->separate_io_regions ? ", \"--separate-io-regions\"" : "");
}

/* There is no command unless it can be run as it is. */
void put_vela_command(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	struct vela_options options = better_options(evidence);
	struct vela_words words;
	char source[PATH_MAX];

	(void)item;
	/* NXP's Vela 3 would not find the file. */
	if (!options.cache_bytes || (evidence->facts->build.old_compiler && options.config_file))
		return;
	if (evidence->facts->kind == MODEL_EXECUTORCH && options.config_file) {
		put_compile_spec(out, &options);
	} else if (find_source(evidence, source)) {
		fputs("vela ", out);
		put_shell_word(out, source);
		list_vela_words(&options, &words);
		for (const char **word = words.items; *word; word++) {
			fputc(' ', out);
			put_shell_word(out, *word);
		}
	}
}
