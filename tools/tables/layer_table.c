// SPDX-License-Identifier: MIT
/* The layers for people. */
#include "cli/alloc.h"
#include "layer_tables.h"
#include "profile_fields.h"

const char *layer_target(const struct model_view *view, size_t layer, struct quantity *buffer)
{
	snprintf(buffer->text, sizeof(buffer->text), "m%u-layer%u",
		 (unsigned int)view->profile->section->index, (unsigned int)layer);
	return view->has_row[layer] ? buffer->text : NULL;
}

static bool is_shown(const struct model_view *view, const struct layer_figure *figure)
{
	const struct view *options = &view->options;

	if (options->sort && !strcmp(options->sort, figure->key) && figure->unit != UNIT_CYCLES)
		return true;
	if (!strcmp(figure->key, "cycles"))
		return !view->profile->breakdown.clock_hz;
	if (figure->unit == UNIT_CYCLES)
		return options->sort && !strcmp(options->sort, figure->key);
	return options->all ? figure_is_in_table(figure) : figure->flags & FIGURE_IN_SUMMARY;
}

static void put_figures(struct result *result, const struct model_view *view,
			struct subject subject)
{
	for (const struct layer_figure *figure = layer_figures; figure->key; figure++) {
		struct field field = figure_field(result, figure);
		struct value value;

		if (!is_shown(view, figure))
			continue;
		value = figure->get(&subject);
		result_field(result, &field, value);
		if (view->options.all && figure->unit == UNIT_SHARE &&
		    figure->flags & FIGURE_HAS_MARGIN)
			result_put(result, NULL, "+/-", value_exact(UNIT_SHARE, value.margin),
				   .shown_per = 0.01, .decimals = 2,
				   .help = "The 95% margin of that share, in percentage points");
	}
}

static void put_labels(struct result *result, const char *type, const char *name)
{
	result_put(result, NULL, "Operator", value_text(type), .is_type = true, .is_name = true);
	result_put(result, NULL, "Name", value_text(name), .is_name = true);
}

static void put_operation(struct result *result, const struct model_view *view,
			  const struct profile_op *op)
{
	const struct ethosu_mon_operation *decoded = op->decoded;
	const struct shape shape = { decoded->height, decoded->width, decoded->depth };
	char type[48], place[80];

	snprintf(type, sizeof(type), " %s %ux%u", decoded->name, decoded->kernel_height,
		 decoded->kernel_width);
	snprintf(place, sizeof(place), "%zu:0x%04x %s", op->stream, decoded->offset,
		 format_shape(shape).text);
	result_row(result, .is_detail = true);
	put_labels(result, type, place);
	put_figures(result, view, subject_of_op(view->profile, op));
	result_end(result);
}

static void put_layer(struct result *result, const struct model_view *view,
		      const struct profile_layer *row)
{
	const bool is_page = result_format(result) == RESULT_HTML;
	char *more = is_page ? describe_whole_layer(row->layer) : NULL;
	struct quantity id;

	result_row(result, .id = layer_target(view, row->index, &id), .more = more,
		   .is_open = view->options.operations);
	result_put(result, NULL, "#", value_count(UNIT_COUNT, row->index), .shown_per = 1,
		   .is_index = true,
		   .help = "Layers are numbered in the order in which they start");
	put_layer_names(result, row->layer);
	put_figures(result, view, subject_of_layer(view->profile, row));
	result_end(result);
	free(more);

	for (size_t i = 0; i < row->num_ops && (is_page || view->options.operations); i++)
		put_operation(result, view, row->ops[i]);
}

void put_layer_table(struct result *result, const struct model_view *view)
{
	if (!view->num_rows)
		return;
	result_table(result, .key = "layers", .is_sortable = true, .has_filter = true);
	for (size_t i = 0; i < view->num_rows; i++)
		put_layer(result, view, view->rows[i]);

	result_row(result, .is_total = true);
	put_labels(result, "All layers", "");
	put_figures(result, view, subject_of_model(view->profile));
	result_end(result);
	result_end(result);
}

static void put_every_figure(struct result *result, struct subject subject)
{
	result_table(result, .continues = true);
	for (const struct layer_figure *figure = layer_figures; figure->key; figure++) {
		struct value value = figure->get(&subject);

		if (!value_is_known(value))
			continue;
		result_row(result, .heading = figure->key);
		result_put(result, NULL, "Value", value);
		result_put(result, NULL, "Meaning", value_text(figure->help));
		result_end(result);
	}
	result_end(result);
}

void put_layer_details(struct result *result, const struct model_view *view)
{
	for (size_t i = 0; i < view->num_rows; i++) {
		const struct profile_layer *row = view->rows[i];
		char *name = describe_whole_layer(row->layer);

		result_say(result, SAY_HEADING, "Layer %zu", row->index);
		result_say(result, SAY_MORE, "%s", name);
		free(name);
		/* A name that many layers share is better served by the table. */
		if (view->num_rows == 1)
			put_every_figure(result, subject_of_layer(view->profile, row));
	}
	put_layer_table(result, view);
}
