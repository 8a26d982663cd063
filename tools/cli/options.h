/* SPDX-License-Identifier: MIT */
/* The command line of a subcommand, and its --help, from one description. */
#ifndef TOOLS_CLI_OPTIONS_H
#define TOOLS_CLI_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format.h"

/* The common options that a subcommand takes. */
enum {
	TAKES_EVENTS = 1 << 0, /* -e, which may be repeated */
	TAKES_INTERVAL = 1 << 1, /* -I */
	TAKES_DURATION = 1 << 2, /* -t */
	TAKES_COUNT = 1 << 3, /* -n */
	TAKES_INFERENCES = 1 << 4, /* --inferences */
	TAKES_DEVICE = 1 << 5, /* -d */
	TAKES_OUTPUT = 1 << 6, /* -o */
	TAKES_MODEL = 1 << 7, /* --model, once */
	TAKES_STRICT = 1 << 8, /* --strict */
	TAKES_CLOCK = 1 << 9, /* --clock */
	TAKES_POLL = 1 << 10, /* --poll */
	TAKES_MODELS = 1 << 11, /* --model, once for each model */
	TAKES_KEEP_AWAKE = 1 << 12, /* --keep-awake */
	TAKES_COMMAND = 1 << 13, /* COMMAND in place of operands, --user and perf's -a */
	TAKES_MEASUREMENT = TAKES_EVENTS | TAKES_INTERVAL | TAKES_DURATION | TAKES_COUNT |
			    TAKES_INFERENCES | TAKES_DEVICE | TAKES_OUTPUT | TAKES_STRICT |
			    TAKES_POLL | TAKES_KEEP_AWAKE | TAKES_COMMAND,
};

#define MAX_GIVEN_MODELS 64

/* Set any defaults before parsing. What is not given is left alone. */
struct options {
	const char *events;
	const char *device;
	const char *output;
	const char *model; /* the first of @models, or NULL */
	const char *models[MAX_GIVEN_MODELS];
	size_t num_models;
	size_t format; /* an index in the syntax's formats */
	uint64_t interval_ns;
	uint64_t duration_ns;
	uint64_t count;
	uint64_t inferences;
	uint64_t clock_hz;
	uint64_t poll_ns;
	bool strict;
	bool keep_awake;
	char **command; /* NULL if there is none */
	char **operands;
	size_t num_operands;
};

/* Stores @text in @target. Returns NULL, or what is wrong with it. */
typedef const char *(*option_parser)(const char *text, void *target);

const char *option_flag(const char *text, void *target); /* bool */
const char *option_text(const char *text, void *target); /* const char * */
const char *option_input(const char *text, void *target); /* const char *, a file to read */
const char *option_count(const char *text, void *target); /* uint64_t */
const char *option_positive(const char *text, void *target); /* uint64_t, 1 or more */
const char *option_time(const char *text, void *target); /* uint64_t ns, above 0 */
const char *option_size(const char *text, void *target); /* uint64_t bytes */

struct option_spec {
	const char *name;
	char letter; /* or 0 */
	const char *argument; /* as --help names it, or NULL if there is none */
	const char *help;
	option_parser parse;
	void *target;
};

struct syntax {
	const char *usage; /* "stat [OPTIONS] [-- COMMAND]" */
	const char *about; /* whole lines, with the defaults */
	const char *examples; /* whole lines */
	unsigned int takes;
	struct format_table format_table; /* for -f */
	const struct option_spec *own; /* ends with an empty entry */
	size_t min_operands;
	size_t max_operands;
	bool command_needs_dashes;
	void (*more_help)(void);
};

/*
 * @argv[0] is the subcommand. Exits after --help, and after a usage error. An option that is
 * repeated is parsed each time. No output can replace an option_input(), an operand or a
 * word of COMMAND.
 */
void options_parse(const struct syntax *syntax, int argc, char **argv, struct options *options);

#endif /* TOOLS_CLI_OPTIONS_H */
