/* SPDX-License-Identifier: MIT */
/* Walks the calls of an ExecuTorch program: a .pte file, or a .bpte that holds one. */
#ifndef LIB_MODEL_FORMATS_PTE_H
#define LIB_MODEL_FORMATS_PTE_H

#include <ethosu-mon/error.h>

#include "model/span.h"

struct pte_call {
	bool npu;

	/* Of the others: a kernel such as "aten::add", or the back end of another delegate. */
	struct byte_span name;
	struct byte_span output_sizes; /* 32-bit numbers */
	bool float_input, float_output;

	/* Of a call to the NPU. */
	struct byte_span payload, weights;
	uint64_t scratch_size;
	struct byte_span compile_flags;
};

struct pte_program {
	struct byte_span method; /* the one that is walked */
	unsigned int other_npu_methods;
	bool branches; /* its calls may not run once each, in order */
};

typedef int pte_visitor(const struct pte_call *call, void *data, struct ethosu_mon_error *error);

bool ethosu_is_pte(struct byte_span file);

/*
 * Visits the calls of one method in order: of "forward", unless only other
 * methods use the NPU. Stops at the first failure.
 */
int ethosu_pte_walk(struct byte_span file, struct pte_program *program, pte_visitor *visit,
		    void *data, struct ethosu_mon_error *error);

#endif /* LIB_MODEL_FORMATS_PTE_H */
