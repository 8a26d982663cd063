// SPDX-License-Identifier: MIT
/* Writes a view in the format that was chosen. */
#include "cli/message.h"
#include "formats.h"

static const struct {
	struct format_spec spec;
	int (*write)(FILE *out, const struct view *view, const struct profile *first);
	bool has_words; /* it shows the verdict, the advice and the notes */
} formats[] = {
	{ { "table", NEEDS_NOTHING }, write_table, true },
	{ { "csv", NEEDS_CSV }, write_csv, false },
	{ { "json", NEEDS_JSON }, write_json, true },
	{ { "trace", NEEDS_JSON }, write_trace, false },
	{ { "html", NEEDS_NOTHING }, write_html, true },
	{ { "frames", NEEDS_CSV }, write_frames, false },
	{ { "markdown", NEEDS_NOTHING }, write_markdown, true },
	{ { "netron", NEEDS_JSON }, write_netron, false },
	{ { "model-explorer", NEEDS_JSON }, write_model_explorer, false },
};

const struct format_table view_format_table = FORMAT_TABLE(formats);

int view_show(const struct view *view, const struct profile *first, size_t format,
	      struct output *output)
{
	int ret = view->layer ? view_check_layer(view->layer, first) : 0;

	if (!ret && (view->from_ns || view->to_ns) && formats[format].write != write_trace)
		ret = usage_error("--from and --to are only for -f trace");
	if (!ret)
		ret = output_begin(output);
	if (!ret)
		ret = formats[format].write(output->file, view, first);
	if (!ret)
		ret = output_flush(output);
	if (!ret && !formats[format].has_words)
		print_findings(first);
	return ret;
}
