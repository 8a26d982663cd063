/* SPDX-License-Identifier: MIT */
/* Where Vela and ExecuTorch put the files that describe a model. */
#ifndef LIB_MODEL_VELA_VELA_PATHS_H
#define LIB_MODEL_VELA_VELA_PATHS_H

#include <stdbool.h>

#include "text_list.h"

struct vela_files {
	const char *database; /* or the folder of ExecuTorch's intermediate files */
	const char *per_layer;
	bool ignore;
};

/* Each is NULL if there is no such file. */
struct vela_paths {
	char *database, *per_layer;
	char *graph, *records; /* ExecuTorch's out.tosa and debug.json */
	struct text_list summaries; /* Vela writes one for each system configuration */
};

/*
 * Takes the files that are given, and looks for the others beside them and beside
 * @model_path, which may be NULL. Returns 0 or -ENOMEM; free the paths in any case.
 */
int vela_find_paths(struct vela_paths *paths, const char *model_path,
		    const struct vela_files *files);
void vela_paths_free(struct vela_paths *paths);

#endif /* LIB_MODEL_VELA_VELA_PATHS_H */
