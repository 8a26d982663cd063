// SPDX-License-Identifier: MIT
#include "template.h"

#include <stdarg.h>

#include "cli/alloc.h"
#include "report/cells.h"

extern const char embedded_page_html[], embedded_page_css[], embedded_page_js[];

struct page {
	const char *title;
	slot_writer *put_body;
	const void *data;
};

/* Templates are part of the program, so a mistake in one is a bug. */
static const char *after(const char *text, const char *end)
{
	const char *found = strstr(text, end);

	if (!found)
		abort();
	return found + strlen(end);
}

static const struct slot *find_slot(const struct slot *slot, const char *name)
{
	size_t length = strcspn(name, "}");

	for (; slot->name; slot++)
		if (strlen(slot->name) == length && !strncmp(slot->name, name, length))
			return slot;
	abort();
}

/* Returns where the text goes on. */
static const char *fill_tag(FILE *out, const char *tag, const struct slot *slots, const void *data)
{
	if (*tag == '#') {
		const struct slot *slot = find_slot(slots, tag + 1);
		char end[64];

		snprintf(end, sizeof(end), "{{/%s}}", slot->name);
		if (!slot->is_shown)
			abort();
		if (!slot->is_shown(data))
			return after(tag, end);
	} else if (*tag != '/') {
		find_slot(slots, tag)->put(out, data);
	}
	return after(tag, "}}");
}

void fill_template(FILE *out, const char *text, const struct slot *slots, const void *data)
{
	while (*text) {
		if (!strncmp(text, "{{", 2))
			text = fill_tag(out, text + 2, slots, data);
		else if (!strncmp(text, "<!--", 4))
			text = after(text, "-->\n");
		else
			putc(*text++, out);
	}
}

static void put_title(FILE *out, const void *data)
{
	put_html_text(out, ((const struct page *)data)->title);
}

static void put_style(FILE *out, const void *data __attribute__((unused)))
{
	fputs(embedded_page_css, out);
}

static void put_script(FILE *out, const void *data __attribute__((unused)))
{
	fputs(embedded_page_js, out);
}

static void put_content(FILE *out, const void *data)
{
	const struct page *page = data;

	page->put_body(out, page->data);
}

void put_page(FILE *out, const char *title, slot_writer *put_body, const void *data)
{
	static const struct slot slots[] = {
		{ "title", put_title, NULL },
		{ "style", put_style, NULL },
		{ "script", put_script, NULL },
		{ "content", put_content, NULL },
		{ 0 },
	};

	fill_template(out, embedded_page_html, slots, &(struct page){ title, put_body, data });
}

void put_and_free(FILE *out, char *text)
{
	put_html_text(out, must(text));
	free(text);
}

void put_escaped(FILE *out, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	put_and_free(out, text);
}
