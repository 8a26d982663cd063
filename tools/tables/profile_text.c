// SPDX-License-Identifier: MIT
/* A profile as text for people: what is wrong, the verdict, the advice, and then the figures. */
#include "cli/alloc.h"
#include "findings.h"
#include "formats.h"
#include "frames/frame_notes.h"
#include "frames_tables.h"
#include "layer_tables.h"

#define MAX_LINES 60

/* How many of each are shown. Further advice has only its title. */
struct length {
	size_t layers, cpu_operators, advice, late_frames;
	bool hints;
};

static const struct length whole = { SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, true };

/* A short report takes the first of these that fits MAX_LINES. */
static const struct length short_lengths[] = {
	{ 10, 10, 4, 3, true }, { 10, 5, 4, 3, true }, { 7, 4, 4, 2, true }, { 5, 3, 3, 1, true },
	{ 5, 3, 2, 1, true },	{ 3, 2, 2, 1, true },  { 3, 2, 1, 1, true }, { 3, 1, 1, 1, false },
};

static bool chooses_layers(const struct view *view)
{
	return view->all || view->sort || view->top || view->operations;
}

static void put_layers(struct result *result, const struct view *view,
		       const struct profile *profile, size_t max)
{
	const size_t all = profile->breakdown.num_layers;
	struct view options = *view;
	struct model_view model;

	/* With too few samples for a ranking, the costliest layers would be chosen by chance. */
	if (!chooses_layers(view) && all > max && !profile->verdict.ranked)
		return;
	if (!chooses_layers(view) && all > max)
		options.top = max;
	model = model_view_of_layers(&options, profile);
	if (model.num_rows < all)
		result_say(result, SAY_HEADING, "The %s%zu%s of %s", options.sort ? "first " : "",
			   model.num_rows, options.sort ? "" : " costliest",
			   format_counted(all, "layer").text);
	else if (all)
		result_say(result, SAY_HEADING, "Layers");
	put_layer_table(result, &model);
	model_view_free(&model);
}

static void put_cpu_part(struct result *result, const struct profile *profile, size_t max)
{
	const size_t all = profile->breakdown.network->facts.num_cpu_operators;

	if (all > max)
		result_say(result, SAY_HEADING, "%zu of the %s on the CPU", max,
			   format_counted(all, "operator").text);
	else if (all)
		result_say(result, SAY_HEADING, "Operators on the CPU");
	put_cpu_operators(result, profile, max);
}

static void put_advice(struct result *result, const struct advice_list *advice, size_t max)
{
	if (advice->count)
		result_say(result, SAY_HEADING, "Advice");
	for (size_t i = 0; i < advice->count; i++)
		put_advice_item(result, advice, i, i >= max);
}

static void put_head(struct result *result, const struct profile *profile)
{
	put_section_title(result, profile->section);
	say_notes(result, profile, NOTE_PROBLEM, false);
}

static void put_model(struct result *result, const struct view *view,
		      const struct model_view *model, const struct length *length)
{
	const struct profile *profile = model->profile;

	put_head(result, profile);
	put_section_deadline(result, profile->section);
	put_verdict(result, profile);
	put_advice(result, &model->advice, length->advice);
	put_section_times(result, profile->section, profile->frames, view->all);
	if (!view->all && section_missed_deadlines(profile->section).count)
		put_slowest_frames(result, profile->section, profile->frames, length->late_frames);

	if (profile->verdict.bound == BOUND_CPU)
		put_cpu_part(result, profile, length->cpu_operators);
	result_group(result, NULL, "On the NPU");
	put_totals(result, profile);
	result_end(result);
	put_layers(result, view, profile, length->layers);
	if (view->all && profile->operators.count < profile->breakdown.num_layers) {
		result_say(result, SAY_HEADING, "Totals by type of operator");
		put_operator_types(result, profile);
	}
	if (profile->verdict.bound != BOUND_CPU)
		put_cpu_part(result, profile, length->cpu_operators);

	result_group(result, NULL, "Notes");
	if (length->hints)
		say_notes(result, profile, NOTE_HINT, false);
	if (view->all)
		say_notes(result, profile, NOTE_DETAIL, false);
	result_end(result);
}

static void put_end(struct result *result, const struct view *view, const struct profile *first)
{
	say_notes(result, first, NOTE_HINT, true);
	if (view->all)
		say_notes(result, first, NOTE_DETAIL, true);
	else if (!view->layer)
		result_say(result, SAY_TEXT,
			   "For more, give --all, --layer NUMBER, or -f html -o profile.html.");
}

/* Of a report of this model alone. The layers that the user asks for come on top of that. */
static size_t count_lines(const struct model_view *model, const struct length *length)
{
	const struct view plain = { 0 };
	size_t size, lines = 0;
	char *text;
	FILE *out = must(open_memstream(&text, &size));
	struct result *result = result_open(out, RESULT_TEXT);

	say_notes(result, model->profile, NOTE_PROBLEM, true);
	put_model(result, &plain, model, length);
	put_end(result, &plain, model->profile);
	result_close(result);
	must_succeed(fclose(out));
	for (size_t i = 0; i < size; i++)
		lines += text[i] == '\n';
	free(text);
	return lines;
}

static const struct length *choose_length(const struct model_view *model)
{
	const struct length *length = short_lengths;

	if (model->options.all)
		return &whole;
	while (length < &short_lengths[ARRAY_SIZE(short_lengths) - 1] &&
	       count_lines(model, length) > MAX_LINES)
		length++;
	return length;
}

static int write_text(struct result *result, const struct view *view, const struct profile *first)
{
	say_notes(result, first, NOTE_PROBLEM, true);
	for (const struct profile *profile = first; profile; profile = profile->next) {
		struct model_view model = model_view_new(view, profile);

		if (!view->layer) {
			put_model(result, view, &model, choose_length(&model));
		} else if (model.num_rows) {
			put_head(result, profile);
			put_layer_details(result, &model);
		}
		model_view_free(&model);
	}
	put_end(result, view, first);
	result_close(result);
	return 0;
}

int write_table(FILE *out, const struct view *view, const struct profile *first)
{
	return write_text(result_open(out, RESULT_TEXT), view, first);
}

int write_markdown(FILE *out, const struct view *view, const struct profile *first)
{
	return write_text(result_open(out, RESULT_MARKDOWN), view, first);
}

void print_findings(const struct profile *first)
{
	struct result *result = result_open(stderr, RESULT_TEXT);

	say_notes(result, first, NOTE_PROBLEM, true);
	for (const struct profile *profile = first; profile; profile = profile->next) {
		struct model_view model = model_view_new(&(struct view){ 0 }, profile);

		put_head(result, profile);
		put_section_deadline(result, profile->section);
		put_verdict(result, profile);
		put_advice(result, &model.advice, SIZE_MAX);
		say_notes(result, profile, NOTE_HINT, false);
		model_view_free(&model);
	}
	say_notes(result, first, NOTE_HINT, true);
	result_close(result);
}
