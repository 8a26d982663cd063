// SPDX-License-Identifier: MIT
/* A comparison for a terminal. */
#include "cli/alloc.h"
#include "formats.h"
#include "report/cells.h"
#include "report/labels.h"
#include "rows.h"

#define OPERATOR_WIDTH 9
#define NAME_WIDTH 14
#define VALUE_WIDTH 26

static void put_summary_row(FILE *out, const struct summary_row *row)
{
	fprintf(out, "  %-20s", row->label);
	for (size_t side = 0; side < 2; side++) {
		putc(' ', out);
		put_cell(out, row->values[side], VALUE_WIDTH, false);
	}
	fprintf(out, " %10s\n", row->change);
}

static void put_row(FILE *out, const struct layer_row *row, const char *operator_name,
		    const char *name, const char *kind)
{
	fprintf(out, "%4s %4s ", row->indexes[0].text, row->indexes[1].text);
	put_cell(out, operator_name, OPERATOR_WIDTH, false);
	putc(' ', out);
	put_cell(out, name, NAME_WIDTH, true);
	fprintf(out, " %9s %9s %6s %-6s %7s %7s %.15s\n", row->cycles[0].text, row->difference.text,
		row->percent.text, kind, row->kilobytes[0].text, row->kilobytes[1].text,
		row->bound.text);
}

static void put_change(FILE *out, const struct comparison *comparison, const struct change *change,
		       const char *operator_name, const char *name)
{
	struct layer_row row = layer_row_of(comparison, change);

	/* There is no column for B's cycles, but B less nothing is the same. */
	if (change->kind == CHANGE_ONLY_B)
		row.difference = row.cycles[1];
	put_row(out, &row, operator_name, name,
		change->kind == CHANGE_UNRESOLVED ? "-" : change_name(change->kind));
}

static void put_layers(FILE *out, const struct comparison *comparison)
{
	struct layer_row heading = {
		.indexes = { { "#A" }, { "#B" } },
		.cycles = { { "Cycles A" } },
		.difference = { "B - A" },
		.percent = { "%" },
		.bound = { "Bound" },
	};
	char **labels = change_labels(comparison, NAME_WIDTH);

	for (unsigned int port = 0; port < NUM_PORTS; port++)
		snprintf(heading.kilobytes[port].text, sizeof(heading.kilobytes[port].text),
			 "%.4s kB", port_label(comparison, port));
	putc('\n', out);
	put_row(out, &heading, "Operator", "Name", "Change");
	for (size_t i = 0; i < comparison->layers.count; i++) {
		const struct change *change = &comparison->layers.items[i];

		put_change(out, comparison, change, change->layer->operator_name, labels[i]);
	}
	put_change(out, comparison, &comparison->total, "Total", "");
	free_labels(labels);

	putc('\n', out);
	put_paragraph(
		out, "- ",
		"The kB columns are B less A. A bound such as DRAM>MAC was DRAM in A and is MAC "
		"in B. A figure with ~ is uncertain. Noise is a change "
		"below four standard errors, or below 1% of A. Operations overlap, so part "
		"of a layer's change may show in the layer before or after.");
}

static void put_model(FILE *out, const struct comparison *comparison)
{
	char *title = comparison_title(comparison);

	putc('\n', out);
	put_paragraph(out, "", title);
	free(title);
	if (!has_both_sides(comparison)) {
		put_paragraph(out, "  ", comparison_conclusion(comparison));
		return;
	}

	put_summary_row(out, &(struct summary_row){ "", { "A", "B" }, "Change" });
	put_summary_rows(out, comparison, put_summary_row);
	if (comparison->layers.count)
		put_layers(out, comparison);
	putc('\n', out);
	put_paragraph(out, "Main cause: ", comparison->cause);
}

void write_diff_table(FILE *out, const struct diff *diff)
{
	put_paragraph(out, "A: ", diff->list.recordings[0]->recording.path);
	put_paragraph(out, "B: ", diff->list.recordings[1]->recording.path);
	for (size_t i = 0; i < diff->list.count; i++)
		put_model(out, &diff->list.models[i]);
}
