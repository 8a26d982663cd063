/* SPDX-License-Identifier: MIT */
/* Layers, names and estimates from the files that Vela writes beside a model. */
#ifndef LIB_MODEL_VELA_H
#define LIB_MODEL_VELA_H

#include "network.h"
#include "text_list.h"

#define VELA_FLAGS "--enable-debug-db --verbose-performance"

struct vela_files {
	const char *database;
	const char *per_layer;
	bool ignore;
};

/*
 * Replaces the network's layers by Vela's. Files that were not given are looked
 * for beside @model_path, which may be NULL; with no database, nothing changes.
 * @warnings may be NULL.
 */
int vela_name_layers(struct network *network, const char *model_path,
		     const struct vela_files *files, struct text_list *warnings,
		     struct ethosu_mon_error *error);

/* Opens a model and fills an empty network with its streams and layers. Close @model in any case. */
int vela_load(const char *path, const struct vela_files *files, struct ethosu_mon_model **model,
	      struct network *network, struct text_list *warnings, struct ethosu_mon_error *error);
/* Fails if the model was compiled for another NPU. */
int vela_check_target(const struct ethosu_mon_model *model, const char *path, const char *product,
		      unsigned int macs_per_cycle, struct ethosu_mon_error *error);

#endif /* LIB_MODEL_VELA_H */
