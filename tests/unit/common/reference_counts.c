// SPDX-License-Identifier: MIT
#include "reference_counts.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *reference_path(const char *name)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/../reference/%s", getenv("MODELS_DIR") ?: "/none", name);
	return path;
}

static bool read_row(FILE *file, char **line, size_t *size, const char **cells)
{
	char *rest;

	if (getline(line, size, file) < 0)
		return false;
	rest = *line;
	for (size_t i = 0; i < REFERENCE_MAX_COLUMNS; i++)
		cells[i] = strsep(&rest, "\t\n") ?: "";
	return true;
}

bool reference_open(struct reference_counts *table)
{
	*table = (struct reference_counts){ .file = fopen(reference_path("counts.tsv"), "re") };
	return table->file &&
	       read_row(table->file, &table->heading_line, &table->heading_size, table->headings);
}

bool reference_next_row(struct reference_counts *table)
{
	return read_row(table->file, &table->line, &table->size, table->cells);
}

void reference_close(struct reference_counts *table)
{
	if (table->file)
		fclose(table->file);
	free(table->heading_line);
	free(table->line);
}

const char *reference_cell(const struct reference_counts *table, const char *heading)
{
	for (size_t i = 0; i < REFERENCE_MAX_COLUMNS; i++)
		if (!strcmp(table->headings[i], heading))
			return table->cells[i];
	return "";
}

double reference_number(const struct reference_counts *table, const char *heading)
{
	const char *text = reference_cell(table, heading);

	return *text ? strtod(text, NULL) : NAN;
}
