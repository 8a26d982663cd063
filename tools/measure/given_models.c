// SPDX-License-Identifier: MIT
#include "given_models.h"

#include "cli/alloc.h"
#include "model/load.h"

int given_models_load(struct given_models *models, const struct options *options,
		      const struct vela_files *files)
{
	struct ethosu_mon_error error;
	int ret = 0;

	if (options->num_models != 1 && (files->database || files->per_layer))
		return usage_error("Vela's files need exactly one --model here. They can also be "
				   "given to `report` later");

	models->items = must_new(options->num_models, sizeof(*models->items));
	while (!ret && models->count < options->num_models) {
		struct given_model *model = &models->items[models->count];

		model->path = options->models[models->count++];
		ret = network_load(&model->network, model->path, files, &model->runnable, &error);
	}
	return library_status(ret, &error);
}

int given_models_check(const struct given_models *models, const struct ethosu_mon_npu_info *info)
{
	struct ethosu_mon_error error;
	int ret = 0;

	for (size_t i = 0; !ret && i < models->count; i++)
		ret = vela_check_target(models->items[i].runnable, models->items[i].path,
					info->product, info->macs_per_cycle, &error);
	return library_status(ret, &error);
}

void given_models_free(struct given_models *models)
{
	for (size_t i = 0; i < models->count; i++) {
		network_free(&models->items[i].network);
		ethosu_mon_model_close(models->items[i].runnable);
	}
	free(models->items);
}
