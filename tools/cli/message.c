// SPDX-License-Identifier: MIT
#include "message.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "characters.h"

static __attribute__((format(printf, 2, 0))) void print_line(const char *prefix, const char *format,
							     va_list args)
{
	char text[8192];

	vsnprintf(text, sizeof(text), format, args);
	fputs(prefix, stderr);
	put_terminal_text(stderr, text);
	fputc('\n', stderr);
}

void print_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line("ethosu-mon: ", format, args);
	va_end(args);
}

void print_warning(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line("ethosu-mon: warning: ", format, args);
	va_end(args);
}

void print_note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line("", format, args);
	va_end(args);
}

int library_status(int ret, const struct ethosu_mon_error *error)
{
	if (ret >= 0)
		return 0;
	print_error("%s", error->message);
	return ret == -EINVAL || ret == -E2BIG ? EXIT_USAGE : EXIT_FAILURE;
}

void print_warnings(struct text_list *warnings)
{
	for (size_t i = 0; i < warnings->count; i++)
		print_warning("%s", warnings->lines[i]);
	text_list_free(warnings);
}

void *must(void *allocation)
{
	if (!allocation)
		exit(failure("out of memory"));
	return allocation;
}

void must_succeed(int ret)
{
	if (ret)
		exit(failure("out of memory"));
}
