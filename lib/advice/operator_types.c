// SPDX-License-Identifier: MIT
#include "operator_types.h"

#include <errno.h>

#include "array.h"
#include "model/formats/builtins.h"
#include "model/pairing.h"

#define COPIES "Each copies its whole input."
#define PADS COPIES " A convolution can pad its own height and width at no cost."
#define PASS "Each is one more pass over a feature map. "
#define ACTIVATES PASS "A convolution can apply ReLU or ReLU6 at no cost."
#define SCALES PASS "Scaling by a constant can be folded into the convolution before it."

static const struct operator_type known[] = {
	{ "CONV_2D", .has_weights = true },
	{ "DEPTHWISE_CONV_2D", .has_weights = true },
	{ "TRANSPOSE_CONV", .has_weights = true },
	{ "FULLY_CONNECTED", .has_weights = true },
	{ "SOFTMAX", .remark = "The NPU needs about 30 operations for each softmax." },
	{ "RESIZE_BILINEAR", "resize", .remark = "Resizing with nearest neighbour is less work." },
	{ "MEAN", "mean",
	  .remark = "Vela makes several operations of a mean, and one of an average pool." },
	{ "TRANSPOSE", "transpose",
	  .remark = COPIES " A model that is exported with channels last needs few of them." },
	{ "UNIDIRECTIONAL_SEQUENCE_LSTM",
	  .remark = "Vela repeats its many small operations for each step of the sequence." },
	{ "ARG_MAX", .remark = "The NPU needs several passes over the input to find the index." },
	{ "PAD", .remark = PADS },
	{ "PADV2", .remark = PADS },
	{ "CONCATENATION", .remark = COPIES },
	{ "RESHAPE", .remark = COPIES },
	{ "QUANTIZE", .remark = PASS "It is there because two tensors differ in type or scale." },
	{ "MUL", .remark = SCALES },
	{ "LOGISTIC", .remark = ACTIVATES },
	{ "TANH", .remark = ACTIVATES },
	{ "HARD_SWISH", .remark = ACTIVATES },
	{ "LEAKY_RELU", .remark = ACTIVATES },
	{ "PRELU", .remark = ACTIVATES },
};

/* ExecuTorch's operators have no such name, and keep Vela's. */
static const char *tflite_name(const char *operator_name)
{
	char wanted[OPERATOR_KEY_SIZE], key[OPERATOR_KEY_SIZE];

	operator_key(operator_name, wanted);
	for (uint32_t code = 0; code < NUM_BUILTINS; code++)
		if (builtin_name(code) && !strcmp(operator_key(builtin_name(code), key), wanted))
			return builtin_name(code);
	return operator_name;
}

static struct operator_type type_named(const char *operator_name)
{
	struct operator_type type = { .name = tflite_name(operator_name) };

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!strcmp(known[i].name, type.name))
			type = known[i];
	type.id = type.id ?: "operator";
	return type;
}

static int compare_layers(const void *left, const void *right)
{
	const struct profile_layer *const *a = left, *const *b = right;

	return strcmp((*a)->layer->operator_name, (*b)->layer->operator_name);
}

int find_operator_types(const struct breakdown *breakdown, struct operator_types *types)
{
	size_t count = breakdown->num_layers;
	const struct profile_layer **sorted = array_new(count, sizeof(void *));

	*types = (struct operator_types){ .items = array_new(count, sizeof(*types->items)),
					  .of_layer = array_new(count, sizeof(void *)) };
	if (!sorted || !types->items || !types->of_layer) {
		free(sorted);
		return -ENOMEM;
	}
	for (size_t i = 0; i < count; i++)
		sorted[i] = &breakdown->layers[i];
	qsort(sorted, count, sizeof(void *), compare_layers);

	for (size_t i = 0; i < count; i++) {
		if (!i || compare_layers(&sorted[i - 1], &sorted[i]))
			types->items[types->count++] = type_named(sorted[i]->layer->operator_name);
		types->items[types->count - 1].share += fmax(sorted[i]->cost.share, 0);
		types->of_layer[sorted[i]->index] = &types->items[types->count - 1];
	}
	free(sorted);
	return 0;
}

void operator_types_free(struct operator_types *types)
{
	free(types->items);
	free(types->of_layer);
}
