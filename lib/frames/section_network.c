// SPDX-License-Identifier: MIT
#include "section_network.h"

#include <errno.h>

#include "array.h"
#include "model/load.h"

static uint32_t process_key(const struct section *section)
{
	return section->shared ? SHARED_PID : section->process.pid;
}

static int copy_streams(const struct section *section, struct network *own, const char *product)
{
	for (size_t i = 0; i < section->num_tracks; i++) {
		const struct network_stream *stream = commands_of(section->tracks[i]);
		int ret;

		if (!stream)
			continue;
		ret = network_add_stream(own, product,
					 ethosu_mon_stream_get_commands(stream->decoded),
					 stream->size, NULL);
		if (ret)
			return ret;
	}
	return 0;
}

/* Each section needs a copy, as the model's operators become the layers of its streams. */
static int name_by_model(struct network *named, const struct network *model,
			 const struct network *streams)
{
	uint8_t *bytes;
	size_t size;
	int ret = facts_encode(&model->facts, &bytes, &size, NULL);

	if (ret)
		return ret;
	ret = facts_decode(&named->facts, bytes, size, NULL);
	free(bytes);
	if (ret)
		return ret;
	named->num_cpu_operators = model->num_cpu_operators;
	named->model_name = strdup(model->model_name);
	return named->model_name ? network_adopt_streams(named, streams, NULL) : -ENOMEM;
}

/* Replaces @own by the plain model that explains most of its streams, if there is one. */
static int find_plain_model(const struct section *section, struct network *own,
			    struct processes *processes)
{
	struct network best = { 0 };
	const struct network *model;
	size_t position = 0;
	int ret = 0;

	while (ret != -ENOMEM &&
	       (model = processes_next_model(processes, process_key(section), &position))) {
		struct network named = { 0 };

		if (model->facts.kind != MODEL_PLAIN || model->num_streams)
			continue;
		ret = name_by_model(&named, model, own);
		if (!ret && named.num_streams && named.num_layers > best.num_layers) {
			network_free(&best);
			best = named;
		} else {
			network_free(&named);
		}
	}

	if (best.num_streams) {
		network_free(own);
		*own = best;
	}
	return ret == -ENOMEM ? ret : 0;
}

static bool could_be_model_of(const struct network *model, const struct section *section)
{
	if (!section->jobs_per_frame)
		return !model->num_streams;
	/* The firmware ran a whole model as one job. */
	if (section->num_tracks && !section->tracks[0]->length)
		return model->num_streams;
	return model->facts.kind == MODEL_PLAIN && section->source == FRAMES_FROM_RUNTIME;
}

/* With no commands to go by, a model is named only if the process has no other that fits. */
static const struct network *find_only_model(const struct section *section,
					     struct processes *processes)
{
	const struct network *model, *found = NULL;
	size_t position = 0;

	while ((model = processes_next_model(processes, process_key(section), &position))) {
		if (!could_be_model_of(model, section))
			continue;
		if (found)
			return NULL;
		found = model;
	}
	return found;
}

int section_find_network(struct section *section, struct network *own, struct processes *processes,
			 const char *product)
{
	size_t place = 0;
	int ret;

	network_free(own);
	ret = copy_streams(section, own, product);
	if (ret)
		network_free(own);
	if (ret != -ENOMEM && own->num_streams)
		ret = find_plain_model(section, own, processes);

	for (size_t i = 0; i < section->num_tracks; i++) {
		const struct network_stream *stream = commands_of(section->tracks[i]);
		bool is_next = stream && place < own->num_streams &&
			       network_streams_equal(stream, &own->streams[place]);

		section->tracks[i]->place = is_next ? place++ : NO_PLACE;
	}
	section->network = own->num_streams ? own : NULL;
	if (own->num_streams)
		section->model = own->model_name ? own : NULL;
	else
		section->model = find_only_model(section, processes);
	return ret == -ENOMEM ? ret : 0;
}
