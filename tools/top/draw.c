// SPDX-License-Identifier: MIT
#include "draw.h"

#ifdef HAVE_NCURSES

#include <curses.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

#include "array.h"
#include "cli/message.h"
#include "cli/text.h"
#include "render/result.h"

#define AXIS_WIDTH 6
#define MAX_GRAPH_ROWS 20
#define ROWS_BESIDE_GRAPH 16
/* From this width on, a model's row has more columns. */
#define WIDE_COLUMNS 110

/* Users' text, made safe and cut short. */
struct label {
	char text[128];
};

/* Cut at the right edge, where curses would wrap. */
static PRINTF_LIKE(3) void put_row(int row, attr_t attribute, const char *format, ...)
{
	char text[256];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (move(row, 0) == ERR)
		return;
	addnstr(text, COLS);
	mvchgat(row, 0, -1, attribute, 0, NULL);
}

static struct label make_label(const char *text)
{
	struct label label = { "" };
	FILE *out = must(fmemopen(label.text, sizeof(label.text) - 1, "w"));

	put_terminal_text(out, text);
	fclose(out);
	return label;
}

static struct quantity cell_text(struct value value)
{
	struct quantity cell = { "-" };

	if (value_is_known(value))
		snprintf(cell.text, sizeof(cell.text), "%s%.24s",
			 value.quality == QUALITY_AT_LEAST  ? ">=" :
			 value.quality == QUALITY_UNCERTAIN ? "~" :
							      "",
			 format_value(value_exact(value.unit, value.number)).text);
	return cell;
}

static void draw_title(const struct top_view *view)
{
	put_row(0, A_REVERSE, "%s  ethos-%s-%u  %s  owner %s  every %s", view->info->name,
		view->info->product, view->info->macs_per_cycle,
		view->clock_hz ? format_frequency((double)view->clock_hz).text : "clock unknown",
		view->info->owner, format_time((double)view->interval_ns).text);
}

static void draw_trouble(int row, const struct top_view *view)
{
	if (view->hangs)
		put_row(row, A_BOLD, "The NPU seems to hang: a job has not ended after %s",
			format_time((double)view->unfinished_ns).text);
	else if (view->gap_cause)
		put_row(row, A_BOLD, "Figures are too low: %s",
			ethosu_mon_gap_get_description(view->gap_cause));
	else if (view->failed_jobs)
		put_row(row, A_BOLD, "Jobs that failed: %" PRIu64, view->failed_jobs);
	else if (view->unfinished_jobs && view->unfinished_ns > view->interval_ns)
		put_row(row, A_NORMAL, "A job has been running for %s",
			format_time((double)view->unfinished_ns).text);
	else if (!view->clock_hz && view->load.quality != QUALITY_EXACT)
		put_row(row, A_NORMAL, "For an exact load, give the NPU's clock rate with --clock");
}

static int draw_totals(int row, const struct top_view *view)
{
	put_row(row++, A_BOLD, "Load     %-8s Frames %.1f/s  Jobs %s%s", cell_text(view->load).text,
		(double)view->frames / view->seconds, cell_text(view->job_rate).text,
		view->exact_boundaries ? "" : " (found by polling)");
	for (const struct top_flow *flow = view->flows; flow < view->flows + TOP_NUM_FLOWS;
	     flow += 2)
		put_row(row++, A_NORMAL, "%-8s %-5s %-12s %-5s %s", flow->port, flow[0].direction,
			cell_text(flow[0].bandwidth).text, flow[1].direction,
			cell_text(flow[1].bandwidth).text);
	draw_trouble(row, view);
	return row + 1;
}

/* @fill is how much of the cell lies under the load. Any load at all leaves a mark. */
static chtype graph_cell(double fill, bool bottom)
{
	if (isnan(fill))
		return bottom ? '?' : ' ';
	if (fill >= 0.75)
		return '#';
	if (fill >= 0.25)
		return ':';
	return bottom && fill > 0 ? '.' : ' ';
}

static double load_at(const struct top_view *view, int age)
{
	return view->history[(view->num_intervals - 1 - age) % TOP_HISTORY];
}

/* The percentage at the top of the graph. */
static int choose_scale(const struct top_view *view, int num_columns)
{
	static const int scales[] = { 1, 2, 5, 10, 20, 50, 100 };
	size_t scale = 0;

	for (int age = 0; age < num_columns; age++)
		while (scale + 1 < ARRAY_SIZE(scales) && 100 * load_at(view, age) > scales[scale])
			scale++;
	return scales[scale];
}

static int draw_graph(int top, const struct top_view *view)
{
	int rows = MIN(MAX(LINES - ROWS_BESIDE_GRAPH, 2), MAX_GRAPH_ROWS);
	int width = MIN(MAX(COLS - AXIS_WIDTH, 0), TOP_HISTORY);
	int filled = (int)MIN((uint64_t)width, view->num_intervals);
	int scale = choose_scale(view, filled);

	for (int level = 0; level < rows; level++) {
		int row = top + rows - 1 - level;

		if (!level || level == rows - 1)
			put_row(row, A_NORMAL, "%3d%% |", level ? scale : 0);
		else
			put_row(row, A_NORMAL, "%6s", "|");
		for (int age = 0; age < filled; age++)
			mvaddch(row, AXIS_WIDTH + width - 1 - age,
				graph_cell(load_at(view, age) * 100 / scale * rows - level,
					   !level));
	}
	if (width) {
		put_row(top + rows, A_NORMAL, "%*s%s ago", AXIS_WIDTH, "",
			format_time((double)width * (double)view->interval_ns).text);
		mvaddstr(top + rows, AXIS_WIDTH + width - 3, "now");
	}
	return top + rows + 1;
}

/* Each interval's slowest frame, against the slowest of those that are shown. */
static void draw_latency_history(int row, int column, const struct top_view *view,
				 const struct top_model *model)
{
	static const char levels[] = "_.-=*#";
	int width = MIN(MAX(COLS - column, 0), TOP_MODEL_HISTORY);
	int filled = (int)MIN((uint64_t)width, view->num_intervals);
	double ns[TOP_MODEL_HISTORY], most_ns = 0;

	for (int age = 0; age < filled; age++) {
		ns[age] = model->history_ns[(view->num_intervals - 1 - age) % TOP_MODEL_HISTORY];
		most_ns = fmax(most_ns, ns[age]);
	}
	for (int age = 0; age < filled; age++)
		if (ns[age] > 0)
			mvaddch(row, column + width - 1 - age,
				levels[(int)ceil(ns[age] / most_ns * (double)strlen(levels)) - 1]);
}

/* Returns the width. */
static int put_model_row(int row, attr_t attribute, const char *const cells[10])
{
	bool wide = COLS >= WIDE_COLUMNS;
	int name_width = wide ? 20 : 10;
	char text[160];
	int used = snprintf(text, sizeof(text), "%7s %-11.11s %-*.*s %7s %7s %10s %10s ", cells[0],
			    cells[1], name_width, name_width, cells[2], cells[3], cells[4],
			    cells[5], cells[6]);

	if (wide)
		used += snprintf(text + used, sizeof(text) - used, "%9s %9s ", cells[7], cells[8]);
	put_row(row, attribute, "%s%s", text, cells[9]);
	return used;
}

static void draw_model(int row, const struct top_view *view, const struct top_model *model)
{
	struct label comm = make_label(model->shared ? "(others)" : model->process.comm);
	struct label name = make_label(model->mixed ? "(several)" :
				       *model->name ? model->name :
						      "-");
	struct quantity load = cell_text(model->load), total = format_count(model->total_frames);
	struct quantity median = cell_text(model->latency), max = cell_text(model->slowest);
	struct quantity queued = cell_text(model->queued);
	char pid[16] = "-", rate[16];

	if (model->process.pid)
		snprintf(pid, sizeof(pid), "%" PRIu32, model->process.pid);
	snprintf(rate, sizeof(rate), "%.1f", (double)model->frames / view->seconds);
	draw_latency_history(row,
			     put_model_row(row, A_NORMAL,
					   (const char *[]){ pid, comm.text, name.text, load.text,
							     rate, median.text, max.text,
							     queued.text, total.text, "" }),
			     view, model);
}

static void draw_users(int row, const struct top_view *view)
{
	put_row(row, A_NORMAL, "The NPU is open in:");
	for (size_t i = 0; i < view->num_processes && getcurx(stdscr) + 32 < COLS; i++) {
		if (!i)
			move(row, (int)strlen("The NPU is open in:"));
		printw(" %.20s[%" PRIu32 "]", make_label(view->processes[i].name.comm).text,
		       view->processes[i].name.pid);
	}
}

static void draw_models(int row, const struct top_view *view)
{
	bool has_users = !view->info->processes && view->num_processes;
	size_t shown = 0;

	put_model_row(row++, A_REVERSE,
		      (const char *[]){ "PID", "COMMAND", "MODEL", "LOAD", "FRAME/S", "LATENCY",
					"MAX", "QUEUED", "TOTAL", "HISTORY" });
	while (shown < view->num_recent && row < LINES - 1 - has_users)
		draw_model(row++, view, &view->models[shown++]);
	if (has_users && row < LINES - 1)
		draw_users(row++, view);
	if (row >= LINES)
		return;

	if (shown < view->num_recent)
		put_row(LINES - 1, A_NORMAL, "q: quit   h: help   %zu more not shown",
			view->num_recent - shown);
	else
		put_row(LINES - 1, A_NORMAL, "q: quit   h: help");
}

void top_draw_figures(const struct top_view *view)
{
	draw_title(view);
	if (view->num_intervals)
		draw_models(draw_graph(draw_totals(1, view), view), view);
	else
		put_row(1, A_NORMAL, "Measuring...");
}

void top_draw_help(const struct top_view *view)
{
	static const char *const lines[] = {
		"A job is one command stream on the NPU. A frame is one run of a whole model.",
		"",
		"Load      The share of the time in which the NPU runs a job",
		"Ports     Bytes that the NPU reads and writes",
		"Graph     The load of each interval. The scale follows the highest load",
		"",
		"There is a row for each model in each process:",
		"LOAD      Its part of the NPU's load",
		"LATENCY   Its median frame, from the first job's submission to the last's end",
		"MAX       Its slowest frame since top began",
		"HISTORY   Its slowest frame in each interval, from _ (short) to # (the longest)",
		"QUEUED    The median time that a frame waits for the NPU (in a wide window)",
		"TOTAL     Its frames since top began (in a wide window)",
		"~ marks an estimate, and >= a lower bound.",
		"",
		"h or ?    Show this help. Any other key goes back",
		"Ctrl-L    Draw the screen again",
		"q         Quit",
	};

	draw_title(view);
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		put_row(2 + (int)i, A_NORMAL, "%s", lines[i]);
}

#endif /* HAVE_NCURSES */
