/* SPDX-License-Identifier: MIT */
/* Keeps the chunks of the last stretch of a recording in memory. */
#ifndef LIB_RECORDING_HISTORY_H
#define LIB_RECORDING_HISTORY_H

#include "format.h"

/* Past this, what new processes run is no longer kept. */
#define HISTORY_MAX_LASTING (128 << 20)

struct chunk_list {
	struct kept_chunk *first, *last;
	uint64_t size;
};

/* It starts as zeroes. */
struct history {
	struct chunk_list lasting; /* the header, and what all later chunks need */
	struct chunk_list recent;
	struct recording_losses losses; /* set it before a chunk that changes them is added */
	struct recording_losses dropped; /* as of the last chunk that was; its time is 0 if none */
};

/* Those that return an int give 0 or an errno. */

/* @end_ns is the time of the chunk's last record, or 0 if it must last. */
int history_add(struct history *history, const void *bytes, size_t size, uint64_t end_ns);
/* Drops the oldest chunks that ended before @time_ns, or go beyond @max_size unless that is 0. */
void history_trim(struct history *history, uint64_t time_ns, uint64_t max_size);
int history_write(const struct chunk_list *list, int fd);
void history_free(struct history *history);

int write_bytes(int fd, const void *bytes, size_t size);

#endif /* LIB_RECORDING_HISTORY_H */
