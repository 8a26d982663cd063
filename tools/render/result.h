/* SPDX-License-Identifier: MIT */
/*
 * A command describes its result once, as fields, tables and sentences, and a renderer
 * writes that in one format. A key is for programs and a heading is for people. What has
 * only one of the two is left out for the other.
 *
 *	struct result *result = result_open(out, RESULT_TEXT);
 *
 *	result_say(result, SAY_ANSWER, "%s is the fastest build.", builds[0].path);
 *	result_table(result, .key = "builds", .csv_columns = "path,cycles");
 *	for (size_t i = 0; i < count; i++) {
 *		result_row(result);
 *		result_put(result, "path", "Build", value_text(builds[i].path), .is_name = true);
 *		result_put(result, "cycles", "Cycles", builds[i].cycles);
 *		result_end(result);
 *	}
 *	result_end(result);
 *	result_close(result);
 *
 * JSON and CSV are written as they come. A table for people is held until it ends.
 * No string need outlive the call that it is given to.
 *
 * A value that is a lower bound, or uncertain, is marked where it stands. People see
 * ">=" or "~" before it. Its JSON object, or its row of CSV, lists it under "caveats".
 */
#ifndef TOOLS_RENDER_RESULT_H
#define TOOLS_RENDER_RESULT_H

#include <stdio.h>

#include "note.h"
#include "units.h"
#include "value.h"

enum result_format {
	RESULT_TEXT,
	RESULT_MARKDOWN,
	RESULT_HTML, /* see html/page.h */
	RESULT_JSON,
	RESULT_JSON_LINE, /* the same, on one line */
	RESULT_CSV,
};

struct field {
	const char *key;
	const char *heading;
	const char *help; /* a page shows it on the heading */

	/* For programs. */
	double per; /* divide by this: NS_PER_MS for a key in ms */
	bool is_whole; /* round it */
	int digits; /* of an estimate, if fewer than 9 are enough */
	bool is_listed; /* another field says if it is uncertain, so that needs no caveat */

	/* For people. By default each value has its own unit: "1.25 ms", "12.5%", "1,024". */
	double shown_per; /* divide by this, and show a bare number */
	int decimals; /* of that number */
	const char *shown_unit; /* follows the heading */
	bool is_change; /* show "+" too */
	bool is_name; /* its start may be cut to fit the line */
	bool is_bar; /* draw a share as a bar */
	int width; /* in a table that streams; below 0 aligns it on the left */

	/* On a page. */
	bool is_index; /* "#12" finds its row */
	bool is_type; /* "=Conv2D" finds its row, and choosing it unfolds that */
};

struct table {
	const char *key; /* if NULL, JSON has its rows in the enclosing object, by their keys */
	const char *heading; /* of the column of the rows' headings */
	bool is_map; /* in JSON an object of rows by their keys, not an array */
	/*
	 * CSV has only the tables that set this, under one header: "layer,name,cycles". These
	 * come first, and then the first row's other keys. A row need not have every column.
	 */
	const char *csv_columns;
	bool only_csv_columns; /* nothing is added to them, not even the caveats */
	const char *csv_separator; /* if not a comma */
	bool streams; /* a terminal gets each row at once, so the fields give their widths */
	bool continues; /* an earlier result has written its header */
	bool is_sortable, has_filter; /* on a page */
};

struct row {
	const char *key; /* unless the table is an array */
	const char *heading; /* its first cell, if any */

	/* On a page. */
	const char *id; /* for links to it */
	const char *more; /* text that unfolds below it */
	bool is_detail; /* it unfolds from the row above */
	bool is_open; /* it starts unfolded */
	bool is_total; /* it stays last */
};

enum say {
	SAY_TITLE, /* of a model, or of the whole */
	SAY_HEADING, /* of a part of that */
	SAY_ANSWER, /* the main finding */
	SAY_PROBLEM,
	SAY_TEXT,
	SAY_ITEM, /* of a list */
	SAY_MORE, /* more about the item or the table above */
	SAY_COMMAND, /* to be pasted into a shell */
};

struct result;

/* In JSON it is one object, which starts with "schema_version". */
struct result *result_open(FILE *out, enum result_format format);
/* Frees it. The caller flushes @out, and checks that for errors. */
void result_close(struct result *result);
/* For choosing how much to give: people want the ten costliest layers, and programs all. */
bool result_is_for_people(const struct result *result);
enum result_format result_format(const struct result *result);

/* Each of these lasts until result_end(). Within a row, people and CSV get their fields flat. */

/* A JSON object. With no @key it is one only in a list. @heading may be NULL too. */
void result_group(struct result *result, const char *key, const char *heading);
/* The same where the keys are data, such as events. Its caveats go to the enclosing object. */
void result_map(struct result *result, const char *key, const char *heading);
/* A JSON array of groups or values. In CSV, one cell with spaces between the values. */
void result_list(struct result *result, const char *key);
/* Columns are matched by key or heading. People get none in which nothing is known. */
void result_begin_table(struct result *result, const struct table *table);
void result_begin_row(struct result *result, const struct row *row);
void result_end(struct result *result);

#define result_table(result, ...) result_begin_table(result, &(struct table){ __VA_ARGS__ })
#define result_row(result, ...) result_begin_row(result, &(struct row){ __VA_ARGS__ })

/* In a row it is a cell. Elsewhere, people get a line with its heading, if it is known. */
void result_field(struct result *result, const struct field *field, struct value value);

/* More members of struct field may follow the value. */
#define result_put(result, its_key, its_heading, value, ...)                                     \
	result_field(result,                                                                     \
		     &(struct field){ .key = (its_key), .heading = (its_heading), __VA_ARGS__ }, \
		     value)

/* Exact values for programs alone. NULL and NAN are null. In a list, @key is NULL. */
void result_text(struct result *result, const char *key, const char *text);
void result_count(struct result *result, const char *key, uint64_t count);
void result_number(struct result *result, const char *key, double number);
void result_bool(struct result *result, const char *key, bool truth);
void result_null(struct result *result, const char *key);

/* For people alone, and not within a table. All of it is text, never markup. */
void result_say(struct result *result, enum say kind, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* For people: the notes of one level. */
void result_say_notes(struct result *result, const struct note_list *notes, enum note_level level);
/* For programs: JSON's "notes" and "note_details". CSV has no place, so they go to stderr. */
void result_notes(struct result *result, const struct note_list *notes);

/* A number for a sentence: "1.25 ms", "at least 1.25 ms", "about 12%" or "unknown". */
struct quantity format_value(struct value value);

#endif /* TOOLS_RENDER_RESULT_H */
