// SPDX-License-Identifier: MIT
#include "place.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "alloc.h"
#include "user.h"

#define MAX_LINKS 40

struct walk {
	char *path;
	const char *rest; /* of @path; NULL at the end */
	int links;
};

static const char *enter(struct place *place, const char *folder, int flags)
{
	int fd = openat(place->folder, folder, O_PATH | O_DIRECTORY | O_CLOEXEC | flags);

	if (fd < 0)
		return strerror(errno);
	close(place->folder);
	place->folder = fd;
	return NULL;
}

static const char *follow_link(struct place *place, struct walk *walk, int link)
{
	char target[PATH_MAX] = "", *joined;

	if (++walk->links > MAX_LINKS)
		return strerror(ELOOP);
	if (readlinkat(link, "", target, sizeof(target) - 1) < 0)
		return strerror(errno);
	joined = text_printf("%s%s", target, walk->rest ?: "");
	free(walk->path);
	walk->rest = walk->path = joined;
	return *target == '/' ? enter(place, "/", 0) : NULL;
}

static const char *pass(struct place *place, struct walk *walk, int entry)
{
	const struct stat *status = &place->status;
	struct statfs file_system;

	if (fstat(entry, &place->status) || fstatfs(entry, &file_system))
		return strerror(errno);
	if ((S_ISLNK(status->st_mode) || S_ISFIFO(status->st_mode)) &&
	    user_is_stranger(status->st_uid))
		return "root does not use a link or a pipe that belongs to another user";
	if (S_ISLNK(status->st_mode) && file_system.f_type != PROC_SUPER_MAGIC)
		return follow_link(place, walk, entry);
	return walk->rest ? enter(place, place->name, S_ISLNK(status->st_mode) ? 0 : O_NOFOLLOW) :
			    NULL;
}

static const char *step(struct place *place, struct walk *walk)
{
	const char *name = walk->rest + strspn(walk->rest, "/"), *problem;
	int length = (int)strcspn(name, "/"), entry;

	if (!length || length > NAME_MAX)
		return strerror(length ? ENAMETOOLONG : EISDIR);
	snprintf(place->name, sizeof(place->name), "%.*s", length, name);
	walk->rest = strchr(name, '/');

	place->status.st_mode = 0;
	entry = openat(place->folder, place->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (entry < 0)
		return errno == ENOENT && !walk->rest ? NULL : strerror(errno);
	problem = pass(place, walk, entry);
	close(entry);
	return problem;
}

const char *place_find(struct place *place, const char *path)
{
	struct walk walk = { .path = must(strdup(path)) };
	const char *problem;

	*place = (struct place){ .folder = open(*path == '/' ? "/" : ".", O_PATH | O_CLOEXEC) };
	problem = place->folder < 0 ? strerror(errno) : NULL;
	for (walk.rest = walk.path; walk.rest && !problem;)
		problem = step(place, &walk);
	free(walk.path);
	return problem;
}
