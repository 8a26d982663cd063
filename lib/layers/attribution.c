// SPDX-License-Identifier: MIT
#include "attribution.h"

#include <math.h>

#include "array.h"
#include "error.h"
#include "profile.h"

/* In place of an event's position. */
#define CYCLES (-1)
/* The share of the time that a total may lack. */
#define SLIVER 0.01

static struct estimate *figure(struct cost *cost, int event)
{
	return event == CYCLES ? &cost->cycles : &cost->counts[event];
}

static void accumulate(struct estimate *sum, double value, double variance)
{
	sum->value = isnan(sum->value) ? value : sum->value + value;
	sum->variance += variance;
}

static struct cost *layer_cost(struct profile *profile, const struct profile_op *op)
{
	return &profile->layers[op->layer].cost;
}

static int split_series(struct profile *profile, size_t index, int event, struct series *series)
{
	const struct profile_stream *stream = &profile->streams[index];
	size_t num_ops = profile->network->streams[index].num_ops;
	struct profile_op *ops = &profile->ops[stream->first_op];
	struct edge *edges = array_new(num_ops + 1, sizeof(*edges));
	double weight = stream->runs_per_inference;
	double total = moments_mean(&series->totals) * weight;
	double total_variance = moments_variance_of_mean(&series->totals) * weight * weight;

	if (!edges || series_find_edges(series, num_ops, edges)) {
		free(edges);
		return -ENOMEM;
	}
	for (size_t i = 0; i < num_ops; i++) {
		double part = edges[i + 1].value - edges[i].value;
		double start = edges[i].variance * total * total;
		double end = edges[i + 1].variance * total * total;
		double scale = part * part * total_variance;

		accumulate(figure(&ops[i].cost, event), part * total, start + end + scale);
		/* An edge between two operations of one layer does not move that layer. */
		if (i && ops[i - 1].layer == ops[i].layer)
			start = 0;
		if (i + 1 < num_ops && ops[i + 1].layer == ops[i].layer)
			end = 0;
		accumulate(figure(layer_cost(profile, &ops[i]), event), part * total,
			   start + end + scale);
	}
	accumulate(figure(&profile->total, event), total, total_variance);
	free(edges);
	return 0;
}

static double cycles_per_ns(const struct profile *profile)
{
	const struct fold *fold = &profile->fold;

	if (profile->clock_hz)
		return (double)profile->clock_hz / 1e9;
	return fold->inference_ns > 0 ? fold->inference_cycles / fold->inference_ns : 0;
}

static void split_dwell(struct profile *profile, size_t index)
{
	const struct folded_stream *folded = &profile->fold.streams[index];
	struct profile_stream *stream = &profile->streams[index];
	double rate = cycles_per_ns(profile), scale = rate * stream->runs_per_inference;
	double step = folded->dwell_step / (double)folded->dwell_runs;

	stream->cycles = 0;
	for (size_t i = 0; i < profile->network->streams[index].num_ops; i++) {
		struct profile_op *op = &profile->ops[stream->first_op + i];
		struct moments dwell = folded->dwell[i];
		double cycles, variance;

		dwell.count = (double)folded->dwell_runs;
		cycles = moments_mean(&dwell) * scale;
		variance = (moments_variance_of_mean(&dwell) + step * step / 2) * scale * scale;
		accumulate(&op->cost.cycles, cycles, variance);
		accumulate(&layer_cost(profile, op)->cycles, cycles, variance);
		accumulate(&profile->total.cycles, cycles, variance);
		stream->cycles += moments_mean(&dwell) * rate;
	}
}

/* Returns the sum for one run. An operation that no trace saw to its end stays unresolved. */
static double split_trace(struct profile *profile, size_t index, int event,
			  const struct moments *by_op)
{
	const struct profile_stream *stream = &profile->streams[index];
	double weight = stream->runs_per_inference, sum = 0;

	for (size_t i = 0; i < profile->network->streams[index].num_ops && by_op[i].count; i++) {
		struct profile_op *op = &profile->ops[stream->first_op + i];
		double mean = moments_mean(&by_op[i]);
		double variance = moments_variance_of_mean(&by_op[i]) * weight * weight;

		accumulate(figure(&op->cost, event), mean * weight, variance);
		accumulate(figure(layer_cost(profile, op), event), mean * weight, variance);
		accumulate(figure(&profile->total, event), mean * weight, variance);
		sum += mean;
	}
	return sum;
}

static void attribute_trace(struct profile *profile, size_t index)
{
	const struct folded_stream *folded = &profile->fold.streams[index];
	struct profile_stream *stream = &profile->streams[index];
	int active = profile->fold.active_event;
	const struct moments *time = active < 0 ? NULL : folded->traced[active];

	stream->cycles = split_trace(profile, index, CYCLES, time ?: folded->dwell);
	for (size_t event = 0; event < profile->recording.num_events; event++)
		if (folded->traced[event])
			split_trace(profile, index, (int)event, folded->traced[event]);
}

/* Exact runs are far the better source, unless they are too few to stand for the rest. */
static struct series *time_series(const struct fold *fold, const struct folded_stream *folded)
{
	struct series *series;

	if (fold->active_event < 0 || !folded->runs)
		return NULL;
	series = folded->events[fold->active_event];
	return series && series->totals.count * 10 >= (double)folded->active_runs ? series : NULL;
}

static int attribute_stream(struct profile *profile, size_t index, struct ethosu_mon_error *error)
{
	const struct folded_stream *folded = &profile->fold.streams[index];
	struct series *time = time_series(&profile->fold, folded);
	struct profile_stream *stream = &profile->streams[index];

	stream->cycles = NAN;
	if (profile->fold.exact_trace && folded->dwell_runs) {
		attribute_trace(profile, index);
		return 0;
	}
	if (time) {
		stream->cycles = moments_mean(&time->totals);
		if (split_series(profile, index, CYCLES, time))
			return fail_memory(error);
	} else if (folded->dwell_runs) {
		if (!(cycles_per_ns(profile) > 0))
			return fail(error, ENODATA,
				    "%s has no exact cycle count and no clock rate: give --clock",
				    profile->recording.path);
		split_dwell(profile, index);
	} else {
		profile->unseen_streams++;
		return 0;
	}

	if (!time)
		profile->counted_cycles = false;

	for (size_t event = 0; event < profile->recording.num_events; event++)
		if (folded->events[event] &&
		    split_series(profile, index, (int)event, folded->events[event]))
			return fail_memory(error);
	return 0;
}

static void weigh_streams(struct profile *profile)
{
	const struct section *section = profile->section;

	for (size_t i = 0; i < profile->network->num_streams; i++)
		profile->streams[i].runs_per_inference = 1;
	for (size_t i = 0; i < section->num_tracks; i++) {
		const struct track *track = section->tracks[i];
		double runs = section_runs_per_frame(section, track);

		if (track->place == NO_PLACE)
			continue;
		profile->streams[track->place].track = track;
		if (runs > 0)
			profile->streams[track->place].runs_per_inference = runs;
	}
}

static void init_cost(struct cost *cost, struct estimate **counts, size_t num_events)
{
	cost->cycles.value = NAN;
	cost->counts = *counts;
	for (size_t event = 0; event < num_events; event++)
		cost->counts[event].value = NAN;
	*counts += num_events;
}

static int list_parts(struct profile *profile)
{
	const struct network *network = profile->network;
	uint32_t *place = array_new(network->num_layers, sizeof(*place)); /* from 1 */

	profile->num_ops = 0;
	profile->num_layers = 0;
	profile->ops = array_new(network->num_ops, sizeof(*profile->ops));
	profile->layers = array_new(network->num_layers, sizeof(*profile->layers));
	if (!place || !profile->ops || !profile->layers) {
		free(place);
		return -ENOMEM;
	}
	for (size_t index = 0; index < network->num_streams; index++) {
		const struct network_stream *stream = &network->streams[index];

		profile->streams[index].first_op = profile->num_ops;
		for (size_t i = 0; i < stream->num_ops; i++) {
			uint32_t layer = stream->layer_of[i];

			if (!place[layer]) {
				profile->layers[profile->num_layers].layer =
					&network->layers[layer];
				profile->layers[profile->num_layers].index = profile->num_layers;
				place[layer] = ++profile->num_layers;
			}
			profile->layers[place[layer] - 1].num_ops++;
			profile->ops[profile->num_ops++] = (struct profile_op){
				.decoded = stream->ops[i],
				.stream = index,
				.layer = place[layer] - 1,
			};
		}
	}
	free(place);
	return 0;
}

static int init_parts(struct profile *profile)
{
	size_t num_events = profile->recording.num_events, placed = 0;
	struct estimate *counts = array_new(
		(profile->num_ops + profile->num_layers + 1) * num_events, sizeof(*counts));
	struct estimate estimate = { NAN, 0 };

	profile->counts = counts;
	profile->ops_by_layer = array_new(profile->num_ops, sizeof(void *));
	if (!counts || !profile->ops_by_layer)
		return -ENOMEM;
	init_cost(&profile->total, &counts, num_events);
	for (size_t i = 0; i < profile->num_layers; i++) {
		struct profile_layer *layer = &profile->layers[i];

		init_cost(&layer->cost, &counts, num_events);
		layer->ops = &profile->ops_by_layer[placed];
		placed += layer->num_ops;
		layer->num_ops = 0;
		if (!isnan(layer->layer->estimate_cycles))
			accumulate(&estimate, layer->layer->estimate_cycles, 0);
	}
	profile->estimate_cycles = estimate.value;

	for (size_t i = 0; i < profile->num_ops; i++) {
		struct profile_op *op = &profile->ops[i];
		struct profile_layer *layer = &profile->layers[op->layer];

		init_cost(&op->cost, &counts, num_events);
		op->cost.macs = (double)op->decoded->macs *
				profile->streams[op->stream].runs_per_inference;
		layer->cost.macs += op->cost.macs;
		profile->total.macs += op->cost.macs;
		layer->ops[layer->num_ops++] = op;
	}
	return 0;
}

/* A total that lacks more than a sliver of the inference would mislead. */
static void drop_partial_totals(struct profile *profile)
{
	for (size_t event = 0; event < profile->recording.num_events; event++) {
		double missing = 0;

		for (size_t i = 0; i < profile->num_ops; i++)
			if (isnan(profile->ops[i].cost.counts[event].value))
				missing += fmax(profile->ops[i].cost.cycles.value, 0);
		if (missing > SLIVER * profile->total.cycles.value)
			profile->total.counts[event].value = NAN;
	}
}

/* Vela 3's CSV may cover only the last of several streams. */
static void drop_partial_estimate(struct profile *profile)
{
	double missing = 0;

	for (size_t i = 0; i < profile->num_layers; i++)
		if (isnan(profile->layers[i].layer->estimate_cycles))
			missing += fmax(profile->layers[i].cost.cycles.value, 0);
	profile->partly_estimated = !isnan(profile->estimate_cycles) &&
				    missing > SLIVER * profile->total.cycles.value;
	if (profile->partly_estimated)
		profile->estimate_cycles = NAN;
}

static int attribute_layers(struct profile *profile, struct ethosu_mon_error *error)
{
	if (list_parts(profile) || init_parts(profile))
		return fail_memory(error);

	profile->counted_cycles = true;
	for (size_t i = 0; i < profile->network->num_streams; i++) {
		int ret = attribute_stream(profile, i, error);

		if (ret)
			return ret;
	}
	if (!(profile->total.cycles.value > 0))
		return fail(error, ENODATA,
			    "no sample in %s fell inside a job: record for longer, or with a "
			    "shorter -I",
			    profile->recording.path);
	drop_partial_totals(profile);
	drop_partial_estimate(profile);
	return 0;
}

/* With no layers to split them among, the jobs' own counts still give a frame's totals. */
static int attribute_totals(struct profile *profile, struct ethosu_mon_error *error)
{
	const struct fold *fold = &profile->fold;
	size_t num_events = profile->recording.num_events;
	struct estimate *counts = array_new(num_events, sizeof(*counts));

	if (!counts)
		return fail_memory(error);
	profile->counts = counts;
	init_cost(&profile->total, &counts, num_events);
	profile->estimate_cycles = NAN;
	profile->total.macs = NAN;
	if (section_is_mixed(profile->section))
		return 0;

	for (size_t event = 0; event < profile->recording.num_events; event++)
		profile->total.counts[event] = fold->frame_counts[event];
	if (fold->active_event >= 0)
		profile->total.cycles = fold->frame_counts[fold->active_event];
	profile->counted_cycles = !isnan(profile->total.cycles.value);
	return 0;
}

/* NAN unless these streams are all that a frame runs, and most frames timed each exactly. */
static double sum_stream_medians(const struct profile *profile)
{
	const struct section *section = profile->section;
	const struct fold *fold = &profile->fold;
	double sum = 0;

	if (!fold->num_streams || section->jobs_per_frame > section->num_tracks)
		return NAN;
	for (size_t i = 0; i < section->num_tracks; i++) {
		size_t place = section->tracks[i]->place;
		const struct folded_stream *folded;

		if (place == NO_PLACE)
			return NAN;
		folded = &fold->streams[place];
		if (2 * folded->timed_runs <= MAX(folded->runs, section->frames))
			return NAN;
		sum += series_quantile(folded->durations, 0.5);
	}
	return sum;
}

static double find_median_cycles(const struct profile *profile)
{
	const struct section *section = profile->section;

	if (section_is_mixed(section))
		return NAN;
	/* Release 0.1.0's `profile` counted npu_active only in its first stage, which will do. */
	if (2 * section->npu_cycles.count > section->frames ||
	    (section->workload == WORKLOAD_PROFILER && section->npu_cycles.count))
		return distribution_summarize(&section->npu_cycles, 1).median;
	/* Polling may miss some job of nearly every frame, and a trace needs no npu_active. */
	return sum_stream_medians(profile);
}

static double find_load(const struct profile *profile)
{
	const struct fold *fold = &profile->fold;
	const struct recording *recording = &profile->recording;
	double span_cycles = (double)(fold->last_ns - fold->first_ns) * cycles_per_ns(profile);

	if (fold->jobs < 2 || !(span_cycles > 0) || recording->lost_inferences ||
	    recording->damaged_chunks || profile->section->workload != WORKLOAD_APPLICATION)
		return NAN;
	return fmin(fold->busy_cycles / span_cycles, 1);
}

int profile_attribute(struct profile *profile, struct ethosu_mon_error *error)
{
	profile->streams = array_new(profile->network->num_streams, sizeof(*profile->streams));
	if (!profile->streams)
		return fail_memory(error);
	weigh_streams(profile);
	profile->npu_load = find_load(profile);
	profile->median_cycles = find_median_cycles(profile);

	if (profile->fold.samples && !section_is_mixed(profile->section))
		return attribute_layers(profile, error);
	return attribute_totals(profile, error);
}

void profile_free_attribution(struct profile *profile)
{
	free(profile->counts);
	free(profile->ops_by_layer);
	free(profile->layers);
	free(profile->ops);
	free(profile->streams);
}
