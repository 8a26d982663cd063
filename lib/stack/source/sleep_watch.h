/* SPDX-License-Identifier: MIT */
/* Notices a system suspend from user space. CLOCK_MONOTONIC may or may not stop during one. */
#ifndef LIB_STACK_SOURCE_SLEEP_WATCH_H
#define LIB_STACK_SOURCE_SLEEP_WATCH_H

#include <stdbool.h>
#include <stdint.h>

/* It starts as zeroes. */
struct sleep_watch {
	uint64_t checked_ns;
	uint64_t suspends;
	uint64_t since_ns, until_ns; /* the last suspend lies between these */
};

/* Returns whether there was one since the call before. Call it every 50 ms or so. */
bool sleep_watch_check(struct sleep_watch *watch);

#endif /* LIB_STACK_SOURCE_SLEEP_WATCH_H */
