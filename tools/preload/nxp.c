// SPDX-License-Identifier: MIT
#include "nxp.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "channel.h"
#include "interpose.h"
#include "nxp_buffers.h"

#define MAX_FD 65536

/* By descriptor. The tests for NULL need no lock, so all other descriptors cost next to nothing. */
static _Atomic(struct network *) networks[MAX_FD];
static _Atomic(struct inference *) inferences[MAX_FD];
static _Atomic int num_inferences;
static int highest_inference;
static pid_t owner;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_tables(void)
{
	pthread_mutex_lock(&lock);
}

static void unlock_tables(void)
{
	pthread_mutex_unlock(&lock);
}

static void start_child(void)
{
	owner = getpid();
	for (int fd = 0; fd <= highest_inference; fd++)
		if (inferences[fd])
			inference_forked(inferences[fd]);
	trace_drop_spares();
	unlock_tables();
}

static __attribute__((constructor)) void prepare_for_fork(void)
{
	owner = getpid();
	channel_at_fork(lock_tables, unlock_tables, start_child);
}

static bool is_followed(int fd)
{
	return fd >= 0 && fd < MAX_FD && (networks[fd] || inferences[fd]);
}

static void forget(int fd, bool gone)
{
	struct inference *inference = inferences[fd];

	free(networks[fd]);
	networks[fd] = NULL;
	inferences[fd] = NULL;
	if (!inference)
		return;
	num_inferences--;
	inference_free(inference, gone);
}

/* The buffer may be closed later, so its content is taken now. */
static uint64_t send_network(int buffer, struct nxp_extent extent)
{
	size_t size = (size_t)extent.offset + extent.size;
	uint8_t *memory = mmap(NULL, size, PROT_READ, MAP_SHARED, buffer, 0);
	uint64_t id;

	if (memory == MAP_FAILED)
		return 0;
	id = channel_send_content(SHIM_NOTICE_NETWORK, memory + extent.offset, extent.size);
	munmap(memory, size);
	return id;
}

static void add_network(int device, int fd, const struct nxp_network *request)
{
	struct nxp_extent extent = { 0 };
	struct network *network;

	if (request->type != NXP_NETWORK_IN_BUFFER ||
	    raw_ioctl((int)request->buffer_fd, NXP_BUFFER_GET, &extent))
		return;
	network = malloc(sizeof(*network));
	if (!network)
		return;
	*network = (struct network){
		.id = send_network((int)request->buffer_fd, extent),
		.size = extent.size,
		/* At random, so that networks which run only once still meet every event. */
		.next_turn = now_ns() * 0x9e3779b97f4a7c15ULL >> 48,
	};

	lock_tables();
	forget(fd, true);
	networks[fd] = network;
	trace_set_device(device);
	unlock_tables();
}

static int create_inference(int network_fd, uint32_t request, void *argument, ioctl_function real)
{
	struct inference *inference = NULL;
	int fd = inference_create(networks[network_fd], network_fd, request, argument, real,
				  &inference);

	if (inference && fd >= MAX_FD) {
		inference_free(inference, false);
	} else if (inference) {
		forget(fd, true);
		inferences[fd] = inference;
		num_inferences++;
		highest_inference = fd > highest_inference ? fd : highest_inference;
	}
	return fd;
}

bool nxp_is_request(uint32_t request)
{
	return request == NXP_NETWORK_CREATE || request == NXP_OLD_INFERENCE_CREATE ||
	       request == NXP_NEW_INFERENCE_CREATE || request == NXP_INFERENCE_INVOKE ||
	       request == NXP_INFERENCE_STATUS;
}

static int followed_ioctl(int fd, uint32_t request, void *argument, ioctl_function real)
{
	if (request == NXP_INFERENCE_INVOKE && inferences[fd])
		return inference_invoke(inferences[fd], argument, real);
	if (request == NXP_INFERENCE_STATUS && inferences[fd])
		return inference_status(inferences[fd], argument, real);
	if ((request == NXP_OLD_INFERENCE_CREATE || request == NXP_NEW_INFERENCE_CREATE) &&
	    networks[fd] && argument)
		return create_inference(fd, request, argument, real);
	return real(fd, request, argument);
}

int nxp_ioctl(int fd, uint32_t request, void *argument, ioctl_function real)
{
	const struct shim_config *config = channel_config();
	int before = errno, ret;

	if (is_followed(fd)) {
		lock_tables();
		ret = followed_ioctl(fd, request, argument, real);
		unlock_tables();
	} else {
		ret = real(fd, request, argument);
		if (request == NXP_NETWORK_CREATE && ret > 0 && ret < MAX_FD && config &&
		    config->nxp_mode != SHIM_NXP_NONE)
			add_network(fd, ret, argument);
	}
	if (ret >= 0)
		errno = before;
	return ret;
}

bool nxp_has_inferences(void)
{
	return num_inferences;
}

void nxp_polled(const struct pollfd *fds, nfds_t count, uint64_t since_ns)
{
	int saved = errno;

	for (nfds_t i = 0; i < count; i++) {
		if (!(fds[i].revents & POLLIN) || !is_followed(fds[i].fd))
			continue;
		lock_tables();
		if (inferences[fds[i].fd])
			inference_polled(inferences[fds[i].fd], since_ns);
		unlock_tables();
	}
	errno = saved;
}

void nxp_closing(int fd)
{
	int saved = errno;

	/* A child of vfork() closes its own descriptors, but has its parent's memory. */
	if (!is_followed(fd) || getpid() != owner)
		return;
	lock_tables();
	forget(fd, false);
	unlock_tables();
	errno = saved;
}
