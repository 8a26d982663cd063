/* SPDX-License-Identifier: MIT */
/* The events that a profile draws on, and what each product calls them. */
#ifndef LIB_LAYERS_BOUND_ROLES_H
#define LIB_LAYERS_BOUND_ROLES_H

#include "estimate.h"

#define NUM_PORTS 2

/*
 * The most telling come first. The first four fit in the counters of every NPU, and
 * name the bound of most convolutions. The beats have one role for each port.
 */
enum role {
	ROLE_ACTIVE,
	ROLE_MAC_ACTIVE,
	ROLE_WAIT_WEIGHTS,
	ROLE_WAIT_INPUT,
	ROLE_OUTPUT_ACTIVE,
	ROLE_DECODER_ACTIVE,
	ROLE_READ_BEATS,
	ROLE_WRITE_BEATS = ROLE_READ_BEATS + NUM_PORTS,
	NUM_ROLES = ROLE_WRITE_BEATS + NUM_PORTS,
};

/* What was counted while an operation, a layer or a frame ran. */
struct role_counts {
	struct estimate cycles;
	struct estimate of[NUM_ROLES];
};

const char *role_event(enum role role, const char *product);
/* npu_active, and the events of all roles from @first on. Free it. NULL if memory has run out. */
char *role_events_from(const char *product, enum role first);

/* On U85 a port's events add up several physical ports. */
unsigned int port_lanes(unsigned int port, const char *product, unsigned int macs_per_cycle);

#endif /* LIB_LAYERS_BOUND_ROLES_H */
