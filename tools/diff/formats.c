// SPDX-License-Identifier: MIT
#include "formats.h"

#include <math.h>

#include "common/alloc.h"
#include "report/cells.h"
#include "report/format_json.h"
#include "common/text.h"

#define NAME_WIDTH 18

static double index_in(const struct change *change, size_t side)
{
	return change->rows[side] ? (double)change->rows[side]->index : NAN;
}

static void put_change(FILE *out, const struct change *change)
{
	fprintf(out, " %9s %9s %9s %6s %7s %s\n", format_fixed(change->cycles[0], 0, 9).text,
		format_fixed(change->cycles[1], 0, 9).text,
		format_fixed(change->difference, 0, 9).text,
		format_fixed(change->cycles[0] > 0 ? 100 * change->difference / change->cycles[0] :
						     NAN,
			     1, 6)
			.text,
		format_fixed(change->noise, 0, 7).text, change_name(change->kind));
}

static void put_labels(FILE *out, const char *a, const char *b, const char *operator_name,
		       const char *name)
{
	fprintf(out, "%4s %4s ", a, b);
	put_cell(out, operator_name, 15, false);
	putc(' ', out);
	put_cell(out, name, NAME_WIDTH, true);
}

static void put_side(FILE *out, const char *lead, const struct profile *profile)
{
	char *target = profile->num_layers ? describe_target(profile) : NULL;
	char *text = text_printf(
		"%s: %s, %s inferences, median %s cycles", profile->recording.path,
		target ?: "nothing ran", format_count(profile->inferences).text,
		format_fixed(profile->counted_cycles ? profile->median_cycles : NAN, 0, 16).text);

	put_paragraph(out, lead, text);
	free(text);
	free(target);
}

void write_comparison_table(FILE *out, const struct comparison *comparison)
{
	put_side(out, "A: ", comparison->profiles[0]);
	put_side(out, "B: ", comparison->profiles[1]);
	if (!isnan(comparison->median_change))
		fprintf(out, "Median NPU cycles an inference: %+.2f%%\n",
			100 * comparison->median_change);

	putc('\n', out);
	put_labels(out, "#A", "#B", "Operator", "Name");
	fprintf(out, " %9s %9s %9s %6s %7s %s\n", "Cycles A", "Cycles B", "B - A", "%", "Noise",
		"Change");
	for (size_t i = 0; i < comparison->num_layers; i++) {
		const struct change *change = &comparison->layers[i];
		const struct layer *layer = change->layer;
		char *name = short_name(layer);

		put_labels(out, format_fixed(index_in(change, 0), 0, 4).text,
			   format_fixed(index_in(change, 1), 0, 4).text, layer->operator_name,
			   *name ? name : format_shape(layer->shape).text);
		put_change(out, change);
		free(name);
	}
	put_labels(out, "", "", "Total", "");
	put_change(out, &comparison->total);

	putc('\n', out);
	put_paragraph(
		out, "- ",
		"Operations overlap, so part of a layer's change may show in the layer before or after.");
	put_paragraph(out, "- ",
		      "Noise is four standard errors of the difference, and at least 1% of A.");
}

void write_comparison_csv(FILE *out, const struct comparison *comparison)
{
	fputs("operator,name,change,a_index,b_index,a_cycles,b_cycles,difference_cycles,noise_cycles\n",
	      out);
	for (size_t i = 0; i < comparison->num_layers; i++) {
		const struct change *change = &comparison->layers[i];
		const double numbers[] = { index_in(change, 0), index_in(change, 1),
					   change->cycles[0],	change->cycles[1],
					   change->difference,	change->noise };

		put_csv_text(out, change->layer->operator_name);
		putc(',', out);
		put_csv_text(out, change->layer->name ?: "");
		fprintf(out, ",%s", change_name(change->kind));
		for (size_t column = 0; column < ARRAY_SIZE(numbers); column++)
			put_csv_number(out, numbers[column], 0);
		putc('\n', out);
	}
}

static void json_change(struct json *json, const struct change *change)
{
	json_text(json, "change", change_name(change->kind));
	json_number(json, "a_cycles", change->cycles[0]);
	json_number(json, "b_cycles", change->cycles[1]);
	json_number(json, "difference_cycles", change->difference);
	json_number(json, "noise_cycles", change->noise);
}

static void json_gate(struct json *json, const struct comparison *comparison)
{
	if (isnan(comparison->limit)) {
		json_null(json, "gate");
		return;
	}
	json_open_object(json, "gate");
	json_number(json, "limit", comparison->limit);
	json_bool(json, "passed", !comparison->gate_failure);
	json_text(json, "reason", comparison->gate_failure);
	json_close_object(json);
}

void write_comparison_json(FILE *out, const struct comparison *comparison)
{
	struct json json = { .out = out };

	json_open_object(&json, NULL);
	json_count(&json, "schema_version", JSON_SCHEMA_VERSION);
	json_number(&json, "median_change", comparison->median_change);
	json_gate(&json, comparison);
	for (size_t side = 0; side < 2; side++) {
		json_open_object(&json, side ? "b" : "a");
		json_text(&json, "file", comparison->profiles[side]->recording.path);
		json_profile_summary(&json, comparison->profiles[side]);
		json_close_object(&json);
	}
	json_open_object(&json, "total");
	json_change(&json, &comparison->total);
	json_close_object(&json);

	json_open_array(&json, "layers");
	for (size_t i = 0; i < comparison->num_layers; i++) {
		const struct change *change = &comparison->layers[i];

		json_open_object(&json, NULL);
		json_layer_identity(&json, change->layer);
		json_number(&json, "a_index", index_in(change, 0));
		json_number(&json, "b_index", index_in(change, 1));
		json_change(&json, change);
		json_close_object(&json);
	}
	json_close_array(&json);
	json_close_object(&json);
}
