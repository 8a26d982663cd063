// SPDX-License-Identifier: MIT
/* stat's JSON. */
#include "tables.h"
#include "tables/frames_tables.h"

static void put_known(struct result *result, const char *key, uint64_t count)
{
	if (count)
		result_count(result, key, count);
	else
		result_null(result, key);
}

static void put_run(struct result *result, const struct stat_view *view)
{
	const struct figures *figures = view->figures;
	const struct tally *tally = figures->tally;
	const struct period *period = &tally->period;

	result_text(result, "npu", figures->info->name);
	result_text(result, "product", figures->info->product);
	result_text(result, "owner", figures->info->owner);
	put_known(result, "clock_hz", tally->clock_hz);
	result_bool(result, "autosuspend_held_off", tally->status.kept_awake);
	result_text(result, "time", figures->time);
	result_text(result, "boundaries", period->approximate ? "approximate" : "exact");
	result_count(result, "groups", tally->status.num_groups);

	for (enum run_figure i = 0; i < NUM_RUN_FIGURES; i++) {
		const struct figure *figure = &figures->run[i];

		/* The frames have these two keys. */
		if (view->repeats || (i != RUN_UNFINISHED && i != RUN_HUNG))
			result_put(result, figure->name, NULL, figure->value,
				   .per = figure->value.unit == UNIT_NS ? NS_PER_S : 0);
	}

	result_list(result, "gap_causes");
	for (size_t i = 0; i < period->num_gap_causes; i++)
		result_text(result, NULL, ethosu_mon_gap_get_name(period->gap_causes[i]));
	result_end(result);
}

static void put_figures(struct result *result, const struct figures *figures)
{
	result_map(result, "events", NULL);
	for (size_t i = 0; i < figures->num_events; i++)
		result_put(result, figures->events[i].name, NULL, figures->events[i].value);
	result_end(result);

	result_map(result, "metrics", NULL);
	for (size_t i = 0; metrics[i].name; i++)
		result_put(result, metrics[i].name, NULL, figures->metrics[i].value,
			   .per = figure_unit(&figures->metrics[i]));
	result_end(result);

	result_map(result, "quality", NULL);
	for (size_t i = 0; i < figures->num_events; i++)
		result_text(result, figures->events[i].name,
			    figure_quality(figures->events[i].value));
	for (size_t i = 0; metrics[i].name; i++)
		if (value_is_known(figures->metrics[i].value))
			result_text(result, metrics[i].name,
				    figure_quality(figures->metrics[i].value));
	result_end(result);

	result_table(result, .key = "cpu_events", .is_map = true);
	for (size_t i = 0; i < figures->cpu->count; i++) {
		const struct figure *event = &figures->cpu_events[i];

		result_row(result, .key = event->name);
		result_put(result, "total", NULL, event->value);
		result_put(result, "per_inference", NULL, event->per_job);
		result_text(result, "quality", figure_quality(event->value));
		result_end(result);
	}
	result_end(result);
}

/* @stream is NULL for all jobs. */
static void put_population(struct result *result, const struct figures *figures,
			   const struct stream *stream)
{
	const struct population *jobs = stream ? &stream->population : &figures->tally->period.all;
	bool is_mixed = tally_is_mixed(figures->tally, stream);

	result_table(result, .key = "times", .is_map = true);
	for (size_t i = 0; i < NUM_TIMES; i++) {
		result_row(result, .key = job_time_keys[i]);
		summary_put(result, tally_summarize(&jobs->times_ns[i], is_mixed, NS_PER_MS),
			    tally_time_quality(figures->tally, i));
		result_end(result);
	}
	result_end(result);

	result_table(result, .key = "per_inference", .is_map = true);
	for (size_t i = 0; i < figures->num_events; i++) {
		result_row(result, .key = figures->events[i].name);
		summary_put(result, tally_summarize(&jobs->counts[i], is_mixed, 1), QUALITY_EXACT);
		result_end(result);
	}
	result_end(result);
}

static void put_streams(struct result *result, const struct figures *figures)
{
	const struct period *period = &figures->tally->period;

	result_list(result, "streams");
	for (size_t i = 0; i < period->num_streams; i++) {
		const struct stream *stream = &period->streams[i];

		result_group(result, NULL, NULL);
		put_known(result, "pid", stream->process.pid);
		result_text(result, "comm", stream->process.pid ? stream->process.comm : NULL);
		put_known(result, "qbase", stream->track ? stream->track->address : 0);
		put_known(result, "length_bytes", stream->track ? stream->track->length : 0);
		result_count(result, "inferences", stream->population.jobs);
		put_population(result, figures, stream);
		result_end(result);
	}
	result_end(result);
}

static void put_repeats(struct result *result, const struct stat_view *view)
{
	const struct figures *figures = view->figures;

	result_count(result, "runs", view->repeats->runs);
	result_map(result, "spread", NULL);
	for (size_t i = 0; i < figures->count; i++)
		if (!isnan(figures->all[i].spread))
			result_number(result, figures->all[i].name, figures->all[i].spread);
	result_end(result);
	stat_put_repeated_models(result, view->repeats);
}

void stat_put_object(struct result *result, const struct stat_view *view)
{
	const struct figures *figures = view->figures;

	put_run(result, view);
	result_notes(result, &figures->notes);
	put_figures(result, figures);
	if (view->repeats) {
		put_repeats(result, view);
		return;
	}
	put_frames_data(result, figures->frames);
	put_population(result, figures, NULL);
	put_streams(result, figures);
}
