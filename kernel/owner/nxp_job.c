// SPDX-License-Identifier: GPL-2.0-only
/* One request to NXP's firmware: the events that we add to it, and the counts in its reply. */

#include <linux/string.h>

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
			job->displaced |= BIT(slot);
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
	job->is_operator = type == NXP_TYPE_OPERATOR;
	if (!request->count_cycles && !(job->is_operator && request->nr_outputs &&
					request->outputs[0].size >= NXP_TRACE_RECORD_BYTES)) {
		request->count_cycles = 1;
		job->lent |= BIT(NXP_CYCLES);
	}
	job->counts_cycles = request->count_cycles;
	memcpy(job->sent, request->events, sizeof(job->sent));
	job->measured = true;
}

/* Fills in @counts by slot. Returns false if the firmware has counted other events. */
bool ethosu_nxp_job_take_counts(const struct ethosu_nxp_job *job,
				const struct ethosu_nxp_reply *reply,
				struct ethosu_job_counts *counts)
{
	bool as_asked = !memcmp(reply->events, job->sent, sizeof(job->sent));

	for (int slot = 0; as_asked && slot < NXP_COUNTERS; slot++) {
		counts->config[slot] = job->config[slot];
		counts->counts[slot] = job->config[slot] ? reply->counts[job->counter[slot]] : 0;
	}
	counts->cycles = job->counts_cycles ? reply->cycles : 0;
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
