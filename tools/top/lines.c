// SPDX-License-Identifier: MIT
/* top's figures as plain lines: in fixed units and with no space in a number, for awk. */
#include <inttypes.h>
#include <time.h>

#include "cli/alloc.h"
#include "render/result.h"
#include "top.h"

#define put_ms(result, heading, value, its_width)                                       \
	result_put(result, NULL, heading, value, .shown_per = NS_PER_MS, .decimals = 3, \
		   .width = (its_width))
#define put_number(result, heading, number, its_width)                                     \
	result_put(result, NULL, heading, value_count(UNIT_COUNT, number), .shown_per = 1, \
		   .width = (its_width))

static struct result *open_lines(FILE *out, bool has_header)
{
	struct result *result = result_open(out, RESULT_TEXT);

	result_table(result, .streams = true, .continues = !has_header);
	return result;
}

static void start_line(struct result *result)
{
	time_t now = time(NULL);
	char text[16];

	strftime(text, sizeof(text), "%T", localtime(&now));
	result_row(result);
	result_put(result, NULL, "time", value_text(text), .width = -8);
}

static void put_load(struct result *result, struct value load)
{
	result_put(result, NULL, "load%", load, .shown_per = 0.01, .decimals = 1, .width = 7);
}

static char *list_processes(const struct top_view *view)
{
	const char *space = "";
	size_t size;
	char *text;
	FILE *out = must(open_memstream(&text, &size));

	for (size_t i = 0; i < view->num_processes; i++, space = " ") {
		const struct top_process *process = &view->processes[i];

		fprintf(out, "%s%s[%" PRIu32 "]", space, process->name.comm, process->name.pid);
		if (process->jobs)
			fprintf(out, ":%" PRIu64, process->jobs);
	}
	if (view->unfinished_jobs)
		fprintf(out, "%sunfinished:%" PRIu64, space, view->unfinished_jobs);
	must_succeed(fclose(out));
	return text;
}

static const char *trouble_of(const struct top_view *view)
{
	if (view->hangs)
		return "hung";
	return view->gap_cause ? ethosu_mon_gap_get_name(view->gap_cause) : NULL;
}

void top_print_line(FILE *out, const struct top_view *view)
{
	struct result *result = open_lines(out, view->num_intervals == 1);
	char *processes = list_processes(view);

	start_line(result);
	put_load(result, view->load);
	result_put(result, NULL, "inf/s", view->job_rate, .shown_per = 1, .decimals = 1,
		   .width = 8);
	put_ms(result, "mean_ms", view->job_mean, 9);
	put_ms(result, "max_ms", view->job_max, 9);
	for (const struct top_flow *flow = view->flows; flow < view->flows + TOP_NUM_FLOWS;
	     flow++) {
		char heading[32];

		snprintf(heading, sizeof(heading), "%s_%c_MB/s", flow->port, *flow->direction);
		result_put(result, NULL, heading, flow->bandwidth, .shown_per = 1e6, .decimals = 1,
			   .width = 11);
	}
	result_put(result, NULL, "gap", value_text(trouble_of(view)), .width = -8);
	result_put(result, NULL, "processes", value_text(processes));
	result_close(result);
	free(processes);
}

static void put_model(struct result *result, const struct top_model *model)
{
	char *process = text_printf("%s[%" PRIu32 "]", model->process.comm, model->process.pid);

	start_line(result);
	put_number(result, "frames", model->frames, 6);
	put_number(result, "failed", model->failed_frames, 6);
	put_load(result, model->load);
	put_ms(result, "latency_ms", model->latency, 10);
	put_ms(result, "max_ms", model->max_latency, 10);
	put_ms(result, "npu_ms", model->npu, 10);
	put_ms(result, "queued_ms", model->queued, 10);
	put_ms(result, "cpu_ms", model->cpu, 10);
	put_number(result, "index", model->serial, 5);
	result_put(result, NULL, "process", value_text(model->process.pid ? process : NULL));
	result_put(result, NULL, "model", value_text(*model->name ? model->name : NULL));
	result_end(result);
	free(process);
}

void top_print_frames(FILE *out, struct top_view *view)
{
	struct result *result = open_lines(out, !view->has_header);

	for (size_t i = 0; i < view->num_recent; i++) {
		if (!view->models[i].frames && !view->models[i].failed_frames)
			continue;
		put_model(result, &view->models[i]);
		view->has_header = true;
	}
	result_close(result);
}
