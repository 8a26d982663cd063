/* SPDX-License-Identifier: MIT */
/*
 * A runner is what gives the edges of frames: one interpreter of the runtime, or the
 * application's marks of one name. This finds the section that each one's frames go to.
 *
 * Calls that return an int give 0 or -ENOMEM.
 */
#ifndef LIB_FRAMES_RUNNERS_H
#define LIB_FRAMES_RUNNERS_H

#include "steps.h"

#define MAX_RUNNERS 256

struct runner {
	uint32_t pid; /* 0 if this place is free */
	bool is_mark;
	uint64_t interpreter;
	char name[APP_NAME_SIZE];
	uint64_t last_used;

	struct section_state *state; /* of its earlier frames, or NULL */
	bool has_own_section; /* a mark whose frames are not those of one model */
	struct plan plan;
};

/* It starts as zeroes. */
struct runners {
	struct runner items[MAX_RUNNERS];
	size_t count;
	uint64_t uses;
};

/* Adds it if it is new. At the limit it takes the place of the one that has been idle longest. */
struct runner *runners_find(struct runners *runners, const struct app_event *event);
void runners_forget_process(struct runners *runners, uint32_t pid);
void runners_free(struct runners *runners);

/* The section that the runner's frame would go to now, or NULL if it needs a new one. */
struct section_state *runner_guess_section(const struct runner *runner,
					   const struct open_frame *frame);
/* With @is_in_mark it is not counted, as the marked frame around it stands for it. */
int runner_end_frame(struct sections *sections, struct runner *runner, struct open_frame *frame,
		     bool is_in_mark);
int runner_end_mark(struct sections *sections, struct runner *runner, struct open_frame *frame);

#endif /* LIB_FRAMES_RUNNERS_H */
