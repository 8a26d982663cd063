/* SPDX-License-Identifier: MIT */
/*
 * What is known of each process: the models that it opened, the streams that it was
 * seen to submit, and so which commands its jobs may be of.
 *
 * Calls that return an int give 0 or -ENOMEM.
 */
#ifndef LIB_FRAMES_PROCESSES_H
#define LIB_FRAMES_PROCESSES_H

#include "frame.h"
#include "known_streams.h"

#define MAX_PROCESSES 64
/* In place of the pid of every process after the limit. */
#define SHARED_PID UINT32_MAX

struct stream_use {
	uint64_t id;
	uint64_t time_ns;
	uint32_t pid;
	bool paired; /* with an address */
};

/* What a process has to do with a known stream. */
struct relation {
	bool may_run;
	/* Of an original only: some model has its commands, and one that the process opened has. */
	bool in_model, in_own_model;
	uint32_t user; /* who was seen to submit it: a pid, 0, or SHARED_PID for several */
	struct track *track;
};

struct process {
	uint32_t pid;
	char comm[PROCESS_NAME_SIZE];
	struct stream_use *uses; /* in order of time */
	uint32_t *uses_by_id; /* positions in @uses, in order of id and then of time */
	size_t num_uses, past_uses;
	size_t *models;
	size_t num_models;
	bool has_compiled_model;

	struct relation *relations; /* by serial number */
	size_t num_relations;
	uint64_t related_at; /* the knowledge that those reflect */
	bool has_unique_length;

	const struct network *network; /* of its latest job */
	size_t next_stream;
	uint64_t last_end_ns;
	bool overlaps; /* it has had several jobs in flight, so their order says little */
	bool anchored; /* it has run a stream that is certain */
	bool lost_place; /* its latest job had no known stream, and may have been any */
	size_t disorder; /* for how many more jobs the order is not to be trusted */
};

struct model_entry {
	const struct network *network;
	bool has_users;
	bool is_given; /* by the options, and not by the records */
	bool is_replaced; /* by the same model from the records, which has its layers */
};

struct processes {
	struct known_streams known;
	struct model_entry *models;
	size_t num_models;
	size_t *numbered; /* for each model of the records, its place in @models */
	size_t num_numbered;
	size_t num_captured;
	bool saw_start; /* no process was in the middle of a frame at first */
	uint64_t knowledge; /* rises whenever something is learnt */

	/* The first is for jobs with no pid, and knows of all uses. The second is the shared one. */
	struct process items[2 + MAX_PROCESSES];
	size_t count;
	struct process *latest;
	bool full;
};

void processes_init(struct processes *processes, bool saw_start);
void processes_free(struct processes *processes);

/* Before any of the records: a model that takes the place of the same one in them. */
int processes_give_model(struct processes *processes, const struct network *model);
int processes_add_model(struct processes *processes, const struct network *model);
int processes_set_captured(struct processes *processes, const struct network *captured);
/* Takes an APP_STREAM_USE or an APP_MODEL_USE. */
int processes_add_use(struct processes *processes, const struct app_event *use);
/* A job was lost, or failed. */
void processes_add_loss(struct processes *processes);
/* Fills in the name of the job's process, and tells a stream_id() from an address. */
void processes_name_job(struct processes *processes, struct job *job);
void processes_forget(struct processes *processes, uint32_t pid);
/* The models that were given, or that no process opened. *@list is one to be freed, or NULL. */
int processes_list_named(const struct processes *processes, bool first_is_named,
			 const struct network ***list, size_t *count);

/* Adds it if it is new. After the limit, it is the shared one. */
struct process *processes_find(struct processes *processes, uint32_t pid);
/* False if the process's streams are known, and none has this length. */
bool processes_may_run(struct processes *processes, uint32_t pid, uint32_t length);
/* Brings the process's @relations up to date. */
int processes_relate(struct processes *processes, struct process *process);

/* The process's earliest use of these commands that has no address yet, or NULL. */
struct stream_use *process_find_unpaired_use(const struct process *process, uint64_t id);
/* It has opened the model, or nothing says that any process has. */
bool process_may_run_model(const struct processes *processes, const struct process *process,
			   size_t model);
bool process_uses_model(const struct process *process, size_t model);

static inline bool is_one_process(const struct process *process)
{
	return process->pid && process->pid != SHARED_PID;
}

static inline bool may_run(const struct process *process, const struct known_stream *stream)
{
	return process->relations[stream->serial].may_run;
}

#endif /* LIB_FRAMES_PROCESSES_H */
