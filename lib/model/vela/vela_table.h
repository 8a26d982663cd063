/* SPDX-License-Identifier: MIT */
/* The tables that Vela writes: CSV files, and CSV inside the elements of its debug database. */
#ifndef LIB_MODEL_VELA_VELA_TABLE_H
#define LIB_MODEL_VELA_VELA_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <ethosu-mon/error.h>

#define SIDE_FILE_MAX_MIB 64
#define TABLE_MAX_COLUMNS 48

enum column_type {
	COLUMN_ID, /* a whole number */
	COLUMN_NUMBER,
	COLUMN_TEXT
};

struct column {
	const char *name; /* case does not matter, and a space is the same as an underscore */
	enum column_type type;
	bool optional;
};

struct cell {
	char *text; /* COLUMN_TEXT; NULL if the column is absent */
	double number; /* the others; NAN if the column is absent */
};

struct row {
	struct cell *cells;
	size_t order; /* its place in the file */
};

/* Start one as { TABLE(name, columns) }, with at least two columns. */
struct table {
	const char *name;
	const struct column *columns;
	size_t num_columns;
	const char *unfilled_column; /* some versions put it in the header, but not in the rows */
	bool found;
	size_t num_rows;
	struct row *rows;
};

#define TABLE(title, list) \
	.name = (title), .columns = (list), .num_columns = sizeof(list) / sizeof(*(list))

/* Titles, banners and repeats of the header are skipped. */
int table_read_csv(struct table *table, const char *path, struct ethosu_mon_error *error);
/* Fills those of @tables that the database has. */
int table_read_database(struct table *tables, size_t num_tables, const char *path,
			struct ethosu_mon_error *error);

/* Sorts by the first column and then the second, if that is a number, for table_find(). */
void table_sort(struct table *table);
/* The first row whose first column is @key, or NULL. */
const struct row *table_find(const struct table *table, double key);
void table_free(struct table *table);

static inline double row_number(const struct row *row, size_t column)
{
	return row->cells[column].number;
}

#endif /* LIB_MODEL_VELA_VELA_TABLE_H */
