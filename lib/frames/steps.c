// SPDX-License-Identifier: MIT
#include "steps.h"

#include <errno.h>

#include "array.h"

#define MAX_STAGES 32
#define STAGE_BINS 512

void plan_free(struct plan *plan)
{
	free(plan->operators);
	free(plan->on_npu);
	*plan = (struct plan){ 0 };
}

int plan_add(struct plan *plan, const struct app_event *event)
{
	size_t length = plan->length;

	if (event->type == APP_PLAN_START) {
		plan_free(plan);
		return 0;
	}
	if (length == MAX_PLANNED_OPERATORS || event->step >= MAX_PLANNED_OPERATORS ||
	    (length && event->step < plan->operators[length - 1].step))
		return 0;
	if (!array_make_room(plan->operators, length) || !array_make_room(plan->on_npu, length))
		return -ENOMEM;
	plan->operators[length] = (struct planned_operator){ event->step, event->op };
	plan->on_npu[plan->length++] = event->type == APP_PLAN_NPU;
	return 0;
}

bool plan_has_npu_step(const struct plan *plan, uint32_t step)
{
	/* A step has at least one operator, so none of this one comes earlier. */
	for (size_t i = step; i < plan->length && plan->operators[i].step <= step; i++)
		if (plan->operators[i].step == step)
			return plan->on_npu[i];
	return false;
}

void steps_free(struct section_state *state)
{
	struct section *section = &state->section;

	for (size_t i = 0; i < section->num_steps; i++)
		distribution_clear(&section->steps[i].ns);
	free(section->steps);
	free(state->plan);
	section->steps = NULL;
	section->num_steps = 0;
	state->plan = NULL;
	state->plan_length = 0;
}

static const struct step *find_step(const struct section *section, uint32_t index)
{
	for (const struct step *step = section->steps;
	     step != array_end(section->steps, section->num_steps); step++)
		for (size_t i = 0; i < step->num_operators && !step->on_npu; i++)
			if (step->operators[i].index == index)
				return step;
	return NULL;
}

/* The plan may be of another subgraph. A plain model has all its operators among the CPU's. */
static bool plan_fits_model(const struct section *section)
{
	size_t all = 0, on_cpu = 0;

	for (size_t i = 0; i < section->num_steps; i++) {
		all += section->steps[i].num_operators;
		on_cpu += section->steps[i].on_npu ? 0 : section->steps[i].num_operators;
	}
	return section->origin &&
	       section->origin->facts.num_cpu_operators ==
		       (section->origin->facts.kind == MODEL_PLAIN ? all : on_cpu);
}

void steps_correct_cpu_operators(struct section_state *state)
{
	struct model_facts *facts = &state->own.facts;
	size_t kept = 0, delegated = 0;

	for (size_t i = 0; i < state->section.num_steps; i++)
		delegated += state->section.steps[i].on_npu;
	/* A step with no job of its own may be that of another delegate, which uses the CPU. */
	if (!delegated || delegated != state->own.num_streams || !plan_fits_model(&state->section))
		return;
	for (size_t i = 0; i < facts->num_cpu_operators; i++) {
		if (find_step(&state->section, facts->cpu_operators[i].number - 1))
			facts->cpu_operators[kept++] = facts->cpu_operators[i];
		else
			cpu_operator_free(&facts->cpu_operators[i]);
	}
	facts->num_cpu_operators = kept;
	state->own.num_cpu_operators = kept;
}

static int take_plan(struct section_state *state, const struct plan *plan)
{
	size_t num_steps = plan->operators[plan->length - 1].step + 1;
	struct section *section = &state->section;

	steps_free(state);
	state->plan = array_new(plan->length, sizeof(*state->plan));
	section->steps = array_new(num_steps, sizeof(*section->steps));
	if (!state->plan || !section->steps)
		return -ENOMEM;
	memcpy(state->plan, plan->operators, plan->length * sizeof(*state->plan));
	state->plan_length = plan->length;
	section->num_steps = num_steps;

	for (size_t i = 0; i < plan->length; i++) {
		struct step *step = &section->steps[state->plan[i].step];

		if (!step->num_operators++)
			step->operators = &state->plan[i];
		step->on_npu = plan->on_npu[i];
	}
	steps_correct_cpu_operators(state);
	return 0;
}

int steps_add_frame(struct section_state *state, const struct plan *plan,
		    const struct open_frame *frame)
{
	struct section *section = &state->section;

	if (!plan->length)
		return 0;
	if ((plan->length != state->plan_length ||
	     memcmp(plan->operators, state->plan, plan->length * sizeof(*state->plan)) != 0) &&
	    take_plan(state, plan))
		return -ENOMEM;

	for (size_t i = 0; i < frame->num_parts; i++) {
		const struct timed_part *part = &frame->parts[i];

		if (part->step < section->num_steps &&
		    distribution_add(&section->steps[part->step].ns, part->ns, MIN_BINS))
			return -ENOMEM;
	}
	return 0;
}

int stages_add(struct section *section, const char *name, uint64_t ns)
{
	size_t i = 0;

	while (i < section->num_stages && strcmp(section->stages[i].name, name) != 0)
		i++;
	if (i == MAX_STAGES)
		return 0;
	if (i == section->num_stages) {
		if (!array_make_room(section->stages, i))
			return -ENOMEM;
		section->stages[section->num_stages++] = (struct stage){ 0 };
		snprintf(section->stages[i].name, APP_NAME_SIZE, "%s", name);
	}
	return distribution_add(&section->stages[i].ns, ns, STAGE_BINS);
}

const struct cpu_operator *section_find_operator(const struct section *section, uint32_t index)
{
	const struct model_facts *facts = plan_fits_model(section) ? &section->origin->facts : NULL;

	for (size_t i = 0; facts && i < facts->num_cpu_operators; i++)
		if (facts->cpu_operators[i].number == index + 1)
			return &facts->cpu_operators[i];
	return NULL;
}

struct value section_operator_ns(const struct section *section, const struct cpu_operator *op)
{
	const struct step *step = find_step(section, op->number - 1);

	if (!step || step->num_operators != 1 || !plan_fits_model(section))
		return value_unknown(UNIT_NS, NULL);
	return value_exact(UNIT_NS, distribution_summarize(&step->ns, 1).median);
}
