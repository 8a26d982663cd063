// SPDX-License-Identifier: MIT
/*
 * Convolutions are sorted into classes by their signature. A class is paired in
 * order if both sides have equally many, and each of the model's depends on the
 * one before it: then every compiler must keep that order.
 */
#include "mesa_loose.h"

#include <errno.h>

#include "array.h"

/* The share of convolutions, on each side, that must be in such classes of equal size. */
#define MIN_AGREEMENT 0.9
#define MAX_CHAIN_WALK 256

struct convolution {
	struct signature signature;
	const struct mesa_step *step; /* NULL for one in a stream */
	size_t place; /* the operator's index, or the operation's through all streams */
	size_t stream;
};

struct matcher {
	const struct network *captured;
	struct convolution *convolutions;
	size_t count, in_model, agreed;
	uint32_t *follows; /* by operator */
	size_t num_operators;
	size_t *in_stream; /* how many convolutions each has */
	struct loose_match *match;
};

static bool is_convolution(struct signature signature)
{
	return signature.depth && (signature.kind == ETHOSU_MON_OPERATION_CONV ||
				   signature.kind == ETHOSU_MON_OPERATION_DEPTHWISE);
}

static void collect(struct matcher *matcher, const struct model_facts *facts)
{
	const struct network *captured = matcher->captured;
	size_t place = 0;

	for (size_t i = 0; i < facts->num_steps; i++) {
		const struct mesa_step *step = &facts->steps[i];

		matcher->follows[step->operator_index] = step->follows;
		if (is_convolution(step->signature))
			matcher->convolutions[matcher->count++] = (struct convolution){
				step->signature, step, step->operator_index, 0
			};
	}
	matcher->in_model = matcher->count;

	for (size_t i = 0; i < captured->num_streams; i++) {
		for (size_t op = 0; op < captured->streams[i].num_ops; op++, place++) {
			struct signature signature = signature_of(captured->streams[i].ops[op]);

			if (!is_convolution(signature))
				continue;
			matcher->convolutions[matcher->count++] =
				(struct convolution){ signature, NULL, place, i };
			matcher->in_stream[i]++;
		}
	}
}

/* Within a class, the model's come first. */
static int compare_convolutions(const void *left, const void *right)
{
	const struct convolution *a = left, *b = right;
	int order = compare_signatures(&a->signature, &b->signature);

	if (order)
		return order;
	if (!a->step != !b->step)
		return a->step ? -1 : 1;
	return (a->place > b->place) - (a->place < b->place);
}

static bool depends_on(const struct matcher *matcher, size_t later, size_t earlier)
{
	for (int i = 0; i < MAX_CHAIN_WALK && later > earlier && later < matcher->num_operators;
	     i++)
		later = matcher->follows[later];
	return later == earlier;
}

static void pair_class(struct matcher *matcher, const struct convolution *members, size_t pairs)
{
	struct loose_match *match = matcher->match;

	matcher->agreed += pairs;
	match->first_stream = MIN(match->first_stream, members[pairs].stream);
	match->end_stream = MAX(match->end_stream, members[2 * pairs - 1].stream + 1);
	for (size_t i = 1; i < pairs; i++)
		if (!depends_on(matcher, members[i].place, members[i - 1].place))
			return;
	for (size_t i = 0; i < pairs; i++)
		match->partners[members[pairs + i].place] = members[i].step;
}

static void pair_classes(struct matcher *matcher)
{
	const struct convolution *all = matcher->convolutions;

	qsort(matcher->convolutions, matcher->count, sizeof(*all), compare_convolutions);
	for (size_t first = 0, end = 0; first < matcher->count; first = end) {
		size_t in_model = 0;

		while (end < matcher->count &&
		       !compare_signatures(&all[end].signature, &all[first].signature))
			in_model += all[end++].step != NULL;
		if (end - first == 2 * in_model)
			pair_class(matcher, &all[first], in_model);
	}
}

/* Neighbours with no convolution are taken to be the model's too. */
static void settle_range(struct matcher *matcher)
{
	struct loose_match *match = matcher->match;
	size_t in_range = 0;

	for (size_t i = match->first_stream; i < match->end_stream; i++)
		in_range += matcher->in_stream[i];
	if (!matcher->agreed ||
	    (double)matcher->agreed < MIN_AGREEMENT * (double)MAX(in_range, matcher->in_model)) {
		match->first_stream = 0;
		match->end_stream = 0;
		return;
	}
	while (match->first_stream && !matcher->in_stream[match->first_stream - 1])
		match->first_stream--;
	while (match->end_stream < matcher->captured->num_streams &&
	       !matcher->in_stream[match->end_stream])
		match->end_stream++;
}

int mesa_match_loosely(const struct model_facts *facts, const struct network *captured,
		       struct loose_match *match)
{
	struct matcher matcher = {
		.captured = captured,
		.convolutions = array_new(facts->num_steps + captured->num_ops,
					  sizeof(*matcher.convolutions)),
		.follows = array_new(facts->num_cpu_operators, sizeof(*matcher.follows)),
		.num_operators = facts->num_cpu_operators,
		.in_stream = array_new(captured->num_streams, sizeof(*matcher.in_stream)),
		.match = match,
	};
	int ret = -ENOMEM;

	*match = (struct loose_match){ .first_stream = captured->num_streams,
				       .partners = array_new(captured->num_ops, sizeof(void *)) };
	if (matcher.convolutions && matcher.follows && matcher.in_stream && match->partners) {
		collect(&matcher, facts);
		pair_classes(&matcher);
		settle_range(&matcher);
		ret = 0;
	}
	if (ret)
		free(match->partners);
	free(matcher.convolutions);
	free(matcher.follows);
	free(matcher.in_stream);
	return ret;
}
