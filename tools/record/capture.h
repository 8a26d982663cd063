/* SPDX-License-Identifier: MIT */
/* Collects the command streams that the preloaded shim finds in COMMAND. */
#ifndef TOOLS_RECORD_CAPTURE_H
#define TOOLS_RECORD_CAPTURE_H

#include <sys/types.h>

#include "recording/writer.h"

/* It starts as zeroes. */
struct capture {
	char *path; /* NULL if nothing is being captured */
	int fd;
	off_t offset;
	size_t num_streams, num_ops, num_bytes;
	uint64_t *hashes;
	bool warned;
};

/* Sets up the environment that COMMAND will inherit. If it cannot, it warns. */
void capture_start(struct capture *capture);
/* Writes the streams that are new. */
void capture_collect(struct capture *capture, const char *product, struct recording_writer *writer);
void capture_stop(struct capture *capture);

#endif /* TOOLS_RECORD_CAPTURE_H */
