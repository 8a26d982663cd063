// SPDX-License-Identifier: MIT
#include "model_reader.h"

#include <math.h>

#include "array.h"
#include "format.h"

void recorded_models_finish(struct recorded_models *models)
{
	struct network *model = models->unfinished;

	if (!model)
		return;
	if (models->promised_streams && model->num_streams + 1 != models->promised_streams)
		network_free(model);
	models->items[models->count++] = model;
	models->unfinished = NULL;
}

static bool start_model(struct recorded_models *models)
{
	recorded_models_finish(models);
	models->promised_streams = 0;
	if (array_make_room(models->items, models->count))
		models->unfinished = array_new(1, sizeof(*models->unfinished));
	return models->unfinished;
}

static void get_model(struct recorded_models *models, struct field_reader *fields)
{
	uint64_t number, promised_streams = 0;
	char *name = field_get_text(fields);
	uint32_t cpu_operators = field_get_u32(fields);

	recorded_models_finish(models);
	number = models->count;
	if (field_follows(fields)) {
		number = field_get_number(fields);
		promised_streams = field_get_number(fields) + 1;
	}
	fields->bad |= number < models->count || number >= RECORDING_MAX_MODELS;

	while (!fields->bad && !fields->out_of_memory) {
		fields->out_of_memory = !start_model(models);
		if (!fields->out_of_memory && models->count == number) {
			models->unfinished->model_name = name;
			models->unfinished->num_cpu_operators = cpu_operators;
			models->promised_streams = promised_streams;
			return;
		}
	}
	free(name);
}

static void get_layer(struct network *model, struct field_reader *fields)
{
	struct layer layer = { 0 };
	uint64_t estimate;

	layer.operator_name = field_get_text(fields);
	layer.name = field_get_text(fields);
	layer.fused = field_get_text(fields);
	layer.source_index = (int64_t)field_get_number(fields) - 1;
	layer.shape.height = field_get_u32(fields);
	layer.shape.width = field_get_u32(fields);
	layer.shape.depth = field_get_u32(fields);
	estimate = field_get_number(fields);
	layer.estimate_cycles = estimate ? (double)(estimate - 1) : NAN;

	fields->bad |= model->num_layers == model->num_ops;
	fields->out_of_memory |= network_add_layer(model, &layer) == NO_LAYER;
	model->named = true;
	free(layer.operator_name);
	free(layer.name);
	free(layer.fused);
}

static void get_layer_span(struct network *model, struct field_reader *fields)
{
	uint64_t index = field_get_number(fields), first = field_get_number(fields);
	uint64_t count = field_get_number(fields), layer = field_get_number(fields);

	fields->bad |= index >= model->num_streams || layer >= model->num_layers ||
		       first + count > model->streams[index].num_ops;
	for (uint64_t op = first; op < first + count && !fields->bad; op++) {
		fields->bad = model->streams[index].layer_of[op] != NO_LAYER;
		model->streams[index].layer_of[op] = layer;
	}
}

int recorded_models_read(struct recorded_models *models, int tag, struct field_reader *fields,
			 const char *product, struct ethosu_mon_error *error)
{
	struct network *model = models->unfinished;
	size_t size = fields->end - fields->cursor;

	if (tag == TAG_MODEL) {
		get_model(models, fields);
		return 0;
	}
	/* The start of this model was in a damaged chunk. */
	if (!model)
		return 0;

	if (tag == TAG_MODEL_STREAM)
		return network_add_stream(model, product, fields->cursor, size, error);
	if (tag == TAG_MODEL_FACTS) {
		facts_free(&model->facts);
		return facts_decode(&model->facts, fields->cursor, size, error);
	}
	if (tag == TAG_LAYER)
		get_layer(model, fields);
	else
		get_layer_span(model, fields);
	return 0;
}

void recorded_models_free(struct recorded_models *models)
{
	recorded_models_finish(models);
	for (size_t i = 0; i < models->count; i++) {
		network_free(models->items[i]);
		free(models->items[i]);
	}
	free(models->items);
}
