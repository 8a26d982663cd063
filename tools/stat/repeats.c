// SPDX-License-Identifier: MIT
#include "repeats.h"

#include "cli/alloc.h"
#include "units.h"

struct repeated_figure {
	struct mean value, per_job;
	double coverage; /* the sum */
};

/* Welford's method, which does not lose a small spread beside a large mean. */
static void mean_add(struct mean *mean, struct value value)
{
	double before;

	if (!mean->count || (value_is_known(value) && value.quality < mean->worst.quality))
		mean->worst = value;
	if (!value_is_known(value))
		return;

	before = mean->count ? mean->sum / (double)mean->count : value.number;
	mean->sum += value.number;
	mean->count++;
	mean->squares += (value.number - before) * (value.number - mean->sum / (double)mean->count);
}

struct figure mean_figure(const struct mean *mean)
{
	double count = (double)mean->count, average = mean->sum / count;
	struct figure figure = {
		.value = value_resting_on(value_exact(mean->worst.unit, average), mean->worst),
		.spread = NAN,
	};

	if (mean->count > 1)
		figure.spread = average ? sqrt(mean->squares / (count - 1) / count) / average : 0;
	return figure;
}

struct value repeated_misses(const struct repeated_model *model)
{
	if (!model->has_deadline || (model->is_unproven && !model->missed_deadlines))
		return value_unknown(UNIT_COUNT, NULL);
	if (model->is_unproven)
		return value_at_least(UNIT_COUNT, (double)model->missed_deadlines, NULL);
	return value_count(UNIT_COUNT, model->missed_deadlines);
}

static bool is_named_as(const struct repeated_model *model, const struct section *section)
{
	const char *name = section_name(section);

	return !strcmp(model->comm, section->process.comm) &&
	       (model->name && name ? !strcmp(model->name, name) : model->name == name);
}

/* A run's sections of equal names meet those of the other runs in their order. */
static struct repeated_model *find_model(struct repeats *repeats, const struct section *section)
{
	const char *name = section_name(section);
	struct repeated_model *model;

	for (size_t i = 0; i < repeats->num_models; i++) {
		model = &repeats->models[i];
		if (model->last_run != repeats->runs && is_named_as(model, section))
			return model;
	}
	must_make_room(repeats->models, repeats->num_models);
	model = &repeats->models[repeats->num_models++];
	*model = (struct repeated_model){ .name = name ? must(strdup(name)) : NULL };
	memcpy(model->comm, section->process.comm, sizeof(model->comm));
	return model;
}

static void add_section(struct repeats *repeats, const struct section *section)
{
	struct repeated_model *model = find_model(repeats, section);

	model->last_run = repeats->runs;
	mean_add(&model->frames, value_count(UNIT_COUNT, section->frames));
	mean_add(&model->latency_ns, section_median(section, FRAME_LATENCY));
	mean_add(&model->npu_ns, section_median(section, FRAME_NPU));
	model->missed_deadlines += section->missed_deadlines;
	model->has_deadline |= section->deadline_ns != 0;
	model->is_unproven |= section_missed_deadlines(section).quality != QUALITY_EXACT;
}

void repeats_add(struct repeats *repeats, const struct figures *figures)
{
	if (!repeats->runs++)
		repeats->figures = must_new(figures->count, sizeof(*repeats->figures));

	for (size_t i = 0; i < figures->count; i++) {
		mean_add(&repeats->figures[i].value, figures->all[i].value);
		mean_add(&repeats->figures[i].per_job, figures->all[i].per_job);
		repeats->figures[i].coverage += figures->all[i].coverage;
	}
	for (size_t i = 0; i < figures->frames->num_sections; i++)
		if (section_has_run(figures->frames->sections[i]))
			add_section(repeats, figures->frames->sections[i]);

	for (size_t i = 0; i < figures->notes.count; i++) {
		const struct note *note = &figures->notes.items[i];

		if (note->level == NOTE_PROBLEM && !note_find(&repeats->problems, note->id))
			note_add(&repeats->problems, note->id, note->scope, note->level,
				 "In run %s: %s", format_count(repeats->runs).text, note->text);
	}
}

void repeats_apply(const struct repeats *repeats, struct figures *figures)
{
	for (size_t i = 0; i < figures->count; i++) {
		const struct repeated_figure *repeated = &repeats->figures[i];
		struct figure *figure = &figures->all[i], mean = mean_figure(&repeated->value);

		figure->value = mean.value;
		figure->spread = mean.spread;
		figure->per_job = mean_figure(&repeated->per_job).value;
		figure->coverage = repeated->coverage / (double)repeats->runs;
		if (repeated->value.count && repeated->value.count < repeats->runs)
			figure->value.quality = MIN(figure->value.quality, QUALITY_UNCERTAIN);
		if (i > RUN_JOBS && i < NUM_RUN_FIGURES) {
			figure->value = value_count(UNIT_COUNT, (uint64_t)repeated->value.sum);
			figure->spread = NAN;
		}
	}
	note_list_free(&figures->notes);
	note_add_all(&figures->notes, &repeats->problems);
}

void repeats_free(struct repeats *repeats)
{
	for (size_t i = 0; i < repeats->num_models; i++)
		free(repeats->models[i].name);
	free(repeats->models);
	free(repeats->figures);
	note_list_free(&repeats->problems);
}
