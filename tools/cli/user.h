/* SPDX-License-Identifier: MIT */
/* Who COMMAND runs as, and who gets the files that we create. */
#ifndef TOOLS_CLI_USER_H
#define TOOLS_CLI_USER_H

#include <stdbool.h>
#include <sys/types.h>

struct user {
	uid_t uid;
	gid_t gid;
};

/* For --user. Returns NULL, or what is wrong with @text. */
const char *user_choose(const char *text);
/* NULL without --user. */
const struct user *user_chosen(void);
/* Becomes that user for good, if there is one. Returns 0, or -1 with errno. */
int user_become_chosen(void);
/* Becomes @other for good, with the groups of its account. Returns 0, or -1 with errno. */
int user_become(struct user other);

/* Whether we are root, and @uid is neither root nor who typed sudo. */
bool user_is_stranger(uid_t uid);
/* Whether we are root by sudo. If so, @caller is who typed it. */
bool user_find_sudo_caller(struct user *caller);

#endif /* TOOLS_CLI_USER_H */
