// SPDX-License-Identifier: MIT
#include "roles.h"

#include <stdbool.h>

#include "array.h"

#define BOTH(name) { name, name }
#define PORTS(suffix)                         \
	{ "axi0_" suffix, "sram_" suffix },   \
	{                                     \
		"axi1_" suffix, "ext_" suffix \
	}

/* On U55 and U65, and on U85. */
static const char *const events[NUM_ROLES][2] = {
	[ROLE_ACTIVE] = BOTH("npu_active"),
	[ROLE_READ_BEATS] = PORTS("rd_data_beat_received"),
	[ROLE_MAC_ACTIVE] = BOTH("mac_active"),
	[ROLE_WRITE_BEATS] = PORTS("wr_data_beat_written"),
	[ROLE_OUTPUT_ACTIVE] = BOTH("ao_active"),
	[ROLE_READ_STALLS] = PORTS("rd_tran_req_stalled"),
	[ROLE_DECODER_ACTIVE] = BOTH("wd_active"),
	[ROLE_WAIT_WEIGHTS] = { "mac_stalled_by_wd", "mac_stalled_by_w" },
	[ROLE_WAIT_INPUT] = BOTH("mac_stalled_by_ib"),
	[ROLE_WAIT_ACCUMULATOR] = BOTH("mac_stalled_by_acc"),
	[ROLE_WRITE_STALLS] = PORTS("wr_data_beat_stalled"),
	[ROLE_WAIT_WRITE] = BOTH("ao_stalled_by_ob"),
	[ROLE_READ_LIMIT] = PORTS("rd_stall_limit"),
};

static bool is_u85(const char *product)
{
	return !strcmp(product, "u85");
}

const char *role_event(enum role role, const char *product)
{
	return events[role][is_u85(product)];
}

char *role_event_list(const char *product, unsigned int count)
{
	char list[NUM_ROLES * 32] = "", *end = list;

	for (unsigned int role = 0; role < count; role++)
		end = stpcpy(stpcpy(end, role ? "," : ""), role_event(role, product));
	return strdup(list);
}

const char *port_name(unsigned int port, const char *product)
{
	static const char *const names[NUM_PORTS][2] = { { "axi0", "sram" }, { "axi1", "ext" } };

	return names[port][is_u85(product)];
}

unsigned int port_lanes(unsigned int port, const char *product, unsigned int macs_per_cycle)
{
	if (!is_u85(product))
		return 1;
	if (port == 0)
		return macs_per_cycle >= 2048 ? 4 : 2;
	return macs_per_cycle >= 1024 ? 2 : 1;
}
