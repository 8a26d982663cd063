/* SPDX-License-Identifier: MIT */
/* What NXP's firmware offers beyond running a model: it counts, and it traces. */
#ifndef LIB_STACK_NXP_NXP_H
#define LIB_STACK_NXP_NXP_H

#include <ethosu-mon/model.h>

#include "nxp_abi.h"

#define NXP_DEVICE "/dev/ethosu0"

struct nxp_npu {
	uint32_t id, config; /* as the registers, in the fields that the firmware reports */
	uint32_t create_request; /* NXP_OLD_INFERENCE_CREATE or the new one */
};

/* Boots the firmware if need be, but runs nothing. -ENODEV if the board lacks NXP's driver. */
int ethosu_nxp_probe(struct nxp_npu *npu, struct ethosu_mon_error *error);

struct nxp_result {
	struct nxp_status status;
	const struct nxp_slot *trace; /* valid until the next run */
	uint32_t trace_length; /* 0 if the firmware gave no whole trace */
};

/* Runs a stream of a job that was created on NXP_DEVICE, with the trace. */
int ethosu_nxp_run_traced(struct ethosu_mon_job *job, size_t stream,
			  const struct nxp_counting *counting, unsigned int timeout_ms,
			  struct nxp_result *result, struct ethosu_mon_error *error);

#endif /* LIB_STACK_NXP_NXP_H */
