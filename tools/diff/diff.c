// SPDX-License-Identifier: MIT
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/options.h"
#include "cli/output.h"
#include "commands.h"
#include "compare/flaws.h"
#include "diff_result.h"
#include "tables/profile_input.h"

/* Latency varies from run to run, so a smaller rise is not worth a warning. */
#define MIN_LATENCY_WARNING 0.1

static const struct {
	struct format_spec spec;
	enum result_format format;
} formats[] = {
	{ { "table", NEEDS_NOTHING }, RESULT_TEXT },
	{ { "csv", NEEDS_CSV }, RESULT_CSV },
	{ { "json", NEEDS_JSON }, RESULT_JSON },
	{ { "markdown", NEEDS_NOTHING }, RESULT_MARKDOWN },
	{ { "html", NEEDS_NOTHING }, RESULT_HTML },
};

/* A plain 0.05 could be 5% or 0.05%, so the sign is needed. */
static const char *option_percentage(const char *text, void *target)
{
	char *end;
	double percent = strtod(text, &end);
	bool has_number = end != text;

	end += strspn(end, " ");
	if (!has_number || *end != '%' || end[1 + strspn(end + 1, " ")] || !isfinite(percent) ||
	    percent < 0)
		return "write a percentage with its sign, such as 5% or 0.5%";
	*(double *)target = percent / 100;
	return NULL;
}

#define warn(diff, ...) must_succeed(text_list_add(&(diff)->warnings, __VA_ARGS__))

static void warn_of_hardware(struct diff *diff)
{
	const char *mismatch = NULL;

	for (size_t i = 0; i < diff->list.count && !mismatch; i++) {
		const struct comparison *comparison = &diff->list.models[i];

		if (has_both_sides(comparison))
			mismatch = hardware_mismatch(comparison->pair.profiles[0],
						     comparison->pair.profiles[1]);
	}
	if (mismatch)
		warn(diff, "%s", mismatch);
}

/* The gate gives these as its reasons, so they are warnings only without one. */
static void warn_of_flaws(struct diff *diff)
{
	for (size_t side = 0; side < 2; side++) {
		const struct profile *profile = diff->list.recordings[side];
		const char *flaw = recording_flaw(profile) ?: section_flaw(profile);

		for (const struct profile *each = profile->next; each && !flaw; each = each->next)
			flaw = section_flaw(each);
		if (flaw)
			warn(diff, "%s %s", profile->recording.path, flaw);
	}
}

/* One that has not hung fails nothing: the end of a recording may cut off any job. */
static void warn_of_unfinished_jobs(struct diff *diff)
{
	for (size_t side = 0; side < 2; side++) {
		const struct profile *profile = diff->list.recordings[side];

		if (profile->frames->unfinished_jobs && !profile->frames->hung_jobs)
			warn(diff, "%s ends in an unfinished job", profile->recording.path);
	}
}

static void warn_of_untested_latency(struct diff *diff, const struct comparison *comparison)
{
	const struct profile *const *profiles = comparison->pair.profiles;
	double a_ns = section_summarize(profiles[0]->section, FRAME_LATENCY, 1).median;
	double b_ns = section_summarize(profiles[1]->section, FRAME_LATENCY, 1).median;

	if (b_ns > a_ns * (1 + fmax(diff->limits.cycles, MIN_LATENCY_WARNING)))
		warn(diff,
		     "a median latency rose from %s to %s, which only --fail-latency-above tests",
		     format_time(a_ns).text, format_time(b_ns).text);
}

static void find_warnings(struct diff *diff)
{
	bool names_differ = false;

	/* A limit on the cycles fails for this. */
	if (isnan(diff->limits.cycles))
		warn_of_hardware(diff);
	if (!diff->failures.count && !needs_baseline(&diff->limits))
		warn_of_flaws(diff);
	warn_of_unfinished_jobs(diff);
	for (size_t i = 0; i < diff->list.count; i++) {
		const struct comparison *comparison = &diff->list.models[i];
		const struct profile *const *profiles = comparison->pair.profiles;

		if (!has_both_sides(comparison))
			continue;
		names_differ |= profiles[0]->breakdown.network->named !=
				profiles[1]->breakdown.network->named;
		if (needs_baseline(&diff->limits) && isnan(diff->limits.latency) &&
		    !diff->failures.count)
			warn_of_untested_latency(diff, comparison);
	}
	if (names_differ)
		warn(diff,
		     "only one recording has the names of layers, so few will match: give the "
		     "other's model, or --no-names");
}

static int show(struct diff *diff, size_t format, struct output *output)
{
	int ret = output_begin(output);

	if (ret)
		return ret;
	must_succeed(check_gate(&diff->list, &diff->limits, &diff->failures));
	find_warnings(diff);
	write_diff(output->file, diff, formats[format].format);
	ret = output_flush(output);

	/* A person at a terminal has just read them, but a log must get them too. */
	if (formats[format].format != RESULT_TEXT || !isatty(fileno(output->file))) {
		print_warnings(&diff->warnings);
		for (size_t i = 0; i < diff->failures.count; i++)
			print_error("the gate failed: %s", diff->failures.lines[i]);
	}
	return !ret && diff->failures.count ? EXIT_GATE : ret;
}

static int compare_files(struct diff *diff, const struct options *options,
			 const char *const models[2], struct profile_inputs inputs,
			 struct output *output)
{
	struct profile profiles[2] = { 0 };
	struct ethosu_mon_error error;
	int ret = 0;

	inputs.allow_empty = has_limits(&diff->limits);
	for (size_t side = 0; side < 2 && !ret; side++) {
		inputs.model = models[side] ?: options->model;
		ret = profile_load(&profiles[side], options->operands[side], &inputs);
	}
	if (!ret)
		ret = library_status(compare_recordings(&diff->list, &profiles[0], &profiles[1],
							&error),
				     &error);
	if (!ret)
		ret = show(diff, options->format, output);

	text_list_free(&diff->failures);
	text_list_free(&diff->warnings);
	comparison_list_free(&diff->list);
	profile_free(&profiles[0]);
	profile_free(&profiles[1]);
	return ret;
}

int cmd_diff(int argc, char **argv)
{
	struct diff diff = { .limits = NO_GATE_LIMITS };
	struct profile_inputs inputs = { 0 };
	const char *models[2] = { NULL };
	struct options options = { 0 };
	struct output output = { 0 };
	const struct option_spec own[] = {
		{ "fail-above", 0, "PERCENT",
		  "fail if a frame's median NPU cycles rise by more than this", option_percentage,
		  &diff.limits.cycles },
		{ "fail-latency-above", 0, "PERCENT",
		  "fail if the median latency rises by more than this", option_percentage,
		  &diff.limits.latency },
		{ "fail-p99-above", 0, "PERCENT",
		  "fail if the latency's 99th percentile rises by more than this",
		  option_percentage, &diff.limits.p99 },
		{ "budget", 0, "TIME", "fail if that percentile in B is longer than this",
		  option_time, &diff.limits.budget_ns },
		{ "model-a", 0, "FILE", "like --model, for A alone", option_input, &models[0] },
		{ "model-b", 0, "FILE", "like --model, for B alone", option_input, &models[1] },
		{ "all", 0, NULL, "show every layer, not only those that changed most", option_flag,
		  &diff.shows_all },
		{ "no-names", 0, NULL, "compare operations, not the model's layers", option_flag,
		  &inputs.files.ignore },
		{ 0 },
	};
	const struct syntax syntax = {
		.usage = "diff [OPTIONS] A B",
		.about =
			"Compares the frames of two recordings, model by model and layer by layer, and names\n"
			"the main cause of a change. With a limit or a budget it is a gate: it exits with 3 if\n"
			"any model is over the limit, or if the recordings cannot prove that none is.\n",
		.examples =
			"  ethosu-mon diff ethosu.data.old ethosu.data\n"
			"  ethosu-mon diff --fail-above 5% --budget 20ms baseline.data new.data\n"
			"  ethosu-mon diff -f html -o change.html baseline.data new.data\n",
		.takes = TAKES_OUTPUT | TAKES_MODEL,
		.format_table = FORMAT_TABLE(formats),
		.own = own,
		.min_operands = 2,
		.max_operands = 2,
	};
	int ret;

	options_parse(&syntax, argc, argv, &options);
	ret = output_open(&output, options.output);
	if (ret)
		return ret;
	return output_finish(&output, compare_files(&diff, &options, models, inputs, &output));
}
