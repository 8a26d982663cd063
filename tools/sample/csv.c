// SPDX-License-Identifier: MIT
/* Not a result's table: an event may have two columns, and a row must cost little. */
#include <inttypes.h>

#include "cli/text.h"
#include "sample.h"

void sample_csv_header(FILE *out, const struct ethosu_mon_events *events)
{
	const struct ethosu_mon_event *event;

	fputs("time_ns,cycles,qread,status,gaps,gap,lost_samples,inference,boundaries,ended,pid,comm",
	      out);
	for (size_t i = 0; (event = ethosu_mon_events_get(events, i)); i++) {
		fputc(',', out);
		put_csv_text(out, event->name);
	}
	fputc('\n', out);
}

static void put_inference(FILE *out, const struct ethosu_mon_inference *inference)
{
	if (!inference) {
		fputs(",,,,", out);
		return;
	}

	fprintf(out, "%" PRIu64 ",%s,%d,", inference->sequence,
		inference->flags & ETHOSU_MON_INFERENCE_APPROXIMATE ? "approximate" : "exact",
		inference->end_ns != 0);
	if (inference->pid)
		fprintf(out, "%u", inference->pid);
	fputc(',', out);
	put_csv_text(out, inference->comm);
}

void sample_csv(FILE *out, const struct sample *sample)
{
	const struct ethosu_mon_record *record = sample->record;

	fprintf(out, "%" PRIu64 ",%" PRIu64 ",", record->time_ns, record->cycles);
	if (record->flags & ETHOSU_MON_RECORD_UNREADABLE)
		fputc(',', out);
	else
		fprintf(out, "%u,%u", record->qread, record->status);
	fprintf(out, ",%" PRIu64 ",%s,%" PRIu64 ",", sample->status->gaps, sample->gap ?: "",
		sample->status->lost_samples);
	put_inference(out, record->inference);

	for (size_t i = 0; i < record->num_events; i++) {
		fputc(',', out);
		if (record->counting[i])
			fprintf(out, "%" PRIu64, record->values[i]);
	}
	fputc('\n', out);
}
