// SPDX-License-Identifier: MIT
/* A report for a terminal. Each section has its frames, verdict, advice, tables and notes. */
#include "cells.h"
#include "cli/alloc.h"
#include "frames_output.h"
#include "layer_table.h"

#define COMMAND_INDENT "     "

static void put_owned_paragraph(FILE *out, char *text)
{
	if (*text)
		put_paragraph(out, "", text);
	free(text);
}

/* The length up to the next space that is not between quotes, and not before an option's value. */
static size_t argument_length(const char *text)
{
	bool quoted = false;
	size_t length = 0;

	for (; text[length]; length++) {
		if (text[length] == '\\' && !quoted && text[length + 1])
			length++;
		else if (text[length] == '\'')
			quoted = !quoted;
		else if (text[length] == ' ' && !quoted && length &&
			 (text[length + 1] == '-' || text[length - 1] == ','))
			break;
	}
	return length;
}

/* Its lines end with backslashes, so that it can still be pasted. */
static void put_command(FILE *out, const char *command)
{
	char *safe = safe_text(command);
	size_t column = (size_t)fprintf(out, COMMAND_INDENT), length;

	for (const char *next = safe; *next; next += length) {
		length = argument_length(next);
		if (next != safe && column + length > TABLE_WIDTH - 2)
			column = (size_t)fprintf(out, " \\\n" COMMAND_INDENT " ") - 3;
		column += fwrite(next, 1, length, out);
	}
	putc('\n', out);
	free(safe);
}

static void put_advice(FILE *out, const struct advice_list *list)
{
	const char *last_command = "";

	if (list->count)
		fputs("\nAdvice\n", out);
	for (size_t i = 0; i < list->count; i++) {
		const struct advice *item = &list->items[i];

		fprintf(out, "%zu. %s", i + 1, item->title);
		if (!isnan(item->saves_at_most))
			fprintf(out, " (saves at most %s%.0f%%)", item->uncertain ? "~" : "",
				ceil(100 * item->saves_at_most));
		putc('\n', out);
		put_paragraph(out, "   ", item->text);
		if (item->command && strcmp(item->command, last_command) != 0)
			put_command(out, item->command);
		last_command = item->command ?: last_command;
	}
}

static bool has_note(const struct profile *profile, const char *note)
{
	for (size_t i = 0; i < profile->notes.count; i++)
		if (!strcmp(profile->notes.lines[i], note))
			return true;
	return false;
}

/* Those that hold for all sections stand once, under the last. */
static void put_notes(FILE *out, const struct profile *profile, const struct profile *first)
{
	const char *separator = "\n";

	for (size_t i = 0; i < profile->notes.count; i++) {
		bool shared = profile->next;

		for (const struct profile *other = first; other && shared; other = other->next)
			shared = has_note(other, profile->notes.lines[i]);
		if (shared)
			continue;
		fputs(separator, out);
		separator = "";
		put_paragraph(out, "- ", profile->notes.lines[i]);
	}
}

static void put_section(FILE *out, const struct view *view)
{
	const struct profile *profile = view->profile;

	frames_put_section(out, profile->section, profile->frames);
	putc('\n', out);
	put_paragraph(out, "", profile->verdict.text);
	put_owned_paragraph(out, describe_costliest(profile));
	put_advice(out, &profile->advice);

	if (profile->total.cycles.value > 0) {
		putc('\n', out);
		put_owned_paragraph(out, describe_target(profile));
		put_owned_paragraph(out, describe_totals(profile));
		put_owned_paragraph(out, describe_speed(profile));
		put_owned_paragraph(out, describe_traffic(profile));
	}
	if (profile->num_layers || profile->network->facts.num_cpu_operators) {
		putc('\n', out);
		put_layer_table(out, view);
	}
	if (!view->layer && profile->operators.count < profile->num_layers) {
		putc('\n', out);
		put_operator_table(out, profile);
	}
}

int write_table(FILE *out, const struct view *view)
{
	for (struct profile *profile = view->profile; profile; profile = profile->next) {
		struct view section = view_for(view, profile);

		if (profile != view->profile)
			fputs("\n\n", out);
		put_section(out, &section);
		put_notes(out, profile, view->profile);
		view_free(&section);
	}
	return 0;
}
