// SPDX-License-Identifier: MIT
/* ethosu-mon top: the NPU's load and each model's frames, interval by interval. */
#include "top.h"

#include <unistd.h>

#include "cli/alloc.h"
#include "commands.h"
#include "interval.h"
#include "measure/live_frames.h"
#include "pmu/event_list.h"

#define MIN_INTERVAL_NS (10 * NS_PER_MS)
/* Events change turns when records are read, so this gives each several turns in an interval. */
#define READS_PER_INTERVAL 8
#define MAX_LATENCY_NS (100 * NS_PER_MS)

struct top {
	struct measurement m;
	struct tally tally;
	struct live_frames live;
	struct top_memory memory;
	struct top_view view;
	bool on_screen;
	bool wants_screen;
	bool prints_frames;
};

static void on_app_event(const struct app_event *event, void *data)
{
	live_frames_add_app_event(&((struct top *)data)->live, event);
}

static void on_stream(const struct network *captured, void *data)
{
	live_frames_set_captured(&((struct top *)data)->live, captured);
}

static void on_model(const struct network *model, void *data)
{
	live_frames_add_model(&((struct top *)data)->live, model);
}

static int on_record(const struct ethosu_mon_record *record, void *data)
{
	struct top *top = data;

	must_succeed(tally_add(&top->tally, record));
	live_frames_add_record(&top->live, record);
	if (record->type == ETHOSU_MON_RECORD_END)
		top_count_job(&top->memory, record->inference);
	return 0;
}

static bool has_frames(const struct frame_totals *totals)
{
	for (size_t i = 0; i < totals->num_sections; i++)
		if (totals->sections[i]->frames)
			return true;
	return false;
}

static int on_sample(const struct ethosu_mon_record *record, void *data)
{
	struct top *top = data;
	const struct period *period = &top->tally.period;

	on_record(record, data);
	/* Rates over the sliver that can follow the last whole interval would be noise. */
	if (record->flags & ETHOSU_MON_RECORD_LAST && top->view.num_intervals &&
	    !period->inferences && !has_frames(top->live.totals) &&
	    period->end_ns - period->start_ns < top->view.interval_ns / 2)
		return 0;

	top_end_interval(&top->view, &top->memory, &top->tally, top->live.totals);
	if (top->on_screen)
		top_screen_draw(&top->view);
	else if (top->prints_frames)
		top_print_frames(top->m.output.file, &top->view);
	else
		top_print_line(top->m.output.file, &top->view);

	must_succeed(tally_restart(&top->tally, record));
	if (live_frames_restart(&top->live))
		top_forget_models(&top->view, &top->memory);
	return 0;
}

static int configured(void *data)
{
	struct top *top = data;

	top->tally.list = top->m.events;
	top->tally.status = top->m.status;
	top->tally.fixed_clock_hz = top->m.options->clock_hz;
	live_frames_start(&top->live, &top->m);
	return 0;
}

static int started(void *data)
{
	struct top *top = data;

	top->view.clock_hz = measure_clock_hz(&top->m);
	top->on_screen = top->wants_screen && top_screen_open();
	top->m.watch_stdin = top->on_screen && isatty(STDIN_FILENO);
	if (top->on_screen)
		top_screen_draw(&top->view);
	return 0;
}

static int woken(void *data)
{
	struct top *top = data;

	if (top->on_screen && top_screen_handle_input(&top->view))
		top->m.stop = true;
	return 0;
}

static int run(struct top *top)
{
	uint64_t latency_ns = MIN(top->view.interval_ns / READS_PER_INTERVAL, MAX_LATENCY_NS);
	char *events = must(event_list_choose(top->m.info, TOP_EVENTS, CHOOSE_COUNTABLE));
	int ret = measure_set(&top->m, ETHOSU_MON_OPTION_ROTATE, 1);

	top->view.info = top->m.info;
	if (!ret)
		ret = measure_set(&top->m, ETHOSU_MON_OPTION_LATENCY_NS, latency_ns);
	if (!ret)
		ret = measure_run(&top->m, events);
	if (top->on_screen)
		top_screen_close();
	free(events);
	return ret;
}

static void connect_hooks(struct top *top, const struct options *options)
{
	static const struct vela_files no_vela_files = { .ignore = true };

	top->m = (struct measurement){
		.options = options,
		.on[ETHOSU_MON_RECORD_SAMPLE] = on_sample,
		.on[ETHOSU_MON_RECORD_END] = on_record,
		.on[ETHOSU_MON_RECORD_GAP] = on_record,
		.on[ETHOSU_MON_RECORD_LOST] = on_record,
		.on[ETHOSU_MON_RECORD_CHANGE] = on_record,
		.data = top,
		.configured = configured,
		.started = started,
		.woken = woken,
		.watch_command = true,
		.on_app_event = on_app_event,
		.on_stream = on_stream,
		.on_model = on_model,
		.vela_files = &no_vela_files,
		.quiet = true,
	};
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
			 TAKES_OUTPUT | TAKES_CLOCK | TAKES_POLL | TAKES_COMMAND,
		.own = own,
	};
	int ret;

	options_parse(&syntax, argc, argv, &options);
	if (options.interval_ns < MIN_INTERVAL_NS)
		return usage_error("top's interval must be 10ms or more");

	top.view.interval_ns = options.interval_ns;
	top.wants_screen = !batch && !top.prints_frames && !options.output && !options.command &&
			   isatty(STDOUT_FILENO);
	connect_hooks(&top, &options);
	ret = measure_open(&top.m);
	if (!ret)
		ret = run(&top);
	live_frames_free(&top.live);
	tally_free(&top.tally);
	return measure_close(&top.m, ret);
}
