// SPDX-License-Identifier: MIT
#include "vela_table.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "array.h"
#include "error.h"

#if defined(HAVE_LIBCSV) && defined(HAVE_EXPAT)
#include <csv.h>
#include <expat.h>

#define MAX_ROWS (1 << 19)
#define MAX_NUMBER 1e15

struct csv_reader {
	struct table *table;
	const char *path;
	char delimiter;
	size_t position[TABLE_MAX_COLUMNS]; /* of each column in a row, from 1; 0 if absent */
	char *fields[TABLE_MAX_COLUMNS];
	size_t num_fields;
	bool row_has_text;
	int ret;
	struct ethosu_mon_error *error;
};

struct xml_reader {
	XML_Parser parser;
	struct table *tables;
	size_t num_tables;
	const char *path;
	struct table *table; /* the one whose element is open */
	FILE *content;
	char *text;
	size_t size;
	int ret;
	struct ethosu_mon_error *error;
};

static void on_field(void *field, size_t size, void *data)
{
	struct csv_reader *reader = data;
	const struct column *columns = reader->table->columns;
	const char *text = size ? field : "";

	reader->num_fields++;
	reader->row_has_text |= size > 0;
	for (size_t i = 0; i < TABLE_MAX_COLUMNS && columns[i].name; i++) {
		if (reader->table->found && reader->position[i] == reader->num_fields) {
			reader->fields[i] = strdup(text);
			if (!reader->fields[i])
				reader->ret = fail_memory(reader->error);
		} else if (!reader->table->found && !reader->position[i] &&
			   !strcasecmp(text + strspn(text, " "), columns[i].name)) {
			reader->position[i] = reader->num_fields;
		}
	}
}

static bool parse_number(const struct csv_reader *reader, const struct column *column, char *text,
			 double *number)
{
	char *end, *comma = strchr(text, ',');

	/* Spreadsheets that separate with semicolons write a decimal comma. */
	if (comma && reader->delimiter == ';')
		*comma = '.';
	*number = strtod(text, &end);
	if (comma)
		*comma = ',';
	return end != text && !end[strspn(end, " ")] && fabs(*number) < MAX_NUMBER &&
	       (column->type == COLUMN_ID ? *number == floor(*number) : *number >= 0);
}

static int add_row(struct csv_reader *reader)
{
	struct ethosu_mon_error *error = reader->error;
	struct table *table = reader->table;
	struct row *row;

	if (table->num_rows == MAX_ROWS)
		return fail(error, EBADMSG, "%s: over the limit of %d rows", reader->path,
			    MAX_ROWS);
	if (!array_make_room(table->rows, table->num_rows))
		return fail_memory(error);
	row = &table->rows[table->num_rows];
	*row = (struct row){ .order = table->num_rows++ };

	for (size_t i = 0; i < TABLE_MAX_COLUMNS; i++) {
		const struct column *column = &table->columns[i];
		char *field = reader->fields[i];

		row->cells[i].number = NAN;
		if (!reader->position[i] || (column->optional && (!field || !*field)))
			continue;
		if (!field)
			return fail(error, EBADMSG,
				    "%s: row %zu of the %s table ends before column '%s'",
				    reader->path, table->num_rows, table->name, column->name);
		if (column->type == COLUMN_TEXT) {
			row->cells[i].text = field;
			reader->fields[i] = NULL;
		} else if (!parse_number(reader, column, field, &row->cells[i].number)) {
			return fail(
				error, EBADMSG,
				"%s: row %zu of the %s table has '%.40s' for '%s', not a plain number",
				reader->path, table->num_rows, table->name, field, column->name);
		}
	}
	return 0;
}

static const char *missing_column(const struct csv_reader *reader)
{
	const struct column *columns = reader->table->columns;

	for (size_t i = 0; i < TABLE_MAX_COLUMNS && columns[i].name; i++)
		if (!reader->position[i] && !columns[i].optional)
			return columns[i].name;
	return NULL;
}

/* The header is the first row that names every column needed. */
static void on_row_end(int terminator, void *data)
{
	struct csv_reader *reader = data;

	(void)terminator;
	if (reader->table->found && reader->row_has_text && !reader->ret)
		reader->ret = add_row(reader);
	else if (!missing_column(reader))
		reader->table->found = true;
	else
		memset(reader->position, 0, sizeof(reader->position));

	for (size_t i = 0; i < TABLE_MAX_COLUMNS; i++) {
		free(reader->fields[i]);
		reader->fields[i] = NULL;
	}
	reader->num_fields = 0;
	reader->row_has_text = false;
}

static int fail_no_header(const struct table *table, const char *path,
			  struct ethosu_mon_error *error)
{
	char names[128] = "";

	for (size_t i = 0; i < TABLE_MAX_COLUMNS && table->columns[i].name; i++)
		if (!table->columns[i].optional)
			snprintf(names + strlen(names), sizeof(names) - strlen(names), "%s'%s'",
				 *names ? ", " : "", table->columns[i].name);
	return fail(error, EBADMSG,
		    "%s: the %s table needs a header with %s, as Vela writes it, in UTF-8", path,
		    table->name, names);
}

static int parse_table(struct table *table, const char *path, const char *text, size_t size,
		       struct ethosu_mon_error *error)
{
	for (const char *delimiter = ",;\t"; *delimiter; delimiter++) {
		struct csv_reader reader = { .table = table,
					     .path = path,
					     .delimiter = *delimiter,
					     .error = error };
		struct csv_parser parser;

		csv_init(&parser, CSV_APPEND_NULL);
		csv_set_delim(&parser, *delimiter);
		csv_set_blk_size(&parser, size + 2);
		if (csv_parse(&parser, text, size, on_field, on_row_end, &reader) != size)
			reader.ret = fail_memory(error);
		csv_fini(&parser, on_field, on_row_end, &reader);
		csv_free(&parser);
		if (table->found || reader.ret)
			return reader.ret;
	}
	return fail_no_header(table, path, error);
}

static int read_whole_file(const char *path, char **text, size_t *size,
			   struct ethosu_mon_error *error)
{
	FILE *file = fopen(path, "rbe");
	int ret = 0;

	if (!file)
		return fail_errno(error, "%s", path);
	/* Only the pages that the file fills are ever touched. */
	*text = malloc(VELA_MAX_FILE_SIZE + 1);
	if (!*text) {
		fclose(file);
		return fail_memory(error);
	}

	*size = fread(*text, 1, VELA_MAX_FILE_SIZE + 1, file);
	if (ferror(file))
		ret = fail_errno(error, "%s", path);
	else if (*size > VELA_MAX_FILE_SIZE)
		ret = fail(error, EFBIG, "%s: over the limit of 64 MiB", path);
	if (ret)
		free(*text);
	fclose(file);
	return ret;
}

int table_read_csv(struct table *table, const char *path, struct ethosu_mon_error *error)
{
	size_t size, start = 0;
	char *text;
	int ret = read_whole_file(path, &text, &size, error);

	if (ret)
		return ret;
	if (size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3))
		start = 3;
	ret = parse_table(table, path, text + start, size - start, error);
	free(text);
	return ret;
}

static void on_element_start(void *data, const char *element, const char **attributes)
{
	struct xml_reader *reader = data;

	if (strcmp(element, "table") != 0 || reader->table)
		return;
	while (*attributes && strcmp(*attributes, "name") != 0)
		attributes += 2;
	for (size_t i = 0; *attributes && i < reader->num_tables; i++) {
		if (!reader->tables[i].found && !strcmp(reader->tables[i].name, attributes[1])) {
			reader->content = open_memstream(&reader->text, &reader->size);
			if (reader->content)
				reader->table = &reader->tables[i];
			else
				reader->ret = fail_memory(reader->error);
			return;
		}
	}
}

static void on_text(void *data, const char *text, int length)
{
	struct xml_reader *reader = data;

	if (reader->table && fwrite(text, 1, length, reader->content) != (size_t)length)
		reader->ret = fail_memory(reader->error);
}

static void close_table(struct xml_reader *reader, bool whole)
{
	if (!reader->table)
		return;
	if (fclose(reader->content) || !reader->text)
		reader->ret = fail_memory(reader->error);
	if (whole && !reader->ret)
		reader->ret = parse_table(reader->table, reader->path, reader->text, reader->size,
					  reader->error);
	free(reader->text);
	reader->table = NULL;
}

static void on_element_end(void *data, const char *element)
{
	if (!strcmp(element, "table"))
		close_table(data, true);
}

static int fail_xml(const struct xml_reader *reader)
{
	enum XML_Error code = XML_GetErrorCode(reader->parser);

	if (code == XML_ERROR_NO_MEMORY)
		return fail_memory(reader->error);
	return fail(reader->error, EBADMSG, "%s: not a whole debug database: %s", reader->path,
		    XML_ErrorString(code));
}

int table_read_database(struct table *tables, size_t num_tables, const char *path,
			struct ethosu_mon_error *error)
{
	struct xml_reader reader = { .tables = tables,
				     .num_tables = num_tables,
				     .path = path,
				     .error = error };
	size_t size;
	char *text;
	int ret = read_whole_file(path, &text, &size, error);

	if (ret)
		return ret;
	reader.parser = XML_ParserCreate(NULL);
	if (!reader.parser) {
		free(text);
		return fail_memory(error);
	}
	XML_SetUserData(reader.parser, &reader);
	XML_SetElementHandler(reader.parser, on_element_start, on_element_end);
	XML_SetCharacterDataHandler(reader.parser, on_text);
	if (XML_Parse(reader.parser, text, (int)size, true) != XML_STATUS_OK && !reader.ret)
		reader.ret = fail_xml(&reader);
	close_table(&reader, false);
	XML_ParserFree(reader.parser);
	free(text);
	return reader.ret;
}

#else

int table_read_csv(struct table *table, const char *path, struct ethosu_mon_error *error)
{
	return table_read_database(table, 1, path, error);
}

int table_read_database(struct table *tables, size_t num_tables, const char *path,
			struct ethosu_mon_error *error)
{
	(void)tables;
	(void)num_tables;
	return fail(error, ENOTSUP,
		    "%s: this ethosu-mon was built without expat or libcsv, which it needs to read "
		    "Vela's names; --no-names does without them",
		    path);
}

#endif

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	for (size_t i = 0; i < 2; i++)
		if (islessgreater(a->cells[i].number, b->cells[i].number))
			return a->cells[i].number < b->cells[i].number ? -1 : 1;
	return a->order < b->order ? -1 : 1;
}

void table_sort(struct table *table)
{
	if (table->num_rows)
		qsort(table->rows, table->num_rows, sizeof(*table->rows), compare_rows);
}

const struct row *table_find(const struct table *table, double key)
{
	size_t low = 0, high = table->num_rows;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (table->rows[middle].cells[0].number < key)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == table->num_rows || table->rows[low].cells[0].number != key)
		return NULL;
	return &table->rows[low];
}

void table_free(struct table *table)
{
	for (size_t i = 0; i < table->num_rows; i++)
		for (size_t column = 0; column < TABLE_MAX_COLUMNS; column++)
			free(table->rows[i].cells[column].text);
	free(table->rows);
}
