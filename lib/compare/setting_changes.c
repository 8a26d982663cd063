// SPDX-License-Identifier: MIT
#include "setting_changes.h"

#include <errno.h>
#include <inttypes.h>

#include "array.h"
#include "model_pairs.h"
#include "units.h"

/* Of another build's SRAM. MobileNet uses a fifth of it with --optimise Size. */
#define MAX_SRAM_FOR_SIZE 0.75

/* Each returns NULL if the setting is not known. It may use @buffer. */
typedef const char *setting_reader(const struct profile *profile, struct quantity *buffer);

static const struct build *build_of(const struct profile *profile)
{
	return &profile_model(profile)->facts.build;
}

static const char *keep(struct quantity *buffer, struct quantity value, bool known)
{
	*buffer = value;
	return known ? buffer->text : NULL;
}

static const char *read_npu(const struct profile *profile, struct quantity *buffer)
{
	const struct recording_source *source = &profile->recording.source;

	snprintf(buffer->text, sizeof(buffer->text), "ethos-%s-%u", source->product,
		 source->macs_per_cycle);
	return source->macs_per_cycle ? buffer->text : NULL;
}

static const char *read_clock(const struct profile *profile, struct quantity *buffer)
{
	return keep(buffer, format_frequency((double)profile->breakdown.clock_hz),
		    profile->breakdown.clock_hz);
}

static const char *read_board_sram(const struct profile *profile, struct quantity *buffer)
{
	uint64_t bytes = profile->recording.source.sram_bytes;

	return keep(buffer, format_bytes((double)bytes), bytes);
}

static const char *read_compiler(const struct profile *profile, struct quantity *buffer)
{
	enum model_kind kind = profile_model(profile)->facts.kind;

	(void)buffer;
	if (kind == MODEL_UNKNOWN)
		return NULL;
	return kind == MODEL_PLAIN ? "Mesa" : "Vela";
}

static const char *read_vela_version(const struct profile *profile, struct quantity *buffer)
{
	(void)buffer;
	return build_of(profile)->vela_version;
}

static const char *read_memory_mode(const struct profile *profile, struct quantity *buffer)
{
	static const char *const names[] = {
		[MEMORY_MODE_SRAM_ONLY] = "Sram_Only",
		[MEMORY_MODE_SHARED_SRAM] = "Shared_Sram",
		[MEMORY_MODE_DEDICATED_SRAM] = "Dedicated_Sram",
	};

	(void)buffer;
	return names[build_of(profile)->memory_mode];
}

static const char *read_cache_size(const struct profile *profile, struct quantity *buffer)
{
	uint64_t bytes = build_of(profile)->arena_cache_bytes;

	if (bytes == ARENA_CACHE_UNLIMITED)
		return "no limit";
	snprintf(buffer->text, sizeof(buffer->text), "%" PRIu64, bytes);
	return bytes ? buffer->text : NULL;
}

static const char *read_optimise(const struct profile *profile, struct quantity *buffer)
{
	static const char *const names[] = {
		[OPTIMISE_PERFORMANCE] = "Performance",
		[OPTIMISE_SIZE] = "Size",
	};

	(void)buffer;
	return names[build_of(profile)->optimise];
}

static const char *read_system_config(const struct profile *profile, struct quantity *buffer)
{
	(void)buffer;
	return build_of(profile)->system_config;
}

static const char *read_fast_scratch(const struct profile *profile, struct quantity *buffer)
{
	return keep(buffer, format_bytes((double)profile->memory.fast_scratch_bytes),
		    profile->breakdown.num_layers);
}

static const char *read_cpu_operators(const struct profile *profile, struct quantity *buffer)
{
	return keep(buffer, format_count(profile_model(profile)->num_cpu_operators),
		    profile_model(profile)->model_name);
}

static const char *read_jobs(const struct profile *profile, struct quantity *buffer)
{
	return keep(buffer, format_count(profile->section->jobs_per_frame),
		    profile->section->frames);
}

static const char *read_operations(const struct profile *profile, struct quantity *buffer)
{
	return keep(buffer, format_count(profile->breakdown.num_ops),
		    profile->breakdown.num_layers);
}

static const struct {
	const char *id, *label;
	bool chosen;
	setting_reader *read;
} settings[] = {
	{ "npu", "NPU", true, read_npu },
	{ "clock", "NPU clock", true, read_clock },
	{ "board_sram", "Board's SRAM", true, read_board_sram },
	{ "compiler", "Compiler", true, read_compiler },
	{ "vela_version", "Vela version", true, read_vela_version },
	{ "memory_mode", "--memory-mode", true, read_memory_mode },
	{ "arena_cache_size", "--arena-cache-size", true, read_cache_size },
	{ "optimise", "--optimise", true, read_optimise },
	{ "system_config", "--system-config", true, read_system_config },
	{ "fast_scratch", "SRAM needed", false, read_fast_scratch },
	{ "cpu_operators", "CPU operators", false, read_cpu_operators },
	{ "jobs", "Jobs per frame", false, read_jobs },
	{ "operations", "NPU operations", false, read_operations },
};

/* Some of Vela's files show only that it was "3.10", and others that it was "3.10.0". */
static bool may_be_one_version(const char *a, const char *b)
{
	size_t length = MIN(strlen(a), strlen(b));

	return !strncmp(a, b, length) && (a[length] == '.' || b[length] == '.');
}

/* Then their system configurations differ only in name. */
static bool assume_same_system(const struct build *a, const struct build *b)
{
	return a->has_plan && b->has_plan && a->clock_hz == b->clock_hz &&
	       a->plan[PLAN_SRAM].bytes_per_s == b->plan[PLAN_SRAM].bytes_per_s &&
	       a->plan[PLAN_DRAM].bytes_per_s == b->plan[PLAN_DRAM].bytes_per_s;
}

/*
 * Vela's summary states every option that changes its use of SRAM, except --optimise. So if
 * all those are the same, a build of the same model that uses far less was made for size.
 */
static bool was_built_for_size(const struct profile *profile, const struct profile *other)
{
	const struct build *a = build_of(profile), *b = build_of(other);

	return assume_same_system(a, b) && a->memory_mode == b->memory_mode &&
	       a->arena_cache_bytes == b->arena_cache_bytes &&
	       profile->breakdown.total.macs == other->breakdown.total.macs &&
	       profile->breakdown.num_layers == other->breakdown.num_layers &&
	       (double)a->plan[PLAN_SRAM].used_bytes <
		       MAX_SRAM_FOR_SIZE * (double)b->plan[PLAN_SRAM].used_bytes;
}

static void infer_optimise(const struct profile *const profiles[2], const char *values[2])
{
	for (size_t side = 0; side < 2; side++) {
		if (was_built_for_size(profiles[side], profiles[!side])) {
			values[side] = "Size (inferred)";
			values[!side] = "Performance";
		}
	}
}

static bool are_equal(setting_reader *read, const struct profile *const profiles[2],
		      const char *const values[2])
{
	if (read == read_clock)
		return !clocks_differ(profiles[0]->breakdown.clock_hz,
				      profiles[1]->breakdown.clock_hz);
	return !strcmp(values[0], values[1]) ||
	       (read == read_vela_version && may_be_one_version(values[0], values[1]));
}

int list_setting_changes(struct setting_changes *changes, const struct profile *a,
			 const struct profile *b)
{
	const struct profile *const profiles[2] = { a, b };

	changes->items = array_new(ARRAY_SIZE(settings), sizeof(*changes->items));
	if (!changes->items)
		return -ENOMEM;

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		struct setting_change *change = &changes->items[changes->count];
		setting_reader *read = settings[i].read;
		struct quantity buffers[2];
		const char *values[2] = { read(a, &buffers[0]), read(b, &buffers[1]) };

		if (read == read_optimise && !values[0] && !values[1])
			infer_optimise(profiles, values);
		if (!values[0] || !values[1] || are_equal(read, profiles, values))
			continue;
		*change = (struct setting_change){ settings[i].id,
						   settings[i].label,
						   settings[i].chosen,
						   { strdup(values[0]), strdup(values[1]) } };
		if (read == read_system_config && assume_same_system(build_of(a), build_of(b)))
			change->chosen = false;
		changes->count++;
		if (!change->values[0] || !change->values[1])
			return -ENOMEM;
	}
	return 0;
}

void setting_changes_free(struct setting_changes *changes)
{
	for (size_t i = 0; i < changes->count; i++) {
		free(changes->items[i].values[0]);
		free(changes->items[i].values[1]);
	}
	free(changes->items);
}
