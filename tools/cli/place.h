/* SPDX-License-Identifier: MIT */
/* Where a path leads, found in such a way that another user cannot send root elsewhere. */
#ifndef TOOLS_CLI_PLACE_H
#define TOOLS_CLI_PLACE_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

struct place {
	int folder; /* an O_PATH descriptor, which the caller closes */
	char name[NAME_MAX + 1];
	struct stat status; /* st_mode is 0 if nothing is there */
};

/*
 * Follows links, also to a file that does not exist yet. Only a descriptor in /proc is
 * left as a link. Returns NULL, or what is wrong. For root, that includes a link or a
 * pipe that belongs to another user.
 */
const char *place_find(struct place *place, const char *path);

#endif /* TOOLS_CLI_PLACE_H */
