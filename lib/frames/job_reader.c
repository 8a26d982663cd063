// SPDX-License-Identifier: MIT
#include "job_reader.h"

#include "array.h"
#include "error.h"

int job_reader_open(struct job_reader *reader, struct recording *recording,
		    const struct frame_options *options, struct ethosu_mon_error *error)
{
	*reader = (struct job_reader){
		.recording = recording,
		.options = *options,
		.frames = frames_start(&recording->source, recording->active_event, options),
		.active_event = recording->active_event,
	};
	return reader->frames ? 0 : fail_memory(error);
}

void job_reader_close(struct job_reader *reader)
{
	frames_free(reader->frames);
	reader->frames = NULL;
}

double job_reader_count(const struct job_reader *reader, size_t slot)
{
	const struct recording *recording = reader->recording;
	uint16_t event = reader->events[slot];

	return recording->whole[event] ? (double)recording->counts[event] : -1;
}

static void begin_job(struct job_reader *reader)
{
	const struct recording *recording = reader->recording;

	reader->num_events = recording->num_counting;
	for (size_t i = 0; i < reader->num_events; i++) {
		reader->events[i] = recording->counting[i];
		reader->begin_values[i] = recording->values[reader->events[i]];
	}
	reader->job.traced = recording->source.flags & (SOURCE_QREAD_LOG | SOURCE_QREAD_TRACE);
}

int job_reader_next(struct job_reader *reader, struct ethosu_mon_error *error)
{
	static const int tags[RECORD_RESUME + 1] = {
		[RECORD_SAMPLE] = TAG_SAMPLE, [RECORD_BEGIN] = TAG_BEGIN, [RECORD_END] = TAG_END,
		[RECORD_GAP] = TAG_GAP,	      [RECORD_LOST] = TAG_LOST,	  [RECORD_CHANGE] = TAG_SETUP,
		[RECORD_DAMAGE] = TAG_DAMAGE,
	};
	struct record record;
	int ret = recording_read(reader->recording, &record, error);

	if (ret <= 0)
		return ret;
	if (frames_add(reader->frames, &record))
		return fail_memory(error);
	reader->in_job = reader->recording->monitor.inference && record.kind != RECORD_END;
	if (record.kind == RECORD_BEGIN)
		begin_job(reader);
	if (record.kind == RECORD_END) {
		reader->job = *(frames_last_job(reader->frames) ?: &(struct job){ 0 });
		reader->jobs++;
		reader->warmup_gaps = frames_totals(reader->frames)->warmup_gaps;
	}
	return tags[record.kind] ?: TAG_NOTE;
}
