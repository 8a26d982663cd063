// SPDX-License-Identifier: MIT
/* Stands in for the calls through which an application uses the NPU's driver. */
#include "devices.h"

#include <errno.h>
#include <stdarg.h>

#include "channel.h"
#include "inferences.h"
#include "interpose.h"

static const struct shim_stack *const stacks[] = {
	[STACK_ACCEL] = &accel_stack,
	[STACK_DIRECT] = &direct_stack,
	[STACK_NXP] = &nxp_stack,
};

/* It outlives the measurement, since what has been added to a request must still be hidden. */
static const struct shim_stack *board_stack(void)
{
	static _Atomic(const struct shim_stack *) found;
	const struct shim_config *config = found ? NULL : channel_config();

	if (config && config->jobs.stack < sizeof(stacks) / sizeof(stacks[0]))
		found = stacks[config->jobs.stack];
	return found;
}

/* The kernel looks at 32 bits of @request, and musl passes no more. */
#define INTERPOSE_IOCTL(name)                                             \
	static int pass_##name(int fd, uint32_t request, void *argument); \
	INTERPOSE(int, name, int fd, unsigned long request, ...)          \
	{                                                                 \
		void *argument;                                           \
		va_list args;                                             \
                                                                          \
		va_start(args, request);                                  \
		argument = va_arg(args, void *);                          \
		va_end(args);                                             \
		return follow_ioctl(fd, request, argument, pass_##name);  \
	}                                                                 \
	static int pass_##name(int fd, uint32_t request, void *argument)  \
	{                                                                 \
		return real_##name()(fd, request, argument);              \
	}

static int follow_ioctl(int fd, uint32_t request, void *argument, ioctl_function real)
{
	int before = errno, ret;
	const struct shim_stack *stack = board_stack();

	if (stack && argument && stack->handles(request))
		ret = stack->ioctl(fd, request, argument, real);
	else
		ret = real(fd, request, argument);
	if (ret >= 0)
		errno = before;
	return ret;
}

/* @arguments follow the descriptors and their count, and are only passed on. */
#define INTERPOSE_POLL(name, arguments, ...)                                \
	INTERPOSE(int, name, struct pollfd *fds, nfds_t count, __VA_ARGS__) \
	{                                                                   \
		uint64_t since_ns = inferences_before_poll(fds, count);     \
		int ret = real_##name() arguments;                          \
                                                                            \
		if (ret > 0 && since_ns)                                    \
			inferences_after_poll(fds, count, since_ns);        \
		return ret;                                                 \
	}

INTERPOSE_IOCTL(ioctl)
INTERPOSE_POLL(poll, (fds, count, timeout_ms), int timeout_ms)
INTERPOSE_POLL(ppoll, (fds, count, timeout, mask), const void *timeout, const void *mask)

/* A 32-bit program whose time_t has 64 bits calls these in their place: glibc's, and then musl's. */
#if __SIZEOF_LONG__ == 4
INTERPOSE_IOCTL(__ioctl_time64)
INTERPOSE_POLL(__ppoll64, (fds, count, timeout, mask), const void *timeout, const void *mask)
INTERPOSE_POLL(__ppoll_time64, (fds, count, timeout, mask), const void *timeout, const void *mask)
#endif

INTERPOSE(int, close, int fd)
{
	inferences_closing(fd);
	return real_close()(fd);
}
