// SPDX-License-Identifier: GPL-2.0-only
/* What each product can count, and which events fit together. */

#include "ethosu_pmu.h"

#define FAMILY_U65	BIT(0)	/* and U55 */
#define FAMILY_U85	BIT(1)

#define FILTER_TERMS	(ETHOSU_PMU_CONFIG_AXI_CHANNEL | ETHOSU_PMU_CONFIG_AXI_PORT | \
			 ETHOSU_PMU_CONFIG_AXI_FILTER)
#define U65_TERMS	(ETHOSU_PMU_CONFIG_EVENT | FILTER_TERMS)
/* U85 chooses between two groups of ports, not four limit counters. */
#define U85_TERMS	((U65_TERMS & ~BIT(21)) | ETHOSU_PMU_CONFIG_EXCLUDE_PORTS)
#define WRITE_CHANNELS	GENMASK(9, 8)

/* By CONFIG's product field. */
static const struct ethosu_product products[] = {
	{
		.name = "u55", .family = FAMILY_U65, .counters = 4, .bytes_per_beat = 8,
		.terms = U65_TERMS, .channels = GENMASK(4, 0) | WRITE_CHANNELS,
		.max_per_cycle = 1,
	}, {
		/* Whether a U65-512 sums its two cores is not known. */
		.name = "u65", .family = FAMILY_U65, .counters = 4, .bytes_per_beat = 16,
		.terms = U65_TERMS, .channels = GENMASK(4, 0) | WRITE_CHANNELS,
		.max_per_cycle = 2,
	}, {
		.name = "u85", .family = FAMILY_U85, .counters = 8, .bytes_per_beat = 16,
		.terms = U85_TERMS, .channels = GENMASK(6, 0) | WRITE_CHANNELS,
		.max_per_cycle = 4, .pmu_offset = 0x1000,
	},
};

#define ETHOSU_EVENT(_name, _code, _u65, _u85, _kind, ...)				\
	{										\
		.name = #_name, .code = (_code), .kind = ETHOSU_KIND_##_kind,		\
		.families = ((_u65) < 0 ? 0 : FAMILY_U65) | ((_u85) < 0 ? 0 : FAMILY_U85), \
	},

const struct ethosu_event ethosu_events[] = {
#include "ethosu_pmu_events.h"
};

const unsigned int ethosu_nr_events = ARRAY_SIZE(ethosu_events);

const struct ethosu_product *ethosu_product_from_config(u32 config)
{
	unsigned int index = FIELD_GET(NPU_CONFIG_PRODUCT, config);

	return index < ARRAY_SIZE(products) ? &products[index] : NULL;
}

static const struct ethosu_event *find_event(const struct ethosu_product *product, u32 config)
{
	u32 code = FIELD_GET(ETHOSU_PMU_CONFIG_EVENT, config);

	for (unsigned int i = 0; i < ethosu_nr_events; i++)
		if (ethosu_events[i].code == code && (ethosu_events[i].families & product->family))
			return &ethosu_events[i];
	return NULL;
}

/* A term that the event would ignore is refused: the count would not be what was asked for. */
bool ethosu_config_valid(const struct ethosu_product *product, u64 config)
{
	const struct ethosu_event *event = find_event(product, config);

	if (config == ETHOSU_PMU_EVENT_GAPS || config == ETHOSU_PMU_EVENT_SAMPLER)
		return true;
	if (!event || (config & ~(u64)product->terms) ||
	    !(product->channels & BIT(FIELD_GET(ETHOSU_PMU_CONFIG_AXI_CHANNEL, config))))
		return false;

	switch (event->kind) {
	case ETHOSU_KIND_LATENCY:
		return true;
	case ETHOSU_KIND_PORT:
		return (config & ETHOSU_PMU_CONFIG_AXI_FILTER) || !(config & FILTER_TERMS);
	case ETHOSU_KIND_PORT_IDLE:
		return !(config & FILTER_TERMS);
	default:
		return config == event->code;
	}
}

bool ethosu_config_counts_idle(const struct ethosu_product *product, u32 config)
{
	u8 kind = find_event(product, config)->kind;

	return kind == ETHOSU_KIND_IDLE || kind == ETHOSU_KIND_PORT_IDLE;
}

/* The terms of the NPU's one filter that an event depends on. */
static u32 filter_terms(const struct ethosu_product *product, u32 config)
{
	switch (find_event(product, config)->kind) {
	case ETHOSU_KIND_LATENCY:
		return ETHOSU_PMU_CONFIG_AXI_CHANNEL | ETHOSU_PMU_CONFIG_AXI_PORT;
	case ETHOSU_KIND_PORT:
		return config & ETHOSU_PMU_CONFIG_AXI_FILTER ? FILTER_TERMS :
							       ETHOSU_PMU_CONFIG_AXI_FILTER;
	default:
		return 0;
	}
}

static bool filter_fits(const struct ethosu_product *product, const struct ethosu_demand *demand,
			u32 config)
{
	u32 terms = filter_terms(product, config);

	for (int i = 0; i < product->counters; i++) {
		u32 other = demand->config[i];

		if (other && ((other ^ config) & terms) &&
		    ((other ^ config) & terms & filter_terms(product, other)))
			return false;
	}
	return true;
}

static bool needs_counter(u32 config)
{
	return config != EVENT_CYCLE && config != ETHOSU_PMU_EVENT_GAPS &&
	       config != ETHOSU_PMU_EVENT_SAMPLER;
}

/* Returns false, and changes nothing, if the event does not fit. */
bool ethosu_demand_add(struct ethosu_npu *npu, struct ethosu_demand *demand, u32 config)
{
	int i;

	if (!needs_counter(config))
		return true;

	i = ethosu_counters_find(demand->config, config);
	if (i < 0) {
		i = ethosu_counters_find(demand->config, 0);
		if (i < 0 || i >= npu->usable_counters ||
		    !filter_fits(npu->product, demand, config))
			return false;
		demand->config[i] = config;
	}
	demand->users[i]++;
	return true;
}

void ethosu_demand_remove(struct ethosu_demand *demand, u32 config)
{
	int i = ethosu_counters_find(demand->config, config);

	if (i >= 0 && !--demand->users[i])
		demand->config[i] = 0;
}

/* The value of PMCAXI_CHAN that serves every event. */
u32 ethosu_demand_channel(struct ethosu_npu *npu, const struct ethosu_demand *demand)
{
	u32 terms = 0;

	for (int i = 0; i < npu->usable_counters; i++)
		if (demand->config[i] & FILTER_TERMS)
			terms |= demand->config[i] & filter_terms(npu->product, demand->config[i]);

	return FIELD_PREP(PMCAXI_CHAN_CHANNEL, FIELD_GET(ETHOSU_PMU_CONFIG_AXI_CHANNEL, terms)) |
	       FIELD_PREP(PMCAXI_CHAN_PORT, FIELD_GET(ETHOSU_PMU_CONFIG_AXI_PORT, terms)) |
	       FIELD_PREP(PMCAXI_CHAN_FILTER, FIELD_GET(ETHOSU_PMU_CONFIG_AXI_FILTER, terms));
}
