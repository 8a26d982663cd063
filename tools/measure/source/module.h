/* SPDX-License-Identifier: MIT */
/* Records from the ethosu_pmu module. */
#ifndef TOOLS_MEASURE_SOURCE_MODULE_H
#define TOOLS_MEASURE_SOURCE_MODULE_H

#include "source.h"

/* It takes over @monitor. @npu must outlive it. */
struct source *module_source_new(const struct ethosu_mon_npu *npu,
				 struct ethosu_mon_monitor *monitor);

#endif /* TOOLS_MEASURE_SOURCE_MODULE_H */
