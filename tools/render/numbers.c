// SPDX-License-Identifier: MIT
/* How a value is spelled, for programs and for people. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "layout.h"

/* Below this, a double holds every whole number. */
#define MAX_WHOLE 0x1p53

/* A long recording gives tens of millions of numbers, and fprintf() is several times as slow. */
void put_digits(FILE *out, uint64_t number, int min_digits)
{
	char digits[sizeof("18446744073709551615")], *first = digits + sizeof(digits);

	for (; number || min_digits > 0; number /= 10, min_digits--)
		*--first = (char)('0' + number % 10);
	fwrite_unlocked(first, 1, digits + sizeof(digits) - first, out);
}

void put_plain_number(FILE *out, const struct field *field, const struct value *value)
{
	double number = value->number / (field->per ?: 1);
	/* More digits of an estimate would be noise, and a large part of the file. */
	bool is_rough = value->quality == QUALITY_ESTIMATE || value->quality == QUALITY_UNCERTAIN;
	int digits = is_rough ? field->digits ?: 9 : 15;

	if (value->has_count && !field->per) {
		put_digits(out, value->count, 1);
		return;
	}
	if (field->is_whole || fabs(number) >= pow(10, digits - 1))
		number = round(number);
	if (number == trunc(number) && fabs(number) < MAX_WHOLE)
		fprintf(out, "%" PRId64, (int64_t)number);
	else
		fprintf(out, "%.*g", digits, number);
}

__attribute__((format(printf, 1, 2))) static struct quantity spell(const char *format, ...)
{
	struct quantity result;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(result.text, sizeof(result.text), format, arguments);
	va_end(arguments);
	return result;
}

static struct quantity spell_fixed(double size, int decimals)
{
	return size < 1e15 ? spell("%.*f", decimals, size) : spell("%.3g", size);
}

static struct quantity spell_count(const struct value *value, double size)
{
	if (value->has_count)
		return format_count(value->count);
	if (size < 100 && size != trunc(size))
		return spell_fixed(size, 1);
	return size < MAX_WHOLE ? format_count((uint64_t)round(size)) : spell("%.3g", size);
}

/* Without its sign. */
static struct quantity spell_with_unit(const struct value *value)
{
	double size = fabs(value->number);

	switch (value->unit) {
	case UNIT_COUNT:
	case UNIT_CYCLES:
		return spell_count(value, size);
	case UNIT_NS:
		return format_time(size);
	case UNIT_BYTES:
		return format_bytes(size);
	case UNIT_SHARE:
		return spell("%s%%", spell_fixed(100 * size, 1).text);
	case UNIT_HZ:
		return format_frequency(size);
	case UNIT_PER_SECOND:
		return spell("%s/s", spell_fixed(size, size && size < 1 ? 3 : 1).text);
	case UNIT_BYTES_PER_SECOND:
		return spell("%s/s", format_bytes(size).text);
	case UNIT_TOPS:
		return spell("%.3g TOPS", size);
	case UNIT_BOOL:
		return spell("%s", size ? "yes" : "no");
	default:
		return size < 1000 ? spell("%.4g", size) : spell_count(value, size);
	}
}

struct quantity format_number(const struct field *field, const struct value *value)
{
	struct quantity size = field->shown_per ?
				       spell_fixed(fabs(value->number) / field->shown_per,
						   field->decimals) :
				       spell_with_unit(value);
	const char *sign = value->number < 0 ? "-" : field->is_change ? "+" : "";

	return spell("%s%s", strpbrk(size.text, "123456789") ? sign : "", size.text);
}

struct quantity format_value(struct value value)
{
	const char *mark = value.quality == QUALITY_AT_LEAST ? "at least " : "about ";

	if (!value_is_known(value))
		return spell("unknown");
	return spell("%s%s", needs_mark(&value) ? mark : "",
		     value.text ?: format_number(&(struct field){ 0 }, &value).text);
}
