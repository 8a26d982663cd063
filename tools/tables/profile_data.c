// SPDX-License-Identifier: MIT
/* A profile for programs. */
#include "cli/message.h"
#include "findings.h"
#include "formats.h"
#include "frames_tables.h"
#include "layer_tables.h"
#include "profile_fields.h"

static void put_model(struct result *result, const struct view *view, const struct profile *profile)
{
	struct model_view model = model_view_new(view, profile);

	if (profile->section->index < profile->frames->num_sections)
		result_count(result, "model_index", profile->section->index);
	else
		result_null(result, "model_index");
	put_verdict(result, profile);
	result_list(result, "advice");
	for (size_t i = 0; i < model.advice.count; i++)
		put_advice_item(result, &model.advice, i, false);
	result_end(result);
	put_totals(result, profile);
	put_operator_types(result, profile);
	put_cpu_operators(result, profile, SIZE_MAX);
	put_profile_summary(result, profile);
	put_layer_data(result, &model);
	model_view_free(&model);
}

int write_json(FILE *out, const struct view *view, const struct profile *first)
{
	struct result *result = result_open(out, RESULT_JSON);

	put_frames_data(result, first->frames);
	put_model(result, view, first);
	result_list(result, "other_profiles");
	for (const struct profile *other = first->next; other; other = other->next) {
		result_group(result, NULL, NULL);
		put_model(result, view, other);
		result_end(result);
	}
	result_close(result);
	return 0;
}

int write_csv(FILE *out, const struct view *view, const struct profile *first)
{
	struct result *result = result_open(out, RESULT_CSV);

	for (const struct profile *profile = first; profile; profile = profile->next) {
		struct model_view model = model_view_new(view, profile);

		put_layer_data(result, &model);
		model_view_free(&model);
	}
	result_close(result);
	return 0;
}

struct frame_rows {
	struct result *result;
	const struct frame_totals *totals;
};

static void put_row(const struct frame *frame, void *data)
{
	const struct frame_rows *rows = data;

	put_frame_row(rows->result, frame, rows->totals);
}

/* From a second pass over the recording. */
int write_frames(FILE *out, const struct view *view __attribute__((unused)),
		 const struct profile *first)
{
	struct frame_rows rows = { .totals = first->frames };
	struct ethosu_mon_error error;
	int ret;

	if (profile_source_rewind(first->source, &error))
		return failure("%s", error.message);
	rows.result = result_open(out, RESULT_CSV);
	begin_frame_rows(rows.result);
	ret = profile_walk_frames(first, put_row, &rows, &error);
	result_close(rows.result);
	return library_status(ret, &error);
}
