/* SPDX-License-Identifier: MIT */
/*
 * Where a measurement's records come from: a monitor of the ethosu_pmu module, or
 * NXP's firmware. The operations behave as the monitor's calls of the same name.
 */
#ifndef TOOLS_MEASURE_SOURCE_SOURCE_H
#define TOOLS_MEASURE_SOURCE_SOURCE_H

#include <ethosu-mon.h>

#define NUM_RECORD_TYPES (ETHOSU_MON_RECORD_CHANGE + 1)

struct source_callback {
	ethosu_mon_callback function;
	void *data;
};

struct source {
	const struct source_ops *ops;
	const struct ethosu_mon_npu_info *info;
	const struct ethosu_mon_status *status;

	/* Set by configure. */
	const struct ethosu_mon_events *events;
	int fd; /* polls readable when process has work; or -1 */
	uint64_t due_ns; /* when process has work in any case; or 0 */
};

struct source_ops {
	int (*set_option)(struct source *source, enum ethosu_mon_option option, uint64_t value,
			  struct ethosu_mon_error *error);
	/* @callbacks has an entry for each type of record. */
	int (*configure)(struct source *source, const char *list,
			 const struct source_callback *callbacks, struct ethosu_mon_error *error);
	int (*process)(struct source *source, struct ethosu_mon_error *error);
	int (*release)(struct source *source, struct ethosu_mon_error *error);
	void (*free)(struct source *source);
};

#endif /* TOOLS_MEASURE_SOURCE_SOURCE_H */
