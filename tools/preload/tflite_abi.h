/* SPDX-License-Identifier: MIT */
/*
 * The starts of the structs through which TensorFlow Lite and LiteRT talk to a delegate.
 * Delegates are built apart from the runtime, so new members go at the end.
 */
#ifndef PRELOAD_TFLITE_ABI_H
#define PRELOAD_TFLITE_ABI_H

#include <stddef.h>
#include <stdint.h>

#define TFLITE_CUSTOM 32
#define TFLITE_DELEGATE 51

struct tflite_context;

/* Takes a node or a delegate, and returns 0 for success. */
typedef int (*tflite_function)(struct tflite_context *context, void *subject);

struct tflite_list {
	int size;
	int items[];
};

struct tflite_delegate {
	void *data;
	tflite_function prepare;
};

struct tflite_partition {
	struct tflite_delegate *delegate;
	const struct tflite_list *operators;
};

struct tflite_node {
	void *tensor_lists[4];
	void *user_data;
	const struct tflite_partition *partition; /* if it is a TFLITE_DELEGATE */
};

struct tflite_registration {
	void *init, *free;
	tflite_function prepare, invoke;
	void *profiling_string;
	int32_t code;
};

struct tflite_context {
	size_t num_tensors;
	int (*get_plan)(struct tflite_context *context, struct tflite_list **plan);
	void *unused[5];
	int (*get_node)(struct tflite_context *context, int index, struct tflite_node **node,
			struct tflite_registration **registration);
};

#endif /* PRELOAD_TFLITE_ABI_H */
