// SPDX-License-Identifier: MIT
#include "vela_build.h"

#include <ctype.h>
#include <math.h>

#include "array.h"
#include "error.h"
#include "vela_table.h"

#define KIB 1024.0
#define GIB (KIB * KIB * KIB)
/* With no limit, Vela writes the size of the NPU's address space. */
#define UNLIMITED_BYTES (1ULL << 32)

enum {
	SUMMARY_ACCELERATOR,
	SUMMARY_SYSTEM,
	SUMMARY_MODE,
	SUMMARY_WEIGHTS_IN,
	SUMMARY_FEATURES_IN,
	SUMMARY_CLOCK,
	SUMMARY_CACHE,
	SUMMARY_NPU_CYCLES,
	SUMMARY_TOTAL_CYCLES,
	SUMMARY_MEMORIES
};

enum {
	MEMORY_BANDWIDTH,
	MEMORY_USED,
	MEMORY_FEATURE_READS,
	MEMORY_FEATURE_WRITES,
	MEMORY_WEIGHT_READS,
	MEMORY_WEIGHT_WRITES,
	MEMORY_TOTAL,
	MEMORY_CYCLES,
	NUM_MEMORY_COLUMNS
};

#define NUMBER(name) { name, COLUMN_NUMBER, false }
#define MEMORY_COLUMNS(name)                                                                     \
	NUMBER(name "_bandwidth"), NUMBER(name "_memory_used"),                                  \
		NUMBER(name "_feature_map_read_bytes"), NUMBER(name "_feature_map_write_bytes"), \
		NUMBER(name "_weight_read_bytes"), NUMBER(name "_weight_write_bytes"),           \
		NUMBER(name "_total_bytes"), NUMBER("cycles_" name "_access")

static const struct column summary_columns[] = {
	{ "accelerator_configuration", COLUMN_TEXT, false },
	{ "system_config", COLUMN_TEXT, false },
	{ "memory_mode", COLUMN_TEXT, false },
	{ "weights_storage_area", COLUMN_TEXT, false },
	{ "feature_map_storage_area", COLUMN_TEXT, false },
	NUMBER("core_clock"),
	{ "arena_cache_size", COLUMN_NUMBER, true },
	NUMBER("cycles_npu"),
	NUMBER("cycles_total"),
	MEMORY_COLUMNS("sram"),
	MEMORY_COLUMNS("dram"),
	MEMORY_COLUMNS("on_chip_flash"),
	MEMORY_COLUMNS("off_chip_flash"),
};

static const char *const memory_names[NUM_PLAN_MEMORIES] = { "SRAM", "DRAM", "On-chip Flash",
							     "Off-chip Flash" };

static const char *const mode_names[] = {
	[MEMORY_MODE_SRAM_ONLY] = "Sram_Only",
	[MEMORY_MODE_SHARED_SRAM] = "Shared_Sram",
	[MEMORY_MODE_DEDICATED_SRAM] = "Dedicated_Sram",
};

static int replace_text(char **target, const char *text)
{
	free(*target);
	*target = *text ? strndup(text, FACTS_MAX_TEXT) : NULL;
	return *text && !*target ? -ENOMEM : 0;
}

static int take_option(struct build *build, const char *option, const char *value)
{
	if (!strcmp(option, "--system-config"))
		return replace_text(&build->system_config, value);
	if (!strcmp(option, "--memory-mode"))
		return replace_text(&build->memory_mode_name, value);
	if (!strcmp(option, "--arena-cache-size"))
		build->arena_cache_bytes = strtoull(value, NULL, 10);
	else if (!strcmp(option, "--optimise"))
		build->optimise = strcasecmp(value, "Size") ? OPTIMISE_PERFORMANCE : OPTIMISE_SIZE;
	return 0;
}

int build_read_flags(struct build *build, char *flags)
{
	const char *option = "", *word, *mode;

	if (!*flags)
		return 0;
	if (replace_text(&build->flags, flags))
		return -ENOMEM;
	build->optimise = OPTIMISE_PERFORMANCE;
	for (; (word = strtok_r(flags, " =", &flags)); option = word)
		if (take_option(build, option, word))
			return -ENOMEM;

	/* Arm's own file has names such as Dedicated_Sram_384KB. */
	mode = build->memory_mode_name ?: "";
	for (size_t i = MEMORY_MODE_SRAM_ONLY; i < ARRAY_SIZE(mode_names) && !build->memory_mode;
	     i++)
		if (!strncmp(mode, mode_names[i], strlen(mode_names[i])))
			build->memory_mode = i;
	return 0;
}

static uint64_t whole(double number)
{
	return isnan(number) ? 0 : (uint64_t)llround(fmin(number, 1e18));
}

/* Vela 3 writes GB/s and Vela 5 GiB/s. Only the first are round numbers. */
static uint64_t bandwidth(double value)
{
	bool round = fabs(value * 1e6 - nearbyint(value * 1e6)) < 1e-4;

	return whole(value * (round ? 1e9 : GIB));
}

static bool find_memory(const char *name, enum plan_memory *memory)
{
	for (*memory = 0; *memory < NUM_PLAN_MEMORIES; (*memory)++)
		if (!strcasecmp(name, memory_names[*memory]))
			return true;
	*memory = PLAN_SRAM;
	return false;
}

static void take_plan(struct build *build, const struct cell *cells)
{
	build->has_plan = true;
	build->clock_hz = whole(cells[SUMMARY_CLOCK].number);
	build->arena_cache_bytes = whole(cells[SUMMARY_CACHE].number * KIB);
	if (build->arena_cache_bytes >= UNLIMITED_BYTES)
		build->arena_cache_bytes = ARENA_CACHE_UNLIMITED;
	build->npu_cycles = whole(cells[SUMMARY_NPU_CYCLES].number);
	build->total_cycles = whole(cells[SUMMARY_TOTAL_CYCLES].number);

	for (size_t i = 0; i < NUM_PLAN_MEMORIES; i++) {
		const struct cell *memory = &cells[SUMMARY_MEMORIES + i * NUM_MEMORY_COLUMNS];

		build->plan[i] = (struct memory_plan){
			.bytes_per_s = bandwidth(memory[MEMORY_BANDWIDTH].number),
			.used_bytes = whole(memory[MEMORY_USED].number * KIB),
			.feature_read_bytes = whole(memory[MEMORY_FEATURE_READS].number),
			.feature_write_bytes = whole(memory[MEMORY_FEATURE_WRITES].number),
			.weight_read_bytes = whole(memory[MEMORY_WEIGHT_READS].number),
			.weight_write_bytes = whole(memory[MEMORY_WEIGHT_WRITES].number),
			.total_bytes = whole(memory[MEMORY_TOTAL].number),
			.access_cycles = whole(memory[MEMORY_CYCLES].number),
		};
	}

	/* For Sram_Only, Vela calls the part of the SRAM that holds the weights on-chip flash. */
	if (build->features_in != PLAN_SRAM)
		build->memory_mode = MEMORY_MODE_DEDICATED_SRAM;
	else if (build->weights_in == PLAN_SRAM || build->weights_in == PLAN_ON_CHIP_FLASH)
		build->memory_mode = MEMORY_MODE_SRAM_ONLY;
	else
		build->memory_mode = MEMORY_MODE_SHARED_SRAM;
}

static int take_row(struct build *build, const struct cell *cells, const char *path,
		    struct ethosu_mon_error *error)
{
	if (!find_memory(cells[SUMMARY_WEIGHTS_IN].text, &build->weights_in) ||
	    !find_memory(cells[SUMMARY_FEATURES_IN].text, &build->features_in))
		return fail(error, EBADMSG, "%s: a storage area is not one of Vela's memories",
			    path);
	if (replace_text(&build->accelerator, cells[SUMMARY_ACCELERATOR].text) ||
	    replace_text(&build->system_config, cells[SUMMARY_SYSTEM].text) ||
	    replace_text(&build->memory_mode_name, cells[SUMMARY_MODE].text))
		return fail_memory(error);

	/* From Ethos_U65_256 to ethos-u65-256. */
	for (char *letter = build->accelerator; letter && *letter; letter++)
		*letter = *letter == '_' ? '-' : tolower((unsigned char)*letter);
	take_plan(build, cells);
	return 0;
}

int build_read_summary(struct build *build, const char *path, struct ethosu_mon_error *error)
{
	struct table table = { TABLE("summary", summary_columns),
			       .unfilled_column = "total_npu_weights" };
	int ret = table_read_csv(&table, path, error);

	if (!ret && table.num_rows != 1)
		ret = fail(error, EBADMSG, "%s has %zu rows, but a summary of Vela has one", path,
			   table.num_rows);
	if (!ret)
		ret = take_row(build, table.rows[0].cells, path, error);
	table_free(&table);
	return ret;
}

bool build_fits_summary(const struct build *build, const struct build *summary)
{
	uint64_t planned = summary->plan[PLAN_SRAM].used_bytes;

	if (build->accelerator && strcmp(build->accelerator, summary->accelerator ?: "") != 0)
		return false;
	if (build->memory_mode && build->memory_mode != summary->memory_mode)
		return false;
	/* A spreadsheet may have rounded it to whole KiB. */
	return !build->fast_scratch_bytes ||
	       fabs((double)planned - (double)build->fast_scratch_bytes) <= KIB;
}

static void move_text(char **target, char **source)
{
	if (*target)
		return;
	*target = *source;
	*source = NULL;
}

void build_take_summary(struct build *build, struct build *summary)
{
	move_text(&build->accelerator, &summary->accelerator);
	move_text(&build->system_config, &summary->system_config);
	move_text(&build->memory_mode_name, &summary->memory_mode_name);
	build->memory_mode = summary->memory_mode;
	build->arena_cache_bytes = summary->arena_cache_bytes;
	build->clock_hz = summary->clock_hz;
	build->has_plan = true;
	build->weights_in = summary->weights_in;
	build->features_in = summary->features_in;
	build->npu_cycles = summary->npu_cycles;
	build->total_cycles = summary->total_cycles;
	memcpy(build->plan, summary->plan, sizeof(build->plan));
}
