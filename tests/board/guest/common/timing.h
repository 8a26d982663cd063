/* SPDX-License-Identifier: MIT */
/* The --gap and --latency options of the programs that run models. */
#ifndef GUEST_TIMING_H
#define GUEST_TIMING_H

#include <stddef.h>
#include <stdint.h>

uint64_t timing_now_ns(void);
void timing_pause(uint64_t ns);
/* Sorts the times and prints their median and mean, if there are any. */
void timing_print_latency(uint64_t *times_ns, size_t count);

#endif /* GUEST_TIMING_H */
