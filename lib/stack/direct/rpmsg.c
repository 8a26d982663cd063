// SPDX-License-Identifier: MIT
/* Arm's driver has a second form, in which firmware on a Cortex-M drives the NPU. */
#include "stack/stack.h"

const struct stack ethosu_arm_rpmsg_stack = {
	.id = STACK_ARM_RPMSG,
	.name = "Arm's firmware on a Cortex-M",
	.compatibles = (const char *const[]){ "arm,ethosu-rproc", "arm,ethosu", NULL },
	/* Under a vendor's own remoteproc driver, only this shows it. */
	.channel = "/sys/bus/rpmsg/devices/*.ethos-u-0.0.*",
	.unmeasurable = "Linux cannot reach the NPU, and the firmware of 2023 returns only the "
			"counts of a model's last NPU operator, without saying so",
};
