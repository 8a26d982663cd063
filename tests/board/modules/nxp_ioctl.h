/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* /dev/ethosu0 under NXP's BSP. The product has its own copy, so that each checks the other. */
#ifndef NXP_IOCTL_H
#define NXP_IOCTL_H

#include <linux/types.h>
#ifndef __KERNEL__
#include <stdint.h>
#endif

#include "../qemu/ethosu-nxp.h"

#define NXP_MAX_FDS 16
#define NXP_MAX_RANK 8

/* On the device */
#define NXP_PING 0x100
#define NXP_VERSION_REQ 0x101
#define NXP_CAPABILITIES_REQ 0x80340102
#define NXP_BUFFER_CREATE 0x80040110 /* takes the capacity */
#define NXP_NETWORK_CREATE 0x80080120
/* On a buffer */
#define NXP_BUFFER_SET 0x80080111
#define NXP_BUFFER_GET 0x40080112
/* On a network */
#define NXP_NETWORK_INFO 0x862c0121
#define NXP_OLD_INFERENCE_CREATE 0x80a00130
#define NXP_NEW_INFERENCE_CREATE 0x81b00130
/* On an inference */
#define NXP_INFERENCE_STATUS 0x80300131
#define NXP_INFERENCE_CANCEL 0x80040132 /* gives a status */
#define NXP_INFERENCE_INVOKE 0x80300133

struct nxp_capabilities {
	__u32 id_fields[NXP_ID_FIELDS];
	__u32 config_fields[3];
	__u32 driver_version[3];
};

struct nxp_window {
	__u32 offset;
	__u32 size;
};

struct nxp_network_create {
	__u32 type;
	__u32 fd;
};

struct nxp_tensors {
	__u32 count;
	__u32 bytes[NXP_MAX_FDS];
	__u32 types[NXP_MAX_FDS];
	__u32 offsets[NXP_MAX_FDS];
	__u32 ranks[NXP_MAX_FDS];
	__u32 shapes[NXP_MAX_FDS][NXP_MAX_RANK];
};

struct nxp_network_info {
	char description[32];
	__u32 is_vela;
	struct nxp_tensors inputs;
	struct nxp_tensors outputs;
};

struct nxp_fds {
	__u32 count;
	__u32 fds[NXP_MAX_FDS];
};

struct nxp_arena_ranges {
	__u32 count;
	__u32 offsets[NXP_MAX_FDS];
	__u32 sizes[NXP_MAX_FDS];
};

struct nxp_layout {
	__u32 flash_offset;
	__u32 arena_offset;
	struct nxp_arena_ranges inputs;
	struct nxp_arena_ranges outputs;
};

struct nxp_pmu_config {
	__u32 events[NXP_COUNTERS];
	__u32 count_cycles;
};

struct nxp_old_inference_create {
	struct nxp_fds ifm;
	struct nxp_fds ofm;
	__u32 type;
	struct nxp_pmu_config pmu;
};

struct nxp_inference_create {
	struct nxp_fds ifm;
	struct nxp_fds ofm;
	struct nxp_layout layout;
	__u32 type;
	struct nxp_pmu_config pmu;
};

struct nxp_result {
	__u32 status;
	struct nxp_pmu_config pmu;
	__u32 counts[NXP_COUNTERS];
	__u64 cycles;
};

#endif /* NXP_IOCTL_H */
