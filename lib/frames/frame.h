/* SPDX-License-Identifier: MIT */
/*
 * A job is one run of one command stream on the NPU. A frame is one run of a whole
 * model: its jobs, and the CPU's work before, between and after them. A section
 * holds the frames of one model in one process.
 */
#ifndef LIB_FRAMES_FRAME_H
#define LIB_FRAMES_FRAME_H

#include "distribution.h"
#include "model/network.h"
#include "recording/app_event.h"
#include "value.h"

#define MAX_SECTIONS 128
#define SLOWEST_FRAMES 10
/* With fewer frames, the 99th percentile is just the slowest. */
#define MIN_P99_FRAMES 100
#define NO_PLACE SIZE_MAX

struct process_name {
	uint32_t pid; /* 0 if it is not known */
	char comm[PROCESS_NAME_SIZE];
};

/* One command stream as one process runs it: the smallest thing that is ever averaged. */
struct track {
	size_t index; /* among all tracks */
	uint32_t pid;
	uint32_t length;
	uint64_t address; /* on the bus, or 0 if that is not known */
	uint64_t stream_id; /* of its commands, if its first job showed that; else 0 */
	const struct network *network; /* where its commands are, or NULL */
	size_t stream; /* in @network */
	bool confirmed; /* the process was seen to use these commands */
	bool guessed; /* other commands of the same length may be the ones that ran */
	uint64_t jobs; /* so far, with those of the warm-up */
	uint64_t shortest_ns; /* of those that did not fail, or 0 */

	struct section *section; /* NULL until that is known */
	size_t place; /* its stream in the section's network, or NO_PLACE */
	/* From whole frames. The first is the CPU's time since the job before, or the frame's start. */
	struct distribution cpu_before_ns, queued_ns, npu_ns;
};

/* NULL if they are not known. */
static inline const struct network_stream *commands_of(const struct track *track)
{
	return track->network ? &track->network->streams[track->stream] : NULL;
}

struct job {
	struct process_name process;
	uint32_t tid; /* or 0 */
	uint32_t flags; /* ETHOSU_MON_INFERENCE_* */
	uint32_t length; /* of its stream, or 0 if that is not known */
	uint64_t address; /* of its stream, likewise */
	uint64_t stream_id; /* likewise */
	uint64_t submit_ns; /* or 0 */
	uint64_t wake_ns; /* a part of the time from @submit_ns to @begin_ns */
	uint64_t begin_ns, end_ns;
	uint64_t active_cycles; /* its exact npu_active, or 0 */
	uint64_t clock_hz; /* when it began, or 0 */
	bool clock_at_most; /* the true rate may be lower */
	bool sees_waking; /* @wake_ns is known */
	bool held_awake; /* the NPU could not be left to sleep, so the job may seem too fast */
	bool traced; /* its samples follow every change of QREAD */

	struct track *track; /* NULL if its stream cannot be told */
	bool left_out; /* it is of the warm-up, or not of the process that was asked for */
	bool interleaved; /* unnamed processes seem to be running its model in turns */
	struct process_name behind; /* the other process that it waited for longest */
	const struct network *behind_model; /* what that ran, or NULL */
	uint64_t behind_ns;
};

/* A frame's latency is the sum of the five after it, and FRAME_CPU that of the three after that. */
enum frame_time {
	FRAME_LATENCY,
	FRAME_NPU, /* npu_active as time; without that, from each job's begin to its end */
	FRAME_QUEUED,
	FRAME_DRIVER, /* the rest of its jobs: starting the NPU, and taking its interrupt */
	FRAME_WAKE,
	FRAME_CPU,
	FRAME_CPU_BEFORE,
	FRAME_CPU_BETWEEN,
	FRAME_CPU_AFTER,
	FRAME_DELEGATE, /* the part of FRAME_CPU that is inside the steps of the NPU's delegate */
	NUM_FRAME_TIMES
};

/* One run of a step of the runtime, or of a stage of the application. */
struct timed_part {
	char stage[APP_NAME_SIZE]; /* "" for a step */
	uint32_t step;
	bool on_npu;
	uint64_t end_ns, ns;
};

struct frame {
	const struct section *section;
	uint64_t number; /* in its section, from 0 */
	struct process_name process;
	uint64_t start_ns, end_ns;
	uint64_t times_ns[NUM_FRAME_TIMES];
	struct process_name behind; /* its pid is 0 if the frame waited for no other process */
	const struct network *behind_model;
	size_t num_jobs, num_parts;
	/* Valid during the callback only. */
	const struct job *jobs;
	const struct timed_part *parts;
};

/* Where a section's frames start and end, from best to worst. Only the first two are real edges. */
enum frame_source {
	FRAMES_FROM_MARKS, /* the application marks them */
	FRAMES_FROM_RUNTIME,
	FRAMES_FROM_MODEL, /* from the first of the model's jobs to the last */
	FRAMES_FROM_JOBS, /* with no model, each stream is a section, and each job a frame */
};

enum workload {
	WORKLOAD_APPLICATION,
	WORKLOAD_PROFILER, /* it runs no CPU operator, and its pauses are no part of a frame */
	WORKLOAD_LOG, /* only the NPU's cycles are known */
};

/* A part of its work that the application has named, such as "resize". */
struct stage {
	char name[APP_NAME_SIZE];
	struct distribution ns;
};

/* The runtime runs a model in steps. A step has one operator, unless a delegate has joined several. */
struct planned_operator {
	uint32_t step;
	uint32_t index; /* in the model's file */
};

struct step {
	bool on_npu;
	const struct planned_operator *operators;
	size_t num_operators;
	struct distribution ns;
};

struct section {
	size_t index; /* its place in the list, which is in the order in which they were found */
	uint64_t serial; /* no other section ever has the same */
	struct process_name process;
	bool shared; /* by the processes that came after the limit; the pid is 0 */
	char mark[APP_NAME_SIZE]; /* what the application calls its marked frames, or "" */
	const struct network *model; /* or NULL */
	const struct network *origin; /* the model as it was given, of which @model may be a copy */
	const struct network *network; /* the commands of its jobs, or NULL; often the model */
	enum frame_source source;
	enum workload workload;
	struct track **tracks; /* in the order in which they run */
	size_t num_tracks;
	size_t jobs_per_frame; /* the most that a frame had */
	/*
	 * Nothing shows which stream is the model's first, so a frame is any run of each, without
	 * the pauses between them. If it is not even clear which belong together, none is whole.
	 */
	bool has_no_first, is_unclear;
	uint64_t deadline_ns; /* or 0 */
	struct step *steps; /* in the order in which they run */
	size_t num_steps;
	struct stage *stages;
	size_t num_stages;

	/* The rest, from @frames on, starts again with each period. Only whole frames are in the times. */
	uint64_t frames;
	uint64_t partial_frames; /* a job of theirs was lost or not seen */
	uint64_t failed_frames;
	uint64_t suspended_frames; /* the system slept during them */
	uint64_t warmup_frames;
	uint64_t missed_deadlines; /* known to: see section_missed_deadlines() */
	bool has_unseen_frames; /* the edges of some were lost */
	uint64_t jobs; /* in any of its frames after the warm-up, with the next two */
	uint64_t failed_jobs;
	uint64_t stray_jobs; /* their stream is not known, or not this model's */
	uint64_t overlong_jobs; /* at the clock rate given, their cycles outlast them */
	uint64_t first_start_ns, last_start_ns, last_end_ns;
	bool approximate; /* its jobs were found by polling */
	bool has_queue_times, has_wake_times, has_step_times;
	bool held_awake, clock_at_most; /* as of any of its jobs */
	bool npu_from_edges; /* some job had no exact npu_active, or no clock rate */
	struct distribution times_ns[NUM_FRAME_TIMES];
	uint64_t first_times_ns[NUM_FRAME_TIMES]; /* of the first frame */
	struct distribution npu_cycles; /* of the frames whose jobs all had an exact npu_active */
	struct distribution period_ns; /* from the start of one frame to that of the next */
	uint64_t longest_period_start_ns;
	struct frame slowest[SLOWEST_FRAMES]; /* worst first, with no @jobs or @parts */
	size_t num_slowest;
};

static inline bool section_has_edges(const struct section *section)
{
	return section->source <= FRAMES_FROM_RUNTIME;
}

/* Whether the time between two of a frame's jobs is a part of the frame. */
static inline bool section_counts_pauses(const struct section *section)
{
	return section->workload != WORKLOAD_PROFILER &&
	       (!section->has_no_first || section_has_edges(section));
}

/* The other process that its slowest frames waited for, or NULL. */
static inline const struct process_name *section_rival(const struct section *section)
{
	for (size_t i = 0; i < section->num_slowest; i++)
		if (section->slowest[i].behind.pid)
			return &section->slowest[i].behind;
	return NULL;
}

/* Something of it was counted in this period. */
static inline bool section_has_run(const struct section *section)
{
	return section->frames || section->partial_frames || section->failed_frames ||
	       section->suspended_frames || section->warmup_frames;
}

/* @model is one that was given to the analysis, or NULL. */
static inline bool section_is_of(const struct section *section, const struct network *model)
{
	return model && section->origin == model;
}

/* The model's file name, else the name of the application's marks, or NULL. */
const char *section_name(const struct section *section);
/* False where a time cannot be seen, such as the CPU's before the first job without edges. */
bool section_knows(const struct section *section, enum frame_time time);
/* Why its frames may really take longer than was measured, as the id of a note, or NULL. */
const char *section_latency_is_bound(const struct section *section);
/*
 * Its jobs could be of several models that the NPU shows alike, and their times
 * say that they are. Such a section has no mean, no median and no layers.
 */
bool section_is_mixed(const struct section *section);

/* In units of @unit_ns. Figures that are not known are NAN. */
struct summary section_summarize(const struct section *section, enum frame_time time,
				 double unit_ns);
/* Gives @ns, which is a figure of this time in this section, its quality. */
struct value section_value(const struct section *section, enum frame_time time, double ns);
struct value section_median(const struct section *section, enum frame_time time);
struct value section_p99(const struct section *section, enum frame_time time);
/*
 * Exact only if every frame is known to have met or missed the deadline. Otherwise it
 * is a lower bound, or unknown in place of 0. It is unknown with no deadline, too.
 */
struct value section_missed_deadlines(const struct section *section);

/* The share of all its frames' latency that went to @time, or NAN. */
double section_share(const struct section *section, enum frame_time time);
/* The same without the first of several frames, in which a runtime may still be setting up. */
double section_steady_share(const struct section *section, enum frame_time time);
/* That of the model's own CPU operators. A marked frame also holds the application's other work. */
double section_operators_share(const struct section *section);
/* The median time of the CPU after this many of the network's streams, or NAN. */
double section_cpu_run_ns(const struct section *section, size_t jobs_before);
/* The CPU operator that has this index in the model's file, or NULL. */
const struct cpu_operator *section_find_operator(const struct section *section, uint32_t index);
/* Its median time. That is unknown if it shares a step with other operators. */
struct value section_operator_ns(const struct section *section, const struct cpu_operator *op);
/* How often a frame runs one of the section's tracks, on average. */
double section_runs_per_frame(const struct section *section, const struct track *track);
/* Frames a second from its first frame to its last, or NAN. */
double section_frame_rate(const struct section *section);

/* It took over 1% longer than its section's median. */
bool frame_is_late(const struct frame *frame);
/* How many of its @max slowest frames are late. A mixed section has none. */
size_t section_count_late(const struct section *section, size_t max);
/* The part, from FRAME_NPU to FRAME_CPU, in which a frame most exceeds its section's median. */
enum frame_time frame_main_delay(const struct frame *frame);
/* Divides the range of latencies among at most @max bars, and returns their number. */
size_t section_histogram(const struct section *section, struct histogram_bar *bars, size_t max);

#endif /* LIB_FRAMES_FRAME_H */
