/* SPDX-License-Identifier: MIT */
/* The events that a profile draws on, and what each product calls them. */
#ifndef LIB_LAYERS_BOUND_ROLES_H
#define LIB_LAYERS_BOUND_ROLES_H

#include <stddef.h>

#define NUM_PORTS 2

/* In the order of their turns. A role that the next skips past has one event for each port. */
enum role {
	ROLE_READ_BEATS,
	ROLE_WRITE_BEATS = ROLE_READ_BEATS + NUM_PORTS,
	ROLE_ACTIVE = ROLE_WRITE_BEATS + NUM_PORTS,
	ROLE_MAC_ACTIVE,
	ROLE_OUTPUT_ACTIVE,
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
/* A list of the events of the first @count roles. Free it. NULL if memory has run out. */
char *role_event_list(const char *product, unsigned int count);

/* On U85 a port's events add up several physical ports. */
unsigned int port_lanes(unsigned int port, const char *product, unsigned int macs_per_cycle);

#endif /* LIB_LAYERS_BOUND_ROLES_H */
