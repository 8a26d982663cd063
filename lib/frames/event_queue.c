// SPDX-License-Identifier: MIT
#include "event_queue.h"

#include <errno.h>

#include "array.h"

/* Processes report their events almost in order. */
#define MAX_REORDERING 1024

static int grow(struct event_queue *queue)
{
	size_t capacity = MAX(2 * queue->capacity, 64);
	struct app_event *ring = reallocarray(NULL, capacity, sizeof(*ring));

	if (!ring)
		return -ENOMEM;
	for (size_t i = 0; i < queue->count; i++)
		ring[i] = *event_at(queue, i);
	free(queue->ring);
	*queue = (struct event_queue){ .ring = ring, .count = queue->count, .capacity = capacity };
	return 0;
}

int event_queue_add(struct event_queue *queue, const struct app_event *event)
{
	size_t place;

	if (queue->count == queue->capacity && grow(queue))
		return -ENOMEM;
	for (place = queue->count; place && queue->count - place < MAX_REORDERING; place--) {
		if (event_at(queue, place - 1)->time_ns <= event->time_ns)
			break;
		*event_at(queue, place) = *event_at(queue, place - 1);
	}
	*event_at(queue, place) = *event;
	queue->count++;
	return 0;
}

size_t event_queue_count_until(const struct event_queue *queue, uint64_t time_ns)
{
	size_t count = 0;

	while (count < queue->count && event_at(queue, count)->time_ns <= time_ns)
		count++;
	return count;
}

static bool ends_frame(const struct app_event *event)
{
	return event->type == APP_FRAME_END || event->type == APP_FRAME_FAILED ||
	       event->type == APP_MARK_END || event->type == APP_MARK_FAILED;
}

/*
 * Polling widens a job, so a frame may seem to end inside it. That is the job's own
 * frame, unless it ends early and the next begins inside the job too.
 */
size_t event_queue_count_before(const struct event_queue *queue, const struct job *job)
{
	size_t count = event_queue_count_until(queue, job->begin_ns);

	if (!(job->flags & ETHOSU_MON_INFERENCE_APPROXIMATE))
		return count;
	for (size_t i = count; i < queue->count; i++) {
		const struct app_event *event = event_at(queue, i);

		if (event->time_ns >= job->end_ns ||
		    (ends_frame(event) && 2 * event->time_ns >= job->begin_ns + job->end_ns))
			break;
		if (event->type == APP_FRAME_BEGIN || event->type == APP_MARK_BEGIN ||
		    event->type == APP_JOB_SUBMIT)
			count = i + 1;
	}
	return count;
}
