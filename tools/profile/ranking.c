// SPDX-License-Identifier: MIT
#include "ranking.h"

#include "cli/alloc.h"
#include "run.h"

/* A build's time needs no layers, so a few frames with few samples are enough. */
#define FRAMES 16
#define INTERVAL_NS (10 * NS_PER_MS)
/* The standard error of a median, over that of a mean. */
#define MEDIAN_ERROR 1.25
/* The DRAM's other users change a model's time by more than this from run to run. */
#define LEAST_GAIN 0.005

struct timed_build untimed_build(char *path, size_t place)
{
	return (struct timed_build){ .path = path,
				     .cycles = value_unknown(UNIT_CYCLES, NULL),
				     .ns = value_unknown(UNIT_NS, NULL),
				     .sram_bytes = value_unknown(UNIT_BYTES, NULL),
				     .cpu_operators = value_unknown(UNIT_COUNT, NULL),
				     .place = place };
}

static void take_figures(struct timed_build *build, const struct profile *profile)
{
	const struct breakdown *breakdown = &profile->breakdown;
	const struct model_facts *facts = &breakdown->network->facts;
	struct summary cycles = distribution_summarize(&profile->section->npu_cycles, 1);

	build->sram_bytes = value_count(UNIT_BYTES, facts->build.fast_scratch_bytes);
	build->cpu_operators = value_count(UNIT_COUNT, facts->num_cpu_operators);
	if (!breakdown->network->num_streams)
		build->problem = "no operator is on the NPU";
	else if (facts->build.fast_scratch_bytes > (breakdown->npu->sram_bytes ?: UINT64_MAX))
		build->problem = "it does not fit in the SRAM";
	else if (!cycles.count)
		build->problem = "no frame was counted whole";
	if (build->problem)
		return;
	build->cycles =
		value_estimate(UNIT_CYCLES, cycles.median,
			       2 * MEDIAN_ERROR * cycles.stddev / sqrt((double)cycles.count) +
				       cycles.quantile_error * cycles.median);
	build->ns = value_scaled(build->cycles, breakdown_ns(breakdown, 1), UNIT_NS);
}

int time_build(struct timed_build *build, const struct options *options)
{
	struct profiler *profiler = must_new(1, sizeof(*profiler));
	struct options *own = &profiler->recorder.options;
	struct profile profile = { 0 };
	bool refused = false;
	int ret;

	*own = *options;
	own->events = "npu_active";
	own->interval_ns = own->interval_ns ?: INTERVAL_NS;
	if (!options_set_length(own))
		own->inferences = FRAMES;

	ret = profiler_run(profiler, build->path, &refused);
	if (!ret)
		ret = profiler_read_back(profiler, &profile);
	if (ret || refused)
		build->problem = refused ? "the driver refuses it" : "it could not be run";
	else
		take_figures(build, &profile);
	profile_free(&profile);
	ret = recorder_close(&profiler->recorder, ret);
	free(profiler);
	return ret ?: build->problem ? EXIT_FAILURE : 0;
}

static int compare_builds(const void *left, const void *right)
{
	const struct timed_build *a = left, *b = right;
	double first = fmin(a->cycles.number, INFINITY), second = fmin(b->cycles.number, INFINITY);

	if (first != second)
		return first < second ? -1 : 1;
	return a->place < b->place ? -1 : 1;
}

void rank_builds(struct timed_build *builds, size_t count)
{
	qsort(builds, count, sizeof(*builds), compare_builds);
}

struct value build_gain(const struct timed_build *faster, const struct timed_build *slower)
{
	struct value gain =
		value_estimate(UNIT_SHARE, 1 - faster->cycles.number / slower->cycles.number,
			       faster == slower ?
				       0 :
				       hypot(faster->cycles.margin, slower->cycles.margin) /
					       slower->cycles.number);

	/* Its margin is given beside it, so a gain near 0 needs no mark. */
	if (gain.quality == QUALITY_UNCERTAIN)
		gain.quality = QUALITY_ESTIMATE;
	return gain;
}

bool is_clear_gain(struct value gain)
{
	return gain.number > gain.margin && gain.number >= LEAST_GAIN;
}

void put_builds(struct result *result, const struct timed_build *builds, size_t count,
		size_t max_rows)
{
	size_t rows = result_is_for_people(result) ? MIN(count, max_rows) : count;

	result_table(result, .key = "builds", .csv_columns = "path,cycles");
	for (const struct timed_build *build = builds; build < builds + rows; build++) {
		result_row(result);
		result_text(result, "path", build->path);
		result_put(result, NULL, "Build", value_text(build->label ?: build->path),
			   .is_name = true);
		result_put(result, "time_ns", "NPU time", build->ns, .is_whole = true);
		result_put(result, "cycles", "Cycles", build->cycles, .is_whole = true);
		result_put(result, "cycles_margin", "+/-",
			   value_exact(UNIT_CYCLES, build->cycles.margin), .is_whole = true);
		result_put(result, "slower_by", "Slower by",
			   value_exact(UNIT_SHARE,
				       build->cycles.number / builds->cycles.number - 1));
		result_put(result, "sram_bytes", "SRAM", build->sram_bytes);
		result_put(result, "cpu_operators", "On CPU", build->cpu_operators);
		result_put(result, "problem", "Problem", value_text(build->problem));
		if (build->command)
			result_text(result, "command", build->command);
		result_end(result);
	}
	result_end(result);
}

void free_builds(struct timed_build *builds, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		free(builds[i].path);
		free(builds[i].command);
		free(builds[i].label);
	}
}
