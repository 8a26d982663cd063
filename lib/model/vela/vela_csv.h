/* SPDX-License-Identifier: MIT */
/* Turns CSV text into the rows of a table. */
#ifndef LIB_MODEL_VELA_VELA_CSV_H
#define LIB_MODEL_VELA_VELA_CSV_H

#include "vela_table.h"

/* Leaves table->found false if no row is a header with the columns needed. @path is for messages. */
int vela_csv_parse(struct table *table, const char *path, const char *text, size_t size,
		   struct ethosu_mon_error *error);

#endif /* LIB_MODEL_VELA_VELA_CSV_H */
