// SPDX-License-Identifier: MIT
/* Lays a result out as Markdown, for a comment on a pull request. */
#include <string.h>

#include "layout.h"

/* Also what GitHub and GitLab would make a link, a formula or an emoji of. */
static void put_text(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("\\`*_[]<>|~&#!$@", *text) || (*text == ':' && text[1] != ' '))
			putc('\\', out);
		putc(*text, out);
	}
}

static void say(FILE *out, int before, enum say kind, const char *text)
{
	static const struct {
		const char *start, *end;
	} styles[] = {
		[SAY_TITLE] = { "## ", "" },   [SAY_HEADING] = { "### ", "" },
		[SAY_ANSWER] = { "**", "**" }, [SAY_PROBLEM] = { "> **", "**" },
		[SAY_TEXT] = { "", "" },       [SAY_ITEM] = { "- ", "" },
		[SAY_MORE] = { "  ", "" },     [SAY_COMMAND] = { "      ", "" },
	};

	if (before != BLOCK_NONE && !(kind == SAY_ITEM && before == SAY_ITEM))
		putc('\n', out);
	fputs(styles[kind].start, out);
	/* Its indentation makes it code, in a list too. */
	if (kind == SAY_COMMAND)
		fputs(text, out);
	else
		put_text(out, text);
	fprintf(out, "%s\n", styles[kind].end);
}

static void put_header(FILE *out, const struct grid *grid)
{
	for (size_t i = 0; i < grid->num_columns; i++) {
		const struct field *field = &grid->columns[i].field;

		if (!grid->columns[i].is_shown)
			continue;
		fputs("| ", out);
		put_text(out, field->heading);
		fputs(*field->shown_unit ? " " : "", out);
		put_text(out, field->shown_unit);
		putc(' ', out);
	}
	fputs("|\n", out);
	for (size_t i = 0; i < grid->num_columns; i++)
		if (grid->columns[i].is_shown)
			fputs(grid->columns[i].is_numeric ? "|--:" : "|---", out);
	fputs("|\n", out);
}

static void put_grid(FILE *out, int before, const struct grid *grid)
{
	/* Markdown has no table without a header. */
	if (grid->has_header || !grid->streams) {
		fputs(before == BLOCK_NONE ? "" : "\n", out);
		put_header(out, grid);
	}
	for (size_t row = 0; row < grid->num_rows; row++) {
		for (size_t i = 0; i < grid->num_columns; i++) {
			if (!grid->columns[i].is_shown)
				continue;
			fputs("| ", out);
			put_text(out, grid_cell(grid, row, i));
			putc(' ', out);
		}
		fputs("|\n", out);
	}
}

const struct layout markdown_layout = { say, put_grid };
