/* SPDX-License-Identifier: MIT */
/* Exit codes, and messages on stderr. Each is one line, made safe for a terminal. */
#ifndef TOOLS_COMMON_MESSAGE_H
#define TOOLS_COMMON_MESSAGE_H

#include <stdlib.h>

/* Beside EXIT_SUCCESS and EXIT_FAILURE. */
#define EXIT_USAGE 2
#define EXIT_GATE 3

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(n) __attribute__((format(printf, n, (n) + 1)))

void print_error(const char *format, ...) PRINTF_LIKE(1); /* "ethosu-mon: ..." */
void print_warning(const char *format, ...) PRINTF_LIKE(1); /* "ethosu-mon: warning: ..." */
void print_note(const char *format, ...) PRINTF_LIKE(1); /* no prefix: legends and progress */

/* return failure("..."); prints the error and yields the exit code. */
#define failure(...) (print_error(__VA_ARGS__), EXIT_FAILURE)
#define usage_error(...) (print_error(__VA_ARGS__), EXIT_USAGE)

/* Returns what an allocator returned, or exits if that is NULL. */
void *must(void *allocation) __attribute__((returns_nonnull));

#endif /* TOOLS_COMMON_MESSAGE_H */
