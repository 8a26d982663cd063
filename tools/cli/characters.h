/* SPDX-License-Identifier: MIT */
/* The characters of users' text, and which of them a terminal must not be given. */
#ifndef TOOLS_CLI_CHARACTERS_H
#define TOOLS_CLI_CHARACTERS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct character {
	const char *bytes;
	size_t length;
	uint32_t code;
	bool valid; /* if not, it is one byte */
};

/* Moves @text past it. False at the end. */
bool next_character(const char **text, struct character *character);
bool is_control(uint32_t code);
/* A byte that is not UTF-8 becomes U+FFFD. */
void put_character(FILE *out, const struct character *character);
/* Such a byte, or a control character, becomes @backslash and xNN. Returns the width. */
size_t put_printable(FILE *out, const struct character *character, const char *backslash);
/* Control characters become \xNN. Returns the number of characters written. */
size_t put_terminal_text(FILE *out, const char *text);

#endif /* TOOLS_CLI_CHARACTERS_H */
