// SPDX-License-Identifier: MIT
/* ethosu-mon stat: totals, statistics per inference, and metrics. */
#include <string.h>

#include "commands.h"
#include "common/message.h"
#include "results.h"
#include "common/rewrite.h"
#include "units.h"

enum {
	TEXT,
	CSV,
	JSON,
	OPENMETRICS
};

static const char *const format_names[] = { "text", "csv", "json", "openmetrics", NULL };
static results_writer *const writers[] = { stat_text, stat_csv, stat_json, stat_openmetrics };

/* The default is as many of these as count together, so that every total is exact. */
static const char *const favourites[] = {
	"npu_active",	    "mac_activity",	"axi0_read_bytes", "axi1_read_bytes",
	"axi0_write_bytes", "axi1_write_bytes", "output_activity", "weight_decoder_activity",
};

struct stat_run {
	struct measurement m;
	struct options options;
	const char *cpu_list;
	uint64_t warmup;
	struct cpu_events cpu;
	struct tally tally;
	struct results results;
	int write_status;
};

static void list_favourites(FILE *list, const struct ethosu_mon_npu_info *info)
{
	/* That owner keeps the other counters, and stops the cycles between inferences. */
	bool direct = !strcmp(info->owner, "direct");

	fputs(direct ? "npu_active" : "cycle", list);
	for (size_t i = 0; !direct && i < info->num_counters && i < ARRAY_SIZE(favourites); i++)
		fprintf(list, ",%s", favourites[i]);
}

/* Names each event once, and adds npu_active for the times unless that forces turns. */
static void list_distinct(FILE *list, struct stat_run *run, const struct ethosu_mon_events *events)
{
	const struct ethosu_mon_event *event;
	size_t num_counters = 0;

	for (int i = 0; (event = ethosu_mon_events_get(events, i)); i++) {
		if (find_event(events, event->name) != i)
			continue;
		fprintf(list, "%s,", event->name);
		run->results.num_events++;
		num_counters += !(event->flags & ETHOSU_MON_EVENT_FREE);
	}
	if (find_event(events, "npu_active") < 0 && num_counters != run->m.info->num_counters)
		fputs("npu_active", list);
}

static int choose_events(struct stat_run *run, char **text)
{
	struct ethosu_mon_events *events;
	struct ethosu_mon_error error;
	size_t size;
	FILE *list;
	int ret;

	list = must(open_memstream(text, &size));
	if (run->options.events)
		fputs(run->options.events, list);
	else
		list_favourites(list, run->m.info);
	fclose(list);

	ret = resolve_events(run->m.info->product, must(*text), &events, &error);
	if (ret)
		return library_status(ret, &error);

	free(*text);
	list = must(open_memstream(text, &size));
	list_distinct(list, run, events);
	fclose(list);
	must(*text);
	ethosu_mon_events_free(events);
	return 0;
}

static int write_results(struct stat_run *run)
{
	results_writer *write = writers[run->options.format];
	struct output *output = &run->m.output;

	if (run->m.own_output)
		return rewrite(run->options.output, write, &run->results);

	write(output->file, &run->results);
	return output_flush(output);
}

static int on_record(const struct ethosu_mon_record *record, void *data)
{
	struct stat_run *run = data;

	must_succeed(tally_add(&run->tally, record));
	return 0;
}

static int on_end(const struct ethosu_mon_record *record, void *data)
{
	struct stat_run *run = data;

	must_succeed(tally_add(&run->tally, record));
	if (run->m.status->inferences <= run->warmup) {
		run->results.warmup++;
		measure_excuse(&run->m, record);
		must_succeed(tally_restart(&run->tally, record));
		cpu_events_read(&run->cpu);
	}
	return 0;
}

/* Samples end the periods, so the driver's timer is the only one. */
static int on_sample(const struct ethosu_mon_record *record, void *data)
{
	struct stat_run *run = data;

	must_succeed(tally_add(&run->tally, record));
	cpu_events_read(&run->cpu);
	results_compute(&run->results);
	if (!run->options.interval_ns)
		return 0;

	run->write_status = write_results(run);
	run->results.warmup = 0;
	must_succeed(tally_restart(&run->tally, record));
	return run->write_status || run->m.output.failed;
}

static int on_configured(void *data)
{
	struct stat_run *run = data;

	run->tally.list = run->m.events;
	run->tally.status = run->m.status;
	run->tally.fixed_clock_hz = run->options.clock_hz;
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

static int prepare(struct stat_run *run)
{
	struct measurement *m = &run->m;
	int ret;

	*m = (struct measurement){
		.options = &run->options,
		.on[ETHOSU_MON_RECORD_SAMPLE] = on_sample,
		.on[ETHOSU_MON_RECORD_END] = on_end,
		.on[ETHOSU_MON_RECORD_GAP] = on_record,
		.on[ETHOSU_MON_RECORD_LOST] = on_record,
		.on[ETHOSU_MON_RECORD_CHANGE] = on_record,
		.data = run,
		.configured = on_configured,
		.before_exec = before_exec,
		.own_output = run->options.format == OPENMETRICS &&
			      can_rewrite(run->options.output),
	};
	run->results.m = m;
	run->results.tally = &run->tally;
	run->results.cpu = &run->cpu;
	if (run->options.inferences)
		run->options.inferences += run->warmup;

	ret = cpu_events_parse(&run->cpu, run->cpu_list ?: "");
	ret = ret ?: measure_open(m);
	if (!ret && m->own_output)
		ret = rewrite(run->options.output, NULL, NULL);

	/* CPU events are read when the record that ends a period arrives, so it must not wait. */
	if (!ret && run->cpu.count &&
	    (run->warmup || run->options.interval_ns || run->options.inferences))
		ret = measure_set(m, ETHOSU_MON_OPTION_LATENCY_NS, 0);
	return ret ?: measure_set(m, ETHOSU_MON_OPTION_ROTATE, 1);
}

static int run_stat(struct stat_run *run)
{
	char *events = NULL;
	int ret;

	ret = prepare(run);
	ret = ret ?: choose_events(run, &events);
	ret = ret ?: measure_run(&run->m, events);

	if (run->results.period && !run->options.interval_ns)
		run->write_status = write_results(run);
	if (run->m.measured)
		measure_print_cost(&run->m);

	free(events);
	results_free(&run->results);
	tally_free(&run->tally);
	cpu_events_free(&run->cpu);
	return measure_close(&run->m, ret ?: run->write_status);
}

int cmd_stat(int argc, char **argv)
{
	struct stat_run run = { 0 };
	const struct option_spec own[] = {
		{ "warmup", 0, "N", "leave out the first N inferences", option_count, &run.warmup },
		{ "cpu-events", 0, "LIST", "also count these on the CPU, by libpfm4's names",
		  option_text, &run.cpu_list },
		{ 0 },
	};
	const struct syntax syntax = {
		.usage = "stat [OPTIONS] [-- COMMAND]",
		.about =
			"Counts events until COMMAND ends or Ctrl-C, then prints totals, statistics per\n"
			"inference and metrics; with -I, those of each interval. Events that do not\n"
			"fit in the counters take turns, a whole inference at a time.\n",
		.examples = "  ethosu-mon stat --warmup 5 -- ./app\n"
			    "  ethosu-mon stat -e stalls,memory -t 10s\n"
			    "  ethosu-mon stat -e all -f json --cpu-events task-clock -- ./app\n"
			    "  ethosu-mon stat -f openmetrics -I 10s -o npu.prom\n",
		.takes = TAKES_MEASUREMENT | TAKES_CLOCK,
		.formats = format_names,
		.own = own,
	};

	options_parse(&syntax, argc, argv, &run.options);
	if (run.options.count && !run.options.interval_ns)
		return usage_error("-n counts intervals, so it needs -I. To stop after a number of "
				   "inferences, give --inferences");
	return run_stat(&run);
}
