/* SPDX-License-Identifier: MIT */
/* Streams JSON, so that long results take no memory. @key is NULL outside objects. */
#ifndef TOOLS_RENDER_JSON_H
#define TOOLS_RENDER_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define JSON_SCHEMA_VERSION 1

/* struct json json = { .out = file }; closing the outermost value ends the line. */
struct json {
	FILE *out;
	bool one_line;
	bool need_comma;
	unsigned int depth;
};

void json_open_object(struct json *json, const char *key);
void json_close_object(struct json *json);
void json_open_array(struct json *json, const char *key);
void json_close_array(struct json *json);
void json_text(struct json *json, const char *key, const char *text); /* null for NULL */
void json_count(struct json *json, const char *key, uint64_t count);
void json_number(struct json *json, const char *key, double number); /* null for NAN */
void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);

#endif /* TOOLS_RENDER_JSON_H */
