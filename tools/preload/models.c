// SPDX-License-Identifier: MIT
/* Stands in for the calls that open a file, to see which models the application reads. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

#include "channel.h"
#include "interpose.h"

/* Not inlined, so that other files need no room for a path on a small stack. */
static __attribute__((noinline)) void report_model(int fd)
{
	char link[32], path[PATH_MAX] = "";
	int saved = errno;
	struct stat file;

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (channel_config() && readlink(link, path, sizeof(path) - 1) > 0 && !fstat(fd, &file))
		channel_send_model(path, file.st_ino ^ (uint64_t)file.st_ctim.tv_sec << 32 ^
						 file.st_ctim.tv_nsec);
	errno = saved;
}

static int opened(int fd, const char *path, int flags)
{
	if (fd >= 0 && (flags & O_ACCMODE) == O_RDONLY && is_model_name(path))
		report_model(fd);
	return fd;
}

static FILE *opened_file(FILE *file, const char *path, const char *mode)
{
	if (file && *mode == 'r' && is_model_name(path))
		report_model(fileno(file));
	return file;
}

/* The optional argument after @flags. */
#define MODE_AFTER(flags)                                                    \
	({                                                                   \
		mode_t mode = 0;                                             \
		va_list args;                                                \
                                                                             \
		va_start(args, flags);                                       \
		if ((flags) & O_CREAT || ((flags) & O_TMPFILE) == O_TMPFILE) \
			mode = va_arg(args, mode_t);                         \
		va_end(args);                                                \
		mode;                                                        \
	})

INTERPOSE(int, open, const char *path, int flags, ...)
{
	return opened(real_open()(path, flags, MODE_AFTER(flags)), path, flags);
}

INTERPOSE(int, open64, const char *path, int flags, ...)
{
	return opened(real_open64()(path, flags, MODE_AFTER(flags)), path, flags);
}

INTERPOSE(int, openat, int folder, const char *path, int flags, ...)
{
	return opened(real_openat()(folder, path, flags, MODE_AFTER(flags)), path, flags);
}

INTERPOSE(int, openat64, int folder, const char *path, int flags, ...)
{
	return opened(real_openat64()(folder, path, flags, MODE_AFTER(flags)), path, flags);
}

INTERPOSE(FILE *, fopen, const char *path, const char *mode)
{
	return opened_file(real_fopen()(path, mode), path, mode);
}

INTERPOSE(FILE *, fopen64, const char *path, const char *mode)
{
	return opened_file(real_fopen64()(path, mode), path, mode);
}
