// SPDX-License-Identifier: MIT
/*
 * Two things steer Vela's scheduler: the size of its cache, and the speed that it
 * assumes of DRAM. Neither has a steady effect, so this tries a coarse grid of both,
 * and then the sizes beside the best.
 */
#include "search.h"

#include <inttypes.h>

#include "cli/alloc.h"
#include "measure/child.h"

/* Cache sizes are in these parts of the SRAM. */
#define PARTS 16
#define COARSE_STEP 2
#define LEAST_PARTS 4
#define ALIGNMENT 16

static const struct dram_plan slow_dram = { "Slow", 0.5 }, fast_dram = { "Fast", 3.2 };

static uint64_t cache_bytes(const struct search *search, unsigned int parts)
{
	return search->usual.cache_bytes * parts / PARTS / ALIGNMENT * ALIGNMENT;
}

static uint64_t sram_used(const struct ethosu_mon_model *model)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < model->num_streams; i++)
		bytes = MAX(bytes, model->streams[i]->region_size[REGION_FAST_SCRATCH]);
	return bytes;
}

static bool was_made_before(const struct search *search, const struct ethosu_mon_model *model)
{
	for (size_t i = 0; i < search->count; i++) {
		struct byte_span other = search->tried[i].model->file;

		if (other.size == model->file.size &&
		    !memcmp(other.data, model->file.data, other.size))
			return true;
	}
	return false;
}

static char *describe(const struct vela_options *options, const struct dram_plan *plan)
{
	if (options->for_size)
		return text_printf("--optimise Size");
	return text_printf("cache %" PRIu64 "%s%s", options->cache_bytes,
			   plan ? ", DRAM plan " : "", plan ? plan->name : "");
}

/* Takes over the build's path and command. Returns what to say of it; free that. */
static char *keep(struct search *search, struct vela_build *made, const char *label)
{
	struct timed_build *build = &search->builds[search->count];

	*build = untimed_build(made->path, search->count);
	build->command = made->command;
	build->label = text_printf("%s: %s%s", basename(made->folder), label,
				   search->count ? "" : " (default)");
	build->sram_bytes = value_count(UNIT_BYTES, sram_used(search->tried[search->count].model));
	made->path = made->command = NULL;
	search->count++;

	if (!search->measuring)
		return text_printf("made");
	if (time_build(build, search->measuring))
		return text_printf("%s", build->problem);
	return text_printf(
		"%s", format_value(value_is_known(build->ns) ? build->ns : build->cycles).text);
}

/* Returns the SRAM that the build uses, or all that it could if that is not known. */
static uint64_t try_build(struct search *search, unsigned int parts, const struct dram_plan *plan,
			  bool for_size)
{
	struct vela_options options = search->usual;
	struct ethosu_mon_model *model = NULL;
	struct vela_build made = { 0 };
	struct ethosu_mon_error error;
	char *label, *outcome;
	uint64_t used;

	options.cache_bytes = used = parts == PARTS ? options.cache_bytes :
						      cache_bytes(search, parts);
	options.for_size = for_size;
	if (search->num_made == MAX_BUILDS || child_was_signalled())
		return 0;
	search->num_made++;
	label = describe(&options, plan);

	if (vela_make_build(&search->vela, options, plan, &made)) {
		outcome = text_printf("Vela failed");
	} else if (ethosu_mon_model_open(made.path, &model, &error)) {
		outcome = text_printf("%s", error.message);
	} else if ((used = sram_used(model)) > search->usual.cache_bytes ||
		   was_made_before(search, model)) {
		outcome = text_printf("%s", used > search->usual.cache_bytes ?
						    "it does not fit in the SRAM" :
						    "the same as an earlier build");
		ethosu_mon_model_close(model);
		vela_remove_build(&made);
	} else {
		search->tried[search->count] = (struct tried){ model, plan, for_size ? 0 : parts };
		outcome = keep(search, &made, label);
	}
	print_note("Build %u of at most %d, %s: %s", search->num_made, MAX_BUILDS, label, outcome);
	free(outcome);
	free(label);
	vela_build_free(&made);
	return used;
}

/* A smaller cache gives the same build as long as it holds all that the last one used. */
static void try_smaller_caches(struct search *search, const struct dram_plan *plan, uint64_t used)
{
	for (unsigned int parts = PARTS - COARSE_STEP; parts >= LEAST_PARTS; parts -= COARSE_STEP)
		if (cache_bytes(search, parts) < used)
			used = try_build(search, parts, plan, false);
}

static void try_beside_best(struct search *search)
{
	size_t best = 0;
	struct tried tried;

	for (size_t i = 1; i < search->count; i++)
		if (search->builds[i].cycles.number < search->builds[best].cycles.number)
			best = i;
	tried = search->tried[best];
	if (tried.parts && tried.parts < PARTS)
		try_build(search, tried.parts + 1, tried.plan, false);
	if (tried.parts && cache_bytes(search, tried.parts - 1) < sram_used(tried.model))
		try_build(search, tried.parts - 1, tried.plan, false);
}

int search_run(struct search *search)
{
	uint64_t used = try_build(search, PARTS, NULL, false);

	if (!search->count || search->builds[0].problem)
		return failure("there is nothing to tune, as the default build cannot be used");
	try_smaller_caches(search, NULL, used);
	try_smaller_caches(search, &slow_dram, try_build(search, PARTS, &slow_dram, false));
	try_smaller_caches(search, &fast_dram, try_build(search, PARTS, &fast_dram, false));
	try_build(search, PARTS, NULL, true);
	if (search->measuring)
		try_beside_best(search);
	return 0;
}

void search_free(struct search *search)
{
	for (size_t i = 0; i < search->count; i++)
		ethosu_mon_model_close(search->tried[i].model);
	free_builds(search->builds, search->count);
}
