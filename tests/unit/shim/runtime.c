// SPDX-License-Identifier: MIT
/*
 * Usage: runtime CASE. Acts as TensorFlow Lite does, in the cases that are hard to get from the
 * real one. Its model has four operators, and prints a letter for each node that runs.
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "preload/tflite_abi.h"

#define NUM_OPERATORS 4
#define MAX_NODES 6

struct node {
	struct tflite_node node;
	struct tflite_registration registration;
};

struct graph {
	struct tflite_context context;
	struct node *nodes;
	struct {
		int size;
		int items[MAX_NODES];
	} plan;
};

static struct graph model, body;
static const char *test_case;

static bool is_case(const char *name)
{
	return !strcmp(test_case, name);
}

static int get_plan(struct tflite_context *context, struct tflite_list **plan)
{
	*plan = (struct tflite_list *)&((struct graph *)context)->plan;
	return is_case("no-plan");
}

static int get_node(struct tflite_context *context, int index, struct tflite_node **node,
		    struct tflite_registration **registration)
{
	*node = &((struct graph *)context)->nodes[index].node;
	*registration = &((struct graph *)context)->nodes[index].registration;
	return 0;
}

static int run(struct graph *graph)
{
	int status = 0;

	for (int i = 0; i < graph->plan.size && !status; i++) {
		struct node *node = &graph->nodes[graph->plan.items[i]];

		if (node->registration.invoke && !(is_case("skips") && i == 1))
			status = node->registration.invoke(&graph->context, &node->node);
	}
	return status;
}

static int prepare(struct tflite_context *context, void *node)
{
	return !context || !node;
}

static int run_operator(struct tflite_context *context, void *node)
{
	int index = (int)((struct node *)node - ((struct graph *)context)->nodes);

	putchar('a' + index);
	return is_case("loop") && context == &model.context && index == 0 ? run(&body) : 0;
}

static int run_partition(struct tflite_context *context, void *node)
{
	putchar('P');
	return prepare(context, node) || is_case("fails");
}

/* As a vector that grows, it moves the nodes. */
static void add_partition(struct graph *graph, int index, const struct tflite_partition *partition)
{
	struct node *old = graph->nodes;

	graph->nodes = memcpy(malloc(MAX_NODES * sizeof(*old)), old, MAX_NODES * sizeof(*old));
	free(old);
	graph->nodes[index] = (struct node){
		{ .partition = partition },
		{ .prepare = prepare, .invoke = run_partition, .code = TFLITE_DELEGATE },
	};
}

/* The delegate takes operator 2, which then runs before operator 1. */
static int take_operator(struct tflite_context *context, void *delegate)
{
	static const int operators[] = { 1, 2 };
	static struct tflite_partition partition = { .operators = (const void *)operators };
	struct graph *graph = (struct graph *)context;

	partition.delegate = delegate;
	add_partition(graph, 4, &partition);
	graph->plan = (__typeof__(graph->plan)){ 4, { 0, 4, 1, 3 } };
	return 0;
}

static void apply_xnnpack(struct graph *graph)
{
	static const int operators[] = { 2, 1, 3 };
	static struct tflite_delegate xnnpack = { .prepare = prepare };
	static const struct tflite_partition partition = { &xnnpack, (const void *)operators };

	add_partition(graph, 5, &partition);
	graph->plan = (__typeof__(graph->plan)){ 3, { 0, 4, 5 } };
}

static void build(struct graph *graph, struct tflite_delegate *delegate)
{
	graph->context = (struct tflite_context){ .get_plan = get_plan, .get_node = get_node };
	graph->nodes = calloc(MAX_NODES, sizeof(*graph->nodes));
	for (int i = 0; i < NUM_OPERATORS; i++) {
		graph->nodes[i].registration.prepare = prepare;
		graph->nodes[i].registration.invoke = run_operator;
	}
	if (is_case("opaque-node"))
		graph->nodes[3].registration.invoke = NULL;

	(delegate->prepare ?: take_operator)(&graph->context, delegate);
	graph->context.get_plan = NULL;
	graph->context.get_node = NULL;
	if (is_case("xnnpack"))
		apply_xnnpack(graph);
	for (int i = 0; i < graph->plan.size; i++) {
		struct node *node = &graph->nodes[graph->plan.items[i]];

		node->registration.prepare(&graph->context, &node->node);
	}
}

int main(int argc, char **argv)
{
	void *library = dlopen("./delegate.so", RTLD_NOW | RTLD_GLOBAL);
	struct tflite_delegate *(*create)(char **, char **, size_t,
					  void *) = dlsym(library, "tflite_plugin_create_delegate");
	bool (*finds_itself_next)(void) = dlsym(library, "finds_itself_next");
	struct tflite_delegate *delegate;

	test_case = argv[argc - 1];
	if (dlerror() || finds_itself_next())
		return EXIT_FAILURE;
	delegate = create(NULL, NULL, 0, is_case("opaque-delegate") ? NULL : take_operator);
	build(&model, delegate);
	build(&body, delegate);

	setvbuf(stdout, NULL, _IONBF, 0);
	run(&model);
	if (is_case("forks") && !fork())
		_exit(run(&model));
	wait(NULL);
	putchar(' ');
	return EXIT_SUCCESS;
}
