// SPDX-License-Identifier: MIT
#include "clock_gauge.h"

#include <string.h>
#include <sys/param.h>

#include "units.h"

/* Crystals differ, and NTP may be pulling Linux's clock. */
#define TOLERANCE 0.005

static double ns_between(uint64_t from_ns, uint64_t to_ns)
{
	return (double)(int64_t)(to_ns - from_ns);
}

/* @old may be @new itself. */
static bool fits_pair(double ns_per_cycle, const struct clock_reading *old,
		      const struct clock_reading *new)
{
	double outer_ns = (double)(new->last - old->first) * ns_per_cycle;
	double inner_ns = (double)(new->first - old->last) * ns_per_cycle;

	return outer_ns * (1 - TOLERANCE) <= ns_between(old->before_ns, new->after_ns) &&
	       (old == new ||
		inner_ns * (1 + TOLERANCE) >= ns_between(old->after_ns, new->before_ns));
}

static const struct clock_reading *newest(const struct clock_gauge *gauge)
{
	return &gauge->recent[(gauge->count - 1) % CLOCK_GAUGE_JOBS];
}

static bool fits(const struct clock_gauge *gauge, uint64_t hz)
{
	double ns_per_cycle = (double)NS_PER_S / (double)hz;

	for (size_t i = 0; i < MIN(gauge->count, CLOCK_GAUGE_JOBS); i++)
		if (!fits_pair(ns_per_cycle, &gauge->recent[i], newest(gauge)))
			return false;
	return true;
}

/* Returns whether any rate is left. */
static bool try_reading(struct clock_gauge *gauge, struct clock_reading reading)
{
	size_t num_left = 0;

	if (!gauge->count)
		memset(gauge->ruled_out, 0, sizeof(gauge->ruled_out));
	gauge->recent[gauge->count++ % CLOCK_GAUGE_JOBS] = reading;
	gauge->hz = 0;
	for (size_t i = 0; i < STACK_MAX_CLOCK_RATES; i++) {
		uint64_t hz = gauge->rates_hz[i];

		gauge->ruled_out[i] = gauge->ruled_out[i] || !hz || !fits(gauge, hz);
		if (!gauge->ruled_out[i])
			gauge->hz = num_left++ ? 0 : hz;
	}
	return num_left;
}

void clock_gauge_add(struct clock_gauge *gauge, struct clock_reading reading, bool restarted)
{
	if (restarted || (gauge->count && reading.first < newest(gauge)->last))
		gauge->count = 0;
	if (try_reading(gauge, reading))
		return;

	/* The rate has changed, so jobs from before would only mislead. */
	gauge->count = 0;
	try_reading(gauge, reading);
}
