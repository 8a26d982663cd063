/* SPDX-License-Identifier: MIT */
/*
 * Counts from Arm's FPGA and simulator, by the study Kwon-GiHwan/mps4_prototyping_board.
 * They are in reference/counts.tsv beside $MODELS_DIR.
 */
#ifndef TESTS_REFERENCE_COUNTS_H
#define TESTS_REFERENCE_COUNTS_H

#include <stdbool.h>
#include <stdio.h>

#define REFERENCE_MAX_COLUMNS 64

struct reference_counts {
	FILE *file;
	char *heading_line, *line;
	size_t heading_size, size;
	const char *headings[REFERENCE_MAX_COLUMNS], *cells[REFERENCE_MAX_COLUMNS];
};

/* The path of a file in that folder. It lasts until the next call. */
const char *reference_path(const char *name);

/* False if the file is not there. */
bool reference_open(struct reference_counts *table);
bool reference_next_row(struct reference_counts *table);
void reference_close(struct reference_counts *table);

/* Of the present row. An empty cell is "" or NAN. */
const char *reference_cell(const struct reference_counts *table, const char *heading);
double reference_number(const struct reference_counts *table, const char *heading);

#endif /* TESTS_REFERENCE_COUNTS_H */
