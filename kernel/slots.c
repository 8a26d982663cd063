// SPDX-License-Identifier: GPL-2.0-only
/* Which events fit together. */

#include <linux/bitfield.h>

#include "slots.h"

int ethosu_slots_find(const struct ethosu_slots *slots, u32 config)
{
	ethosu_for_each_slot(slot, slots->used)
		if (slots->config[slot] == config)
			return slot;
	return -ENOENT;
}

/* The terms of the NPU's one channel filter that an event depends on. */
static u32 ethosu_filter_terms(const struct ethosu_event *event, u32 config)
{
	switch (event->kind) {
	case ETHOSU_KIND_LATENCY:
		return ETHOSU_PMU_CONFIG_AXI_CHANNEL | ETHOSU_PMU_CONFIG_AXI_PORT;
	case ETHOSU_KIND_PORT:
		return config & ETHOSU_PMU_CONFIG_AXI_FILTER ? ETHOSU_FILTER_TERMS :
							       ETHOSU_PMU_CONFIG_AXI_FILTER;
	default:
		return 0;
	}
}

static bool ethosu_filter_fits(const struct ethosu_slots *slots, const struct ethosu_event *event,
			       u32 config)
{
	u32 terms = ethosu_filter_terms(event, config);

	ethosu_for_each_slot(slot, terms ? slots->used : 0) {
		u32 other = slots->config[slot];

		if ((other ^ config) & terms & ethosu_filter_terms(slots->event[slot], other))
			return false;
	}
	return true;
}

static int ethosu_slots_take(struct ethosu_slots *slots, const struct ethosu_board *board,
			     const struct ethosu_event *event, u32 config)
{
	u32 free = config == board->spare_event ? BIT(0) : board->slots & ~slots->used;
	unsigned int slot;

	if (!free)
		return -ENOSPC;

	/* An owner that shares the counters uses them from the first one up. */
	slot = board->spare_event ? __fls(free) : __ffs(free);
	slots->config[slot] = config;
	slots->event[slot] = event;
	slots->used |= BIT(slot);
	return slot;
}

/* Returns the event's slot, or -ENOSPC having changed nothing. */
int ethosu_slots_add(struct ethosu_slots *slots, const struct ethosu_board *board,
		     const struct ethosu_event *event, u32 config)
{
	int slot = ethosu_slots_find(slots, config);

	if (slot >= 0)
		return slot;
	if (!ethosu_filter_fits(slots, event, config))
		return -ENOSPC;
	return ethosu_slots_take(slots, board, event, config);
}

void ethosu_slots_clear(struct ethosu_slots *slots, unsigned int slot)
{
	slots->config[slot] = 0;
	slots->used &= ~BIT(slot);
}

/* Takes on the configs of @wanted, and moves none that stays. Returns the slots that changed. */
u32 ethosu_slots_follow(struct ethosu_slots *slots, const struct ethosu_board *board,
			const struct ethosu_slots *wanted)
{
	u32 changed = 0, missing = wanted->used;

	ethosu_for_each_slot(slot, slots->used) {
		int kept = ethosu_slots_find(wanted, slots->config[slot]);

		if (kept >= 0) {
			missing &= ~BIT(kept);
			continue;
		}
		ethosu_slots_clear(slots, slot);
		changed |= BIT(slot);
	}

	ethosu_for_each_slot(slot, missing) {
		int taken = ethosu_slots_take(slots, board, wanted->event[slot],
					      wanted->config[slot]);

		if (taken >= 0)
			changed |= BIT(taken);
	}
	return changed;
}

/* The slots whose counts stand still between jobs. */
u32 ethosu_slots_job_only(const struct ethosu_slots *slots)
{
	u32 job_only = 0;

	ethosu_for_each_slot(slot, slots->used)
		if (!ethosu_event_counts_idle(slots->event[slot]))
			job_only |= BIT(slot);
	return job_only;
}

/* The value of PMCAXI_CHAN that serves every event. Each sets only terms that it depends on. */
u32 ethosu_slots_channel(const struct ethosu_slots *slots)
{
	u32 terms = 0;

	ethosu_for_each_slot(slot, slots->used) {
		u32 config = slots->config[slot];

		if (config & ETHOSU_FILTER_TERMS)
			terms |= config & ethosu_filter_terms(slots->event[slot], config);
	}

	return FIELD_PREP(PMCAXI_CHAN_CHANNEL, FIELD_GET(ETHOSU_PMU_CONFIG_AXI_CHANNEL, terms)) |
	       FIELD_PREP(PMCAXI_CHAN_PORT, FIELD_GET(ETHOSU_PMU_CONFIG_AXI_PORT, terms)) |
	       FIELD_PREP(PMCAXI_CHAN_FILTER, FIELD_GET(ETHOSU_PMU_CONFIG_AXI_FILTER, terms));
}
