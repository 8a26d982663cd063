/* SPDX-License-Identifier: MIT */
/*
 * The models that COMMAND has opened. A script may also copy or check model files,
 * so one is loaded only when the process that opened it runs something.
 */
#ifndef TOOLS_MEASURE_CAPTURE_APP_MODELS_H
#define TOOLS_MEASURE_CAPTURE_APP_MODELS_H

#include "app_hooks.h"
#include "model/vela/vela.h"

#define MAX_APP_MODELS 64
#define MAX_OPENINGS 256

/* It starts as zeroes. */
struct app_models {
	struct known_model {
		char *path;
		struct network *network; /* NULL if it is the given one, or cannot be read */
		int number; /* -1 if it cannot be read */
	} known[MAX_APP_MODELS];
	size_t num_known;
	int num_numbered;

	/* The latest, in a circle. */
	struct opening {
		uint32_t pid;
		bool waiting;
		uint64_t time_ns;
		char *path;
	} openings[MAX_OPENINGS];
	size_t num_openings, num_waiting;
	struct vela_files files;
};

/* @given is the model that the caller has as number 0, or NULL. So may @files be. */
void app_models_start(struct app_models *models, const char *given, const struct vela_files *files);
void app_models_opened(struct app_models *models, uint32_t pid, uint64_t time_ns, const char *path);
/* After fork(), a process can run what its parent has loaded. */
void app_models_inherit(struct app_models *models, uint32_t pid, uint32_t parent);
/* Hands on the models of a process that runs something. With @pid 0, those of every process. */
void app_models_use(struct app_models *models, const struct app_hooks *hooks, uint32_t pid);
void app_models_free(struct app_models *models);

#endif /* TOOLS_MEASURE_CAPTURE_APP_MODELS_H */
