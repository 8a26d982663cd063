/* SPDX-License-Identifier: MIT */
/* For people, people.c turns a result into sentences and grids of text. A layout places those. */
#ifndef TOOLS_RENDER_LAYOUT_H
#define TOOLS_RENDER_LAYOUT_H

#include "renderer.h"

struct grid_column {
	struct field field; /* its strings are the grid's own */
	bool is_numeric;
	bool is_shown;
};

struct grid_row {
	long *cells; /* by column: where each starts in the grid's texts */
	size_t num_cells;
	long id, more; /* likewise */
	bool is_detail, is_open, is_total;
};

struct grid {
	struct grid_column *columns;
	size_t num_columns;
	struct grid_row *rows;
	size_t num_rows;
	const char *texts; /* already safe for a terminal; the first is empty */
	char *key;
	bool is_sortable, has_filter;
	bool has_header;
	bool streams; /* it has one row, and the next will come as another grid */
};

/* What came before in the output. */
enum block {
	BLOCK_NONE = -2,
	BLOCK_GRID, /* the others are those of enum say */
};

struct layout {
	void (*say)(FILE *out, int before, enum say kind, const char *text);
	void (*put_grid)(FILE *out, int before, const struct grid *grid);
};

extern const struct layout terminal_layout, markdown_layout, html_layout;

struct result *people_renderer_open(const struct layout *layout);
/* Writes what it holds, so that the caller can write to its file. */
void people_renderer_flush(struct result *result);

static inline const char *grid_cell(const struct grid *grid, size_t row, size_t column)
{
	const struct grid_row *cells = &grid->rows[row];

	return grid->texts + (column < cells->num_cells ? cells->cells[column] : 0);
}

/* A known number for a cell, without its mark. */
struct quantity format_number(const struct field *field, const struct value *value);

#endif /* TOOLS_RENDER_LAYOUT_H */
