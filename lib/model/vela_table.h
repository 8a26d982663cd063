/* SPDX-License-Identifier: MIT */
/* The tables that Vela writes: CSV files, and CSV inside the elements of its debug database. */
#ifndef LIB_MODEL_VELA_TABLE_H
#define LIB_MODEL_VELA_TABLE_H

#include <ethosu-mon/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define VELA_MAX_FILE_SIZE (64 << 20)
#define TABLE_MAX_COLUMNS 8

struct column {
	const char *name; /* case does not matter */
	enum {
		COLUMN_ID,
		COLUMN_NUMBER,
		COLUMN_TEXT
	} type; /* an id is a whole number */
	bool optional;
};

struct cell {
	char *text; /* COLUMN_TEXT; NULL if the column is absent */
	double number; /* the others; NAN if the column is absent */
};

struct row {
	struct cell cells[TABLE_MAX_COLUMNS];
	size_t order; /* its place in the file */
};

/* Set the first two members, and leave the rest 0. */
struct table {
	const char *name;
	struct column columns[TABLE_MAX_COLUMNS];
	bool found;
	size_t num_rows;
	struct row *rows;
};

int table_read_csv(struct table *table, const char *path, struct ethosu_mon_error *error);
/* Fills those of @tables that the database has. */
int table_read_database(struct table *tables, size_t num_tables, const char *path,
			struct ethosu_mon_error *error);

/* Sorts by the first column and then the second, if that is a number, for table_find(). */
void table_sort(struct table *table);
/* The first row whose first column is @key, or NULL. */
const struct row *table_find(const struct table *table, double key);
void table_free(struct table *table);

#endif /* LIB_MODEL_VELA_TABLE_H */
