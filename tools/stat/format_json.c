// SPDX-License-Identifier: MIT
#include <math.h>

#include "render/json.h"
#include "report/frames_output.h"
#include "results.h"
#include "units.h"

static void put_known(struct json *json, const char *key, uint64_t value, bool known)
{
	if (known)
		json_count(json, key, value);
	else
		json_null(json, key);
}

static void put_total(struct json *json, const char *key, const struct total *total)
{
	put_known(json, key, total->value, total->quality != QUALITY_NOT_COUNTED);
}

static void put_population(struct json *json, const struct results *results,
			   const struct population *population)
{
	char key[32];

	json_open_object(json, "times");
	for (size_t i = 0; i < NUM_TIMES; i++) {
		snprintf(key, sizeof(key), "%s_ms", time_names[i]);
		json_summary(json, key,
			     distribution_summarize(&population->times_ns[i], NS_PER_MS));
	}
	json_close_object(json);

	json_open_object(json, "per_inference");
	for (size_t i = 0; i < results->num_events; i++)
		json_summary(json, results_event_name(results, i),
			     distribution_summarize(&population->counts[i], 1));
	json_close_object(json);
}

static void put_run(struct json *json, const struct results *results)
{
	const struct ethosu_mon_npu_info *info = results->m->info;
	const struct period *period = results->period;

	json_count(json, "schema_version", JSON_SCHEMA_VERSION);
	json_text(json, "npu", info->name);
	json_text(json, "product", info->product);
	json_text(json, "owner", info->owner);
	put_known(json, "clock_hz", results->tally->clock_hz, results->tally->clock_hz);
	json_bool(json, "autosuspend_held_off", results->m->monitor);
	json_text(json, "time", results->time);
	json_number(json, "elapsed_s", results_elapsed_ns(results) / NS_PER_S);
	json_number(json, "rates_over_s", results->rate_ns / NS_PER_S);
	json_text(json, "boundaries", period->approximate ? "approximate" : "exact");
	json_count(json, "inferences", period->inferences);
	json_count(json, "failed_inferences", period->failed);
	json_count(json, "unseparated_inferences", period->unseparated);
	json_count(json, "lost_inferences", period->lost);
	json_count(json, "warmup_inferences", results->warmup);
	json_count(json, "groups", results->tally->status->num_groups);
	json_count(json, "gaps", period->gaps);

	json_open_array(json, "gap_causes");
	for (size_t i = 0; i < period->num_gap_causes; i++)
		json_text(json, NULL, ethosu_mon_gap_get_name(period->gap_causes[i]));
	json_close_array(json);

	json_open_array(json, "notes");
	for (size_t i = 0; i < results->notes.count; i++)
		json_text(json, NULL, results->notes.lines[i]);
	json_close_array(json);
}

static void put_figures(struct json *json, const struct results *results)
{
	json_open_object(json, "events");
	for (size_t i = 0; i < results->num_events; i++)
		put_total(json, results_event_name(results, i), &results->totals[i]);
	json_close_object(json);

	json_open_object(json, "metrics");
	for (size_t i = 0; metrics[i].name; i++)
		json_number(json, metrics[i].name, results->metrics[i].value);
	json_close_object(json);

	json_open_object(json, "quality");
	for (size_t i = 0; i < results->num_events; i++)
		json_text(json, results_event_name(results, i),
			  quality_names[results->totals[i].quality]);
	for (size_t i = 0; metrics[i].name; i++) {
		if (!isnan(results->metrics[i].value))
			json_text(json, metrics[i].name,
				  quality_names[results->metrics[i].quality]);
	}
	json_close_object(json);
}

static void put_streams(struct json *json, const struct results *results)
{
	json_open_array(json, "streams");
	for (size_t i = 0; i < results->period->num_streams; i++) {
		const struct stream *stream = &results->period->streams[i];

		json_open_object(json, NULL);
		put_known(json, "pid", stream->pid, stream->pid);
		json_text(json, "comm", stream->pid ? stream->comm : NULL);
		put_known(json, "qbase", stream->qbase, stream->qbase);
		put_known(json, "length_bytes", stream->length, i < MAX_STREAMS);
		json_count(json, "inferences", stream->population.inferences);
		put_population(json, results, &stream->population);
		json_close_object(json);
	}
	json_close_array(json);
}

static void put_cpu_events(struct json *json, const struct results *results)
{
	json_open_object(json, "cpu_events");
	for (size_t i = 0; i < results->cpu->count; i++) {
		const struct cpu_event *event = &results->cpu->events[i];

		json_open_object(json, event->name);
		put_total(json, "total", &event->total);
		json_number(json, "per_inference", results_cpu_per_inference(results, event));
		json_text(json, "quality", quality_names[event->total.quality]);
		json_close_object(json);
	}
	json_close_object(json);
}

void stat_json(FILE *out, const struct results *results)
{
	struct json json = { .out = out, .one_line = results->m->options->interval_ns };

	json_open_object(&json, NULL);
	put_run(&json, results);
	frames_put_json(&json, results->frames);
	put_figures(&json, results);
	put_population(&json, results, &results->period->all);
	put_streams(&json, results);
	put_cpu_events(&json, results);
	json_close_object(&json);
}
