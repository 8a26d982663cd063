/* SPDX-License-Identifier: MIT */
/* Small models of the kinds that the tests have no real file of, and a folder to put them in. */
#ifndef TESTS_MODEL_FILES_H
#define TESTS_MODEL_FILES_H

#include "model/network.h"
#include "model/span.h"

/* Operator N writes tensor N + 1, which is named "opN". Tensor 0 is the input, 1x8x8x4. */
struct test_operator {
	uint32_t builtin;
	uint32_t inputs[2]; /* the second is 0 if there is only one */
	uint32_t side, depth; /* of the output; 0 for 8 and 4 */
	uint32_t kernel, stride, dilation;
	bool is_float, relu6;
};

enum pte_flags {
	PTE_IN_SEGMENT = 1,
	PTE_BUNDLED = 2,
	PTE_EXTERNAL = 4,
	PTE_SECOND_METHOD = 8,
};

/* Each result is valid until the next call of any of them. */

struct byte_span make_tflite(const struct test_operator *ops, size_t count,
			     const char *description);
/* A CPU kernel, a job of one 8x8x16 convolution at offset 12, a float kernel, and that job again. */
struct byte_span make_pte(enum pte_flags flags);
/* A constant, and a convolution with the output "conv_out" and this location. */
struct byte_span make_tosa(const char *location);

/* Adds a stream with these operations. */
void add_test_stream(struct network *network, const struct signature *ops, size_t count);

/* Files in a temporary folder. A path is valid until eight more calls. */
void remove_scratch(void);
const char *scratch_path(const char *name);
const char *save_bytes(const char *name, struct byte_span content);
const char *save_text(const char *name, const char *text);
/* A copy in which the first @old, unless that is NULL, has become @new. */
const char *save_copy(const char *name, const char *source, const char *old, const char *new);

/* The path of a file in $MODELS_DIR, valid as long. */
const char *real_path(const char *name);

#endif /* TESTS_MODEL_FILES_H */
