// SPDX-License-Identifier: MIT
#include "interval.h"

#include "cli/alloc.h"
#include "frames/totals.h"
#include "pmu/ports.h"

#define FORGET_MODEL_NS (30 * NS_PER_S)

static const char *const flow_metrics[TOP_NUM_FLOWS] = { "axi0_read_bytes_per_s",
							 "axi0_write_bytes_per_s",
							 "axi1_read_bytes_per_s",
							 "axi1_write_bytes_per_s" };

void top_count_job(struct job_counts *counts, const struct ethosu_mon_inference *job)
{
	struct top_process *process = counts->processes, *end = process + counts->count;

	while (process < end && process->name.pid != job->pid)
		process++;
	if (!job->pid || process == counts->processes + TOP_MAX_PROCESSES)
		return;
	if (process == end)
		counts->processes[counts->count++] = (struct top_process){ .name.pid = job->pid };
	memcpy(process->name.comm, job->comm, sizeof(process->name.comm));
	process->jobs++;
}

static int busiest_process_first(const void *left, const void *right)
{
	const struct top_process *a = left, *b = right;

	if (a->jobs != b->jobs)
		return a->jobs > b->jobs ? -1 : 1;
	return a->name.pid < b->name.pid ? -1 : 1;
}

void top_list_processes(struct top_view *view, struct job_counts *counts)
{
	view->num_processes = counts->count;
	memcpy(view->processes, counts->processes, sizeof(view->processes));
	qsort(view->processes, view->num_processes, sizeof(*view->processes),
	      busiest_process_first);
	counts->count = 0;
}

static struct value find_metric(const struct top_view *view, const struct tally *tally,
				const char *name)
{
	return value_marked(
		tally_metric(tally, view->info, metric_find(name), tally_elapsed_ns(tally)));
}

static void update_flow(struct top_view *view, const struct tally *tally, size_t index)
{
	struct top_flow *flow = &view->flows[index];
	struct value bandwidth = find_metric(view, tally, flow_metrics[index]);
	/* A job that fails or hangs is in the load, but moves few bytes. */
	bool is_typical = view->load.number > 0 && !view->failed_jobs && !view->hangs;

	if (value_is_known(bandwidth) && is_typical)
		flow->full_bytes_per_s = bandwidth.number / view->load.number;
	else if (view->load.quality == QUALITY_EXACT && !view->load.number)
		bandwidth = value_exact(UNIT_BYTES_PER_SECOND, 0);
	/* With few jobs, its turn does not come in every interval. */
	else if (is_typical && flow->full_bytes_per_s)
		bandwidth = value_marked(value_estimate(
			UNIT_BYTES_PER_SECOND, flow->full_bytes_per_s * view->load.number, NAN));

	flow->port = ethosu_port_name(view->info->product, index / 2);
	flow->direction = index % 2 ? "write" : "read";
	flow->bandwidth = bandwidth;
}

/* Of a frame that straddles the interval's start, only the part within it counts. */
static struct value find_model_load(const struct top_view *view, const struct section *section,
				    const struct period *period)
{
	const struct distribution *npu_ns = &section->times_ns[FRAME_NPU];
	double busy_ns = npu_ns->mean * (double)npu_ns->count;
	struct value load = value_exact(UNIT_SHARE, busy_ns / NS_PER_S / view->seconds);

	if (section->frames && section->first_start_ns < period->start_ns) {
		double earlier_ns = (double)(period->start_ns - section->first_start_ns);
		double share = fmin(earlier_ns / (double)section->first_times_ns[FRAME_LATENCY], 1);

		load.number -= share * (double)section->first_times_ns[FRAME_NPU] / NS_PER_S /
			       view->seconds;
	}
	load.number = fmin(fmax(load.number, 0), fmin(view->load.number, 1));
	if (section->frames)
		load = value_resting_on(load, section_value(section, FRAME_NPU, busy_ns));
	return value_marked(load);
}

static void update_model(struct top_model *model, const struct section *section,
			 const struct top_view *view, const struct period *period)
{
	model->serial = section->serial;
	model->process = section->process;
	model->shared = section->shared;
	model->mixed = section_is_mixed(section);
	snprintf(model->name, sizeof(model->name), "%s", section_name(section) ?: "");

	model->frames = section->frames;
	model->failed_frames = section->failed_frames;
	model->total_frames += section->frames;
	if (section->frames || section->failed_frames || section->partial_frames)
		model->seen_ns = period->end_ns;

	model->load = find_model_load(view, section, period);
	model->latency = value_marked(section_median(section, FRAME_LATENCY));
	model->npu = value_marked(section_median(section, FRAME_NPU));
	model->queued = value_marked(section_median(section, FRAME_QUEUED));
	model->cpu = value_marked(section_median(section, FRAME_CPU));
	model->max_latency = value_marked(section_value(
		section, FRAME_LATENCY, section_summarize(section, FRAME_LATENCY, 1).max));
	if (model->max_latency.number > model->slowest.number || !value_is_known(model->slowest))
		model->slowest = model->max_latency;
	model->history_ns[view->num_intervals % TOP_MODEL_HISTORY] = fmax(model->max_latency.number,
									  0);

	if (period->end_ns - model->seen_ns > FORGET_MODEL_NS)
		model->seen_ns = 0;
}

static int busiest_model_first(const void *left, const void *right)
{
	const struct top_model *a = left, *b = right;

	if (!a->seen_ns != !b->seen_ns)
		return a->seen_ns ? -1 : 1;
	if (islessgreater(a->load.number, b->load.number))
		return a->load.number > b->load.number ? -1 : 1;
	return a->serial < b->serial ? -1 : 1;
}

static void list_models(struct top_view *view, const struct frame_totals *frames,
			const struct period *period)
{
	struct top_model *models = must_new(frames->num_sections, sizeof(*models));

	view->num_recent = 0;
	view->frames = 0;
	for (size_t i = 0; i < frames->num_sections; i++) {
		for (size_t old = 0; old < view->num_models; old++)
			if (view->models[old].serial == frames->sections[i]->serial)
				models[i] = view->models[old];
		update_model(&models[i], frames->sections[i], view, period);
		view->frames += models[i].frames;
		view->num_recent += models[i].seen_ns != 0;
	}
	qsort(models, frames->num_sections, sizeof(*models), busiest_model_first);
	free(view->models);
	view->models = models;
	view->num_models = frames->num_sections;
}

static void update_jobs(struct top_view *view, const struct tally *tally)
{
	const struct period *period = &tally->period;
	const struct value basis = { .quality = tally_time_quality(tally, TIME_ELAPSED) };
	struct summary ns = tally_summarize(&period->all.times_ns[TIME_ELAPSED],
					    tally_is_mixed(tally, NULL), 1);

	view->job_rate = find_metric(view, tally, "inferences_per_s");
	view->job_mean = value_marked(value_resting_on(value_exact(UNIT_NS, ns.mean), basis));
	view->job_max = value_marked(value_resting_on(value_exact(UNIT_NS, ns.max), basis));
	view->failed_jobs = period->failed;
	view->unfinished_jobs = period->unfinished;
	view->hangs = period->hung;
	view->gap_cause = period->num_gap_causes ? period->gap_causes[period->num_gap_causes - 1] :
			  period->lost		 ? ETHOSU_MON_GAP_OVERRUN :
						   0;
}

void top_end_interval(struct top_view *view, const struct tally *tally,
		      const struct frame_totals *frames)
{
	view->clock_hz = tally->clock_hz;
	view->exact_boundaries = !tally->period.approximate;
	view->seconds = tally_elapsed_ns(tally) / NS_PER_S;
	view->load = find_metric(view, tally, "npu_load");
	view->unfinished_ns = frames->unfinished_job_ns;
	update_jobs(view, tally);
	for (size_t i = 0; i < TOP_NUM_FLOWS; i++)
		update_flow(view, tally, i);
	list_models(view, frames, &tally->period);
	view->history[view->num_intervals++ % TOP_HISTORY] = view->load.number;
}
