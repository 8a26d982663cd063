/* SPDX-License-Identifier: MIT */
#ifndef DEMO_NETWORK_H
#define DEMO_NETWORK_H

#include <stddef.h>
#include <stdint.h>

#define DEMO_NETWORK_DEFAULT_CYCLES 1000000

/*
 * Builds a small image classifier, as a .tflite file like those that Vela
 * writes, for "u55", "u65" or "u85". It is sized to take very roughly @cycles,
 * from 50 thousand to 400 million. Its weights are zeroes, not a valid encoding,
 * so it is for the virtual board only. Returns memory to free(), or NULL.
 */
void *demo_network_build(const char *product, unsigned int macs_per_cycle, uint64_t cycles,
			 size_t *size);
/*
 * The same, with fewer pixels to make up for the time that the virtual board waits for
 * its memory. @extra_channels are then added to every layer.
 */
void *demo_network_build_for_board(const char *product, unsigned int macs_per_cycle,
				   uint64_t cycles, unsigned int extra_channels, size_t *size);

#endif /* DEMO_NETWORK_H */
