// SPDX-License-Identifier: MIT
#include "processes.h"

#include <errno.h>

#include "array.h"
#include "models.h"

#define MAX_USES NETWORK_MAX_STREAMS

void processes_init(struct processes *processes, bool saw_start)
{
	*processes = (struct processes){ .items[1].pid = SHARED_PID,
					 .count = 2,
					 .saw_start = saw_start };
	processes->latest = processes->items;
}

static void free_process(struct process *process)
{
	free(process->uses);
	free(process->uses_by_id);
	free(process->models);
	free(process->relations);
}

void processes_free(struct processes *processes)
{
	for (size_t i = 0; i < processes->count; i++)
		free_process(&processes->items[i]);
	known_streams_free(&processes->known);
	free(processes->models);
	free(processes->numbered);
}

void processes_forget(struct processes *processes, uint32_t pid)
{
	struct process *process = processes_find(processes, pid);

	free_process(process);
	*process = processes->items[--processes->count];
	processes->items[processes->count] = (struct process){ 0 };
	processes->latest = processes->items;
	processes->full = false;
}

struct process *processes_find(struct processes *processes, uint32_t pid)
{
	struct process *process = processes->items;

	if (processes->latest->pid == pid)
		return processes->latest;
	while (process != array_end(processes->items, processes->count) && process->pid != pid)
		process++;

	if (process == processes->items + ARRAY_SIZE(processes->items)) {
		processes->full = true;
		return &processes->items[1];
	}
	if (process == processes->items + processes->count)
		processes->items[processes->count++].pid = pid;
	processes->latest = process;
	return process;
}

static int add_entry(struct processes *processes, const struct network *model, bool is_given)
{
	if (!array_make_room(processes->models, processes->num_models))
		return -ENOMEM;
	processes->models[processes->num_models] = (struct model_entry){ .network = model,
									 .is_given = is_given };
	processes->knowledge++;
	return known_streams_add(&processes->known, model, 0, processes->num_models++);
}

/* Its place among the models, or their number if the same model was not given. */
static size_t find_given(const struct processes *processes, const struct network *model)
{
	size_t i = 0;

	for (; i < processes->num_models; i++)
		if (processes->models[i].is_given && !processes->models[i].is_replaced &&
		    is_same_model(processes->models[i].network, model))
			break;
	return i;
}

int processes_give_model(struct processes *processes, const struct network *model)
{
	return find_given(processes, model) < processes->num_models ?
		       0 :
		       add_entry(processes, model, true);
}

int processes_add_model(struct processes *processes, const struct network *model)
{
	size_t place = find_given(processes, model);
	bool is_given = place < processes->num_models;

	if (!array_make_room(processes->numbered, processes->num_numbered))
		return -ENOMEM;
	if (is_given && model->named && !processes->models[place].network->named) {
		processes->models[place].is_replaced = true;
		place = processes->num_models;
	}
	processes->numbered[processes->num_numbered++] = place;
	return place < processes->num_models ? 0 : add_entry(processes, model, is_given);
}

int processes_list_named(const struct processes *processes, bool first_is_named,
			 const struct network ***list, size_t *count)
{
	bool any_given = processes->num_models && processes->models[0].is_given;

	free(*list);
	*count = 0;
	*list = array_new(processes->num_models, sizeof(void *));
	if (!*list)
		return -ENOMEM;
	for (size_t i = 0; i < processes->num_models; i++) {
		const struct model_entry *entry = &processes->models[i];
		bool is_named = any_given ? entry->is_given && !entry->is_replaced :
					    !entry->has_users || (!i && first_is_named);

		if (is_named && entry->network->model_name)
			(*list)[(*count)++] = entry->network;
	}
	return 0;
}

void processes_name_job(struct processes *processes, struct job *job)
{
	struct process *process = processes_find(processes, job->process.pid);

	if (is_one_process(process) && *job->process.comm)
		memcpy(process->comm, job->process.comm, sizeof(process->comm));
	else if (is_one_process(process))
		memcpy(job->process.comm, process->comm, sizeof(process->comm));

	/* Where the jobs are seen from inside the application, the hash stands for the address. */
	if (job->address && known_streams_length(&processes->known, job->address)) {
		job->stream_id = job->address;
		job->address = 0;
	}
}

int processes_set_captured(struct processes *processes, const struct network *captured)
{
	size_t first = processes->num_captured;

	processes->num_captured = captured->num_streams;
	processes->knowledge++;
	return known_streams_add(&processes->known, captured, first, NO_MODEL);
}

/* The first place in @uses_by_id whose id is not below @id. */
static size_t find_rank(const struct process *process, uint64_t id)
{
	size_t low = 0, high = process->num_uses;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (process->uses[process->uses_by_id[middle]].id < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* NULL unless the use at this place in @uses_by_id is of @id. */
static struct stream_use *use_at(const struct process *process, size_t rank, uint64_t id)
{
	if (rank == process->num_uses || process->uses[process->uses_by_id[rank]].id != id)
		return NULL;
	return &process->uses[process->uses_by_id[rank]];
}

static struct stream_use *find_use(const struct process *process, uint64_t id)
{
	return use_at(process, find_rank(process, id), id);
}

struct stream_use *process_find_unpaired_use(const struct process *process, uint64_t id)
{
	size_t rank = find_rank(process, id);
	struct stream_use *use = use_at(process, rank, id);

	while (use && use->paired)
		use = use_at(process, ++rank, id);
	return use;
}

static int append_use(struct process *process, const struct app_event *event)
{
	size_t count = process->num_uses, rank = find_rank(process, event->id);

	if (!array_make_room(process->uses, count) || !array_make_room(process->uses_by_id, count))
		return -ENOMEM;
	while (use_at(process, rank, event->id))
		rank++;
	memmove(&process->uses_by_id[rank + 1], &process->uses_by_id[rank],
		(count - rank) * sizeof(*process->uses_by_id));
	process->uses_by_id[rank] = count;
	process->uses[count] = (struct stream_use){ event->id, event->time_ns, event->pid, false };
	process->num_uses++;
	return 0;
}

bool process_uses_model(const struct process *process, size_t model)
{
	for (size_t i = 0; i < process->num_models; i++)
		if (process->models[i] == model)
			return true;
	return false;
}

static int add_stream_use(struct processes *processes, struct process *process,
			  const struct app_event *event)
{
	struct stream_use *earlier = find_use(process, event->id);

	if (earlier && !is_one_process(process)) {
		if (earlier->pid != event->pid && earlier->pid != SHARED_PID) {
			earlier->pid = SHARED_PID;
			processes->knowledge++;
		}
		return 0;
	}
	if (process->num_uses == MAX_USES)
		return 0;
	processes->knowledge += !earlier;
	return append_use(process, event);
}

static int add_model_use(struct processes *processes, struct process *process, uint64_t number)
{
	size_t model = number < processes->num_numbered ? processes->numbered[number] : NO_MODEL;

	if (model >= processes->num_models || process_uses_model(process, model))
		return 0;
	if (!array_make_room(process->models, process->num_models))
		return -ENOMEM;
	process->models[process->num_models++] = model;
	process->has_compiled_model |= processes->models[model].network->num_streams != 0;
	processes->models[model].has_users = true;
	processes->knowledge++;
	return 0;
}

int processes_add_use(struct processes *processes, const struct app_event *use)
{
	struct process *const told[] = { processes->items, processes_find(processes, use->pid) };

	for (size_t i = 0; i < ARRAY_SIZE(told); i++) {
		int ret = use->type == APP_STREAM_USE ? add_stream_use(processes, told[i], use) :
							add_model_use(processes, told[i], use->id);

		if (ret)
			return ret;
	}
	return 0;
}

bool process_may_run_model(const struct processes *processes, const struct process *process,
			   size_t model)
{
	const struct model_entry *entry = &processes->models[model];

	return entry->network->model_name && !entry->is_replaced &&
	       (!entry->has_users || process_uses_model(process, model));
}

static void mark_models(const struct known_streams *known, struct process *process)
{
	for (size_t i = 0; i < known->count; i++) {
		const struct known_stream *stream = &known->items[i];
		struct relation *original = &process->relations[stream->original];

		if (stream->model == NO_MODEL)
			continue;
		original->in_model = true;
		original->in_own_model |= process_uses_model(process, stream->model);
	}
}

/* @was_used says whether the process was seen to submit the stream. */
static bool decide_may_run(const struct processes *processes, const struct process *process,
			   const struct known_stream *stream, bool was_used)
{
	const struct relation *original = &process->relations[stream->original];

	if ((process->num_uses && !was_used) ||
	    (stream->model != NO_MODEL && processes->models[stream->model].is_replaced))
		return false;
	if (stream->model != NO_MODEL && process_uses_model(process, stream->model))
		return true;
	/* Version 1 of the recordings does not say who made a captured stream. */
	if (!was_used && find_use(processes->items, stream->id))
		return false;
	if (stream->model == NO_MODEL)
		return !original->in_model;
	if (was_used)
		return !original->in_own_model;
	return process_may_run_model(processes, process, stream->model) &&
	       !(is_one_process(process) && process->has_compiled_model);
}

int processes_relate(struct processes *processes, struct process *process)
{
	const struct known_streams *known = &processes->known;
	struct relation *relations;

	if (process->related_at == processes->knowledge)
		return 0;
	relations = reallocarray(process->relations, known->count + 1, sizeof(*relations));
	if (!relations)
		return -ENOMEM;
	memset(relations + process->num_relations, 0,
	       (known->count - process->num_relations) * sizeof(*relations));
	process->relations = relations;
	process->num_relations = known->count;
	process->related_at = processes->knowledge;
	process->has_unique_length = false;
	mark_models(known, process);

	for (size_t i = 0, candidates = 0; i < known->count; i++) {
		const struct known_stream *stream = &known->items[i];
		const struct stream_use *use = find_use(process, stream->id);

		relations[stream->serial].may_run = decide_may_run(processes, process, stream, use);
		relations[stream->serial].user = use ? use->pid : 0;
		candidates += relations[stream->serial].may_run;
		if (i + 1 == known->count || stream[1].length != stream->length) {
			process->has_unique_length |= candidates == 1;
			candidates = 0;
		}
	}
	return 0;
}

bool processes_may_run(struct processes *processes, uint32_t pid, uint32_t length)
{
	const struct process *process = processes_find(processes, pid);
	struct equals equals = find_equals(&processes->known, length);

	for (const struct known_stream *stream = equals.first; stream != equals.end; stream++)
		if (find_use(process, stream->id))
			return true;
	return !process->num_uses;
}

void processes_add_loss(struct processes *processes)
{
	for (size_t i = 0; i < processes->count; i++)
		processes->items[i].lost_place = true;
}
