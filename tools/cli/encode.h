/* SPDX-License-Identifier: MIT */
/* Single JSON and CSV values, through json-c and libcsv. Without its library, each exits. */
#ifndef TOOLS_CLI_ENCODE_H
#define TOOLS_CLI_ENCODE_H

#include <stdint.h>
#include <stdio.h>

#include "format.h"

/* NULL, or why this build cannot write such a format. */
const char *encoder_missing_for(enum format_needs needs);

/* With its quotes. Free it. */
char *encode_json_text(const char *text);
void encode_json_count(FILE *out, uint64_t count);
/* @number is finite. */
void encode_json_number(FILE *out, double number);
/* With its quotes. */
void encode_csv_field(FILE *out, const char *field);

#endif /* TOOLS_CLI_ENCODE_H */
