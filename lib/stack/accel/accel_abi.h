/* SPDX-License-Identifier: MIT */
/* The part of accel/ethosu's interface that jobs use. Kernel headers before 6.19 lack it. */
#ifndef LIB_STACK_ACCEL_ACCEL_ABI_H
#define LIB_STACK_ACCEL_ACCEL_ABI_H

#include <stdint.h>
#include <sys/ioctl.h>

#include <ethosu-mon/model.h>

struct accel_export {
	uint32_t handle;
	uint32_t flags;
	int32_t fd;
};

struct accel_export_fence {
	uint32_t flags;
	int32_t fd;
};

struct accel_npu_info {
	uint32_t id;
	uint32_t config;
	uint32_t sram_size;
};

struct accel_query {
	uint32_t type;
	uint32_t size;
	uint64_t pointer;
};

struct accel_buffer {
	uint64_t size;
	uint32_t flags;
	uint32_t handle;
};

struct accel_wait {
	uint32_t handle;
	uint32_t pad;
	int64_t deadline_ns; /* CLOCK_MONOTONIC */
};

struct accel_map {
	uint32_t handle;
	uint32_t pad;
	uint64_t offset;
};

struct accel_commands {
	uint32_t size;
	uint32_t flags;
	uint64_t data;
	uint32_t handle;
	uint32_t pad;
};

struct accel_job {
	uint32_t commands;
	uint32_t sram_size;
	uint32_t regions[ETHOSU_MON_NUM_REGIONS];
};

struct accel_submit {
	uint64_t jobs;
	uint32_t num_jobs;
	uint32_t perfmon_id;
};

#define ACCEL_EXPORT _IOWR('d', 0x2d, struct accel_export)
#define ACCEL_QUERY _IOWR('d', 0x40, struct accel_query)
#define ACCEL_CREATE_BUFFER _IOWR('d', 0x41, struct accel_buffer)
#define ACCEL_WAIT _IOWR('d', 0x42, struct accel_wait)
#define ACCEL_MAP _IOWR('d', 0x43, struct accel_map)
#define ACCEL_CREATE_COMMANDS _IOWR('d', 0x44, struct accel_commands)
#define ACCEL_SUBMIT _IOWR('d', 0x45, struct accel_submit)

/* On a dma-buf: a sync file that signals once its writers are done. */
#define ACCEL_EXPORT_FENCE _IOWR('b', 2, struct accel_export_fence)
#define ACCEL_FENCE_FOR_READING 1

#endif /* LIB_STACK_ACCEL_ACCEL_ABI_H */
