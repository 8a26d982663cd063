/* SPDX-License-Identifier: MIT */
#ifndef LIB_TEXT_STREAM_H
#define LIB_TEXT_STREAM_H

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>

/* Closes what open_memstream() gave for @text. Returns 0, or -ENOMEM if any of it was lost. */
static inline int text_close(FILE *out, char *const *text)
{
	bool failed = ferror(out);

	return fclose(out) || failed || !*text ? -ENOMEM : 0;
}

#endif /* LIB_TEXT_STREAM_H */
