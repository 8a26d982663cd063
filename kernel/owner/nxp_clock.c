// SPDX-License-Identifier: GPL-2.0-only
/*
 * The NPU's clock rate under NXP's firmware, which does not tell it.
 *
 * The firmware selects 1 GHz, and the BSP's low-power modes lower that. A reply gives only
 * the job's own cycles, and the messages take an unknown time. So a rate is too low if the
 * cycles would not fit between the request and the reply, and too high if they would leave
 * more time than messages take. Short jobs leave several rates possible.
 */

#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/time64.h>

#include "nxp_clock.h"

#define FASTEST_HZ		1000000000
#define SLOWEST_HZ		500000000
/* For an operator. A whole model also waits while the firmware prepares it. */
#define MOST_ROUND_TRIP_NS	NSEC_PER_MSEC
/* After this long without the longest job, shorter ones are looked at. */
#define FORGET_NS		NSEC_PER_SEC

static const u32 rates_hz[] = { FASTEST_HZ, 800000000, SLOWEST_HZ };
static const struct ethosu_nxp_rates any_rate = { SLOWEST_HZ, FASTEST_HZ };

void ethosu_nxp_clock_reset(struct ethosu_nxp_clock *clock)
{
	*clock = (struct ethosu_nxp_clock) { .fit = any_rate };
}

static struct ethosu_nxp_rates ethosu_nxp_rates_of(const struct ethosu_nxp_timing *job)
{
	struct ethosu_nxp_rates rates = { .least_hz = FASTEST_HZ };

	for (int i = 0; i < ARRAY_SIZE(rates_hz); i++) {
		u64 ns = mul_u64_u32_div(job->cycles, NSEC_PER_SEC, rates_hz[i]);

		if (job->sent_ns + ns > job->reply_ns)
			break;
		rates.least_hz = rates_hz[i];
		if (!rates.most_hz && job->begin_ns + ns + MOST_ROUND_TRIP_NS >= job->reply_ns)
			rates.most_hz = rates_hz[i];
	}

	/* A reply that is too late for every rate was held up, and rules none out. */
	if (!rates.most_hz || !job->is_operator)
		rates.most_hz = FASTEST_HZ;
	return rates;
}

void ethosu_nxp_clock_add(struct ethosu_nxp_clock *clock, const struct ethosu_nxp_timing *job)
{
	struct ethosu_nxp_rates *fit = &clock->fit;

	/* The longest jobs tell most. */
	if (2 * job->cycles < clock->longest_cycles &&
	    job->reply_ns - clock->longest_ns < FORGET_NS)
		return;
	clock->longest_cycles = job->cycles;
	clock->longest_ns = job->reply_ns;
	clock->recent[clock->jobs++ % NXP_CLOCK_JOBS] = ethosu_nxp_rates_of(job);

	/* Linux can only be late for a reply, which makes the clock seem slower. */
	*fit = (struct ethosu_nxp_rates) {};
	for (int i = 0; i < NXP_CLOCK_JOBS; i++) {
		const struct ethosu_nxp_rates *rates =
			clock->recent[i].most_hz ? &clock->recent[i] : &any_rate;

		fit->least_hz = max(fit->least_hz, rates->least_hz);
		fit->most_hz = max(fit->most_hz, rates->most_hz);
	}
}
