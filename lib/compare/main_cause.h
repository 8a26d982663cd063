/* SPDX-License-Identifier: MIT */
/* Says why a model is slower or faster in one recording than in another. */
#ifndef LIB_COMPARE_MAIN_CAUSE_H
#define LIB_COMPARE_MAIN_CAUSE_H

#include "comparison.h"

/* Fills in its answer and its cause, from all else in it. Returns 0 or -ENOMEM. */
int explain_change(struct comparison *comparison);

#endif /* LIB_COMPARE_MAIN_CAUSE_H */
