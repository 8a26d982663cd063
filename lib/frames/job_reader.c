// SPDX-License-Identifier: MIT
#include "job_reader.h"

#include "array.h"
#include "error.h"

bool is_same_model(const struct network *a, const struct network *b)
{
	bool same = a->num_streams == b->num_streams && a->model_name && b->model_name;

	for (size_t i = 0; i < a->num_streams && same; i++)
		same = network_streams_equal(&a->streams[i], &b->streams[i]);
	return same && (a->num_streams || !strcmp(a->model_name, b->model_name));
}

static enum workload workload_of(const struct recording_source *source)
{
	if (source->flags & SOURCE_QREAD_LOG)
		return WORKLOAD_LOG;
	return source->flags & SOURCE_OWN_WORKLOAD ? WORKLOAD_PROFILER : WORKLOAD_APPLICATION;
}

int job_reader_open(struct job_reader *reader, struct recording *recording,
		    const struct job_reader_options *options, struct ethosu_mon_error *error)
{
	const struct recording_source *source = &recording->source;
	const struct frame_options frame_options = {
		.product = source->product,
		.pid = options->pid,
		.deadline_ns = options->deadline_ns,
		.warmup = source->warmup,
		.workload = workload_of(source),
		.saw_start = source->flags & (SOURCE_OWN_WORKLOAD | SOURCE_HAS_COMMAND),
		.on_frame = options->on_frame,
		.data = options->data,
	};

	*reader = (struct job_reader){
		.recording = recording,
		.options = *options,
		.frames = frames_new(&frame_options, source->start_ns),
		.active_event = recording->active_event,
	};
	if (!reader->frames || (options->model && frames_add_model(reader->frames, options->model)))
		return fail_memory(error);
	return 0;
}

void job_reader_close(struct job_reader *reader)
{
	frames_free(reader->frames);
	reader->frames = NULL;
}

static bool is_replaced(const struct job_reader *reader, size_t model)
{
	return reader->options.model &&
	       is_same_model(reader->options.model, reader->recording->models.items[model]);
}

static int pass_on_networks(struct job_reader *reader)
{
	static const struct network nothing;
	const struct recording *recording = reader->recording;

	for (; reader->num_models < recording->models.count; reader->num_models++) {
		const struct network *model = recording->models.items[reader->num_models];

		if (frames_add_model(reader->frames,
				     is_replaced(reader, reader->num_models) ? &nothing : model))
			return -ENOMEM;
	}
	if (reader->num_captured == recording->captured.num_streams)
		return 0;
	reader->num_captured = recording->captured.num_streams;
	return frames_set_captured(reader->frames, &recording->captured);
}

static int pass_on_app_event(struct job_reader *reader)
{
	struct app_event event = reader->recording->app_event;

	if (event.type == APP_MODEL_USE) {
		if (event.id >= reader->num_models)
			return 0;
		reader->model_was_opened[event.id] = true;
		if (reader->options.model)
			event.id = is_replaced(reader, event.id) ? 0 : event.id + 1;
	}
	return frames_add_app_event(reader->frames, &event);
}

/* `profile` runs each stage in a new process, and they all count as the first. */
static void join_stages(struct job_reader *reader, struct process_name *process)
{
	for (size_t i = 0; i < ARRAY_SIZE(reader->first_of_name); i++) {
		struct process_name *first = &reader->first_of_name[i];

		if (!first->pid)
			*first = *process;
		if (!strcmp(first->comm, process->comm)) {
			*process = *first;
			return;
		}
	}
}

static void begin_job(struct job_reader *reader)
{
	const struct recording *recording = reader->recording;
	uint64_t now_ns = recording->time_ns;

	reader->in_job = true;
	reader->num_events = recording->num_counting;
	for (size_t i = 0; i < reader->num_events; i++) {
		reader->events[i] = recording->counting[i];
		reader->begin_values[i] = recording->values[reader->events[i]];
	}
	reader->job = (struct job){
		.process.pid = recording->pid,
		.submit_ns = recording->inference.queued_ns,
		.begin_ns = now_ns,
		.clock_hz = reader->options.clock_hz ?: recording->clock_hz,
		.traced = recording->source.flags & (SOURCE_QREAD_LOG | SOURCE_QREAD_TRACE),
	};
	memcpy(reader->job.process.comm, recording->comm, sizeof(recording->comm));
	if (recording->source.flags & SOURCE_OWN_WORKLOAD && recording->pid)
		join_stages(reader, &reader->job.process);
}

double job_reader_count(const struct job_reader *reader, size_t slot)
{
	const struct recording *recording = reader->recording;
	uint16_t event = reader->events[slot];

	return recording->whole[event] ? (double)recording->counts[event] : -1;
}

static uint64_t active_cycles(const struct job_reader *reader)
{
	const struct recording *recording = reader->recording;

	if (recording->source.flags & SOURCE_QREAD_LOG)
		return recording->cycles - recording->inference.begin_cycles;
	for (size_t slot = 0; slot < reader->num_events; slot++)
		if (reader->events[slot] == reader->active_event &&
		    job_reader_count(reader, slot) > 0)
			return recording->values[reader->active_event] - reader->begin_values[slot];
	return 0;
}

/* In a log whose jobs all reach their end, one that does not has lost its last lines. */
static bool is_cut_off(struct job_reader *reader)
{
	if (!(reader->recording->source.flags & SOURCE_QREAD_LOG) ||
	    !(reader->job.flags & ETHOSU_MON_INFERENCE_UNSEPARATED))
		return false;
	if (reader->jobs > 1 && !reader->unfinished_jobs)
		return true;
	reader->unfinished_jobs++;
	return false;
}

static int end_job(struct job_reader *reader)
{
	const struct recording *recording = reader->recording;
	struct job *job = &reader->job;

	reader->in_job = false;
	reader->jobs++;
	job->flags = recording->inference.flags;
	job->length = recording->inference.length;
	job->address = recording->inference.qbase;
	job->end_ns = recording->time_ns;
	job->active_cycles = active_cycles(reader);
	if (is_cut_off(reader))
		return frames_add_loss(reader->frames);
	if (frames_add_job(reader->frames, job))
		return -ENOMEM;

	reader->past_warmup |= job->track && !job->left_out;
	if (!reader->past_warmup && job->track)
		reader->warmup_gaps = recording->gaps;
	return 0;
}

static int add_loss(struct job_reader *reader)
{
	reader->lost_jobs = reader->recording->lost_inferences;
	reader->in_job = false;
	return frames_add_loss(reader->frames);
}

/* Unless COMMAND ended by itself, it may have gone on after the last job that was recorded. */
static int finish(struct job_reader *reader)
{
	const struct recording *recording = reader->recording;
	bool saw_end = !recording->hit_max_size && (recording->ending.how == ENDING_EXITED ||
						    recording->ending.how == ENDING_SIGNALLED);

	frames_set_stop(reader->frames, MAX(recording->time_ns, recording->ending.stop_ns),
			reader->in_job ? &reader->job : NULL);
	return frames_finish(reader->frames,
			     saw_end || !reader->jobs ? UINT64_MAX : recording->time_ns);
}

static int take_record(struct job_reader *reader, int tag)
{
	const struct recording *recording = reader->recording;

	if (pass_on_networks(reader))
		return -ENOMEM;

	switch (tag) {
	case 0:
		return finish(reader);
	case TAG_BEGIN:
		if (reader->in_job && add_loss(reader))
			return -ENOMEM;
		begin_job(reader);
		return 0;
	case TAG_END:
		return end_job(reader);
	case TAG_LOST:
		return recording->lost_inferences == reader->lost_jobs ? 0 : add_loss(reader);
	case TAG_DAMAGE:
		return add_loss(reader);
	case TAG_APP_EVENT:
		return pass_on_app_event(reader);
	default:
		return 0;
	}
}

int job_reader_next(struct job_reader *reader, struct ethosu_mon_error *error)
{
	int tag;

	do {
		tag = reader->recording->held_tag ?: recording_next(reader->recording, error);
		reader->recording->held_tag = 0;
	} while (tag == TAG_END && !reader->in_job);

	if (tag < 0 || tag == TAG_SAMPLE)
		return tag;
	return take_record(reader, tag) ? fail_memory(error) : tag;
}
