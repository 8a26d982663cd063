// SPDX-License-Identifier: MIT
/* Stands in for the calls through which an application uses the NPU's driver. */
#include <errno.h>
#include <signal.h>
#include <stdarg.h>

#include "accel.h"
#include "channel.h"
#include "interpose.h"
#include "nxp.h"

static int pass_ioctl(int fd, uint32_t request, void *argument);

INTERPOSE(int, ioctl, int fd, unsigned long request, ...)
{
	int saved = errno, ret;
	void *argument;
	va_list args;

	va_start(args, request);
	argument = va_arg(args, void *);
	va_end(args);

	/* The kernel looks at 32 bits, and musl passes no more. */
	if (nxp_is_request((uint32_t)request))
		return nxp_ioctl(fd, request, argument, pass_ioctl);
	if ((uint32_t)request == (uint32_t)ACCEL_SUBMIT && argument) {
		accel_submitting(fd, argument);
		errno = saved;
	}
	ret = real_ioctl()(fd, request, argument);
	if (!ret && (uint32_t)request == (uint32_t)ACCEL_CREATE_COMMANDS && channel_config()) {
		accel_commands_created(fd, argument);
		errno = saved;
	}
	return ret;
}

static int pass_ioctl(int fd, uint32_t request, void *argument)
{
	return real_ioctl()(fd, request, argument);
}

INTERPOSE(int, poll, struct pollfd *fds, nfds_t count, int timeout_ms)
{
	uint64_t since_ns = nxp_has_inferences() ? now_ns() : 0;
	int ret = real_poll()(fds, count, timeout_ms);

	if (ret > 0 && since_ns)
		nxp_polled(fds, count, since_ns);
	return ret;
}

INTERPOSE(int, ppoll, struct pollfd *fds, nfds_t count, const void *timeout, const sigset_t *mask)
{
	uint64_t since_ns = nxp_has_inferences() ? now_ns() : 0;
	int ret = real_ppoll()(fds, count, timeout, mask);

	if (ret > 0 && since_ns)
		nxp_polled(fds, count, since_ns);
	return ret;
}

INTERPOSE(int, close, int fd)
{
	nxp_closing(fd);
	return real_close()(fd);
}
