// SPDX-License-Identifier: MIT
#include <math.h>
#include <string.h>

#include "commands.h"
#include "common/message.h"
#include "common/options.h"
#include "common/profile_input.h"
#include "formats.h"
#include "report/view.h"

static const char *const format_names[] = { "table", "csv", "json", NULL };

static void (*const formats[])(FILE *out, const struct comparison *comparison) = {
	write_comparison_table,
	write_comparison_csv,
	write_comparison_json,
};

/* A plain 0.05 could be 5% or 0.05%, so the sign is needed. */
static const char *option_percentage(const char *text, void *target)
{
	char *end;
	double percent = strtod(text, &end);

	end += strspn(end, " ");
	if (end == text || *end != '%' || end[1 + strspn(end + 1, " ")] || !isfinite(percent) ||
	    percent < 0)
		return "write a percentage with its sign, such as 5% or 0.5%";
	*(double *)target = percent / 100;
	return NULL;
}

static void warn_of_differences(const struct comparison *comparison)
{
	const struct profile *a = comparison->profiles[0], *b = comparison->profiles[1];

	if (comparison_mismatch(comparison))
		print_warning("%s", comparison_mismatch(comparison));
	if (a->network && b->network && a->network->named != b->network->named)
		print_warning(
			"only one recording has Vela's layers, so none will match: give the other's "
			"model, or --no-names");
	for (size_t side = 0; side < 2; side++) {
		const struct profile *profile = comparison->profiles[side];

		if (profile->recording.gaps || profile->fold.failed || profile->fold.unmatched ||
		    (profile->num_layers && !profile->counted_cycles))
			print_warning("not all of %s is exact: `ethosu-mon report` says why",
				      profile->recording.path);
	}
}

static int show(struct comparison *comparison, size_t format, struct output *output)
{
	int ret = output_begin(output);

	if (ret)
		return ret;
	warn_of_differences(comparison);
	must_succeed(compare(comparison));
	formats[format](output->file, comparison);
	ret = output_flush(output);
	if (comparison->gate_failure) {
		print_error("--fail-above: %s", comparison->gate_failure);
		ret = EXIT_GATE;
	}
	comparison_free(comparison);
	return ret;
}

int cmd_diff(int argc, char **argv)
{
	struct profile profiles[2] = { 0 };
	struct comparison comparison = { .profiles = { &profiles[0], &profiles[1] }, .limit = NAN };
	struct profile_inputs inputs = { 0 };
	const char *models[2] = { NULL };
	struct options options = { 0 };
	struct output output = { 0 };
	const struct option_spec own[] = {
		{ "fail-above", 0, "PERCENT",
		  "exit with 3 if B's median is more than this above A's", option_percentage,
		  &comparison.limit },
		{ "model-a", 0, "FILE", "like --model, for A alone", option_text, &models[0] },
		{ "model-b", 0, "FILE", "like --model, for B alone", option_text, &models[1] },
		{ "no-names", 0, NULL, "compare operations, not Vela's layers", option_flag,
		  &inputs.files.ignore },
		{ 0 },
	};
	const struct syntax syntax = {
		.usage = "diff [OPTIONS] A B",
		.about =
			"Compares the NPU cycles of two recordings, layer by layer of the model before Vela,\n"
			"so that they may be of different Vela configurations. --fail-above also fails if\n"
			"either has no inference, a gap or a failed inference, or their NPUs or clocks differ.\n",
		.examples = "  ethosu-mon diff ethosu.data.old ethosu.data\n"
			    "  ethosu-mon diff --fail-above 5% baseline.data new.data\n",
		.takes = TAKES_OUTPUT | TAKES_MODEL,
		.formats = format_names,
		.own = own,
		.min_operands = 2,
		.max_operands = 2,
	};
	int ret;

	options_parse(&syntax, argc, argv, &options);
	inputs.allow_empty = !isnan(comparison.limit);
	ret = output_open(&output, options.output);
	for (size_t side = 0; side < 2 && !ret; side++) {
		inputs.model = models[side] ?: options.model;
		ret = refuse_overwrite(options.output, options.operands[side]) ?:
			      refuse_overwrite(options.output, inputs.model);
		ret = ret ?: load_profile(&profiles[side], options.operands[side], &inputs);
	}
	ret = ret ?: show(&comparison, options.format, &output);
	profile_free(&profiles[0]);
	profile_free(&profiles[1]);
	return output_close(&output) ?: ret;
}
