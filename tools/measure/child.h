/* SPDX-License-Identifier: MIT */
/* The one COMMAND that is being measured, and the signals that end a measurement. */
#ifndef TOOLS_MEASURE_CHILD_H
#define TOOLS_MEASURE_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * From now on SIGINT, SIGTERM and SIGHUP ask for a stop and are passed to COMMAND.
 * Returns a descriptor that polls readable after one of them or COMMAND's end, or
 * -1 having printed an error.
 */
int child_watch_signals(void);

struct child_spec {
	char **command; /* or */
	int (*function)(void *data); /* run in a forked process; returns an exit code */
	int (*before_exec)(pid_t pid, void *data); /* optional; returns an exit code */
	void *data;
	bool stdout_to_stderr;
};

/*
 * Returns an exit code: 127 if COMMAND was not found, 126 if it could not be run. It may be
 * called again after child_finish().
 */
int child_start(const struct child_spec *spec);
/* Whether a signal has come or COMMAND has ended. Call it when the descriptor is readable. */
bool child_should_stop(void);
/* Whether SIGINT, SIGTERM or SIGHUP has come. */
bool child_was_signalled(void);
/*
 * Ends COMMAND if it still runs, with all that it has started. Returns its exit code,
 * or 0 if it ended as it was asked to.
 */
int child_finish(void);

struct child_end {
	bool ran;
	bool stopped_by_us; /* it was asked to end, and did not fail in another way */
	int exit_code;
	int signal; /* the one that killed it, or 0 */
};

/* How COMMAND ended, after child_finish(). */
struct child_end child_get_end(void);

#endif /* TOOLS_MEASURE_CHILD_H */
