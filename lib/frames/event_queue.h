/* SPDX-License-Identifier: MIT */
/* The application's events may come long before their jobs, so they wait here, in order of time. */
#ifndef LIB_FRAMES_EVENT_QUEUE_H
#define LIB_FRAMES_EVENT_QUEUE_H

#include "frame.h"

/* So many wait only if no job runs at all, and then they need not. */
#define MAX_WAITING_EVENTS (1 << 18)

/* It starts as zeroes. */
struct event_queue {
	struct app_event *ring;
	size_t first, count, capacity;
};

static inline struct app_event *event_at(const struct event_queue *queue, size_t index)
{
	return &queue->ring[(queue->first + index) & (queue->capacity - 1)];
}

/* Valid until the next is added. */
static inline const struct app_event *event_queue_take(struct event_queue *queue)
{
	const struct app_event *event = event_at(queue, 0);

	queue->first++;
	queue->count--;
	return event;
}

/* Returns 0 or -ENOMEM. */
int event_queue_add(struct event_queue *queue, const struct app_event *event);
/* How many of the first events happened up to @time_ns. */
size_t event_queue_count_until(const struct event_queue *queue, uint64_t time_ns);
/* The same up to the moment at which the job really began. */
size_t event_queue_count_before(const struct event_queue *queue, const struct job *job);

#endif /* LIB_FRAMES_EVENT_QUEUE_H */
