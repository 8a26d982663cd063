// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <math.h>

#include "cli/alloc.h"
#include "cli/text.h"
#include "frames/frame_notes.h"
#include "frames/frame_places.h"
#include "frames_output.h"
#include "units.h"

#define HISTOGRAM_BARS 8
#define BAR_WIDTH 40

struct table {
	FILE *out;
	const struct section *section;
	const char *unit;
	double unit_ns;
	int decimals;
};

static void put_title(FILE *out, const struct section *section)
{
	char *title = must(section_title(section));
	double rate = section_frame_rate(section);

	put_terminal_text(out, title);
	free(title);
	fprintf(out, ": %s",
		format_counted(section->frames, section->frames ? "frame" : "whole frame").text);
	if (section->jobs_per_frame)
		fprintf(out, " of %s", format_counted(section->jobs_per_frame, "job").text);
	else if (section->frames)
		fputs(" with no job on the NPU", out);
	if (!isnan(rate))
		fprintf(out, ", %.*f a second", rate < 1 ? 3 : 1, rate);
	fputs(section->approximate && section->workload != WORKLOAD_LOG ? " (found by polling)\n" :
									  "\n",
	      out);
}

static void put_time(const struct table *table, double time)
{
	if (isnan(time))
		fprintf(table->out, " %9s", "-");
	else
		fprintf(table->out, " %9.*f", time < 99999 ? table->decimals : 0, time);
}

static bool has_row(const struct section *section, enum frame_time time)
{
	if (!section_knows(section, time))
		return false;
	if (!section->jobs_per_frame)
		return time == FRAME_LATENCY || time == FRAME_CPU;
	return time != FRAME_CPU && (time != FRAME_CPU_BETWEEN || section->jobs_per_frame > 1);
}

static void put_times(const struct table *table)
{
	const struct section *section = table->section;
	char heading[32];

	snprintf(heading, sizeof(heading), "Time per frame (%s)", table->unit);
	fprintf(table->out, "  %-22s %9s %9s %9s %9s %9s %6s\n", heading, "median", "min", "p99",
		"p99.9", "max", "share");
	for (enum frame_time time = 0; time < NUM_FRAME_TIMES; time++) {
		struct summary summary = section_summarize(section, time, table->unit_ns);
		double share = section_share(section, time);
		bool is_pause = time == FRAME_CPU_BETWEEN && section->workload == WORKLOAD_PROFILER;

		if (!has_row(section, time))
			continue;
		fprintf(table->out, time == FRAME_LATENCY ? "  %-22s" : "    %-20s",
			is_pause ? "Between the jobs" : frame_time_names[time]);
		put_time(table, summary.median);
		put_time(table, summary.min);
		put_time(table, summary.p99);
		put_time(table, summary.p999);
		put_time(table, summary.max);
		if (time != FRAME_LATENCY && !isnan(share))
			fprintf(table->out, " %5.1f%%", 100 * share);
		fputc('\n', table->out);
	}
}

static void put_deadline(FILE *out, const struct section *section, uint64_t deadline_ns)
{
	uint64_t missed = section->missed_deadlines;

	fprintf(out, "  Deadline of %s: ", format_time((double)deadline_ns).text);
	if (!missed)
		fputs("met by every frame\n", out);
	else
		fprintf(out, "missed by %s of %s (%.3g%%)\n", format_count(missed).text,
			format_counted(section->frames, "frame").text,
			100 * (double)missed / (double)section->frames);
}

static void put_histogram(const struct table *table)
{
	struct histogram_bar bars[HISTOGRAM_BARS];
	size_t count = section_histogram(table->section, bars, HISTOGRAM_BARS);
	uint64_t most = 0;
	char range[64];

	if (count < 2)
		return;
	for (size_t i = 0; i < count; i++)
		most = MAX(most, bars[i].count);

	snprintf(range, sizeof(range), "Latency (%s)", table->unit);
	fprintf(table->out, "\n  %-22s %9s\n", range, "frames");
	for (size_t i = 0; i < count; i++) {
		int width = (int)ceil(BAR_WIDTH * (double)bars[i].count / (double)most);

		snprintf(range, sizeof(range), "%.7g to %.7g", (double)bars[i].low / table->unit_ns,
			 (double)bars[i].high / table->unit_ns);
		fprintf(table->out, "    %-20s %9s%s", range, format_count(bars[i].count).text,
			width ? "  " : "");
		while (width--)
			fputc('#', table->out);
		fputc('\n', table->out);
	}
}

static void put_delay(FILE *out, const struct frame *frame)
{
	enum frame_time delay = frame_main_delay(frame);

	fprintf(out, "  %s", frame_place(delay));
	if (frame->behind.pid) {
		fputs(delay == FRAME_QUEUED ? " behind " : "; also behind ", out);
		put_terminal_text(out, frame->behind.comm);
		fprintf(out, " (pid %" PRIu32 ")", frame->behind.pid);
	}
	fputc('\n', out);
}

static void put_slowest(const struct table *table, const struct frame_totals *totals)
{
	static const enum frame_time columns[] = { FRAME_LATENCY, FRAME_NPU, FRAME_QUEUED,
						   FRAME_CPU };
	const struct section *section = table->section;
	size_t count = section_count_late(section, MAX(section->missed_deadlines, SLOWEST_SHOWN));
	char label[64];

	if (!count)
		return;

	snprintf(label, sizeof(label), "Slowest frames (%s)", table->unit);
	fprintf(table->out, "\n  %-22s %9s %9s %9s %9s  %s\n", label, "latency", "NPU", "queued",
		"CPU", "most time was lost");
	for (const struct frame *frame = section->slowest; count--; frame++) {
		uint64_t at_ns = frame->start_ns - MIN(totals->start_ns, frame->start_ns);

		snprintf(label, sizeof(label), "#%" PRIu64 " at %.3f s", frame->number,
			 (double)at_ns / NS_PER_S);
		fprintf(table->out, "    %-20s", label);
		for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
			put_time(table,
				 section_knows(section, columns[i]) ?
					 (double)frame->times_ns[columns[i]] / table->unit_ns :
					 NAN);
		put_delay(table->out, frame);
	}
}

void frames_put_section(FILE *out, const struct section *section, const struct frame_totals *totals)
{
	bool is_short = section->times_ns[FRAME_LATENCY].min < NS_PER_MS;
	const struct table table = { out, section, is_short ? "us" : "ms",
				     is_short ? NS_PER_US : NS_PER_MS, is_short ? 1 : 3 };

	put_title(out, section);
	if (!section->frames || !section_knows(section, FRAME_NPU))
		return;
	put_times(&table);
	if (totals->deadline_ns && section_knows(section, FRAME_LATENCY))
		put_deadline(out, section, totals->deadline_ns);
	if (section->workload != WORKLOAD_APPLICATION ||
	    (section->frames < MIN_FRAMES_FOR_SPREAD && !section->missed_deadlines))
		return;
	put_histogram(&table);
	put_slowest(&table, totals);
}
