/* SPDX-License-Identifier: MIT */
/*
 * A function that can fail returns a negative errno and fills a struct ethosu_mon_error.
 * EINVAL says that the request is wrong, and EBADMSG that a file is. A helper that can
 * only run out of memory takes no error, and returns -ENOMEM or NULL.
 */
#ifndef LIB_ERROR_H
#define LIB_ERROR_H

#include <errno.h>
#include <ethosu-mon/error.h>

void ethosu_error_format(struct ethosu_mon_error *error, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
int ethosu_error_errno(struct ethosu_mon_error *error, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Sets the message and yields -code: return fail(error, EINVAL, "..."); */
#define fail(error, code, ...) (ethosu_error_format(error, __VA_ARGS__), -(code))

#define fail_memory(error) fail(error, ENOMEM, "out of memory")

/* Sets the message, adds ": " and errno's text, and yields -errno. */
#define fail_errno(error, ...) always_negative(ethosu_error_errno(error, __VA_ARGS__))

/* Shows compilers and analysers that a failure is never mistaken for success. */
static inline int always_negative(int ret)
{
	return ret < 0 ? ret : -1;
}

#endif /* LIB_ERROR_H */
