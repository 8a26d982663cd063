/* SPDX-License-Identifier: MIT */
/* Apart from its user, as libpfm4's perf_event.h clashes with the kernel's. */
#ifndef TOOLS_STAT_CPU_NAMES_H
#define TOOLS_STAT_CPU_NAMES_H

#include <stddef.h>

/* Fills in a struct perf_event_attr of @size bytes. Returns NULL, or what is wrong. */
const char *cpu_name_encode(const char *name, void *attr, size_t size);

#endif /* TOOLS_STAT_CPU_NAMES_H */
