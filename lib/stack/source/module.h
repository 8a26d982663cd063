/* SPDX-License-Identifier: MIT */
/* Records from the ethosu_pmu module. */
#ifndef LIB_STACK_SOURCE_MODULE_H
#define LIB_STACK_SOURCE_MODULE_H

#include "source.h"

/* It takes over @npu, even if it fails. */
int module_source_open(struct ethosu_mon_npu *npu, const struct stack_node *node,
		       const struct source_wishes *wishes, struct source **source,
		       struct ethosu_mon_error *error);

#endif /* LIB_STACK_SOURCE_MODULE_H */
