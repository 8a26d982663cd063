// SPDX-License-Identifier: MIT
/* Writes a view in the format that was chosen. */
#include "cli/alloc.h"
#include "view.h"

static const struct {
	struct format_spec spec;
	int (*write)(FILE *out, const struct view *view);
	bool has_words; /* it shows the verdict, the advice and the notes */
	bool reads_again;
} formats[] = {
	{ { "table", NEEDS_NOTHING }, write_table, .has_words = true },
	{ { "csv", NEEDS_CSV }, write_csv, .has_words = false },
	{ { "json", NEEDS_JSON }, write_json, .has_words = true },
	{ { "trace", NEEDS_JSON }, write_trace, .reads_again = true },
	{ { "html", NEEDS_NOTHING }, write_html, .has_words = true },
	{ { "frames", NEEDS_CSV }, write_frames, .has_words = false },
};

const struct format_table view_format_table = FORMAT_TABLE(formats);

/* For a format that has no place for sentences. */
static void print_words(const struct profile *profile)
{
	if (profile->frames->num_sections > 1)
		print_note("%s, process %u:", profile->network->model_name ?: "Captured streams",
			   profile->section->process.pid);
	print_note("%s", profile->verdict.text);
	for (size_t i = 0; i < profile->advice.count; i++) {
		print_note("Advice: %s", profile->advice.items[i].text);
		if (profile->advice.items[i].command)
			print_note("  %s", profile->advice.items[i].command);
	}
	for (size_t i = 0; i < profile->notes.count; i++)
		print_note("%s", profile->notes.lines[i]);
}

static int write_view(const struct view *view, size_t format, struct output *output)
{
	int ret = formats[format].reads_again ? prepare_trace(view->profile) : 0;

	if (ret)
		return ret;
	ret = output_begin(output);
	if (ret)
		return ret;
	ret = formats[format].write(output->file, view);
	if (ret)
		return ret;
	return output_flush(output);
}

int view_show(const struct view *view, struct profile *profile, size_t format,
	      struct output *output)
{
	int ret = view->layer ? view_check_layer(view->layer, profile) : 0;
	struct view first;

	if (ret)
		return ret;
	first = view_for(view, profile);
	ret = write_view(&first, format, output);
	view_free(&first);
	for (; profile && !ret && !formats[format].has_words; profile = profile->next)
		print_words(profile);
	return ret;
}
