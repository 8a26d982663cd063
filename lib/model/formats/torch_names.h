/* SPDX-License-Identifier: MIT */
/* Names layers after PyTorch's modules and source lines, from ExecuTorch's debug files. */
#ifndef LIB_MODEL_FORMATS_TORCH_NAMES_H
#define LIB_MODEL_FORMATS_TORCH_NAMES_H

#include "model/network.h"

/*
 * @graph is the .tosa file that Vela compiled, and @records is debug.json. Either
 * may be NULL. Layers that they say nothing about keep their names.
 */
int torch_name_layers(struct network *network, const char *graph, const char *records,
		      struct ethosu_mon_error *error);

#endif /* LIB_MODEL_FORMATS_TORCH_NAMES_H */
