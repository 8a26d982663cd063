/* SPDX-License-Identifier: GPL-2.0-only */
/* What each product can count. */
#ifndef ETHOSU_PMU_PRODUCTS_H
#define ETHOSU_PMU_PRODUCTS_H

#include "npu.h"
#include "uapi/ethosu_pmu.h"

#define ETHOSU_FILTER_TERMS	(ETHOSU_PMU_CONFIG_AXI_CHANNEL | ETHOSU_PMU_CONFIG_AXI_PORT | \
				 ETHOSU_PMU_CONFIG_AXI_FILTER)

enum ethosu_event_kind {
	ETHOSU_KIND_CORE,
	ETHOSU_KIND_IDLE,	/* also counts between jobs */
	ETHOSU_KIND_PORT,	/* can be filtered by channel */
	ETHOSU_KIND_PORT_IDLE,
	ETHOSU_KIND_LATENCY,	/* always filtered by channel */
};

enum ethosu_family {
	ETHOSU_FAMILY_U65,	/* and U55 */
	ETHOSU_FAMILY_U85,
	ETHOSU_NR_FAMILIES
};

struct ethosu_event {
	const char *name;
	u16 code;
	u8 kind;
	/* Its place in Arm's enum, by which firmware knows it; -1 if the family lacks it. */
	s16 ordinal[ETHOSU_NR_FAMILIES];
};

struct ethosu_product {
	const char *name;
	u32 pmu_offset;
	u32 terms;		/* the config bits that it has */
	u16 channels;		/* the values that axi_channel may take */
	u8 family;
	u8 counters;
	u8 bytes_per_beat;
	u8 max_per_cycle;	/* the most that any event counts in one cycle */
};

extern const struct ethosu_event ethosu_event_table[];
extern const unsigned int ethosu_event_table_size;

const struct ethosu_product *ethosu_product_from_config(u32 config);
const struct ethosu_event *ethosu_product_find_event(const struct ethosu_product *product,
						     u32 config);
int ethosu_board_check_config(const struct ethosu_board *board, u64 config);

static inline bool ethosu_event_counts_idle(const struct ethosu_event *event)
{
	return event->kind == ETHOSU_KIND_IDLE || event->kind == ETHOSU_KIND_PORT_IDLE;
}

#endif /* ETHOSU_PMU_PRODUCTS_H */
