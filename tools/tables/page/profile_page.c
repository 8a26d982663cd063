// SPDX-License-Identifier: MIT
/* A profile as one page, with an article for each model. */
#include "charts.h"
#include "cli/alloc.h"
#include "frames/frame_notes.h"
#include "tables/findings.h"
#include "tables/formats.h"
#include "tables/frames_tables.h"
#include "tables/profile_fields.h"

#define MAX_ADVICE_LINKS 12

static struct quantity article_id(const struct profile *profile)
{
	struct quantity id;

	snprintf(id.text, sizeof(id.text), "m%zu", profile->section->index);
	return id;
}

static void put_layer_links(FILE *out, const struct model_view *view, const struct advice *advice)
{
	size_t count = 0;

	for (size_t i = 0; i < advice->num_layers && count < MAX_ADVICE_LINKS; i++) {
		struct quantity id, text;

		if (!layer_target(view, advice->layers[i], &id))
			continue;
		if (!count++)
			put_part(out, "line", "Go to layer");
		snprintf(text.text, sizeof(text.text), "#%zu", advice->layers[i]);
		put_part(out, "link", id.text, text.text);
	}
	if (count)
		put_part(out, "line_end");
}

static void put_advice(struct result *page, const struct model_view *view)
{
	if (view->advice.count)
		result_say(page, SAY_HEADING, "What to change");
	for (size_t i = 0; i < view->advice.count; i++) {
		put_part(page_file(page), "section", "box advice");
		put_advice_item(page, &view->advice, i, false);
		put_layer_links(page_file(page), view, &view->advice.items[i]);
		put_part(page_file(page), "section_end");
	}
}

static void put_frames(struct result *page, const struct model_view *view)
{
	const struct profile *profile = view->profile;

	put_timeline(page, view);
	put_part(page_file(page), "columns");
	put_part(page_file(page), "section", "");
	result_group(page, NULL, "Frames");
	put_section_times(page, profile->section, profile->frames, false);
	result_end(page);
	put_part(page_file(page), "section_end");
	put_latency_chart(page, profile->section);
	put_part(page_file(page), "columns_end");
	put_slowest_frames(page, profile->section, profile->frames, SIZE_MAX);
}

static void put_layer_charts(struct result *page, const struct model_view *view)
{
	put_time_chart(page, view);
	put_part(page_file(page), "columns");
	put_part(page_file(page), "section", "");
	result_say(page, SAY_HEADING, "Totals by type of operator");
	put_operator_types(page, view->profile);
	put_part(page_file(page), "section_end");
	put_roofline(page, view);
	put_part(page_file(page), "columns_end");
	put_bandwidth_chart(page, view->profile);
}

static void put_notes(struct result *page, const struct profile *profile, bool of_recording)
{
	result_group(page, NULL, of_recording ? "Notes on the recording" : "Notes");
	say_notes(page, profile, NOTE_HINT, of_recording);
	say_notes(page, profile, NOTE_DETAIL, of_recording);
	result_end(page);
}

static void put_article(struct result *page, const struct model_view *view)
{
	const struct profile *profile = view->profile;

	put_part(page_file(page), "article", article_id(profile).text);
	put_section_title(page, profile->section);
	say_notes(page, profile, NOTE_PROBLEM, false);
	put_section_deadline(page, profile->section);
	put_verdict(page, profile);
	put_totals(page, profile);
	put_advice(page, view);
	put_frames(page, view);
	if (profile->breakdown.num_layers)
		put_layer_charts(page, view);

	result_group(page, NULL, "Operators on the CPU");
	put_cpu_operators(page, profile, SIZE_MAX);
	result_end(page);
	result_group(page, NULL, "Layers");
	put_layer_table(page, view);
	result_end(page);
	put_notes(page, profile, false);
	put_part(page_file(page), "article_end");
}

/* A missed deadline must not hide below the first model. */
static void put_contents(struct result *page, const struct profile *first)
{
	put_part(page_file(page), "section", "contents");
	for (const struct profile *profile = first; profile; profile = profile->next) {
		char *title = must(section_title(profile->section));

		put_part(page_file(page), "line", "");
		put_part(page_file(page), "link", article_id(profile).text, title);
		put_part(page_file(page), "line_end");
		put_section_deadline(page, profile->section);
		free(title);
	}
	put_part(page_file(page), "section_end");
}

int write_html(FILE *out, const struct view *view, const struct profile *first)
{
	struct result *page = page_open(out, section_name(first->section) ?: "NPU profile");
	struct view options = *view;

	options.all = true;
	say_notes(page, first, NOTE_PROBLEM, true);
	if (first->next)
		put_contents(page, first);
	for (const struct profile *profile = first; profile; profile = profile->next) {
		struct model_view model = model_view_new(&options, profile);

		put_article(page, &model);
		model_view_free(&model);
	}
	put_notes(page, first, true);
	page_close(page);
	return 0;
}
