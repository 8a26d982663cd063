/* SPDX-License-Identifier: MIT */
/* What the parts of "ethosu-mon doctor" share. */
#ifndef TOOLS_DOCTOR_DOCTOR_H
#define TOOLS_DOCTOR_DOCTOR_H

#include <ethosu-mon.h>

#include "common/message.h"
#include "common/options.h"

enum verdict {
	VERDICT_OK,
	VERDICT_INFO,
	VERDICT_WARN, /* measuring works, with a limit */
	VERDICT_FAIL,
	NUM_VERDICTS,
};

struct doctor {
	FILE *out;
	unsigned int verdicts[NUM_VERDICTS];
};

void doctor_heading(struct doctor *doctor, const char *title);
void doctor_say(struct doctor *doctor, enum verdict verdict, const char *topic, const char *format,
		...) PRINTF_LIKE(4);
/* What to do about the finding before it. */
void doctor_advise(struct doctor *doctor, const char *format, ...) PRINTF_LIKE(2);

/* The start of a file, with its last newline removed and NULs made spaces. "" if unreadable. */
struct file_text {
	char text[256];
};

struct file_text doctor_read(const char *folder, const char *name);

/* The kernel, the module and this user's privilege. Returns true if the module is loaded. */
bool doctor_check_system(struct doctor *doctor);
/* The device tree's NPUs and their owners, with or without the module. */
void doctor_check_nodes(struct doctor *doctor, bool module_loaded);
/* Returns true if its counters can be used. */
bool doctor_check_npu(struct doctor *doctor, const struct ethosu_mon_npu *npu,
		      const struct options *options);
/* Runs the model or COMMAND, and reports on it. Returns an exit code. */
int doctor_self_check(struct doctor *doctor, const struct options *options);

#endif /* TOOLS_DOCTOR_DOCTOR_H */
