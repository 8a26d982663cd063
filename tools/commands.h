/* SPDX-License-Identifier: MIT */
/* The subcommands. @argv[0] is the subcommand's name, and the result is the exit code. */
#ifndef TOOLS_COMMANDS_H
#define TOOLS_COMMANDS_H

/* The default one. Its --help ends by calling @list_commands. */
int cmd_sample(int argc, char **argv, void (*list_commands)(void));
int cmd_list(int argc, char **argv);
int cmd_tune(int argc, char **argv);
int cmd_stat(int argc, char **argv);
int cmd_record(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_profile(int argc, char **argv);
int cmd_diff(int argc, char **argv);
int cmd_top(int argc, char **argv);
int cmd_doctor(int argc, char **argv);

#endif /* TOOLS_COMMANDS_H */
