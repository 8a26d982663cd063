// SPDX-License-Identifier: MIT
#include "vela_options.h"

#include <inttypes.h>

#include "array.h"

#define ARM_INI "Arm/vela.ini"
#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.+/"

/* Those with DRAM, as Dedicated_Sram needs. The first that fits an NPU is its usual one. */
static const struct {
	const char *product;
	unsigned int least_macs;
	const char *name;
} configs[] = {
	/* Arm's file gives U55 only flash, and a vendor's own file could be anywhere. */
	{ "u55", 0, "Ethos_U65_High_End" },	    { "u65", 0, "Ethos_U65_High_End" },
	{ "u65", 0, "Ethos_U65_Mid_End" },	    { "u65", 0, "Ethos_U65_Client_Server" },
	{ "u85", 1024, "Ethos_U85_SYS_DRAM_High" }, { "u85", 0, "Ethos_U85_SYS_DRAM_Mid" },
	{ "u85", 0, "Ethos_U85_SYS_DRAM_Low" },
};

struct vela_options usual_vela_options(const char *product, unsigned int macs_per_cycle,
				       uint64_t sram_bytes, bool old_compiler)
{
	struct vela_options options = { product, macs_per_cycle, .cache_bytes = sram_bytes };

	/* NXP's Vela 3 does not find Arm's file, and its defaults are for Dedicated_Sram. */
	if (old_compiler && !strcmp(product, "u65"))
		return options;
	for (size_t i = 0; i < ARRAY_SIZE(configs) && !options.system_config; i++) {
		if (!strcmp(configs[i].product, product) &&
		    macs_per_cycle >= configs[i].least_macs) {
			options.config_file = ARM_INI;
			options.system_config = configs[i].name;
		}
	}
	return options;
}

bool is_arms_dram_config(const char *product, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(configs); i++)
		if (!strcmp(configs[i].product, product) && !strcmp(configs[i].name, name))
			return true;
	return false;
}

static const char **add_option(const char **next, const char *option, const char *value)
{
	next[0] = option;
	next[1] = value;
	return next + 2;
}

void list_vela_words(const struct vela_options *options, struct vela_words *words)
{
	const char **next = words->items;

	snprintf(words->accelerator, sizeof(words->accelerator), "ethos-%s-%u", options->product,
		 options->macs_per_cycle);
	snprintf(words->cache, sizeof(words->cache), "%" PRIu64, options->cache_bytes);

	next = add_option(next, "--accelerator-config", words->accelerator);
	if (options->config_file) {
		next = add_option(next, "--config", options->config_file);
		next = add_option(next, "--system-config", options->system_config);
		next = add_option(next, "--memory-mode", "Dedicated_Sram");
	}
	next = add_option(next, "--arena-cache-size", words->cache);
	next = add_option(next, "--optimise", options->for_size ? "Size" : "Performance");
	if (options->cop2)
		next = add_option(next, "--cop-format", "COP2");
	if (options->separate_io_regions)
		*next++ = "--separate-io-regions";
	*next++ = "--enable-debug-db";
	*next++ = "--verbose-performance";
	*next = NULL;
}

void put_shell_word(FILE *out, const char *word)
{
	if (*word && !word[strspn(word, PLAIN_CHARACTERS)]) {
		fputs(word, out);
		return;
	}
	fputc('\'', out);
	for (; *word; word++) {
		if (*word == '\'')
			fputs("'\\''", out);
		else
			fputc(*word, out);
	}
	fputc('\'', out);
}
