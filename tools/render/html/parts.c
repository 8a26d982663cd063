// SPDX-License-Identifier: MIT
#include <assert.h>
#include <ctype.h>
#include <string.h>

#include "cli/characters.h"
#include "page.h"

#define PART_START "\n<!--:"

extern const char embedded_parts_html[];

static void put_html_text(FILE *out, const char *text)
{
	struct character character;

	while (next_character(&text, &character)) {
		if (character.length == 1 && strchr("&<>\"'", *character.bytes))
			fprintf(out, "&#%d;", *character.bytes);
		else
			put_printable(out, &character, "\\");
	}
}

void put_part_with(FILE *out, const char *const *name_and_arguments)
{
	char start[48];
	const char *text, *end;

	snprintf(start, sizeof(start), PART_START "%s-->\n", name_and_arguments[0]);
	text = strstr(embedded_parts_html, start);
	assert(text);
	text += strlen(start);
	for (end = strstr(text, PART_START); text < end; text++) {
		if (text[0] == '{' && isdigit(text[1]) && text[2] == '}') {
			put_html_text(out, name_and_arguments[1 + text[1] - '0']);
			text += 2;
		} else {
			putc(*text, out);
		}
	}
}
