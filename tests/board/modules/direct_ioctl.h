/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The ioctls of Arm's driver, version 6.1.0, for the stand-in and the programs that use it */
#ifndef DIRECT_IOCTL_H
#define DIRECT_IOCTL_H

#include <linux/types.h>

#define ARM_MAX_FDS 16
#define ARM_EVENTS 8

#define ARM_CAPABILITIES 0x803c0102U
#define ARM_DRIVER_VERSION 0x800c0103U
#define ARM_BUFFERS_CREATE_64 0xc0c80111U
#define ARM_BUFFERS_CREATE_32 0xc0840111U
#define ARM_BUFFER_CLEAR 0x112U
#define ARM_NETWORK_CREATE 0x80180120U
#define ARM_INFERENCE_CREATE 0x80b40130U
#define ARM_INFERENCE_STATUS 0x80700131U
#define ARM_INFERENCE_CANCEL 0x80040132U

#define ARM_TYPE_DIRECT 2

struct arm_capabilities {
	__u32 id_fields[7];
	__u32 log2_macs, stream_version, custom_dma, type;
	__u32 driver_patch, driver_minor, driver_major;
	__u32 network_mask;
};

struct arm_buffers {
	__u32 count;
	unsigned long sizes[ARM_MAX_FDS];
	int fds[ARM_MAX_FDS];
};

#define ARM_NETWORK_USER_BUFFER 1

struct arm_network {
	__u32 type;
	__u64 data;
	unsigned long size;
};

struct arm_fds {
	__u32 count;
	__u32 fds[ARM_MAX_FDS];
};

struct arm_pmu_config {
	__u32 events[ARM_EVENTS];
	__u32 count_cycles;
};

struct arm_inference {
	struct arm_fds ifm, ofm;
	__u32 intermediate, constant;
	struct arm_pmu_config pmu;
};

enum arm_status {
	ARM_OK,
	ARM_ERROR,
	ARM_RUNNING,
	ARM_ABORTED = 4,
	ARM_PENDING = 6,
};

struct arm_result {
	__u32 status;
	struct arm_pmu_config pmu;
	__u64 counts[ARM_EVENTS];
	__u64 cycles;
};

#define ARM_COP2 0x32504f43
#define ARM_VEUM 0x4d554556
#define ARM_ENTRY_STREAM 1
#define ARM_SEPARATE_IO 2

/* The start of a payload with one stream. The commands follow the metadata. */
struct arm_payload {
	__u32 magic, version;
	__u64 length;
	__u32 entry_type, entry_length, metadata_length;
	__u32 metadata_magic, metadata_version, data_length;
	__u32 config, id, features;
	__u32 cache_size[2];
	__u32 padding;
};

#endif /* DIRECT_IOCTL_H */
