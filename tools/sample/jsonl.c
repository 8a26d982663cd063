// SPDX-License-Identifier: MIT
#include "pmu/metrics.h"
#include "render/result.h"
#include "sample.h"

static void put_known(struct result *result, const char *key, uint64_t count, bool is_known)
{
	if (is_known)
		result_count(result, key, count);
	else
		result_null(result, key);
}

static void put_inference(struct result *result, const struct ethosu_mon_inference *inference)
{
	if (!inference) {
		result_null(result, "inference");
		return;
	}

	result_group(result, "inference", NULL);
	result_count(result, "sequence", inference->sequence);
	result_text(result, "boundaries",
		    inference->flags & ETHOSU_MON_INFERENCE_APPROXIMATE ? "approximate" : "exact");
	result_bool(result, "ended", inference->end_ns);
	result_bool(result, "failed", inference->flags & ETHOSU_MON_INFERENCE_FAILED);
	put_known(result, "pid", inference->pid, inference->pid);
	result_text(result, "comm", inference->pid ? inference->comm : NULL);
	result_end(result);
}

void sample_json(FILE *out, const struct sample *sample)
{
	const struct ethosu_mon_record *record = sample->record;
	bool is_readable = !(record->flags & ETHOSU_MON_RECORD_UNREADABLE);
	struct result *result = result_open(out, RESULT_JSON_LINE);

	result_count(result, "time_ns", record->time_ns);
	result_count(result, "cycles", record->cycles);
	put_known(result, "qread", record->qread, is_readable);
	put_known(result, "status", record->status, is_readable);
	result_count(result, "gaps", sample->status->gaps);
	result_text(result, "gap", sample->gap);
	result_count(result, "lost_samples", sample->status->lost_samples);
	result_count(result, "lost_inferences", sample->status->lost_inferences);
	put_inference(result, record->inference);

	result_group(result, "events", NULL);
	for (size_t i = 0; i < record->num_events; i++) {
		const char *name = ethosu_mon_events_get(sample->events, i)->name;

		if (find_event(sample->events, name) == (int)i)
			put_known(result, name, record->values[i], record->counting[i]);
	}
	result_close(result);
}
