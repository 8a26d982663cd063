/* SPDX-License-Identifier: GPL-2.0-only */
/* Within npu_firmware.ko, the stand-in for NXP's driver */
#ifndef NXP_DRIVER_H
#define NXP_DRIVER_H

#include <linux/fs.h>
#include <linux/kref.h>
#include <linux/mutex.h>

#include "npu_board.h"
#include "nxp_ioctl.h"

/* Like the real driver, it holds one lock in every ioctl, and for every message. */
extern struct mutex nxp_lock;

static inline bool nxp_has_old_abi(void)
{
	return npu_first_board->old_nxp_abi;
}

/* The real driver answers an ioctl that it does not know with success. */
static inline long nxp_unknown_ioctl(unsigned int command)
{
	pr_err_ratelimited("ethosu ethosu: Invalid ioctl. cmd=%u\n", command);
	return 0;
}

typedef long nxp_ioctl_handler(void *object, unsigned int command, void __user *argument);

static inline long nxp_locked_ioctl(nxp_ioctl_handler *handler, struct file *file,
				    unsigned int command, unsigned long argument)
{
	long ret = mutex_lock_interruptible(&nxp_lock);

	if (ret)
		return ret;
	ret = handler(file->private_data, command, (void __user *)argument);
	mutex_unlock(&nxp_lock);
	return ret;
}

/* nxp_channel.c */

/* A request that awaits a reply with its id */
struct nxp_call {
	u32 id;
	enum nxp_message_type reply_type;
	void (*replied)(struct nxp_call *call, const void *payload);
	/* The firmware that had the request is gone. May be NULL. */
	void (*abandoned)(struct nxp_call *call);
};

int nxp_channel_init(void);
void nxp_channel_exit(void);
int nxp_channel_wait(void);
/* While a test restarts the firmware on purpose, a message with no channel is merely refused. */
void nxp_channel_excuse(bool excused);
/* These need nxp_lock. */
int nxp_call_add(struct nxp_call *call);
void nxp_call_remove(struct nxp_call *call);
int nxp_send(enum nxp_message_type type, const void *payload, size_t size);
/* Puts an id at the start of @request, and drops the lock while it waits. */
int nxp_ask(enum nxp_message_type type, void *request, size_t size, void *reply,
	    unsigned int timeout_s);

/* nxp_buffer.c */

struct nxp_buffer {
	struct kref count;
	struct device *dev;
	u32 capacity;
	struct nxp_window window;
	void *memory;
	dma_addr_t address;
	/* Under the new ABI: what user space sees, as if its cache held every line */
	void *cache;
	/* Inferences that may write it, and whether one has since the cache was invalidated */
	atomic_t writers;
	bool cache_is_stale;
	/* The kernel has zeroed it through the cache, and nothing has written that back. */
	bool zeroes_in_cache;
};

int nxp_buffer_create(struct device *dev, u32 capacity);
struct nxp_buffer *nxp_buffer_get(int fd);
void nxp_buffer_put(struct nxp_buffer *buffer);
int nxp_buffer_resize(struct nxp_buffer *buffer, u64 offset, u64 size);
void nxp_buffer_clean(struct nxp_buffer *buffer, u32 offset, u32 size);
void nxp_buffer_invalidate(struct nxp_buffer *buffer, u32 offset, u32 size);
bool nxp_buffer_is_dirty(const struct nxp_buffer *buffer);

static inline struct nxp_range nxp_buffer_content(const struct nxp_buffer *buffer)
{
	return (struct nxp_range){ buffer->address + buffer->window.offset, buffer->window.size };
}

/* A network with no buffer is one of the firmware's own, by index. */
static inline struct nxp_network_place nxp_network_place(const struct nxp_buffer *network)
{
	if (!network)
		return (struct nxp_network_place){ NXP_NETWORK_INDEX };
	return (struct nxp_network_place){ NXP_NETWORK_BUFFER, nxp_buffer_content(network) };
}

/* nxp_lpm.c */
int nxp_lpm_init(void);
void nxp_lpm_exit(void);
void nxp_lpm_override(void);

/* nxp_network.c */
int nxp_network_create(const struct nxp_network_create *request);

/* nxp_inference.c */
int nxp_inference_create(struct nxp_buffer *network, const struct nxp_inference_create *request);

#endif /* NXP_DRIVER_H */
