// SPDX-License-Identifier: MIT
#include "vela_table.h"

#include <math.h>
#include <stdio.h>

#include "array.h"
#include "error.h"
#include "model/formats/file.h"
#include "model/formats/file_kind.h"
#include "vela_csv.h"

#if defined(HAVE_LIBCSV) && defined(HAVE_EXPAT)
#include <expat.h>

#define UTF8_BOM "\xef\xbb\xbf"
#define MAX_NAMED_COLUMNS 6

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

static int parse_table(struct table *table, const char *path, const char *text, size_t size,
		       struct ethosu_mon_error *error)
{
	int ret = vela_csv_parse(table, path, text, size, error);
	const char *kind = ethosu_file_kind(text, size);
	char names[256] = "";

	if (ret || table->found)
		return ret;
	if (!size)
		return fail(error, EBADMSG, "%s: the %s table is empty", path, table->name);
	if (kind && !strstr(kind, table->name))
		return fail(error, EBADMSG, "%s: not Vela's %s table; it is %s", path, table->name,
			    kind);

	for (size_t i = 0; i < MIN(table->num_columns, MAX_NAMED_COLUMNS); i++)
		if (!table->columns[i].optional)
			snprintf(names + strlen(names), sizeof(names) - strlen(names), "%s'%s'",
				 *names ? ", " : "", table->columns[i].name);
	return fail(error, EBADMSG,
		    "%s: the %s table needs a header with %s%s, as Vela writes it, in UTF-8", path,
		    table->name, names, table->num_columns > MAX_NAMED_COLUMNS ? " and more" : "");
}

int table_read_csv(struct table *table, const char *path, struct ethosu_mon_error *error)
{
	size_t size, start;
	char *text;
	int ret = ethosu_read_file(path, SIDE_FILE_MAX_MIB, &text, &size, error);

	if (ret)
		return ret;
	start = strncmp(text, UTF8_BOM, strlen(UTF8_BOM)) ? 0 : strlen(UTF8_BOM);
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

static int fail_xml(const struct xml_reader *reader, const char *text, size_t size)
{
	enum XML_Error code = XML_GetErrorCode(reader->parser);
	const char *kind = ethosu_file_kind(text, size);

	if (code == XML_ERROR_NO_MEMORY)
		return fail_memory(reader->error);
	if (kind && !strstr(kind, "database"))
		return fail(reader->error, EBADMSG, "%s: not a debug database; it is %s",
			    reader->path, kind);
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
	int ret = ethosu_read_file(path, SIDE_FILE_MAX_MIB, &text, &size, error);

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
		reader.ret = fail_xml(&reader, text, size);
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
		    "Vela's files",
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
	for (size_t i = 0; i < table->num_rows; i++) {
		for (size_t column = 0; column < table->num_columns; column++)
			free(table->rows[i].cells[column].text);
		free(table->rows[i].cells);
	}
	free(table->rows);
}
