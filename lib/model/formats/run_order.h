/* SPDX-License-Identifier: MIT */
/*
 * TensorFlow Lite runs a model in phases that alternate between the CPU and the
 * delegate, and puts each operator in the first phase that can have it. So the
 * order in which operators run is not their order in the file.
 */
#ifndef LIB_MODEL_FORMATS_RUN_ORDER_H
#define LIB_MODEL_FORMATS_RUN_ORDER_H

#include <ethosu-mon/error.h>

#include "tflite.h"

struct run_place {
	uint32_t index; /* in the file */
	uint32_t phase;
	bool on_npu;
};

typedef bool npu_test(struct tflite *file, uint32_t index);

/* The operators of the subgraph that was entered last, as they run. Free @order. */
int ethosu_tflite_run_order(struct tflite *file, npu_test *is_on_npu, struct run_place **order,
			    struct ethosu_mon_error *error);
/* The test for a model that Vela has compiled. */
npu_test ethosu_tflite_is_npu_operator_at;

#endif /* LIB_MODEL_FORMATS_RUN_ORDER_H */
