// SPDX-License-Identifier: MIT
/* Writes what is known of the application: its models, its streams and its events. */
#include <math.h>
#include <stdlib.h>

#include "writer_buffers.h"

int recording_put_captured(struct recording_writer *writer, const void *commands, size_t size)
{
	return writer_put_bytes(writer, TAG_CAPTURED_STREAM, commands, size);
}

/* It is needed to read any later part of the recording. */
static bool is_lasting(const struct app_event *event)
{
	return event->type >= APP_STREAM_USE && event->type <= APP_PLAN_NPU;
}

static bool follows_in_thread(const struct app_event *event, const struct app_event *earlier)
{
	return earlier->type && event->pid == earlier->pid && event->tid == earlier->tid &&
	       event->id == earlier->id && event->time_ns >= earlier->time_ns;
}

static void put_app_fields(struct field_writer *fields, const struct app_event *event)
{
	bool has_comm = event->type == APP_FRAME_BEGIN || event->type == APP_MARK_BEGIN ||
			event->type == APP_JOB_SUBMIT;

	field_put_number(fields, event->type);
	field_put_number(fields, event->pid);
	field_put_number(fields, event->time_ns);
	field_put_number(fields, event->id);
	field_put_text(fields, has_comm ? event->comm : NULL);
	field_put_number(fields, event->tid);
	field_put_number(fields, event->step);
	field_put_number(fields, event->op);
	field_put_number(fields, event->duration_ns);
	field_put_text(fields, event->name);
}

int recording_put_app_event(struct recording_writer *writer, const struct app_event *event)
{
	struct chunk_buffer *buffer = is_lasting(event) ? &writer->described : &writer->timed;
	uint8_t *start;

	if (is_lasting(event) && writer->history.lasting.size > HISTORY_MAX_LASTING)
		return 0;
	if (event->type == APP_STEP && follows_in_thread(event, &writer->last_timed)) {
		start = open_record(&buffer->fields, TAG_STEP);
		field_put_number(&buffer->fields, event->step);
		field_put_number(&buffer->fields, event->time_ns - writer->last_timed.time_ns);
	} else {
		start = open_record(&buffer->fields, TAG_APP_EVENT);
		put_app_fields(&buffer->fields, event);
	}
	if (!is_lasting(event))
		writer->last_timed = *event;
	return writer_close_description(writer, buffer, start);
}

int recording_put_note(struct recording_writer *writer, const char *id, const char *text)
{
	struct field_writer *fields = &writer->described.fields;
	uint8_t *start = open_record(fields, TAG_NOTE);

	field_put_text(fields, id);
	field_put_text(fields, text);
	return writer_close_description(writer, &writer->described, start);
}

static void put_layer(struct recording_writer *writer, const struct layer *layer)
{
	struct field_writer *fields = &writer->described.fields;
	uint8_t *start = open_record(fields, TAG_LAYER);
	double estimate = layer->estimate_cycles;

	field_put_text(fields, layer->operator_name);
	field_put_text(fields, layer->name);
	field_put_text(fields, layer->fused);
	field_put_number(fields, layer->source_index + 1);
	field_put_number(fields, layer->shape.height);
	field_put_number(fields, layer->shape.width);
	field_put_number(fields, layer->shape.depth);
	field_put_number(fields, isnan(estimate) ? 0 : llround(estimate) + 1);
	writer_close_description(writer, &writer->described, start);
}

static void put_layer_spans(struct recording_writer *writer, const struct network_stream *stream,
			    size_t index)
{
	struct field_writer *fields = &writer->described.fields;

	for (size_t first = 0, end = 0; first < stream->num_ops; first = end) {
		uint8_t *start;

		while (end < stream->num_ops && stream->layer_of[end] == stream->layer_of[first])
			end++;
		if (stream->layer_of[first] == NO_LAYER)
			continue;
		start = open_record(fields, TAG_LAYER_SPAN);
		field_put_number(fields, index);
		field_put_number(fields, first);
		field_put_number(fields, end - first);
		field_put_number(fields, stream->layer_of[first]);
		writer_close_description(writer, &writer->described, start);
	}
}

static void put_facts(struct recording_writer *writer, const struct model_facts *facts)
{
	uint8_t *bytes;
	size_t size;
	int ret = facts_encode(facts, &bytes, &size, NULL);

	if (ret) {
		writer->error = -ret;
		return;
	}
	writer_put_bytes(writer, TAG_MODEL_FACTS, bytes, size);
	free(bytes);
}

int recording_put_model(struct recording_writer *writer, const struct network *network)
{
	struct field_writer *fields = &writer->described.fields;
	uint8_t *start;

	if (writer->num_models++ >= RECORDING_MAX_MODELS)
		return writer_plan_flush(writer);

	start = open_record(fields, TAG_MODEL);
	field_put_text(fields, network->model_name);
	field_put_number(fields, network->num_cpu_operators);
	field_put_number(fields, writer->num_models - 1);
	field_put_number(fields, network->num_streams);
	writer_close_description(writer, &writer->described, start);

	put_facts(writer, &network->facts);
	for (size_t i = 0; i < network->num_streams; i++)
		writer_put_bytes(writer, TAG_MODEL_STREAM,
				 ethosu_mon_stream_get_commands(network->streams[i].decoded),
				 network->streams[i].size);
	for (size_t i = 0; i < network->num_layers && network->named; i++)
		put_layer(writer, &network->layers[i]);
	for (size_t i = 0; i < network->num_streams && network->named; i++)
		put_layer_spans(writer, &network->streams[i], i);
	writer_flush_buffer(writer, &writer->described);
	return writer_plan_flush(writer);
}
