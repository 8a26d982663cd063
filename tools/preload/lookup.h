/* SPDX-License-Identifier: MIT */
/* The C library's dlsym(), which the shim's own hides. */
#ifndef PRELOAD_LOOKUP_H
#define PRELOAD_LOOKUP_H

#include <stdbool.h>

typedef void *(*dlsym_function)(void *handle, const char *name);

/* It calls nothing that a sanitizer stands in for, since those call dlsym() as they start. */
bool is_same_text(const char *a, const char *b);
/* @name is "dlsym", or another of its names. */
dlsym_function lookup_dlsym(const char *name);
/* The function that the shim's one of this name hides, or NULL. */
void *lookup_next(const char *name);

#endif /* PRELOAD_LOOKUP_H */
