// SPDX-License-Identifier: MIT
/*
 * The shim may be built with glibc and loaded into a program that uses musl, which would not
 * start if a function were missing. These few have other names or structs in the two, so the
 * shim has private ones of its own, which do only what it needs.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "interpose.h"

#ifdef __GLIBC__

#ifndef SYS_fcntl64
#define SYS_fcntl64 SYS_fcntl
#endif

/* For commands that take an int. */
int fcntl(int fd, int cmd, ...)
{
	va_list args;
	int argument;

	va_start(args, cmd);
	argument = va_arg(args, int);
	va_end(args);
	return (int)syscall(SYS_fcntl64, fd, cmd, argument);
}

int fstat(int fd, struct stat *buf)
{
	struct statx found;

	if (syscall(SYS_statx, fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS, &found))
		return -1;
	*buf = (struct stat){
		.st_dev = makedev(found.stx_dev_major, found.stx_dev_minor),
		.st_ino = found.stx_ino,
		.st_mode = found.stx_mode,
		.st_rdev = makedev(found.stx_rdev_major, found.stx_rdev_minor),
		.st_size = (off_t)found.stx_size,
		.st_ctim = { .tv_sec = found.stx_ctime.tv_sec, .tv_nsec = found.stx_ctime.tv_nsec },
	};
	return 0;
}

typedef void (*fork_handler)(void);

int pthread_atfork(fork_handler prepare, fork_handler parent, fork_handler child)
{
	int (*of_glibc)(fork_handler, fork_handler, fork_handler,
			void *) = lookup_next("__register_atfork");
	__typeof__(&pthread_atfork) of_musl;

	if (of_glibc)
		return of_glibc(prepare, parent, child, NULL);
	of_musl = lookup_next("pthread_atfork");
	return of_musl(prepare, parent, child);
}

#endif
