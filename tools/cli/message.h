/* SPDX-License-Identifier: MIT */
/* Exit codes, and messages on stderr. Each is one line, made safe for a terminal. */
#ifndef TOOLS_CLI_MESSAGE_H
#define TOOLS_CLI_MESSAGE_H

#include <ethosu-mon/error.h>
#include <stdlib.h>

#include "array.h"
#include "text_list.h"

/* Beside EXIT_SUCCESS and EXIT_FAILURE. */
#define EXIT_USAGE 2
#define EXIT_GATE 3

#define PRINTF_LIKE(n) __attribute__((format(printf, n, (n) + 1)))

void print_error(const char *format, ...) PRINTF_LIKE(1); /* "ethosu-mon: ..." */
void print_warning(const char *format, ...) PRINTF_LIKE(1); /* "ethosu-mon: warning: ..." */
void print_note(const char *format, ...) PRINTF_LIKE(1); /* no prefix: legends and progress */

/* return failure("..."); prints the error and yields the exit code. */
#define failure(...) (print_error(__VA_ARGS__), EXIT_FAILURE)
#define usage_error(...) (print_error(__VA_ARGS__), EXIT_USAGE)

/* Turns what a library function returned into an exit code, and prints any error. */
int library_status(int ret, const struct ethosu_mon_error *error);
/* Prints what a library function warned of, and empties the list. */
void print_warnings(struct text_list *warnings);

/* Returns what an allocator returned, or exits if that is NULL. */
void *must(void *allocation) __attribute__((returns_nonnull));
/* For a library function that can only run out of memory: exits unless @ret is 0. */
void must_succeed(int ret);

#endif /* TOOLS_CLI_MESSAGE_H */
