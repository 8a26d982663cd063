/* SPDX-License-Identifier: MIT */
/* Short forms of layers' names that still differ from each other. */
#ifndef TOOLS_REPORT_LABELS_H
#define TOOLS_REPORT_LABELS_H

#include "layers/profile.h"

/*
 * A label of at most @width bytes, which is 12 or more, for each name; "" for NULL.
 * Two labels are equal only if their names are. The list ends with NULL.
 */
char **shorten_names(const char *const *names, size_t count, size_t width);
/* Those of the profile's layers, followed by those of its CPU operators. */
char **layer_labels(const struct profile *profile, size_t width);
void free_labels(char **labels);

#endif /* TOOLS_REPORT_LABELS_H */
