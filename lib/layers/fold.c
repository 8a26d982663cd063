// SPDX-License-Identifier: MIT
#include "fold.h"

#include <math.h>

#include "array.h"
#include "error.h"
#include "fold_run.h"

/* Bounds the tables of operations by events. */
#define MAX_CELLS (4 << 20)

#define INEXACT (ETHOSU_MON_INFERENCE_GAP | ETHOSU_MON_INFERENCE_UNSEPARATED)

struct folded_track {
	struct folded_stream stream;
	struct moments *totals; /* by event */
	size_t num_events;
	uint64_t inexact, samples;
	uint32_t regioncfg;
	bool has_regioncfg;
	uint64_t first_ns, last_ns;
	double elapsed_ns, elapsed_cycles, busy_cycles;
	double timed_cycles, timed_s; /* of the jobs whose clock rate is known */
	uint64_t clock_hz;
	bool clock_varies;
};

static int add_track(struct folding *folding, const struct track *track, size_t num_events)
{
	size_t num_ops = track->network ? commands_of(track)->num_ops : 0;
	struct folded_track *folded;

	folding->cells += MAX(num_ops, 1) * MAX(num_events, 1);
	if (folding->cells > MAX_CELLS)
		return -EFBIG;
	folded = array_new(1, sizeof(*folded));
	folding->tracks[track->index] = folded;
	if (!folded)
		return -ENOMEM;

	folded->num_events = num_events;
	folded->totals = array_new(num_events, sizeof(*folded->totals));
	folded->stream.dwell = array_new(num_ops, sizeof(*folded->stream.dwell));
	folded->stream.events = array_new(num_events, sizeof(void *));
	folded->stream.traced = array_new(num_events, sizeof(void *));
	folded->stream.loop.ends = array_new(num_ops, sizeof(*folded->stream.loop.ends));
	if (!folded->totals || !folded->stream.dwell || !folded->stream.events ||
	    !folded->stream.traced || !folded->stream.loop.ends)
		return -ENOMEM;
	return 0;
}

static int reserve_track(struct folding *folding, const struct track *track, size_t num_events)
{
	for (; folding->num_tracks <= track->index; folding->num_tracks++) {
		if (!array_make_room(folding->tracks, folding->num_tracks))
			return -ENOMEM;
		folding->tracks[folding->num_tracks] = NULL;
	}
	return folding->tracks[track->index] ? 0 : add_track(folding, track, num_events);
}

/* At the end of a job, its count of the run's event number @slot, or -1 if that is not exact. */
static double exact_count(const struct folding *folding, size_t slot)
{
	const struct ethosu_mon_inference *ended = folding->recording->monitor.inference;
	size_t event = folding->run->events[slot];

	return ended->whole[event] ? (double)ended->counts[event] : -1;
}

/*
 * Since version 3, 0 is a real value. But a job also has it if nobody read the NPU's registers
 * at its end.
 */
static bool shows_regioncfg(const struct folding *folding, const struct ethosu_mon_record *end)
{
	return end->inference->regioncfg ||
	       (folding->recording->version >= 3 && folding->run->seen &&
		!(end->flags & ETHOSU_MON_RECORD_UNREADABLE));
}

static void count_job(const struct folding *folding, struct folded_track *folded,
		      const struct job *job)
{
	const struct ethosu_mon_record *end = &folding->recording->monitor;
	const struct run *run = folding->run;
	double elapsed_cycles = (double)(end->cycles - end->inference->begin_cycles);
	double cycles = job->active_cycles ? (double)job->active_cycles : elapsed_cycles;

	if (!folded->stream.runs++)
		folded->first_ns = job->begin_ns;
	folded->last_ns = job->end_ns;
	folded->stream.ended_runs += job->length == job->track->length;
	folded->regioncfg = end->inference->regioncfg ?: folded->regioncfg;
	folded->has_regioncfg |= shows_regioncfg(folding, end);
	folded->busy_cycles += cycles;
	if (!(job->flags & ETHOSU_MON_INFERENCE_GAP)) {
		folded->elapsed_ns += (double)(job->end_ns - job->begin_ns);
		folded->elapsed_cycles += elapsed_cycles;
	}
	if (job->clock_hz) {
		folded->clock_varies |= folded->clock_hz && folded->clock_hz != job->clock_hz;
		folded->clock_hz = job->clock_hz;
		folded->timed_cycles += cycles;
		folded->timed_s += cycles / (double)job->clock_hz;
	}

	for (size_t slot = 0; slot < run->num_events; slot++) {
		double count = exact_count(folding, slot);

		folded->stream.active_runs += run->events[slot] == folding->recording->active_event;
		if (count >= 0 && !(job->flags & INEXACT))
			moments_add(&folded->totals[run->events[slot]], count);
	}
}

static int add_duration(struct folding *folding, struct folded_stream *folded, double cycles)
{
	if (!folded->durations)
		folded->durations = series_new(&folding->pool);
	if (!folded->durations)
		return -ENOMEM;
	folded->timed_runs++;
	if (!series_takes_job(&folding->pool, folded->durations))
		return 0;
	return series_add(&folding->pool, folded->durations, (float)cycles, 0);
}

static void fold_dwell(struct folded_stream *folded, const struct run *run)
{
	double time = 0;

	for (size_t i = 0; i < run->count; i++) {
		time += run->samples[i].weight;
		if (i + 1 == run->count ||
		    run->samples[i + 1].position != run->samples[i].position) {
			moments_add(&folded->dwell[run->samples[i].position], time);
			time = 0;
		}
	}
	folded->dwell_runs++;
}

static int fold_sampled_event(struct folding *folding, struct folded_stream *folded, size_t slot)
{
	struct series **series = &folded->events[folding->run->events[slot]];
	double total = exact_count(folding, slot);
	float scale = total > 0 ? (float)(1 / total) : 0;
	const struct run *run = folding->run;
	size_t count = total > 0 && series_takes_job(&folding->pool, *series) ? run->count : 0;

	if (total < 0)
		return 0;
	if (!*series)
		*series = series_new(&folding->pool);
	if (!*series)
		return -ENOMEM;

	moments_add(&(*series)->totals, total);
	for (size_t i = 0; i < count; i++)
		if (series_add(&folding->pool, *series,
			       MIN(run->values[i * run->num_events + slot] * scale, 1.0F),
			       run->samples[i].position))
			return -ENOMEM;
	return run->events[slot] == folding->recording->active_event ?
		       add_duration(folding, folded, total) :
		       0;
}

/* In a long recording most jobs are needed only for their totals, unless time comes from dwell. */
static bool needs_samples(const struct folding *folding, const struct folded_stream *folded)
{
	const struct run *run = folding->run;

	for (size_t slot = 0; slot < run->num_events; slot++)
		if (series_takes_job(&folding->pool, folded->events[run->events[slot]]))
			return true;
	return folding->recording->active_event < 0 || !folded->timed_runs;
}

static int fold_samples(struct folding *folding, struct folded_track *folded, const struct job *job,
			bool rising)
{
	bool needed = needs_samples(folding, &folded->stream);

	if (needed)
		run_locate_samples(folding->run, commands_of(job->track));
	if (needed && !folding->run->lost_samples) {
		fold_dwell(&folded->stream, folding->run);
		folded->stream.dwell_step = (double)folding->recording->interval_ns;
	}
	if (!rising || job->flags & INEXACT) {
		folded->inexact++;
		return 0;
	}
	for (size_t slot = 0; slot < folding->run->num_events; slot++)
		if (fold_sampled_event(folding, &folded->stream, slot))
			return -ENOMEM;
	return 0;
}

/* Returns the cycles of the first @num_ops operations. */
static double fold_traced_cycles(struct folded_stream *folded, const struct run *run,
				 size_t num_ops)
{
	double total = 0;

	for (size_t op = 0, i = 0; op < num_ops; op++) {
		double cycles = 0;

		for (; i < run->count && run->samples[i].position == op; i++) {
			double step = run->samples[i].weight;

			cycles += step;
			/* The end of the job cuts the last step short. */
			if (i + 1 < run->count)
				trace_loop_add_step(&folded->loop, step);
		}
		moments_add(&folded->dwell[op], cycles);
		total += cycles;
		moments_add(&folded->loop.ends[op], total);
	}
	folded->dwell_runs++;
	return total;
}

/* An operation's count runs up to the first sample in a later one. */
static void fold_traced_event(struct moments *by_op, const struct folding *folding, size_t num_ops,
			      size_t slot)
{
	const struct run *run = folding->run;
	double total = exact_count(folding, slot), done = 0;

	for (size_t op = 0, i = 0; op < num_ops; op++) {
		double reached = total;

		while (i < run->count && run->samples[i].position <= op)
			i++;
		if (i < run->count)
			reached = fmin(run->values[i * run->num_events + slot], total);
		moments_add(&by_op[op], reached - done);
		done = reached;
	}
}

static int fold_trace(struct folding *folding, struct folded_stream *folded, const struct job *job)
{
	const struct run *run = folding->run;
	size_t all_ops = commands_of(job->track)->num_ops, num_ops = all_ops;
	double cycles;

	/* It is not known when the operation of the last sample ended. */
	if (run->last_running && job->flags & ETHOSU_MON_INFERENCE_UNSEPARATED)
		num_ops = run->samples[run->count - 1].position;
	cycles = fold_traced_cycles(folded, run, num_ops);

	for (size_t slot = 0; slot < run->num_events; slot++) {
		struct moments **by_op = &folded->traced[run->events[slot]];

		if (exact_count(folding, slot) < 0)
			continue;
		if (!*by_op)
			*by_op = array_new(all_ops, sizeof(**by_op));
		if (!*by_op)
			return -ENOMEM;
		fold_traced_event(*by_op, folding, num_ops, slot);
	}

	if (folding->recording->active_event < 0)
		return add_duration(folding, folded, cycles);
	if (!job->active_cycles)
		return 0;
	if (run->stopped_at)
		trace_loop_add_end(&folded->loop,
				   (double)job->active_cycles - (double)run->stopped_at);
	return add_duration(folding, folded, (double)job->active_cycles);
}

static int fold_job(struct folding *folding, const struct job *job)
{
	struct run *run = folding->run;
	struct folded_track *folded;
	bool rising;
	int ret;

	if (!job->track || job->left_out)
		return 0;
	ret = reserve_track(folding, job->track, folding->recording->num_events);
	if (ret)
		return ret;
	folded = folding->tracks[job->track->index];
	count_job(folding, folded, job);
	if (!job->track->network)
		return 0;

	folded->samples += run->seen;
	rising = run_check_order(run, commands_of(job->track));
	series_pool_draw(&folding->pool);
	if (!job->traced)
		return fold_samples(folding, folded, job, rising);
	if (!rising || run->lost_samples || job->flags & ETHOSU_MON_INFERENCE_GAP) {
		folded->inexact++;
		return 0;
	}
	run_locate_samples(run, commands_of(job->track));
	/* A stream with no compute operation may be over before the trace's first sample. */
	if (run->count || commands_of(job->track)->num_ops == 1)
		return fold_trace(folding, &folded->stream, job);
	return 0;
}

static int fold_record(struct folding *folding, struct recording *recording, struct frames *frames,
		       struct record *record)
{
	int ret = frames_add(frames, record);

	if (ret)
		return ret;
	if (record->kind == RECORD_END)
		return frames_last_job(frames) ? fold_job(folding, frames_last_job(frames)) : 0;
	folding->run->lost_samples |= record->kind == RECORD_LOST;
	if (record->kind == RECORD_BEGIN)
		run_begin(folding->run, recording);
	else if (record->kind != RECORD_SAMPLE || !record->monitor->inference)
		return 0;

	if (!run_add_samples(folding->run, recording, record->kind == RECORD_SAMPLE))
		return 0;
	/* The frames need only the last. */
	record->kind = RECORD_SAMPLE;
	return frames_add(frames, record);
}

int fold_recording(struct folding *folding, struct recording *recording, struct frames *frames,
		   struct ethosu_mon_error *error)
{
	struct record record;
	int more = 0, ret = 0;

	folding->recording = recording;
	folding->frames = frames_totals(frames);
	folding->run = run_new();
	if (!folding->run)
		return fail_memory(error);

	while (!ret && (more = recording_read(recording, &record, error)) > 0)
		ret = fold_record(folding, recording, frames, &record);
	free(folding->run);
	folding->run = NULL;

	if (ret == -EFBIG)
		return fail(error, EFBIG, "%s is over the limit of %d operations times events",
			    folding->recording->path, MAX_CELLS);
	return ret || series_pool_sort(&folding->pool) ? fail_memory(error) : more;
}

void folding_free(struct folding *folding)
{
	for (size_t i = 0; i < folding->num_tracks; i++) {
		struct folded_track *folded = folding->tracks[i];

		if (!folded)
			continue;
		for (size_t event = 0; folded->stream.traced && event < folded->num_events; event++)
			free(folded->stream.traced[event]);
		free(folded->stream.traced);
		free(folded->stream.events);
		free(folded->stream.dwell);
		free(folded->stream.loop.ends);
		free(folded->totals);
		free(folded);
	}
	free(folding->tracks);
	series_pool_free(&folding->pool);
}

static const struct folded_track *find_folded(const struct folding *folding,
					      const struct track *track)
{
	return track->index < folding->num_tracks ? folding->tracks[track->index] : NULL;
}

bool folding_saw_end(const struct folding *folding, const struct track *track)
{
	const struct folded_track *folded = find_folded(folding, track);

	return folded && folded->stream.ended_runs;
}

/* An event that one job of the frame never counted has no total. */
static void add_frame_counts(struct fold *fold, const struct folded_track *folded, double runs,
			     size_t num_events)
{
	for (size_t event = 0; runs > 0 && event < num_events; event++) {
		struct estimate *sum = &fold->frame_counts[event];

		sum->value += folded ? runs * moments_mean(&folded->totals[event]) : NAN;
		sum->variance +=
			folded ? runs * runs * moments_variance_of_mean(&folded->totals[event]) : 0;
	}
}

static void add_jobs(struct fold *fold, const struct folded_track *folded, size_t place)
{
	fold->first_ns = fold->jobs ? MIN(fold->first_ns, folded->first_ns) : folded->first_ns;
	fold->last_ns = MAX(fold->last_ns, folded->last_ns);
	fold->jobs += folded->stream.runs;
	fold->inexact += folded->inexact;
	fold->regioncfg = folded->regioncfg ?: fold->regioncfg;
	fold->has_regioncfg |= folded->has_regioncfg;
	fold->inference_ns += folded->elapsed_ns;
	fold->inference_cycles += folded->elapsed_cycles;
	fold->busy_cycles += folded->busy_cycles;
	fold->clock_varies |= folded->clock_varies || (fold->clock_hz && folded->clock_hz &&
						       fold->clock_hz != folded->clock_hz);
	fold->clock_hz = folded->clock_hz ?: fold->clock_hz;
	if (place == NO_PLACE)
		return;
	fold->streams[place] = folded->stream;
	fold->samples += folded->samples;
}

static bool counts_each_operation(const struct fold *fold)
{
	for (size_t i = 0; i < fold->num_streams; i++)
		if (fold->section->network->streams[i].num_ops > 1 || !fold->streams[i].timed_runs)
			return false;
	return fold->num_streams;
}

int fold_section(struct fold *fold, const struct folding *folding, const struct section *section,
		 uint64_t clock_hz)
{
	const struct recording *recording = folding->recording;
	double timed_cycles = 0, timed_s = 0;

	*fold = (struct fold){
		.recording = recording,
		.section = section,
		.num_streams = section->network ? section->network->num_streams : 0,
		.active_event = recording->active_event,
		.exact_trace = recording->source.flags & (SOURCE_QREAD_LOG | SOURCE_QREAD_TRACE),
		.failed = section->failed_jobs,
		.unmatched = section->stray_jobs,
	};
	fold->streams = array_new(fold->num_streams, sizeof(*fold->streams));
	fold->frame_counts = array_new(recording->num_events, sizeof(*fold->frame_counts));
	if (!fold->streams || !fold->frame_counts)
		return -ENOMEM;

	if (!section->num_tracks)
		add_frame_counts(fold, NULL, 1, recording->num_events);
	for (size_t i = 0; i < section->num_tracks; i++) {
		const struct folded_track *folded = find_folded(folding, section->tracks[i]);

		if (track_is_doubtful(folding->frames, section->tracks[i]))
			folded = NULL;
		add_frame_counts(fold, folded, section_runs_per_frame(section, section->tracks[i]),
				 recording->num_events);
		if (!folded)
			continue;
		add_jobs(fold, folded, section->tracks[i]->place);
		timed_cycles += folded->timed_cycles;
		timed_s += folded->timed_s;
	}
	fold->jobs_are_layers = counts_each_operation(fold);
	if (fold->clock_varies && timed_s > 0)
		fold->clock_hz = (uint64_t)(timed_cycles / timed_s + 0.5);
	if (!fold->clock_hz)
		fold->clock_hz = clock_hz ?: recording->clock_hz;
	return 0;
}

void fold_free(struct fold *fold)
{
	free(fold->streams);
	free(fold->frame_counts);
}

double fold_cycles_per_ns(const struct fold *fold)
{
	if (fold->clock_hz)
		return (double)fold->clock_hz / 1e9;
	return fold->inference_ns > 0 ? fold->inference_cycles / fold->inference_ns : 0;
}

/* NAN unless these streams are all that a frame runs, and most frames timed each exactly. */
static double sum_stream_medians(const struct fold *fold)
{
	const struct section *section = fold->section;
	double sum = 0;

	if (!fold->num_streams || section->jobs_per_frame > section->num_tracks)
		return NAN;
	for (size_t i = 0; i < section->num_tracks; i++) {
		size_t place = section->tracks[i]->place;
		const struct folded_stream *folded;

		if (place == NO_PLACE)
			return NAN;
		folded = &fold->streams[place];
		if (2 * folded->timed_runs <= MAX(folded->runs, section->frames))
			return NAN;
		sum += series_quantile(folded->durations, 0.5);
	}
	return sum;
}

double fold_median_cycles(const struct fold *fold)
{
	const struct section *section = fold->section;

	if (section_is_mixed(section))
		return NAN;
	/* The profiler's frames are all alike, so those that counted npu_active stand for the rest. */
	if (2 * section->npu_cycles.count > section->frames ||
	    (section->workload == WORKLOAD_PROFILER && section->npu_cycles.count))
		return distribution_summarize(&section->npu_cycles, 1).median;
	/* Polling may miss some job of nearly every frame, and a trace needs no npu_active. */
	return sum_stream_medians(fold);
}

double fold_load(const struct fold *fold)
{
	const struct recording *recording = fold->recording;
	double span_cycles = (double)(fold->last_ns - fold->first_ns) * fold_cycles_per_ns(fold);

	if (fold->jobs < 2 || !(span_cycles > 0) || recording->lost_inferences ||
	    recording->damaged_chunks || fold->section->workload != WORKLOAD_APPLICATION)
		return NAN;
	return fmin(fold->busy_cycles / span_cycles, 1);
}
