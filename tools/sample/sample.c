// SPDX-License-Identifier: MIT
/* The default command: the counters, sample by sample. */
#include "sample.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "cli/message.h"
#include "commands.h"
#include "measure/measure.h"
#include "units.h"

/* The same on every board, so that a script that reads cntr0 always reads one event. */
#define DEFAULT_EVENTS "cycle,npu_active"

static const struct format {
	struct format_spec spec;
	enum ethosu_mon_backend backend;
	void (*header)(FILE *out, const struct ethosu_mon_events *events);
	sample_writer *write;
	bool binary;
} formats[] = {
	{ .spec = { "text", NEEDS_NOTHING }, .backend = ETHOSU_MON_BACKEND_PRINTF },
	{ .spec = { "csv", NEEDS_CSV }, .header = sample_csv_header, .write = sample_csv },
	{ .spec = { "json", NEEDS_JSON }, .write = sample_json },
	{ .spec = { "eventrecorder", NEEDS_NOTHING },
	  .backend = ETHOSU_MON_BACKEND_EVENTRECORDER,
	  .binary = true },
	{ .spec = { "eventrecorder-ring", NEEDS_NOTHING },
	  .backend = ETHOSU_MON_BACKEND_EVENTRECORDER_RING,
	  .binary = true },
};

struct sampling {
	struct measurement m;
	struct options options;
	struct output output;
	const struct format *format;
	uint16_t record_ids[ETHOSU_MON_MAX_EVENTS];
	const char *scvd_path;
	char default_scvd[PATH_MAX];
	struct output scvd;
	bool per_inference, merge, cycles;
	uint64_t gaps_shown;
};

static const char *option_record_ids(const char *text, void *target)
{
	struct sampling *sampling = target;
	size_t count = 0;

	while (*(text += strspn(text, ", "))) {
		char *end;
		unsigned long id = strtoul(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);

		if (end == text || !strchr(", ", *end) || id > UINT16_MAX)
			return "write 16-bit numbers with commas between, such as 0x0100,0x0101";
		if (count == ARRAY_SIZE(sampling->record_ids))
			return "there are more ids than there can be events";
		sampling->record_ids[count++] = (uint16_t)id;
		text = end;
	}
	sampling->m.plan.source.record_ids = sampling->record_ids;
	sampling->m.plan.source.num_record_ids = count;
	return count ? NULL : "it is empty";
}

static int take(const struct record *record, void *data)
{
	struct sampling *sampling = data;
	struct sample sample = { record->monitor, record->status, sampling->m.source->events,
				 NULL };

	if (record->kind != RECORD_SAMPLE)
		return 0;
	if (record->status->gaps != sampling->gaps_shown ||
	    record->monitor->flags & ETHOSU_MON_RECORD_IN_GAP)
		sample.gap = ethosu_mon_gap_get_name(record->monitor->gap_cause);
	sampling->gaps_shown = record->status->gaps;

	sampling->format->write(sampling->output.file, &sample);
	return ferror(sampling->output.file);
}

static void print_legend(const struct sampling *sampling)
{
	const struct source *source = sampling->m.source;
	const struct ethosu_mon_event *event;

	print_note("%s (%s), sampled every %s%s", source->info->name, source->info->product,
		   format_time((double)sampling->options.interval_ns).text,
		   sampling->per_inference ? " of each job and at its end" : "");
	for (size_t i = 0; (event = ethosu_mon_events_get(source->events, i)); i++)
		print_note("  cntr%zu = %s (0x%02x, enum:%u)", i, event->name, event->code,
			   event->ordinal);
}

/* Beside a log that is a file: npu.log gets npu.scvd. */
static const char *default_scvd_path(const struct output *log, char path[PATH_MAX])
{
	const char *dot = strrchr(basename(log->name), '.');
	size_t length = strlen(log->name);

	if (log->file == stdout || !output_is_file(log->name))
		return NULL;

	if (dot && strcmp(dot, ".scvd") != 0)
		length -= strlen(dot);
	snprintf(path, PATH_MAX, "%.*s.scvd", (int)length, log->name);
	return path;
}

/* The user has not named this file, so it may be the firmware's, or their own work. */
static bool is_foreign_scvd(const char *path)
{
	FILE *file = fopen(path, "re");
	char start[512] = "";
	size_t size;

	if (!file)
		return false;
	size = fread(start, 1, sizeof(start) - 1, file);
	fclose(file);
	return size && !strstr(start, "info=\"NPU counters\"");
}

/* Before COMMAND starts and the log is replaced, so that a bad path costs nothing. */
static int open_scvd(struct sampling *sampling)
{
	const struct output *log = &sampling->output;
	const char *path = sampling->scvd_path ?: default_scvd_path(log, sampling->default_scvd);
	int ret;

	if (!path)
		return 0;
	if (!sampling->scvd_path && is_foreign_scvd(path))
		return usage_error("%s exists, and ethosu-mon did not write it: give --scvd FILE",
				   path);

	ret = output_open(&sampling->scvd, path);
	if (!ret && sampling->scvd.file == log->file)
		return usage_error("the log and the SCVD file cannot both be %s", log->name);
	return ret;
}

static int write_scvd(struct sampling *sampling)
{
	struct output *scvd = &sampling->scvd;
	int ret = output_begin(scvd);

	if (!ret && ethosu_mon_monitor_write_scvd(sampling->m.source->monitor, scvd->file, NULL))
		ret = output_fail(scvd, errno);
	ret = output_finish(scvd, ret);
	if (!ret)
		print_note("%s names the ids, for 'eventlist -I'", scvd->name);
	return ret;
}

static int prepare(struct sampling *sampling)
{
	const struct format *format = sampling->format;
	struct measurement *m = &sampling->m;
	int ret = output_open_as(&sampling->output, sampling->options.output, OUTPUT_LIVE);

	m->plan.options = &sampling->options;
	m->plan.output = &sampling->output;
	m->plan.source.backend = format->backend;
	m->plan.source.output = sampling->output.file;
	if (format->write)
		m->plan.consumer = (struct consumer){ take, sampling };
	ret = ret ?: measure_open(m);
	if (ret)
		return ret;
	if (format->binary && isatty(fileno(sampling->output.file)))
		return usage_error("this format is binary: give -o FILE");

	/* Polling for jobs costs more than most sampling does, so it must be asked for. */
	m->plan.needs_frames = m->source->info->exact_boundaries || sampling->per_inference ||
			       sampling->options.inferences || sampling->options.strict;
	m->plan.ignores_jobs = !m->plan.needs_frames;
	if (measure_set(m, ETHOSU_MON_OPTION_PER_INFERENCE, sampling->per_inference) ||
	    measure_set(m, ETHOSU_MON_OPTION_MERGE, sampling->merge) ||
	    measure_set(m, ETHOSU_MON_OPTION_PRINT_CYCLES, sampling->cycles))
		return EXIT_FAILURE;
	return format->backend == ETHOSU_MON_BACKEND_EVENTRECORDER ? open_scvd(sampling) : 0;
}

static void sum_up(const struct sampling *sampling)
{
	const struct measurement *m = &sampling->m;
	const struct frame_totals *frames = m->frames ? frames_totals(m->frames) : NULL;

	if (sampling->per_inference && !m->source->status->samples)
		print_warning("no job ran, so there are no samples");
	if (frames && frames->unfinished_jobs && !frames->hung_jobs)
		print_note("1 unfinished job had been running for %s at the end.",
			   format_time((double)frames->unfinished_job_ns).text);
}

static int run(struct sampling *sampling)
{
	struct measurement *m = &sampling->m;
	int ret = measure_configure(m, sampling->options.events ?: DEFAULT_EVENTS);

	if (ret)
		return ret;
	print_legend(sampling);
	ret = measure_start(m, NULL);
	if (ret)
		return ret;

	if (sampling->format->header)
		sampling->format->header(sampling->output.file, m->source->events);
	if (sampling->scvd.file)
		m->run.error = write_scvd(sampling);
	while (measure_next(m))
		;
	ret = measure_finish(m);
	sum_up(sampling);
	return ret;
}

int cmd_sample(int argc, char **argv, void (*list_commands)(void))
{
	struct sampling sampling = {
		.options = { .interval_ns = 100 * NS_PER_MS },
	};
	const struct option_spec own[] = {
		{ "per-inference", 0, NULL, "sample only during jobs, and count each job from zero",
		  option_flag, &sampling.per_inference },
		{ "merge", 0, NULL, "drop a sample if the NPU has not moved on since the last one",
		  option_flag, &sampling.merge },
		{ "cycles", 0, NULL, "start each sample with ethosu_pmu_cycle_cntr", option_flag,
		  &sampling.cycles },
		{ "record-ids", 0, "LIST", "an EventRecorder id for each event", option_record_ids,
		  &sampling },
		{ "scvd", 0, "FILE", "the file that names those ids; by default beside the output",
		  option_text, &sampling.scvd_path },
		{ 0 },
	};
	const struct syntax syntax = {
		.usage = "[OPTIONS] [-- COMMAND]",
		.about =
			"Shows why a model is slow on an Arm Ethos-U NPU. Start with 'ethosu-mon profile MODEL'.\n"
			"A frame is one run of a whole model. A job is a part of it that runs on the NPU.\n"
			"\n"
			"With no subcommand, it samples the NPU's counters and prints a line for each event:\n"
			"  ethosu_pmu_cntr<N> : <count so far>\n"
			"It takes a sample every 100 ms, and a last one when COMMAND ends or you press Ctrl-C.\n"
			"The default events are cycle and npu_active.\n",
		.examples = "  ethosu-mon profile net_vela.tflite\n"
			    "  ethosu-mon stat -- ./app\n"
			    "  ethosu-mon -e cycle,npu_active -I 1ms -- ./app\n"
			    "  ethosu-mon -e memory -f csv -o memory.csv -t 10s\n"
			    "  ethosu-mon --per-inference -f eventrecorder -o npu.log -- ./app\n",
		.takes = TAKES_MEASUREMENT,
		.format_table = FORMAT_TABLE(formats),
		.own = own,
		.command_needs_dashes = true,
		.more_help = list_commands,
	};
	int ret;

	options_parse(&syntax, argc, argv, &sampling.options);
	sampling.format = &formats[sampling.options.format];
	if ((sampling.m.plan.source.num_record_ids || sampling.scvd_path) &&
	    sampling.format->backend != ETHOSU_MON_BACKEND_EVENTRECORDER)
		return usage_error("--record-ids and --scvd need -f eventrecorder");

	ret = prepare(&sampling) ?: run(&sampling);
	output_close(&sampling.scvd);
	return output_finish(&sampling.output, measure_close(&sampling.m, ret));
}
