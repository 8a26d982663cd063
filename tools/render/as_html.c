// SPDX-License-Identifier: MIT
/* Lays a result out for a page. */
#include "cli/alloc.h"
#include "html/page.h"
#include "layout.h"

/* On a narrow screen, a column with longer text takes two places, or else a whole line. */
#define MAX_SHORT_TEXT 11
#define MAX_WIDE_TEXT 24
#define MAX_NUMBER 15

static void say(FILE *out, int before __attribute__((unused)), enum say kind, const char *text)
{
	static const char *const parts[] = {
		[SAY_TITLE] = "title",	   [SAY_HEADING] = "heading", [SAY_ANSWER] = "answer",
		[SAY_PROBLEM] = "problem", [SAY_TEXT] = "text",	      [SAY_ITEM] = "item",
		[SAY_MORE] = "more",	   [SAY_COMMAND] = "command",
	};

	put_part(out, parts[kind], text);
}

static const char *column_style(const struct grid *grid, size_t column)
{
	const struct field *field = &grid->columns[column].field;
	size_t longest = 0;

	if (grid->columns[column].is_numeric)
		return field->is_index ? "n index" : "n";
	for (size_t row = 0; row < grid->num_rows; row++)
		longest = MAX(longest, strlen(grid_cell(grid, row, column)));
	if (field->is_type)
		return longest > MAX_WIDE_TEXT ? "type long" : "type wide";
	if (longest > MAX_WIDE_TEXT)
		return "long";
	return longest > MAX_SHORT_TEXT ? "wide" : "";
}

static void put_header(FILE *out, const struct grid *grid, const char **styles)
{
	put_part(out, "header");
	for (size_t i = 0; i < grid->num_columns; i++) {
		const struct field *field = &grid->columns[i].field;

		if (grid->columns[i].is_shown)
			put_part(out, grid->is_sortable ? "sort_heading" : "column_heading",
				 styles[i], field->help, field->heading, field->shown_unit);
	}
	put_part(out, "header_end");
}

static bool unfolds(const struct grid *grid, size_t row)
{
	return grid->rows[row].more || (row + 1 < grid->num_rows && grid->rows[row + 1].is_detail);
}

static void put_cell(FILE *out, const struct grid *grid, size_t index, size_t column,
		     const char *style)
{
	const struct field *field = &grid->columns[column].field;
	const struct grid_row *row = &grid->rows[index];
	const char *text = grid_cell(grid, index, column);

	/* A column of numbers may also hold a name, which must be free to wrap. */
	if (grid->columns[column].is_numeric && strlen(text) > MAX_NUMBER)
		style = "n long";
	if (field->is_bar)
		put_part(out, "bar_cell", format_count(strlen(text)).text);
	else if (!field->is_type || !grid->is_sortable || row->is_detail || row->is_total)
		put_part(out, "cell", style, text);
	else if (unfolds(grid, index))
		put_part(out, "unfold_cell", style, row->is_open ? "true" : "false", text);
	else
		put_part(out, "button_cell", style, text);
}

/* A row and those that unfold from it are one body, which is sorted and filtered as a whole. */
static void put_row(FILE *out, const struct grid *grid, size_t index, const char **styles)
{
	const struct grid_row *row = &grid->rows[index];

	if (row->is_detail)
		put_part(out, "detail_row");
	else if (row->is_total)
		put_part(out, "total_row");
	else if (row->id)
		put_part(out, "target_row", grid->texts + row->id, row->is_open ? "open" : "");
	else
		put_part(out, "row");
	for (size_t i = 0; i < grid->num_columns; i++)
		if (grid->columns[i].is_shown)
			put_cell(out, grid, index, i, styles[i]);
	if (row->more)
		put_part(out, "more_row", grid->texts + row->more);
}

static void put_grid(FILE *out, int before __attribute__((unused)), const struct grid *grid)
{
	const char **styles = must_new(grid->num_columns, sizeof(*styles));

	for (size_t i = 0; i < grid->num_columns; i++)
		styles[i] = column_style(grid, i);
	if (grid->has_filter)
		put_part(out, "filter");
	put_part(out, "table", grid->key ?: "lines");
	if (grid->has_header)
		put_header(out, grid, styles);
	for (size_t row = 0; row < grid->num_rows; row++)
		put_row(out, grid, row, styles);
	put_part(out, "table_end");
	free(styles);
}

const struct layout html_layout = { say, put_grid };
