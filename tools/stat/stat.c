// SPDX-License-Identifier: MIT
/* ethosu-mon stat: frames, totals, statistics per job, and metrics. */
#include <string.h>

#include "cli/format.h"
#include "cli/frame_options.h"
#include "cli/message.h"
#include "commands.h"
#include "measure/live_frames.h"
#include "model/load.h"
#include "pmu/event_list.h"
#include "report/frames_output.h"
#include "results.h"
#include "units.h"

/* The default is as many of these as count together, so that every total is exact. */
#define FAVOURITES                                                                        \
	"cycle,npu_active,axi1_read_bytes,mac_activity,axi0_read_bytes,axi1_write_bytes," \
	"axi0_write_bytes,output_activity,weight_decoder_activity"

static const struct stat_format {
	struct format_spec spec;
	results_writer *write; /* NULL for a row at each frame */
	bool replaces_file; /* at each interval */
} formats[] = {
	{ { "text", NEEDS_NOTHING }, stat_text, false },
	{ { "csv", NEEDS_CSV }, stat_csv, false },
	{ { "json", NEEDS_JSON }, stat_json, false },
	{ { "frames", NEEDS_CSV }, NULL, false },
	{ { "prometheus", NEEDS_NOTHING }, stat_prometheus, true },
	{ { "openmetrics", NEEDS_NOTHING }, stat_openmetrics, true },
};

struct stat_run {
	struct measurement m;
	struct options options;
	const struct stat_format *format;
	const char *cpu_list;
	uint64_t warmup;
	struct network model;
	struct cpu_events cpu;
	struct tally tally;
	struct live_frames live;
	struct results results;
	int write_status;
};

/* Only a model's name and commands are shown, so the files beside it are not needed. */
static const struct vela_files no_vela_files = { .ignore = true };

static bool fits(const struct ethosu_mon_npu_info *info, const char *list)
{
	struct ethosu_mon_events *events;
	bool result;

	if (event_list_resolve(info, list, &events, NULL))
		return false;
	result = event_list_fits(info, events);
	ethosu_mon_events_free(events);
	return result;
}

/* Names each event once, and adds npu_active for the times unless that forces turns. */
static char *list_distinct(struct stat_run *run, const struct ethosu_mon_events *events)
{
	const struct ethosu_mon_npu_info *info = run->m.info;
	const struct ethosu_mon_event *event;
	size_t size, length;
	char *text;
	FILE *list = must(open_memstream(&text, &size));

	for (int i = 0; (event = ethosu_mon_events_get(events, i)); i++) {
		if (find_event(events, event->name) != i)
			continue;
		fprintf(list, "%s,", event->name);
		run->results.num_events++;
	}
	length = ftell(list);
	fputs("npu_active", list);
	must_succeed(fclose(list));

	if (find_event(events, "npu_active") >= 0 ||
	    (event_list_fits(info, events) && !fits(info, text)))
		text[length] = '\0';
	return text;
}

static int choose_events(struct stat_run *run, char **text)
{
	const struct ethosu_mon_npu_info *info = run->m.info;
	char *defaults = must(event_list_choose(info, FAVOURITES, CHOOSE_TOGETHER));
	struct ethosu_mon_events *events;
	struct ethosu_mon_error error;
	int ret = event_list_resolve(info, run->options.events ?: defaults, &events, &error);

	free(defaults);
	if (ret)
		return library_status(ret, &error);
	*text = list_distinct(run, events);
	ethosu_mon_events_free(events);
	return 0;
}

/* With no @results, it only checks that the file can be written. */
static int replace_file(const struct stat_run *run, const struct results *results)
{
	struct output output;
	int ret = output_open(&output, run->options.output);

	if (!ret && results)
		ret = output_begin(&output);
	if (!ret && results)
		run->format->write(output.file, results);
	return output_finish(&output, ret);
}

static int write_results(struct stat_run *run)
{
	const struct text_list *notes = &run->results.notes;
	struct output *output = &run->m.output;

	if (run->m.own_output)
		return replace_file(run, &run->results);

	if (run->format->write)
		run->format->write(output->file, &run->results);
	for (size_t i = 0; !run->format->write && !run->options.interval_ns && i < notes->count;
	     i++)
		print_note("%s", notes->lines[i]);
	return output_flush(output);
}

static void on_frame(const struct frame *frame, void *data)
{
	const struct stat_run *run = data;

	frames_put_csv_row(run->m.output.file, frame, run->live.totals);
}

static void on_app_event(const struct app_event *event, void *data)
{
	live_frames_add_app_event(&((struct stat_run *)data)->live, event);
}

static void on_stream(const struct network *captured, void *data)
{
	live_frames_set_captured(&((struct stat_run *)data)->live, captured);
}

static void on_model(const struct network *model, void *data)
{
	live_frames_add_model(&((struct stat_run *)data)->live, model);
}

static void on_note(const char *id, const char *text, void *data)
{
	(void)id;
	must_succeed(text_list_add(&((struct stat_run *)data)->results.warnings, "%s", text));
}

static int on_record(const struct ethosu_mon_record *record, void *data)
{
	struct stat_run *run = data;

	must_succeed(tally_add(&run->tally, record));
	live_frames_add_record(&run->live, record);
	return 0;
}

static void restart(struct stat_run *run, const struct ethosu_mon_record *record)
{
	must_succeed(tally_restart(&run->tally, record));
	if (live_frames_restart(&run->live))
		results_forget_sections(&run->results);
}

static int on_end(const struct ethosu_mon_record *record, void *data)
{
	struct stat_run *run = data;
	bool is_warmup = run->m.status->inferences <= run->warmup;

	if (is_warmup)
		frames_end_warmup(run->live.frames, record->time_ns);
	on_record(record, data);
	if (is_warmup) {
		run->results.warmup++;
		measure_excuse(&run->m, record);
		restart(run, record);
		cpu_events_read(&run->cpu);
	}
	return 0;
}

/* Samples end the periods, so the driver's timer is the only one. */
static int on_sample(const struct ethosu_mon_record *record, void *data)
{
	struct stat_run *run = data;

	on_record(record, data);
	cpu_events_read(&run->cpu);
	run->results.frames = run->live.totals;
	results_compute(&run->results);
	if (!run->options.interval_ns)
		return 0;

	results_explain(&run->results);
	run->write_status = write_results(run);
	run->results.warmup = 0;
	restart(run, record);
	return run->write_status || run->m.output.failed;
}

static int on_configured(void *data)
{
	struct stat_run *run = data;

	run->tally.list = run->m.events;
	run->tally.status = run->m.status;
	run->tally.fixed_clock_hz = run->options.clock_hz;
	run->tally.pid = run->live.options.pid;
	live_frames_start(&run->live, &run->m);
	if (run->options.command)
		return 0;

	if (!run->options.duration_ns && !run->options.count && !run->options.inferences)
		print_note("Counting on %s until Ctrl-C", run->m.info->name);
	return cpu_events_open(&run->cpu, -1);
}

static int before_exec(pid_t pid, void *data)
{
	struct stat_run *run = data;

	return cpu_events_open(&run->cpu, pid);
}

static int on_started(void *data)
{
	const struct stat_run *run = data;

	if (!run->format->write)
		frames_put_csv_header(run->m.output.file);
	return 0;
}

static int load_model(struct stat_run *run)
{
	const struct ethosu_mon_npu_info *info = run->m.info;
	const char *path = run->options.model;
	struct ethosu_mon_model *model = NULL;
	struct ethosu_mon_error error;
	int ret = network_load(&run->model, path, &no_vela_files, &model, &error);

	if (!ret)
		ret = vela_check_target(model, path, info->product, info->macs_per_cycle, &error);
	ethosu_mon_model_close(model);
	if (ret)
		return library_status(ret, &error);
	run->results.model = &run->model;
	live_frames_add_model(&run->live, &run->model);
	return 0;
}

static void connect_hooks(struct stat_run *run)
{
	run->m = (struct measurement){
		.options = &run->options,
		.on[ETHOSU_MON_RECORD_SAMPLE] = on_sample,
		.on[ETHOSU_MON_RECORD_END] = on_end,
		.on[ETHOSU_MON_RECORD_GAP] = on_record,
		.on[ETHOSU_MON_RECORD_LOST] = on_record,
		.on[ETHOSU_MON_RECORD_CHANGE] = on_record,
		.data = run,
		.configured = on_configured,
		.before_exec = before_exec,
		.started = on_started,
		.watch_command = true,
		.on_app_event = on_app_event,
		.on_stream = on_stream,
		.on_model = on_model,
		.on_note = on_note,
		.vela_files = &no_vela_files,
		.own_output = run->format->replaces_file && output_is_file(run->options.output),
	};
	run->live.options.on_frame = run->format->write ? NULL : on_frame;
	run->live.options.data = run;
	run->results.m = &run->m;
	run->results.tally = &run->tally;
	run->results.cpu = &run->cpu;
}

static int prepare(struct stat_run *run)
{
	const struct options *options = &run->options;
	struct measurement *m = &run->m;
	int ret = cpu_events_parse(&run->cpu, run->cpu_list ?: "");

	if (!ret)
		ret = measure_open(m);
	if (!ret && m->own_output)
		ret = replace_file(run, NULL);
	if (!ret && options->model)
		ret = load_model(run);
	if (ret)
		return ret;
	if (run->live.options.pid && !m->info->processes)
		return usage_error("--pid cannot work here: on this board, a job does not name its "
				   "process");

	/* CPU events are read when the record that ends a period arrives, so it must not wait. */
	if (run->cpu.count && (run->warmup || options->interval_ns || options->inferences)) {
		ret = measure_set(m, ETHOSU_MON_OPTION_LATENCY_NS, 0);
		if (ret)
			return ret;
	}
	return measure_set(m, ETHOSU_MON_OPTION_ROTATE, 1);
}

static int run_stat(struct stat_run *run)
{
	char *events = NULL;
	int ret;

	connect_hooks(run);
	ret = prepare(run);
	if (!ret)
		ret = choose_events(run, &events);
	if (!ret)
		ret = measure_run(&run->m, events);

	if (run->results.period && !run->options.interval_ns) {
		results_explain(&run->results);
		run->write_status = write_results(run);
	}
	if (run->m.measured)
		measure_print_cost(&run->m);

	free(events);
	results_free(&run->results);
	live_frames_free(&run->live);
	network_free(&run->model);
	tally_free(&run->tally);
	cpu_events_free(&run->cpu);
	return measure_close(&run->m, ret ?: run->write_status);
}

int cmd_stat(int argc, char **argv)
{
	static struct stat_run run;
	const struct option_spec own[] = {
		PID_OPTION(&run.live.options.pid),
		DEADLINE_OPTION(&run.live.options.deadline_ns),
		{ "warmup", 0, "N", "leave out the first N jobs", option_count, &run.warmup },
		{ "cpu-events", 0, "LIST", "also count these CPU events, such as task-clock",
		  option_text, &run.cpu_list },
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
			    "  ethosu-mon stat -e all -f json --cpu-events task-clock -- ./app\n"
			    "  ethosu-mon stat -f prometheus -I 10s -o npu.prom\n",
		.takes = TAKES_MEASUREMENT | TAKES_CLOCK | TAKES_MODEL,
		.format_table = FORMAT_TABLE(formats),
		.own = own,
	};

	options_parse(&syntax, argc, argv, &run.options);
	if (run.options.count && !run.options.interval_ns)
		return usage_error("-n counts intervals, so it needs -I. To stop after a number of "
				   "jobs, give --inferences");
	if (run.options.inferences)
		run.options.inferences += run.warmup;
	run.format = &formats[run.options.format];
	return run_stat(&run);
}
