// SPDX-License-Identifier: MIT
/* What the formats for people share: the text of each cell, and the meaning of its mark. */
#include "cli/alloc.h"
#include "cli/characters.h"
#include "layout.h"

#define BAR_WIDTH 40

struct people_result {
	struct result result;
	const struct layout *layout;
	int before;
	char *heading; /* of a group, until something is shown under it */
	size_t heading_depth;
	bool has_estimate, has_lower_bound;

	/* A table, or else the fields since the last sentence or table. */
	struct grid grid;
	FILE *texts; /* of its cells */
	char *held;
	size_t held_size;
};

static char *safe_copy(const char *text)
{
	char *safe;
	size_t size;
	FILE *out = must(open_memstream(&safe, &size));

	put_terminal_text(out, text);
	return must(fclose(out) ? NULL : safe);
}

static void put_sentence(struct people_result *people, enum say kind, const char *text)
{
	char *safe = safe_copy(text);

	people->layout->say(people->result.out, people->before, kind, safe);
	people->before = (int)kind;
	free(safe);
}

static void forget_heading(struct people_result *people)
{
	free(people->heading);
	people->heading = NULL;
}

static void put_heading(struct people_result *people)
{
	if (people->heading)
		put_sentence(people, SAY_HEADING, people->heading);
	forget_heading(people);
}

static void put_rows(struct people_result *people)
{
	struct grid *grid = &people->grid;

	if (grid->num_rows && grid->num_columns) {
		put_heading(people);
		grid->texts = must(fflush(people->texts) ? NULL : people->held);
		people->layout->put_grid(people->result.out, people->before, grid);
		people->before = BLOCK_GRID;
		grid->has_header = false;
	}
	for (size_t i = 0; i < grid->num_rows; i++)
		free(grid->rows[i].cells);
	free(grid->rows);
	grid->rows = NULL;
	grid->num_rows = 0;
	fseek(people->texts, 1, SEEK_SET);
}

static void end_grid(struct people_result *people)
{
	struct grid *grid = &people->grid;

	put_rows(people);
	for (size_t i = 0; i < grid->num_columns; i++) {
		free((char *)grid->columns[i].field.heading);
		free((char *)grid->columns[i].field.help);
		free((char *)grid->columns[i].field.shown_unit);
	}
	free(grid->columns);
	free(grid->key);
	*grid = (struct grid){ 0 };
}

static size_t add_column(struct grid *grid, const struct field *field)
{
	struct grid_column column = { .field = *field, .is_shown = grid->streams };

	column.field.key = NULL;
	column.field.heading = safe_copy(field->heading);
	column.field.help = safe_copy(field->help ?: "");
	column.field.shown_unit = safe_copy(field->shown_unit ?: "");
	must_make_room(grid->columns, grid->num_columns);
	grid->columns[grid->num_columns] = column;
	return grid->num_columns++;
}

/* Two columns can have one heading, so those that the row has filled are passed over. */
static size_t find_column(struct grid *grid, const struct field *field)
{
	const struct grid_row *row = &grid->rows[grid->num_rows - 1];

	for (size_t i = 0; i < grid->num_columns; i++)
		if ((i >= row->num_cells || !row->cells[i]) &&
		    !strcmp(grid->columns[i].field.heading, field->heading) &&
		    !strcmp(grid->columns[i].field.shown_unit, field->shown_unit ?: ""))
			return i;
	return add_column(grid, field);
}

static void add_row(struct grid *grid)
{
	must_make_room(grid->rows, grid->num_rows);
	grid->rows[grid->num_rows++] = (struct grid_row){ 0 };
}

static const char *mark_of(struct people_result *people, const struct value *value)
{
	if (!needs_mark(value))
		return "";
	if (value->quality == QUALITY_AT_LEAST) {
		people->has_lower_bound |= !people->grid.streams;
		return ">=";
	}
	people->has_estimate |= !people->grid.streams;
	return "~";
}

static void put_cell_text(struct people_result *people, const struct field *field,
			  const struct value *value)
{
	FILE *texts = people->texts;

	if (!value_is_known(*value)) {
		putc('-', texts);
	} else if (field->is_bar) {
		for (int i = 0; i < BAR_WIDTH && i < value->number * BAR_WIDTH; i++)
			putc('#', texts);
	} else {
		fputs(mark_of(people, value), texts);
		put_terminal_text(texts, value->text ?: format_number(field, value).text);
	}
	putc('\0', texts);
}

static void add_cell(struct people_result *people, const struct field *field, size_t column,
		     struct value value)
{
	struct grid *grid = &people->grid;
	struct grid_row *row = &grid->rows[grid->num_rows - 1];

	if (column >= row->num_cells) {
		row->cells = must(reallocarray(row->cells, grid->num_columns, sizeof(*row->cells)));
		while (row->num_cells < grid->num_columns)
			row->cells[row->num_cells++] = 0;
	}
	row->cells[column] = ftell(people->texts);
	put_cell_text(people, field, &value);
	grid->columns[column].is_numeric |= value.unit != UNIT_TEXT && !field->is_bar;
	grid->columns[column].is_shown |= value_is_known(value) && (!value.text || *value.text);
}

/* A field outside a table is a row of its heading, its value and any unit. */
static void add_line(struct people_result *people, const struct field *field, struct value value)
{
	const struct field plain = { .heading = "" };

	while (people->grid.num_columns < 3)
		add_column(&people->grid, &plain);
	add_row(&people->grid);
	add_cell(people, &plain, 0, value_text(field->heading));
	add_cell(people, field, 1, value);
	add_cell(people, &plain, 2, value_text(field->shown_unit ?: ""));
}

static void begin_table(struct people_result *people, const struct table *table)
{
	end_grid(people);
	people->grid.has_header = !table->continues;
	people->grid.streams = table->streams;
	people->grid.key = must(strdup(table->key ?: ""));
	people->grid.is_sortable = table->is_sortable;
	people->grid.has_filter = table->has_filter;
	if (table->heading)
		add_column(&people->grid,
			   &(struct field){ .heading = table->heading, .help = table->heading });
}

static long keep_text(struct people_result *people, const char *text)
{
	long start = ftell(people->texts);

	if (!text)
		return 0;
	put_terminal_text(people->texts, text);
	putc('\0', people->texts);
	return start;
}

static void begin_row(struct people_result *people, const struct row *row)
{
	const struct field labels = { .heading = "" };
	struct grid *grid = &people->grid;

	add_row(grid);
	grid->rows[grid->num_rows - 1] = (struct grid_row){
		.id = keep_text(people, row->id),
		.more = keep_text(people, row->more),
		.is_detail = row->is_detail,
		.is_open = row->is_open,
		.is_total = row->is_total,
	};
	if (row->heading && !grid->num_columns)
		add_column(grid, &labels);
	if (row->heading)
		add_cell(people, &labels, 0, value_text(row->heading));
}

static void begin(struct result *result, const struct part *part)
{
	struct people_result *people = (struct people_result *)result;

	if (part->table && !result->open_tables) {
		begin_table(people, part->table);
	} else if (part->row && result->open_tables == 1) {
		begin_row(people, part->row);
	} else if (part->heading && !result->open_tables) {
		end_grid(people);
		forget_heading(people);
		people->heading = must(strdup(part->heading));
		people->heading_depth = result->depth;
	}
}

static void end_row(struct people_result *people)
{
	struct grid *grid = &people->grid;

	if (!grid->rows[grid->num_rows - 1].cells)
		grid->num_rows--;
	else if (grid->streams)
		put_rows(people);
}

static void end(struct result *result, enum part_kind kind)
{
	struct people_result *people = (struct people_result *)result;

	if (kind == PART_ROW && result->open_tables == 1)
		end_row(people);
	if (kind == PART_TABLE && !result->open_tables)
		end_grid(people);
	if (people->heading && result->depth == people->heading_depth) {
		end_grid(people);
		forget_heading(people);
	}
}

static void put_field(struct result *result, const struct field *field, const struct value *value)
{
	struct people_result *people = (struct people_result *)result;

	if (!field->heading)
		return;
	if (result->open_tables == 1)
		add_cell(people, field, find_column(&people->grid, field), *value);
	else if (!result->open_tables && value_is_known(*value))
		add_line(people, field, *value);
}

void people_renderer_flush(struct result *result)
{
	struct people_result *people = (struct people_result *)result;

	end_grid(people);
	put_heading(people);
}

static void say(struct result *result, enum say kind, const char *text)
{
	people_renderer_flush(result);
	put_sentence((struct people_result *)result, kind, text);
}

static void put_legend(struct people_result *people)
{
	static const char estimate[] = "~ marks an uncertain figure.";
	static const char bound[] = ">= marks a lower bound.";
	char both[sizeof(estimate) + sizeof(bound)];

	snprintf(both, sizeof(both), "%s %s", estimate, bound);
	if (people->has_estimate)
		put_sentence(people, SAY_TEXT, people->has_lower_bound ? both : estimate);
	else if (people->has_lower_bound)
		put_sentence(people, SAY_TEXT, bound);
}

static void finish(struct result *result)
{
	struct people_result *people = (struct people_result *)result;

	end_grid(people);
	forget_heading(people);
	put_legend(people);
	fclose(people->texts);
	free(people->held);
}

struct result *people_renderer_open(const struct layout *layout)
{
	static const struct renderer renderer = { begin, end, put_field, say, finish };
	struct people_result *people = must_new(1, sizeof(*people));

	people->result.renderer = &renderer;
	people->layout = layout;
	people->before = BLOCK_NONE;
	people->texts = must(open_memstream(&people->held, &people->held_size));
	putc('\0', people->texts);
	return &people->result;
}
