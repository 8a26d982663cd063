// SPDX-License-Identifier: MIT
/* Reports the command streams that the application gives to accel/ethosu. */
#include <pthread.h>

#include "channel.h"
#include "devices.h"
#include "stack/accel/accel_abi.h"
#include "stack/node.h"

#define MAX_UNUSED 4096

/* The streams that have not been submitted yet. */
static struct unused_stream {
	int fd;
	uint32_t handle;
	uint64_t id;
} unused[MAX_UNUSED];
static _Atomic size_t num_unused;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_unused(void)
{
	pthread_mutex_lock(&lock);
}

static void unlock_unused(void)
{
	pthread_mutex_unlock(&lock);
}

static __attribute__((constructor)) void prepare_for_fork(void)
{
	channel_at_fork(lock_unused, unlock_unused, unlock_unused);
}

/* Returns its id, or 0. */
static uint64_t take_unused(int fd, uint32_t handle)
{
	for (size_t i = 0; i < num_unused; i++) {
		uint64_t id = unused[i].id;

		if (unused[i].fd == fd && unused[i].handle == handle) {
			unused[i] = unused[--num_unused];
			return id;
		}
	}
	return 0;
}

static void commands_created(int fd, const struct accel_commands *commands)
{
	struct stat node;
	uint64_t id;

	if (fstat(fd, &node) || !node_is_accel(&node))
		return;
	id = channel_send_content(SHIM_NOTICE_COMMANDS, user_pointer(commands->data),
				  commands->size);

	lock_unused();
	take_unused(fd, commands->handle);
	if (id && num_unused < MAX_UNUSED)
		unused[num_unused++] = (struct unused_stream){ fd, commands->handle, id };
	unlock_unused();
}

static bool has_unused(int fd)
{
	for (size_t i = 0; i < num_unused; i++)
		if (unused[i].fd == fd)
			return true;
	return false;
}

static void submitting(int fd, const struct accel_submit *submit)
{
	struct stat node;

	if (!num_unused)
		return;
	lock_unused();
	/* The number may by now belong to another driver, whose request holds something else. */
	if (has_unused(fd) && !fstat(fd, &node) && major(node.st_rdev) == ACCEL_MAJOR) {
		const struct accel_job *jobs = user_pointer(submit->jobs);

		for (uint32_t i = 0; i < submit->num_jobs; i++) {
			uint64_t id = take_unused(fd, jobs[i].commands);

			if (id)
				channel_put_event(APP_STREAM_USE, id);
		}
	}
	unlock_unused();
}

static bool accel_handles(uint32_t request)
{
	return request == (uint32_t)ACCEL_SUBMIT || request == (uint32_t)ACCEL_CREATE_COMMANDS;
}

static int accel_ioctl(int fd, uint32_t request, void *argument, ioctl_function real)
{
	int ret;

	if (request == (uint32_t)ACCEL_SUBMIT)
		submitting(fd, argument);
	ret = real(fd, request, argument);
	if (!ret && request == (uint32_t)ACCEL_CREATE_COMMANDS && channel_config())
		commands_created(fd, argument);
	return ret;
}

const struct shim_stack accel_stack = { accel_handles, accel_ioctl };
