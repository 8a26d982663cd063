/* SPDX-License-Identifier: MIT */
/* Says why a model is slower or faster in one recording than in another. */
#ifndef LIB_COMPARE_MAIN_CAUSE_H
#define LIB_COMPARE_MAIN_CAUSE_H

#include "comparison.h"

/* Needs all else in @comparison. Free it. NULL if memory has run out. */
char *describe_main_cause(const struct comparison *comparison);

#endif /* LIB_COMPARE_MAIN_CAUSE_H */
