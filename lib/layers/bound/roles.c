// SPDX-License-Identifier: MIT
#include "roles.h"

#include "array.h"
#include "pmu/ports.h"

#define PORTS(suffix) "axi0_" suffix, "axi1_" suffix

static const char *const events[NUM_ROLES] = {
	[ROLE_ACTIVE] = "npu_active",
	[ROLE_READ_BEATS] = PORTS("rd_data_beat_received"),
	[ROLE_MAC_ACTIVE] = "mac_active",
	[ROLE_WRITE_BEATS] = PORTS("wr_data_beat_written"),
	[ROLE_OUTPUT_ACTIVE] = "ao_active",
	[ROLE_READ_STALLS] = PORTS("rd_tran_req_stalled"),
	[ROLE_DECODER_ACTIVE] = "wd_active",
	[ROLE_WAIT_WEIGHTS] = "mac_stalled_by_wd",
	[ROLE_WAIT_INPUT] = "mac_stalled_by_ib",
	[ROLE_WAIT_ACCUMULATOR] = "mac_stalled_by_acc",
	[ROLE_WRITE_STALLS] = PORTS("wr_data_beat_stalled"),
	[ROLE_WAIT_WRITE] = "ao_stalled_by_ob",
	[ROLE_READ_LIMIT] = PORTS("rd_stall_limit"),
};

const char *role_event(enum role role, const char *product)
{
	return ethosu_event_name_on(product, events[role]);
}

char *role_event_list(const char *product, unsigned int count)
{
	char list[NUM_ROLES * 32] = "", *end = list;

	for (unsigned int role = 0; role < count; role++)
		end = stpcpy(stpcpy(end, role ? "," : ""), role_event(role, product));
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
