/* SPDX-License-Identifier: MIT */
/*
 * For standing in for a function of another library. The shim may be copied to a
 * board with an older C library than it was built with, so it calls only old
 * functions. It prints nothing, and leaves errno as the real call left it.
 */
#ifndef PRELOAD_INTERPOSE_H
#define PRELOAD_INTERPOSE_H

#include <dlfcn.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "lookup.h"

/*
 * Starts the definition of wrap_NAME(), which is exported as NAME, and defines
 * real_NAME(), which gives the function that it hides. The names differ because
 * the C library's headers rename and redefine some of these functions.
 */
#define INTERPOSE(type, name, ...)                                                           \
	__attribute__((visibility("default"))) type wrap_##name(__VA_ARGS__) __asm__(#name); \
	static __typeof__(&wrap_##name) real_##name(void)                                    \
	{                                                                                    \
		static _Atomic(void *) found;                                                \
                                                                                             \
		if (!found)                                                                  \
			found = lookup_next(#name);                                          \
		return found;                                                                \
	}                                                                                    \
	/* The first call may come where dlsym() is not safe, such as after vfork(). */      \
	static __attribute__((constructor)) void find_##name(void)                           \
	{                                                                                    \
		real_##name();                                                               \
	}                                                                                    \
	type wrap_##name(__VA_ARGS__)

/* musl lacks it. */
#ifndef TEMP_FAILURE_RETRY
#define TEMP_FAILURE_RETRY(call)                                   \
	({                                                         \
		long result_;                                      \
                                                                   \
		while ((result_ = (call)) == -1 && errno == EINTR) \
			;                                          \
		result_;                                           \
	})
#endif

/* The shim's own calls bypass its wrappers, and cannot cancel a thread that holds a lock. */
static inline void raw_close(int fd)
{
	syscall(SYS_close, fd);
}

static inline int raw_ioctl(int fd, uint32_t request, void *argument)
{
	return (int)syscall(SYS_ioctl, fd, (unsigned long)request, argument);
}

static inline uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

#endif /* PRELOAD_INTERPOSE_H */
