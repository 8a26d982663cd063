/* SPDX-License-Identifier: MIT */
/*
 * A command's formats, for -f. Each command has one array, of a struct of its own that
 * starts with a struct format_spec. The first entry is the default.
 *
 *	static const struct { struct format_spec spec; writer *write; } formats[] = {
 *		{ { "text", NEEDS_NOTHING }, write_text },
 *		{ { "json", NEEDS_JSON }, write_json },
 *	};
 *	const struct syntax syntax = { ..., .format_table = FORMAT_TABLE(formats) };
 *	formats[options.format].write(...);
 */
#ifndef TOOLS_CLI_FORMAT_H
#define TOOLS_CLI_FORMAT_H

#include "array.h"

/* The optional library that writes it. */
enum format_needs {
	NEEDS_NOTHING,
	NEEDS_JSON,
	NEEDS_CSV,
};

struct format_spec {
	const char *name;
	enum format_needs needs;
};

struct format_table {
	const struct format_spec *first;
	size_t count;
	size_t entry_size;
};

#define FORMAT_TABLE(array) { &(array)[0].spec, ARRAY_SIZE(array), sizeof((array)[0]) }

static inline const struct format_spec *format_at(const struct format_table *table, size_t index)
{
	return (const void *)((const char *)table->first + index * table->entry_size);
}

#endif /* TOOLS_CLI_FORMAT_H */
