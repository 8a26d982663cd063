// SPDX-License-Identifier: GPL-2.0-only
/* One request to NXP's firmware: the events that we add to it, and the counts in its reply. */

#include <linux/string.h>

#include "../events.h"
#include "nxp_job.h"

/* An event that the application counts too shares its counter. */
static void ethosu_nxp_job_add_slot(struct ethosu_nxp_job *job, const struct ethosu_slots *slots,
				    struct ethosu_nxp_request *request, unsigned int slot)
{
	u8 ordinal = slots->event[slot]->ordinal[ETHOSU_FAMILY_U65];
	u8 *place = memchr(request->events, ordinal, NXP_COUNTERS);

	if (!place) {
		place = memchr(request->events, 0, NXP_COUNTERS);
		if (!place) {
			job->displaced = true;
			return;
		}
		*place = ordinal;
		job->lent |= BIT(place - request->events);
	}
	job->config[slot] = slots->config[slot];
	job->counter[slot] = place - request->events;
}

void ethosu_nxp_job_add_events(struct ethosu_nxp_job *job, const struct ethosu_slots *slots,
			       struct ethosu_nxp_request *request, u32 type)
{
	int active = ethosu_slots_find(slots, EVENT_NPU_ACTIVE);
	u32 others = slots->used;

	/* Most figures rest on this one. */
	if (active >= 0) {
		ethosu_nxp_job_add_slot(job, slots, request, active);
		others &= ~BIT(active);
	}
	ethosu_for_each_slot(slot, others)
		ethosu_nxp_job_add_slot(job, slots, request, slot);

	/* An operator's output is the firmware's trace, where the application would see cycles. */
	if (!request->count_cycles && !(type == NXP_TYPE_OPERATOR && request->nr_outputs &&
					request->outputs[0].size >= NXP_TRACE_RECORD_BYTES)) {
		request->count_cycles = 1;
		job->lent |= BIT(NXP_CYCLES);
	}
	job->counts_cycles = request->count_cycles;
	memcpy(job->sent, request->events, sizeof(job->sent));
	job->measured = true;
}

/* Lists the events that count this job, and returns how many there are, even past @room. */
unsigned int ethosu_nxp_job_list_events(struct ethosu_nxp_job *job, struct ethosu_npu *npu,
					unsigned int room)
{
	struct perf_event *event;
	unsigned int count = 0;

	ethosu_for_each_event(event, npu) {
		if (!(event->hw.flags & ETHOSU_EVENT_COUNTING) ||
		    !(ethosu_event_needs_slot(event) || event->attr.config == EVENT_CYCLE))
			continue;
		if (count < room)
			job->events[count] = event;
		count++;
	}
	return count;
}

static void ethosu_nxp_job_credit_events(const struct ethosu_nxp_job *job, const u64 *counts)
{
	for (unsigned int i = 0; i < job->nr_events; i++) {
		struct perf_event *event = job->events[i];

		if (event && event->attr.config == EVENT_CYCLE)
			local64_add(counts[NXP_CYCLES], &event->count);
		for (int slot = 0; event && slot < NXP_COUNTERS; slot++)
			if (job->config[slot] == event->attr.config)
				local64_add(counts[slot], &event->count);
	}
}

/*
 * Fills in @counts by slot, and adds them to the job's events. Returns false if the
 * firmware has counted other events than it was asked for.
 */
bool ethosu_nxp_job_take_counts(const struct ethosu_nxp_job *job,
				const struct ethosu_nxp_reply *reply, u64 counts[NXP_NR_COUNTS])
{
	bool as_asked = !job->measured || !memcmp(reply->events, job->sent, sizeof(job->sent));

	for (int slot = 0; slot < NXP_COUNTERS; slot++)
		counts[slot] = as_asked && job->config[slot] ?
			       reply->counts[job->counter[slot]] : 0;
	counts[NXP_CYCLES] = job->counts_cycles ? reply->cycles : 0;
	ethosu_nxp_job_credit_events(job, counts);
	return as_asked;
}

/* The events too: NXP's driver keeps those of a reply, and sends them with the next run. */
void ethosu_nxp_job_hide_counts(const struct ethosu_nxp_job *job, struct ethosu_nxp_reply *reply)
{
	ethosu_for_each_slot(counter, job->lent & ~BIT(NXP_CYCLES)) {
		reply->events[counter] = 0;
		reply->counts[counter] = 0;
	}
	if (job->lent & BIT(NXP_CYCLES)) {
		reply->count_cycles = 0;
		reply->cycles = 0;
	}
}
