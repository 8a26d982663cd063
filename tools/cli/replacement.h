/* SPDX-License-Identifier: MIT */
/*
 * A new file that takes the place of an old one in one step, with its owner and mode.
 * Those that return an int give 0, or -1 with errno.
 */
#ifndef TOOLS_CLI_REPLACEMENT_H
#define TOOLS_CLI_REPLACEMENT_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

struct replacement {
	char target[PATH_MAX]; /* with links followed; it need not exist */
	char temporary[PATH_MAX + 32]; /* the new file's name meanwhile, if it needs one */
	bool by_copy; /* the target can be written, but not renamed or given its owner again */
};

/* Returns 1, with @target set to that link, if the path leads to an open descriptor in /proc. */
int replacement_follow_links(struct replacement *replacement, const char *path);
/* Returns a descriptor for the new file, which can be read too, or -1. */
int replacement_create(struct replacement *replacement);
/* If @keep_as is not NULL, a file that is there gets that name. @fd stays open. */
int replacement_publish(struct replacement *replacement, int fd, const char *keep_as);
/* Removes what is left of a new file that was not published. */
void replacement_discard(struct replacement *replacement);

#endif /* TOOLS_CLI_REPLACEMENT_H */
