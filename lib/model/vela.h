/* SPDX-License-Identifier: MIT */
/* Layers, names and estimates from the files that Vela writes beside a model. */
#ifndef LIB_MODEL_VELA_H
#define LIB_MODEL_VELA_H

#include "network.h"
#include "common/options.h"

#define VELA_FLAGS "--enable-debug-db --verbose-performance"

struct vela_files {
	const char *database;
	const char *per_layer;
	bool ignore;
};

/* The entries for a subcommand's own options. */
#define VELA_OPTIONS(files)                                                                      \
	{ "debug-db",  0,                                                                        \
	  "FILE",      "Vela's _debug.xml, if it is not beside the model",                       \
	  option_text, &(files)->database },                                                     \
		{ "per-layer",	      0, "FILE", "Vela's _per-layer.csv, likewise", option_text, \
		  &(files)->per_layer },                                                         \
	{                                                                                        \
		"no-names", 0, NULL, "do not look for those two files", option_flag,             \
			&(files)->ignore                                                         \
	}

/*
 * Replaces the network's layers by Vela's. Files that were not given are looked
 * for beside @model_path, which may be NULL; with no database, nothing changes.
 * Returns an exit code, having printed any error.
 */
int vela_name_layers(struct network *network, const char *model_path,
		     const struct vela_files *files);

/* Opens a model and fills an empty network with its streams and layers. Likewise. */
int vela_load(const char *path, const struct vela_files *files, struct ethosu_mon_model **model,
	      struct network *network);
/* Fails, with a message, if the model was compiled for another NPU. */
int vela_check_target(const struct ethosu_mon_model *model, const char *path, const char *product,
		      unsigned int macs_per_cycle);

#endif /* LIB_MODEL_VELA_H */
