// SPDX-License-Identifier: MIT
#include "options.h"

#include <ethosu-mon.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "encode.h"
#include "message.h"
#include "output.h"
#include "output_guard.h"
#include "units.h"
#include "user.h"

#define MAX_OPTIONS 48
#define FIRST_LONG_KEY 256
#define HELP_COLUMN 26

struct parser {
	const struct syntax *syntax;
	struct options *options;
	struct option_spec specs[MAX_OPTIONS];
	size_t num_specs;
	char formats[160];
	char *events;
	bool all_cpus, help, version;
};

const char *option_flag(const char *text, void *target)
{
	(void)text;
	*(bool *)target = true;
	return NULL;
}

const char *option_text(const char *text, void *target)
{
	*(const char **)target = text;
	return *text ? NULL : "it is empty";
}

const char *option_input(const char *text, void *target)
{
	output_protect(text);
	return option_text(text, target);
}

static const char *option_models(const char *text, void *target)
{
	struct options *options = target;

	if (options->num_models == MAX_GIVEN_MODELS)
		return "there are too many models";
	options->model = options->model ?: text;
	return option_input(text, &options->models[options->num_models++]);
}

static const char *option_model(const char *text, void *target)
{
	const struct options *options = target;

	return options->model ? "this command takes only one model" : option_models(text, target);
}

const char *option_count(const char *text, void *target)
{
	return parse_count(text, target);
}

const char *option_size(const char *text, void *target)
{
	return parse_size(text, target);
}

static const char *above_zero(const char *problem, const uint64_t *value)
{
	return problem || *value ? problem : "it must be more than 0";
}

const char *option_positive(const char *text, void *target)
{
	return above_zero(parse_count(text, target), target);
}

const char *option_time(const char *text, void *target)
{
	return above_zero(parse_time(text, 0, target), target);
}

static const char *option_clock(const char *text, void *target)
{
	return above_zero(parse_frequency(text, target), target);
}

static const char *option_interval(const char *text, void *target)
{
	uint64_t *ns = target;
	const char *problem = parse_time(text, NS_PER_MS, ns);

	if (!problem && (*ns < ETHOSU_MON_MIN_INTERVAL_NS || *ns > ETHOSU_MON_MAX_INTERVAL_NS))
		return "the interval must be from 10us to 365d";
	return problem;
}

static const char *option_events(const char *text, void *target)
{
	/* The joined list is in use until the program ends. */
	static char *joined;
	struct parser *parser = target;
	char *before = joined;

	if (asprintf(&joined, "%s%s%s", parser->events ?: "", parser->events ? "," : "", text) < 0)
		must(NULL);
	free(before);
	parser->events = joined;
	parser->options->events = joined;
	return *text ? NULL : "the event list is empty";
}

static const char *option_format(const char *text, void *target)
{
	struct parser *parser = target;
	const struct format_table *table = &parser->syntax->format_table;

	for (size_t i = 0; i < table->count; i++) {
		const struct format_spec *format = format_at(table, i);

		if (!strcasecmp(text, format->name)) {
			parser->options->format = i;
			return encoder_missing_for(format->needs);
		}
	}
	return parser->formats;
}

static const char *option_user(const char *text, void *target)
{
	(void)target;
	return user_choose(text);
}

static void add_spec(struct parser *parser, struct option_spec spec)
{
	if (parser->num_specs == MAX_OPTIONS)
		abort();
	parser->specs[parser->num_specs++] = spec;
}

static void add_format_spec(struct parser *parser)
{
	const struct format_table *table = &parser->syntax->format_table;

	for (size_t i = 0; i < table->count; i++) {
		size_t used = strlen(parser->formats);

		snprintf(parser->formats + used, sizeof(parser->formats) - used, "%s%s",
			 i ? ", " : "one of ", format_at(table, i)->name);
	}
	add_spec(parser, (struct option_spec){ "format", 'f', "NAME", parser->formats,
					       option_format, parser });
}

static void collect_specs(struct parser *parser)
{
	const struct syntax *syntax = parser->syntax;
	struct options *options = parser->options;
	/* In the order of the TAKES_* bits. */
	const struct option_spec common[] = {
		{ "events", 'e', "LIST", "what to count; 'ethosu-mon list' shows the names",
		  option_events, parser },
		{ "interval", 'I', "TIME",
		  "the interval, such as 250us or 2s; a plain number is in ms", option_interval,
		  &options->interval_ns },
		{ "duration", 't', "TIME", "stop after this long", option_time,
		  &options->duration_ns },
		{ "count", 'n', "N", "stop after N intervals", option_positive, &options->count },
		{ "inferences", 0, "N", "stop after N jobs (profile: N frames)", option_positive,
		  &options->inferences },
		{ "device", 'd', "NPU", "which NPU, such as ethosu_1; by default the first",
		  option_text, &options->device },
		{ "output", 'o', "FILE", "write the results to FILE", option_text,
		  &options->output },
		{ "model", 0, "FILE", "the model's .tflite or .pte file", option_model, options },
		{ "strict", 0, NULL, "exit with 3 after a loss, a hung job or a missed deadline",
		  option_flag, &options->strict },
		{ "clock", 0, "RATE",
		  "the NPU's clock, such as 800MHz, if the board does not give it", option_clock,
		  &options->clock_hz },
		{ "poll", 0, "TIME",
		  "how often to look for jobs, if the board does not report them", option_time,
		  &options->poll_ns },
		{ "model", 0, "FILE", "a model's .tflite or .pte file; give it once for each model",
		  option_models, options },
		{ "keep-awake", 0, NULL, "do not let the NPU sleep between jobs", option_flag,
		  &options->keep_awake },
		{ "all-cpus", 'a', NULL, "has no effect; it is accepted because perf has it",
		  option_flag, &parser->all_cpus },
	};

	for (size_t i = 0; i < ARRAY_SIZE(common); i++) {
		if (syntax->takes >> i & 1)
			add_spec(parser, common[i]);
	}
	if (syntax->takes & TAKES_COMMAND)
		add_spec(parser,
			 (struct option_spec){ "user", 0, "USER",
					       "run COMMAND as this user, a name or a number",
					       option_user, NULL });
	if (syntax->format_table.count)
		add_format_spec(parser);
	for (const struct option_spec *spec = syntax->own; spec && spec->name; spec++)
		add_spec(parser, *spec);
	add_spec(parser, (struct option_spec){ "help", 'h', NULL, "show this help", option_flag,
					       &parser->help });
	add_spec(parser, (struct option_spec){ "version", 0, NULL, "show the version", option_flag,
					       &parser->version });
}

static void print_help(const struct parser *parser)
{
	const struct syntax *syntax = parser->syntax;

	printf("Usage: ethosu-mon %s\n\n%s\nOptions:\n", syntax->usage, syntax->about ?: "");
	for (size_t i = 0; i < parser->num_specs; i++) {
		const struct option_spec *spec = &parser->specs[i];
		int width = spec->letter ? printf("  -%c, ", spec->letter) : printf("      ");

		width += printf("--%s %s", spec->name, spec->argument ?: "");
		if (width >= HELP_COLUMN) {
			putchar('\n');
			width = 0;
		}
		printf("%*s%s\n", HELP_COLUMN - width, "", spec->help);
	}
	if (syntax->more_help)
		syntax->more_help();
	if (syntax->examples)
		printf("\nExamples:\n%s", syntax->examples);
}

static __attribute__((noreturn)) void exit_after_printing(void)
{
	struct output output = { .file = stdout, .name = "stdout" };

	exit(output_flush(&output));
}

static __attribute__((noreturn)) void exit_with_usage(const struct syntax *syntax)
{
	print_note("Usage: ethosu-mon %s (--help says more)", syntax->usage);
	exit(EXIT_USAGE);
}

static int key_of(const struct parser *parser, size_t index)
{
	return parser->specs[index].letter ?: FIRST_LONG_KEY + (int)index;
}

static void apply(struct parser *parser, int key, const char *argument)
{
	for (size_t i = 0; i < parser->num_specs; i++) {
		const struct option_spec *spec = &parser->specs[i];
		const char *problem;

		if (key_of(parser, i) != key)
			continue;
		problem = spec->parse(argument, spec->target);
		if (problem)
			exit(usage_error("--%s '%s': %s", spec->name, argument ?: "", problem));
	}

	if (parser->help)
		print_help(parser);
	if (parser->version)
		printf("ethosu-mon %s\n", ethosu_mon_get_version());
	if (parser->help || parser->version)
		exit_after_printing();
}

static void read_options(struct parser *parser, int argc, char **argv)
{
	struct option longs[MAX_OPTIONS + 1] = { 0 };
	char shorts[2 * MAX_OPTIONS + 3] = "", *end = shorts;
	int key;

	/* COMMAND's own options are not ours. */
	end = stpcpy(end, parser->syntax->takes & TAKES_COMMAND ? "+:" : ":");
	for (size_t i = 0; i < parser->num_specs; i++) {
		const struct option_spec *spec = &parser->specs[i];

		longs[i] = (struct option){ spec->name, !!spec->argument, NULL, key_of(parser, i) };
		if (spec->letter)
			*end++ = spec->letter;
		if (spec->letter && spec->argument)
			*end++ = ':';
	}

	optind = 0;
	while ((key = getopt_long(argc, argv, shorts, longs, NULL)) >= 0) {
		if (key == ':')
			print_error("option '%s' needs a value", argv[optind - 1]);
		else if (key == '?' && optopt && optopt < FIRST_LONG_KEY && !strchr(shorts, optopt))
			print_error("unknown option '-%c'", optopt);
		else if (key == '?')
			print_error(optopt ? "option '%s' takes no value" :
					     "unknown or ambiguous option '%s'",
				    argv[optind - 1]);

		if (key == ':' || key == '?')
			exit_with_usage(parser->syntax);
		apply(parser, key, optarg);
	}
}

void options_parse(const struct syntax *syntax, int argc, char **argv, struct options *options)
{
	struct parser parser = { .syntax = syntax, .options = options };
	size_t rest;

	collect_specs(&parser);
	read_options(&parser, argc, argv);
	rest = argc - optind;
	for (int i = optind; i < argc; i++)
		output_protect(argv[i]);

	if (!(syntax->takes & TAKES_COMMAND)) {
		options->operands = argv + optind;
		options->num_operands = rest;
	} else if (rest) {
		options->command = argv + optind;
	}

	if (options->command && syntax->command_needs_dashes && strcmp(argv[optind - 1], "--") != 0)
		print_error(
			"'%s' is out of place: a subcommand comes first, and COMMAND after '--'",
			argv[optind]);
	else if (user_chosen() && !options->command)
		print_error("--user needs a COMMAND to run");
	else if (options->num_operands < syntax->min_operands)
		print_error("an argument is missing");
	else if (options->num_operands > syntax->max_operands)
		print_error("unexpected argument '%s'", options->operands[syntax->max_operands]);
	else
		return;
	exit_with_usage(syntax);
}
