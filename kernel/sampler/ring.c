// SPDX-License-Identifier: GPL-2.0-only
/*
 * A sampler's AUX ring. Its handle stays open between records, so any CPU can
 * write one for the price of a copy. Opening and closing, which publishes what
 * was written, belong on the event's CPU.
 */

#include <linux/slab.h>

#include "../uapi/ethosu_pmu.h"
#include "ring.h"

struct ethosu_pages {
	unsigned long size;
	void *page[];
};

void *ethosu_ring_setup(struct perf_event *event, void **pages, int nr_pages, bool overwrite)
{
	struct ethosu_pages *ring;

	/* A reader could not find the first record of a ring that overwrites itself. */
	if (overwrite || event->attr.config != ETHOSU_PMU_EVENT_SAMPLER)
		return NULL;

	ring = kmalloc(struct_size(ring, page, nr_pages), GFP_KERNEL | __GFP_NOWARN);
	if (!ring)
		return NULL;
	ring->size = (unsigned long)nr_pages << PAGE_SHIFT;
	memcpy(ring->page, pages, flex_array_size(ring, page, nr_pages));
	return ring;
}

void ethosu_ring_free(void *pages)
{
	kfree(pages);
}

bool ethosu_ring_open(struct ethosu_ring *ring, struct perf_event *event)
{
	ring->pages = perf_aux_output_begin(&ring->handle, event);
	ring->written = 0;
	return ring->pages;
}

void ethosu_ring_close(struct ethosu_ring *ring)
{
	if (!ring->pages)
		return;

	/* The records before aux_head. Pairs with the reader's barrier after it loads aux_head. */
	smp_wmb();
	perf_aux_output_end(&ring->handle, ring->written);
	ring->pages = NULL;
}

/* Where the next byte goes, and how many follow it in the same page. */
void *ethosu_ring_span(const struct ethosu_ring *ring, size_t *size)
{
	unsigned long at = (ring->handle.head + ring->written) & (ring->pages->size - 1);

	*size = PAGE_SIZE - offset_in_page(at);
	return ring->pages->page[at >> PAGE_SHIFT] + offset_in_page(at);
}

/* The caller has checked ethosu_ring_room(). */
void ethosu_ring_write(struct ethosu_ring *ring, const void *data, size_t size)
{
	while (size) {
		size_t part;
		void *to = ethosu_ring_span(ring, &part);

		part = min(part, size);
		memcpy(to, data, part);
		ring->written += part;
		data += part;
		size -= part;
	}
}

/* The bytes that may still be written before the ring should be published. */
long ethosu_ring_until_due(const struct ethosu_ring *ring)
{
	return ring->pages->size / 4 - ring->written;
}
