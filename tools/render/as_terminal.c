// SPDX-License-Identifier: MIT
/* Lays a result out for a terminal. */
#include "cli/alloc.h"
#include "layout.h"

#define LINE_WIDTH 100
#define INDENT 2
#define GAP 2
#define CUT_MARK ".."
/* A name, or a sentence in the last column, gets this much even if the line is then too long. */
#define MIN_TEXT_WIDTH 24

/* Of one byte of UTF-8. Whatever might be a wide character is taken for one. */
static size_t columns_of(char byte)
{
	if ((byte & 0xc0) == 0x80)
		return 0;
	return (uint8_t)byte >= 0xe1 ? 2 : 1;
}

static size_t width_of(const char *text)
{
	size_t width = 0;

	while (*text)
		width += columns_of(*text++);
	return width;
}

/* Goes on from column @indent, and wraps back to it. A word is never split. */
static void put_wrapped(FILE *out, const char *text, size_t indent)
{
	const size_t room = MAX(LINE_WIDTH, indent + MIN_TEXT_WIDTH) - indent;

	while (*text) {
		size_t length = 0, width = 0, last_space = 0;

		for (; text[length] && (width <= room || !last_space); length++) {
			if (text[length] == ' ')
				last_space = length;
			width += columns_of(text[length]);
		}
		if (width > room && last_space)
			length = last_space;
		fwrite(text, 1, length, out);
		text += length + strspn(text + length, " ");
		if (*text)
			fprintf(out, "\n%*s", (int)indent, "");
	}
}

/* The length up to the next space that is not between quotes, and not before an option's value. */
static size_t argument_length(const char *text)
{
	bool quoted = false;
	size_t length = 0;

	for (; text[length]; length++) {
		if (text[length] == '\\' && !quoted && text[length + 1])
			length++;
		else if (text[length] == '\'')
			quoted = !quoted;
		else if (text[length] == ' ' && !quoted && length &&
			 (text[length + 1] == '-' || text[length - 1] == ','))
			break;
	}
	return length;
}

/* Its lines end with backslashes, so that it can still be pasted. */
static void put_command(FILE *out, const char *command, size_t indent)
{
	size_t column = indent, length;

	for (const char *next = command; *next; next += length) {
		length = argument_length(next);
		if (next != command && column + length > LINE_WIDTH - 2) {
			fprintf(out, " \\\n%*s", (int)indent + 1, "");
			column = indent + 1;
		}
		column += fwrite(next, 1, length, out);
	}
}

static bool needs_empty_line(int before, enum say kind)
{
	if (before == BLOCK_NONE || kind == SAY_MORE || kind == SAY_COMMAND)
		return false;
	if (kind == SAY_TITLE || kind == SAY_HEADING || before == BLOCK_GRID)
		return true;
	return kind != SAY_ITEM &&
	       (before == SAY_ITEM || before == SAY_MORE || before == SAY_COMMAND);
}

static void say(FILE *out, int before, enum say kind, const char *text)
{
	static const char *const leads[SAY_COMMAND + 1] = { [SAY_PROBLEM] = "! ",
							    [SAY_ITEM] = "- ",
							    [SAY_MORE] = "  ",
							    [SAY_COMMAND] = "    " };
	const char *lead = leads[kind] ?: "";

	if (needs_empty_line(before, kind))
		putc('\n', out);
	fputs(lead, out);
	if (kind == SAY_COMMAND)
		put_command(out, text, strlen(lead));
	else
		put_wrapped(out, text, strlen(lead));
	putc('\n', out);
}

static char *heading_of(const struct field *field)
{
	return text_printf("%s%s%s", field->heading, *field->shown_unit ? " " : "",
			   field->shown_unit);
}

static size_t natural_width(const struct grid *grid, size_t column, const char *heading)
{
	size_t width = grid->has_header ? width_of(heading) : 0;

	if (grid->streams)
		return abs(grid->columns[column].field.width);
	for (size_t row = 0; row < grid->num_rows; row++)
		width = MAX(width, width_of(grid_cell(grid, row, column)));
	return width;
}

/* Narrows the gaps if need be, and then the widest names. Returns the gap. */
static size_t fit_line(const struct grid *grid, size_t *widths)
{
	size_t total = INDENT, gaps = 0;

	for (size_t i = 0; i < grid->num_columns; i++) {
		if (grid->columns[i].field.is_name)
			widths[i] = MIN(widths[i], LINE_WIDTH);
		if (grid->columns[i].is_shown) {
			gaps += total > INDENT;
			total += widths[i];
		}
	}
	if (total + gaps * GAP <= LINE_WIDTH)
		return GAP;
	total += gaps;
	for (; total > LINE_WIDTH; total--) {
		size_t *widest = NULL;

		for (size_t i = 0; i < grid->num_columns; i++)
			if (grid->columns[i].field.is_name &&
			    widths[i] > (widest ? *widest : MIN_TEXT_WIDTH))
				widest = &widths[i];
		if (!widest)
			break;
		--*widest;
	}
	return 1;
}

/* The end of a name says most about it. Returns the width of what it wrote. */
static size_t put_end_of(FILE *out, const char *text, size_t room)
{
	size_t width = width_of(text) + strlen(CUT_MARK);

	while (width > room || !columns_of(*text))
		width -= columns_of(*text++);
	fprintf(out, CUT_MARK "%s", text);
	return width;
}

static bool is_on_the_right(const struct grid *grid, const struct grid_column *column)
{
	return grid->streams ? column->field.width > 0 : column->is_numeric;
}

static void put_line(FILE *out, const struct grid *grid, const size_t *widths, size_t gap,
		     const char *const *cells)
{
	size_t start = grid->streams ? 0 : INDENT, written = 0;

	for (size_t i = 0; i < grid->num_columns; i++) {
		const struct grid_column *column = &grid->columns[i];
		size_t width = width_of(cells[i]), at = start;

		if (!column->is_shown)
			continue;
		start += widths[i] + gap;
		if (!width)
			continue;
		if (is_on_the_right(grid, column) && width < widths[i])
			at += widths[i] - width;
		at = MAX(at, written + !!written);
		fprintf(out, "%*s", (int)(at - written), "");
		if (column->field.is_name && !grid->streams && width > widths[i])
			width = put_end_of(out, cells[i], widths[i]);
		else if (i + 1 == grid->num_columns && !grid->streams && !column->is_numeric)
			put_wrapped(out, cells[i], at);
		else
			fputs(cells[i], out);
		written = at + width;
	}
	putc('\n', out);
}

static void put_grid(FILE *out, int before, const struct grid *grid)
{
	size_t *widths = must_new(grid->num_columns, sizeof(*widths));
	const char **cells = must_new(grid->num_columns, sizeof(*cells));
	size_t gap;

	for (size_t i = 0; i < grid->num_columns; i++) {
		cells[i] = heading_of(&grid->columns[i].field);
		widths[i] = natural_width(grid, i, cells[i]);
	}
	gap = grid->streams ? 1 : fit_line(grid, widths);
	if (!grid->streams && before != BLOCK_NONE && before != SAY_TITLE && before != SAY_HEADING)
		putc('\n', out);
	if (grid->has_header)
		put_line(out, grid, widths, gap, cells);
	for (size_t i = 0; i < grid->num_columns; i++)
		free((char *)cells[i]);

	for (size_t row = 0; row < grid->num_rows; row++) {
		for (size_t i = 0; i < grid->num_columns; i++)
			cells[i] = grid_cell(grid, row, i);
		put_line(out, grid, widths, gap, cells);
	}
	free(cells);
	free(widths);
}

const struct layout terminal_layout = { say, put_grid };
