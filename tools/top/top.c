// SPDX-License-Identifier: MIT
/* ethosu-mon top: the NPU's load and each model's frames, interval by interval. */
#include "top.h"

#include <unistd.h>

#include "cli/alloc.h"
#include "commands.h"
#include "interval.h"
#include "measure/measure.h"
#include "pmu/event_list.h"

#define MIN_INTERVAL_NS (10 * NS_PER_MS)
/* How late a line may come, as a part of the interval and at most. */
#define LATENCY_PART 8
#define MAX_LATENCY_NS (100 * NS_PER_MS)

struct top {
	struct measurement m;
	struct output output;
	struct tally tally;
	struct job_counts job_counts;
	struct top_view view;
	bool on_screen;
	bool prints_frames;
	bool told_hang;
};

static void print_frames(struct top *top)
{
	top_print_frames(top->output.file, &top->view);
	/* These lines have no place for a job that is in no frame yet. */
	if (top->view.hangs && !top->told_hang)
		print_warning("a job has not ended after %s, so the NPU seems to hang",
			      format_time((double)top->view.unfinished_ns).text);
	top->told_hang = top->view.hangs;
}

static void end_interval(struct top *top)
{
	const struct frame_totals *frames = frames_totals(top->m.frames);
	struct top_view *view = &top->view;

	tally_add_unfinished(&top->tally, frames);
	top_end_interval(view, &top->tally, frames);
	if (view->info->processes)
		top_list_processes(view, &top->job_counts);
	else
		top_find_users(view, top->m.source->node.path);

	if (top->on_screen)
		top_screen_draw(view);
	else if (top->prints_frames)
		print_frames(top);
	else
		top_print_line(top->output.file, view);

	must_succeed(tally_restart(&top->tally));
	measure_restart_frames(&top->m);
}

/* Rates over the sliver that can follow the last whole interval would be noise. */
static bool is_empty_sliver(const struct top *top)
{
	const struct frame_totals *frames = frames_totals(top->m.frames);
	bool has_frames = false;

	for (size_t i = 0; i < frames->num_sections; i++)
		has_frames |= frames->sections[i]->frames != 0;
	return top->view.num_intervals && !top->tally.period.jobs && !has_frames &&
	       2 * tally_elapsed_ns(&top->tally) < (double)top->view.interval_ns;
}

static int take(const struct record *record, void *data)
{
	struct top *top = data;

	must_succeed(tally_add(&top->tally, record, top->m.frames));
	if (record->kind == RECORD_END)
		top_count_job(&top->job_counts, record->monitor->inference);
	if (record->kind == RECORD_SAMPLE && !(record->monitor->flags & ETHOSU_MON_RECORD_LAST)) {
		must_succeed(frames_advance(top->m.frames, record->monitor->time_ns));
		end_interval(top);
	}
	if (record->kind == RECORD_STOP && top->tally.events && !is_empty_sliver(top))
		end_interval(top);
	return 0;
}

static int configure(struct top *top)
{
	struct measurement *m = &top->m;
	uint64_t latency_ns = MIN(top->view.interval_ns / LATENCY_PART, MAX_LATENCY_NS);
	char *events = must(event_list_choose(m->source->info, TOP_EVENTS, CHOOSE_COUNTABLE));
	int ret = measure_set(m, ETHOSU_MON_OPTION_ROTATE, 1);

	if (!ret)
		ret = measure_set(m, ETHOSU_MON_OPTION_LATENCY_NS, latency_ns);
	if (!ret)
		ret = measure_configure(m, events);
	free(events);
	top->view.info = m->source->info;
	top->view.clock_hz = measure_clock_hz(m);
	top->tally.list = m->source->events;
	top->tally.fixed_clock_hz = m->plan.options->clock_hz;
	top->tally.counts_come_late = measure_counts_come_late(m);
	return ret;
}

static int run(struct top *top, bool wants_screen)
{
	struct measurement *m = &top->m;
	int ret = measure_open(m) ?: configure(top) ?: measure_start(m, NULL);

	if (ret)
		return ret;
	top->on_screen = wants_screen && top_screen_open();
	m->plan.reads_stdin = top->on_screen && isatty(STDIN_FILENO);
	if (top->on_screen)
		top_screen_draw(&top->view);

	while (measure_next(m))
		m->run.stop |= top->on_screen && top_screen_handle_input(&top->view);
	ret = measure_finish(m);
	if (top->on_screen)
		top_screen_close();
	return ret;
}

int cmd_top(int argc, char **argv)
{
	static struct top top;
	struct options options = { .interval_ns = NS_PER_S };
	bool batch = false;
	const struct option_spec own[] = {
		{ "batch", 'b', NULL, "print plain lines, even on a terminal", option_flag,
		  &batch },
		{ "frames", 0, NULL, "print plain lines, one for each model and process",
		  option_flag, &top.prints_frames },
		{},
	};
	const struct syntax syntax = {
		.usage = "top [OPTIONS] [-- COMMAND]",
		.about =
			"Shows the NPU's load and bandwidth, and the frames of each model and process,\n"
			"every second by default. Press h for help, and q to leave. With a pipe, a file\n"
			"or a COMMAND, it prints a line for each interval instead. ~ marks an estimate.\n",
		.examples = "  ethosu-mon top\n"
			    "  ethosu-mon top --frames -- ./app\n"
			    "  ethosu-mon top -I 10s -t 1h -o load.txt\n",
		.takes = TAKES_INTERVAL | TAKES_DURATION | TAKES_COUNT | TAKES_DEVICE |
			 TAKES_OUTPUT | TAKES_CLOCK | TAKES_POLL | TAKES_KEEP_AWAKE | TAKES_COMMAND,
		.own = own,
	};
	int ret;

	options_parse(&syntax, argc, argv, &options);
	if (options.interval_ns < MIN_INTERVAL_NS)
		return usage_error("top's interval must be 10ms or more");

	top.view.interval_ns = options.interval_ns;
	top.m.plan = (struct measure_plan){
		.options = &options,
		.consumer = { take, &top },
		.source.command = true,
		.output = &top.output,
		.needs_frames = true,
		.quiet = true,
	};
	batch |= top.prints_frames || options.output || options.command || !isatty(STDOUT_FILENO);
	ret = output_open_as(&top.output, options.output, OUTPUT_LIVE) ?: run(&top, !batch);
	free(top.view.models);
	tally_free(&top.tally);
	return output_finish(&top.output, measure_close(&top.m, ret));
}
