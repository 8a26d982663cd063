// SPDX-License-Identifier: MIT
#include "reader.h"

#include <inttypes.h>

#include "array.h"
#include "error.h"
#include "points.h"

static void get_source(struct recording *recording, struct field_reader *fields)
{
	struct recording_source *source = &recording->source;

	free(field_get_text(fields));
	source->npu = field_get_text(fields);
	source->product = field_get_text(fields);
	source->owner = field_get_text(fields);
	source->macs_per_cycle = field_get_u32(fields);
	source->bytes_per_beat = field_get_u32(fields);
	source->id = field_get_u32(fields);
	source->config = field_get_u32(fields);
	source->flags = field_get_u32(fields);
	source->start_ns = field_get_number(fields);
	source->date_s = field_get_number(fields);
	if (field_follows(fields)) {
		source->sram_bytes = field_get_number(fields);
		source->warmup = field_get_number(fields);
	}
	if (field_follows(fields)) {
		source->date_fraction_ns = field_get_u32(fields);
		source->pid = field_get_u32(fields);
	}
	recording->monitor.time_ns = source->start_ns;
}

/* Changes nothing if the record is bad. */
static void get_setup(struct recording *recording, struct field_reader *fields)
{
	uint64_t interval_ns = field_get_number(fields), clock_hz = field_get_number(fields);
	size_t count = field_get_bounded(fields,
					 MIN(RECORDING_MAX_COUNTING, recording->num_events));
	uint16_t counting[RECORDING_MAX_COUNTING];

	for (size_t i = 0; i < count; i++)
		counting[i] = field_get_bounded(fields, recording->num_events - 1);
	/* Version 1 has no more fields, so these show that its point had another length. */
	fields->bad |= recording->unsure && recording->version == 1 && field_follows(fields);
	if (fields->bad)
		return;

	if (field_follows(fields)) {
		uint64_t flags = field_get_number(fields);

		recording->totals.clock_measured = flags & SETUP_CLOCK_MEASURED;
		recording->totals.clock_at_most = flags & SETUP_CLOCK_AT_MOST;
		recording->totals.kept_awake = flags & SETUP_KEPT_AWAKE;
	}
	recording->interval_ns = interval_ns;
	recording->clock_changed |= recording->clock_hz && clock_hz &&
				    clock_hz != recording->clock_hz;
	recording->clock_hz = clock_hz ?: recording->clock_hz;
	recording->num_counting = count;
	memcpy(recording->counting, counting, count * sizeof(*counting));
	memset(recording->is_counting, 0, recording->num_events * sizeof(*recording->is_counting));
	for (size_t i = 0; i < count; i++)
		recording->is_counting[counting[i]] = true;
	recording->has_setup = true;
	recording->unsure = false;
}

static void get_state(struct recording *recording, struct field_reader *fields)
{
	recording->monitor.status = field_get_u32(fields);
	recording->monitor.flags = field_get_u32(fields);
}

static void get_process(struct recording *recording, struct field_reader *fields)
{
	recording->pid = field_get_u32(fields);
	field_copy_text(fields, recording->comm, sizeof(recording->comm));
	if (recording->version >= 3)
		recording->tid = field_get_u32(fields);
}

static void get_sync(struct recording *recording, struct field_reader *fields)
{
	uint64_t time_ns = field_get_number(fields);

	recording->damaged_ns += time_ns - MIN(time_ns, recording->monitor.time_ns);
	recording->monitor.time_ns = MAX(time_ns, recording->monitor.time_ns);
	get_state(recording, fields);
	get_process(recording, fields);
	get_setup(recording, fields);
}

static void get_begin(struct recording *recording, struct field_reader *fields)
{
	struct ethosu_mon_inference *job = &recording->inference;
	uint64_t now_ns = recording->monitor.time_ns, queued_ns = field_get_number(fields);

	job->sequence++;
	job->queued_ns = queued_ns && queued_ns <= now_ns ? now_ns - queued_ns + 1 : 0;
	job->begin_ns = now_ns;
	job->begin_cycles = recording->monitor.cycles;
	job->pid = recording->pid;
	job->tid = recording->tid;
	job->flags = 0;
	memcpy(job->comm, recording->comm, sizeof(job->comm));
	fields->bad |= recording->unsure && recording->version == 1 && field_follows(fields);
	job->wake_ns = field_follows(fields) ? field_get_number(fields) : 0;
	if (field_follows(fields)) {
		job->flags = ETHOSU_MON_INFERENCE_EARLY;
		job->begin_ns -= field_get_bounded(fields, now_ns);
	}
	memcpy(recording->begin_values, recording->values,
	       recording->num_events * sizeof(*recording->values));
	recording->monitor.inference = job;
}

static void get_end(struct recording *recording, struct field_reader *fields)
{
	struct ethosu_mon_inference *job = &recording->inference;
	uint32_t whole;

	job->flags = field_get_u32(fields);
	whole = field_get_u32(fields);
	job->length = field_get_u32(fields);
	job->qbase = field_get_number(fields);
	job->regioncfg = field_get_u32(fields);
	job->end_ns = recording->monitor.time_ns;
	job->cycles = recording->monitor.cycles - job->begin_cycles;
	if (recording->unsure && recording->num_counting < recording->num_events)
		whole = 0;

	for (size_t i = 0; i < recording->num_events; i++)
		recording->counts[i] = recording->values[i] - recording->begin_values[i];
	memset(recording->whole, 0, recording->num_events * sizeof(*recording->whole));
	for (size_t i = 0; i < recording->num_counting; i++)
		recording->whole[recording->counting[i]] = whole >> i & 1;
}

static void get_gap(struct recording *recording, struct field_reader *fields)
{
	struct ethosu_mon_record *monitor = &recording->monitor;
	uint64_t length_ns;

	monitor->gap_cause = field_get_u32(fields);
	length_ns = field_get_number(fields);
	monitor->gap_since_ns = monitor->time_ns - MIN(length_ns, monitor->time_ns);
	recording->gaps++;
}

/* A total of the whole measurement, less the part from before the recording's start. */
static uint64_t get_total(struct field_reader *fields, uint64_t before)
{
	uint64_t total = field_get_number(fields);

	return total - MIN(before, total);
}

/* Records that start with a point. */
static void get_timed(struct recording *recording, int tag, struct field_reader *fields)
{
	get_point(recording, fields);
	switch (tag) {
	case TAG_SETUP:
		get_setup(recording, fields);
		break;
	case TAG_BEGIN:
		get_begin(recording, fields);
		break;
	case TAG_END:
		get_end(recording, fields);
		break;
	case TAG_GAP:
		get_gap(recording, fields);
		break;
	default:
		recording->lost_samples = get_total(fields, recording->before.samples);
		recording->lost_inferences = get_total(fields, recording->before.jobs);
		if (field_follows(fields))
			recording->dropped_sample_ns = field_get_number(fields);
	}
}

static void get_run(struct recording *recording, struct field_reader *fields)
{
	struct sample_run *run = &recording->run;
	size_t count = field_get_bounded(fields, CHUNK_MAX_SIZE);

	for (size_t i = 0; i < 3 + recording->num_counting; i++) {
		size_t width = field_get_bounded(fields, FIELD_NUMBER_SIZE - 1);

		fields->bad |= !width || count * width > (size_t)(fields->end - fields->cursor);
		if (fields->bad)
			return;
		run->columns[i] = (struct run_column){ fields->cursor, width,
						       (1ULL << 8 * width) - 1 };
		fields->cursor += count * width;
	}
	run->count = count;
}

static void get_resume(struct recording *recording, struct field_reader *fields)
{
	struct recording_losses *before = &recording->before;

	before->time_ns = field_get_number(fields);
	before->gaps = field_get_number(fields);
	before->samples = field_get_number(fields);
	before->jobs = field_get_number(fields);
	recording->monitor.time_ns = MAX(recording->monitor.time_ns, before->time_ns);
	recording->unsure = true;
}

static void get_stop(struct recording *recording, struct field_reader *fields)
{
	recording->hit_max_size = field_get_number(fields);
	recording->ending.cut_off = recording->hit_max_size;
	recording->gaps = get_total(fields, recording->before.gaps);
	recording->lost_samples = get_total(fields, recording->before.samples);
	recording->lost_inferences = get_total(fields, recording->before.jobs);
	recording->missed_samples = field_get_number(fields);
	if (field_follows(fields)) {
		uint64_t how = field_get_number(fields);

		recording->ending.how = how > ENDING_STOPPED ? ENDING_UNKNOWN : how;
		recording->ending.code = field_get_u32(fields);
	}
	if (field_follows(fields))
		recording->ending.stop_ns = field_get_number(fields);
	recording->stopped = !fields->bad;
}

static void get_app_event(struct app_event *event, struct field_reader *fields)
{
	*event = (struct app_event){ .type = field_get_u32(fields) };
	event->pid = field_get_u32(fields);
	event->time_ns = field_get_number(fields);
	event->id = field_get_number(fields);
	field_copy_text(fields, event->comm, sizeof(event->comm));
	if (!field_follows(fields))
		return;
	event->tid = field_get_u32(fields);
	event->step = field_get_u32(fields);
	event->op = field_get_u32(fields);
	event->duration_ns = field_get_number(fields);
	field_copy_text(fields, event->name, sizeof(event->name));
}

/* All else is that of the event before. */
static void get_step(struct app_event *event, struct field_reader *fields)
{
	event->type = APP_STEP;
	event->step = field_get_u32(fields);
	event->time_ns += field_get_number(fields);
}

static void get_event(struct recording *recording, struct field_reader *fields)
{
	char *name;

	fields->bad = recording->num_events == ETHOSU_MON_MAX_EVENTS || recording->is_open;
	if (fields->bad)
		return;
	name = field_get_text(fields);
	if (name && recording->active_event < 0 && !strcmp(name, "npu_active"))
		recording->active_event = (int)recording->num_events;
	recording->event_names[recording->num_events++] = name;
}

static void get_note(struct recording *recording, struct field_reader *fields)
{
	struct recorded_note *note = &recording->notes[recording->num_notes];

	if (recording->num_notes == RECORDING_MAX_NOTES)
		return;
	recording->num_notes++;
	note->id = field_get_text(fields);
	note->text = field_get_text(fields);
}

static int get_record(struct recording *recording, int tag, struct field_reader *fields,
		      struct ethosu_mon_error *error)
{
	const char *product = recording->source.product;

	/* The source comes first, and once. */
	if ((tag == TAG_SOURCE) == !!product) {
		fields->bad = true;
		return 0;
	}
	if (tag >= TAG_MODEL && tag <= TAG_MODEL_FACTS)
		return recorded_models_read(&recording->models, tag, fields, product, error);
	if (recording->models.unfinished)
		recorded_models_finish(&recording->models);

	switch (tag) {
	case TAG_SOURCE:
		get_source(recording, fields);
		break;
	case TAG_EVENT:
		get_event(recording, fields);
		break;
	case TAG_STATE:
		get_state(recording, fields);
		break;
	case TAG_PROCESS:
		get_process(recording, fields);
		break;
	case TAG_SETUP:
	case TAG_BEGIN:
	case TAG_END:
	case TAG_GAP:
	case TAG_LOST:
		get_timed(recording, tag, fields);
		break;
	case TAG_STOP:
		get_stop(recording, fields);
		break;
	case TAG_CAPTURED_STREAM:
		return network_add_stream(&recording->captured, product, fields->cursor,
					  fields->end - fields->cursor, error);
	case TAG_SYNC:
		if (recording->unsure)
			get_sync(recording, fields);
		break;
	case TAG_APP_EVENT:
		get_app_event(&recording->app_event, fields);
		break;
	case TAG_STEP:
		get_step(&recording->app_event, fields);
		break;
	case TAG_SAMPLES:
		get_run(recording, fields);
		break;
	case TAG_RESUME:
		get_resume(recording, fields);
		break;
	case TAG_NOTE:
		get_note(recording, fields);
		break;
	default:
		break;
	}
	return 0;
}

/* @cause may be empty. */
static int fail_corrupt(const struct recording *recording, const char *cause,
			struct ethosu_mon_error *error)
{
	return fail(error, EBADMSG, "%s is corrupt after byte %" PRIu64 "%s%s", recording->path,
		    recording->chunks.offset, *cause ? ": " : "", cause);
}

static int skip_damage(struct recording *recording, uint64_t bytes)
{
	recorded_models_finish(&recording->models);
	recording->damaged_chunks++;
	recording->damaged_bytes += bytes;
	recording->unsure = true;
	return TAG_DAMAGE;
}

static int skip_rest_of_chunk(struct recording *recording, const uint8_t *from)
{
	recording->cursor = recording->end;
	return skip_damage(recording, recording->end - from);
}

static int finish(struct recording *recording)
{
	recorded_models_finish(&recording->models);
	recording->cursor = recording->end;
	recording->at_end = true;
	return 0;
}

/* Returns TAG_DAMAGE, a negative errno, or 0 with a new chunk or at the end. */
static int next_chunk(struct recording *recording, struct ethosu_mon_error *error)
{
	struct chunk_reader *chunks = &recording->chunks;
	int ret = chunk_next(chunks);

	if (ferror(chunks->file))
		return fail_errno(error, "%s", recording->path);
	if (ret < 0)
		return fail_memory(error);

	recording->cursor = chunks->data;
	recording->end = ret ? chunks->data + chunks->size : chunks->data;
	if (chunks->skipped)
		return skip_damage(recording, chunks->skipped);
	return ret ? 0 : finish(recording);
}

/* For the record at @start. */
static int handle_bad_record(struct recording *recording, const uint8_t *start,
			     struct ethosu_mon_error *error)
{
	if (recording->chunks.cut)
		return finish(recording);
	if (recording->unsure)
		return skip_rest_of_chunk(recording, start);
	return fail_corrupt(recording, "", error);
}

static int next_sized_record(struct recording *recording, struct ethosu_mon_error *error)
{
	const uint8_t *start = recording->cursor;
	struct field_reader fields = { .cursor = start + 1, .end = recording->end };
	uint64_t size = field_get_number(&fields);
	struct ethosu_mon_error cause;
	int ret;

	if (!*start || fields.bad || size > (size_t)(fields.end - fields.cursor))
		return handle_bad_record(recording, start, error);
	fields.end = fields.cursor + size;
	recording->cursor = fields.end;

	ret = get_record(recording, *start, &fields, &cause);
	if (ret == -ENOMEM || fields.out_of_memory)
		return fail_memory(error);
	if (ret)
		return fail_corrupt(recording, cause.message, error);
	return fields.bad ? handle_bad_record(recording, start, error) : *start;
}

static int next_sample(struct recording *recording, struct ethosu_mon_error *error)
{
	if (recording_next_sample(recording))
		return TAG_SAMPLE;
	return handle_bad_record(recording, recording->cursor, error);
}

int recording_next(struct recording *recording, struct ethosu_mon_error *error)
{
	int tag;

	while (recording->cursor == recording->end && !recording->run.count) {
		int ret;

		if (recording->at_end)
			return 0;
		ret = next_chunk(recording, error);
		if (ret)
			return ret;
	}

	tag = recording->run.count ? TAG_SAMPLE : *recording->cursor;
	/* Version 1 does not say again what its points hold. */
	if (recording->unsure && !recording->has_setup && recording->version == 1 &&
	    tag <= TAG_LOST && tag != TAG_SETUP && !recording->run.count)
		return skip_rest_of_chunk(recording, recording->cursor);
	return tag == TAG_SAMPLE ? next_sample(recording, error) :
				   next_sized_record(recording, error);
}

static int read_events(struct recording *recording, struct ethosu_mon_error *error)
{
	int tag;

	do
		tag = recording_next(recording, error);
	while (tag == TAG_EVENT);
	recording->held_tag = MAX(tag, 0);
	recording->is_open = true;
	recording->monitor.num_events = recording->num_events;
	recording->inference.counts = recording->counts;
	recording->inference.whole = recording->whole;
	recording->monitor.values = recording->values;
	recording->monitor.counting = recording->is_counting;
	return MIN(tag, 0);
}

int recording_open(struct recording *recording, FILE *file, const char *path,
		   struct ethosu_mon_error *error)
{
	uint8_t header[RECORDING_HEADER_SIZE];
	uint32_t version;
	int tag;

	*recording = (struct recording){
		.path = path,
		.active_event = -1,
		.chunks = { .file = file, .position = RECORDING_HEADER_SIZE },
	};
	if (fread(header, sizeof(header), 1, file) != 1 ||
	    memcmp(header, RECORDING_MAGIC, RECORDING_MAGIC_SIZE) != 0)
		return fail(error, EBADMSG,
			    "%s is not a recording of ethosu-mon, or its start is damaged", path);
	memcpy(&version, header + RECORDING_MAGIC_SIZE, sizeof(version));
	recording->version = le32toh(version);
	if (!recording->version || recording->version > RECORDING_VERSION)
		return fail(error, EBADMSG,
			    "%s is a version %u recording, and this ethosu-mon reads up to version "
			    "%d: use a newer ethosu-mon",
			    path, recording->version, RECORDING_VERSION);

	tag = recording_next(recording, error);
	if (tag == TAG_DAMAGE)
		return fail(error, EBADMSG,
			    "the start of %s is damaged, and the rest cannot be read without it",
			    path);
	if (!tag)
		return fail(error, EBADMSG, "%s is cut short before its first record", path);
	return tag < 0 ? tag : read_events(recording, error);
}

void recording_close(struct recording *recording)
{
	free((char *)recording->source.npu);
	free((char *)recording->source.product);
	free((char *)recording->source.owner);
	for (size_t i = 0; i < recording->num_events; i++)
		free(recording->event_names[i]);
	for (size_t i = 0; i < recording->num_notes; i++) {
		free(recording->notes[i].id);
		free(recording->notes[i].text);
	}
	recorded_models_free(&recording->models);
	network_free(&recording->captured);
	chunk_reader_free(&recording->chunks);
	*recording = (struct recording){ 0 };
}
