// SPDX-License-Identifier: MIT
/* A comparison as one page. */
#include "cli/alloc.h"
#include "formats.h"
#include "report/cells.h"
#include "report/html/chart.h"
#include "report/html/table.h"
#include "report/html/template.h"
#include "report/labels.h"
#include "rows.h"

#define NAME_WIDTH 32
#define NUM_COLUMNS 13

extern const char embedded_comparison_html[];

struct article {
	const struct comparison *comparison;
	size_t number;
	char **labels;
};

static const struct comparison *comparison_of(const void *data)
{
	return ((const struct article *)data)->comparison;
}

static struct quantity row_id(const struct article *article, size_t row)
{
	struct quantity id;

	snprintf(id.text, sizeof(id.text), "m%u-row%u", (unsigned int)article->number,
		 (unsigned int)row);
	return id;
}

static void put_title(FILE *out, const void *data)
{
	put_and_free(out, comparison_title(comparison_of(data)));
}

static void put_conclusion(FILE *out, const void *data)
{
	put_html_text(out, comparison_conclusion(comparison_of(data)));
}

static void put_figure_cell(FILE *out, const char *style, const char *text)
{
	fprintf(out, "<td class=\"n%s\">", style);
	put_html_text(out, text);
	fputs("</td>", out);
}

static void put_summary_row(FILE *out, const struct summary_row *row)
{
	fputs("<tr><th scope=\"row\">", out);
	put_html_text(out, row->label);
	fputs("</th>", out);
	put_figure_cell(out, " value", row->values[0]);
	put_figure_cell(out, " value", row->values[1]);
	put_figure_cell(out, "", row->change);
	fputs("</tr>\n", out);
}

static bool has_summary(const void *data)
{
	return has_both_sides(comparison_of(data));
}

static void put_summary(FILE *out, const void *data)
{
	put_summary_rows(out, comparison_of(data), put_summary_row);
}

/* Layers with a difference come first. */
static bool has_chart(const void *data)
{
	const struct change_list *layers = &comparison_of(data)->layers;

	return layers->count && !isnan(layers->items[0].difference);
}

static void put_bar(const struct chart *chart, const struct article *article, size_t index)
{
	const struct change *change = &article->comparison->layers.items[index];
	const struct layer_row row = layer_row_of(article->comparison, change);
	const struct quantity id = row_id(article, index);
	double x = (double)change->rows[1]->index;

	chart_open_point(chart, change_name(change->kind), id.text,
			 text_printf("#%s %.60s %s: %s cycles in A and %s in B (%s%%, %s)",
				     row.indexes[1].text, change->layer->operator_name,
				     article->labels[index], row.cycles[0].text, row.cycles[1].text,
				     row.percent.text, change_name(change->kind)));
	chart_reach(chart, x - 0.5, x + 0.5);
	chart_box(chart, "", x - 0.4, 0, x + 0.4, change->difference);
	chart_close_point(chart, id.text);
}

static void put_chart(FILE *out, const void *data)
{
	const struct change_list *layers = &comparison_of(data)->layers;
	size_t in_b = comparison_of(data)->pair.profiles[1]->num_layers;
	/* The arrow keys go through the bars in the order in which they are written. */
	const struct change **by_place = must_new(in_b, sizeof(void *));
	struct chart chart = { .out = out, .x = axis_of_items(in_b, "layer of B") };
	double lowest = 0, highest = 0;

	for (const struct change *change = layers->items; change < layers->items + layers->count;
	     change++) {
		lowest = fmin(lowest, change->difference);
		highest = fmax(highest, change->difference);
		if (!isnan(change->difference))
			by_place[change->rows[1]->index] = change;
	}
	chart.y = axis_around(lowest, highest, "cycles, B - A");
	chart_open(&chart, "", "Change per layer");
	for (size_t i = 0; i < in_b; i++)
		if (by_place[i])
			put_bar(&chart, data, by_place[i] - layers->items);
	chart_close(&chart);
	free(by_place);
}

static bool has_layers(const void *data)
{
	return comparison_of(data)->layers.count;
}

static void put_layer(FILE *out, const struct article *article, size_t index)
{
	const struct change *change = &article->comparison->layers.items[index];
	const struct layer_row row = layer_row_of(article->comparison, change);

	fprintf(out, "<tbody id=\"%s\"><tr>", row_id(article, index).text);
	put_figure_cell(out, " index", row.indexes[0].text);
	put_figure_cell(out, " index", row.indexes[1].text);
	put_layer_cells(out, change->layer, article->labels[index], false);
	put_figure_cell(out, "", row.cycles[0].text);
	put_figure_cell(out, "", row.cycles[1].text);
	put_figure_cell(out, "", row.difference.text);
	put_figure_cell(out, "", row.percent.text);
	put_figure_cell(out, "", row.noise.text);
	fprintf(out, "<td class=\"%s\">%s</td>", change_name(change->kind),
		change_name(change->kind));
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		put_figure_cell(out, "", row.kilobytes[port].text);
	put_text_cell(out, row.bound.text, false);
	fputs("</tr>\n", out);
	put_name_row(out, change->layer, 2, NUM_COLUMNS);
	fputs("</tbody>\n", out);
}

static void put_layers(FILE *out, const void *data)
{
	for (size_t i = 0; i < comparison_of(data)->layers.count; i++)
		put_layer(out, data, i);
}

static void put_port0(FILE *out, const void *data)
{
	put_html_text(out, port_label(comparison_of(data), 0));
}

static void put_port1(FILE *out, const void *data)
{
	put_html_text(out, port_label(comparison_of(data), 1));
}

static void put_boxes(FILE *out, const char *style, const char *lead, const struct text_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		fprintf(out, "<p class=\"box %s\"><strong>%s</strong> ", style, lead);
		put_html_text(out, list->lines[i]);
		fputs(".</p>\n", out);
	}
}

static void put_body(FILE *out, const void *data)
{
	static const struct slot slots[] = {
		{ "title", put_title, NULL },
		{ "conclusion", put_conclusion, NULL },
		{ "summary", put_summary, has_summary },
		{ "chart", put_chart, has_chart },
		{ "layers", put_layers, has_layers },
		{ "port0", put_port0, NULL },
		{ "port1", put_port1, NULL },
		{ 0 },
	};
	const struct diff *diff = data;

	fputs("<h1>", out);
	put_escaped(out, "%s (B) against %s (A)", diff->list.recordings[1]->recording.path,
		    diff->list.recordings[0]->recording.path);
	fputs("</h1>\n", out);
	if (has_limits(&diff->limits) && !diff->failures.count)
		fputs("<p class=\"box passed\"><strong>The gate passed.</strong></p>\n", out);
	put_boxes(out, "failed", "The gate failed:", &diff->failures);
	put_boxes(out, "latency", "Warning:", &diff->warnings);

	for (size_t i = 0; i < diff->list.count; i++) {
		const struct comparison *comparison = &diff->list.models[i];
		const struct article article = { comparison, i,
						 change_labels(comparison, NAME_WIDTH) };

		fill_template(out, embedded_comparison_html, slots, &article);
		free_labels(article.labels);
	}
}

void write_diff_html(FILE *out, const struct diff *diff)
{
	put_page(out, "NPU comparison", put_body, diff);
}
