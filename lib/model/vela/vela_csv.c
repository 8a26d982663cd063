// SPDX-License-Identifier: MIT
#include "vela_csv.h"

#ifdef HAVE_LIBCSV
#include <csv.h>
#include <ctype.h>
#include <math.h>

#include "array.h"
#include "error.h"
#include "model/number.h"

#define MAX_ROWS (1 << 19)
#define MAX_FIELDS 256 /* later ones in a row are ignored */
#define MAX_NUMBER 1e15
#define ABSENT SIZE_MAX

struct csv_reader {
	struct table *table;
	const char *path;
	char *fields[MAX_FIELDS]; /* of this row; NULL if empty */
	size_t num_fields, num_filled;
	size_t position[TABLE_MAX_COLUMNS]; /* of each column among the fields */
	size_t unfilled_position, last_position;
	struct number_style style;
	int ret;
	struct ethosu_mon_error *error;
};

static void on_field(void *field, size_t size, void *data)
{
	struct csv_reader *reader = data;
	const char *text = field;

	if (reader->num_fields == MAX_FIELDS || reader->ret)
		return;
	for (; size && *text == ' '; size--)
		text++;
	while (size && text[size - 1] == ' ')
		size--;
	if (size && !(reader->fields[reader->num_fields] = strndup(text, size)))
		reader->ret = fail_memory(reader->error);
	reader->num_fields++;
	reader->num_filled += size > 0;
}

static int fold_letter(char letter)
{
	return letter == '_' ? ' ' : tolower((unsigned char)letter);
}

static bool is_named(const char *field, const char *name)
{
	if (!field || !name)
		return false;
	for (; *field && fold_letter(*field) == fold_letter(*name); field++)
		name++;
	return !*field && !*name;
}

static size_t find_field(const struct csv_reader *reader, const char *name)
{
	for (size_t i = 0; i < reader->num_fields; i++)
		if (is_named(reader->fields[i], name))
			return i;
	return ABSENT;
}

/* A header is a row that names every column needed. */
static bool take_header(struct csv_reader *reader)
{
	struct table *table = reader->table;

	for (size_t i = 0; i < table->num_columns; i++)
		if (!table->columns[i].optional &&
		    find_field(reader, table->columns[i].name) == ABSENT)
			return false;
	for (size_t i = 0; i < table->num_columns; i++)
		reader->position[i] = find_field(reader, table->columns[i].name);
	reader->unfilled_position = find_field(reader, table->unfilled_column);
	for (size_t i = 0; i < reader->num_fields; i++)
		if (reader->fields[i])
			reader->last_position = i;
	table->found = true;
	return true;
}

static size_t position_in_row(const struct csv_reader *reader, size_t column)
{
	size_t position = reader->position[column];

	if (position != ABSENT && position > reader->unfilled_position &&
	    !reader->fields[reader->last_position])
		return position - 1;
	return position;
}

/* Numbers stay text until the whole table has shown how it writes them. */
static int add_row(struct csv_reader *reader)
{
	struct table *table = reader->table;
	struct cell *cells;

	if (table->num_rows == MAX_ROWS)
		return fail(reader->error, EFBIG, "%s: over the limit of %d rows", reader->path,
			    MAX_ROWS);
	if (!array_make_room(table->rows, table->num_rows) ||
	    !(cells = array_new(table->num_columns, sizeof(*cells))))
		return fail_memory(reader->error);
	table->rows[table->num_rows] = (struct row){ cells, table->num_rows };
	table->num_rows++;

	for (size_t i = 0; i < reader->num_fields; i++)
		if (reader->fields[i])
			number_observe(&reader->style, reader->fields[i]);
	for (size_t i = 0; i < table->num_columns; i++) {
		size_t position = position_in_row(reader, i);

		cells[i].number = NAN;
		if (table->columns[i].optional && (position == ABSENT || !reader->fields[position]))
			continue;
		if (position >= reader->num_fields)
			return fail(reader->error, EBADMSG,
				    "%s: row %zu of the %s table ends before column '%s'",
				    reader->path, table->num_rows, table->name,
				    table->columns[i].name);
		cells[i].text = strdup(reader->fields[position] ?: "");
		if (!cells[i].text)
			return fail_memory(reader->error);
	}
	return 0;
}

static void on_row_end(int terminator, void *data)
{
	struct csv_reader *reader = data;

	(void)terminator;
	if (!reader->ret && reader->num_filled > 1 && !take_header(reader) && reader->table->found)
		reader->ret = add_row(reader);

	for (size_t i = 0; i < reader->num_fields; i++) {
		free(reader->fields[i]);
		reader->fields[i] = NULL;
	}
	reader->num_fields = 0;
	reader->num_filled = 0;
}

static int convert_cell(const struct csv_reader *reader, const struct row *row, size_t index)
{
	const struct column *column = &reader->table->columns[index];
	struct cell *cell = &row->cells[index];
	enum number_result result;

	if (column->type == COLUMN_TEXT || !cell->text)
		return 0;
	result = number_parse(&reader->style, cell->text, &cell->number);
	if (result || fabs(cell->number) >= MAX_NUMBER ||
	    (column->type == COLUMN_ID ? cell->number != floor(cell->number) : cell->number < 0))
		return fail(
			reader->error, EBADMSG,
			"%s: row %zu of the %s table has '%.40s' for '%s', %s", reader->path,
			row->order + 1, reader->table->name, cell->text, column->name,
			result == NUMBER_AMBIGUOUS ?
				"which may be a fraction or thousands: save it with no thousands separators" :
				"not a plain number");
	free(cell->text);
	cell->text = NULL;
	return 0;
}

static int convert_numbers(const struct csv_reader *reader)
{
	const struct table *table = reader->table;
	int ret = 0;

	for (size_t row = 0; row < table->num_rows; row++)
		for (size_t column = 0; column < table->num_columns && !ret; column++)
			ret = convert_cell(reader, &table->rows[row], column);
	return ret;
}

int vela_csv_parse(struct table *table, const char *path, const char *text, size_t size,
		   struct ethosu_mon_error *error)
{
	for (const char *delimiter = ",;\t"; *delimiter; delimiter++) {
		struct csv_reader reader = { .table = table, .path = path, .error = error };
		struct csv_parser parser;

		csv_init(&parser, 0);
		csv_set_delim(&parser, *delimiter);
		csv_set_blk_size(&parser, size + 2);
		if (csv_parse(&parser, text, size, on_field, on_row_end, &reader) != size)
			reader.ret = fail_memory(error);
		csv_fini(&parser, on_field, on_row_end, &reader);
		csv_free(&parser);
		on_row_end(0, &reader);
		if (reader.ret)
			return reader.ret;
		if (table->found)
			return convert_numbers(&reader);
	}
	return 0;
}

#endif /* HAVE_LIBCSV */
