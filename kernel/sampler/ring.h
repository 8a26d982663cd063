/* SPDX-License-Identifier: GPL-2.0-only */
/* A sampler's AUX ring. */
#ifndef ETHOSU_PMU_SAMPLER_RING_H
#define ETHOSU_PMU_SAMPLER_RING_H

#include <linux/perf_event.h>

struct ethosu_ring {
	struct perf_output_handle handle;
	struct ethosu_pages *pages;	/* NULL unless the handle is open */
	unsigned long written;		/* since the handle was opened */
};

void *ethosu_ring_setup(struct perf_event *event, void **pages, int nr_pages, bool overwrite);
void ethosu_ring_free(void *pages);
bool ethosu_ring_open(struct ethosu_ring *ring, struct perf_event *event);
void ethosu_ring_close(struct ethosu_ring *ring);
void ethosu_ring_write(struct ethosu_ring *ring, const void *data, size_t size);
void *ethosu_ring_span(const struct ethosu_ring *ring, size_t *size);
long ethosu_ring_until_due(const struct ethosu_ring *ring);

static inline unsigned long ethosu_ring_room(const struct ethosu_ring *ring)
{
	return ring->pages ? ring->handle.size - ring->written : 0;
}

#endif /* ETHOSU_PMU_SAMPLER_RING_H */
