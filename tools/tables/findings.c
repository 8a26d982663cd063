// SPDX-License-Identifier: MIT
#include "findings.h"

#include "cli/alloc.h"
#include "profile_fields.h"

/* A scheduler takes some tens of microseconds to pass on a job. */
#define MAX_TINY_JOB_NS 50e3

static void put_indexes(struct result *result, const char *key, const size_t *indexes, size_t count)
{
	result_list(result, key);
	for (size_t i = 0; i < count; i++)
		result_count(result, NULL, indexes[i]);
	result_end(result);
}

/* Then the verdict on its layers is beside the point. */
static void say_if_tiny(struct result *result, const struct section *section)
{
	double job_ns = section_median(section, FRAME_NPU).number / (double)section->jobs_per_frame;
	double driver = section_steady_share(section, FRAME_DRIVER);

	/* A tiny job that waits for no other process is in the queue only for the driver. */
	if (job_ns < MAX_TINY_JOB_NS && !section_rival(section))
		driver += fmax(section_steady_share(section, FRAME_QUEUED), 0);
	if (driver > 0.5)
		result_say(
			result, SAY_ANSWER,
			"This model is so small that the driver takes most of each frame (%.0f%%), "
			"to start and end its jobs. The NPU takes only %.0f%%.",
			100 * driver, 100 * section_steady_share(section, FRAME_NPU));
}

void put_verdict(struct result *result, const struct profile *profile)
{
	const struct verdict *verdict = &profile->verdict;

	say_if_tiny(result, profile->section);
	result_say(result, SAY_ANSWER, "%s", verdict->text);

	result_group(result, "verdict", NULL);
	result_text(result, "text", verdict->text);
	result_put(result, "limited_by", NULL, bound_value(verdict->bound));
	result_put(result, "npu_limited_by", NULL, bound_value(verdict->npu_bound));
	result_number(result, "npu_load", profile->npu_load);
	result_table(result, .key = "parts");
	for (size_t i = 0; i < verdict->num_parts; i++) {
		result_row(result);
		result_put(result, "limited_by", NULL, bound_value(verdict->parts[i]));
		result_number(result, "share", verdict->time_share[verdict->parts[i]]);
		result_end(result);
	}
	result_end(result);
	put_indexes(result, "costliest", verdict->costliest, verdict->num_costliest);
	result_count(result, "frames_needed", verdict->frames_needed);
	result_end(result);
}

static bool repeats_command(const struct advice_list *list, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (list->items[i].command &&
		    !strcmp(list->items[i].command, list->items[index].command))
			return true;
	return false;
}

void put_advice_item(struct result *result, const struct advice_list *list, size_t index,
		     bool is_short)
{
	const struct advice *item = &list->items[index];
	char saving[48] = "";

	if (!isnan(item->saves_at_most))
		snprintf(saving, sizeof(saving), " (saves at most %s%.0f%%)",
			 item->uncertain ? "about " : "", ceil(100 * item->saves_at_most));
	result_say(result, SAY_ITEM, "%s%s", item->title, saving);
	if (!is_short)
		result_say(result, SAY_MORE, "%s", item->text);
	if (!is_short && item->command && !repeats_command(list, index))
		result_say(result, SAY_COMMAND, "%s", item->command);

	result_group(result, NULL, NULL);
	result_text(result, "id", item->id);
	result_text(result, "title", item->title);
	result_text(result, "text", item->text);
	result_text(result, "command", item->command);
	put_indexes(result, "layers", item->layers, item->num_layers);
	result_number(result, "saves_at_most", item->saves_at_most);
	result_bool(result, "uncertain", item->uncertain);
	result_end(result);
}

static struct value total_of(const struct profile *profile, const char *key)
{
	const struct subject model = subject_of_model(profile);

	return figure_find(key)->get(&model);
}

/* Such as " (Vela estimated 1 ms)", or nothing if the value is not known. Free it. */
static char *aside(const char *words, struct value value)
{
	return value_is_known(value) ? text_printf(" (%s %s)", words, format_value(value).text) :
				       must(strdup(""));
}

static void say_time(struct result *result, const struct profile *profile)
{
	const bool in_cycles = !profile->breakdown.clock_hz;
	const struct value time = total_of(profile, in_cycles ? "cycles" : "time_ns");
	const struct value tops = total_of(profile, "tops");
	char *npu = describe_npu(profile);
	char *estimate = aside("Vela estimated",
			       total_of(profile, in_cycles ? "estimate_cycles" : "estimate_ns"));

	result_say(result, SAY_TEXT, "A frame takes %s%s on the %s%s%s%s.", format_value(time).text,
		   in_cycles ? " cycles" : "", npu, estimate, tops.number > 0 ? ", at " : "",
		   tops.number > 0 ? format_value(tops).text : "");
	free(estimate);
	free(npu);
}

static void put_traffic(struct result *result, const struct profile *profile)
{
	const struct build *build = &profile->breakdown.network->facts.build;
	struct value measured[NUM_MEMORIES];
	char *plans[NUM_MEMORIES] = { NULL };

	result_group(result, "traffic", NULL);
	for (enum memory memory = MEMORY_SRAM; memory <= MEMORY_DRAM; memory++) {
		struct value planned = value_exact(UNIT_BYTES, bytes_in_plan(build, memory));

		measured[memory] = total_of(profile,
					    memory == MEMORY_SRAM ? "sram_bytes" : "dram_bytes");
		plans[memory] = aside(memory == MEMORY_DRAM ? "Vela planned" : "planned", planned);
		result_group(result, memory_name(memory), NULL);
		result_put(result, "bytes", NULL, measured[memory]);
		result_put(result, "planned_bytes", NULL, planned);
		result_end(result);
	}
	result_end(result);

	if (value_is_known(measured[MEMORY_DRAM]) && value_is_known(measured[MEMORY_SRAM]))
		result_say(result, SAY_TEXT, "It moves %s in DRAM%s and %s in SRAM%s.",
			   format_value(measured[MEMORY_DRAM]).text, plans[MEMORY_DRAM],
			   format_value(measured[MEMORY_SRAM]).text, plans[MEMORY_SRAM]);
	free(plans[MEMORY_SRAM]);
	free(plans[MEMORY_DRAM]);
}

/* Vela and data sheets give the sizes of memories in this unit. */
static double in_kib(uint64_t bytes)
{
	return ceil((double)bytes / 1024);
}

static void put_memory(struct result *result, const struct profile *profile)
{
	const struct build *build = &profile_model(profile)->facts.build;
	char board[64] = "";

	if (!build->weight_bytes && !build->scratch_bytes) {
		result_null(result, "memory");
		return;
	}
	result_group(result, "memory", NULL);
	result_count(result, "weight_bytes", build->weight_bytes);
	result_count(result, "arena_bytes", build->scratch_bytes);
	result_count(result, "sram_bytes", build->fast_scratch_bytes);
	result_end(result);

	if (profile->memory.sram_bytes)
		snprintf(board, sizeof(board), " (the board has %.0f KiB)",
			 in_kib(profile->memory.sram_bytes));
	result_say(result, SAY_TEXT,
		   "It needs %.0f KiB of weights, %.0f KiB of arena and %.0f KiB of SRAM%s.",
		   in_kib(build->weight_bytes), in_kib(build->scratch_bytes),
		   in_kib(build->fast_scratch_bytes), board);
}

void put_totals(struct result *result, const struct profile *profile)
{
	if (profile->breakdown.total.cycles.value > 0)
		say_time(result, profile);
	put_traffic(result, profile);
	put_memory(result, profile);
}

void say_notes(struct result *result, const struct profile *profile, enum note_level level,
	       bool of_recording)
{
	const struct note_list *notes = &profile->note_list;

	for (size_t i = 0; i < notes->count; i++)
		if ((notes->items[i].scope == NOTE_MEASUREMENT) == of_recording)
			result_say_notes(result,
					 &(struct note_list){ .items = &notes->items[i],
							      .count = 1 },
					 level);
}
