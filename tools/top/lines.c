// SPDX-License-Identifier: MIT
/* top's figures as plain lines. */
#include <inttypes.h>
#include <math.h>
#include <time.h>

#include "cli/text.h"
#include "top.h"

static void put_time_of_day(FILE *out)
{
	time_t now = time(NULL);
	char text[16];

	strftime(text, sizeof(text), "%T", localtime(&now));
	fputs(text, out);
}

/* In fixed units and with no space inside, so that awk can read the columns. */
static void put_column(FILE *out, int width, int decimals, bool estimated, double value)
{
	char text[32] = "-";

	if (!isnan(value))
		snprintf(text, sizeof(text), "%s%.*f", estimated && value ? "~" : "", decimals,
			 value);
	fprintf(out, " %*s", width, text);
}

static void put_header(FILE *out, const struct top_view *view)
{
	fprintf(out, "%-8s %6s %8s %9s %9s", "time", "load%", "inf/s", "mean_ms", "max_ms");
	for (size_t i = 0; i < TOP_NUM_FLOWS; i++)
		fprintf(out, " %4s_%c_MB/s", view->flows[i].port, *view->flows[i].direction);
	fputs(" gap      processes\n", out);
}

static void put_process(FILE *out, const struct process_name *process)
{
	fputc(' ', out);
	put_terminal_text(out, process->comm);
	fprintf(out, "[%" PRIu32 "]", process->pid);
}

void top_print_line(FILE *out, const struct top_view *view)
{
	bool polled = !view->exact_boundaries;

	if (view->num_intervals == 1)
		put_header(out, view);

	put_time_of_day(out);
	put_column(out, 6, 1, view->load_estimated, 100 * view->load);
	put_column(out, 8, 1, polled, (double)view->jobs / view->seconds);
	put_column(out, 9, 3, polled, view->job_mean_ns / NS_PER_MS);
	put_column(out, 9, 3, polled, view->job_max_ns / NS_PER_MS);
	for (size_t i = 0; i < TOP_NUM_FLOWS; i++)
		put_column(out, 11, 1, view->flows[i].estimated, view->flows[i].bytes_per_s / 1e6);
	fprintf(out, " %-8s", view->gap_cause ? ethosu_mon_gap_get_name(view->gap_cause) : "-");
	for (size_t i = 0; i < view->num_processes; i++) {
		put_process(out, &view->processes[i].name);
		if (view->processes[i].jobs)
			fprintf(out, ":%" PRIu64, view->processes[i].jobs);
	}
	fputc('\n', out);
}

static void put_model(FILE *out, const struct top_view *view, const struct top_model *model)
{
	const struct section *section = model->section;
	const double times_ns[] = { model->latency_ns.median, model->latency_ns.max, model->npu_ns,
				    model->queued_ns, model->cpu_ns };

	put_time_of_day(out);
	fprintf(out, " %6" PRIu64 " %6" PRIu64, model->frames, model->failed_frames);
	put_column(out, 6, 1, section->npu_from_edges, 100 * model->load);
	for (size_t i = 0; i < sizeof(times_ns) / sizeof(times_ns[0]); i++)
		put_column(out, 10, 3, !view->exact_boundaries, times_ns[i] / NS_PER_MS);
	fprintf(out, " %5zu", section->index);
	if (section->process.pid)
		put_process(out, &section->process);
	else
		fputs(" -", out);
	fputc(' ', out);
	put_terminal_text(out, section_name(section) ?: "-");
	fputc('\n', out);
}

void top_print_frames(FILE *out, const struct top_view *view)
{
	if (view->num_intervals == 1)
		fprintf(out, "%-8s %6s %6s %6s %10s %10s %10s %10s %10s index process model\n",
			"time", "frames", "failed", "load%", "latency_ms", "max_ms", "npu_ms",
			"queued_ms", "cpu_ms");
	for (size_t i = 0; i < view->num_models; i++)
		if (view->models[i]->frames || view->models[i]->failed_frames)
			put_model(out, view, view->models[i]);
}
