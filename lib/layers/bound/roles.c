// SPDX-License-Identifier: MIT
#include "roles.h"

#include "array.h"
#include "pmu/ports.h"

#define PORTS(suffix) "axi0_" suffix, "axi1_" suffix

static const char *const events[NUM_ROLES] = {
	[ROLE_ACTIVE] = "npu_active",
	[ROLE_MAC_ACTIVE] = "mac_active",
	[ROLE_WAIT_WEIGHTS] = "mac_stalled_by_wd",
	[ROLE_WAIT_INPUT] = "mac_stalled_by_ib",
	[ROLE_OUTPUT_ACTIVE] = "ao_active",
	[ROLE_DECODER_ACTIVE] = "wd_active",
	[ROLE_READ_BEATS] = PORTS("rd_data_beat_received"),
	[ROLE_WRITE_BEATS] = PORTS("wr_data_beat_written"),
};

const char *role_event(enum role role, const char *product)
{
	return ethosu_event_name_on(product, events[role]);
}

char *role_events_from(const char *product, enum role first)
{
	char list[NUM_ROLES * 32], *end = stpcpy(list, role_event(ROLE_ACTIVE, product));

	for (unsigned int role = MAX(first, ROLE_ACTIVE + 1); role < NUM_ROLES; role++)
		end = stpcpy(stpcpy(end, ","), role_event(role, product));
	return strdup(list);
}

unsigned int port_lanes(unsigned int port, const char *product, unsigned int macs_per_cycle)
{
	if (strcmp(product, "u85") != 0)
		return 1;
	if (port == 0)
		return macs_per_cycle >= 2048 ? 4 : 2;
	return macs_per_cycle >= 1024 ? 2 : 1;
}
