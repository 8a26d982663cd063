// SPDX-License-Identifier: MIT
/* From a file to a profile for each of its sections. */
#include "profile.h"

#include "array.h"
#include "attribution.h"
#include "costing.h"
#include "error.h"
#include "judging.h"
#include "model_check.h"
#include "notes.h"

struct ranked_section {
	const struct section *section;
	bool is_named;
	struct fold fold;
};

static int compare_sections(const void *left, const void *right)
{
	const struct ranked_section *a = left, *b = right;

	if (a->is_named != b->is_named)
		return a->is_named ? -1 : 1;
	if (a->fold.busy_cycles != b->fold.busy_cycles)
		return a->fold.busy_cycles > b->fold.busy_cycles ? -1 : 1;
	return a->section->index < b->section->index ? -1 : 1;
}

static const struct network *network_of(const struct profile_source *source,
					const struct section *section)
{
	if (section->network)
		return section->network;
	return section->model && !section->num_tracks ? section->model : &source->no_network;
}

static int name_layers(struct profile *profile, bool is_first, const struct profile_inputs *inputs,
		       struct ethosu_mon_error *error)
{
	/* The source owns every network. */
	struct network *network = (struct network *)profile->breakdown.network;

	if (is_first && !inputs->model && network->num_streams) {
		int ret = vela_read_files(network, NULL, &inputs->files, error);

		if (ret)
			return ret;
	}
	if (inputs->files.ignore && network->named)
		network_clear_layers(network);
	return network_label_rest(network) ? fail_memory(error) : 0;
}

static int analyse_section(struct profile *profile, bool is_first,
			   const struct profile_inputs *inputs, struct ethosu_mon_error *error)
{
	struct profile_source *source = profile->source;
	struct breakdown *breakdown = &profile->breakdown;
	const struct fold *fold = &profile->fold;
	int ret;

	profile->frames = frames_totals(source->frames);
	profile->recording = source->recording;
	profile->recording.gaps -= MIN(profile->frames->warmup_gaps, source->recording.gaps);
	profile->breakdown.network = network_of(source, profile->section);
	profile->median_cycles = fold_median_cycles(&profile->fold);
	profile->npu_load = fold_load(&profile->fold);

	ret = name_layers(profile, is_first, inputs, error);
	if (ret)
		return ret;
	ret = attribute(fold, profile->breakdown.network, breakdown, error);
	if (ret)
		return ret;
	if (find_memories(breakdown, fold, &profile->memory) ||
	    derive_costs(breakdown, &profile->memory) ||
	    reach_verdict(breakdown, fold, &profile->memory, &profile->verdict) ||
	    total_operators(breakdown, profile->verdict.ranked, &profile->operators))
		return fail_memory(error);
	profile->note_list = profile_notes(profile);
	return profile->note_list.out_of_memory ? fail_memory(error) : 0;
}

/* A model with no streams may have left no trace in the recording. */
static bool needs_stand_in(struct profile_source *source)
{
	const struct frame_totals *totals = frames_totals(source->frames);
	const struct network *named = named_model(source);
	bool is_on_cpu = named && !named->num_streams &&
			 (named->facts.kind != MODEL_PLAIN || !totals->jobs);

	for (size_t i = 0; i < totals->num_sections; i++)
		is_on_cpu &= !section_is_of(totals->sections[i], named);
	source->no_section = (struct section){ .index = totals->num_sections,
					       .source = FRAMES_FROM_MODEL,
					       .model = is_on_cpu ? named : NULL,
					       .origin = is_on_cpu ? named : NULL };
	return is_on_cpu || !totals->num_sections;
}

static bool is_named(const struct section *section, const struct frame_totals *totals)
{
	for (size_t i = 0; i < totals->num_named_models; i++)
		if (section_is_of(section, totals->named_models[i]))
			return true;
	return false;
}

/* Makes the list, with each profile's section and fold. */
static int list_sections(struct profile *profile)
{
	struct profile_source *source = profile->source;
	const struct frame_totals *totals = frames_totals(source->frames);
	size_t count = totals->num_sections + needs_stand_in(source), moved = 0;
	struct ranked_section *ranked = array_new(count, sizeof(*ranked));
	int ret = ranked ? 0 : -ENOMEM;

	for (size_t i = 0; i < count && !ret; i++) {
		ranked[i].section = i < totals->num_sections ? totals->sections[i] :
							       &source->no_section;
		ranked[i].is_named = is_named(ranked[i].section, totals);
		ret = fold_section(&ranked[i].fold, &source->folding, ranked[i].section,
				   source->options.clock_hz);
	}
	if (!ret)
		qsort(ranked, count, sizeof(*ranked), compare_sections);

	for (; !ret && moved < count; profile = profile->next) {
		profile->source = source;
		profile->section = ranked[moved].section;
		profile->fold = ranked[moved++].fold;
		profile->next = moved < count ? array_new(1, sizeof(*profile)) : NULL;
		ret = moved < count && !profile->next ? -ENOMEM : 0;
	}
	for (; ranked && moved < count; moved++)
		fold_free(&ranked[moved].fold);
	free(ranked);
	return ret;
}

static int add_warnings(struct profile *profile)
{
	struct note_list notes = { 0 };
	int ret = 0;

	note_damage(&profile->source->recording, &notes);
	for (size_t i = 0; i < notes.count && !ret; i++)
		ret = text_list_add(&profile->warnings, "%s", notes.items[i].text);
	note_list_free(&notes);
	return ret;
}

int profile_read(struct profile *profile, FILE *file, const char *path,
		 const struct profile_inputs *inputs, struct ethosu_mon_error *error)
{
	int ret;

	profile->source = array_new(1, sizeof(*profile->source));
	if (!profile->source) {
		fclose(file);
		return fail_memory(error);
	}
	profile->source->file = file;

	ret = profile_source_read(profile->source, path, inputs, error);
	if (add_warnings(profile))
		return fail_memory(error);
	if (ret)
		return ret;
	ret = check_what_ran(profile->source, inputs, error);
	if (ret)
		return ret;
	if (list_sections(profile))
		return fail_memory(error);

	for (struct profile *each = profile; each && !ret; each = each->next)
		ret = analyse_section(each, each == profile, inputs, error);
	return ret;
}

int profile_open(struct profile *profile, const char *path, const struct profile_inputs *inputs,
		 struct ethosu_mon_error *error)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "rbe") : stdin;

	if (!file)
		return fail_errno(error, "%s", path);
	return profile_read(profile, file, path, inputs, error);
}

int profile_walk_frames(const struct profile *profile,
			void (*on_frame)(const struct frame *frame, void *data), void *data,
			struct ethosu_mon_error *error)
{
	struct replay *replay = array_new(1, sizeof(*replay));
	struct record record;
	int ret;

	if (!replay)
		return fail_memory(error);
	ret = replay_open(replay, profile->source, on_frame, data, error);
	if (!ret) {
		do
			ret = replay_next(replay, &record, error);
		while (ret > 0);
	}
	replay_close(replay);
	free(replay);
	return ret;
}

static void free_section(struct profile *profile)
{
	note_list_free(&profile->note_list);
	free(profile->operators.items);
	verdict_free(&profile->verdict);
	breakdown_free(&profile->breakdown);
	text_list_free(&profile->warnings);
	fold_free(&profile->fold);
}

void profile_free(struct profile *profile)
{
	while (profile->next) {
		struct profile *next = profile->next;

		profile->next = next->next;
		free_section(next);
		free(next);
	}
	free_section(profile);
	if (profile->source)
		profile_source_free(profile->source);
	free(profile->source);
	*profile = (struct profile){ 0 };
}
