/* SPDX-License-Identifier: MIT */
/* Finds the intact chunks of a recording, and steps over what lies between them. */
#ifndef LIB_RECORDING_CHUNKS_H
#define LIB_RECORDING_CHUNKS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Set the first two members, and leave the rest 0. */
struct chunk_reader {
	FILE *file;
	uint64_t position; /* in the file */

	/* Of the latest chunk. */
	uint64_t offset;
	uint64_t skipped; /* damaged bytes before it, or before the end of the file */
	uint8_t *data; /* a whole sample can be loaded at its end */
	size_t size;
	bool cut; /* it is the last, and only its start was written */

	size_t capacity;
};

/* Returns 1, 0 at the end, or -ENOMEM. Check the file for an error. */
int chunk_next(struct chunk_reader *reader);
void chunk_reader_free(struct chunk_reader *reader);

#endif /* LIB_RECORDING_CHUNKS_H */
