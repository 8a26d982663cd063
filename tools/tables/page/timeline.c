// SPDX-License-Identifier: MIT
/* A typical frame from its start to its end: the median of each of its parts, one after another. */
#include "charts.h"
#include "cli/alloc.h"

/* Shorter layers are joined, since nobody could point at them. */
#define MIN_PIECE_SHARE 0.003
#define LANE_HALF_HEIGHT 0.4
#define OPERATORS_NAMED 4

enum lane {
	LANE_NPU,
	LANE_WAIT,
	LANE_CPU,
	NUM_LANES
};

/* It is walked to find its length, again to see which layers that joins, and with @chart to draw. */
struct timeline {
	const struct model_view *view;
	const struct chart *chart;
	double unit_ns, length_ns, now_ns;
	bool has_joined_layers;
	double *cycles; /* by layer, within one stream; all 0 between streams */
};

static bool has_timeline(const struct section *section)
{
	/* A stream that runs twice in a frame has one set of times for both runs. */
	return section->frames && section->num_tracks &&
	       section->num_tracks == section->jobs_per_frame && !section_is_mixed(section) &&
	       section_knows(section, FRAME_NPU);
}

static double median_of(const struct distribution *times)
{
	return distribution_summarize(times, 1).median;
}

/* Frees @tip. */
static void add_piece(struct timeline *timeline, enum lane lane, double ns, const char *style,
		      const char *target, char *tip)
{
	const struct chart *chart = timeline->chart;
	double from = timeline->now_ns / timeline->unit_ns, to = from + ns / timeline->unit_ns;

	timeline->now_ns += fmax(ns, 0);
	if (!chart || !(ns > 0)) {
		free(tip);
		return;
	}
	chart_open_point(chart, style, target, tip);
	chart_reach(chart, from, to);
	chart_box(chart, ns > MIN_PIECE_SHARE * timeline->length_ns ? "piece" : "", from,
		  lane - LANE_HALF_HEIGHT, to, lane + LANE_HALF_HEIGHT);
	chart_close_point(chart, target);
}

/* Such as ": QUANTIZE, CAST and 3 more", or "". Free it. */
static char *name_cpu_operators(const struct model_facts *facts, size_t jobs_before)
{
	char *text = must(strdup("")), *longer;
	size_t count = 0;

	for (size_t i = 0; i < facts->num_cpu_operators; i++) {
		if (facts->cpu_operators[i].jobs_before != jobs_before ||
		    count++ >= OPERATORS_NAMED)
			continue;
		longer = text_printf("%s%s %.60s", text, *text ? "," : ":",
				     facts->cpu_operators[i].type);
		free(text);
		text = longer;
	}
	if (count <= OPERATORS_NAMED)
		return text;
	longer = text_printf("%s and %zu more", text, count - OPERATORS_NAMED);
	free(text);
	return longer;
}

static void add_cpu(struct timeline *timeline, double ns, size_t jobs_before)
{
	char *names = name_cpu_operators(&timeline->view->profile->breakdown.network->facts,
					 jobs_before);

	add_piece(timeline, LANE_CPU, ns, "cpu", NULL,
		  text_printf("%s on the CPU%s.", format_time(fmax(ns, 0)).text, names));
	free(names);
}

static void add_layers(struct timeline *timeline, size_t first, size_t last, double ns)
{
	const struct profile *profile = timeline->view->profile;
	enum bound bound = profile->breakdown.layers[first].cost.limit.bound;
	struct quantity id;
	const char *target = layer_target(timeline->view, first, &id);

	timeline->has_joined_layers |= first != last;
	if (first == last)
		add_piece(timeline, LANE_NPU, ns, bound_style(bound), target,
			  describe_layer(profile, first, ""));
	else
		add_piece(timeline, LANE_NPU, ns, "joined", target,
			  text_printf("Short layers from #%zu to #%zu: about %s together.", first,
				      last, format_time(ns).text));
}

/* Divides a job's time among its layers. One that runs in stripes is still drawn in one piece. */
static void add_stream(struct timeline *timeline, size_t stream, double ns)
{
	const struct breakdown *breakdown = &timeline->view->profile->breakdown;
	const struct profile_op *ops = &breakdown->ops[breakdown->streams[stream].first_op];
	double least_ns = MIN_PIECE_SHARE * timeline->length_ns, all = 0, piece_ns = 0;
	double *cycles = timeline->cycles;
	size_t first = SIZE_MAX, last = 0;

	for (size_t i = 0; i < breakdown->network->streams[stream].num_ops; i++) {
		cycles[ops[i].layer] += fmax(ops[i].cost.cycles.value, 0);
		all += fmax(ops[i].cost.cycles.value, 0);
		first = MIN(first, ops[i].layer);
		last = MAX(last, ops[i].layer);
	}
	if (!all) {
		add_layers(timeline, first, last, ns);
		return;
	}

	for (size_t layer = first; layer <= last; layer++) {
		piece_ns += ns * cycles[layer] / all;
		cycles[layer] = 0;
		if (layer < last && piece_ns < least_ns && ns * cycles[layer + 1] / all < least_ns)
			continue;
		add_layers(timeline, first, layer, piece_ns);
		first = layer + 1;
		piece_ns = 0;
	}
}

static void add_job(struct timeline *timeline, const struct track *track, size_t number)
{
	const struct profile *profile = timeline->view->profile;
	const struct section *section = profile->section;
	double queued_ns = median_of(&track->queued_ns), npu_ns = median_of(&track->npu_ns);
	double wake_ns = section_median(section, FRAME_WAKE).number;
	double driver_ns = section_summarize(section, FRAME_DRIVER, 1).median /
			   (double)section->jobs_per_frame;

	if (section_knows(section, FRAME_CPU))
		add_cpu(timeline, median_of(&track->cpu_before_ns), track->place);
	if (number == 1 && wake_ns > 0)
		add_piece(timeline, LANE_WAIT, wake_ns, "waking", NULL,
			  text_printf("Waking the NPU takes %s.", format_time(wake_ns).text));
	if (section_knows(section, FRAME_QUEUED))
		add_piece(timeline, LANE_WAIT, queued_ns, "queued", NULL,
			  text_printf("Job %zu waits for the NPU for %s.", number,
				      format_time(queued_ns).text));
	if (!isnan(driver_ns))
		add_piece(timeline, LANE_WAIT, driver_ns, "driver", NULL,
			  text_printf("The driver takes about %s to start and end a job.",
				      format_time(driver_ns).text));

	if (profile->breakdown.num_layers && track->place < profile->breakdown.network->num_streams)
		add_stream(timeline, track->place, npu_ns);
	else
		add_piece(timeline, LANE_NPU, npu_ns, "npu", NULL,
			  text_printf("Job %zu runs on the NPU for %s.", number,
				      format_time(npu_ns).text));
}

static void walk_frame(struct timeline *timeline)
{
	const struct profile *profile = timeline->view->profile;
	const struct section *section = profile->section;

	timeline->now_ns = 0;
	for (size_t i = 0; i < section->num_tracks; i++)
		add_job(timeline, section->tracks[i], i + 1);
	if (section_knows(section, FRAME_CPU_AFTER))
		add_cpu(timeline, section_summarize(section, FRAME_CPU_AFTER, 1).median,
			profile->breakdown.network->num_streams);
	timeline->length_ns = timeline->now_ns;
}

static void put_legend(FILE *out, const struct timeline *timeline)
{
	const struct profile *profile = timeline->view->profile;

	put_part(out, "line", "");
	if (section_knows(profile->section, FRAME_CPU))
		put_part(out, "key", "cpu", "CPU");
	if (section_knows(profile->section, FRAME_QUEUED))
		put_part(out, "key", "queued", "queue");
	if (section_knows(profile->section, FRAME_DRIVER))
		put_part(out, "key", "driver", "driver");
	if (section_median(profile->section, FRAME_WAKE).number > 0)
		put_part(out, "key", "waking", "waking the NPU");
	if (timeline->has_joined_layers)
		put_part(out, "key", "joined", "several short layers");
	put_bound_keys(out, &profile->breakdown);
	put_part(out, "line_end");
}

void put_timeline(struct result *page, const struct model_view *view)
{
	static const char *const lane_names[NUM_LANES] = { "NPU", "Waiting", "CPU" };
	const bool has_cpu = section_knows(view->profile->section, FRAME_CPU);
	const int lanes = has_cpu ? NUM_LANES : LANE_CPU;
	struct timeline timeline = { .view = view, .unit_ns = 1 };
	struct chart chart = { .out = page_file(page), .y = { -0.5, lanes - 0.5 } };
	bool is_short;

	if (!has_timeline(view->profile->section))
		return;
	timeline.cycles = must_new(view->profile->breakdown.num_layers, sizeof(double));
	walk_frame(&timeline);
	walk_frame(&timeline);
	is_short = timeline.length_ns < 2 * NS_PER_MS;
	timeline.unit_ns = is_short ? NS_PER_US : NS_PER_MS;
	timeline.chart = &chart;
	chart.x = axis_up_to(timeline.length_ns / timeline.unit_ns, is_short ? "us" : "ms");

	result_say(page, SAY_HEADING, "A typical frame");
	result_say(page, SAY_MORE,
		   "It is made of medians, and is not one real frame. A layer that runs in "
		   "stripes is drawn in one piece.");
	put_legend(chart.out, &timeline);
	chart_open(&chart, has_cpu ? "timeline" : "timeline low", "A typical frame");
	for (int lane = 0; lane < lanes; lane++)
		chart_y_label(&chart, lane, lane_names[lane]);
	walk_frame(&timeline);
	chart_close(&chart);
	free(timeline.cycles);
}
