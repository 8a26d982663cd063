/* SPDX-License-Identifier: MIT */
/* Who may be holding the counters. The kernel does not say which PMU a descriptor is for. */
#ifndef LIB_PMU_HOLDERS_H
#define LIB_PMU_HOLDERS_H

#include <stddef.h>

/* Lists the other processes that have perf events open, as "perf (pid 7), top (pid 9)", or "". */
void ethosu_list_perf_users(char *text, size_t size);

#endif /* LIB_PMU_HOLDERS_H */
