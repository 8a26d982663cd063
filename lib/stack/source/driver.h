/* SPDX-License-Identifier: MIT */
/* Records from the inference driver's own counts. It counts a job only if that job's request asks. */
#ifndef LIB_STACK_SOURCE_DRIVER_H
#define LIB_STACK_SOURCE_DRIVER_H

#include "source.h"

/*
 * @number names the NPU. With @layers, samples come from the driver's trace, if it can write one.
 * @module is the same NPU, or NULL if the module is not loaded.
 */
int driver_source_open(const struct stack_node *node, size_t number, bool layers,
		       const struct ethosu_mon_npu *module, struct source **source,
		       struct ethosu_mon_error *error);

#endif /* LIB_STACK_SOURCE_DRIVER_H */
