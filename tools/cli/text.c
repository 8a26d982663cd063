// SPDX-License-Identifier: MIT
#include "text.h"

#include <string.h>

#include "encode.h"
#include "message.h"

void put_csv_text(FILE *out, const char *text)
{
	char first = text[strspn(text, " ")], *field;
	size_t size;
	FILE *safe;

	safe = must(open_memstream(&field, &size));
	if (first && strchr("=+-@", first))
		fputc('\'', safe);
	put_terminal_text(safe, text);
	fclose(safe);

	if (strpbrk(must(field), ",;\""))
		encode_csv_field(out, field);
	else
		fputs(field, out);
	free(field);
}

void put_json_text(FILE *out, const char *text)
{
	struct character character;
	const char *rest;
	char *encoded;

	if (!text) {
		fputs("null", out);
		return;
	}

	/* json-c lets any byte above ASCII through. */
	encoded = encode_json_text(text);
	for (rest = encoded; next_character(&rest, &character);) {
		if (character.valid && is_control(character.code))
			fprintf(out, "\\u%04x", character.code);
		else
			put_character(out, &character);
	}
	free(encoded);
}

void put_label_text(FILE *out, const char *text)
{
	struct character character;

	fputc('"', out);
	while (next_character(&text, &character)) {
		if (character.code == '"' || character.code == '\\')
			fputc('\\', out);
		put_printable(out, &character, "\\\\");
	}
	fputc('"', out);
}
