// SPDX-License-Identifier: MIT
#include "json.h"

#include <math.h>

#include "cli/encode.h"
#include "cli/text.h"

static void new_line(const struct json *json)
{
	if (!json->one_line)
		fprintf(json->out, "\n%*s", 2 * json->depth, "");
}

static void start_value(struct json *json, const char *key)
{
	if (json->need_comma)
		fputs(json->one_line ? ", " : ",", json->out);
	if (json->depth)
		new_line(json);
	if (key) {
		put_json_text(json->out, key);
		fputs(": ", json->out);
	}
	json->need_comma = true;
}

static void open_bracket(struct json *json, const char *key, char bracket)
{
	start_value(json, key);
	fputc(bracket, json->out);
	json->depth++;
	json->need_comma = false;
}

static void close_bracket(struct json *json, char bracket)
{
	json->depth--;
	if (json->need_comma)
		new_line(json);
	fputc(bracket, json->out);
	json->need_comma = json->depth;
	if (!json->depth)
		fputc('\n', json->out);
}

void json_open_object(struct json *json, const char *key)
{
	open_bracket(json, key, '{');
}

void json_close_object(struct json *json)
{
	close_bracket(json, '}');
}

void json_open_array(struct json *json, const char *key)
{
	open_bracket(json, key, '[');
}

void json_close_array(struct json *json)
{
	close_bracket(json, ']');
}

void json_text(struct json *json, const char *key, const char *text)
{
	start_value(json, key);
	put_json_text(json->out, text);
}

void json_count(struct json *json, const char *key, uint64_t count)
{
	start_value(json, key);
	encode_json_count(json->out, count);
}

void json_number(struct json *json, const char *key, double number)
{
	start_value(json, key);
	if (isfinite(number))
		encode_json_number(json->out, number);
	else
		fputs("null", json->out);
}

void json_bool(struct json *json, const char *key, bool value)
{
	start_value(json, key);
	fputs(value ? "true" : "false", json->out);
}

void json_null(struct json *json, const char *key)
{
	json_text(json, key, NULL);
}
