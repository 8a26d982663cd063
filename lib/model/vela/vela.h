/* SPDX-License-Identifier: MIT */
/* Reads the files that Vela writes beside a model, and checks that they belong together. */
#ifndef LIB_MODEL_VELA_VELA_H
#define LIB_MODEL_VELA_VELA_H

#include "model/network.h"
#include "vela_paths.h"

#define VELA_FLAGS "--enable-debug-db --verbose-performance"

/*
 * Replaces the network's layers by Vela's, and adds the summary to its facts. With
 * no database the layers stay. Files that were not given are looked for beside
 * @model_path, which may be NULL; a fault in one of those is only a warning in the facts.
 */
int vela_read_files(struct network *network, const char *model_path, const struct vela_files *files,
		    struct ethosu_mon_error *error);

/* Fails if the model, which may be NULL, was compiled for another NPU. */
int vela_check_target(const struct ethosu_mon_model *model, const char *path, const char *product,
		      unsigned int macs_per_cycle, struct ethosu_mon_error *error);

#endif /* LIB_MODEL_VELA_VELA_H */
