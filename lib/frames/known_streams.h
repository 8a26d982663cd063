/* SPDX-License-Identifier: MIT */
/* The streams whose commands are known, in order of length. */
#ifndef LIB_FRAMES_KNOWN_STREAMS_H
#define LIB_FRAMES_KNOWN_STREAMS_H

#include "model/network.h"

#define NO_MODEL SIZE_MAX

struct known_stream {
	uint32_t length;
	uint64_t id; /* its stream_id() */
	const struct network *network;
	size_t stream; /* in @network */
	size_t longest; /* the longest stream of a model */
	size_t model; /* its number, or NO_MODEL if the stream was only captured */
	size_t serial; /* in the order in which they became known */
	size_t original; /* the serial number of the first with the same commands */
};

/* It starts as zeroes. Streams of equal length are in the order in which they became known. */
struct known_streams {
	struct known_stream *items;
	size_t count;
	struct known_length *by_id; /* the same, in order of id */
};

/* The known streams of one length. */
struct equals {
	const struct known_stream *first, *end;
};

/* Adds the network's streams from @first on. Returns 0 or -ENOMEM. */
int known_streams_add(struct known_streams *known, const struct network *network, size_t first,
		      size_t model);
/* The position of the first that is at least this long, or @count. */
size_t known_streams_from(const struct known_streams *known, uint64_t length);
struct equals find_equals(const struct known_streams *known, uint32_t length);
/* The length of the stream with this stream_id(), or 0 if there is none. */
uint32_t known_streams_length(const struct known_streams *known, uint64_t id);
void known_streams_free(struct known_streams *known);

size_t longest_stream(const struct network *network);

#endif /* LIB_FRAMES_KNOWN_STREAMS_H */
