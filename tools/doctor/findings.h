/* SPDX-License-Identifier: MIT */
/* Writes doctor's findings, in lines that fit a serial console and a bug report. */
#ifndef TOOLS_DOCTOR_FINDINGS_H
#define TOOLS_DOCTOR_FINDINGS_H

#include <stdbool.h>
#include <stdio.h>

#include "cli/message.h"

enum verdict {
	VERDICT_OK,
	VERDICT_INFO,
	VERDICT_WARN, /* measuring works, with a limit */
	VERDICT_FAIL,
	NUM_VERDICTS,
};

struct doctor {
	FILE *out;
	bool goes_to_stdout; /* once it is whole */
	bool is_unusable; /* a job would hang or do harm, so none may be started */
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

#endif /* TOOLS_DOCTOR_FINDINGS_H */
