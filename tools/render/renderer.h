/* SPDX-License-Identifier: MIT */
/* What result.c asks of a format. */
#ifndef TOOLS_RENDER_RENDERER_H
#define TOOLS_RENDER_RENDERER_H

#include "result.h"

#define MAX_DEPTH 12

enum part_kind {
	PART_GROUP,
	PART_MAP,
	PART_LIST,
	PART_TABLE,
	PART_ROW,
};

/* What lasts until result_end(). */
struct part {
	enum part_kind kind;
	const char *key, *heading;
	const struct table *table; /* only for its kind */
	const struct row *row;
};

struct renderer {
	void (*begin)(struct result *result, const struct part *part);
	void (*end)(struct result *result, enum part_kind kind);
	void (*field)(struct result *result, const struct field *field, const struct value *value);
	void (*say)(struct result *result, enum say kind, const char *text); /* only for people */
	void (*finish)(struct result *result); /* frees what it holds, but not @result */
};

/* Each renderer's own struct starts with this. */
struct result {
	const struct renderer *renderer;
	FILE *out;
	enum result_format format;

	/* The parts that are open. During begin() and end(), that one is not among them. */
	enum part_kind open[MAX_DEPTH];
	size_t depth;
	size_t open_tables; /* only JSON can show a table within a table */
};

struct result *json_renderer_open(FILE *out, bool one_line);
struct result *csv_renderer_open(void);

static inline bool needs_mark(const struct value *value)
{
	return value->quality == QUALITY_AT_LEAST || value->quality == QUALITY_UNCERTAIN;
}

static inline bool needs_caveat(const struct field *field, const struct value *value)
{
	return needs_mark(value) && !(field->is_listed && value->quality == QUALITY_UNCERTAIN);
}

/* A known number, as JSON and CSV both write it. */
void put_plain_number(FILE *out, const struct field *field, const struct value *value);
/* With zeroes in front, up to @min_digits, which is from 1 to 20. */
void put_digits(FILE *out, uint64_t number, int min_digits);

#endif /* TOOLS_RENDER_RENDERER_H */
