/* SPDX-License-Identifier: MIT */
/* Says what a file is, for a message to a user who gave the wrong one. */
#ifndef LIB_MODEL_FORMATS_FILE_KIND_H
#define LIB_MODEL_FORMATS_FILE_KIND_H

#include <stdbool.h>
#include <stddef.h>

/* More of a file's start than this is not looked at. */
#define FILE_KIND_BYTES 4096

/*
 * A phrase that completes "it is ...", with what to do where that helps: "compressed
 * with gzip: unpack it first". It is NULL if the start of the file shows nothing.
 */
const char *ethosu_file_kind(const void *start, size_t size);
/* Whether it is a model, or a file that a compiler wrote with one. */
bool ethosu_file_is_of_a_model(const void *start, size_t size);

#endif /* LIB_MODEL_FORMATS_FILE_KIND_H */
