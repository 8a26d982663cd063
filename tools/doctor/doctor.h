/* SPDX-License-Identifier: MIT */
/* What the parts of "ethosu-mon doctor" share. */
#ifndef TOOLS_DOCTOR_DOCTOR_H
#define TOOLS_DOCTOR_DOCTOR_H

#include <ethosu-mon.h>

#include "board.h"
#include "cli/options.h"
#include "findings.h"

/* The kernel, the module and this user's privilege. */
void doctor_check_system(struct doctor *doctor, const struct board *board);
bool doctor_module_is_loaded(void);
/* The module is not there, but the driver can count in its place. */
bool doctor_lacks_only_module(const struct board *board);
/* Why it is not loaded, and how to get it. It is @optional if there is a way without it. */
void doctor_check_module(struct doctor *doctor, const char *release, bool optional);
/* The device tree's NPUs and their inference drivers, with or without the module. */
void doctor_check_nodes(struct doctor *doctor, const struct board *board);
/* Returns true if its counters can be used. */
bool doctor_check_npu(struct doctor *doctor, const struct board *board,
		      const struct ethosu_mon_npu *npu, const struct options *options);
/* Whether this user can run a model on each NPU. @without is the verdict if not. */
void doctor_check_device_nodes(struct doctor *doctor, const struct board *board,
			       enum verdict without);
/* Runs the model or COMMAND, and reports on it. Returns an exit code. */
int doctor_self_check(struct doctor *doctor, const struct options *options);

#endif /* TOOLS_DOCTOR_DOCTOR_H */
