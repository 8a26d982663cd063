// SPDX-License-Identifier: MIT
/* ethosu-mon stat: frames, totals, statistics per job, and metrics. */
#include "cli/message.h"
#include "commands.h"
#include "event_choice.h"
#include "measure/measure.h"
#include "printer.h"

#define ONCE UINT64_MAX

struct stat_command {
	struct options options;
	struct frame_choices choices;
	const char *cpu_list;
	uint64_t num_runs; /* ONCE without -r; 0 for no limit */
	struct printer printer;
	struct repeats repeats;
};

/* One run of COMMAND. */
struct stat_run {
	struct stat_command *command;
	struct measurement m;
	struct cpu_events cpu;
	struct tally tally;
	struct note_list warnings; /* from watching COMMAND */
	struct figures figures;
	int write_status;
};

static void end_period(struct stat_run *run)
{
	const struct frame_totals *frames = frames_totals(run->m.frames);

	tally_add_unfinished(&run->tally, frames);
	run->figures.frames = frames;
	figures_compute(&run->figures);
	figures_explain(&run->figures);
	note_add_all(&run->figures.notes, &run->warnings);
}

static int end_interval(struct stat_run *run, uint64_t now_ns)
{
	struct printer *printer = &run->command->printer;

	must_succeed(frames_advance(run->m.frames, now_ns));
	end_period(run);
	run->write_status = printer_put(printer, &run->figures);
	must_succeed(tally_restart(&run->tally));
	measure_restart_frames(&run->m);
	return run->write_status || printer->output.failed;
}

/* Samples end the intervals, so the driver's timer is the only one. */
static int take(const struct record *record, void *data)
{
	struct stat_run *run = data;
	uint64_t start_ns = run->tally.period.start_ns;

	must_succeed(tally_add(&run->tally, record, run->m.frames));
	switch (record->kind) {
	case RECORD_END:
		/* The warm-up has moved the start. */
		if (run->tally.period.start_ns != start_ns)
			cpu_events_read(&run->cpu);
		return 0;
	case RECORD_SAMPLE:
		cpu_events_read(&run->cpu);
		if (record->monitor->flags & ETHOSU_MON_RECORD_LAST)
			return 0;
		return end_interval(run, record->monitor->time_ns);
	case RECORD_NOTE:
		/* They are on stderr already, so a short result need not repeat them. */
		note_add(&run->warnings, record->note_id, NOTE_MEASUREMENT, NOTE_DETAIL, "%s",
			 record->note_text);
		return 0;
	default:
		return 0;
	}
}

static void on_frame(const struct frame *frame, void *data)
{
	struct stat_run *run = data;

	printer_put_frame(&run->command->printer, frame, frames_totals(run->m.frames));
}

static int count_cpu_events(pid_t pid, void *cpu)
{
	return cpu_events_open(cpu, pid);
}

static void plan_run(struct stat_run *run)
{
	struct stat_command *command = run->command;
	struct printer *printer = &command->printer;

	run->m.plan = (struct measure_plan){
		.options = &command->options,
		.consumer = { take, run },
		.source.command = true,
		.output = printer->output.file ? &printer->output : NULL,
		.frames = &command->choices,
		.needs_frames = true,
		.on_frame = printer_takes_frames(printer) ? on_frame : NULL,
		.runs_again = command->num_runs != ONCE,
	};
	run->figures.tally = &run->tally;
	run->figures.cpu = &run->cpu;
	run->figures.is_whole_command = command->options.command && !command->options.interval_ns;
}

static int configure(struct stat_run *run)
{
	const struct options *options = &run->command->options;
	const struct frame_choices *choices = &run->command->choices;
	struct measurement *m = &run->m;
	char *events = NULL;
	int ret = stat_choose_events(m->source->info, options->events, &events,
				     &run->figures.num_events);

	/* CPU events are read when the record that ends a period arrives, so it must not wait. */
	if (!ret && run->cpu.count &&
	    (choices->warmup || options->interval_ns || options->inferences))
		ret = measure_set(m, ETHOSU_MON_OPTION_LATENCY_NS, 0);
	ret = ret ?: measure_set(m, ETHOSU_MON_OPTION_ROTATE, 1) ?: measure_configure(m, events);
	free(events);

	run->figures.info = m->source->info;
	run->tally = (struct tally){
		.list = m->source->events,
		.fixed_clock_hz = options->clock_hz,
		.pid = choices->pid,
		.has_warmup = choices->warmup,
		.counts_come_late = measure_counts_come_late(m),
	};
	return ret;
}

static int measure(struct stat_run *run)
{
	const struct child_spec child = { .before_exec = count_cpu_events, .data = &run->cpu };
	const struct options *options = &run->command->options;
	struct measurement *m = &run->m;
	int ret;

	plan_run(run);
	ret = cpu_events_parse(&run->cpu, run->command->cpu_list ?: "");
	if (!ret)
		ret = measure_open(m) ?: configure(run);
	if (!ret && !options->command)
		ret = cpu_events_open(&run->cpu, -1);
	ret = ret ?: measure_start(m, &child);
	if (ret)
		return ret;

	if (!options->command && !options->duration_ns && !options->count && !options->inferences)
		print_note("Counting on %s until Ctrl-C", m->source->info->name);
	while (measure_next(m))
		m->run.error = run->write_status;
	m->run.error = m->run.error ?: run->write_status;
	return measure_finish(m);
}

/* As perf does, it stops repeating at a signal. A run that fails would spoil the mean, too. */
static bool is_last_run(const struct stat_run *run, int ret)
{
	const struct stat_command *command = run->command;

	return command->num_runs == ONCE || command->repeats.runs == command->num_runs || ret ||
	       run->m.run.command_status || child_was_signalled();
}

/* Returns an exit code. */
static int run_once(struct stat_command *command, bool *is_last)
{
	struct stat_run *run = must(calloc(1, sizeof(*run)));
	struct printer *printer = &command->printer;
	bool has_figures;
	int ret;

	run->command = command;
	ret = measure(run);
	has_figures = run->m.run.measured && run->tally.events && !run->write_status &&
		      !printer->output.failed;
	if (has_figures)
		end_period(run);
	if (has_figures && printer->view.repeats)
		repeats_add(&command->repeats, &run->figures);

	*is_last = is_last_run(run, ret);
	if (*is_last && has_figures) {
		if (printer->view.repeats)
			repeats_apply(&command->repeats, &run->figures);
		ret = printer_put(printer, &run->figures) ?: ret;
		measure_print_cost(&run->m);
	}

	figures_free(&run->figures);
	note_list_free(&run->warnings);
	tally_free(&run->tally);
	cpu_events_free(&run->cpu);
	ret = measure_close(&run->m, ret);
	free(run);
	return ret;
}

static int run_stat(struct stat_command *command)
{
	struct stat_view *view = &command->printer.view;
	int ret;

	view->named = command->options.events;
	view->has_intervals = command->options.interval_ns;
	view->repeats = command->num_runs == ONCE ? NULL : &command->repeats;
	ret = printer_open(&command->printer, &command->options);

	for (bool is_last = ret; !is_last;)
		ret = run_once(command, &is_last) ?: ret;
	repeats_free(&command->repeats);
	return printer_close(&command->printer, ret);
}

int cmd_stat(int argc, char **argv)
{
	static struct stat_command command = { .num_runs = ONCE };
	const struct options *options = &command.options;
	const struct option_spec own[] = {
		FRAME_OPTIONS(&command.choices),
		{ "repeat", 'r', "N", "run COMMAND N times, or until Ctrl-C for 0, and print means",
		  option_count, &command.num_runs },
		{ "field-separator", 'x', "SEP", "print the events as `perf stat -x` does",
		  option_text, &command.printer.view.separator },
		{ "cpu-events", 0, "LIST", "also count these CPU events, such as task-clock",
		  option_text, &command.cpu_list },
		{ 0 },
	};
	const struct syntax syntax = {
		.usage = "stat [OPTIONS] [-- COMMAND]",
		.about =
			"Measures until COMMAND ends or you press Ctrl-C. Then it prints the time per frame\n"
			"of each model, the totals of the events, and metrics such as load and bandwidth.\n"
			"With -I, it prints these for each interval. If there are more events than\n"
			"counters, the events take turns.\n",
		.examples = "  ethosu-mon stat --deadline 33ms -- ./app\n"
			    "  ethosu-mon stat -e stalls,memory -t 10s\n"
			    "  ethosu-mon stat -r 5 -x, --cpu-events task-clock -- ./app\n"
			    "  ethosu-mon stat -f prometheus -I 10s -o npu.prom\n",
		.takes = TAKES_MEASUREMENT | TAKES_CLOCK | TAKES_MODELS,
		.format_table = stat_formats,
		.own = own,
	};

	options_parse(&syntax, argc, argv, &command.options);
	if (options->count && !options->interval_ns)
		return usage_error("-n counts intervals, so it needs -I. To stop after a number of "
				   "jobs, give --inferences");
	if (command.num_runs != ONCE && (!options->command || options->interval_ns))
		return usage_error("-r needs a COMMAND to repeat, and does not go with -I");
	return run_stat(&command);
}
