// SPDX-License-Identifier: MIT
/* top on a terminal. It draws in ASCII, which every serial console has. */
#include "common/message.h"
#include "top.h"

#ifdef HAVE_NCURSES

#include <curses.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/text.h"

#define AXIS_WIDTH 6
#define MAX_GRAPH_ROWS 20
#define ROWS_BESIDE_GRAPH 16
#define CONTROL_L '\f'

static SCREEN *screen;
/* Messages wait in a file, or they would vanish with the screen. */
static FILE *held_messages;
static int real_stderr;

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

static void draw_title(const struct top_view *view)
{
	put_row(0, A_REVERSE, "%s  ethos-%s-%u  %s  owner %s  every %s", view->info->name,
		view->info->product, view->info->macs_per_cycle,
		view->clock_hz ? format_frequency(view->clock_hz).text : "clock unknown",
		view->info->owner, format_time(view->interval_ns).text);
}

static int draw_figures(int row, const struct top_view *view)
{
	const struct top_tally *tally = &view->tally;

	put_row(row++, A_BOLD, "Load     %-7s  Inferences %.1f/s%s",
		top_format_share(view->load).text, tally->inferences / view->seconds,
		view->exact_boundaries ? "" : " (approximate: found by polling)");
	put_row(row++, A_NORMAL, "Latency  mean  %-12s max   %-12s queued %s",
		top_format_latency(tally->latency_ns, tally->inferences).text,
		top_format_latency(tally->max_latency_ns, 1).text,
		top_format_latency(tally->queued_ns, tally->inferences).text);
	for (const struct top_flow *flow = view->flows; flow < view->flows + TOP_NUM_FLOWS;
	     flow += 2)
		put_row(row++, A_NORMAL, "%-8s %-5s %-12s %-5s %s", flow->port, flow[0].direction,
			top_format_flow(view, &flow[0]).text, flow[1].direction,
			top_format_flow(view, &flow[1]).text);

	if (view->gap_cause)
		put_row(row, A_BOLD, "Figures are too low: %s",
			ethosu_mon_gap_get_description(view->gap_cause));
	else if (tally->failed)
		put_row(row, A_BOLD, "Inferences that failed: %" PRIu64, tally->failed);
	else if (isnan(view->load))
		put_row(row, A_NORMAL, "To see the load, give the NPU's clock rate with --clock");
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

static int draw_history(int top, const struct top_view *view)
{
	int rows = LINES - ROWS_BESIDE_GRAPH, width = COLS - AXIS_WIDTH;

	rows = rows < 2 ? 2 : rows > MAX_GRAPH_ROWS ? MAX_GRAPH_ROWS : rows;
	width = width > TOP_HISTORY ? TOP_HISTORY : width;
	for (int level = 0; level < rows; level++) {
		int row = top + rows - 1 - level;

		put_row(row, A_NORMAL, "%4s |", level == rows - 1 ? "100%" : level ? "" : "0%");
		for (int age = 0; age < width && (uint64_t)age < view->num_intervals; age++) {
			double load = view->history[(view->num_intervals - 1 - age) % TOP_HISTORY];

			mvaddch(row, AXIS_WIDTH + width - 1 - age,
				graph_cell(load * rows - level, !level));
		}
	}
	if (width > 0) {
		put_row(top + rows, A_NORMAL, "%*s%s ago", AXIS_WIDTH, "",
			format_time((double)width * view->interval_ns).text);
		mvaddstr(top + rows, AXIS_WIDTH + width - 3, "now");
	}
	return top + rows + 1;
}

static void draw_process(int row, const struct top_view *view, const struct top_process *process)
{
	const struct top_tally *tally = &process->tally;
	char name[4 * sizeof(process->name) + 1] = "";
	FILE *out = must(fmemopen(name, sizeof(name), "w"));

	put_terminal_text(out, process->name);
	fclose(out);
	if (!view->exact_boundaries) {
		put_row(row, A_NORMAL, "%8" PRIu32 "  %s", process->pid, name);
		return;
	}
	put_row(row, A_NORMAL, "%8" PRIu32 "  %-18.18s %6s %8.1f %10s %10s %10" PRIu64,
		process->pid, name, top_format_share(tally->active_cycles / view->cycles).text,
		tally->inferences / view->seconds,
		top_format_latency(tally->latency_ns, tally->inferences).text,
		top_format_latency(tally->queued_ns, tally->inferences).text, process->total);
}

static void draw_processes(int row, const struct top_view *view)
{
	size_t shown = 0;

	if (view->exact_boundaries)
		put_row(row++, A_REVERSE, "%8s  %-18s %6s %8s %10s %10s %10s", "PID", "COMMAND",
			"LOAD", "INF/S", "LATENCY", "QUEUED", "TOTAL");
	else
		put_row(row++, A_REVERSE, "%8s  %s", "PID", "COMMAND (has the NPU open)");

	while (shown < view->num_processes && row < LINES - 1)
		draw_process(row++, view, &view->processes[shown++]);
	if (row >= LINES)
		return;
	put_row(LINES - 1, A_NORMAL, "q: quit%s",
		view->flows_estimated ? "   ~: estimated, as the events take turns" : "");
	if (shown < view->num_processes)
		printw("   %zu more not shown", view->num_processes - shown);
}

void top_screen_draw(const struct top_view *view)
{
	erase();
	draw_title(view);
	if (view->num_intervals)
		draw_processes(draw_history(draw_figures(1, view), view), view);
	else
		put_row(1, A_NORMAL, "Measuring...");
	refresh();
}

bool top_screen_handle_input(const struct top_view *view)
{
	int key;

	if (!isatty(STDIN_FILENO))
		return false;

	while ((key = getch()) != ERR) {
		if (key == 'q' || key == 'Q')
			return true;
		if (key == CONTROL_L)
			clearok(curscr, TRUE);
		if (key == CONTROL_L || key == KEY_RESIZE)
			top_screen_draw(view);
	}
	return false;
}

bool top_screen_open(void)
{
	screen = newterm(NULL, stdout, stdin);
	if (!screen || !tigetstr("cup")) {
		if (screen) {
			endwin();
			delscreen(screen);
		}
		print_warning("printing lines, as ncurses cannot draw on TERM=%s; try TERM=vt100",
			      getenv("TERM") ?: "");
		return false;
	}
	cbreak();
	noecho();
	nodelay(stdscr, TRUE);
	curs_set(0);

	held_messages = must(fdopen(memfd_create("messages", MFD_CLOEXEC), "r"));
	real_stderr = dup(STDERR_FILENO);
	dup2(fileno(held_messages), STDERR_FILENO);
	return true;
}

void top_screen_close(void)
{
	int byte;

	endwin();
	delscreen(screen);
	dup2(real_stderr, STDERR_FILENO);
	close(real_stderr);
	fseek(held_messages, 0, SEEK_SET);
	while ((byte = fgetc(held_messages)) != EOF)
		fputc(byte, stderr);
	fclose(held_messages);
}

#else /* HAVE_NCURSES */

bool top_screen_open(void)
{
	print_warning("printing lines, as this ethosu-mon was built without ncurses");
	return false;
}

void top_screen_draw(const struct top_view *view)
{
	(void)view;
}

bool top_screen_handle_input(const struct top_view *view)
{
	(void)view;
	return false;
}

void top_screen_close(void)
{
}

#endif /* HAVE_NCURSES */
