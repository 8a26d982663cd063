// SPDX-License-Identifier: MIT
#include "encode.h"

#include <math.h>
#include <string.h>

#include "message.h"

#ifdef HAVE_JSONC

#include <json-c/json.h>

static const char *const without_json;

char *encode_json_text(const char *text)
{
	struct json_object *value = must(json_object_new_string(text));
	const char *encoded = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
	char *copy = must(encoded ? strdup(encoded) : NULL);

	json_object_put(value);
	return copy;
}

static void put_value(FILE *out, struct json_object *value)
{
	fputs(must((void *)json_object_to_json_string(must(value))), out);
	json_object_put(value);
}

void encode_json_count(FILE *out, uint64_t count)
{
	put_value(out, json_object_new_uint64(count));
}

void encode_json_number(FILE *out, double number)
{
	struct json_object *value;

	/* Or json-c would write 4 as 4.0, and 0.1 as 0.10000000000000001. */
	if (number == trunc(number) && fabs(number) < 0x1p53) {
		value = json_object_new_int64((int64_t)number);
	} else {
		value = must(json_object_new_double(number));
		json_object_set_serializer(value, json_object_double_to_json_string, "%.15g", NULL);
	}
	put_value(out, value);
}

#else

static const char *const without_json = "this ethosu-mon was built without json-c";

char *encode_json_text(const char *text __attribute__((unused)))
{
	exit(failure("%s", without_json));
}

void encode_json_count(FILE *out __attribute__((unused)), uint64_t count __attribute__((unused)))
{
	exit(failure("%s", without_json));
}

void encode_json_number(FILE *out __attribute__((unused)), double number __attribute__((unused)))
{
	exit(failure("%s", without_json));
}

#endif

#ifdef HAVE_LIBCSV

#include <csv.h>

static const char *const without_csv;

void encode_csv_field(FILE *out, const char *field)
{
	csv_fwrite(out, field, strlen(field));
}

#else

static const char *const without_csv = "this ethosu-mon was built without libcsv";

void encode_csv_field(FILE *out __attribute__((unused)), const char *field __attribute__((unused)))
{
	exit(failure("%s", without_csv));
}

#endif

const char *encoder_missing_for(enum format_needs needs)
{
	if (needs == NEEDS_JSON)
		return without_json;
	return needs == NEEDS_CSV ? without_csv : NULL;
}
