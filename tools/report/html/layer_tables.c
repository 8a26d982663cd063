// SPDX-License-Identifier: MIT
/* The rows of the tables of layers, of types of operator, and of CPU operators. */
#include "article.h"
#include "report/cells.h"
#include "report/cpu_rows.h"
#include "slots.h"
#include "table.h"
#include "template.h"

#define NUM_LAYER_COLUMNS 14

static void put_share_cell(FILE *out, double share, double largest, bool uncertain)
{
	fprintf(out, "<td class=\"n bar\" style=\"--share:%.0f%%\">%s%s</td>",
		fmin(fmax(100 * share / largest, 0), 100), uncertain && !isnan(share) ? "~" : "",
		format_fixed(100 * share, 1, 16).text);
}

void put_operator_rows(FILE *out, const void *article)
{
	const struct profile *profile = profile_of(article);

	for (size_t i = 0; i < profile->operators.count; i++) {
		const struct operator_total *total = &profile->operators.items[i];

		fputs("<tbody><tr><td><button class=\"stop\" tabindex=\"-1\">", out);
		put_html_text(out, total->name);
		fputs("</button></td>", out);
		put_number_cell(out, (double)total->num_layers, 0, false);
		put_number_cell(out, table_time(profile, total->cycles.value), 1, total->uncertain);
		put_share_cell(out, total->share, 1, total->uncertain);
		put_number_cell(out, 100 * total->utilisation, 0, total->uncertain);
		fputs("</tr></tbody>\n", out);
	}
}

bool has_cpu_rows(const void *article)
{
	return profile_of(article)->network->facts.num_cpu_operators;
}

static void put_cpu_run(FILE *out, const struct article *article, struct cpu_run run)
{
	const struct profile *profile = profile_of(article);

	for (size_t i = run.first; i < run.first + run.count; i++) {
		const struct cpu_operator *op = &profile->network->facts.cpu_operators[i];

		fputs("<tr>", out);
		if (i == run.first)
			fprintf(out, "<td class=\"n\">%zu</td><td class=\"n\">%s</td>",
				run.jobs_before, isnan(run.ns) ? "-" : format_time(run.ns).text);
		else
			fputs("<td colspan=\"2\"></td>", out);
		put_text_cell(out, op->type, false);
		put_name_cell(out, op->name, article->labels[profile->num_layers + i]);
		put_text_cell(out, op->shape, false);
		put_text_cell(out, cpu_reason_text(op->reason), false);
		fputs("</tr>\n", out);
	}
}

void put_cpu_operator_rows(FILE *out, const void *article)
{
	const struct profile *profile = profile_of(article);

	for (struct cpu_run run = cpu_run_at(profile, 0); run.count;
	     run = cpu_run_after(profile, run)) {
		fputs("<tbody>\n", out);
		put_cpu_run(out, article, run);
		fputs("</tbody>\n", out);
	}
}

static void put_shape_cell(FILE *out, struct shape shape)
{
	fprintf(out, "<td class=\"shape\">%s</td>", format_shape(shape).text);
}

static void put_figures(FILE *out, const struct profile *profile, const struct cost *cost,
			double estimate_cycles, double largest_share)
{
	bool rough_time = is_uncertain(cost, FIGURE_TIME);
	bool rough_rate = is_uncertain(cost, FIGURE_UTILISATION);

	put_number_cell(out, table_time(profile, cost->cycles.value), 1, rough_time);
	put_number_cell(out, table_time(profile, estimate_cycles), 1, false);
	put_share_cell(out, cost->share, largest_share, rough_time);
	put_number_cell(out, ceil(10000 * cost->share_margin) / 100, 2, false);
	put_number_cell(out, 100 * cost->utilisation, 0, rough_rate);
	put_number_cell(out, cost->macs > 0 ? cost->tops : NAN, 3, rough_rate);
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		put_number_cell(out, cost->bytes[port] / 1000, 1,
				is_uncertain(cost, FIGURE_BYTES + port));
	put_text_cell(out, cost->stall, is_uncertain(cost, FIGURE_STALL));
	put_text_cell(out, bound_label(profile, cost->bound), is_uncertain(cost, FIGURE_BOUND));
	fputs("</tr>\n", out);
}

static void put_operation(FILE *out, const struct profile *profile, const struct profile_op *op,
			  double largest_share)
{
	const struct ethosu_mon_operation *decoded = op->decoded;

	fprintf(out,
		"<tr class=\"detail\"><td></td><td>%s %ux%u</td><td class=\"name\">stream %zu at 0x%04x</td>",
		decoded->name, decoded->kernel_height, decoded->kernel_width, op->stream,
		decoded->offset);
	put_shape_cell(out, (struct shape){ decoded->height, decoded->width, decoded->depth });
	put_figures(out, profile, &op->cost, NAN, largest_share);
}

static void put_layer(FILE *out, const struct article *article, const struct profile_layer *row,
		      double largest_share)
{
	const struct profile *profile = profile_of(article);
	const bool unfolded = article->view.operations;
	struct quantity id;

	fprintf(out, "<tbody id=\"%s\"%s data-operator=\"", layer_target(article, row->index, &id),
		unfolded ? " class=\"open\"" : "");
	put_html_text(out, row->layer->operator_name);
	fprintf(out, "\"><tr><td class=\"n index\">%zu</td>", row->index);
	put_layer_cells(out, row->layer, article->labels[row->index], unfolded);
	put_shape_cell(out, row->layer->shape);
	put_figures(out, profile, &row->cost, row->layer->estimate_cycles, largest_share);

	put_name_row(out, row->layer, 1, NUM_LAYER_COLUMNS);
	for (size_t i = 0; i < row->num_ops; i++)
		put_operation(out, profile, row->ops[i], largest_share);
	fputs("</tbody>\n", out);
}

void put_layer_rows(FILE *out, const void *article)
{
	const struct view *view = &((const struct article *)article)->view;
	double largest_share = 0;

	for (size_t i = 0; i < view->num_rows; i++)
		largest_share = fmax(largest_share, view->rows[i]->cost.share);
	for (size_t i = 0; i < view->num_rows; i++)
		put_layer(out, article, view->rows[i], largest_share);
}
