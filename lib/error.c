// SPDX-License-Identifier: MIT
#include "error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void ethosu_error_format(struct ethosu_mon_error *error, const char *format, ...)
{
	int saved = errno;
	va_list args;

	if (!error)
		return;

	va_start(args, format);
	vsnprintf(error->message, sizeof(error->message), format, args);
	va_end(args);
	errno = saved;
}

int ethosu_error_errno(struct ethosu_mon_error *error, const char *format, ...)
{
	int code = errno;
	va_list args;
	size_t used;

	if (!error)
		return -code;

	va_start(args, format);
	vsnprintf(error->message, sizeof(error->message), format, args);
	va_end(args);

	used = strlen(error->message);
	snprintf(error->message + used, sizeof(error->message) - used, ": %s", strerror(code));
	return -code;
}
