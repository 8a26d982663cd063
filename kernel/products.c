// SPDX-License-Identifier: GPL-2.0-only
/* What each product can count. */

#include <linux/bitfield.h>

#include "products.h"

#define U65_TERMS	(ETHOSU_PMU_CONFIG_EVENT | ETHOSU_FILTER_TERMS)
/* U85 chooses between two groups of ports, not four limit counters. */
#define U85_TERMS	((U65_TERMS & ~BIT(21)) | ETHOSU_PMU_CONFIG_EXCLUDE_PORTS)
#define WRITE_CHANNELS	GENMASK(9, 8)

/* By CONFIG's product field. */
static const struct ethosu_product products[] = {
	{
		.name = "u55", .family = ETHOSU_FAMILY_U65, .counters = 4, .bytes_per_beat = 8,
		.terms = U65_TERMS, .channels = GENMASK(4, 0) | WRITE_CHANNELS,
		.max_per_cycle = 1,
	}, {
		/* Whether a U65-512 sums its two cores is not known. */
		.name = "u65", .family = ETHOSU_FAMILY_U65, .counters = 4, .bytes_per_beat = 16,
		.terms = U65_TERMS, .channels = GENMASK(4, 0) | WRITE_CHANNELS,
		.max_per_cycle = 2,
	}, {
		.name = "u85", .family = ETHOSU_FAMILY_U85, .counters = 8, .bytes_per_beat = 16,
		.terms = U85_TERMS, .channels = GENMASK(6, 0) | WRITE_CHANNELS,
		.max_per_cycle = 4, .pmu_offset = 0x1000,
	},
};

#define ETHOSU_EVENT(_name, _code, _u65, _u85, _kind, ...)				\
	{										\
		.name = #_name, .code = (_code), .kind = ETHOSU_KIND_##_kind,		\
		.ordinal = { _u65, _u85 },						\
	},

const struct ethosu_event ethosu_event_table[] = {
#include "ethosu_pmu_events.h"
};

const unsigned int ethosu_event_table_size = ARRAY_SIZE(ethosu_event_table);

const struct ethosu_product *ethosu_product_from_config(u32 config)
{
	unsigned int index = FIELD_GET(NPU_CONFIG_PRODUCT, config);

	return index < ARRAY_SIZE(products) ? &products[index] : NULL;
}

const struct ethosu_event *ethosu_product_find_event(const struct ethosu_product *product,
						     u32 config)
{
	u32 code = FIELD_GET(ETHOSU_PMU_CONFIG_EVENT, config);

	for (unsigned int i = 0; i < ethosu_event_table_size; i++) {
		const struct ethosu_event *event = &ethosu_event_table[i];

		if (event->code == code && event->ordinal[product->family] >= 0)
			return event;
	}
	return NULL;
}

/* A term that the event would ignore is refused: the count would not be what was asked for. */
static bool ethosu_terms_are_valid(const struct ethosu_product *product,
				   const struct ethosu_event *event, u64 config)
{
	if ((config & ~(u64)product->terms) ||
	    !(product->channels & BIT(FIELD_GET(ETHOSU_PMU_CONFIG_AXI_CHANNEL, config))))
		return false;

	switch (event->kind) {
	case ETHOSU_KIND_LATENCY:
		return true;
	case ETHOSU_KIND_PORT:
		return (config & ETHOSU_PMU_CONFIG_AXI_FILTER) || !(config & ETHOSU_FILTER_TERMS);
	case ETHOSU_KIND_PORT_IDLE:
		return !(config & ETHOSU_FILTER_TERMS);
	default:
		return config == event->code;
	}
}

/* Returns -EINVAL if it is no event, and -EOPNOTSUPP if this board can never count it. */
int ethosu_board_check_config(const struct ethosu_board *board, u64 config)
{
	const struct ethosu_event *event = ethosu_product_find_event(board->product, config);

	if (config == ETHOSU_PMU_EVENT_GAPS)
		return 0;
	if (config == ETHOSU_PMU_EVENT_JOBS)
		return board->counts_jobs ? 0 : -EOPNOTSUPP;
	if (config == ETHOSU_PMU_EVENT_BUSY_TIME)
		return board->times_jobs ? 0 : -EOPNOTSUPP;

	if (!event || !ethosu_terms_are_valid(board->product, event, config))
		return -EINVAL;
	if (((config & ETHOSU_FILTER_TERMS) || event->kind == ETHOSU_KIND_LATENCY) &&
	    !board->channel_filter)
		return -EOPNOTSUPP;
	/* "cycle" counts whenever the counters run, which may be only during jobs. */
	if (ethosu_event_counts_idle(event) && !board->idle_cycles && config != EVENT_CYCLE)
		return -EOPNOTSUPP;
	return 0;
}
