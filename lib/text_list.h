/* SPDX-License-Identifier: MIT */
/* Text on the heap: one line, or a list such as the warnings that go back to a caller. */
#ifndef LIB_TEXT_LIST_H
#define LIB_TEXT_LIST_H

#include <stddef.h>

/* It starts as zeroes. */
struct text_list {
	char **lines;
	size_t count;
};

/* Free it. NULL if memory has run out. */
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Returns 0 or -ENOMEM. With a NULL @list, the line is dropped. */
int text_list_add(struct text_list *list, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Leaves it empty. */
void text_list_free(struct text_list *list);

#endif /* LIB_TEXT_LIST_H */
