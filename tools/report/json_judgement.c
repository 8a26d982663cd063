// SPDX-License-Identifier: MIT
/* What a profile concludes about the model as a whole, as JSON. */
#include "json_judgement.h"

#include "cpu_rows.h"

static void put_indexes(struct json *json, const char *key, const size_t *indexes, size_t count)
{
	json_open_array(json, key);
	for (size_t i = 0; i < count; i++)
		json_count(json, NULL, indexes[i]);
	json_close_array(json);
}

static void put_verdict(struct json *json, const struct profile *profile)
{
	const struct verdict *verdict = &profile->verdict;
	/* Scripts expect these two keys to be text whenever the default events were recorded. */
	const char *undecided = verdict->frames_needed ? "unknown" : NULL;

	json_open_object(json, "verdict");
	json_text(json, "bound", bound_name(profile, verdict->bound) ?: undecided);
	json_text(json, "npu_bound", bound_name(profile, verdict->npu_bound) ?: undecided);
	json_number(json, "npu_load", profile->npu_load);
	json_text(json, "text", verdict->text);
	json_text(json, "limited_by", bound_id(profile, verdict->bound));
	json_text(json, "npu_limited_by", bound_id(profile, verdict->npu_bound));
	json_open_array(json, "parts");
	for (size_t i = 0; i < verdict->num_parts; i++) {
		json_open_object(json, NULL);
		json_text(json, "limited_by", bound_id(profile, verdict->parts[i]));
		json_text(json, "bound", bound_name(profile, verdict->parts[i]));
		json_number(json, "share", verdict->time_share[verdict->parts[i]]);
		json_close_object(json);
	}
	json_close_array(json);
	put_indexes(json, "costliest", verdict->costliest, verdict->num_costliest);
	json_count(json, "frames_needed", verdict->frames_needed);
	json_close_object(json);
}

static void put_advice(struct json *json, const struct advice_list *list)
{
	json_open_array(json, "advice");
	for (size_t i = 0; i < list->count; i++) {
		const struct advice *item = &list->items[i];

		json_open_object(json, NULL);
		json_text(json, "id", item->id);
		json_text(json, "title", item->title);
		json_text(json, "text", item->text);
		json_text(json, "command", item->command);
		put_indexes(json, "layers", item->layers, item->num_layers);
		json_number(json, "saves_at_most", item->saves_at_most);
		json_bool(json, "uncertain", item->uncertain);
		json_close_object(json);
	}
	json_close_array(json);
}

static void put_traffic(struct json *json, const struct profile *profile)
{
	json_open_object(json, "traffic");
	for (enum memory memory = MEMORY_SRAM; memory <= MEMORY_DRAM; memory++) {
		json_open_object(json, memory_name(memory));
		json_number(json, "bytes", measured_bytes(profile, memory));
		json_number(json, "planned_bytes", planned_bytes(profile, memory));
		json_close_object(json);
	}
	json_close_object(json);
}

static void put_operators(struct json *json, const struct profile *profile)
{
	json_open_array(json, "operators");
	for (size_t i = 0; i < profile->operators.count; i++) {
		const struct operator_total *total = &profile->operators.items[i];

		json_open_object(json, NULL);
		json_text(json, "operator", total->name);
		json_count(json, "layers", total->num_layers);
		json_number(json, "share", total->share);
		json_number(json, "share_margin", total->share_margin);
		json_number(json, "cycles", total->cycles.value);
		json_number(json, "time_ns", profile_ns(profile, total->cycles.value));
		json_number(json, "macs", total->macs);
		json_number(json, "utilisation", total->utilisation);
		json_number(json, "bytes", total->bytes);
		json_open_array(json, "uncertain");
		if (total->uncertain)
			json_text(json, NULL, figure_name(FIGURE_TIME));
		if (total->uncertain_bytes)
			json_text(json, NULL, "bytes");
		json_close_array(json);
		json_close_object(json);
	}
	json_close_array(json);
}

static void put_cpu_operators(struct json *json, const struct profile *profile)
{
	json_open_array(json, "cpu_operators");
	for (struct cpu_run run = cpu_run_at(profile, 0); run.count;
	     run = cpu_run_after(profile, run)) {
		for (size_t i = run.first; i < run.first + run.count; i++) {
			const struct cpu_operator *op = &profile->network->facts.cpu_operators[i];

			json_open_object(json, NULL);
			json_text(json, "operator", op->type);
			json_text(json, "name", op->name);
			json_text(json, "output", op->shape);
			json_count(json, "jobs_before", run.jobs_before);
			json_number(json, "run_time_ns", run.ns);
			json_count(json, "run_operators", run.count);
			json_text(json, "reason", cpu_reason_id(op->reason));
			json_text(json, "reason_text", cpu_reason_text(op->reason));
			json_close_object(json);
		}
	}
	json_close_array(json);
}

void json_judgement(struct json *json, const struct profile *profile)
{
	put_verdict(json, profile);
	put_advice(json, &profile->advice);
	put_traffic(json, profile);
	put_operators(json, profile);
	put_cpu_operators(json, profile);
}
