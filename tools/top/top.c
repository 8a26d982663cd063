// SPDX-License-Identifier: MIT
/* ethosu-mon top: turns records into the figures of each interval. */
#include "top.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "common/measure.h"
#include "common/message.h"

#define MIN_INTERVAL_NS (10 * NS_PER_MS)
/* Events change turns when records are read, so this gives each several turns in an interval. */
#define READS_PER_INTERVAL 8
#define MAX_LATENCY_NS (100 * NS_PER_MS)
#define FORGET_PROCESS_NS (30 * NS_PER_S)

/* npu_active is the first event, and the flows follow it. */
#define ACTIVE 0
#define NUM_EVENTS (1 + TOP_NUM_FLOWS)

struct top {
	struct measurement m;
	struct top_view view;
	bool on_screen;
	bool wants_screen;

	/* The interval under way. */
	uint64_t start_ns;
	uint64_t start_cycles;
	double busy_s; /* npu_active, at the clock rate of each moment */
	struct top_tally tally;
	uint64_t counts[NUM_EVENTS];
	uint64_t active_while_counted[NUM_EVENTS];
	uint32_t gap_cause;
	struct top_process processes[TOP_MAX_PROCESSES];
	size_t num_processes;

	uint64_t last_clock_hz;
	uint64_t last_values[NUM_EVENTS];
	bool was_counting[NUM_EVENTS];
	double beats_per_active_cycle[NUM_EVENTS];
};

static void add_inference(struct top_tally *tally, const struct ethosu_mon_inference *inference)
{
	uint64_t latency_ns = inference->end_ns - inference->begin_ns;

	tally->inferences++;
	tally->failed += !!(inference->flags & ETHOSU_MON_INFERENCE_FAILED);
	tally->latency_ns += latency_ns;
	tally->active_cycles += inference->counts[ACTIVE];
	if (inference->queued_ns)
		tally->queued_ns += inference->begin_ns - inference->queued_ns;
	if (latency_ns > tally->max_latency_ns)
		tally->max_latency_ns = latency_ns;
}

/* When the table is full, a new process replaces the one that was seen longest ago. */
static struct top_process *process_for(struct top *top, uint32_t pid)
{
	struct top_process *slot = top->processes;

	for (size_t i = 0; i < top->num_processes; i++) {
		if (top->processes[i].pid == pid)
			return &top->processes[i];
		if (top->processes[i].seen_ns < slot->seen_ns)
			slot = &top->processes[i];
	}
	if (top->num_processes < TOP_MAX_PROCESSES)
		slot = &top->processes[top->num_processes++];
	*slot = (struct top_process){ .pid = pid };
	return slot;
}

static int busiest_first(const void *left, const void *right)
{
	const struct top_process *a = left, *b = right;

	if (a->tally.active_cycles != b->tally.active_cycles)
		return a->tally.active_cycles > b->tally.active_cycles ? -1 : 1;
	return (a->pid > b->pid) - (a->pid < b->pid);
}

static void publish_processes(struct top *top, uint64_t now_ns)
{
	struct top_view *view = &top->view;
	size_t kept = 0;

	for (size_t i = 0; i < top->num_processes; i++) {
		if (!top->processes[i].tally.inferences &&
		    now_ns - top->processes[i].seen_ns > FORGET_PROCESS_NS)
			continue;
		view->processes[kept] = top->processes[i];
		top->processes[kept] = view->processes[kept];
		top->processes[kept++].tally = (struct top_tally){};
	}
	view->num_processes = kept;
	top->num_processes = kept;
	qsort(view->processes, kept, sizeof(view->processes[0]), busiest_first);
}

/* Flows that take turns are scaled by the NPU's active time, not by wall time. */
static void publish_flows(struct top *top)
{
	size_t num_events = ethosu_mon_events_get_count(top->m.events);
	struct top_view *view = &top->view;

	view->flows_estimated = top->m.status->num_groups > 1;
	for (size_t i = 1; i < num_events; i++) {
		double beats = 0;

		if (top->active_while_counted[i])
			top->beats_per_active_cycle[i] = (double)top->counts[i] /
							 top->active_while_counted[i];
		if (top->counts[ACTIVE])
			beats = top->beats_per_active_cycle[i] * top->counts[ACTIVE];
		view->flows[i - 1].bytes_per_s = beats * view->info->bytes_per_beat / view->seconds;
	}
}

static void publish(struct top *top, const struct ethosu_mon_record *record)
{
	struct top_view *view = &top->view;

	view->clock_hz = measure_clock_hz(&top->m);
	view->exact_boundaries = top->m.status->exact_boundaries;
	view->seconds = (record->time_ns - top->start_ns) / 1e9;
	view->tally = top->tally;
	view->gap_cause = top->gap_cause;

	if (top->busy_s > 0)
		view->cycles = view->seconds * top->counts[ACTIVE] / top->busy_s;
	else if (view->clock_hz)
		view->cycles = view->seconds * view->clock_hz;
	else if (top->m.status->idle_cycles && !top->gap_cause &&
		 record->cycles > top->start_cycles)
		view->cycles = record->cycles - top->start_cycles;
	else
		view->cycles = NAN;
	view->load = top->counts[ACTIVE] || top->gap_cause ? top->counts[ACTIVE] / view->cycles : 0;
	view->history[view->num_intervals++ % TOP_HISTORY] = view->load;

	publish_flows(top);
	if (view->exact_boundaries)
		publish_processes(top, record->time_ns);
	else
		top_find_users(view);

	top->start_ns = record->time_ns;
	top->start_cycles = record->cycles;
	top->busy_s = 0;
	top->tally = (struct top_tally){};
	top->gap_cause = record->flags & ETHOSU_MON_RECORD_IN_GAP ? record->gap_cause : 0;
	memset(top->counts, 0, sizeof(top->counts));
	memset(top->active_while_counted, 0, sizeof(top->active_while_counted));
}

static int on_record(const struct ethosu_mon_record *record, void *data)
{
	struct top *top = data;
	uint64_t active = record->values[ACTIVE] - top->last_values[ACTIVE];

	if (active)
		top->busy_s += top->last_clock_hz ? (double)active / top->last_clock_hz : NAN;
	top->last_clock_hz = measure_clock_hz(&top->m);

	for (size_t i = 0; i < record->num_events; i++) {
		uint64_t count = record->values[i] - top->last_values[i];

		top->counts[i] += count;
		if (top->was_counting[i] || count)
			top->active_while_counted[i] += active;
		top->last_values[i] = record->values[i];
		top->was_counting[i] = record->counting[i];
	}
	if (record->type == ETHOSU_MON_RECORD_GAP)
		top->gap_cause = record->gap_cause;
	else if (record->type == ETHOSU_MON_RECORD_LOST)
		top->gap_cause = ETHOSU_MON_GAP_OVERRUN;
	return 0;
}

static int on_end(const struct ethosu_mon_record *record, void *data)
{
	const struct ethosu_mon_inference *inference = record->inference;
	struct top_process *process;
	struct top *top = data;

	add_inference(&top->tally, inference);
	if (inference->pid) {
		process = process_for(top, inference->pid);
		memcpy(process->name, inference->comm, sizeof(process->name));
		process->seen_ns = record->time_ns;
		process->total++;
		add_inference(&process->tally, inference);
	}
	return on_record(record, data);
}

static int on_sample(const struct ethosu_mon_record *record, void *data)
{
	struct top *top = data;

	on_record(record, data);
	top->start_ns = top->start_ns ?: top->m.status->start_ns;
	/* Rates over the sliver that can follow the last whole interval would be noise. */
	if ((record->flags & ETHOSU_MON_RECORD_LAST) && top->view.num_intervals &&
	    !top->tally.inferences && record->time_ns - top->start_ns < top->view.interval_ns / 2)
		return 0;

	publish(top, record);
	if (top->on_screen)
		top_screen_draw(&top->view);
	else
		top_print_line(top->m.output.file, &top->view);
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

static void choose_events(struct top *top, char *list, size_t size)
{
	static const char *const ports[2][2] = { { "axi0", "axi1" }, { "sram", "ext" } };
	const struct ethosu_mon_npu_info *info = top->m.info;
	size_t used = snprintf(list, size, "npu_active");

	for (size_t i = 0; i < TOP_NUM_FLOWS; i++) {
		const char *port = ports[!strcmp(info->product, "u85")][i / 2];

		top->view.flows[i] = (struct top_flow){ port, i % 2 ? "write" : "read", NAN };
		top->beats_per_active_cycle[i + 1] = NAN;
		/* That owner leaves no counter for them. */
		if (strcmp(info->owner, "direct") != 0)
			used += snprintf(list + used, size - used, ",%s_%s", port,
					 i % 2 ? "wr_data_beat_written" : "rd_data_beat_received");
	}
}

static int run(struct top *top)
{
	uint64_t latency_ns = top->view.interval_ns / READS_PER_INTERVAL;
	char events[256];
	int ret;

	top->view.info = top->m.info;
	top->view.exact_boundaries = top->m.info->exact_boundaries;
	choose_events(top, events, sizeof(events));
	ret = measure_set(&top->m, ETHOSU_MON_OPTION_ROTATE, 1);
	ret = ret   ?:
		      measure_set(&top->m, ETHOSU_MON_OPTION_LATENCY_NS,
				  latency_ns < MAX_LATENCY_NS ? latency_ns : MAX_LATENCY_NS);
	ret = ret ?: measure_run(&top->m, events);
	if (top->on_screen)
		top_screen_close();
	return ret;
}

int cmd_top(int argc, char **argv)
{
	struct options options = { .interval_ns = NS_PER_S };
	bool batch = false;
	const struct option_spec own[] = {
		{ "batch", 'b', NULL, "print plain lines, even on a terminal", option_flag,
		  &batch },
		{},
	};
	const struct syntax syntax = {
		.usage = "top [OPTIONS] [-- COMMAND]",
		.about =
			"Show the NPU's load, inferences, latency, bandwidth and processes, every second\n"
			"by default. Press q to leave. With a pipe, a file or a COMMAND, print one line\n"
			"for each interval instead. ~ marks an estimate.\n",
		.examples = "  ethosu-mon top\n"
			    "  ethosu-mon top -I 250ms\n"
			    "  ethosu-mon top -I 10s -t 1h -o load.txt\n",
		.takes = TAKES_INTERVAL | TAKES_DURATION | TAKES_COUNT | TAKES_DEVICE |
			 TAKES_OUTPUT | TAKES_CLOCK | TAKES_POLL | TAKES_COMMAND,
		.own = own,
	};
	struct top *top;
	int ret;

	options_parse(&syntax, argc, argv, &options);
	if (options.interval_ns < MIN_INTERVAL_NS)
		return usage_error("top's interval must be 10ms or more");

	top = must(calloc(1, sizeof(*top)));
	top->view.interval_ns = options.interval_ns;
	top->wants_screen = !batch && !options.output && !options.command && isatty(STDOUT_FILENO);
	top->m = (struct measurement){ .options = &options,
				       .data = top,
				       .started = started,
				       .woken = woken,
				       .quiet = true };
	for (size_t type = 0; type < NUM_RECORD_TYPES; type++)
		top->m.on[type] = on_record;
	top->m.on[ETHOSU_MON_RECORD_SAMPLE] = on_sample;
	top->m.on[ETHOSU_MON_RECORD_END] = on_end;

	ret = measure_open(&top->m);
	ret = measure_close(&top->m, ret ?: run(top));
	free(top);
	return ret;
}
