/* SPDX-License-Identifier: MIT */
/* An open /dev/ethosu0 under NXP's BSP, used through libc as NXP's libraries use it. */
#ifndef GUEST_NXP_SESSION_H
#define GUEST_NXP_SESSION_H

#include "../../modules/nxp_ioctl.h"
#include "npu.h"

struct nxp_mapping {
	int fd;
	void *memory;
	uint32_t capacity;
};

/* Closing it closes every descriptor that was made through it, but for inferences. */
struct nxp_session {
	int device;
	bool old_abi;
	/* Unlike NXP's programs, notice a firmware that has stopped or is stuck, and start it. */
	bool recover;
	uint64_t firmware_boots;
	size_t num_owned;
	struct nxp_mapping *owned;
};

int nxp_open(struct nxp_session *session, bool recover, struct ethosu_mon_error *error);
void nxp_close(struct nxp_session *session);

/* An ioctl that sends a message. Returns its result, or a negative errno. */
int nxp_request(struct nxp_session *session, int fd, unsigned long command, void *argument,
		struct ethosu_mon_error *error);

/* Its size starts as @capacity. @content may be NULL. */
int nxp_add_buffer(struct nxp_session *session, uint32_t capacity, const void *content,
		   struct nxp_mapping *buffer, struct ethosu_mon_error *error);
int nxp_resize(int buffer, uint32_t size);
uint32_t nxp_size(int buffer);

/* These two return a descriptor. Under the old ABI, the inference starts at once. */
int nxp_add_network(struct nxp_session *session, const void *content, uint32_t size,
		    struct ethosu_mon_error *error);
int nxp_create_inference(struct nxp_session *session, int network,
			 const struct nxp_inference_create *request,
			 struct ethosu_mon_error *error);
/* Does nothing under the old ABI. */
int nxp_invoke(struct nxp_session *session, int inference, struct ethosu_mon_error *error);
int nxp_wait(struct nxp_session *session, int inference, struct ethosu_mon_error *error);
/* -EIO if the inference failed. Like NXP's libraries, it gives 0 for a counter with no event. */
int nxp_get_result(struct nxp_session *session, int inference, enum nxp_inference_type type,
		   struct nxp_result *result, struct ethosu_mon_error *error);

/* A request with no buffers, and garbage in the fields that then mean nothing */
int nxp_begin_request(struct nxp_inference_create *request, enum nxp_inference_type type,
		      const struct npu_application *application, struct ethosu_mon_error *error);

static inline void nxp_add_fd(struct nxp_fds *list, int fd)
{
	list->fds[list->count++] = fd;
}

static inline void nxp_add_range(struct nxp_arena_ranges *list, uint32_t offset, uint32_t size)
{
	if (offset == UINT32_MAX || list->count == NXP_MAX_FDS)
		return;
	list->offsets[list->count] = offset;
	list->sizes[list->count++] = size;
}

#endif /* GUEST_NXP_SESSION_H */
