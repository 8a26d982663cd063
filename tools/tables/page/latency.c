// SPDX-License-Identifier: MIT
/* The histogram of a model's latency. */
#include "charts.h"
#include "cli/alloc.h"

#define MAX_BARS 24
#define MAX_LABELS 4
/* With fewer frames, a histogram adds nothing to the table of times. */
#define MIN_FRAMES 5
/* Of the chart's height, so that one slow frame among thousands still shows. */
#define MIN_BAR_SHARE 0.02

struct histogram {
	struct histogram_bar bars[MAX_BARS];
	size_t count;
	double unit_ns;
	const char *unit;
};

static struct quantity format_edge(const struct histogram *histogram, uint64_t ns)
{
	struct quantity edge;

	snprintf(edge.text, sizeof(edge.text), "%.7g", (double)ns / histogram->unit_ns);
	return edge;
}

static void put_bar(const struct chart *chart, const struct section *section,
		    const struct histogram *histogram, size_t index)
{
	const struct histogram_bar *bar = &histogram->bars[index];
	const struct quantity low = format_edge(histogram, bar->low);
	const struct quantity high = format_edge(histogram, bar->high);
	const bool is_late = section->deadline_ns && bar->low >= section->deadline_ns;
	double x = (double)index;

	if (!index)
		chart_x_label(chart, x, low.text);
	if ((index + 1) % howmany(histogram->count, MAX_LABELS) == 0)
		chart_x_label(chart, x + 1, high.text);
	if (!bar->count)
		return;
	chart_open_point(chart, is_late ? "failed" : "npu", NULL,
			 text_printf("From %s to %s %s: %s of %s.", low.text, high.text,
				     histogram->unit, format_count(bar->count).text,
				     format_counted(section->frames, "frame").text));
	chart_reach(chart, x, x + 1);
	chart_box(chart, "", x + 0.08, 0, x + 0.92,
		  fmax((double)bar->count, MIN_BAR_SHARE * chart->y.high));
	chart_close_point(chart, NULL);
}

/* One that lies outside the bars is drawn at the chart's edge. */
static void put_deadline(const struct chart *chart, const struct histogram *histogram, uint64_t ns)
{
	const struct histogram_bar *bars = histogram->bars;
	bool is_outside = ns < bars[0].low || ns > bars[histogram->count - 1].high;
	char label[64];
	double x = 0;

	for (size_t i = 0; i < histogram->count && ns > bars[i].low; i++)
		x += fmin((double)(ns - bars[i].low) / (double)(bars[i].high - bars[i].low), 1);
	snprintf(label, sizeof(label), "deadline: %s%s", format_time((double)ns).text,
		 is_outside ? ", off the chart" : "");
	chart_line(chart, "deadline", x, 0, x, chart->y.high);
	chart_label(chart, x, chart->y.high, label);
}

void put_latency_chart(struct result *page, const struct section *section)
{
	const bool is_short = section->times_ns[FRAME_LATENCY].min < NS_PER_MS;
	struct histogram histogram = { .unit_ns = is_short ? NS_PER_US : NS_PER_MS,
				       .unit = is_short ? "us" : "ms" };
	struct chart chart = { .out = page_file(page) };
	double most = MIN_FRAMES;
	char title[48];

	if (section->frames < MIN_FRAMES || !section_knows(section, FRAME_LATENCY))
		return;
	histogram.count = section_histogram(section, histogram.bars, MAX_BARS);
	if (!histogram.count || (histogram.count == 1 && !section->deadline_ns))
		return;
	for (size_t i = 0; i < histogram.count; i++)
		most = fmax(most, (double)histogram.bars[i].count);
	snprintf(title, sizeof(title), "%slatency, %s",
		 section_latency_is_bound(section) ? "lower bound of the " : "", histogram.unit);
	chart.x = (struct axis){ 0, (double)histogram.count, .title = title };
	chart.y = axis_around(0, most, "frames");

	put_part(chart.out, "section", "");
	result_say(page, SAY_HEADING, "Latency histogram");
	chart_open(&chart, "", "Latency histogram");
	for (size_t i = 0; i < histogram.count; i++)
		put_bar(&chart, section, &histogram, i);
	if (section->deadline_ns)
		put_deadline(&chart, &histogram, section->deadline_ns);
	chart_close(&chart);
	put_part(chart.out, "section_end");
}
