// SPDX-License-Identifier: MIT
#include "attribution.h"

#include <math.h>

#include "array.h"
#include "error.h"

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

static struct cost *layer_cost(struct breakdown *breakdown, const struct profile_op *op)
{
	return &breakdown->layers[op->layer].cost;
}

static int split_series(struct breakdown *breakdown, size_t index, int event, struct series *series)
{
	const struct profile_stream *stream = &breakdown->streams[index];
	size_t num_ops = breakdown->network->streams[index].num_ops;
	struct profile_op *ops = &breakdown->ops[stream->first_op];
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
		accumulate(figure(layer_cost(breakdown, &ops[i]), event), part * total,
			   start + end + scale);
	}
	accumulate(figure(&breakdown->total, event), total, total_variance);
	free(edges);
	return 0;
}

static void split_dwell(struct breakdown *breakdown, const struct fold *fold, size_t index)
{
	const struct folded_stream *folded = &fold->streams[index];
	struct profile_stream *stream = &breakdown->streams[index];
	double rate = fold_cycles_per_ns(fold), scale = rate * stream->runs_per_inference;
	double step = folded->dwell_step / (double)folded->dwell_runs;

	stream->cycles = 0;
	for (size_t i = 0; i < breakdown->network->streams[index].num_ops; i++) {
		struct profile_op *op = &breakdown->ops[stream->first_op + i];
		struct moments dwell = folded->dwell[i];
		double cycles, variance;

		dwell.count = (double)folded->dwell_runs;
		cycles = moments_mean(&dwell) * scale;
		variance = (moments_variance_of_mean(&dwell) + step * step / 2) * scale * scale;
		accumulate(&op->cost.cycles, cycles, variance);
		accumulate(&layer_cost(breakdown, op)->cycles, cycles, variance);
		accumulate(&breakdown->total.cycles, cycles, variance);
		stream->cycles += moments_mean(&dwell) * rate;
	}
}

/* An operation that no trace saw to its end stays unresolved. */
static void split_trace(struct breakdown *breakdown, size_t index, int event,
			const struct traced_counts *trace)
{
	const struct profile_stream *stream = &breakdown->streams[index];
	struct profile_op *ops = &breakdown->ops[stream->first_op];
	struct trace_walk walk = trace_walk_start(trace);
	double weight = stream->runs_per_inference;
	size_t num_ops = trace->num_ops, first = 0;

	for (size_t i = 0; i < num_ops && trace->counts[i].count; i++) {
		double mean = trace_walk_next(&walk, trace);
		double variance = moments_variance_of_mean(&trace->counts[i]);
		/* The pass in which an edge is seen varies. Inside a layer, that does not matter. */
		double edge = fmin(variance / 2, trace_edge_variance(trace, i));
		bool ends_layer = i + 1 == num_ops || ops[i + 1].layer != ops[i].layer;
		double of_op = variance + trace_lateness_variance(trace, i, i);
		double of_layer = variance - (i > first ? edge : 0) +
				  (ends_layer ? trace_lateness_variance(trace, first, i) : -edge);

		accumulate(figure(&ops[i].cost, event), mean * weight, of_op * weight * weight);
		accumulate(figure(layer_cost(breakdown, &ops[i]), event), mean * weight,
			   of_layer * weight * weight);
		accumulate(figure(&breakdown->total, event), mean * weight,
			   variance * weight * weight);
		first = ends_layer ? i + 1 : first;
	}
}

static void attribute_trace(struct breakdown *breakdown, const struct fold *fold, size_t index)
{
	const struct folded_stream *folded = &fold->streams[index];
	int active = fold->active_event;
	const struct moments *time = (active < 0 ? NULL : folded->traced[active]) ?: folded->dwell;
	struct traced_counts trace = { &folded->loop, breakdown->network->streams[index].num_ops,
				       time, time };

	breakdown->streams[index].cycles = trace_walk_start(&trace).total;
	split_trace(breakdown, index, CYCLES, &trace);
	for (size_t event = 0; event < breakdown->num_events; event++) {
		trace.counts = folded->traced[event];
		if (trace.counts)
			split_trace(breakdown, index, (int)event, &trace);
	}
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

static int attribute_stream(struct breakdown *breakdown, const struct fold *fold, size_t index,
			    struct ethosu_mon_error *error)
{
	const struct folded_stream *folded = &fold->streams[index];
	struct series *time = time_series(fold, folded);
	struct profile_stream *stream = &breakdown->streams[index];

	stream->cycles = NAN;
	if (fold->exact_trace && folded->dwell_runs) {
		attribute_trace(breakdown, fold, index);
		return 0;
	}
	if (time) {
		stream->cycles = moments_mean(&time->totals);
		if (split_series(breakdown, index, CYCLES, time))
			return fail_memory(error);
	} else if (folded->dwell_runs) {
		if (!(fold_cycles_per_ns(fold) > 0))
			return fail(error, ENODATA,
				    "%s has no exact cycle count and no clock rate: give --clock",
				    fold->recording->path);
		split_dwell(breakdown, fold, index);
	} else {
		breakdown->unseen_streams++;
		return 0;
	}

	if (!time)
		breakdown->counted_cycles = false;

	for (size_t event = 0; event < breakdown->num_events; event++)
		if (folded->events[event] &&
		    split_series(breakdown, index, (int)event, folded->events[event]))
			return fail_memory(error);
	return 0;
}

static void weigh_streams(struct breakdown *breakdown, const struct fold *fold)
{
	const struct section *section = fold->section;

	for (size_t i = 0; i < breakdown->network->num_streams; i++)
		breakdown->streams[i].runs_per_inference = 1;
	for (size_t i = 0; i < section->num_tracks; i++) {
		const struct track *track = section->tracks[i];
		double runs = section_runs_per_frame(section, track);

		if (track->place == NO_PLACE)
			continue;
		breakdown->streams[track->place].track = track;
		if (runs > 0)
			breakdown->streams[track->place].runs_per_inference = runs;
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

static int list_parts(struct breakdown *breakdown)
{
	const struct network *network = breakdown->network;
	uint32_t *place = array_new(network->num_layers, sizeof(*place)); /* from 1 */

	breakdown->num_ops = 0;
	breakdown->num_layers = 0;
	breakdown->ops = array_new(network->num_ops, sizeof(*breakdown->ops));
	breakdown->layers = array_new(network->num_layers, sizeof(*breakdown->layers));
	if (!place || !breakdown->ops || !breakdown->layers) {
		free(place);
		return -ENOMEM;
	}
	for (size_t index = 0; index < network->num_streams; index++) {
		const struct network_stream *stream = &network->streams[index];

		breakdown->streams[index].first_op = breakdown->num_ops;
		for (size_t i = 0; i < stream->num_ops; i++) {
			uint32_t layer = stream->layer_of[i];

			if (!place[layer]) {
				breakdown->layers[breakdown->num_layers].layer =
					&network->layers[layer];
				breakdown->layers[breakdown->num_layers].index =
					breakdown->num_layers;
				place[layer] = ++breakdown->num_layers;
			}
			breakdown->layers[place[layer] - 1].num_ops++;
			breakdown->ops[breakdown->num_ops++] = (struct profile_op){
				.decoded = stream->ops[i],
				.stream = index,
				.layer = place[layer] - 1,
			};
		}
	}
	free(place);
	return 0;
}

static int init_parts(struct breakdown *breakdown)
{
	size_t num_events = breakdown->num_events, placed = 0;
	struct estimate *counts = array_new(
		(breakdown->num_ops + breakdown->num_layers + 1) * num_events, sizeof(*counts));
	struct estimate estimate = { NAN, 0 };

	breakdown->counts = counts;
	breakdown->ops_by_layer = array_new(breakdown->num_ops, sizeof(void *));
	if (!counts || !breakdown->ops_by_layer)
		return -ENOMEM;
	init_cost(&breakdown->total, &counts, num_events);
	for (size_t i = 0; i < breakdown->num_layers; i++) {
		struct profile_layer *layer = &breakdown->layers[i];

		init_cost(&layer->cost, &counts, num_events);
		layer->ops = &breakdown->ops_by_layer[placed];
		placed += layer->num_ops;
		layer->num_ops = 0;
		if (!isnan(layer->layer->estimate_cycles))
			accumulate(&estimate, layer->layer->estimate_cycles, 0);
	}
	breakdown->estimate_cycles = estimate.value;

	for (size_t i = 0; i < breakdown->num_ops; i++) {
		struct profile_op *op = &breakdown->ops[i];
		struct profile_layer *layer = &breakdown->layers[op->layer];

		init_cost(&op->cost, &counts, num_events);
		op->cost.macs = (double)op->decoded->macs *
				breakdown->streams[op->stream].runs_per_inference;
		layer->cost.macs += op->cost.macs;
		breakdown->total.macs += op->cost.macs;
		layer->ops[layer->num_ops++] = op;
	}
	return 0;
}

/* A total that lacks more than a sliver of the inference would mislead. */
static void drop_partial_totals(struct breakdown *breakdown)
{
	for (size_t event = 0; event < breakdown->num_events; event++) {
		double missing = 0;

		for (size_t i = 0; i < breakdown->num_ops; i++)
			if (isnan(breakdown->ops[i].cost.counts[event].value))
				missing += fmax(breakdown->ops[i].cost.cycles.value, 0);
		if (missing > SLIVER * breakdown->total.cycles.value)
			breakdown->total.counts[event].value = NAN;
	}
}

/* Vela 3's CSV may cover only the last of several streams. */
static void drop_partial_estimate(struct breakdown *breakdown)
{
	double missing = 0;

	for (size_t i = 0; i < breakdown->num_layers; i++)
		if (isnan(breakdown->layers[i].layer->estimate_cycles))
			missing += fmax(breakdown->layers[i].cost.cycles.value, 0);
	breakdown->partly_estimated = !isnan(breakdown->estimate_cycles) &&
				      missing > SLIVER * breakdown->total.cycles.value;
	if (breakdown->partly_estimated)
		breakdown->estimate_cycles = NAN;
}

static int attribute_layers(struct breakdown *breakdown, const struct fold *fold,
			    struct ethosu_mon_error *error)
{
	if (list_parts(breakdown) || init_parts(breakdown))
		return fail_memory(error);

	breakdown->counted_cycles = true;
	for (size_t i = 0; i < breakdown->network->num_streams; i++) {
		int ret = attribute_stream(breakdown, fold, i, error);

		if (ret)
			return ret;
	}
	if (!(breakdown->total.cycles.value > 0))
		return fail(error, ENODATA,
			    "no sample in %s fell inside a job: record for longer, or with a "
			    "shorter -I",
			    fold->recording->path);
	drop_partial_totals(breakdown);
	drop_partial_estimate(breakdown);
	return 0;
}

/* With no layers to split them among, the jobs' own counts still give a frame's totals. */
static int attribute_totals(struct breakdown *breakdown, const struct fold *fold,
			    struct ethosu_mon_error *error)
{
	size_t num_events = breakdown->num_events;
	struct estimate *counts = array_new(num_events, sizeof(*counts));

	if (!counts)
		return fail_memory(error);
	breakdown->counts = counts;
	init_cost(&breakdown->total, &counts, num_events);
	breakdown->estimate_cycles = NAN;
	breakdown->total.macs = NAN;
	if (section_is_mixed(fold->section))
		return 0;

	for (size_t event = 0; event < breakdown->num_events; event++)
		breakdown->total.counts[event] = fold->frame_counts[event];
	if (fold->active_event >= 0)
		breakdown->total.cycles = fold->frame_counts[fold->active_event];
	breakdown->counted_cycles = !isnan(breakdown->total.cycles.value);
	return 0;
}

static void find_roles(struct breakdown *breakdown, const struct recording *recording)
{
	for (unsigned int role = 0; role < NUM_ROLES; role++) {
		const char *name = role_event(role, recording->source.product);
		int event = (int)recording->num_events - 1;

		while (event >= 0 && strcmp(recording->event_names[event], name) != 0)
			event--;
		breakdown->role_events[role] = event;
	}
}

/* Where no frame was seen whole, the layers still come from the runs of the streams. */
static uint64_t count_frames(const struct fold *fold)
{
	uint64_t most_runs = 0;

	for (size_t i = 0; i < fold->num_streams; i++)
		most_runs = MAX(most_runs, fold->streams[i].runs);
	return fold->section->frames ?: most_runs;
}

int attribute(const struct fold *fold, const struct network *network, struct breakdown *breakdown,
	      struct ethosu_mon_error *error)
{
	*breakdown = (struct breakdown){
		.npu = &fold->recording->source,
		.network = network,
		.clock_hz = fold->clock_hz,
		.num_events = fold->recording->num_events,
		.frames = count_frames(fold),
		.streams = array_new(network->num_streams, sizeof(*breakdown->streams)),
	};
	if (!breakdown->streams)
		return fail_memory(error);
	find_roles(breakdown, fold->recording);
	weigh_streams(breakdown, fold);

	if ((fold->samples || fold->jobs_are_layers) && !section_is_mixed(fold->section))
		return attribute_layers(breakdown, fold, error);
	return attribute_totals(breakdown, fold, error);
}

void breakdown_free(struct breakdown *breakdown)
{
	free(breakdown->counts);
	free(breakdown->ops_by_layer);
	free(breakdown->layers);
	free(breakdown->ops);
	free(breakdown->streams);
}
