// SPDX-License-Identifier: MIT
/* The options with which Vela builds a model for the board that it was measured on. */
#include "advice_rule.h"
#include "array.h"

#define ARM_INI "Arm/vela.ini"
/* NXP's Vela 3 does not find the file by its short name. */
#define ARM_INI_BY_PATH                                                                            \
	"\"$(python3 -c 'import ethosu.vela as v; print(v.__path__[0])')/../config_files/" ARM_INI \
	"\""
#define SAME_RATE 0.05
#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.+"

/* Those with DRAM, as Dedicated_Sram needs. The first that fits an NPU is its usual one. */
static const struct system_config {
	const char *product;
	unsigned int least_macs;
	const char *file, *name;
	double dram_rate; /* in bytes a cycle */
} configs[] = {
	/* Arm's file gives U55 only flash. The one U55 that runs under Linux is Renesas'. */
	{ "u55", 0, "RZG3E_vela.ini", "RZG3E_DIRECT_DRIVE", 3.75 },
	{ "u65", 0, ARM_INI, "Ethos_U65_High_End", 3.75 },
	{ "u65", 0, ARM_INI, "Ethos_U65_Mid_End", 7.5 },
	{ "u65", 0, ARM_INI, "Ethos_U65_Client_Server", 12 },
	{ "u85", 1024, ARM_INI, "Ethos_U85_SYS_DRAM_High", 24 },
	{ "u85", 0, ARM_INI, "Ethos_U85_SYS_DRAM_Mid", 12 },
	{ "u85", 0, ARM_INI, "Ethos_U85_SYS_DRAM_Low", 7.5 },
};

static double distance(const struct system_config *config, double dram_rate)
{
	return fabs(log(config->dram_rate / dram_rate));
}

/* The usual one if @dram_rate is NAN. */
static const struct system_config *nearest_config(const struct profile *profile, double dram_rate)
{
	const struct recording_source *npu = &profile->recording.source;
	const struct system_config *best = NULL;

	for (const struct system_config *config = configs; config < configs + ARRAY_SIZE(configs);
	     config++)
		if (!strcmp(config->product, npu->product) &&
		    npu->macs_per_cycle >= config->least_macs &&
		    (!best || distance(config, dram_rate) < distance(best, dram_rate)))
			best = config;
	return best ?: configs;
}

double usual_config_rate(const struct profile *profile)
{
	return nearest_config(profile, NAN)->dram_rate;
}

double planned_dram_rate(const struct evidence *evidence)
{
	const struct build *build = &evidence->facts->build;

	if (!build->has_plan || !build->clock_hz || build->weights_in == PLAN_SRAM)
		return NAN;
	return (double)build->plan[build->weights_in].bytes_per_s / (double)build->clock_hz;
}

/* For a shell. @length bytes of @text come before @suffix. */
static void put_word(FILE *out, const char *text, size_t length, const char *suffix)
{
	bool quoted = strspn(text, PLAIN_CHARACTERS) < length;

	fputs(*text == '-' ? " ./" : " ", out);
	if (quoted)
		fputc('\'', out);
	for (size_t i = 0; i < length; i++) {
		if (text[i] == '\'')
			fputs("'\\''", out);
		else
			fputc(text[i], out);
	}
	fprintf(out, "%s%s", suffix, quoted ? "'" : "");
}

/* Vela names its output after its input. */
static void put_source(FILE *out, const struct evidence *evidence)
{
	static const char ending[] = "_vela.tflite";
	const char *name = evidence->profile->network->model_name ?: "";
	size_t length = strlen(name), stem = length - strlen(ending);

	if (evidence->facts->kind == MODEL_PLAIN)
		put_word(out, name, length, "");
	else if (length > strlen(ending) && !strcmp(name + stem, ending))
		put_word(out, name, stem, ".tflite");
	else
		fputs(" MODEL.tflite", out);
}

static void put_configuration(FILE *out, const struct evidence *evidence,
			      const struct system_config *config)
{
	const struct build *build = &evidence->facts->build;
	bool is_vela_3 = build->vela_version && !strncmp(build->vela_version, "3.", 2);

	/* Vela's defaults are right if it was NXP's, on NXP's board. */
	if (!strcmp(build->system_config ?: "", "internal-default") &&
	    build->memory_mode == MEMORY_MODE_DEDICATED_SRAM &&
	    distance(config, planned_dram_rate(evidence)) < SAME_RATE)
		return;
	fprintf(out, " --config %s --system-config %s --memory-mode Dedicated_Sram",
		is_vela_3 && !strcmp(config->file, ARM_INI) ? ARM_INI_BY_PATH : config->file,
		config->name);
}

void put_vela_command(FILE *out, const struct evidence *evidence)
{
	const struct profile *profile = evidence->profile;
	const struct recording_source *npu = &profile->recording.source;
	const struct build *build = &evidence->facts->build;
	const struct system_config *config =
		nearest_config(profile, evidence->best_rate[weights_port(evidence)]);
	/* Arm's delegate for the mainline driver needs both. */
	bool for_arm_delegate = evidence->facts->kind == MODEL_PLAIN;
	char cache[24] = "SRAM_BYTES";

	if (profile->memory.sram_bytes)
		snprintf(cache, sizeof(cache), "%llu",
			 (unsigned long long)profile->memory.sram_bytes);
	if (evidence->facts->kind == MODEL_EXECUTORCH) {
		fprintf(out,
			"EthosUCompileSpec(\"ethos-%s-%u\", config_ini=\"%s\", system_config=\"%s\", "
			"memory_mode=\"Dedicated_Sram\", extra_flags=[\"--arena-cache-size=%s\", "
			"\"--optimise=Performance\"%s%s])",
			config->product, npu->macs_per_cycle, config->file, config->name, cache,
			build->cop2 ? ", \"--cop-format=COP2\"" : "",
			build->separate_io_regions ? ", \"--separate-io-regions\"" : "");
		return;
	}

	fputs("vela", out);
	put_source(out, evidence);
	fprintf(out, " --accelerator-config ethos-%s-%u", config->product, npu->macs_per_cycle);
	put_configuration(out, evidence, config);
	fprintf(out, " --arena-cache-size %s --optimise Performance%s%s " VELA_FLAGS, cache,
		build->cop2 || for_arm_delegate ? " --cop-format COP2" : "",
		build->separate_io_regions || for_arm_delegate ? " --separate-io-regions" : "");
}
