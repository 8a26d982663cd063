// SPDX-License-Identifier: MIT
#include "findings.h"

#include <limits.h>
#include <stdarg.h>
#include <string.h>

#include "cli/text.h"

#define LINE_WIDTH 79
#define TOPIC_WIDTH 13
#define INDENT (5 + TOPIC_WIDTH + 1)

/* A newline is kept, so that a command can have a line of its own. */
static void put_wrapped(FILE *out, const char *format, va_list args)
{
	size_t column = INDENT;
	char *text, *word;

	if (vasprintf(&text, format, args) < 0)
		text = must(NULL);

	for (word = text; *word;) {
		size_t length = strcspn(word, " \n");
		char separator = word[length];

		if (column > INDENT && column + 1 + length > LINE_WIDTH) {
			fprintf(out, "\n%*s", INDENT, "");
			column = INDENT;
		} else if (column > INDENT) {
			fputc(' ', out);
			column++;
		}
		word[length] = '\0';
		column += put_terminal_text(out, word);
		if (separator == '\n')
			column = LINE_WIDTH;
		word += length + !!separator;
	}
	fputc('\n', out);
	free(text);
}

void doctor_heading(struct doctor *doctor, const char *title)
{
	fputc('\n', doctor->out);
	put_terminal_text(doctor->out, title);
	fputc('\n', doctor->out);
}

void doctor_say(struct doctor *doctor, enum verdict verdict, const char *topic, const char *format,
		...)
{
	static const char *const labels[] = { "ok", "", "WARN", "FAIL" };
	va_list args;

	doctor->verdicts[verdict]++;
	fprintf(doctor->out, "%-4s %-*s ", labels[verdict], TOPIC_WIDTH, topic);
	va_start(args, format);
	put_wrapped(doctor->out, format, args);
	va_end(args);
}

void doctor_advise(struct doctor *doctor, const char *format, ...)
{
	va_list args;

	fprintf(doctor->out, "%*s", INDENT, "next: ");
	va_start(args, format);
	put_wrapped(doctor->out, format, args);
	va_end(args);
}

struct file_text doctor_read(const char *folder, const char *name)
{
	struct file_text result = {};
	char path[PATH_MAX];
	size_t length;
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	file = fopen(path, "re");
	if (!file)
		return result;
	length = fread(result.text, 1, sizeof(result.text) - 1, file);
	fclose(file);

	if (length && (result.text[length - 1] == '\n' || !result.text[length - 1]))
		result.text[--length] = '\0';
	for (size_t i = 0; i < length; i++)
		result.text[i] = result.text[i] ?: ' ';
	return result;
}
