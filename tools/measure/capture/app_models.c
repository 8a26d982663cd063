// SPDX-License-Identifier: MIT
#include "app_models.h"

#include "cli/alloc.h"
#include "model/load.h"

void app_models_start(struct app_models *models, const char *given, const struct vela_files *files)
{
	/* Files that were named belong to the given model. */
	models->files.ignore = files && files->ignore;
	if (!given)
		return;
	models->known[models->num_known++].path = realpath(given, NULL) ?: must(strdup(given));
	models->num_numbered++;
}

static size_t count_openings(const struct app_models *models)
{
	return MIN(models->num_openings, MAX_OPENINGS);
}

static bool has_opened(const struct app_models *models, uint32_t pid, const char *path)
{
	for (size_t i = 0; i < count_openings(models); i++)
		if (models->openings[i].pid == pid && !strcmp(models->openings[i].path, path))
			return true;
	return false;
}

void app_models_opened(struct app_models *models, uint32_t pid, uint64_t time_ns, const char *path)
{
	struct opening *oldest = &models->openings[models->num_openings % MAX_OPENINGS];
	char *copy;

	if (has_opened(models, pid, path))
		return;
	copy = must(strdup(path));
	free(oldest->path);
	models->num_waiting += !oldest->waiting;
	models->num_openings++;
	*oldest = (struct opening){ pid, true, time_ns, copy };
}

void app_models_inherit(struct app_models *models, uint32_t pid, uint32_t parent)
{
	for (size_t i = 0; i < count_openings(models); i++)
		if (models->openings[i].pid == parent)
			app_models_opened(models, pid, models->openings[i].time_ns,
					  models->openings[i].path);
}

static void load(struct app_models *models, const struct app_hooks *hooks,
		 struct known_model *model)
{
	struct network *network = must_new(1, sizeof(*network));
	struct ethosu_mon_error error;

	if (network_load(network, model->path, &models->files, NULL, &error)) {
		app_warn(hooks, "model", "a model that COMMAND opened gives no names: %s",
			 error.message);
		network_free(network);
		free(network);
		model->number = -1;
		return;
	}
	model->network = network;
	model->number = models->num_numbered++;
	hooks->on_model(network, hooks->data);
}

/* Returns its number, or -1. */
static int find_or_load(struct app_models *models, const struct app_hooks *hooks, const char *path)
{
	struct known_model *model;

	for (size_t i = 0; i < models->num_known; i++)
		if (!strcmp(models->known[i].path, path))
			return models->known[i].number;
	if (models->num_known == MAX_APP_MODELS)
		return -1;

	model = &models->known[models->num_known++];
	model->path = must(strdup(path));
	load(models, hooks, model);
	if (models->num_known == MAX_APP_MODELS)
		app_warn(hooks, "model", "only the first %d models that COMMAND opens give names",
			 MAX_APP_MODELS);
	return model->number;
}

void app_models_use(struct app_models *models, const struct app_hooks *hooks, uint32_t pid)
{
	for (size_t i = models->num_openings - count_openings(models);
	     i < models->num_openings && models->num_waiting; i++) {
		struct opening *opening = &models->openings[i % MAX_OPENINGS];
		int number;

		if (!opening->waiting || (pid && opening->pid != pid))
			continue;
		opening->waiting = false;
		models->num_waiting--;
		number = hooks->on_model ? find_or_load(models, hooks, opening->path) : -1;
		if (number >= 0)
			app_put_event(hooks, &(struct app_event){ .type = APP_MODEL_USE,
								  .pid = opening->pid,
								  .time_ns = opening->time_ns,
								  .id = number });
	}
}

void app_models_free(struct app_models *models)
{
	for (size_t i = 0; i < models->num_known; i++) {
		if (models->known[i].network)
			network_free(models->known[i].network);
		free(models->known[i].network);
		free(models->known[i].path);
	}
	for (size_t i = 0; i < count_openings(models); i++)
		free(models->openings[i].path);
}
