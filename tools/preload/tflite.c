// SPDX-License-Identifier: MIT
/*
 * A delegate is shown the interpreter's plan: its nodes, in the order in which they run. We
 * look at it too, and stand in for the function that runs each node. A frame lasts from the
 * start of the first node to the end of the last.
 *
 * XNNPACK changes the plan later, and the runtime then prepares every node again. So we stand
 * in for that function too, and look again from there.
 */
#include "tflite.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "channel.h"
#include "stand_ins.h"

#define MAX_STEPS 100000

struct step {
	int index;
	struct tflite_node *node; /* only to compare with */
	bool on_npu;
	int *operators; /* of the model, in an allocation of its own */
	size_t operators_size;
};

/* An interpreter is used by one thread at a time, so this needs no lock. */
struct graph {
	struct graph *next;
	struct tflite_context *context;
	/* A context offers these only to a delegate, but they go on working. */
	__typeof__(((struct tflite_context *)0)->get_plan) get_plan;
	__typeof__(((struct tflite_context *)0)->get_node) get_node;

	struct step *steps;
	int num_steps;
	bool understood; /* we stand in for every step */
	int next_step; /* 0 outside a frame */
	uint32_t announced_in; /* the channel_epoch() in which the plan was sent, or 0 */
};

/* We do not learn of an interpreter's end, but a new one at its address takes its place. */
static _Atomic(struct graph *) graphs;
static __thread struct graph *last_graph;
/* The bodies of WHILE and IF are graphs too, which run inside a node. */
static __thread bool in_node;

static void give_up(enum shim_puzzle puzzle)
{
	static _Atomic bool said;

	if (!said)
		channel_send_puzzle(puzzle);
	said = true;
}

static struct graph *find_graph(const struct tflite_context *context)
{
	struct graph *graph = last_graph;

	if (graph && graph->context == context)
		return graph;
	for (graph = graphs; graph && graph->context != context;)
		graph = graph->next;
	last_graph = graph;
	return graph;
}

static void announce_plan(struct graph *graph)
{
	struct shim_message message = { .id = (uintptr_t)graph->context };

	graph->announced_in = channel_epoch();
	channel_put_event(APP_PLAN_START, message.id);
	for (int i = 0; i < graph->num_steps; i++) {
		const struct step *step = &graph->steps[i];

		message.type = step->on_npu ? APP_PLAN_NPU : APP_PLAN_CPU;
		message.step = i;
		message.size = step->operators_size;
		channel_put(message, step->operators);
	}
}

/* Returns whether this node is the next step of a frame. */
static bool begin_step(struct graph *graph, const struct tflite_node *node)
{
	int saved = errno;

	if (!graph->understood) {
		give_up(SHIM_PUZZLE_NODE);
	} else if (node == graph->steps[0].node) {
		if (graph->announced_in != channel_epoch())
			announce_plan(graph);
		channel_put_event(APP_FRAME_BEGIN, (uintptr_t)graph->context);
		graph->next_step = 0;
	} else if (graph->next_step && node != graph->steps[graph->next_step].node) {
		give_up(SHIM_PUZZLE_ORDER);
		channel_put_event(APP_EVENTS_LOST, 0);
		graph->next_step = 0;
	}
	errno = saved;
	return graph->understood && node == graph->steps[graph->next_step].node;
}

static void end_step(struct graph *graph, int status)
{
	uint64_t id = (uintptr_t)graph->context;
	int saved = errno;

	channel_put((struct shim_message){ .type = APP_STEP, .id = id, .step = graph->next_step },
		    NULL);
	if (status || ++graph->next_step == graph->num_steps) {
		channel_put_event(status ? APP_FRAME_FAILED : APP_FRAME_END, id);
		graph->next_step = 0;
	}
	errno = saved;
}

static int run_node(struct tflite_context *context, void *node, tflite_function real)
{
	struct graph *graph = in_node || !channel_config() ? NULL : find_graph(context);
	bool is_step;
	int status;

	if (!graph)
		return real(context, node);
	is_step = begin_step(graph, node);
	in_node = true;
	status = real(context, node);
	in_node = false;
	if (is_step)
		end_step(graph, status);
	return status;
}

static int prepare_node(struct tflite_context *context, void *node, tflite_function real);

static bool copy_operators(struct step *step, const struct tflite_partition *partition)
{
	step->on_npu = partition && is_stand_in(partition->delegate->prepare);
	step->operators_size = (partition ? partition->operators->size : 1) * sizeof(int);
	step->operators = malloc(step->operators_size);
	if (step->operators)
		memcpy(step->operators, partition ? partition->operators->items : &step->index,
		       step->operators_size);
	return step->operators;
}

static bool watch_node(struct graph *graph, struct step *step)
{
	struct tflite_registration *registration;

	if (graph->get_node(graph->context, step->index, &step->node, &registration))
		return false;
	/*
	 * The first has its functions in a struct that is private to the runtime. The second
	 * may be an operator that is missing, which the runtime knows by this very pointer.
	 */
	if (!registration->invoke ||
	    (registration->code == TFLITE_CUSTOM && !registration->prepare))
		return false;
	if (!copy_operators(step,
			    registration->code == TFLITE_DELEGATE ? step->node->partition : NULL))
		return false;
	return (!registration->prepare || stand_in_for(&registration->prepare, prepare_node)) &&
	       stand_in_for(&registration->invoke, run_node);
}

static bool is_known_plan(const struct graph *graph, const struct tflite_list *plan)
{
	bool same = plan->size == graph->num_steps;

	for (int i = 0; same && i < plan->size; i++)
		same = plan->items[i] == graph->steps[i].index;
	return same;
}

static void forget_plan(struct graph *graph)
{
	while (graph->num_steps)
		free(graph->steps[--graph->num_steps].operators);
	free(graph->steps);
	graph->steps = NULL;
}

static void look_at_plan(struct graph *graph)
{
	struct tflite_list *plan = NULL;
	bool has_plan = !graph->get_plan(graph->context, &plan) && plan && plan->size > 0 &&
			plan->size <= MAX_STEPS;

	if (has_plan && is_known_plan(graph, plan))
		return;
	forget_plan(graph);
	graph->steps = has_plan ? calloc(plan->size, sizeof(*graph->steps)) : NULL;
	graph->num_steps = graph->steps ? plan->size : 0;
	graph->understood = graph->steps;
	graph->next_step = 0;
	graph->announced_in = 0;
	for (int i = 0; i < graph->num_steps; i++) {
		graph->steps[i].index = plan->items[i];
		graph->understood &= watch_node(graph, &graph->steps[i]);
	}
	/* An empty plan is that of a subgraph with nothing to do. */
	if (!graph->steps && (!plan || plan->size))
		give_up(SHIM_PUZZLE_PLAN);
}

/* Nodes with dynamic shapes are also prepared inside a frame, when the plan cannot change. */
static int prepare_node(struct tflite_context *context, void *node, tflite_function real)
{
	struct graph *graph = channel_config() ? find_graph(context) : NULL;

	if (graph && (!graph->next_step || node != graph->steps[graph->next_step].node))
		look_at_plan(graph);
	return real(context, node);
}

static struct graph *add_graph(struct tflite_context *context)
{
	struct graph *graph = calloc(1, sizeof(*graph));

	if (!graph)
		return NULL;
	graph->context = context;
	graph->next = graphs;
	while (!atomic_compare_exchange_weak(&graphs, &graph->next, graph))
		;
	return graph;
}

static int apply_delegate(struct tflite_context *context, void *delegate, tflite_function real)
{
	int status = real(context, delegate);
	struct graph *graph = find_graph(context) ?: add_graph(context);

	if (!graph)
		return status;
	graph->get_plan = context->get_plan;
	graph->get_node = context->get_node;
	forget_plan(graph);
	look_at_plan(graph);
	return status;
}

typedef struct tflite_delegate *(*delegate_maker)(char **keys, char **values, size_t count,
						  void *report_error);

static struct tflite_delegate *watch_delegate(struct tflite_delegate *delegate)
{
	if (delegate && (!delegate->prepare || !stand_in_for(&delegate->prepare, apply_delegate)))
		give_up(SHIM_PUZZLE_DELEGATE);
	return delegate;
}

#define MAX_MAKERS 4

static _Atomic(delegate_maker) makers[MAX_MAKERS];

#define MAKER(number)                                                                          \
	static struct tflite_delegate *make_##number(char **keys, char **values, size_t count, \
						     void *report_error)                       \
	{                                                                                      \
		return watch_delegate(makers[number](keys, values, count, report_error));      \
	}

MAKER(0)
MAKER(1)
MAKER(2)
MAKER(3)

void *tflite_watch_maker(void *maker)
{
	static const delegate_maker stand_ins[MAX_MAKERS] = { make_0, make_1, make_2, make_3 };

	for (size_t i = 0; i < MAX_MAKERS; i++) {
		delegate_maker taken = NULL;

		if (atomic_compare_exchange_strong(&makers[i], &taken, maker) || taken == maker)
			return stand_ins[i];
	}
	give_up(SHIM_PUZZLE_DELEGATE);
	return maker;
}
