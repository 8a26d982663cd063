/* SPDX-License-Identifier: MIT */
/* Reads a model of any kind into a network, with the names in the files beside it. */
#ifndef LIB_MODEL_LOAD_H
#define LIB_MODEL_LOAD_H

#include "model/vela/vela.h"
#include "network.h"

/*
 * Fills a network that is all zeroes from a .tflite file, compiled by Vela or
 * not, or from ExecuTorch's .pte or .bpte. Free the network also after a failure.
 *
 * A model with no NPU operator is no error: its network has no stream, and its
 * facts list every operator. @model may be NULL. Otherwise it gets the model to
 * run, which the caller closes, or NULL if there is no stream.
 *
 * A file that @files names must be readable and match. One that was only found
 * beside the model adds a warning to the facts instead.
 */
int network_load(struct network *network, const char *path, const struct vela_files *files,
		 struct ethosu_mon_model **model, struct ethosu_mon_error *error);

/*
 * Gives a plain model the streams that Mesa made of it: those of @captured that
 * match its operators, in order. The operators become their layers, and the rest
 * stay CPU operators. If no stream matches, the facts get a warning. It does
 * nothing for other kinds of model, or when the network has streams already.
 */
int network_adopt_streams(struct network *network, const struct network *captured,
			  struct ethosu_mon_error *error);

#endif /* LIB_MODEL_LOAD_H */
