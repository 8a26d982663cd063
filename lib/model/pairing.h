/* SPDX-License-Identifier: MIT */
/*
 * Finds which layers of two builds of a model are the same. A layer's source_index
 * alone does not tell: Vela 5 and Mesa count operators as the .tflite file does,
 * but Vela 3 in the order in which it meets them.
 */
#ifndef LIB_MODEL_PAIRING_H
#define LIB_MODEL_PAIRING_H

#include "network.h"

#define OPERATOR_KEY_SIZE 48

/*
 * One spelling, in lower-case letters and digits, for an operator's type as any
 * compiler names it: "conv2d" for Conv2DBias, Conv2D and CONV_2D. Returns @key.
 */
const char *operator_key(const char *operator_name, char key[OPERATOR_KEY_SIZE]);

/* Sets @partner[i] to the layer of @b that is a->layers[i], or to NO_LAYER if there is doubt. */
int network_pair_layers(const struct network *a, const struct network *b, uint32_t *partner,
			struct ethosu_mon_error *error);

#endif /* LIB_MODEL_PAIRING_H */
