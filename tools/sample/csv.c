// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "cli/text.h"
#include "sample.h"

void sample_csv_header(const struct measurement *m)
{
	const struct ethosu_mon_event *event;
	FILE *out = m->output.file;

	fputs("time_ns,cycles,qread,status,gaps,gap,lost_samples,inference,boundaries,ended,pid,comm",
	      out);
	for (size_t i = 0; (event = ethosu_mon_events_get(m->events, i)); i++) {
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

void sample_csv(const struct measurement *m, const struct ethosu_mon_record *sample,
		const char *gap)
{
	FILE *out = m->output.file;

	fprintf(out, "%" PRIu64 ",%" PRIu64 ",", sample->time_ns, sample->cycles);
	if (sample->flags & ETHOSU_MON_RECORD_UNREADABLE)
		fputc(',', out);
	else
		fprintf(out, "%u,%u", sample->qread, sample->status);
	fprintf(out, ",%" PRIu64 ",%s,%" PRIu64 ",", m->status->gaps, gap ?: "",
		m->status->lost_samples);
	put_inference(out, sample->inference);

	for (size_t i = 0; i < sample->num_events; i++) {
		fputc(',', out);
		if (sample->counting[i])
			fprintf(out, "%" PRIu64, sample->values[i]);
	}
	fputc('\n', out);
}
