// SPDX-License-Identifier: MIT
#include "interval.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "pmu/metrics.h"
#include "pmu/ports.h"

#define FORGET_MODEL_NS (30 * NS_PER_S)

static const char *const flow_metrics[TOP_NUM_FLOWS] = { "axi0_read_bytes", "axi0_write_bytes",
							 "axi1_read_bytes", "axi1_write_bytes" };

void top_count_job(struct top_memory *memory, const struct ethosu_mon_inference *job)
{
	struct top_process *process = memory->processes, *end = process + memory->num_processes;

	while (process < end && process->name.pid != job->pid)
		process++;
	if (!job->pid || process == memory->processes + TOP_MAX_PROCESSES)
		return;
	if (process == end)
		memory->processes[memory->num_processes++] =
			(struct top_process){ .name.pid = job->pid };
	memcpy(process->name.comm, job->comm, sizeof(process->name.comm));
	process->jobs++;
}

static void find_flow(struct top_view *view, struct top_memory *memory, const struct tally *tally,
		      size_t index)
{
	const char *product = view->info->product;
	int event = find_event(tally->list,
			       metric_event(metric_find(flow_metrics[index]), product));
	const struct distribution *cycles = &tally->period.all.counts[tally->active];
	double good_cycles = cycles->mean * (double)cycles->count, beats = NAN;
	struct total total = { 0, QUALITY_NOT_COUNTED };

	if (event >= 0)
		total = tally_total(tally, event);
	if (total.quality != QUALITY_NOT_COUNTED) {
		beats = (double)total.value;
		memory->flows[index].known |= good_cycles > 0;
		if (good_cycles > 0)
			memory->flows[index].beats_per_cycle = beats / good_cycles;
	} else if (event >= 0 && !tally->events[tally->active].count) {
		beats = 0;
	} else if (memory->flows[index].known && good_cycles > 0) {
		/* With few jobs, its turn does not come in every interval. */
		beats = memory->flows[index].beats_per_cycle * good_cycles;
	}

	view->flows[index] = (struct top_flow){
		.port = ethosu_port_name(product, index / 2),
		.direction = index % 2 ? "write" : "read",
		.bytes_per_s = beats * view->info->bytes_per_beat / view->seconds,
		.estimated = tally->status->num_groups > 1,
	};
}

static void update_model(struct top_model *model, const struct section *section,
			 const struct top_view *view, uint64_t now_ns)
{
	const struct distribution *npu_ns = &section->times_ns[FRAME_NPU];

	model->section = section;
	model->frames = section->frames;
	model->mixed = section_is_mixed(section);
	model->failed_frames = section->failed_frames;
	model->total_frames += section->frames;
	if (section->frames || section->failed_frames || section->partial_frames)
		model->seen_ns = now_ns;

	model->load = npu_ns->mean * (double)npu_ns->count / NS_PER_S / view->seconds;
	model->latency_ns = section_summarize(section, FRAME_LATENCY, 1);
	model->npu_ns = section_summarize(section, FRAME_NPU, 1).median;
	model->queued_ns = section_summarize(section, FRAME_QUEUED, 1).median;
	model->cpu_ns = section_summarize(section, FRAME_CPU, 1).median;
	model->max_ns = fmax(model->max_ns, model->latency_ns.max);
	model->history_ns[view->num_intervals % TOP_MODEL_HISTORY] = fmax(model->latency_ns.max, 0);
}

static int busiest_model_first(const void *left, const void *right)
{
	const struct top_model *a = *(const struct top_model *const *)left;
	const struct top_model *b = *(const struct top_model *const *)right;

	if (a->load != b->load)
		return a->load > b->load ? -1 : 1;
	return a->section->index < b->section->index ? -1 : 1;
}

static void list_models(struct top_view *view, struct top_memory *memory,
			const struct frame_totals *frames, uint64_t now_ns)
{
	view->num_models = 0;
	view->frames = 0;
	for (size_t i = 0; i < frames->num_sections; i++) {
		struct top_model *model = &memory->models[i];

		update_model(model, frames->sections[i], view, now_ns);
		view->frames += model->frames;
		if (model->seen_ns && now_ns - model->seen_ns <= FORGET_MODEL_NS)
			view->models[view->num_models++] = model;
	}
	qsort(view->models, view->num_models, sizeof(void *), busiest_model_first);
}

static int busiest_process_first(const void *left, const void *right)
{
	const struct top_process *a = left, *b = right;

	if (a->jobs != b->jobs)
		return a->jobs > b->jobs ? -1 : 1;
	return a->name.pid < b->name.pid ? -1 : 1;
}

static void list_processes(struct top_view *view, struct top_memory *memory)
{
	if (!view->info->processes) {
		top_find_users(view);
		return;
	}
	view->num_processes = memory->num_processes;
	memcpy(view->processes, memory->processes, sizeof(view->processes));
	qsort(view->processes, view->num_processes, sizeof(*view->processes),
	      busiest_process_first);
	memory->num_processes = 0;
}

void top_end_interval(struct top_view *view, struct top_memory *memory, const struct tally *tally,
		      const struct frame_totals *frames)
{
	const struct period *period = &tally->period;
	struct summary elapsed = distribution_summarize(&period->all.times_ns[TIME_ELAPSED], 1);
	double elapsed_ns = (double)(period->end_ns - period->start_ns);
	struct busy_time busy = tally_busy_time(tally);

	view->clock_hz = tally->clock_hz;
	view->exact_boundaries = !period->approximate;
	view->seconds = elapsed_ns / NS_PER_S;
	view->jobs = period->inferences;
	view->failed_jobs = period->failed;
	view->job_mean_ns = elapsed.mean;
	view->job_max_ns = elapsed.max;
	view->gap_cause = period->num_gap_causes ? period->gap_causes[period->num_gap_causes - 1] :
			  period->lost		 ? ETHOSU_MON_GAP_OVERRUN :
						   0;
	view->load = busy.ns / elapsed_ns;
	view->load_estimated = busy.quality == QUALITY_ESTIMATE;
	for (size_t i = 0; i < TOP_NUM_FLOWS; i++)
		find_flow(view, memory, tally, i);
	list_models(view, memory, frames, period->end_ns);

	view->history[view->num_intervals++ % TOP_HISTORY] = view->load;
	list_processes(view, memory);
}

void top_forget_models(struct top_view *view, struct top_memory *memory)
{
	view->num_models = 0;
	memset(memory->models, 0, sizeof(memory->models));
}
