/* SPDX-License-Identifier: MIT */
/* The times of a section's operators and of the application's stages. An int is 0 or -ENOMEM. */
#ifndef LIB_FRAMES_STEPS_H
#define LIB_FRAMES_STEPS_H

#include "sections.h"

#define MAX_PLANNED_OPERATORS 16384

/* What one interpreter has said of its steps. It starts as zeroes. */
struct plan {
	struct planned_operator *operators;
	bool *on_npu; /* for each of those */
	size_t length;
};

/* Takes an APP_PLAN_START, APP_PLAN_CPU or APP_PLAN_NPU. */
int plan_add(struct plan *plan, const struct app_event *event);
bool plan_has_npu_step(const struct plan *plan, uint32_t step);
void plan_free(struct plan *plan);

/* Adds the steps of a frame that ran by @plan. The times of any other plan are dropped. */
int steps_add_frame(struct section_state *state, const struct plan *plan,
		    const struct open_frame *frame);
/* Another version of Mesa may take an operator and make no command of it. The plan shows that. */
void steps_correct_cpu_operators(struct section_state *state);
void steps_free(struct section_state *state);

int stages_add(struct section *section, const char *name, uint64_t ns);

#endif /* LIB_FRAMES_STEPS_H */
