// SPDX-License-Identifier: MIT
/* top's figures as text, and as one plain line for each interval. */
#include <inttypes.h>
#include <math.h>
#include <time.h>

#include "common/text.h"
#include "top.h"

static const struct quantity unknown = { "-" };

struct quantity top_format_share(double share)
{
	struct quantity result = unknown;

	if (!isnan(share))
		snprintf(result.text, sizeof(result.text), "%.1f%%", 100 * share);
	return result;
}

struct quantity top_format_latency(uint64_t sum_ns, uint64_t inferences)
{
	return sum_ns ? format_time((double)sum_ns / inferences) : unknown;
}

struct quantity top_format_flow(const struct top_view *view, const struct top_flow *flow)
{
	struct quantity result = unknown;

	if (!isnan(flow->bytes_per_s))
		snprintf(result.text, sizeof(result.text), "%s%.20s/s",
			 view->flows_estimated && flow->bytes_per_s ? "~" : "",
			 format_bytes(flow->bytes_per_s).text);
	return result;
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

static void put_processes(FILE *out, const struct top_view *view)
{
	for (size_t i = 0; i < view->num_processes; i++) {
		const struct top_process *process = &view->processes[i];

		if (view->exact_boundaries && !process->tally.inferences)
			continue;
		fputc(' ', out);
		put_terminal_text(out, process->name);
		fprintf(out, "[%" PRIu32 "]", process->pid);
		if (view->exact_boundaries)
			fprintf(out, ":%" PRIu64, process->tally.inferences);
	}
}

void top_print_line(FILE *out, const struct top_view *view)
{
	const struct top_tally *tally = &view->tally;
	bool polled = !view->exact_boundaries;
	time_t now = time(NULL);
	char time_of_day[16];

	if (view->num_intervals == 1)
		put_header(out, view);

	strftime(time_of_day, sizeof(time_of_day), "%T", localtime(&now));
	fputs(time_of_day, out);
	put_column(out, 6, 1, false, 100 * view->load);
	put_column(out, 8, 1, polled, tally->inferences / view->seconds);
	put_column(out, 9, 3, polled,
		   tally->inferences ? tally->latency_ns / 1e6 / tally->inferences : NAN);
	put_column(out, 9, 3, polled, tally->inferences ? tally->max_latency_ns / 1e6 : NAN);
	for (size_t i = 0; i < TOP_NUM_FLOWS; i++)
		put_column(out, 11, 1, view->flows_estimated, view->flows[i].bytes_per_s / 1e6);
	fprintf(out, " %-8s", view->gap_cause ? ethosu_mon_gap_get_name(view->gap_cause) : "-");
	put_processes(out, view);
	fputc('\n', out);
}
