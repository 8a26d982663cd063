/* SPDX-License-Identifier: MIT */
/* The events that a profile draws on, and what each product calls them. */
#ifndef PROFILE_ROLES_H
#define PROFILE_ROLES_H

#include <stddef.h>

#define NUM_PORTS 2

/* The order is that of the passes, so that a short recording gets the most useful. */
enum role {
	ROLE_ACTIVE,
	ROLE_READ_BEATS, /* one for each port, like the others that are followed by a gap */
	ROLE_MAC_ACTIVE = ROLE_READ_BEATS + NUM_PORTS,
	ROLE_WRITE_BEATS,
	ROLE_OUTPUT_ACTIVE = ROLE_WRITE_BEATS + NUM_PORTS,
	ROLE_READ_STALLS,
	ROLE_DECODER_ACTIVE = ROLE_READ_STALLS + NUM_PORTS,
	ROLE_WAIT_WEIGHTS,
	ROLE_WAIT_INPUT,
	ROLE_WAIT_ACCUMULATOR,
	ROLE_WRITE_STALLS,
	ROLE_WAIT_WRITE = ROLE_WRITE_STALLS + NUM_PORTS,
	ROLE_READ_LIMIT,
	NUM_ROLES = ROLE_READ_LIMIT + NUM_PORTS,
};

const char *role_event(enum role role, const char *product);
/* The event list that `record` and `profile` use by default. Free it. */
char *role_event_list(const char *product, const char *owner);

const char *port_name(unsigned int port, const char *product);
/* On U85 a port's events add up several physical ports. */
unsigned int port_lanes(unsigned int port, const char *product, unsigned int macs_per_cycle);

#endif /* PROFILE_ROLES_H */
