/* SPDX-License-Identifier: MIT */
/* The cells of a page's tables. */
#ifndef TOOLS_REPORT_HTML_TABLE_H
#define TOOLS_REPORT_HTML_TABLE_H

#include "model/network.h"

/* Each shows "-" for NAN or NULL, and otherwise puts "~" before what is @uncertain. */
void put_number_cell(FILE *out, double number, int decimals, bool uncertain);
void put_text_cell(FILE *out, const char *text, bool uncertain);
/* Shows the short @label, and the whole @name, which may be NULL, as its tip. */
void put_name_cell(FILE *out, const char *name, const char *label);

/* The layer's operator, which unfolds its row, and its short @label. */
void put_layer_cells(FILE *out, const struct layer *layer, const char *label, bool unfolded);
/* The row that shows a layer's whole name, from column @first to the last of @columns. */
void put_name_row(FILE *out, const struct layer *layer, int first, int columns);

#endif /* TOOLS_REPORT_HTML_TABLE_H */
