// SPDX-License-Identifier: GPL-2.0-only
/* Which events fit together. */

#include <linux/bitfield.h>

#include "compat.h"
#include "slots.h"

int ethosu_slots_find(const struct ethosu_slots *slots, u32 config)
{
	ethosu_for_each_slot(slot, slots->used)
		if (slots->config[slot] == config)
			return slot;
	return -ENOENT;
}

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

static void ethosu_slots_add_filter(struct ethosu_slots *slots, unsigned int slot)
{
	u32 terms = ethosu_filter_terms(slots->event[slot], slots->config[slot]);

	slots->filter_terms |= terms;
	slots->filter |= slots->config[slot] & terms;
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
	if (!ethosu_event_counts_idle(event))
		slots->job_only |= BIT(slot);
	ethosu_slots_add_filter(slots, slot);
	return slot;
}

/* Returns the event's slot, or -ENOSPC having changed nothing. */
__flatten int ethosu_slots_add(struct ethosu_slots *slots, const struct ethosu_board *board,
			       const struct ethosu_event *event, u32 config)
{
	int slot = ethosu_slots_find(slots, config);

	if (slot >= 0)
		return slot;
	if ((config ^ slots->filter) & slots->filter_terms & ethosu_filter_terms(event, config))
		return -ENOSPC;
	return ethosu_slots_take(slots, board, event, config);
}

void ethosu_slots_clear(struct ethosu_slots *slots, unsigned int slot)
{
	slots->config[slot] = 0;
	slots->used &= ~BIT(slot);
	slots->job_only &= ~BIT(slot);

	slots->filter_terms = 0;
	slots->filter = 0;
	ethosu_for_each_slot(other, slots->used)
		ethosu_slots_add_filter(slots, other);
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

/* Returns the slots that differ. */
u32 ethosu_slots_differ(const struct ethosu_slots *a, const struct ethosu_slots *b)
{
	u32 differ = 0;

	ethosu_for_each_slot(slot, a->used | b->used)
		if (a->config[slot] != b->config[slot])
			differ |= BIT(slot);
	return differ;
}

/* The value of PMCAXI_CHAN that serves every event. */
u32 ethosu_slots_channel(const struct ethosu_slots *slots)
{
	u32 terms = slots->filter;

	return FIELD_PREP(PMCAXI_CHAN_CHANNEL, FIELD_GET(ETHOSU_PMU_CONFIG_AXI_CHANNEL, terms)) |
	       FIELD_PREP(PMCAXI_CHAN_PORT, FIELD_GET(ETHOSU_PMU_CONFIG_AXI_PORT, terms)) |
	       FIELD_PREP(PMCAXI_CHAN_FILTER, FIELD_GET(ETHOSU_PMU_CONFIG_AXI_FILTER, terms));
}
