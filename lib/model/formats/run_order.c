// SPDX-License-Identifier: MIT
#include "run_order.h"

#include "array.h"
#include "error.h"

/* Operators and subgraphs may share their lists, so the file's size does not bound this. */
#define MAX_EDGES 4000000

bool ethosu_tflite_is_npu_operator_at(struct tflite *file, uint32_t index)
{
	return ethosu_tflite_is_npu_operator(file, fb_table_at(&file->fb, file->operators, index));
}

/* @producers has for each tensor 1 + the operator that writes it, or 0. */
static void place_operator(struct tflite *file, struct run_place *places, uint32_t *producers,
			   uint32_t index)
{
	struct flatbuffer *fb = &file->fb;
	uint64_t table = fb_table_at(fb, file->operators, index);
	struct fb_vector inputs = fb_vector(fb, table, OPERATOR_INPUTS);
	struct fb_vector outputs = fb_vector(fb, table, OPERATOR_OUTPUTS);
	struct run_place *place = &places[index];

	file->edges_followed += 1ULL + inputs.length + outputs.length;
	place->phase = place->on_npu != places[0].on_npu;
	for (uint32_t i = 0; i < inputs.length; i++) {
		uint32_t tensor = fb_number_at(fb, inputs, i);
		const struct run_place *producer;

		if (tensor >= file->tensors.length || !producers[tensor])
			continue;
		producer = &places[producers[tensor] - 1];
		place->phase = MAX(place->phase,
				   producer->phase + (producer->on_npu != place->on_npu));
	}
	for (uint32_t i = 0; i < outputs.length; i++) {
		uint32_t tensor = fb_number_at(fb, outputs, i);

		if (tensor < file->tensors.length)
			producers[tensor] = index + 1;
	}
}

static int compare_places(const void *left, const void *right)
{
	const struct run_place *a = left, *b = right;

	if (a->phase != b->phase)
		return a->phase < b->phase ? -1 : 1;
	return a->index < b->index ? -1 : 1;
}

int ethosu_tflite_run_order(struct tflite *file, npu_test *is_on_npu, struct run_place **order,
			    struct ethosu_mon_error *error)
{
	uint32_t count = file->operators.length;
	struct run_place *places = array_new(count, sizeof(*places));
	uint32_t *producers = array_new(file->tensors.length, sizeof(*producers));
	int ret = places && producers ? 0 : fail_memory(error);

	file->edges_followed += file->tensors.length;
	for (uint32_t i = 0; i < count && !ret && file->edges_followed <= MAX_EDGES; i++) {
		places[i] = (struct run_place){ .index = i, .on_npu = is_on_npu(file, i) };
		place_operator(file, places, producers, i);
	}
	free(producers);
	if (!ret && file->edges_followed > MAX_EDGES)
		ret = fail(error, EFBIG,
			   "the model is over the limit of %d inputs and outputs of operators",
			   MAX_EDGES);
	if (ret) {
		free(places);
		return ret;
	}
	qsort(places, count, sizeof(*places), compare_places);
	*order = places;
	return 0;
}
