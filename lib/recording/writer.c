// SPDX-License-Identifier: MIT
#include "writer.h"

#include "array.h"
#include "writer_buffers.h"

/* For samples, in half the instructions: nearly all their numbers take two bytes or three. */
static inline uint8_t *encode_small_number(uint8_t *cursor, uint64_t number)
{
	uint32_t bytes;

	if (number < 1 << 14) {
		bytes = htole32(number * 4 + 2);
		memcpy(cursor, &bytes, sizeof(bytes));
		return cursor + 2;
	}
	/* Only a step backwards is too large, and it has no rise. */
	if (__builtin_expect(number >= 1 << 21, 0))
		return encode_number(cursor, number > FIELD_NUMBER_MAX ? 0 : number);
	bytes = htole32(number * 8 + 4);
	memcpy(cursor, &bytes, sizeof(bytes));
	return cursor + 3;
}

/* The time and the counts, each as its change since the last point. */
static inline uint8_t *encode_point(struct recording_writer *writer, uint8_t *cursor,
				    const struct ethosu_mon_record *record)
{
	const struct counted_event *end = writer->counting_end;
	uint64_t time_ns = record->time_ns, cycles = record->cycles;
	const uint64_t *values = record->values;

	cursor = encode_small_number(cursor, time_ns - writer->time_ns);
	cursor = encode_small_number(cursor, cycles - writer->cycles);
	writer->time_ns = time_ns;
	writer->cycles = cycles;
	for (struct counted_event *event = writer->counting; event < end; event++) {
		uint64_t value = values[event->index], change = value - event->value;

		event->value = value;
		cursor = encode_small_number(cursor, change);
	}
	return cursor;
}

static void put_setup_fields(struct recording_writer *writer)
{
	struct field_writer *fields = &writer->measured.fields;

	field_put_number(fields, writer->interval_ns);
	field_put_number(fields, writer->clock_hz);
	field_put_number(fields, writer->counting_end - writer->counting);
	for (struct counted_event *event = writer->counting; event < writer->counting_end; event++)
		field_put_number(fields, event->index);
	field_put_number(fields, writer->setup_flags);
}

/* With this, a chunk can be read though the one before it is damaged. */
static void put_sync(struct recording_writer *writer)
{
	struct field_writer *fields = &writer->measured.fields;
	uint8_t *start = open_record(fields, TAG_SYNC);

	field_put_number(fields, writer->time_ns);
	field_put_number(fields, writer->status);
	field_put_number(fields, writer->flags & ~ETHOSU_MON_RECORD_LAST);
	field_put_number(fields, writer->pid);
	field_put_text(fields, writer->comm);
	field_put_number(fields, writer->tid);
	put_setup_fields(writer);
	close_record(fields, start);
	writer->after_sync = fields->cursor;
}

int recording_flush(struct recording_writer *writer)
{
	if (writer->before_flush)
		writer->before_flush(writer->data);
	writer_flush_descriptions(writer);
	if (writer->measured.fields.cursor != writer->after_sync) {
		writer_flush_buffer(writer, &writer->measured);
		put_sync(writer);
	}
	return writer_plan_flush(writer);
}

static void put_source(struct field_writer *fields, const struct recording_source *source)
{
	uint8_t *start = open_record(fields, TAG_SOURCE);

	field_put_text(fields, ethosu_mon_get_version());
	field_put_text(fields, source->npu);
	field_put_text(fields, source->product);
	field_put_text(fields, source->owner);
	field_put_number(fields, source->macs_per_cycle);
	field_put_number(fields, source->bytes_per_beat);
	field_put_number(fields, source->id);
	field_put_number(fields, source->config);
	field_put_number(fields, source->flags);
	field_put_number(fields, source->start_ns);
	field_put_number(fields, source->date_s);
	field_put_number(fields, source->sram_bytes);
	field_put_number(fields, source->warmup);
	field_put_number(fields, source->date_fraction_ns);
	field_put_number(fields, source->pid);
	close_record(fields, start);
}

int recording_start(struct recording_writer *writer, const struct recording_source *source,
		    const struct ethosu_mon_events *events)
{
	struct field_writer *fields = &writer->described.fields;
	const struct ethosu_mon_event *event;

	writer_start_buffers(writer);
	writer->counting_end = writer->counting;
	writer->time_ns = source->start_ns;
	put_sync(writer);

	put_source(fields, source);
	for (size_t i = 0; events && (event = ethosu_mon_events_get(events, i)); i++) {
		uint8_t *start = open_record(fields, TAG_EVENT);

		field_put_text(fields, event->name);
		field_put_number(fields, event->config);
		writer_close_description(writer, &writer->described, start);
	}
	return recording_flush(writer);
}

static int close_measurement(struct recording_writer *writer, uint8_t *start)
{
	close_record(&writer->measured.fields, start);
	return flush_if_full(writer);
}

static void put_numbers(struct field_writer *fields, enum record_tag tag, const uint64_t *numbers,
			size_t count)
{
	uint8_t *start = open_record(fields, tag);

	for (size_t i = 0; i < count; i++)
		field_put_number(fields, numbers[i]);
	close_record(fields, start);
}

int writer_put_state(struct recording_writer *writer, uint32_t status, uint32_t flags)
{
	const uint64_t state[] = { status, flags & ~ETHOSU_MON_RECORD_LAST };

	writer->status = status;
	writer->flags = flags;
	put_numbers(&writer->measured.fields, TAG_STATE, state, ARRAY_SIZE(state));
	return flush_if_full(writer);
}

static inline int put_sample(struct recording_writer *writer,
			     const struct ethosu_mon_record *record)
{
	uint8_t *cursor = writer->measured.fields.cursor;

	*cursor = TAG_SAMPLE;
	cursor = encode_small_number(cursor + 1, record->qread);
	cursor = encode_point(writer, cursor, record);
	writer->measured.fields.cursor = cursor;
	return cursor >= writer->flush_at ? recording_flush(writer) : 0;
}

/* Apart, so that the usual sample needs no stack frame. */
static __attribute__((noinline)) int put_state_and_sample(struct recording_writer *writer,
							  const struct ethosu_mon_record *record)
{
	return writer_put_state(writer, record->status, record->flags) ?:
									 put_sample(writer, record);
}

int recording_put_sample(const struct ethosu_mon_record *record, void *data)
{
	struct recording_writer *writer = data;

	if (!record->inference || writer->full) {
		writer->dropped_sample_ns = record->time_ns;
		return writer->full;
	}
	if (record->status != writer->status || record->flags != writer->flags)
		return put_state_and_sample(writer, record);
	return put_sample(writer, record);
}

static int put_process(struct recording_writer *writer,
		       const struct ethosu_mon_inference *inference)
{
	struct field_writer *fields = &writer->measured.fields;
	uint8_t *start;

	if (inference->pid == writer->pid && inference->tid == writer->tid &&
	    !strcmp(inference->comm, writer->comm))
		return 0;
	writer->pid = inference->pid;
	writer->tid = inference->tid;
	snprintf(writer->comm, sizeof(writer->comm), "%s", inference->comm);
	start = open_record(fields, TAG_PROCESS);
	field_put_number(fields, writer->pid);
	field_put_text(fields, writer->comm);
	field_put_number(fields, writer->tid);
	return close_measurement(writer, start);
}

static void change_setup(struct recording_writer *writer, const struct ethosu_mon_record *record,
			 const struct ethosu_mon_status *status)
{
	struct counted_event *event;

	for (event = writer->counting; event < writer->counting_end; event++)
		writer->values[event->index] = event->value;
	event = writer->counting;
	for (size_t i = 0; i < record->num_events; i++)
		if (record->counting[i] && event < writer->counting + RECORDING_MAX_COUNTING)
			*event++ = (struct counted_event){ writer->values[i], i };
	writer->counting_end = event;
	writer->interval_ns = status->interval_ns;
	writer->clock_hz = status->clock_hz;
	writer->setup_flags = (status->clock_measured ? SETUP_CLOCK_MEASURED : 0) |
			      (status->clock_at_most ? SETUP_CLOCK_AT_MOST : 0) |
			      (status->kept_awake ? SETUP_KEPT_AWAKE : 0);
}

static void put_begin_fields(struct field_writer *fields,
			     const struct ethosu_mon_inference *inference, uint64_t now_ns)
{
	uint64_t queued_ns = now_ns - MIN(inference->queued_ns, now_ns);
	bool is_early = inference->flags & ETHOSU_MON_INFERENCE_EARLY;

	field_put_number(fields, inference->queued_ns ? queued_ns + 1 : 0);
	if (inference->wake_ns || is_early)
		field_put_number(fields, inference->wake_ns);
	if (is_early)
		field_put_number(fields, now_ns - MIN(inference->begin_ns, now_ns));
}

static void put_end_fields(struct recording_writer *writer,
			   const struct ethosu_mon_inference *inference)
{
	struct field_writer *fields = &writer->measured.fields;
	uint64_t whole = 0;

	for (struct counted_event *event = writer->counting; event < writer->counting_end; event++)
		whole |= (uint64_t)inference->whole[event->index] << (event - writer->counting);
	field_put_number(fields, inference->flags);
	field_put_number(fields, whole);
	field_put_number(fields, inference->length);
	field_put_number(fields, inference->qbase);
	field_put_number(fields, inference->regioncfg);
}

int recording_put(struct recording_writer *writer, const struct ethosu_mon_record *record,
		  const struct ethosu_mon_status *status)
{
	static const enum record_tag tags[] = {
		[ETHOSU_MON_RECORD_BEGIN] = TAG_BEGIN,	[ETHOSU_MON_RECORD_END] = TAG_END,
		[ETHOSU_MON_RECORD_GAP] = TAG_GAP,	[ETHOSU_MON_RECORD_LOST] = TAG_LOST,
		[ETHOSU_MON_RECORD_CHANGE] = TAG_SETUP,
	};
	const struct ethosu_mon_inference *inference = record->inference;
	struct field_writer *fields = &writer->measured.fields;
	uint64_t now_ns = record->time_ns;
	uint8_t *start;

	if (record->type == ETHOSU_MON_RECORD_SAMPLE)
		return recording_put_sample(record, writer);
	if (writer->full ||
	    (record->type == ETHOSU_MON_RECORD_BEGIN && put_process(writer, inference)))
		return 1;

	start = open_record(fields, tags[record->type]);
	fields->cursor = encode_point(writer, fields->cursor, record);
	switch (record->type) {
	case ETHOSU_MON_RECORD_BEGIN:
		put_begin_fields(fields, inference, now_ns);
		writer->open_job_ns = now_ns;
		break;
	case ETHOSU_MON_RECORD_END:
		writer->open_job_ns = 0;
		put_end_fields(writer, inference);
		break;
	case ETHOSU_MON_RECORD_GAP:
		field_put_number(fields, record->gap_cause);
		field_put_number(fields, now_ns - MIN(record->gap_since_ns, now_ns));
		writer->losses.gaps++;
		break;
	case ETHOSU_MON_RECORD_LOST:
		field_put_number(fields, status->lost_samples);
		field_put_number(fields, status->lost_inferences);
		field_put_number(fields, writer->dropped_sample_ns);
		writer->losses.samples = status->lost_samples;
		writer->losses.jobs = status->lost_inferences;
		break;
	default:
		change_setup(writer, record, status);
		put_setup_fields(writer);
	}
	return close_measurement(writer, start);
}

/* The next list may lack events that count now, so a SETUP with none comes between. */
void recording_restart_totals(struct recording_writer *writer)
{
	size_t point_size = 2 + (writer->counting_end - writer->counting);
	uint64_t setup[2 + RECORDING_MAX_COUNTING + 3] = { 0 };

	setup[point_size] = writer->interval_ns;
	writer->counting_end = writer->counting;
	writer->cycles = 0;
	memset(writer->values, 0, sizeof(writer->values));
	if (writer->full)
		return;
	put_numbers(&writer->measured.fields, TAG_SETUP, setup, point_size + 3);
	flush_if_full(writer);
}

static void put_stop(struct field_writer *fields, const struct recording_writer *writer,
		     const struct ethosu_mon_status *status)
{
	const uint64_t totals[] = { writer->full,	    status->gaps,
				    status->lost_samples,   status->lost_inferences,
				    status->missed_samples, writer->ending.how,
				    writer->ending.code,    writer->ending.stop_ns };

	put_numbers(fields, TAG_STOP, totals, ARRAY_SIZE(totals));
}

int recording_finish(struct recording_writer *writer, const struct ethosu_mon_status *status)
{
	/* Each saved recording gets a STOP of its own. */
	if (!writer->keep_ns)
		put_stop(&writer->measured.fields, writer, status);
	recording_flush(writer);
	return writer->error;
}

int recording_save(struct recording_writer *writer, int fd, const struct ethosu_mon_status *status)
{
	const struct history *history = &writer->history;
	uint8_t chunk[CHUNK_HEADER_SIZE + CLOSING_SIZE];
	struct field_writer fields = { chunk + CHUNK_HEADER_SIZE };
	int error;

	recording_flush(writer);
	error = writer->error ?: history_write(&history->lasting, fd);
	if (!error && history->dropped.time_ns) {
		const uint64_t before[] = { history->dropped.time_ns, history->dropped.gaps,
					    history->dropped.samples, history->dropped.jobs };

		put_numbers(&fields, TAG_RESUME, before, ARRAY_SIZE(before));
		error = write_bytes(fd, chunk, seal_chunk(chunk, fields.cursor));
	}
	error = error ?: history_write(&history->recent, fd);

	fields.cursor = chunk + CHUNK_HEADER_SIZE;
	put_stop(&fields, writer, status);
	return error ?: write_bytes(fd, chunk, seal_chunk(chunk, fields.cursor));
}

int recording_write(struct recording_writer *writer, const struct record *record)
{
	const struct network_stream *stream;

	switch (record->kind) {
	case RECORD_MODEL:
		return recording_put_model(writer, record->network);
	case RECORD_STREAM:
		stream = &record->network->streams[record->network->num_streams - 1];
		return recording_put_captured(writer,
					      ethosu_mon_stream_get_commands(stream->decoded),
					      stream->size);
	case RECORD_APP:
		return recording_put_app_event(writer, record->app);
	case RECORD_NOTE:
		return recording_put_note(writer, record->note_id, record->note_text);
	case RECORD_STOP:
		writer->ending = *record->ending;
		return recording_finish(writer, record->status);
	case RECORD_DAMAGE:
	case RECORD_RESUME:
		return 0;
	default:
		return recording_put(writer, record->monitor, record->status);
	}
}

void recording_writer_free(struct recording_writer *writer)
{
	history_free(&writer->history);
}
