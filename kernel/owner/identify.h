/* SPDX-License-Identifier: GPL-2.0-only */
/* Helpers for an owner's identify operation. */
#ifndef ETHOSU_PMU_OWNER_IDENTIFY_H
#define ETHOSU_PMU_OWNER_IDENTIFY_H

#include "../npu.h"

int ethosu_identify_refuse(struct ethosu_npu *npu, const char *why);
int ethosu_identify_map(struct ethosu_npu *npu, phys_addr_t base, resource_size_t size);
void ethosu_identify_set_product(struct ethosu_npu *npu, u32 config);
int ethosu_identify_by_node(struct ethosu_npu *npu, bool (*is_powered)(struct ethosu_npu *npu));

#endif /* ETHOSU_PMU_OWNER_IDENTIFY_H */
