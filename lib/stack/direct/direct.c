// SPDX-License-Identifier: MIT
#include "stack/stack.h"

const struct stack ethosu_direct_stack = {
	.id = STACK_DIRECT,
	.name = "Arm's direct driver",
	.owner = "direct",
	.compatibles = (const char *const[]){ "arm,ethosu-direct", NULL },
	.how_to_get_driver = "load Arm's direct-drive driver",
	.how_to_get_exact_boundaries = "leave 1 ms between jobs, so that each is seen alone",
	.how_to_recover = "end the program whose job it is, and the driver resets the NPU",
};
