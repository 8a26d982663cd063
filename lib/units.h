/* SPDX-License-Identifier: MIT */
/* Quantities as people write them. */
#ifndef LIB_UNITS_H
#define LIB_UNITS_H

#include <stdint.h>

#define NS_PER_US 1000ULL
#define NS_PER_MS 1000000ULL
#define NS_PER_S 1000000000ULL

/* Each returns NULL, or what is wrong with @text. */

/* 250us, 1.5ms, 2s, 8h. A plain number is in units of @plain_ns, or wrong if that is 0. */
const char *parse_time(const char *text, uint64_t plain_ns, uint64_t *ns);
const char *parse_frequency(const char *text, uint64_t *hz); /* 800MHz, 1GHz */
const char *parse_size(const char *text, uint64_t *bytes); /* 4096, 64K, 10MB: powers of 1024 */
const char *parse_count(const char *text, uint64_t *count);

/* Returned by value, so that format_time(ns).text can be an argument of printf. */
struct quantity {
	char text[32];
};

struct quantity format_time(double ns); /* "1.25 ms" */
struct quantity format_frequency(double hz); /* "800 MHz" */
struct quantity format_bytes(double bytes); /* "1.5 MB": powers of 1000 */
struct quantity format_count(uint64_t count); /* "1,234,567" */
struct quantity format_counted(uint64_t count, const char *noun); /* "1 job", "1,200 jobs" */

uint64_t monotonic_ns(void);

#endif /* LIB_UNITS_H */
