// SPDX-License-Identifier: MIT
/* How long frames take, and how that varies. */
#include <inttypes.h>

#include "article.h"
#include "chart.h"
#include "cli/alloc.h"
#include "frames/frame_places.h"
#include "report/cells.h"
#include "report/frames_output.h"
#include "slots.h"
#include "table.h"
#include "template.h"

#define MAX_BARS 24
#define MAX_LABELS 4
/* Of the chart's height, so that one slow frame among thousands still shows. */
#define MIN_BAR_SHARE 0.02

bool has_frame_times(const void *article)
{
	const struct section *section = profile_of(article)->section;

	return section->frames && section_knows(section, FRAME_LATENCY);
}

static void put_time_cell(FILE *out, double ns)
{
	fprintf(out, "<td class=\"n\">%s</td>", isnan(ns) ? "-" : format_time(ns).text);
}

void put_frame_times(FILE *out, const void *article)
{
	const struct section *section = profile_of(article)->section;

	for (enum frame_time time = 0; time <= FRAME_CPU; time++) {
		struct summary summary = section_summarize(section, time, 1);

		if (!summary.count)
			continue;
		fprintf(out, "<tr><th scope=\"row\">%s</th>", frame_time_names[time]);
		put_time_cell(out, summary.median);
		put_time_cell(out, summary.p99);
		put_time_cell(out, summary.max);
		put_number_cell(out, 100 * section_share(section, time), 1, false);
		fputs("</tr>\n", out);
	}
}

bool has_histogram(const void *article)
{
	return has_frame_times(article) &&
	       profile_of(article)->section->frames >= MIN_FRAMES_FOR_SPREAD;
}

static struct quantity format_edge(uint64_t ns, double unit_ns)
{
	struct quantity edge;

	snprintf(edge.text, sizeof(edge.text), "%.7g", (double)ns / unit_ns);
	return edge;
}

void put_histogram_chart(FILE *out, const void *article)
{
	const struct section *section = profile_of(article)->section;
	const bool is_short = section->times_ns[FRAME_LATENCY].min < NS_PER_MS;
	const double unit_ns = is_short ? NS_PER_US : NS_PER_MS;
	struct histogram_bar bars[MAX_BARS];
	size_t count = section_histogram(section, bars, MAX_BARS);
	struct chart chart = { .out = out,
			       .x = { 0, (double)MAX(count, 1),
				      .title = is_short ? "latency, us" : "latency, ms" } };
	double most = MIN_FRAMES_FOR_SPREAD;

	for (size_t i = 0; i < count; i++)
		most = fmax(most, (double)bars[i].count);
	chart.y = axis_around(0, most, "frames");
	chart_open(&chart, "", "Latency histogram");
	for (size_t i = 0; i < count; i++) {
		struct quantity low = format_edge(bars[i].low, unit_ns);
		struct quantity high = format_edge(bars[i].high, unit_ns);
		double x = (double)i, frames = (double)bars[i].count;

		if (!i)
			chart_x_label(&chart, x, low.text);
		if ((i + 1) % howmany(count, MAX_LABELS) == 0)
			chart_x_label(&chart, x + 1, high.text);
		if (!bars[i].count)
			continue;
		chart_open_point(&chart, "npu", NULL,
				 text_printf("From %s to %s %s: %s of %s.", low.text, high.text,
					     is_short ? "us" : "ms",
					     format_count(bars[i].count).text,
					     format_counted(section->frames, "frame").text));
		chart_reach(&chart, x, x + 1);
		chart_box(&chart, "", x + 0.08, 0, x + 0.92,
			  fmax(frames, MIN_BAR_SHARE * chart.y.high));
		chart_close_point(&chart, NULL);
	}
	chart_close(&chart);
}

static void put_slow_frame(FILE *out, const struct frame *frame)
{
	fprintf(out, "<li>Frame %" PRIu64 " took %s, and lost most time %s.", frame->number,
		format_time((double)frame->times_ns[FRAME_LATENCY]).text,
		frame_place(frame_main_delay(frame)));
	if (frame->behind.pid)
		put_escaped(out, " It waited for %s (pid %" PRIu32 ").", frame->behind.comm,
			    frame->behind.pid);
	putc('\n', out);
}

void put_slowest_rows(FILE *out, const void *article)
{
	const struct profile *profile = profile_of(article);
	const struct section *section = profile->section;
	size_t count = section_count_late(section, SLOWEST_SHOWN);

	if (profile->frames->deadline_ns)
		fprintf(out,
			"<p><strong>Frames that missed the deadline of %s: %s of %s.</strong>\n",
			format_time((double)profile->frames->deadline_ns).text,
			format_count(section->missed_deadlines).text,
			format_count(section->frames).text);
	if (!count || section->workload != WORKLOAD_APPLICATION || !has_histogram(article))
		return;
	fputs("<p>The slowest frames:</p>\n<ul>\n", out);
	for (size_t i = 0; i < count; i++)
		put_slow_frame(out, &section->slowest[i]);
	fputs("</ul>\n", out);
}
