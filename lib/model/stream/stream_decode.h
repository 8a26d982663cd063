/* SPDX-License-Identifier: MIT */
/* The steps of decoding a command stream. */
#ifndef LIB_MODEL_STREAM_STREAM_DECODE_H
#define LIB_MODEL_STREAM_STREAM_DECODE_H

#include "model/formats/model.h"
#include "stream_commands.h"

struct stream_state {
	struct ethosu_mon_stream *stream;
	bool u85;
	uint64_t values[NUM_COMMAND_SLOTS];
};

/* Fills in an operation whose kind is set, and widens the stream's regions to hold its operands. */
void ethosu_operation_decode(struct stream_state *state, struct operation *op, uint16_t mode);

/* Finds the consumer of each copy. */
void ethosu_stream_link_copies(struct ethosu_mon_stream *stream);

#endif /* LIB_MODEL_STREAM_STREAM_DECODE_H */
