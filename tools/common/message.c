// SPDX-License-Identifier: MIT
#include "message.h"

#include <stdarg.h>
#include <stdio.h>

#include "text.h"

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

void *must(void *allocation)
{
	if (!allocation)
		exit(failure("out of memory"));
	return allocation;
}
