/* SPDX-License-Identifier: MIT */
/* Tells which command stream an inference ran. The NPU shows only its length and address. */
#ifndef LIB_ANALYSIS_STREAM_MATCHER_H
#define LIB_ANALYSIS_STREAM_MATCHER_H

#include "recording/reader.h"

#define NO_STREAM SIZE_MAX
#define MATCHER_PROCESSES 256

struct matcher_stream {
	uint32_t size;
	size_t index;
	uint32_t pid; /* who ran it from which address, once that is known */
	uint64_t qbase;
};

struct matcher_process {
	uint32_t pid;
	bool anchored; /* it has run a stream whose length is like no other */
	size_t next; /* 1 + the stream that it ran last, or 0 */
};

/* It starts as zeroes. */
struct stream_matcher {
	size_t num_streams;
	struct matcher_stream *by_size;
	struct matcher_process processes[MATCHER_PROCESSES];
	bool used_order; /* streams of equal length were told apart by their order */
};

/* A recording gains streams as it is read, so call this before each search. 0 or -ENOMEM. */
int stream_matcher_learn(struct stream_matcher *matcher, const struct network *network);
/* For the END that @recording has just read. Returns an index in @network, or NO_STREAM. */
size_t stream_matcher_find(struct stream_matcher *matcher, const struct network *network,
			   const struct recording *recording);
/* Among the streams that it has learnt. */
bool stream_matcher_has_length(const struct stream_matcher *matcher, uint32_t length);
void stream_matcher_free(struct stream_matcher *matcher);

#endif /* LIB_ANALYSIS_STREAM_MATCHER_H */
