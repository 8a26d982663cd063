// SPDX-License-Identifier: MIT
/* A comparison for programs: CSV and JSON. */
#include "cli/alloc.h"
#include "cli/text.h"
#include "formats.h"
#include "report/cells.h"
#include "report/format_json.h"
#include "report/frames_output.h"
#include "rows.h"

static double index_in(const struct change *change, size_t side)
{
	return change->rows[side] ? (double)change->rows[side]->index : NAN;
}

static const char *bound_in(const struct comparison *comparison, const struct change *change,
			    size_t side)
{
	return bound_id(comparison->pair.profiles[side], change_bound(comparison, change, side));
}

/* A comparison has no utilisation and no stall. */
static bool needs_mark(const struct change *change, enum figure figure)
{
	return figure != FIGURE_UTILISATION && figure != FIGURE_STALL &&
	       is_either_uncertain(change, figure);
}

static void put_csv_row(FILE *out, const struct comparison *comparison, const struct change *change)
{
	const struct section *section = comparison->pair.profiles[1]->section;
	const struct cost *a = change->costs[0], *b = change->costs[1];
	const double numbers[] = {
		index_in(change, 0), index_in(change, 1), a->cycles.value, b->cycles.value,
		change->difference,  change->noise,	  a->bytes[0],	   b->bytes[0],
		a->bytes[1],	     b->bytes[1],
	};
	const char *separator = "";

	put_csv_text(out, change->layer->operator_name);
	putc(',', out);
	put_csv_text(out, change->layer->name ?: "");
	fprintf(out, ",%s", change_name(change->kind));
	for (size_t column = 0; column < ARRAY_SIZE(numbers); column++)
		put_csv_number(out, numbers[column], 0);
	fprintf(out, ",%s,%s,", bound_in(comparison, change, 0) ?: "",
		bound_in(comparison, change, 1) ?: "");
	for (enum figure figure = 0; figure < NUM_FIGURES; figure++) {
		if (needs_mark(change, figure)) {
			fprintf(out, "%s%s", separator, figure_name(figure));
			separator = " ";
		}
	}
	putc(',', out);
	put_csv_text(out, section_name(section) ?: "");
	put_csv_number(out, section->process.pid ? (double)section->process.pid : NAN, 0);
	putc('\n', out);
}

void write_diff_csv(FILE *out, const struct diff *diff)
{
	fputs("operator,name,change,a_index,b_index,a_cycles,b_cycles,difference_cycles,noise_cycles,"
	      "a_port0_bytes,b_port0_bytes,a_port1_bytes,b_port1_bytes,a_limited_by,b_limited_by,"
	      "uncertain,model,pid\n",
	      out);
	for (size_t i = 0; i < diff->list.count; i++) {
		const struct comparison *comparison = &diff->list.models[i];

		for (size_t j = 0; j < comparison->layers.count; j++)
			put_csv_row(out, comparison, &comparison->layers.items[j]);
	}
}

static void json_change(struct json *json, const struct comparison *comparison,
			const struct change *change)
{
	const struct cost *a = change->costs[0], *b = change->costs[1];

	json_text(json, "change", change_name(change->kind));
	json_number(json, "a_cycles", a->cycles.value);
	json_number(json, "b_cycles", b->cycles.value);
	json_number(json, "difference_cycles", change->difference);
	json_number(json, "noise_cycles", change->noise);
	json_number(json, "a_port0_bytes", a->bytes[0]);
	json_number(json, "b_port0_bytes", b->bytes[0]);
	json_number(json, "a_port1_bytes", a->bytes[1]);
	json_number(json, "b_port1_bytes", b->bytes[1]);
	json_text(json, "a_limited_by", bound_in(comparison, change, 0));
	json_text(json, "b_limited_by", bound_in(comparison, change, 1));
	json_open_array(json, "uncertain");
	for (enum figure figure = 0; figure < NUM_FIGURES; figure++)
		if (needs_mark(change, figure))
			json_text(json, NULL, figure_name(figure));
	json_close_array(json);
}

static void json_lines(struct json *json, const char *key, const struct text_list *list)
{
	json_open_array(json, key);
	for (size_t i = 0; i < list->count; i++)
		json_text(json, NULL, list->lines[i]);
	json_close_array(json);
}

static void json_gate(struct json *json, const struct diff *diff)
{
	const struct gate_limits *limits = &diff->limits;

	if (!has_limits(limits)) {
		json_null(json, "gate");
		return;
	}
	json_open_object(json, "gate");
	json_number(json, "limit", limits->cycles);
	json_number(json, "latency_limit", limits->latency);
	json_number(json, "p99_limit", limits->p99);
	json_number(json, "budget_ms",
		    limits->budget_ns ? (double)limits->budget_ns / NS_PER_MS : NAN);
	json_bool(json, "passed", !diff->failures.count);
	json_text(json, "reason", diff->failures.count ? diff->failures.lines[0] : NULL);
	json_lines(json, "reasons", &diff->failures);
	json_close_object(json);
}

static void json_side(struct json *json, const char *key, const struct profile *profile)
{
	if (!profile) {
		json_null(json, key);
		return;
	}
	json_open_object(json, key);
	json_text(json, "file", profile->recording.path);
	json_profile_summary(json, profile);
	for (enum frame_time time = FRAME_LATENCY; time <= FRAME_CPU; time++) {
		struct summary summary = section_summarize(profile->section, time, NS_PER_MS);

		json_open_object(json, frame_time_keys[time]);
		json_number(json, "median", summary.median);
		json_number(json, "p99", summary.p99);
		json_close_object(json);
	}
	json_close_object(json);
}

static void json_settings(struct json *json, const struct setting_changes *settings)
{
	json_open_array(json, "settings");
	for (size_t i = 0; i < settings->count; i++) {
		json_open_object(json, NULL);
		json_text(json, "id", settings->items[i].id);
		json_text(json, "a", settings->items[i].values[0]);
		json_text(json, "b", settings->items[i].values[1]);
		json_close_object(json);
	}
	json_close_array(json);
}

static void json_model(struct json *json, const struct comparison *comparison)
{
	json_number(json, "median_change", comparison->median_change);
	json_bool(json, "same_model", has_both_sides(comparison) && !comparison->pair.unrelated);
	json_text(json, "cause", comparison_conclusion(comparison));
	json_side(json, "a", comparison->pair.profiles[0]);
	json_side(json, "b", comparison->pair.profiles[1]);
	json_settings(json, &comparison->settings);
	if (has_both_sides(comparison)) {
		json_open_object(json, "total");
		json_change(json, comparison, &comparison->total);
		json_close_object(json);
	} else {
		json_null(json, "total");
	}

	json_open_array(json, "layers");
	for (size_t i = 0; i < comparison->layers.count; i++) {
		const struct change *change = &comparison->layers.items[i];

		json_open_object(json, NULL);
		json_layer_identity(json, change->layer);
		json_number(json, "a_index", index_in(change, 0));
		json_number(json, "b_index", index_in(change, 1));
		json_change(json, comparison, change);
		json_close_object(json);
	}
	json_close_array(json);
}

void write_diff_json(FILE *out, const struct diff *diff)
{
	struct json json = { .out = out };

	json_open_object(&json, NULL);
	json_count(&json, "schema_version", JSON_SCHEMA_VERSION);
	json_gate(&json, diff);
	json_lines(&json, "warnings", &diff->warnings);
	json_model(&json, &diff->list.models[0]);
	json_open_array(&json, "other_models");
	for (size_t i = 1; i < diff->list.count; i++) {
		json_open_object(&json, NULL);
		json_model(&json, &diff->list.models[i]);
		json_close_object(&json);
	}
	json_close_array(&json);
	json_close_object(&json);
}
