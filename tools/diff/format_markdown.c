// SPDX-License-Identifier: MIT
/* A comparison that is short enough for a comment on a pull request. */
#include "cli/alloc.h"
#include "formats.h"
#include "report/cells.h"
#include "report/labels.h"
#include "rows.h"

#define MAX_LAYERS 20
#define NAME_WIDTH 40

/* Also what GitHub and GitLab would make a link, a formula or an emoji of. */
static void put_text(FILE *out, const char *before, const char *text, const char *after)
{
	char *safe = safe_text(text);

	fputs(before, out);
	for (const char *next = safe; *next; next++) {
		if (strchr("\\`*_[]<>|~&#!$@", *next) || (*next == ':' && next[1] != ' '))
			putc('\\', out);
		putc(*next, out);
	}
	fputs(after, out);
	free(safe);
}

static void put_cells(FILE *out, const char *const *cells, size_t count)
{
	for (size_t i = 0; i < count; i++)
		put_text(out, "| ", cells[i], " ");
	fputs("|\n", out);
}

static void put_summary_row(FILE *out, const struct summary_row *row)
{
	const char *const cells[] = { row->label, row->values[0], row->values[1], row->change };

	put_cells(out, cells, ARRAY_SIZE(cells));
}

static void put_change(FILE *out, const struct comparison *comparison, const struct change *change,
		       const char *label)
{
	const struct layer_row row = layer_row_of(comparison, change);
	const char *const cells[] = {
		row.indexes[0].text,
		row.indexes[1].text,
		change->layer->operator_name,
		label,
		row.cycles[0].text,
		row.cycles[1].text,
		row.percent.text,
		row.kilobytes[0].text,
		row.kilobytes[1].text,
		row.bound.text,
	};

	put_cells(out, cells, ARRAY_SIZE(cells));
}

static void put_layers(FILE *out, const struct comparison *comparison)
{
	const struct change_list *layers = &comparison->layers;
	char **labels = change_labels(comparison, NAME_WIDTH);
	size_t changed = 0;

	for (size_t i = 0; i < layers->count; i++) {
		const struct change *change = &layers->items[i];

		if (change->kind == CHANGE_NOISE || change->kind == CHANGE_UNRESOLVED)
			continue;
		if (!changed)
			fprintf(out,
				"\n| In A | In B | Operator | Name | Cycles A | Cycles B | Change %% "
				"| %s kB, B - A | %s kB, B - A | Bound |\n"
				"|--:|--:|---|---|--:|--:|--:|--:|--:|---|\n",
				port_label(comparison, 0), port_label(comparison, 1));
		if (changed++ < MAX_LAYERS)
			put_change(out, comparison, change, labels[i]);
	}
	free_labels(labels);

	fprintf(out, "\nLayers that changed by more than the noise, or have no match: %zu of %zu.",
		changed, layers->count);
	if (changed > MAX_LAYERS)
		fprintf(out, " The first %d are shown.", MAX_LAYERS);
	fputs(changed ? " A figure with \\~ is uncertain.\n" : "\n", out);
}

static void put_model(FILE *out, const struct comparison *comparison)
{
	char *title = comparison_title(comparison);

	put_text(out, "\n### ", title, "\n\n");
	free(title);
	if (!has_both_sides(comparison)) {
		put_text(out, "", comparison_conclusion(comparison), "\n");
		return;
	}

	fputs("| Per frame | A | B | Change |\n|---|--:|--:|--:|\n", out);
	put_summary_rows(out, comparison, put_summary_row);
	if (comparison->layers.count)
		put_layers(out, comparison);
	put_text(out, "\n**Main cause:** ", comparison->cause, "\n");
}

void write_diff_markdown(FILE *out, const struct diff *diff)
{
	put_text(out, "## NPU comparison\n\n- A: ", diff->list.recordings[0]->recording.path, "\n");
	put_text(out, "- B: ", diff->list.recordings[1]->recording.path, "\n");
	if (has_limits(&diff->limits) && !diff->failures.count)
		fputs("\n**The gate passed.**\n", out);
	for (size_t i = 0; i < diff->failures.count; i++)
		put_text(out, "\n**The gate failed:** ", diff->failures.lines[i], ".\n");
	for (size_t i = 0; i < diff->warnings.count; i++)
		put_text(out, "\n**Warning:** ", diff->warnings.lines[i], ".\n");
	for (size_t i = 0; i < diff->list.count; i++)
		put_model(out, &diff->list.models[i]);
}
