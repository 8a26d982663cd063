/* SPDX-License-Identifier: MIT */
/* A cost's counts by their role. The value is NAN if the event was not counted. */
#ifndef LIB_ANALYSIS_COUNTS_H
#define LIB_ANALYSIS_COUNTS_H

#include "profile.h"

static inline struct estimate role_estimate(const struct profile *profile, const struct cost *cost,
					    enum role role)
{
	int event = profile->role_events[role];

	return event < 0 || !cost->counts ? (struct estimate){ NAN, 0 } : cost->counts[event];
}

/* What a port read or wrote while the cost's operations ran. */
static inline double moved_bytes(const struct profile *profile, const struct cost *cost,
				 enum role beats, unsigned int port)
{
	return role_estimate(profile, cost, beats + port).value *
	       profile->recording.source.bytes_per_beat;
}

#endif /* LIB_ANALYSIS_COUNTS_H */
