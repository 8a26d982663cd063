/* SPDX-License-Identifier: MIT */
/*
 * The models that processes have opened or mapped. A script may also copy or check model
 * files, so one is loaded only when the process that opened it runs something.
 */
#ifndef TOOLS_MEASURE_CAPTURE_APP_MODELS_H
#define TOOLS_MEASURE_CAPTURE_APP_MODELS_H

#include "app_records.h"
#include "model_loader.h"

#define MAX_APP_MODELS 128
#define MAX_MODEL_FILES 1024
#define MAX_OPENINGS 256

/* It starts as zeroes. */
struct app_models {
	const char *product;
	struct vela_files files;

	/* By number. */
	struct known_model {
		uint64_t content_id;
		const char *given_path; /* until @content_id is needed */
		struct network *network; /* NULL if it was given */
	} known[MAX_APP_MODELS];
	size_t num_known;

	struct tried_file {
		struct model_file file;
		int number; /* -1 if it cannot be read */
	} *tried;
	size_t num_tried;
	bool warned_full, warned_slow;
	/* The time that other users' models have taken since @minute_start_ns. */
	uint64_t strangers_ns, minute_start_ns;

	/* The latest, in a circle. */
	struct opening {
		struct model_file file;
		bool waiting;
		uint64_t time_ns;
		uint64_t family; /* as in protocol.h, or 0 */
	} openings[MAX_OPENINGS];
	size_t num_openings, num_waiting;

	/* The processes that were last looked at, in a circle. */
	pid_t seen[MAX_OPENINGS];
	size_t num_seen;
};

/* The caller has this model already. It gets the next number. */
void app_models_add_given(struct app_models *models, const char *path);
/* It copies the path. */
void app_models_opened(struct app_models *models, const struct model_file *file, uint64_t time_ns,
		       uint64_t family);
/* Takes the models that a process has mapped as opened, unless they are known. */
void app_models_look_at(struct app_models *models, pid_t pid, uint64_t time_ns);
/* After fork(), a process can run what its parent has loaded. */
void app_models_inherit(struct app_models *models, pid_t pid, uint64_t family);
/* Hands on the models of a process that runs something. With @pid 0, those of every process. */
void app_models_use(struct app_models *models, const struct consumer *consumer, pid_t pid);
void app_models_free(struct app_models *models);

#endif /* TOOLS_MEASURE_CAPTURE_APP_MODELS_H */
