// SPDX-License-Identifier: MIT
/* Accounts are read from /etc, since a static program cannot load the name services. */
#include "user.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "alloc.h"
#include "units.h"

static struct {
	bool chosen;
	struct user ids;
	char *name; /* NULL if it has no account */
	char *home;
} user;

static bool parse_id(const char *text, uint32_t *id)
{
	uint64_t number;

	if (!text || parse_count(text, &number) || number >= UINT32_MAX)
		return false;
	*id = number;
	return true;
}

static bool find_account(const char *text)
{
	FILE *accounts = fopen("/etc/passwd", "re");
	const struct passwd *entry;
	bool is_number;
	uid_t uid;

	if (!accounts)
		return false;

	is_number = parse_id(text, &uid);
	do
		entry = fgetpwent(accounts);
	while (entry && (is_number ? entry->pw_uid != uid : strcmp(entry->pw_name, text) != 0));
	if (entry) {
		user.ids = (struct user){ entry->pw_uid, entry->pw_gid };
		user.name = must(strdup(entry->pw_name));
		user.home = must(strdup(entry->pw_dir));
	}
	fclose(accounts);
	return entry;
}

const char *user_choose(const char *text)
{
	if (user.chosen)
		return "give it only once";
	if (!find_account(text)) {
		if (!parse_id(text, &user.ids.uid))
			return "/etc/passwd has no such user";
		user.ids.gid = user.ids.uid;
	}
	if (geteuid() && geteuid() != user.ids.uid)
		return "only root can run COMMAND as another user";
	user.chosen = true;
	return NULL;
}

const struct user *user_chosen(void)
{
	return user.chosen ? &user.ids : NULL;
}

static bool is_member(const struct group *group)
{
	for (char **member = group->gr_mem; user.name && *member; member++) {
		if (!strcmp(*member, user.name))
			return true;
	}
	return false;
}

/* The NPU's node often belongs to a group such as render. */
static int join_groups(void)
{
	FILE *file = fopen("/etc/group", "re");
	const struct group *entry;
	gid_t *groups = NULL;
	size_t count = 0;
	int ret;

	while (file && (entry = fgetgrent(file))) {
		if (is_member(entry)) {
			must_make_room(groups, count);
			groups[count++] = entry->gr_gid;
		}
	}
	if (file)
		fclose(file);
	ret = setgroups(count, groups);
	free(groups);
	return ret;
}

int user_become(struct user other)
{
	char number[16];

	if (geteuid() || !other.uid)
		return 0;
	snprintf(number, sizeof(number), "%u", other.uid);
	if (!user.chosen || user.ids.uid != other.uid) {
		user.name = NULL;
		find_account(number);
	}
	if (join_groups() || setgid(other.gid) || setuid(other.uid))
		return -1;
	if (user.name && (setenv("USER", user.name, true) || setenv("LOGNAME", user.name, true) ||
			  setenv("HOME", user.home, true)))
		return -1;
	return 0;
}

int user_become_chosen(void)
{
	return user.chosen ? user_become(user.ids) : 0;
}

bool user_find_sudo_caller(struct user *caller)
{
	return !geteuid() && parse_id(secure_getenv("SUDO_UID"), &caller->uid) &&
	       parse_id(secure_getenv("SUDO_GID"), &caller->gid);
}

bool user_is_stranger(uid_t uid)
{
	struct user caller;

	return !geteuid() && uid && !(user_find_sudo_caller(&caller) && caller.uid == uid);
}
