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
int fcntl(int fd, int command, ...)
{
	va_list args;
	int argument;

	va_start(args, command);
	argument = va_arg(args, int);
	va_end(args);
	return (int)syscall(SYS_fcntl64, fd, command, argument);
}

int fstat(int fd, struct stat *status)
{
	struct statx found;

	if (syscall(SYS_statx, fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS, &found))
		return -1;
	*status = (struct stat){
		.st_dev = makedev(found.stx_dev_major, found.stx_dev_minor),
		.st_ino = found.stx_ino,
		.st_mode = found.stx_mode,
		.st_rdev = makedev(found.stx_rdev_major, found.stx_rdev_minor),
		.st_size = (off_t)found.stx_size,
		.st_ctim = { .tv_sec = found.stx_ctime.tv_sec, .tv_nsec = found.stx_ctime.tv_nsec },
	};
	return 0;
}

int pthread_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
	int (*with_owner)(void (*)(void), void (*)(void), void (*)(void), void *) =
		lookup_next("__register_atfork");
	__typeof__(&pthread_atfork) plain = with_owner ? NULL : lookup_next("pthread_atfork");

	return plain ? plain(before, in_parent, in_child) :
		       with_owner(before, in_parent, in_child, NULL);
}

#endif
