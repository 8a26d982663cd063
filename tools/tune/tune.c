// SPDX-License-Identifier: MIT
/* ethosu-mon tune: builds a model with several of Vela's options, and finds the fastest. */
#include <errno.h>

#include "cli/alloc.h"
#include "cli/output.h"
#include "commands.h"
#include "measure/child.h"
#include "model/load.h"
#include "search.h"
#include "stack/job.h"
#include "text_stream.h"

#define ROWS_SHOWN 8
/* With no NPU and no options, the board is taken to be an i.MX93 with NXP's BSP. */
#define USUAL_NPU "ethos-u65-256"
#define USUAL_SRAM_BYTES (384 * 1024)
#define FIRST_VELA_WITH_COP2 5

static const struct {
	struct format_spec spec;
	enum result_format format;
} formats[] = {
	{ { "table", NEEDS_NOTHING }, RESULT_TEXT },
	{ { "json", NEEDS_JSON }, RESULT_JSON },
	{ { "csv", NEEDS_CSV }, RESULT_CSV },
};

struct target {
	const char *product; /* NULL until it is known */
	unsigned int macs_per_cycle;
	uint64_t sram_bytes;
	bool is_here;
	bool needs_separate_io;
};

static const char *option_accelerator(const char *text, void *data)
{
	static const char *const products[] = { "u55", "u65", "u85" };
	struct target *target = data;
	uint64_t macs;

	for (size_t i = 0; i < ARRAY_SIZE(products); i++) {
		char start[16];
		int length = snprintf(start, sizeof(start), "ethos-%s-", products[i]);

		if (strncasecmp(text, start, length) != 0 || parse_count(text + length, &macs) ||
		    macs < 32 || macs > 2048 || (macs & (macs - 1)))
			continue;
		target->product = products[i];
		target->macs_per_cycle = macs;
		return NULL;
	}
	return "write an NPU as Vela does, such as " USUAL_NPU;
}

/* An NPU that is named is another board's, so its builds are not run here. */
static int find_target(struct target *target, const char *device)
{
	struct ethosu_mon_error error;
	const struct stack *stack;
	struct stack_npu npu;
	int ret;

	if (target->product)
		return target->sram_bytes ? 0 :
					    usage_error("--accelerator-config needs --sram too");
	ret = ethosu_job_identify(device, &stack, &npu, &error);
	if (ret == -ENODEV && !device) {
		option_accelerator(USUAL_NPU, target);
		target->sram_bytes = target->sram_bytes ?: USUAL_SRAM_BYTES;
		print_note("There is no NPU here, so the builds are for an " USUAL_NPU
			   " with %s KiB "
			   "of SRAM. For another board, give --accelerator-config and --sram.",
			   format_count(target->sram_bytes / 1024).text);
		return 0;
	}
	if (ret)
		return failure("%s", error.message);

	target->product = ethosu_config_product(npu.config);
	if (!target->product)
		return failure("this NPU is not one that ethosu-mon knows");
	target->macs_per_cycle = ethosu_config_macs(npu.config);
	target->is_here = true;
	target->needs_separate_io = stack->needs_separate_io;
	if (npu.sram_bytes && target->sram_bytes > npu.sram_bytes)
		return usage_error("--sram is more than the board's %u bytes", npu.sram_bytes);
	target->sram_bytes = target->sram_bytes ?: npu.sram_bytes;
	return target->sram_bytes ?
		       0 :
		       failure("the driver reports no SRAM: give its size with --sram");
}

static int check_model(const char *path)
{
	struct network network = { 0 };
	struct ethosu_mon_error error;
	int ret = network_load(&network, path, &(struct vela_files){ .ignore = true }, NULL,
			       &error);

	ret = library_status(ret, &error);
	if (!ret && network.facts.kind != MODEL_PLAIN)
		ret = failure(
			"%s has been compiled already: give the .tflite file that Vela takes, "
			"or compare builds with `ethosu-mon profile MODEL...`",
			path);
	network_free(&network);
	return ret;
}

static int choose_usual_options(struct search *search, const struct target *target)
{
	unsigned int major;
	int ret = vela_get_version(&search->vela, &major);

	search->usual = usual_vela_options(target->product, target->macs_per_cycle,
					   target->sram_bytes, major == 3);
	search->usual.cop2 = search->usual.separate_io_regions = target->needs_separate_io &&
								 major >= FIRST_VELA_WITH_COP2;
	return ret;
}

static void put_next_step(struct result *result, const struct search *search)
{
	char *command;
	size_t size;
	FILE *out = must(open_memstream(&command, &size));

	fputs("ethosu-mon profile", out);
	for (size_t i = 0; i < search->count; i++) {
		fputc(' ', out);
		put_shell_word(out, search->builds[i].path);
	}
	must_succeed(text_close(out, &command));

	put_builds(result, search->builds, search->count, MAX_BUILDS);
	result_say(result, SAY_ANSWER,
		   "Copy %s to the board, and run this there to %s:", search->vela.output_dir,
		   search->count > 1 ? "find the fastest" : "profile the only build");
	result_say(result, SAY_COMMAND, "%s", command);
	result_text(result, "profile_command", command);
	free(command);
}

static void put_winner(struct result *result, struct search *search)
{
	const struct timed_build *usual = search->builds, *best = search->builds;
	struct value gain;

	rank_builds(search->builds, search->count);
	while (usual->place)
		usual++;
	gain = build_gain(best, usual);
	put_builds(result, search->builds, search->count, ROWS_SHOWN);

	if (is_clear_gain(gain)) {
		result_say(result, SAY_ANSWER,
			   "%s is the fastest. It takes %.1f%% less time than the default build "
			   "(+/- %.1f%%). To make it again:",
			   best->path, 100 * gain.number, 100 * gain.margin);
	} else {
		best = usual;
		gain = build_gain(usual, usual);
		result_say(
			result, SAY_ANSWER,
			"The default build is best: no other is clearly faster. It is %s. To make "
			"it again:",
			best->path);
	}
	result_say(result, SAY_COMMAND, "%s", best->command);
	result_text(result, "best", best->path);
	result_text(result, "default", usual->path);
	result_number(result, "gain", gain.number);
	result_number(result, "gain_margin", gain.margin);
}

static int tune(struct search *search, const struct options *options, struct output *output)
{
	int ret = search_run(search) ?: output_begin(output);
	struct result *result;

	if (ret)
		return ret;
	result = result_open(output->file, formats[options->format].format);
	if (child_was_signalled())
		result_say(result, SAY_PROBLEM, "The search was stopped early.");
	result_bool(result, "stopped_early", child_was_signalled());
	result_count(result, "builds_made", search->num_made);
	if (search->measuring)
		put_winner(result, search);
	else
		put_next_step(result, search);
	result_close(result);
	return 0;
}

int cmd_tune(int argc, char **argv)
{
	struct search search = { .vela = { .program = "vela", .output_dir = "tuned" } };
	struct options options = { 0 };
	struct output output = { 0 };
	struct target target = { 0 };
	const struct option_spec own[] = {
		{ "vela", 0, "PROGRAM", "the compiler to run (default: vela)", option_input,
		  &search.vela.program },
		{ "output-dir", 0, "DIR", "put a new folder for each build here (default: tuned)",
		  option_text, &search.vela.output_dir },
		{ "accelerator-config", 0, "NPU", "only build, for another board: " USUAL_NPU,
		  option_accelerator, &target },
		{ "sram", 0, "SIZE", "the SRAM that the model may use, such as 96K", option_size,
		  &target.sram_bytes },
		{ 0 },
	};
	const struct syntax syntax = {
		.usage = "tune [OPTIONS] MODEL.tflite [-- VELA_OPTION...]",
		.about =
			"Compiles a model with your Vela in at most 24 ways that fit the board, times each\n"
			"different build, and names the fastest. It changes no file of yours.\n"
			"With no NPU, it makes the builds and prints the command that ranks them on the board.\n",
		.examples =
			"  ethosu-mon tune net.tflite\n"
			"  ethosu-mon tune net.tflite --accelerator-config ethos-u65-256 --sram 96K\n",
		.takes = TAKES_DEVICE | TAKES_OUTPUT | TAKES_INFERENCES | TAKES_CLOCK,
		.format_table = FORMAT_TABLE(formats),
		.own = own,
		.min_operands = 1,
		.max_operands = SIZE_MAX,
	};
	int ret;

	options_parse(&syntax, argc, argv, &options);
	search.vela.model = options.operands[0];
	search.vela.more_words = options.operands + 1;
	if (options.num_operands > 1 && *options.operands[1] != '-')
		return usage_error("tune takes one model, so '%s' is out of place",
				   options.operands[1]);

	ret = check_model(search.vela.model);
	if (!ret)
		ret = find_target(&target, options.device);
	if (!ret)
		ret = choose_usual_options(&search, &target);
	if (!ret)
		ret = output_open(&output, options.output);
	search.measuring = target.is_here ? &options : NULL;
	if (!ret)
		ret = tune(&search, &options, &output);
	search_free(&search);
	return output_finish(&output, ret);
}
