/* SPDX-License-Identifier: MIT */
/* Writing users' text so that it stays text. Bytes that are not UTF-8 are replaced. */
#ifndef TOOLS_CLI_TEXT_H
#define TOOLS_CLI_TEXT_H

#include <stdio.h>

#include "characters.h"

/* One field, quoted if need be, which a spreadsheet will not take for a formula. */
void put_csv_text(FILE *out, const char *text);
/* With its quotes, or null for NULL. */
void put_json_text(FILE *out, const char *text);
/* An OpenMetrics label value, with its quotes. */
void put_label_text(FILE *out, const char *text);

#endif /* TOOLS_CLI_TEXT_H */
