/* SPDX-License-Identifier: MIT */
/*
 * Loads a model that another process has named. We may be root, so the files are opened and
 * parsed by a child that has only that process's rights.
 */
#ifndef TOOLS_MEASURE_CAPTURE_MODEL_LOADER_H
#define TOOLS_MEASURE_CAPTURE_MODEL_LOADER_H

#include "cli/user.h"
#include "model/vela/vela.h"
#include "units.h"

/* No record is read while a model loads, so another user's model gets only this long. */
#define SHORT_LOAD_NS (2 * NS_PER_S)

struct model_file {
	char *path; /* as that process sees it */
	uint64_t stamp; /* it changes when the file is replaced */
	pid_t pid;
	struct user user;
};

/* A file and its copies have the same. It is 0 if the file cannot be read. */
uint64_t model_content_id(const char *path);

/* Fills a network that is all zeroes. Returns 0 or a negative errno. */
int model_load_as_user(const struct model_file *file, const struct vela_files *files,
		       const char *product, struct network *network, uint64_t *content_id,
		       struct ethosu_mon_error *error);

#endif /* TOOLS_MEASURE_CAPTURE_MODEL_LOADER_H */
