/* SPDX-License-Identifier: MIT */
/* Command-line values of the guest programs. */
#ifndef GUEST_NPU_ARGUMENTS_H
#define GUEST_NPU_ARGUMENTS_H

#include <stdbool.h>
#include <stdint.h>

#define NPU_EXIT_USAGE 2

/* 250us, 1.5ms, 2s; only 0 needs no unit. */
bool npu_parse_time(const char *text, uint64_t *ns);

/* These exit with a message if @text is wrong. */
uint64_t npu_time_argument(const char *text);
uint64_t npu_number_argument(const char *text, uint64_t max);
/* 0, 1, ethosu_0 or ethosu_1, which the board must have */
unsigned int npu_device_argument(const char *text);

#endif /* GUEST_NPU_ARGUMENTS_H */
