/* SPDX-License-Identifier: MIT */
/*
 * Owns the sections. It is the one place that decides which model a stream belongs to.
 *
 * Calls that return an int give 0 or -ENOMEM.
 */
#ifndef LIB_FRAMES_SECTIONS_H
#define LIB_FRAMES_SECTIONS_H

#include "frames.h"
#include "open_frame.h"
#include "processes.h"

/* How many frames of one model may be under way together, where no edges are seen. */
#define MAX_FRAMES_IN_FLIGHT 16
#define MAX_EARLY_FAILURES 16

/* A section, with what only the analysis needs. */
struct section_state {
	struct section section; /* first, as others are given only this */
	uint32_t process_key;
	bool is_compiled; /* its tracks are the streams of a compiled model */
	bool has_runner; /* frames with edges go to it, so it is never joined to another */
	bool is_inside_marks; /* its frames are a part of those of another section */
	struct network own;
	struct planned_operator *plan;
	size_t plan_length;

	uint64_t closed; /* frames of any kind, in all periods */
	uint64_t numbered; /* those that were whole and after the warm-up */
	uint64_t previous_start_ns; /* of the latest frame, or 0 if some may be missing since */
	uint64_t last_active_ns;

	/* Without edges: its frames that are under way, oldest first. */
	struct open_frame open[MAX_FRAMES_IN_FLIGHT];
	size_t num_open;
	bool overlaps; /* frames were seen to be under way together */
};

/* Set the first group, and what the totals say of the options. */
struct sections {
	struct frame_options options;
	const char *product;
	enum workload workload;
	bool mesa_compiles; /* the runtime gives plain models to Mesa, not to Vela */

	struct processes processes;
	struct frame_totals totals;
	uint64_t next_serial;
	uint64_t sleep_start_ns, sleep_end_ns; /* of the system's latest suspend */
	bool lost_events; /* in this period, so a new section may have had earlier frames */
	/* Jobs that failed before their stream had ever run, and so wait for their section. */
	struct job early_failures[MAX_EARLY_FAILURES];
	size_t num_early_failures;
	uint64_t unplaced_misses; /* frames that failed or hung, and are of no known section */
};

static inline struct section_state *state_of(struct section *section)
{
	return (struct section_state *)section;
}

static inline struct section_state *state_at(const struct sections *sections, size_t index)
{
	return state_of(sections->totals.sections[index]);
}

/* Leaves *@result NULL at the limit. */
int sections_add(struct sections *sections, const struct process_name *process,
		 enum frame_source source, struct section_state **result);
/* Gives the job's track its section, if it is a stream of a compiled model. */
int sections_place_compiled(struct sections *sections, const struct job *job);
/* Gives any other track one, for a job that is in no frame with edges. */
int sections_place_alone(struct sections *sections, const struct job *job);
/* The section of the first of the frame's jobs whose model is known, or NULL. */
struct section_state *sections_find_by_jobs(const struct open_frame *frame);
/* The frame's other tracks join the section, since its edges show that they belong together. */
int sections_adopt(struct sections *sections, struct section_state *state,
		   const struct open_frame *frame);
/* The section of a job that failed or hung, whose stream the NPU does not show. Or NULL. */
struct section_state *sections_find_by_evidence(struct sections *sections, const struct job *job);
/* The process's section that was active last, or NULL. */
struct section_state *sections_find_latest(struct sections *sections, uint32_t pid);

/* Brings the names and deadlines up to date with what has been learnt. */
void sections_rename(struct sections *sections);
/* Moves the figures of marked frames to a section of their own, which has no model. */
int sections_split_marks(struct sections *sections, struct section_state *state,
			 struct section_state **marks);

void sections_forget_process(struct sections *sections, uint32_t pid);
void sections_restart(struct sections *sections);
void sections_free(struct sections *sections);

#endif /* LIB_FRAMES_SECTIONS_H */
