/* SPDX-License-Identifier: MIT */
/* The models that the user has named with --model. Functions return an exit code. */
#ifndef TOOLS_MEASURE_GIVEN_MODELS_H
#define TOOLS_MEASURE_GIVEN_MODELS_H

#include "cli/options.h"
#include "model/vela/vela.h"

struct given_model {
	const char *path;
	struct network network;
	struct ethosu_mon_model *runnable; /* NULL if it has no stream */
};

/* It starts as zeroes. */
struct given_models {
	struct given_model *items;
	size_t count;
};

/* Free them after a failure too. */
int given_models_load(struct given_models *models, const struct options *options,
		      const struct vela_files *files);
/* Fails if one was compiled for another NPU. */
int given_models_check(const struct given_models *models, const struct ethosu_mon_npu_info *info);
void given_models_free(struct given_models *models);

#endif /* TOOLS_MEASURE_GIVEN_MODELS_H */
