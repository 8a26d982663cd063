// SPDX-License-Identifier: MIT
#include "tracks.h"

#include <errno.h>

#include "array.h"

/* Several addresses may lead to one track. The table is never more than half full. */
#define MAX_KEYS (2 * MAX_TRACKS)
#define NUM_SLOTS (2 * MAX_KEYS)
#define DISORDERED_FRAMES 4

struct key {
	uint32_t pid, length;
	uint64_t address;
	struct track *track;
};

struct tracks {
	struct tracks_summary summary;
	struct processes *processes;

	struct track **all;
	struct key *slots;
	size_t num_keys;
};

struct tracks *tracks_new(struct processes *processes)
{
	struct tracks *tracks = array_new(1, sizeof(*tracks));

	if (!tracks)
		return NULL;
	tracks->slots = array_new(NUM_SLOTS, sizeof(*tracks->slots));
	if (!tracks->slots) {
		free(tracks);
		return NULL;
	}
	tracks->processes = processes;
	return tracks;
}

static void free_track(struct track *track)
{
	distribution_clear(&track->cpu_before_ns);
	distribution_clear(&track->queued_ns);
	distribution_clear(&track->npu_ns);
	free(track);
}

void tracks_free(struct tracks *tracks)
{
	if (!tracks)
		return;
	for (size_t i = 0; i < tracks->summary.count; i++)
		free_track(tracks->all[i]);
	free(tracks->all);
	free(tracks->slots);
	free(tracks);
}

const struct tracks_summary *tracks_summary(const struct tracks *tracks)
{
	return &tracks->summary;
}

static struct key *find_key(struct tracks *tracks, uint32_t pid, uint64_t address, uint32_t length)
{
	uint64_t hash = (address ^ ((uint64_t)pid << 32 | length)) * 0x9e3779b97f4a7c15;
	struct key *key;

	for (size_t slot = hash >> 40;; slot++) {
		key = &tracks->slots[slot % NUM_SLOTS];
		if (!key->track)
			break;
		if (key->pid == pid && key->address == address && key->length == length)
			return key;
	}
	*key = (struct key){ pid, length, address, NULL };
	return key;
}

static void fill_key(struct tracks *tracks, struct key *key, struct track *track)
{
	if (!track || (!key->track && tracks->num_keys == MAX_KEYS))
		return;
	tracks->num_keys += !key->track;
	key->track = track;
}

/* Leaves the job with no track at the limit. @stream may be NULL. */
static int add_track(struct tracks *tracks, struct process *process,
		     const struct known_stream *stream, struct job *job)
{
	size_t index = tracks->summary.count;

	if (index == MAX_TRACKS || tracks->num_keys == MAX_KEYS) {
		tracks->summary.full = true;
		return 0;
	}
	if (!array_make_room(tracks->all, index))
		return -ENOMEM;
	job->track = array_new(1, sizeof(*job->track));
	if (!job->track)
		return -ENOMEM;

	tracks->all[tracks->summary.count++] = job->track;
	*job->track = (struct track){
		.index = index,
		.pid = process->pid,
		.length = stream ? stream->length : job->length,
		.address = process->pid == SHARED_PID ? 0 : job->address,
		.stream_id = job->stream_id,
		.network = stream ? stream->network : NULL,
		.stream = stream ? stream->stream : 0,
		.confirmed = stream &&
			     (process->num_uses || process_uses_model(process, stream->model)),
		.place = NO_PLACE,
	};
	if (stream)
		process->relations[stream->serial].track = job->track;
	return 0;
}

static int use_known_track(struct tracks *tracks, struct process *process,
			   const struct known_stream *stream, struct job *job)
{
	job->track = process->relations[stream->serial].track;
	return job->track ? 0 : add_track(tracks, process, stream, job);
}

static int use_unknown_track(struct tracks *tracks, struct process *process, uint64_t id,
			     struct job *job)
{
	struct key *key = find_key(tracks, process->pid, id, job->length);
	int ret = 0;

	job->track = key->track;
	if (!job->track) {
		ret = add_track(tracks, process, NULL, job);
		fill_key(tracks, key, job->track);
	}
	return ret;
}

struct choice {
	const struct known_stream *stream;
	size_t count; /* of candidates */
	bool of_several; /* models or processes, with different commands */
};

/*
 * A model runs its streams in order, so this takes the first candidate after the
 * process's latest job. Candidates must have the commands @id, unless that is 0.
 */
static struct choice choose_by_order(const struct process *process, struct equals equals,
				     uint64_t id, bool only_unused)
{
	const struct known_stream *first = NULL, *following = NULL;
	struct choice choice = { 0 };

	for (const struct known_stream *stream = equals.first; stream != equals.end; stream++) {
		const struct relation *relation = &process->relations[stream->serial];

		if (!relation->may_run || (id && stream->id != id) ||
		    (only_unused && relation->track))
			continue;
		choice.count++;
		first = first ?: stream;
		if (!following && stream->network == process->network &&
		    stream->stream >= process->next_stream)
			following = stream;
		choice.of_several |= stream->id != first->id &&
				     (stream->network != first->network ||
				      relation->user != process->relations[first->serial].user);
	}
	choice.stream = following ?: first;
	return choice;
}

/* The measurement may have begun in the middle of a frame: wait for a stream that is certain. */
static bool must_wait(const struct tracks *tracks, const struct process *process, size_t count)
{
	return count > 1 && !tracks->processes->saw_start && !tracks->processes->num_captured &&
	       !process->num_uses && !process->anchored && process->has_unique_length;
}

/* The process's earliest use of a stream of this length that has no address yet, or NULL. */
static struct stream_use *find_unpaired_use(const struct process *process, struct equals equals)
{
	struct stream_use *earliest = NULL;

	for (const struct known_stream *stream = equals.first; stream != equals.end; stream++) {
		struct stream_use *use = process_find_unpaired_use(process, stream->id);

		if (use && may_run(process, stream) && (!earliest || use < earliest))
			earliest = use;
	}
	return earliest;
}

/* Nothing says which of the two addresses holds the known commands. */
static void doubt_equals(struct process *process, struct equals equals)
{
	for (const struct known_stream *stream = equals.first; stream != equals.end; stream++) {
		struct track *track = process->relations[stream->serial].track;

		if (track)
			track->guessed = true;
	}
}

static int identify_new_address(struct tracks *tracks, struct process *process,
				struct equals equals, struct job *job)
{
	struct stream_use *use = job->stream_id ?
					 process_find_unpaired_use(process, job->stream_id) :
					 find_unpaired_use(process, equals);
	uint64_t id = use ? use->id : job->stream_id;
	struct choice any = choose_by_order(process, equals, id, false);
	struct choice unused = choose_by_order(process, equals, id, true);
	int ret;

	if (must_wait(tracks, process, any.count))
		return 0;
	if (use)
		use->paired = true;
	process->anchored |= any.count == 1;
	tracks->summary.used_order |= any.count > 1 && !id;

	/* The application has made a stream again, at another address. */
	if (!unused.stream && any.stream && !any.of_several &&
	    (process->num_uses || process_uses_model(process, any.stream->model)))
		return use_known_track(tracks, process, any.stream, job);
	if (!unused.stream && job->stream_id)
		return use_unknown_track(tracks, process, job->stream_id, job);
	if (!unused.stream)
		doubt_equals(process, equals);
	ret = add_track(tracks, process, unused.stream, job);
	if (job->track)
		job->track->guessed = any.of_several || (any.count > 1 && !id && process->overlaps);
	return ret;
}

/*
 * Polling misses a short job now and then, but not a model's longest. If that seems to be
 * skipped, several processes are running the model in turns.
 */
static void watch_order(struct process *process, const struct known_stream *stream)
{
	size_t count = stream->network->num_streams, next = process->next_stream % count;
	size_t skipped = (stream->stream + count - next) % count;

	if (stream->model != NO_MODEL && stream->network == process->network && process->anchored &&
	    !process->lost_place && (stream->longest + count - next) % count < skipped)
		process->disorder = DISORDERED_FRAMES * count;
}

static int identify_by_order(struct tracks *tracks, struct process *process, struct equals equals,
			     uint64_t id, struct job *job)
{
	struct choice choice = choose_by_order(process, equals, id, false);
	int ret;

	if (!choice.stream || choice.of_several) {
		ret = use_unknown_track(tracks, process, id, job);
		if (job->track)
			job->track->guessed |= choice.of_several;
		return ret;
	}
	if (must_wait(tracks, process, choice.count))
		return 0;

	if (!is_one_process(process) && !id)
		watch_order(process, choice.stream);
	process->anchored |= choice.count == 1;
	job->interleaved = process->disorder;
	if (job->interleaved && choice.count > 1) {
		process->next_stream = choice.stream->stream + 1;
		return 0;
	}
	tracks->summary.used_order |= choice.count > 1 && !id;
	return use_known_track(tracks, process, choice.stream, job);
}

/* The only track of unknown commands that QREAD could have got so far in, or NULL. */
static struct track *find_by_reach(const struct tracks *tracks, const struct process *process,
				   uint32_t reach)
{
	struct track *found = NULL;

	for (size_t i = 0; i < tracks->summary.count; i++) {
		struct track *track = tracks->all[i];

		if (track->pid != process->pid || track->length < reach)
			continue;
		if (track->length == reach)
			return track;
		if (found)
			return NULL;
		found = track;
	}
	return found && !found->network ? found : NULL;
}

/* The job's end was not seen, so its length is only how far QREAD got. */
static int identify_unfinished(struct tracks *tracks, struct process *process, struct job *job)
{
	const struct known_streams *known = &tracks->processes->known;
	const struct known_stream *shortest = NULL;
	size_t count = 0;

	for (size_t i = known_streams_from(known, job->length); i < known->count; i++) {
		if (may_run(process, &known->items[i]) && !count++)
			shortest = &known->items[i];
	}
	if (shortest && job->traced) {
		/* A trace follows QREAD closely, so it must have come near the end. */
		const struct network_stream *stream = &shortest->network->streams[shortest->stream];

		count = network_op_at(stream, job->length) + 2 + stream->num_ops / 10 >=
			stream->num_ops;
	}

	if (count == 1)
		return identify_by_order(tracks, process,
					 find_equals(&tracks->processes->known, shortest->length),
					 0, job);
	if (!shortest)
		job->track = find_by_reach(tracks, process, job->length);
	return 0;
}

/* Whether this job is the first run of a stream, which may lie where a freed one did. */
static bool follows_first_use(struct process *process, const struct job *job)
{
	bool follows = false;

	for (; process->past_uses < process->num_uses; process->past_uses++) {
		const struct stream_use *use = &process->uses[process->past_uses];

		if (use->time_ns > job->submit_ns)
			break;
		follows |= !use->paired;
	}
	return follows;
}

static int identify(struct tracks *tracks, struct process *process, struct job *job)
{
	struct equals equals;
	struct key *key = NULL;
	int ret;

	if (job->address && process->pid != SHARED_PID) {
		bool is_new = !job->stream_id && follows_first_use(process, job);

		/* Other commands may be put at the same address. */
		key = find_key(tracks, process->pid, job->address ^ job->stream_id, job->length);
		job->track = is_new ? NULL : key->track;
		if (job->track)
			return 0;
	}

	ret = processes_relate(tracks->processes, process);
	if (ret)
		return ret;
	equals = find_equals(&tracks->processes->known, job->length);
	if (key && key->track && !find_unpaired_use(process, equals)) {
		job->track = key->track;
		return 0;
	}
	if (key) {
		ret = identify_new_address(tracks, process, equals, job);
		fill_key(tracks, key, job->track);
		return ret;
	}
	if (job->flags & ETHOSU_MON_INFERENCE_UNSEPARATED && !job->stream_id &&
	    equals.first == equals.end)
		return identify_unfinished(tracks, process, job);
	return identify_by_order(tracks, process, equals, job->stream_id, job);
}

int tracks_identify(struct tracks *tracks, struct job *job)
{
	struct process *process = processes_find(tracks->processes, job->process.pid);
	int ret;

	process->overlaps |= job->submit_ns && job->submit_ns < process->last_end_ns;
	process->last_end_ns = job->end_ns;
	ret = identify(tracks, process, job);

	process->disorder -= !!process->disorder;
	process->lost_place = !job->interleaved && !(job->track && job->track->network);
	if (!job->track)
		return ret;
	job->track->jobs++;
	if (!(job->flags & ETHOSU_MON_INFERENCE_FAILED))
		job->track->shortest_ns = MIN(job->track->shortest_ns ?: UINT64_MAX,
					      job->end_ns - job->begin_ns);
	if (job->track->network) {
		process->network = job->track->network;
		process->next_stream = job->track->stream + 1;
	}
	return ret;
}

uint64_t tracks_usual_ns(const struct tracks *tracks, uint32_t pid)
{
	uint32_t key = processes_find(tracks->processes, pid)->pid;
	uint64_t ns = 0;

	for (size_t i = 0; i < tracks->summary.count; i++)
		if (!key || tracks->all[i]->pid == key)
			ns = MAX(ns, tracks->all[i]->shortest_ns);
	return ns;
}

/* A key is found only if no slot before it is empty, so those that follow a gap move up. */
static void forget_keys(struct tracks *tracks, uint32_t pid)
{
	size_t empty = 0;

	while (tracks->slots[empty].track)
		empty++;
	for (size_t i = 1; i < NUM_SLOTS; i++) {
		struct key *slot = &tracks->slots[(empty + i) % NUM_SLOTS], key = *slot;

		if (!key.track)
			continue;
		slot->track = NULL;
		tracks->num_keys--;
		if (key.pid != pid)
			fill_key(tracks, find_key(tracks, key.pid, key.address, key.length),
				 key.track);
	}
}

void tracks_forget_process(struct tracks *tracks, uint32_t pid)
{
	size_t kept = 0;

	forget_keys(tracks, pid);
	for (size_t i = 0; i < tracks->summary.count; i++) {
		struct track *track = tracks->all[i];

		if (track->pid == pid) {
			free_track(track);
			continue;
		}
		track->index = kept;
		tracks->all[kept++] = track;
	}
	tracks->summary.count = kept;
	tracks->summary.full = false;
}
