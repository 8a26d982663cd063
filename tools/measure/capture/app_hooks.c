// SPDX-License-Identifier: MIT
#include "app_hooks.h"

#include <ctype.h>
#include <stdarg.h>

#include "cli/alloc.h"

void app_put_event(const struct app_hooks *hooks, const struct app_event *event)
{
	if (hooks->on_app_event)
		hooks->on_app_event(event, hooks->data);
}

void app_warn(const struct app_hooks *hooks, const char *id, const char *format, ...)
{
	char *clause, *sentence;
	va_list args;
	int length;

	va_start(args, format);
	length = vasprintf(&clause, format, args);
	va_end(args);
	must_succeed(length < 0);

	print_warning("%s", clause);
	sentence = text_printf("%c%s.", toupper((unsigned char)*clause), clause + 1);
	if (hooks->on_note)
		hooks->on_note(id, sentence, hooks->data);
	free(sentence);
	free(clause);
}
