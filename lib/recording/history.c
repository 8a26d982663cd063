// SPDX-License-Identifier: MIT
#include "history.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

struct kept_chunk {
	struct kept_chunk *next;
	uint64_t end_ns;
	struct recording_losses losses;
	size_t size;
	uint8_t bytes[];
};

int write_bytes(int fd, const void *bytes, size_t size)
{
	for (size_t written = 0; written < size;) {
		ssize_t done = TEMP_FAILURE_RETRY(
			write(fd, (const uint8_t *)bytes + written, size - written));

		if (done < 0)
			return errno;
		written += done;
	}
	return 0;
}

int history_add(struct history *history, const void *bytes, size_t size, uint64_t end_ns)
{
	struct chunk_list *list = end_ns ? &history->recent : &history->lasting;
	struct kept_chunk *chunk = malloc(sizeof(*chunk) + size);

	if (!chunk)
		return ENOMEM;
	*chunk = (struct kept_chunk){ .end_ns = end_ns, .losses = history->losses, .size = size };
	memcpy(chunk->bytes, bytes, size);
	*(list->first ? &list->last->next : &list->first) = chunk;
	list->last = chunk;
	list->size += size;
	return 0;
}

static void drop_first(struct chunk_list *list)
{
	struct kept_chunk *first = list->first;

	list->first = first->next;
	list->size -= first->size;
	free(first);
}

void history_trim(struct history *history, uint64_t time_ns, uint64_t max_size)
{
	struct chunk_list *list = &history->recent;

	while (list->first != list->last &&
	       (list->first->end_ns < time_ns || (max_size && list->size > max_size))) {
		history->dropped = list->first->losses;
		drop_first(list);
	}
}

int history_write(const struct chunk_list *list, int fd)
{
	int error = 0;

	for (const struct kept_chunk *chunk = list->first; chunk && !error; chunk = chunk->next)
		error = write_bytes(fd, chunk->bytes, chunk->size);
	return error;
}

void history_free(struct history *history)
{
	while (history->lasting.first)
		drop_first(&history->lasting);
	while (history->recent.first)
		drop_first(&history->recent);
}
