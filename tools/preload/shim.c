// SPDX-License-Identifier: MIT
/* Preloaded into COMMAND by `record`, to copy the command streams that it gives to accel/ethosu. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "run/job_abi.h"
#include "capture_protocol.h"

#ifdef __GLIBC__
#define REQUEST_TYPE unsigned long
#else
#define REQUEST_TYPE int
#endif

static int next_ioctl(int fd, REQUEST_TYPE request, void *argument)
{
	static _Atomic(void *) next;
	int (*function)(int fd, REQUEST_TYPE request, ...);

	if (!next)
		next = dlsym(RTLD_NEXT, "ioctl");
	function = next;
	return function(fd, request, argument);
}

/* Other DRM drivers use the same request number for something else. */
static bool is_ethosu(int fd)
{
	char name[16] = "";
	struct accel_version version = { .name = name, .name_size = sizeof(name) - 1 };

	return !next_ioctl(fd, ACCEL_VERSION, &version) && !strcmp(name, "ethosu");
}

/* A failure here must not reach the application: the report will ask for the model instead. */
static void capture(struct accel_commands *commands)
{
	const char *path = secure_getenv(CAPTURE_FILE_VARIABLE);
	int fd = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW) : -1;
	const struct iovec parts[] = {
		{ &commands->size, sizeof(commands->size) },
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's interface */
		{ (void *)(uintptr_t)commands->data, commands->size },
	};

	if (fd < 0)
		return;
	TEMP_FAILURE_RETRY(writev(fd, parts, 2));
	close(fd);
}

int ioctl(int fd, REQUEST_TYPE request, ...)
{
	void *argument;
	va_list args;
	int ret;

	va_start(args, request);
	argument = va_arg(args, void *);
	va_end(args);

	ret = next_ioctl(fd, request, argument);
	if (!ret && (uint32_t)request == (uint32_t)ACCEL_CREATE_COMMANDS) {
		int saved = errno;

		if (is_ethosu(fd))
			capture(argument);
		errno = saved;
	}
	return ret;
}
