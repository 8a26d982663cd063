/* SPDX-License-Identifier: GPL-2.0-only */
/* Waiting for the last callers of a function that others call with no lock. */
#ifndef ETHOSU_PMU_OWNER_STRAGGLERS_H
#define ETHOSU_PMU_OWNER_STRAGGLERS_H

#include <linux/atomic.h>

/*
 * Call once no pointer to the function is left. It may sleep, if it raises @callers first
 * and lowers it last.
 */
void ethosu_wait_for_stragglers(const atomic_t *callers);

#endif /* ETHOSU_PMU_OWNER_STRAGGLERS_H */
