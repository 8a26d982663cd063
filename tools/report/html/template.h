/* SPDX-License-Identifier: MIT */
/*
 * Fills the HTML files that the build embeds. In those, {{name}} is replaced by what
 * a slot puts, and {{#name}}...{{/name}} is kept only if that slot is shown.
 */
#ifndef TOOLS_REPORT_HTML_TEMPLATE_H
#define TOOLS_REPORT_HTML_TEMPLATE_H

#include <stdbool.h>
#include <stdio.h>

typedef void slot_writer(FILE *out, const void *data);

/* A list of these ends with an empty one. */
struct slot {
	const char *name;
	slot_writer *put;
	bool (*is_shown)(const void *data);
};

/* Leaves out the template's comments. */
void fill_template(FILE *out, const char *text, const struct slot *slots, const void *data);
/* A whole page that loads nothing. Its script reads names only as text. */
void put_page(FILE *out, const char *title, slot_writer *put_body, const void *data);

/* As printf(), but what comes out is text and never markup. */
void put_escaped(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Puts @text as text, and frees it. */
void put_and_free(FILE *out, char *text);

#endif /* TOOLS_REPORT_HTML_TEMPLATE_H */
