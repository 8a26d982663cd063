// SPDX-License-Identifier: MIT
#include "number.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define MAX_LENGTH 64
#define MAX_EXPONENT 400

/* One way to read a number: with this decimal mark, and the other one between groups. */
struct reading {
	bool valid, has_fraction, has_groups;
	double value;
};

static const char marks[2] = { '.', ',' };

/* Returns the text that follows the digits and groups, which it appends to @digits. */
static const char *take_whole_part(const char *text, char group_mark, char *digits,
				   struct reading *reading)
{
	size_t length = strspn(text, DIGITS);
	bool may_group = length >= 1 && length <= 3 && *text != '0';

	strncat(digits, text, length);
	text += length;
	while (may_group && *text == group_mark && strspn(text + 1, DIGITS) == 3) {
		strncat(digits, text + 1, 3);
		text += 4;
		reading->has_groups = true;
	}
	return text;
}

static struct reading read_with(const char *text, unsigned int decimal)
{
	char digits[MAX_LENGTH + 32] = "", *end;
	struct reading reading = { 0 };
	bool negative = *text == '-';
	size_t fraction = 0;
	long exponent = 0;

	if (strnlen(text, MAX_LENGTH) == MAX_LENGTH)
		return reading;
	text = take_whole_part(text + (negative || *text == '+'), marks[!decimal], digits,
			       &reading);
	if (*text == marks[decimal]) {
		fraction = strspn(++text, DIGITS);
		strncat(digits, text, fraction);
		text += fraction;
		reading.has_fraction = true;
	}
	if (*text == 'e' || *text == 'E') {
		exponent = strtol(text + 1, &end, 10);
		text = end == text + 1 ? text : end;
	}
	reading.valid = *digits && !*text && exponent > -MAX_EXPONENT && exponent < MAX_EXPONENT;
	if (!reading.valid)
		return reading;

	/* With no mark left in it, the caller's locale does not matter. */
	snprintf(digits + strlen(digits), 32, "e%ld", exponent - (long)fraction);
	reading.value = strtod(digits, NULL) * (negative ? -1 : 1);
	return reading;
}

void number_observe(struct number_style *style, const char *text)
{
	struct reading readings[2];
	unsigned int decimal;

	if (!strpbrk(text, ".,"))
		return;
	readings[0] = read_with(text, 0);
	readings[1] = read_with(text, 1);
	if (readings[0].valid == readings[1].valid)
		return;
	decimal = readings[1].valid;
	style->decimal_marks |= readings[decimal].has_fraction << decimal;
	style->group_marks |= readings[decimal].has_groups << !decimal;
}

enum number_result number_parse(const struct number_style *style, const char *text, double *number)
{
	const struct reading readings[2] = { read_with(text, 0), read_with(text, 1) };
	unsigned int decimal = readings[1].valid;

	if (!readings[decimal].valid)
		return NUMBER_INVALID;
	if (readings[0].valid && readings[1].valid && strpbrk(text, ".,")) {
		unsigned int mark = readings[1].has_fraction;
		bool is_decimal = style->decimal_marks >> mark & 1;
		bool is_group = style->group_marks >> mark & 1;

		if (is_decimal == is_group || (is_decimal && style->decimal_marks >> !mark & 1))
			return NUMBER_AMBIGUOUS;
		decimal = is_decimal ? mark : !mark;
	}
	*number = readings[decimal].value;
	return NUMBER_READ;
}
