/* SPDX-License-Identifier: GPL-2.0-only */
/* Probes on tracepoints that are known only by name. */
#ifndef ETHOSU_PMU_OWNER_PROBES_H
#define ETHOSU_PMU_OWNER_PROBES_H

#include <linux/types.h>

#define ETHOSU_MAX_PROBES	4

struct ethosu_probe {
	const char *name;
	void *function;
};

/* It starts as zeroes. */
struct ethosu_probes {
	const struct ethosu_probe *table;
	void *data;
	struct tracepoint *found[ETHOSU_MAX_PROBES];
};

#ifdef CONFIG_TRACEPOINTS

bool ethosu_probes_add(struct ethosu_probes *probes,
		       const struct ethosu_probe table[ETHOSU_MAX_PROBES], void *data);
void ethosu_probes_remove(struct ethosu_probes *probes);

#else

static inline bool ethosu_probes_add(struct ethosu_probes *probes,
				     const struct ethosu_probe table[ETHOSU_MAX_PROBES], void *data)
{
	return false;
}

static inline void ethosu_probes_remove(struct ethosu_probes *probes) {}

#endif

#endif /* ETHOSU_PMU_OWNER_PROBES_H */
