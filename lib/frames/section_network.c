// SPDX-License-Identifier: MIT
#include "section_network.h"

#include <errno.h>

#include "array.h"
#include "model/load.h"
#include "steps.h"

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

/* Replaces the section's own streams by the plain model that explains most of them, if any does. */
static int find_plain_model(struct processes *processes, struct section_state *state)
{
	const struct process *process = processes_find(processes, state->process_key);
	struct network best = { 0 };
	int ret = 0;

	for (size_t i = 0; i < processes->num_models && ret != -ENOMEM; i++) {
		const struct network *model = processes->models[i].network;
		struct network named = { 0 };

		if (model->facts.kind != MODEL_PLAIN || model->num_streams ||
		    !process_may_run_model(processes, process, i))
			continue;
		ret = name_by_model(&named, model, &state->own);
		if (!ret && named.num_streams && named.num_layers > best.num_layers) {
			network_free(&best);
			best = named;
			state->section.origin = model;
		} else {
			network_free(&named);
		}
	}

	if (best.num_streams) {
		network_free(&state->own);
		state->own = best;
		state->section.model = &state->own;
		steps_correct_cpu_operators(state);
	}
	return ret == -ENOMEM ? ret : 0;
}

static bool could_be_model_of(const struct sections *sections, const struct network *model,
			      const struct section *section)
{
	if (!section->jobs_per_frame)
		return !model->num_streams && section->source == FRAMES_FROM_RUNTIME;
	if (!section->num_tracks)
		return section->source == FRAMES_FROM_RUNTIME && model->facts.kind == MODEL_PLAIN;
	/* The firmware ran a whole model as one job. */
	if (!section->tracks[0]->length)
		return model->num_streams;
	/* Mesa's commands would have matched. Other delegates have Vela compile the model. */
	if (section->network && sections->mesa_compiles)
		return false;
	return model->facts.kind == MODEL_PLAIN && !model->num_streams &&
	       (section->network || section->source != FRAMES_FROM_JOBS);
}

/* The only model that fits, among those that the process opened or else those that none did. */
static const struct network *find_only_model(struct sections *sections,
					     const struct section_state *state, bool opened)
{
	struct processes *processes = &sections->processes;
	const struct process *process = processes_find(processes, state->process_key);
	const struct network *found = NULL;

	if (!opened && is_one_process(process) && process->num_models)
		return NULL;
	for (size_t i = 0; i < processes->num_models; i++) {
		const struct network *model = processes->models[i].network;

		if (!process_may_run_model(processes, process, i) ||
		    process_uses_model(process, i) != opened ||
		    !could_be_model_of(sections, model, &state->section))
			continue;
		if (found)
			return NULL;
		found = model;
	}
	return found;
}

static bool is_named_by_commands(const struct section_state *state)
{
	return state->is_compiled || state->section.model == &state->own;
}

/* Nothing says which of several processes runs a model that none was seen to open. */
static bool has_rival(struct sections *sections, const struct section_state *state,
		      const struct network *model)
{
	for (size_t i = 0; i < sections->totals.num_sections; i++) {
		const struct section_state *other = state_at(sections, i);

		if (other->process_key != state->process_key && !is_named_by_commands(other) &&
		    find_only_model(sections, other, false) == model)
			return true;
	}
	return false;
}

static const struct network *choose_model(struct sections *sections,
					  const struct section_state *state)
{
	const struct network *model = find_only_model(sections, state, true);

	if (model)
		return model;
	model = find_only_model(sections, state, false);
	return model && !has_rival(sections, state, model) ? model : NULL;
}

void section_find_name(struct sections *sections, struct section_state *state)
{
	if (is_named_by_commands(state))
		return;
	state->section.model = choose_model(sections, state);
	state->section.origin = state->section.model;
}

/* The delegate had Vela compile a plain model, which gives only its name: its operators may be anywhere. */
static int name_commands(struct sections *sections, struct section_state *state)
{
	struct section *section = &state->section;

	section->network = &state->own;
	section->origin = choose_model(sections, state);
	if (!section->origin)
		return 0;
	section->model = &state->own;
	return layer_set_text(&state->own.model_name, section->origin->model_name);
}

int section_find_network(struct sections *sections, struct section_state *state)
{
	struct section *section = &state->section;
	struct network *own = &state->own;
	size_t place = 0;
	int ret;

	section->model = NULL;
	section->origin = NULL;
	section->network = NULL;
	network_free(own);
	ret = copy_streams(section, own, sections->product);
	if (ret)
		network_free(own);
	if (ret != -ENOMEM && own->num_streams)
		ret = sections->mesa_compiles ? find_plain_model(&sections->processes, state) :
						name_commands(sections, state);

	for (size_t i = 0; i < section->num_tracks; i++) {
		const struct network_stream *stream = commands_of(section->tracks[i]);
		bool is_next = stream && place < own->num_streams &&
			       network_streams_equal(stream, &own->streams[place]);

		section->tracks[i]->place = is_next ? place++ : NO_PLACE;
	}
	section->network = own->num_streams ? own : NULL;
	return ret == -ENOMEM ? ret : 0;
}
