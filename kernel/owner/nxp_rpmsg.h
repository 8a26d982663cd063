/* SPDX-License-Identifier: GPL-2.0-only */
/* The messages between NXP's driver and its firmware, and our place between the two. */
#ifndef ETHOSU_PMU_OWNER_NXP_RPMSG_H
#define ETHOSU_PMU_OWNER_NXP_RPMSG_H

#include <linux/build_bug.h>
#include <linux/stddef.h>
#include <linux/types.h>

#define NXP_COUNTERS		4
#define NXP_STATUS_OK		0
#define NXP_STATUS_REJECTED	3
#define NXP_TYPE_OPERATOR	1
#define NXP_TRACE_RECORD_BYTES	48

struct ethosu_nxp_buffer {
	u32 address;
	u32 size;
};

/* An event is its place in Arm's enum, and 0 is none. Both CPUs are little-endian. */
struct ethosu_nxp_request {
	u64 id;
	u32 nr_inputs;
	struct ethosu_nxp_buffer inputs[4];
	u32 nr_outputs;
	struct ethosu_nxp_buffer outputs[4];
	u32 network_type;
	struct ethosu_nxp_buffer network;
	u8 events[NXP_COUNTERS];
	u32 count_cycles;
	/* The old ABI has one word here, and the new one three. The last is the type. */
	u32 tail[3];
} __packed;

struct ethosu_nxp_reply {
	u64 id;
	u32 nr_outputs;
	u32 output_sizes[4];
	u32 status;
	u8 events[NXP_COUNTERS];
	u32 counts[NXP_COUNTERS];
	u32 count_cycles;
	u64 cycles;
} __packed;

static_assert(offsetof(struct ethosu_nxp_request, events) == 92);
static_assert(sizeof(struct ethosu_nxp_request) == 112);
static_assert(sizeof(struct ethosu_nxp_reply) == 64);

enum ethosu_nxp_news {
	NXP_CHANNEL_FOUND,	/* from now on, every message is seen */
	NXP_CHANNEL_HIDDEN,	/* there is a channel, and its messages cannot be seen */
	NXP_CHANNEL_GONE,
	NXP_POWER_CHANGE,
	NXP_MESSAGE_MISSED,	/* one is not understood, or may have passed unseen */
};

/**
 * struct ethosu_nxp_listener - who hears of the channel. Each call may sleep
 * @request: May change a request. Calls come in the order in which requests are sent,
 *	from the process that submits them.
 * @unsent: The last request could not be sent.
 * @reply: May change a reply, which NXP's driver gets next.
 * @news: Anything else.
 */
struct ethosu_nxp_listener {
	void (*request)(void *data, struct ethosu_nxp_request *request, u32 type);
	void (*unsent)(void *data, u64 id);
	void (*reply)(void *data, struct ethosu_nxp_reply *reply);
	void (*news)(void *data, enum ethosu_nxp_news news);
};

/* Returns NULL, or why the channel cannot be followed. */
const char *ethosu_nxp_rpmsg_start(const struct ethosu_nxp_listener *listener, void *data);
void ethosu_nxp_rpmsg_stop(void);

#endif /* ETHOSU_PMU_OWNER_NXP_RPMSG_H */
