/* SPDX-License-Identifier: MIT */
/* What the files of NXP's stack share. */
#ifndef LIB_STACK_NXP_NXP_H
#define LIB_STACK_NXP_NXP_H

#include "nxp_abi.h"
#include "stack/job.h"

/* It exists while the firmware runs. Without it, any message crashes the driver. */
struct nxp_channel {
	char path[128]; /* in sysfs, where it was last seen */
};

int ethosu_nxp_check_channel(struct nxp_channel *channel, struct ethosu_mon_error *error);
int ethosu_nxp_check(bool is_open, struct ethosu_mon_error *error);
bool ethosu_nxp_firmware_runs(void);
uint64_t ethosu_nxp_settled_clock_hz(void);

#endif /* LIB_STACK_NXP_NXP_H */
