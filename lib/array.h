/* SPDX-License-Identifier: MIT */
/* Allocation that exits when memory runs out. */
#ifndef LIB_ARRAY_H
#define LIB_ARRAY_H

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "common/message.h"

static inline void *array_new(size_t count, size_t item_size)
{
	return must(calloc(MAX(count, 1), item_size));
}

/* Makes room for one more in an array that has only ever grown this way, from NULL. */
static inline void *array_grow(void *array, size_t count, size_t item_size)
{
	if (array && !powerof2(count))
		return array;
	return must(reallocarray(array, MAX(2 * count, 1), item_size));
}

static inline PRINTF_LIKE(1) char *text_printf(const char *format, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	return must(length < 0 ? NULL : text);
}

#endif /* LIB_ARRAY_H */
