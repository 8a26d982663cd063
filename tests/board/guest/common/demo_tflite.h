/* SPDX-License-Identifier: MIT */
#ifndef DEMO_TFLITE_H
#define DEMO_TFLITE_H

#include <stddef.h>
#include <stdint.h>

struct demo_tflite {
	uint32_t config; /* as the CONFIG register */
	const void *commands;
	size_t commands_size;
	uint32_t weights_size;
	uint32_t scratch_size;
	uint32_t fast_scratch_size;
};

/* A .tflite file with one NPU operator. Returns memory to free(), or NULL. */
void *demo_tflite_build(const struct demo_tflite *content, size_t *size);

#endif /* DEMO_TFLITE_H */
