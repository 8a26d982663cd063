// SPDX-License-Identifier: MIT
/* A profile as one page, with an article for each model. This file has its sentences. */
#include "article.h"
#include "cli/alloc.h"
#include "frames/frame_notes.h"
#include "report/cells.h"
#include "report/labels.h"
#include "slots.h"
#include "template.h"

#define NAME_WIDTH 30
#define MAX_ADVICE_LINKS 12

extern const char embedded_profile_html[];

static void put_id(FILE *out, const void *article)
{
	fprintf(out, "m%zu", profile_of(article)->section->index);
}

static void put_title(FILE *out, const void *article)
{
	put_and_free(out, describe_target(profile_of(article)));
}

static void put_process(FILE *out, const void *article)
{
	const struct section *section = profile_of(article)->section;

	if (section->workload == WORKLOAD_PROFILER)
		fputs("Run by ethosu-mon profile, which leaves out any CPU operators. ", out);
	else if (section->process.pid)
		put_escaped(out, "Run by %s (pid %u). ", section->process.comm,
			    section->process.pid);
	fprintf(out, "Whole frames: %s. NPU jobs in each: %zu.", format_count(section->frames).text,
		section->jobs_per_frame);
}

static bool has_advice(const void *article)
{
	return profile_of(article)->advice.count;
}

static void put_layer_links(FILE *out, const struct article *article, const struct advice *advice)
{
	size_t count = 0;

	for (size_t i = 0; i < advice->num_layers && count < MAX_ADVICE_LINKS; i++) {
		struct quantity id;

		if (layer_target(article, advice->layers[i], &id))
			fprintf(out, "%s <a href=\"#%s\">#%zu</a>",
				count++ ? "" : "<p class=\"about\">Go to layer", id.text,
				advice->layers[i]);
	}
}

static void put_advice(FILE *out, const void *article)
{
	const struct advice_list *list = &profile_of(article)->advice;

	for (const struct advice *advice = list->items; advice < list->items + list->count;
	     advice++) {
		fputs("<li class=\"box\"><h3>", out);
		put_html_text(out, advice->title);
		if (!isnan(advice->saves_at_most))
			fprintf(out, " <span class=\"saving\">saves at most %s%.0f%%</span>",
				advice->uncertain ? "~" : "", ceil(100 * advice->saves_at_most));
		fputs("</h3>\n<p>", out);
		put_html_text(out, advice->text);
		fputs("</p>\n", out);
		if (advice->command) {
			fputs("<pre>", out);
			put_html_text(out, advice->command);
			fputs("</pre>\n", out);
		}
		put_layer_links(out, article, advice);
		fputs("</li>\n", out);
	}
}

static void put_verdict(FILE *out, const void *article)
{
	const struct profile *profile = profile_of(article);
	char *sentences[] = { describe_totals(profile), describe_speed(profile),
			      describe_traffic(profile), describe_costliest(profile) };

	fputs("<p><strong>", out);
	put_html_text(out, profile->verdict.text);
	fputs("</strong></p>\n<p>", out);
	for (size_t i = 0; i < ARRAY_SIZE(sentences); i++) {
		put_and_free(out, sentences[i]);
		putc('\n', out);
	}
	fputs("</p>\n", out);
}

static bool has_layers(const void *article)
{
	return profile_of(article)->num_layers;
}

static bool has_rows(const void *article)
{
	return ((const struct article *)article)->view.num_rows;
}

static void put_unit(FILE *out, const void *article)
{
	fputs(table_time_unit(profile_of(article)), out);
}

static void put_port0(FILE *out, const void *article)
{
	put_html_text(out, profile_of(article)->memory.labels[0]);
}

static void put_port1(FILE *out, const void *article)
{
	put_html_text(out, profile_of(article)->memory.labels[1]);
}

static void put_port0_phrase(FILE *out, const void *article)
{
	put_html_text(out, profile_of(article)->memory.phrases[0]);
}

static void put_port1_phrase(FILE *out, const void *article)
{
	put_html_text(out, profile_of(article)->memory.phrases[1]);
}

static bool has_notes(const void *article)
{
	return profile_of(article)->notes.count;
}

static void put_notes(FILE *out, const void *article)
{
	const struct text_list *notes = &profile_of(article)->notes;

	for (size_t i = 0; i < notes->count; i++) {
		fputs("<li>", out);
		put_html_text(out, notes->lines[i]);
		fputs("</li>\n", out);
	}
}

static const struct slot slots[] = {
	{ "id", put_id, NULL },
	{ "title", put_title, NULL },
	{ "process", put_process, NULL },
	{ "advice", put_advice, has_advice },
	{ "verdict", put_verdict, NULL },
	{ "timeline", put_timeline, has_timeline },
	{ "frame_times", put_frame_times, has_frame_times },
	{ "slowest_frames", put_slowest_rows, NULL },
	{ "histogram", put_histogram_chart, has_histogram },
	{ "time_chart", put_time_chart, has_layers },
	{ "operators", put_operator_rows, NULL },
	{ "roofline", put_roofline, has_roofline },
	{ "bandwidth", put_bandwidth_chart, has_traffic },
	{ "cpu_operators", put_cpu_operator_rows, has_cpu_rows },
	{ "layers", put_layer_rows, has_rows },
	{ "unit", put_unit, NULL },
	{ "port0", put_port0, NULL },
	{ "port1", put_port1, NULL },
	{ "port0_phrase", put_port0_phrase, NULL },
	{ "port1_phrase", put_port1_phrase, NULL },
	{ "notes", put_notes, has_notes },
	{ 0 },
};

static void put_article(FILE *out, const struct view *view, struct profile *profile)
{
	struct article article = {
		.view = view_for(view, profile),
		.labels = layer_labels(profile, NAME_WIDTH),
		.has_row = must_new(profile->num_layers, sizeof(bool)),
	};

	for (size_t i = 0; i < article.view.num_rows; i++)
		article.has_row[article.view.rows[i]->index] = true;
	fill_template(out, embedded_profile_html, slots, &article);
	free(article.has_row);
	free_labels(article.labels);
	view_free(&article.view);
}

static void put_contents(FILE *out, const struct profile *first)
{
	fputs("<nav>This recording has several models or processes:<ul>\n", out);
	for (const struct profile *profile = first; profile; profile = profile->next) {
		fprintf(out, "<li><a href=\"#m%zu\">", profile->section->index);
		put_and_free(out, section_title(profile->section));
		fputs("</a></li>\n", out);
	}
	fputs("</ul></nav>\n", out);
}

static void put_body(FILE *out, const void *data)
{
	const struct view *view = data;

	if (view->profile->next)
		put_contents(out, view->profile);
	for (struct profile *profile = view->profile; profile; profile = profile->next)
		put_article(out, view, profile);
}

int write_html(FILE *out, const struct view *view)
{
	char *title = describe_target(view->profile);

	put_page(out, title, put_body, view);
	free(title);
	return 0;
}
