/* SPDX-License-Identifier: MIT */
/* What a profile measured, for the steps that judge it. A value is NAN if it was not counted. */
#ifndef LIB_LAYERS_COUNTS_H
#define LIB_LAYERS_COUNTS_H

#include "profile.h"

static inline struct estimate role_estimate(const struct profile *profile, const struct cost *cost,
					    enum role role)
{
	int event = profile->role_events[role];

	return event < 0 || !cost->counts ? (struct estimate){ NAN, 0 } : cost->counts[event];
}

static inline struct role_counts role_counts_of(const struct profile *profile,
						const struct cost *cost)
{
	struct role_counts counts = { .cycles = cost->cycles };

	for (enum role role = 0; role < NUM_ROLES; role++)
		counts.of[role] = role_estimate(profile, cost, role);
	return counts;
}

/* What a port read or wrote while the cost's operations ran. */
static inline double moved_bytes(const struct profile *profile, const struct cost *cost,
				 enum role beats, unsigned int port)
{
	return role_estimate(profile, cost, beats + port).value *
	       profile->recording.source.bytes_per_beat;
}

/* A port reads and writes at the same time, so the larger of the two sets its pace. */
static inline double busier_way_bytes(const struct profile *profile, const struct cost *cost,
				      unsigned int port)
{
	return fmax(moved_bytes(profile, cost, ROLE_READ_BEATS, port),
		    moved_bytes(profile, cost, ROLE_WRITE_BEATS, port));
}

/* The share of a frame's latency. NAN if no application ran the model, so there is no real frame. */
static inline double application_share(const struct profile *profile, enum frame_time time)
{
	if (profile->section->workload != WORKLOAD_APPLICATION)
		return NAN;
	return section_steady_share(profile->section, time);
}

#endif /* LIB_LAYERS_COUNTS_H */
