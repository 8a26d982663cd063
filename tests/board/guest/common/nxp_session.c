// SPDX-License-Identifier: MIT
#include "nxp_session.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "error.h"

#define TIMEOUT_S 60
#define WATCH_INTERVAL_NS 100000000
#define START_ATTEMPTS 10
#define GARBAGE 0x7e

int nxp_open(struct nxp_session *session, bool recover, struct ethosu_mon_error *error)
{
	*session = (struct nxp_session){
		.device = open(NXP_NODE, O_RDWR | O_NONBLOCK | O_CLOEXEC),
		.old_abi = npu_truth(0, "old_nxp_abi"),
		.recover = recover,
	};
	if (session->device >= 0)
		return 0;
	if (errno == ENOENT)
		return fail(error, ENODEV, "the stand-in owner is not bound");
	return fail_errno(error, "cannot open " NXP_NODE);
}

void nxp_close(struct nxp_session *session)
{
	while (session->num_owned) {
		const struct nxp_mapping *owned = &session->owned[--session->num_owned];

		if (owned->memory)
			munmap(owned->memory, owned->capacity);
		close(owned->fd);
	}
	free(session->owned);
	if (session->device >= 0)
		close(session->device);
}

int nxp_request(struct nxp_session *session, int fd, unsigned long command, void *argument,
		struct ethosu_mon_error *error)
{
	for (int attempt = 0; attempt < START_ATTEMPTS; attempt++) {
		int ret;

		if (session->recover)
			session->firmware_boots = npu_truth(0, "firmware_boots");
		ret = ioctl(fd, command, argument);
		if (ret >= 0)
			return ret;
		if (errno != ENODEV)
			return fail_errno(error, "ioctl %#lx failed", command);
		if (!session->recover)
			break;
		if (npu_start_firmware())
			return fail(error, ENODEV, "the stand-in owner is not bound");
	}
	return fail(error, EIO, "the firmware is not running");
}

/* Returns the descriptor that the ioctl makes. */
static int own(struct nxp_session *session, unsigned long command, void *argument,
	       struct ethosu_mon_error *error)
{
	struct nxp_mapping *owned = reallocarray(session->owned, session->num_owned + 1,
						 sizeof(*owned));
	int fd;

	if (!owned)
		return fail_memory(error);
	session->owned = owned;
	fd = ioctl(session->device, command, argument);
	if (fd < 0)
		return fail_errno(error, "ioctl %#lx failed", command);
	owned[session->num_owned++] = (struct nxp_mapping){ .fd = fd };
	return fd;
}

int nxp_resize(int buffer, uint32_t size)
{
	return ioctl(buffer, NXP_BUFFER_SET, &(struct nxp_window){ .size = size }) ? -errno : 0;
}

uint32_t nxp_size(int buffer)
{
	struct nxp_window window = { 0 };

	ioctl(buffer, NXP_BUFFER_GET, &window);
	return window.size;
}

int nxp_add_buffer(struct nxp_session *session, uint32_t capacity, const void *content,
		   struct nxp_mapping *buffer, struct ethosu_mon_error *error)
{
	int fd = own(session, NXP_BUFFER_CREATE, &capacity, error);
	void *memory;

	if (fd < 0)
		return fd;
	memory = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED)
		return fail_errno(error, "cannot map a buffer");
	*buffer = (struct nxp_mapping){ fd, memory, capacity };
	session->owned[session->num_owned - 1] = *buffer;
	if (nxp_resize(fd, capacity))
		return fail_errno(error, "cannot set the size of a buffer");
	if (content)
		memcpy(memory, content, nxp_size(fd));
	return 0;
}

int nxp_add_network(struct nxp_session *session, const void *content, uint32_t size,
		    struct ethosu_mon_error *error)
{
	struct nxp_mapping buffer = { 0 };
	int ret = nxp_add_buffer(session, size, content, &buffer, error);

	if (ret)
		return ret;
	return own(session, NXP_NETWORK_CREATE,
		   &(struct nxp_network_create){ NXP_NETWORK_BUFFER, buffer.fd }, error);
}

int nxp_begin_request(struct nxp_inference_create *request, enum nxp_inference_type type,
		      const struct npu_application *application, struct ethosu_mon_error *error)
{
	memset(request, GARBAGE, sizeof(*request));
	request->ifm.count = request->ofm.count = 0;
	request->layout.inputs.count = request->layout.outputs.count = 0;
	request->layout.flash_offset = request->layout.arena_offset = 0;
	/* NXP's library for whole models leaves the type unset. */
	if (type == NXP_OP)
		request->type = type;
	request->pmu = (struct nxp_pmu_config){ .count_cycles = application->count_cycles };
	for (size_t i = 0; i < application->num_events; i++) {
		int ordinal = npu_event_ordinal(0, application->events[i]);

		if (ordinal < 0)
			return fail(error, -ordinal, "no event '%s'", application->events[i]);
		request->pmu.events[i] = ordinal;
	}
	return 0;
}

int nxp_create_inference(struct nxp_session *session, int network,
			 const struct nxp_inference_create *request, struct ethosu_mon_error *error)
{
	struct nxp_old_inference_create old = { request->ifm, request->ofm, request->type,
						request->pmu };
	struct nxp_inference_create new = *request;

	if (session->old_abi)
		return nxp_request(session, network, NXP_OLD_INFERENCE_CREATE, &old, error);
	return nxp_request(session, network, NXP_NEW_INFERENCE_CREATE, &new, error);
}

int nxp_invoke(struct nxp_session *session, int inference, struct ethosu_mon_error *error)
{
	struct nxp_result ignored = { 0 };

	if (session->old_abi)
		return 0;
	return nxp_request(session, inference, NXP_INFERENCE_INVOKE, &ignored, error);
}

static bool firmware_is_gone(const struct nxp_session *session)
{
	return !npu_truth(0, "firmware_on") ||
	       npu_truth(0, "firmware_boots") != session->firmware_boots;
}

int nxp_wait(struct nxp_session *session, int inference, struct ethosu_mon_error *error)
{
	struct pollfd done = { .fd = inference, .events = POLLIN | POLLERR };
	struct timespec timeout = { .tv_sec = TIMEOUT_S };
	long ready;

	if (session->recover)
		timeout = (struct timespec){ .tv_nsec = WATCH_INTERVAL_NS };
	while (!(ready = TEMP_FAILURE_RETRY(ppoll(&done, 1, &timeout, NULL)))) {
		if (!session->recover)
			return fail(error, ETIMEDOUT, "no reply came in %d s", TIMEOUT_S);
		if (firmware_is_gone(session))
			return fail(error, EIO, "the firmware stopped during the inference");
		if (npu_truth(0, "firmware_stuck")) {
			npu_restart_firmware();
			return fail(error, EIO, "the firmware was stuck, and has been restarted");
		}
	}
	return ready < 0 ? fail_errno(error, "cannot wait for the inference") : 0;
}

int nxp_get_result(struct nxp_session *session, int inference, enum nxp_inference_type type,
		   struct nxp_result *result, struct ethosu_mon_error *error)
{
	if (ioctl(inference, NXP_INFERENCE_STATUS, result))
		return fail_errno(error, "cannot get the status of the inference");
	for (int n = 0; n < NXP_COUNTERS; n++)
		if (!result->pmu.events[n])
			result->counts[n] = 0;
	if (result->status == NXP_OK)
		return 0;
	/* After a failed OP inference, every later one would hang. */
	if (session->recover && type == NXP_OP && !firmware_is_gone(session))
		npu_restart_firmware();
	return fail(error, EIO, "the inference failed");
}
