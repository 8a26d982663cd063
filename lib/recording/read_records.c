// SPDX-License-Identifier: MIT
/* Gives what a recording holds as the records of a live measurement. */
#include "reader.h"

static void update_status(struct recording *recording)
{
	struct ethosu_mon_status *status = &recording->totals;

	status->start_ns = recording->source.start_ns;
	status->exact_boundaries = recording->source.flags & SOURCE_EXACT_BOUNDARIES;
	status->clock_hz = recording->clock_hz;
	status->interval_ns = recording->interval_ns;
	status->gaps = recording->gaps;
	status->lost_samples = recording->lost_samples;
	status->lost_inferences = recording->lost_inferences;
	status->missed_samples = recording->missed_samples;
}

static bool give(struct recording *recording, struct record *record, enum record_kind kind)
{
	recording->monitor.type = kind;
	record->kind = kind;
	record->monitor = &recording->monitor;
	record->status = &recording->totals;
	record->dropped_sample_ns = recording->dropped_sample_ns;
	return true;
}

static bool give_note(const struct recording *recording, struct record *record)
{
	const struct recorded_note *note = &recording->notes[recording->num_notes - 1];

	*record = (struct record){ .kind = RECORD_NOTE,
				   .note_id = note->id,
				   .note_text = note->text };
	return true;
}

/* Returns false if the stream has no record for this one of the file. */
static bool translate(struct recording *recording, int tag, struct record *record)
{
	uint64_t lost_jobs = recording->totals.lost_inferences;

	update_status(recording);
	switch (tag) {
	case TAG_BEGIN:
		return give(recording, record, RECORD_BEGIN);
	case TAG_END:
		recording->totals.inferences += !!recording->monitor.inference;
		return recording->monitor.inference && give(recording, record, RECORD_END);
	case TAG_GAP:
		return give(recording, record, RECORD_GAP);
	case TAG_LOST:
		if (recording->lost_inferences != lost_jobs)
			recording->monitor.inference = NULL;
		return give(recording, record, RECORD_LOST);
	case TAG_SETUP:
		return give(recording, record, RECORD_CHANGE);
	case TAG_DAMAGE:
		recording->monitor.inference = NULL;
		return give(recording, record, RECORD_DAMAGE);
	case TAG_RESUME:
		return give(recording, record, RECORD_RESUME);
	case TAG_CAPTURED_STREAM:
		*record = (struct record){ .kind = RECORD_STREAM, .network = &recording->captured };
		return true;
	case TAG_APP_EVENT:
	case TAG_STEP:
		*record = (struct record){ .kind = RECORD_APP, .app = &recording->app_event };
		return true;
	case TAG_NOTE:
		return give_note(recording, record);
	default:
		return false;
	}
}

static int give_stop(struct recording *recording, struct record *record)
{
	if (recording->stop_given)
		return 0;
	recording->stop_given = true;
	update_status(recording);
	give(recording, record, RECORD_STOP);
	record->ending = &recording->ending;
	return 1;
}

int recording_read(struct recording *recording, struct record *record,
		   struct ethosu_mon_error *error)
{
	if (recording->monitor.type == RECORD_END) {
		recording->monitor.type = RECORD_SAMPLE;
		recording->monitor.inference = NULL;
	}

	for (;;) {
		int tag = recording->held_tag ?: recording_next(recording, error);

		if (tag < 0)
			return tag;
		/* A model is known to be whole only from the record after it. */
		if (recording->models_given < recording->models.count) {
			recording->held_tag = tag;
			*record = (struct record){
				.kind = RECORD_MODEL,
				.network = recording->models.items[recording->models_given++],
			};
			return 1;
		}
		recording->held_tag = 0;
		if (tag == TAG_SAMPLE)
			return give(recording, record, RECORD_SAMPLE);
		if (!tag)
			return give_stop(recording, record);
		if (translate(recording, tag, record))
			return 1;
	}
}
