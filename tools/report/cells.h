/* SPDX-License-Identifier: MIT */
/* Pieces of text that the outputs share. */
#ifndef TOOLS_REPORT_CELLS_H
#define TOOLS_REPORT_CELLS_H

#include "layers/profile.h"
#include "units.h"

#define TABLE_WIDTH 100

/* "-" for NAN, and more compact forms where the number would not fit @width. */
struct quantity format_fixed(double number, int decimals, int width);
struct quantity format_shape(struct shape shape);
/* In microseconds, or in thousands of cycles if the clock rate is not known. */
double table_time(const struct profile *profile, double cycles);
const char *table_time_unit(const struct profile *profile);

/* "Conv2D+Sigmoid". Free it. */
char *full_operator(const struct layer *layer);
/* Such as "model.tflite on ethos-u65-256 at 1 GHz". Free it. */
char *describe_target(const struct profile *profile);
/* The NPU's time in a frame, Vela's estimate, and how much was measured. Free it. */
char *describe_totals(const struct profile *profile);
/* Each of these three is a sentence, or "" if it is not known. Free it. */
char *describe_speed(const struct profile *profile);
char *describe_traffic(const struct profile *profile);
char *describe_costliest(const struct profile *profile);

/* Users' text made safe for a terminal, and also valid UTF-8. Free it. */
char *safe_text(const char *text);
/* Exactly @width columns. What does not fit is cut at the end, or else at the start. */
void put_cell(FILE *out, const char *text, size_t width, bool keep_end);
/* Goes on from column @indent, and wraps back to it at TABLE_WIDTH. */
void put_wrapped(FILE *out, const char *text, int indent);
/* The same after @lead. Later lines are indented as far as @lead is long. */
void put_paragraph(FILE *out, const char *lead, const char *text);
void put_html_text(FILE *out, const char *text);
/* With the comma before it. NAN is an empty field. */
void put_csv_number(FILE *out, double number, int decimals);

#endif /* TOOLS_REPORT_CELLS_H */
