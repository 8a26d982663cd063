// SPDX-License-Identifier: MIT
#include "text_list.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "array.h"

char *text_format(const char *format, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	return length < 0 ? NULL : text;
}

int text_list_add(struct text_list *list, const char *format, ...)
{
	va_list args;
	int length;

	if (!list)
		return 0;
	if (!array_make_room(list->lines, list->count))
		return -ENOMEM;

	va_start(args, format);
	length = vasprintf(&list->lines[list->count], format, args);
	va_end(args);
	if (length < 0)
		return -ENOMEM;
	list->count++;
	return 0;
}

void text_list_free(struct text_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->lines[i]);
	free(list->lines);
	*list = (struct text_list){ 0 };
}
