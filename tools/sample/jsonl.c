// SPDX-License-Identifier: MIT
#include "render/json.h"

#include <math.h>

#include "pmu/metrics.h"
#include "sample.h"

static void put_inference(struct json *json, const struct ethosu_mon_inference *inference)
{
	if (!inference) {
		json_null(json, "inference");
		return;
	}

	json_open_object(json, "inference");
	json_count(json, "sequence", inference->sequence);
	json_text(json, "boundaries",
		  inference->flags & ETHOSU_MON_INFERENCE_APPROXIMATE ? "approximate" : "exact");
	json_bool(json, "ended", inference->end_ns);
	json_bool(json, "failed", inference->flags & ETHOSU_MON_INFERENCE_FAILED);
	json_number(json, "pid", inference->pid ? (double)inference->pid : NAN);
	json_text(json, "comm", inference->pid ? inference->comm : NULL);
	json_close_object(json);
}

void sample_json(const struct measurement *m, const struct ethosu_mon_record *sample,
		 const char *gap)
{
	struct json json = { .out = m->output.file, .one_line = true };

	json_open_object(&json, NULL);
	json_count(&json, "schema_version", JSON_SCHEMA_VERSION);
	json_count(&json, "time_ns", sample->time_ns);
	json_count(&json, "cycles", sample->cycles);
	if (sample->flags & ETHOSU_MON_RECORD_UNREADABLE) {
		json_null(&json, "qread");
		json_null(&json, "status");
	} else {
		json_count(&json, "qread", sample->qread);
		json_count(&json, "status", sample->status);
	}
	json_count(&json, "gaps", m->status->gaps);
	json_text(&json, "gap", gap);
	json_count(&json, "lost_samples", m->status->lost_samples);
	put_inference(&json, sample->inference);

	json_open_object(&json, "events");
	for (size_t i = 0; i < sample->num_events; i++) {
		const char *name = ethosu_mon_events_get(m->events, i)->name;

		if (find_event(m->events, name) != (int)i)
			continue;
		if (sample->counting[i])
			json_count(&json, name, sample->values[i]);
		else
			json_null(&json, name);
	}
	json_close_object(&json);
	json_close_object(&json);
}
