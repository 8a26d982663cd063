// SPDX-License-Identifier: MIT
#include "network.h"

#include <math.h>

#include "array.h"
#include "error.h"
#include "model/formats/model.h"
#include "operation.h"

static const struct operation copies_only = {
	.public = { .kind = ETHOSU_MON_OPERATION_DMA, .name = "dma" },
};

static void add_operation(struct network_stream *stream, const struct ethosu_mon_operation *op)
{
	stream->ops[stream->num_ops] = op;
	stream->offsets[stream->num_ops] = op->offset;
	stream->layer_of[stream->num_ops++] = NO_LAYER;
}

static int list_compute_operations(struct network_stream *stream)
{
	size_t count = ethosu_mon_stream_get_num_operations(stream->decoded);

	stream->ops = array_new(count, sizeof(void *));
	stream->layer_of = array_new(count, sizeof(*stream->layer_of));
	stream->offsets = array_new(count, sizeof(*stream->offsets));
	if (!stream->ops || !stream->offsets || !stream->layer_of)
		return -ENOMEM;

	for (size_t i = 0; i < count; i++) {
		const struct ethosu_mon_operation *op =
			ethosu_mon_stream_get_operation(stream->decoded, i);

		if (op->kind != ETHOSU_MON_OPERATION_DMA)
			add_operation(stream, op);
	}
	if (!stream->num_ops)
		add_operation(stream, &copies_only.public);
	return 0;
}

static void free_stream(struct network_stream *stream)
{
	ethosu_mon_stream_free(stream->decoded);
	free(stream->ops);
	free(stream->offsets);
	free(stream->layer_of);
}

int network_add_stream(struct network *network, const char *product, const void *commands,
		       size_t size, struct ethosu_mon_error *error)
{
	struct network_stream stream = { .size = size };
	int ret = ethosu_mon_stream_decode(commands, size, product, &stream.decoded, error);

	if (ret)
		return ret == -ENOMEM ? ret : -EBADMSG;
	if (list_compute_operations(&stream) ||
	    !array_make_room(network->streams, network->num_streams)) {
		free_stream(&stream);
		return fail_memory(error);
	}
	network->streams[network->num_streams++] = stream;
	network->num_ops += stream.num_ops;
	network->num_bytes += size;
	if (network->num_streams > NETWORK_MAX_STREAMS ||
	    network->num_ops > NETWORK_MAX_OPERATIONS || network->num_bytes > NETWORK_MAX_BYTES)
		return fail(
			error, EFBIG,
			"over the limit of %d command streams, %d operations or %d MiB of commands",
			NETWORK_MAX_STREAMS, NETWORK_MAX_OPERATIONS, NETWORK_MAX_BYTES >> 20);
	return 0;
}

int network_add_model(struct network *network, const struct ethosu_mon_model *model,
		      const char *path, struct ethosu_mon_error *error)
{
	const struct ethosu_mon_stream *stream;
	int ret = 0;

	network->model_name = strdup(basename(path));
	if (!network->model_name)
		return fail_memory(error);
	network->num_cpu_operators = ethosu_mon_model_get_num_cpu_operators(model);
	for (size_t i = 0; !ret && (stream = ethosu_mon_model_get_stream(model, i)); i++) {
		ret = network_add_stream(network, ethosu_mon_model_get_product(model),
					 ethosu_mon_stream_get_commands(stream),
					 ethosu_mon_stream_get_size(stream), error);
		if (!ret)
			network->streams[network->num_streams - 1].place_in_file =
				stream->place_in_file;
	}
	return ret;
}

bool network_streams_equal(const struct network_stream *a, const struct network_stream *b)
{
	return a->size == b->size && !memcmp(ethosu_mon_stream_get_commands(a->decoded),
					     ethosu_mon_stream_get_commands(b->decoded), a->size);
}

bool network_has_stream(const struct network *network, const struct network_stream *stream)
{
	for (size_t i = 0; i < network->num_streams; i++)
		if (network_streams_equal(&network->streams[i], stream))
			return true;
	return false;
}

int layer_set_text(char **target, const char *text)
{
	char *copy = NULL;

	if (text && *text) {
		copy = strndup(text, LAYER_MAX_TEXT);
		if (!copy)
			return -ENOMEM;
	}
	free(*target);
	*target = copy;
	return 0;
}

static void free_layer(struct layer *layer)
{
	free(layer->operator_name);
	free(layer->name);
	free(layer->fused);
}

uint32_t network_add_layer(struct network *network, const struct layer *layer)
{
	const char *operator_name = layer->operator_name;
	struct layer copy = *layer;

	if (!operator_name || !*operator_name)
		operator_name = "unknown";
	copy.operator_name = NULL;
	copy.name = NULL;
	copy.fused = NULL;
	if (layer_set_text(&copy.operator_name, operator_name) ||
	    layer_set_text(&copy.name, layer->name) || layer_set_text(&copy.fused, layer->fused) ||
	    !array_make_room(network->layers, network->num_layers)) {
		free_layer(&copy);
		return NO_LAYER;
	}
	network->layers[network->num_layers] = copy;
	return network->num_layers++;
}

void network_clear_layers(struct network *network)
{
	for (size_t i = 0; i < network->num_layers; i++)
		free_layer(&network->layers[i]);
	free(network->layers);
	network->layers = NULL;
	network->num_layers = 0;
	network->named = false;

	for (size_t i = 0; i < network->num_streams; i++)
		for (size_t op = 0; op < network->streams[i].num_ops; op++)
			network->streams[i].layer_of[op] = NO_LAYER;
}

int network_label_rest(struct network *network)
{
	for (size_t i = 0; i < network->num_streams; i++) {
		struct network_stream *stream = &network->streams[i];

		for (size_t index = 0; index < stream->num_ops; index++) {
			const struct ethosu_mon_operation *op = stream->ops[index];
			struct layer layer = {
				.operator_name = (char *)op->name,
				.source_index = -1,
				.shape = { op->height, op->width, op->depth },
				.estimate_cycles = NAN,
			};

			if (stream->layer_of[index] == NO_LAYER)
				stream->layer_of[index] = network_add_layer(network, &layer);
			if (stream->layer_of[index] == NO_LAYER)
				return -ENOMEM;
		}
	}
	return 0;
}

void network_free(struct network *network)
{
	network_clear_layers(network);
	for (size_t i = 0; i < network->num_streams; i++)
		free_stream(&network->streams[i]);
	free(network->streams);
	free(network->model_name);
	facts_free(&network->facts);
	*network = (struct network){ 0 };
}
