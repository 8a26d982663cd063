// SPDX-License-Identifier: MIT
#include "printer.h"

#include "cli/message.h"
#include "tables/frames_tables.h"

enum format_kind {
	KIND_TABLES,
	KIND_FRAMES,
	KIND_PROMETHEUS,
	KIND_OPENMETRICS,
};

static const struct stat_format {
	struct format_spec spec;
	enum format_kind kind;
	enum result_format result;
	stat_tables *put;
} formats[] = {
	{ { "text", NEEDS_NOTHING }, KIND_TABLES, RESULT_TEXT, stat_put_summary },
	{ { "csv", NEEDS_CSV }, KIND_TABLES, RESULT_CSV, stat_put_rows },
	{ { "json", NEEDS_JSON }, KIND_TABLES, RESULT_JSON, stat_put_object },
	{ { "frames", NEEDS_CSV }, .kind = KIND_FRAMES },
	{ { "prometheus", NEEDS_NOTHING }, .kind = KIND_PROMETHEUS },
	{ { "openmetrics", NEEDS_NOTHING }, .kind = KIND_OPENMETRICS },
};

static const struct stat_format perf_format = { { "-x", NEEDS_CSV },
						KIND_TABLES,
						RESULT_CSV,
						stat_put_perf_rows };

const struct format_table stat_formats = FORMAT_TABLE(formats);

static bool is_series(const struct printer *printer)
{
	return printer->format->kind >= KIND_PROMETHEUS;
}

static void write_series(const struct printer *printer, FILE *out)
{
	time_series_write(&printer->series, printer->view.figures, out,
			  printer->format->kind == KIND_OPENMETRICS);
}

/* Before there are figures, it only checks that the file can be written. */
static int replace_file(const struct printer *printer)
{
	struct output output;
	int ret = output_open(&output, printer->path);

	if (!ret && printer->view.figures)
		ret = output_begin(&output);
	if (!ret && printer->view.figures)
		write_series(printer, output.file);
	return output_finish(&output, ret);
}

int printer_open(struct printer *printer, const struct options *options)
{
	const struct stat_view *view = &printer->view;

	printer->format = view->separator ? &perf_format : &formats[options->format];
	printer->path = options->output;
	printer->view.hints = &printer->hints;
	if (view->separator && (options->format || !*view->separator))
		return usage_error("-x needs a separator, as in -x, and does not go with -f");
	if (view->repeats && printer->format->kind != KIND_TABLES)
		return usage_error("-r does not go with -f %s", printer->format->spec.name);

	if (is_series(printer) && view->has_intervals && output_is_file(printer->path))
		return replace_file(printer);
	return output_open_as(&printer->output, printer->path,
			      view->has_intervals ? OUTPUT_LIVE : OUTPUT_TOTALS);
}

bool printer_takes_frames(const struct printer *printer)
{
	return printer->format->kind == KIND_FRAMES;
}

static struct result *frame_rows(struct printer *printer)
{
	if (!printer->frame_rows) {
		printer->frame_rows = result_open(printer->output.file, RESULT_CSV);
		begin_frame_rows(printer->frame_rows);
	}
	return printer->frame_rows;
}

void printer_put_frame(struct printer *printer, const struct frame *frame,
		       const struct frame_totals *totals)
{
	put_frame_row(frame_rows(printer), frame, totals);
}

static void put_tables(const struct printer *printer)
{
	enum result_format format = printer->format->result;
	struct result *result;

	if (format == RESULT_JSON && printer->view.has_intervals)
		format = RESULT_JSON_LINE;
	if (format == RESULT_TEXT && printer->view.continues)
		fputc('\n', printer->output.file);
	result = result_open(printer->output.file, format);
	printer->format->put(result, &printer->view);
	result_close(result);
}

/* For the formats that have no place for them. */
static void print_problems(const struct note_list *notes)
{
	for (size_t i = 0; i < notes->count; i++)
		if (notes->items[i].level == NOTE_PROBLEM)
			print_note("%s", notes->items[i].text);
}

int printer_put(struct printer *printer, const struct figures *figures)
{
	printer->view.figures = figures;
	if (is_series(printer)) {
		time_series_add(&printer->series, figures);
		if (!printer->output.file)
			return replace_file(printer);
		write_series(printer, printer->output.file);
	} else if (printer_takes_frames(printer)) {
		frame_rows(printer);
		print_problems(&figures->notes);
	} else {
		put_tables(printer);
	}
	printer->view.continues = true;
	return output_flush(&printer->output);
}

int printer_close(struct printer *printer, int status)
{
	if (printer->frame_rows)
		result_close(printer->frame_rows);
	note_list_free(&printer->hints);
	time_series_free(&printer->series);
	return output_finish(&printer->output, status);
}
