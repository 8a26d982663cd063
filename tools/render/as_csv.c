// SPDX-License-Identifier: MIT
/* A result's main table as CSV. One row is held, since its cells may come in any order. */
#include <ctype.h>

#include "cli/alloc.h"
#include "cli/text.h"
#include "renderer.h"

struct csv_column {
	char *key;
	long start, end; /* of its cell in the held row */
	enum quality mark; /* QUALITY_UNKNOWN for none */
	struct csv_column *follower; /* the column that came next in the row before */
};

struct csv_result {
	struct result result;
	struct csv_column **columns;
	size_t num_columns;
	struct csv_column *caveats; /* or NULL */
	bool is_fixed; /* there are no new columns from here on */
	char *separator;
	bool is_in_table, wants_header, has_header;

	FILE *held;
	char *cells;
	size_t size;
	long used; /* of @cells; ftell() is slow */
	struct csv_column start; /* stands before the first cell */
	struct csv_column *last;
	struct csv_column *list; /* the cell of the list that is open */
};

static struct csv_column *add_column(struct csv_result *csv, const char *key, size_t length)
{
	struct csv_column *column = must_new(1, sizeof(*column));

	column->key = must(strndup(key, length));
	must_make_room(csv->columns, csv->num_columns);
	csv->columns[csv->num_columns++] = column;
	return column;
}

static struct csv_column *find_column(struct csv_result *csv, const char *key)
{
	struct csv_column *column = csv->last->follower;

	if (column && !strcmp(column->key, key))
		return column;
	for (size_t i = 0; i < csv->num_columns; i++)
		if (!strcmp(csv->columns[i]->key, key))
			return csv->columns[i];
	return csv->is_fixed ? NULL : add_column(csv, key, strlen(key));
}

/* NULL if there is no such column. */
static struct csv_column *start_cell(struct csv_result *csv, const char *key)
{
	struct csv_column *column = key ? find_column(csv, key) : NULL;

	if (column) {
		csv->last->follower = column;
		csv->last = column;
		column->start = csv->used;
		column->end = csv->used;
	}
	return column;
}

static void end_cell(const struct csv_result *csv, size_t column)
{
	if (column + 1 == csv->num_columns)
		putc_unlocked('\n', csv->result.out);
	else if (csv->separator)
		fputs(csv->separator, csv->result.out);
	else
		putc_unlocked(',', csv->result.out);
}

static void put_header(struct csv_result *csv)
{
	if (csv->has_header)
		return;
	csv->caveats = find_column(csv, "caveats");
	csv->is_fixed = true;
	csv->has_header = true;
	for (size_t i = 0; i < csv->num_columns && csv->wants_header; i++) {
		put_csv_text(csv->result.out, csv->columns[i]->key);
		end_cell(csv, i);
	}
}

static void add_caveats(struct csv_result *csv)
{
	/* A key can be an event's name from a file, so it is cut at any other character. */
	static const char plain[] = "abcdefghijklmnopqrstuvwxyz0123456789_";
	const char *space = "";

	csv->caveats->start = csv->used;
	for (size_t i = 0; i < csv->num_columns; i++) {
		const struct csv_column *column = csv->columns[i];

		if (column->mark) {
			fprintf(csv->held, "%s%.*s:%s", space, (int)strspn(column->key, plain),
				column->key, quality_name(column->mark));
			space = " ";
		}
	}
	csv->caveats->end = ftell(csv->held);
}

/* It has its quotes already if it holds a comma or a quote. */
static void put_cell(const struct csv_result *csv, const char *cell, size_t length)
{
	bool needs_quotes = csv->separator && length && *cell != '"' &&
			    memmem(cell, length, csv->separator, strlen(csv->separator));

	if (needs_quotes)
		fprintf(csv->result.out, "\"%.*s\"", (int)length, cell);
	else
		fwrite_unlocked(cell, 1, length, csv->result.out);
}

static void put_row(struct csv_result *csv)
{
	put_header(csv);
	if (csv->caveats)
		add_caveats(csv);
	must(fflush(csv->held) ? NULL : csv->cells);
	for (size_t i = 0; i < csv->num_columns; i++) {
		struct csv_column *column = csv->columns[i];

		put_cell(csv, csv->cells + column->start, column->end - column->start);
		end_cell(csv, i);
		*column = (struct csv_column){ column->key, .follower = column->follower };
	}
	must_succeed(fseek(csv->held, 0, SEEK_SET));
	csv->used = 0;
	csv->last = &csv->start;
}

static void begin_table(struct csv_result *csv, const struct table *table)
{
	const char *keys = table->csv_columns;

	csv->is_in_table = keys;
	if (!keys || csv->num_columns || csv->separator)
		return;
	csv->wants_header = !table->continues;
	csv->is_fixed = table->only_csv_columns;
	if (table->csv_separator)
		csv->separator = must(strdup(table->csv_separator));
	while (*keys) {
		size_t length = strcspn(keys, ",");

		add_column(csv, keys, length);
		keys += length + !!keys[length];
	}
}

static bool is_in_row(const struct csv_result *csv)
{
	return csv->is_in_table && csv->result.open_tables == 1;
}

static void begin(struct result *result, const struct part *part)
{
	struct csv_result *csv = (struct csv_result *)result;

	if (part->table && !result->open_tables)
		begin_table(csv, part->table);
	else if (part->kind == PART_LIST && is_in_row(csv))
		csv->list = start_cell(csv, part->key);
}

static void end(struct result *result, enum part_kind kind)
{
	struct csv_result *csv = (struct csv_result *)result;

	if (kind == PART_LIST)
		csv->list = NULL;
	else if (kind == PART_ROW && is_in_row(csv))
		put_row(csv);
}

/* Nearly all text needs no care, and a large table has millions of cells. */
static void put_text(FILE *out, const char *text)
{
	const char *end = text;

	while ((isascii(*end) && isalnum(*end)) || (end > text && *end && strchr("_./-", *end)))
		end++;
	if (*end)
		put_csv_text(out, text);
	else
		fputs(text, out);
}

/* In whole numbers, which print several times as fast as a double. @per is a power of ten. */
static void put_fraction(FILE *out, uint64_t count, uint64_t per)
{
	int decimals = 0;

	for (uint64_t rest = per; rest > 1; rest /= 10)
		decimals++;
	put_digits(out, count / per, 1);
	putc_unlocked('.', out);
	put_digits(out, count % per, decimals);
}

static void put_field(struct result *result, const struct field *field, const struct value *value)
{
	struct csv_result *csv = (struct csv_result *)result;
	struct csv_column *column = is_in_row(csv) ? csv->list ?: start_cell(csv, field->key) :
						     NULL;

	if (!column || !value_is_known(*value))
		return;
	if (column->end > column->start)
		putc(' ', csv->held);
	if (value->unit == UNIT_TEXT)
		put_text(csv->held, value->id ?: value->text);
	else if (value->has_count && field->per > 1)
		put_fraction(csv->held, value->count, (uint64_t)field->per);
	else
		put_plain_number(csv->held, field, value);
	csv->used = ftell(csv->held);
	column->end = csv->used;
	if (needs_caveat(field, value))
		column->mark = value->quality;
}

static void finish(struct result *result)
{
	struct csv_result *csv = (struct csv_result *)result;

	put_header(csv);
	fclose(csv->held);
	free(csv->cells);
	free(csv->separator);
	for (size_t i = 0; i < csv->num_columns; i++) {
		free(csv->columns[i]->key);
		free(csv->columns[i]);
	}
	free(csv->columns);
}

struct result *csv_renderer_open(void)
{
	static const struct renderer renderer = { begin, end, put_field, NULL, finish };
	struct csv_result *csv = must_new(1, sizeof(*csv));

	csv->result.renderer = &renderer;
	csv->held = must(open_memstream(&csv->cells, &csv->size));
	csv->last = &csv->start;
	return &csv->result;
}
