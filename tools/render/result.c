// SPDX-License-Identifier: MIT
#include "result.h"

#include <assert.h>
#include <stdarg.h>

#include "cli/message.h"
#include "layout.h"
#include "renderer.h"

#define SCHEMA_VERSION 1

static struct result *open_renderer(FILE *out, enum result_format format)
{
	switch (format) {
	case RESULT_TEXT:
		return people_renderer_open(&terminal_layout);
	case RESULT_MARKDOWN:
		return people_renderer_open(&markdown_layout);
	case RESULT_HTML:
		return people_renderer_open(&html_layout);
	case RESULT_CSV:
		return csv_renderer_open();
	default:
		return json_renderer_open(out, format == RESULT_JSON_LINE);
	}
}

struct result *result_open(FILE *out, enum result_format format)
{
	struct result *result = open_renderer(out, format);

	result->out = out;
	result->format = format;
	result_count(result, "schema_version", SCHEMA_VERSION);
	return result;
}

void result_close(struct result *result)
{
	while (result->depth)
		result_end(result);
	result->renderer->finish(result);
	free(result);
}

bool result_is_for_people(const struct result *result)
{
	return result->renderer->say;
}

enum result_format result_format(const struct result *result)
{
	return result->format;
}

static void begin(struct result *result, struct part part)
{
	assert(result->depth < MAX_DEPTH);
	result->renderer->begin(result, &part);
	result->open[result->depth++] = part.kind;
	result->open_tables += part.kind == PART_TABLE;
}

void result_group(struct result *result, const char *key, const char *heading)
{
	begin(result, (struct part){ PART_GROUP, key, .heading = heading });
}

void result_map(struct result *result, const char *key, const char *heading)
{
	begin(result, (struct part){ PART_MAP, key, .heading = heading });
}

void result_list(struct result *result, const char *key)
{
	begin(result, (struct part){ PART_LIST, .key = key });
}

void result_begin_table(struct result *result, const struct table *table)
{
	begin(result, (struct part){ PART_TABLE, table->key, table->heading, .table = table });
}

void result_begin_row(struct result *result, const struct row *row)
{
	assert(result->depth && result->open[result->depth - 1] == PART_TABLE);
	begin(result, (struct part){ PART_ROW, row->key, row->heading, .row = row });
}

void result_end(struct result *result)
{
	enum part_kind kind;

	assert(result->depth);
	kind = result->open[--result->depth];
	result->open_tables -= kind == PART_TABLE;
	result->renderer->end(result, kind);
}

void result_field(struct result *result, const struct field *field, struct value value)
{
	result->renderer->field(result, field, &value);
}

void result_text(struct result *result, const char *key, const char *text)
{
	result_put(result, key, NULL, value_text(text));
}

void result_count(struct result *result, const char *key, uint64_t count)
{
	result_put(result, key, NULL, value_count(UNIT_COUNT, count));
}

void result_number(struct result *result, const char *key, double number)
{
	result_put(result, key, NULL, value_exact(UNIT_NUMBER, number));
}

void result_bool(struct result *result, const char *key, bool truth)
{
	result_put(result, key, NULL, value_bool(truth));
}

void result_null(struct result *result, const char *key)
{
	result_text(result, key, NULL);
}

void result_say(struct result *result, enum say kind, const char *format, ...)
{
	va_list arguments;
	char *text;

	if (!result_is_for_people(result))
		return;
	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	if (*(char *)must(text))
		result->renderer->say(result, kind, text);
	free(text);
}

void result_say_notes(struct result *result, const struct note_list *notes, enum note_level level)
{
	for (size_t i = 0; i < notes->count; i++)
		if (notes->items[i].level == level)
			result_say(result, level == NOTE_PROBLEM ? SAY_PROBLEM : SAY_ITEM, "%s",
				   notes->items[i].text);
}

void result_notes(struct result *result, const struct note_list *notes)
{
	result_list(result, "notes");
	for (size_t i = 0; i < notes->count; i++) {
		result_text(result, NULL, notes->items[i].text);
		if (result->format == RESULT_CSV)
			print_note("%s", notes->items[i].text);
	}
	result_end(result);

	result_table(result, .key = "note_details");
	for (size_t i = 0; i < notes->count; i++) {
		const struct note *note = &notes->items[i];

		result_row(result);
		result_text(result, "id", note->id);
		result_text(result, "scope", note_scope_name(note->scope));
		result_bool(result, "problem", note->level == NOTE_PROBLEM);
		result_text(result, "text", note->text);
		result_end(result);
	}
	result_end(result);
}
