/* SPDX-License-Identifier: MIT */
/* Command streams, and the layer that each of their operations belongs to. */
#ifndef LIB_MODEL_NETWORK_H
#define LIB_MODEL_NETWORK_H

#include <ethosu-mon.h>

#include "facts.h"

#define NETWORK_MAX_STREAMS 4096
#define NETWORK_MAX_OPERATIONS (1 << 18)
#define NETWORK_MAX_BYTES (32 << 20)
#define LAYER_MAX_TEXT 4096
#define NO_LAYER UINT32_MAX

struct shape {
	uint32_t height, width, depth;
};

struct layer {
	char *operator_name;
	char *name; /* NULL if not known */
	char *fused; /* other layers' operators that run as part of it, or NULL */
	int64_t source_index; /* its place in the model before Vela, or -1; see pairing.h */
	struct shape shape; /* of its output */
	double estimate_cycles; /* Vela's, or NAN */
};

struct network_stream {
	struct ethosu_mon_stream *decoded;
	uint32_t size;
	uint64_t place_in_file; /* orders a model's streams as Vela's files do; else 0 */
	/* The compute operations. A stream with none gets one stand-in, to hold its time. */
	size_t num_ops;
	const struct ethosu_mon_operation **ops;
	uint32_t *offsets; /* theirs, side by side for a quick search */
	uint32_t *layer_of;
};

/* It starts as zeroes. */
struct network {
	char *model_name; /* NULL if the streams were captured, and may be of several models */
	size_t num_cpu_operators; /* known also where the facts have no list of them */
	struct model_facts facts;
	bool named; /* the layers are the model's operators, not single operations */
	size_t num_streams;
	struct network_stream *streams;
	size_t num_ops;
	size_t num_bytes;
	size_t num_layers;
	struct layer *layers;
};

int network_add_stream(struct network *network, const char *product, const void *commands,
		       size_t size, struct ethosu_mon_error *error);
int network_add_model(struct network *network, const struct ethosu_mon_model *model,
		      const char *path, struct ethosu_mon_error *error);
bool network_streams_equal(const struct network_stream *a, const struct network_stream *b);
bool network_has_stream(const struct network *network, const struct network_stream *stream);

/* Copies the layer and its text, and returns its index, or NO_LAYER if memory ran out. */
uint32_t network_add_layer(struct network *network, const struct layer *layer);
/* Replaces a layer's name or other text by a copy of @text, which may be NULL. 0 or -ENOMEM. */
int layer_set_text(char **target, const char *text);
void network_clear_layers(struct network *network);
/* Gives each operation that has no layer one of its own, labelled by decoding. 0 or -ENOMEM. */
int network_label_rest(struct network *network);

/* The operation that is running when QREAD has this value: the first at or after it. */
static inline uint32_t network_op_at(const struct network_stream *stream, uint32_t qread)
{
	size_t first = 0;

	/* With no branch on @qread, which is random. */
	for (size_t count = stream->num_ops; count > 1; count -= count / 2)
		first += stream->offsets[first + count / 2 - 1] < qread ? count / 2 : 0;
	return first;
}

void network_free(struct network *network);

#endif /* LIB_MODEL_NETWORK_H */
