/* SPDX-License-Identifier: MIT */
/* The options with which Vela builds a model for a board, as arguments or as a line for a shell. */
#ifndef LIB_ADVICE_VELA_OPTIONS_H
#define LIB_ADVICE_VELA_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define MAX_VELA_WORDS 24

struct vela_options {
	const char *product;
	unsigned int macs_per_cycle;
	const char *config_file, *system_config; /* both NULL for Vela's defaults */
	uint64_t cache_bytes;
	bool for_size;
	bool cop2, separate_io_regions;
};

/* It holds some of its own text, so do not copy it. */
struct vela_words {
	const char *items[MAX_VELA_WORDS + 1]; /* ends with NULL */
	char accelerator[32], cache[24];
};

/* For Dedicated_Sram, with all of the SRAM and the usual DRAM. @old_compiler is that of Vela 3. */
struct vela_options usual_vela_options(const char *product, unsigned int macs_per_cycle,
				       uint64_t sram_bytes, bool old_compiler);
/* Whether @name is in Arm's file for this product, and has DRAM. */
bool is_arms_dram_config(const char *product, const char *name);

/* The options alone, with those that make Vela write the names of the layers. */
void list_vela_words(const struct vela_options *options, struct vela_words *words);
/* Quotes it only if it must. */
void put_shell_word(FILE *out, const char *word);

#endif /* LIB_ADVICE_VELA_OPTIONS_H */
