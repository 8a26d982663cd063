/* SPDX-License-Identifier: MIT */
/* The lines that NXP's programs print about the NPU. Any other text may stand before them. */
#ifndef LIB_STACK_NXP_LOG_LINES_H
#define LIB_STACK_NXP_LOG_LINES_H

#include <stdint.h>

enum log_line_kind {
	LOG_OTHER,
	LOG_COUNTS, /* a job's four counts, or a runner's cycles: there is no trace in those */
	LOG_CYCLES, /* a job's @cycles, which the delegate prints before that job's trace */
	LOG_PROFILING, /* the delegate starts, and has enable_profiling set to @index */
	LOG_HEADING, /* a trace follows */
	LOG_OVERFLOW, /* in place of a trace */
	LOG_RECORD,
	LOG_BROKEN_RECORD,
};

struct log_line {
	enum log_line_kind kind;
	uint64_t index, qread, status, cycles;
};

struct log_line log_line_parse(const char *text);

#endif /* LIB_STACK_NXP_LOG_LINES_H */
