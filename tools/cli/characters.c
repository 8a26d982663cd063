// SPDX-License-Identifier: MIT
/* UTF-8 is decoded here because boards often have no locale for mbrtowc() to use. */
#include "characters.h"

#define REPLACEMENT "\xef\xbf\xbd"

static struct character decode(const char *text)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	unsigned char lead = *text;
	struct character byte = { text, 1, lead, lead < 0x80 };
	size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
	uint32_t code = lead & (0x7f >> length);

	if (lead < 0xc0 || lead > 0xf4)
		return byte;

	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return byte;
		code = code << 6 | (text[i] & 0x3f);
	}
	if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return byte;
	return (struct character){ text, length, code, true };
}

bool next_character(const char **text, struct character *character)
{
	if (!**text)
		return false;

	*character = decode(*text);
	*text += character->length;
	return true;
}

/* Those that change the direction of text can disguise it, so they count too. */
bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0x9f) ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

void put_character(FILE *out, const struct character *character)
{
	if (character->valid)
		fwrite(character->bytes, 1, character->length, out);
	else
		fputs(REPLACEMENT, out);
}

size_t put_printable(FILE *out, const struct character *character, const char *backslash)
{
	if (character->valid && !is_control(character->code)) {
		put_character(out, character);
		return 1;
	}

	for (size_t i = 0; i < character->length; i++)
		fprintf(out, "%sx%02x", backslash, (unsigned char)character->bytes[i]);
	return 4 * character->length;
}

size_t put_terminal_text(FILE *out, const char *text)
{
	struct character character;
	size_t written = 0;

	while (next_character(&text, &character))
		written += put_printable(out, &character, "\\");
	return written;
}
