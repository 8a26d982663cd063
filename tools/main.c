// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/message.h"
#include "commands.h"

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "profile", cmd_profile,
	  "run a model, and show which layers are slow and what to change" },
	{ "tune", cmd_tune, "find the options of Vela that make a model fastest" },
	{ "stat", cmd_stat, "show an application's time per frame, load and bandwidth" },
	{ "record", cmd_record, "record an application's work on the NPU to a file" },
	{ "report", cmd_report, "show the frames, layers and advice of a recording" },
	{ "diff", cmd_diff, "compare two recordings, or fail a CI run if a model got slower" },
	{ "top", cmd_top, "watch the NPU's load and its users live" },
	{ "list", cmd_list, "list the NPUs and what they can count" },
	{ "doctor", cmd_doctor, "check the board, and say what to do next" },
	{ 0 },
};

static void list_commands(void)
{
	puts("\nSubcommands, each with its own --help:");
	for (const struct command *command = commands; command->name; command++)
		printf("  %-10s%s\n", command->name, command->summary);
}

static const struct command *find_command(const char *name)
{
	for (const struct command *command = commands; command->name; command++) {
		if (!strcmp(name, command->name))
			return command;
	}
	return NULL;
}

/* Or the next file that is opened would take a closed one's number, and get its text. */
static void occupy_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		/* Results that go to a closed stdout must still fail. */
		int access = fd == STDERR_FILENO ? O_WRONLY : O_RDONLY;

		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", access | O_CLOEXEC) < 0)
			exit(EXIT_FAILURE);
	}
}

int main(int argc, char **argv)
{
	const struct command *command;

	occupy_standard_descriptors();
	/* So that a message is one write, and does not mix with COMMAND's. */
	setlinebuf(stderr);

	if (argc < 2 || argv[1][0] == '-')
		return cmd_sample(argc, argv, list_commands);

	if (!strcmp(argv[1], "help")) {
		command = argc > 2 ? find_command(argv[2]) : NULL;
		argv[1] = "--help";
		return command ? command->run(2, argv) : cmd_sample(2, argv, list_commands);
	}

	command = find_command(argv[1]);
	if (!command)
		return usage_error("'%s' is not a subcommand: --help lists them. To measure a "
				   "program, put '--' before it",
				   argv[1]);
	return command->run(argc - 1, argv + 1);
}
