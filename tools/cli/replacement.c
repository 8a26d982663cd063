// SPDX-License-Identifier: MIT
#include "replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "user.h"

#define MAX_LINKS 40
#define OWN_DESCRIPTORS "/proc/self/fd"

static int fail_with(int code)
{
	errno = code;
	return -1;
}

static const char *folder_of(const char *path, char buffer[PATH_MAX])
{
	snprintf(buffer, PATH_MAX, "%s", path);
	return dirname(buffer);
}

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
int replacement_follow_links(struct replacement *replacement, const char *path)
{
	char *target = replacement->target, buffer[PATH_MAX], link[PATH_MAX];

	if (snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
		return fail_with(ENAMETOOLONG);

	for (int links = 0; links < MAX_LINKS; links++) {
		ssize_t length = readlink(target, link, sizeof(link) - 1);
		const char *folder = folder_of(target, buffer);
		struct statfs file_system;

		if (length < 0)
			return 0;
		if (!statfs(folder, &file_system) && file_system.f_type == PROC_SUPER_MAGIC)
			return 1;

		link[length] = '\0';
		if (snprintf(target, PATH_MAX, "%s%s%s", *link == '/' ? "" : folder,
			     *link == '/' ? "" : "/", link) >= PATH_MAX)
			return fail_with(ENAMETOOLONG);
	}
	return fail_with(ELOOP);
}

/* Hidden, so that a reader that takes *.prom does not find it. */
static void name_temporary(struct replacement *replacement)
{
	static unsigned int serial;
	char buffer[PATH_MAX];

	snprintf(replacement->temporary, sizeof(replacement->temporary), "%s/.ethosu-mon.%d.%u",
		 folder_of(replacement->target, buffer), getpid(), serial++);
}

/* A file with no name leaves nothing behind after kill -9, but not every file system has them. */
static int create_beside(struct replacement *replacement)
{
	char buffer[PATH_MAX];
	int fd = -1;

	if (!access(OWN_DESCRIPTORS, F_OK))
		fd = open(folder_of(replacement->target, buffer), O_TMPFILE | O_RDWR | O_CLOEXEC,
			  0666);
	if (fd >= 0)
		return fd;
	do {
		name_temporary(replacement);
		fd = open(replacement->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
	} while (fd < 0 && errno == EEXIST);
	if (fd < 0)
		*replacement->temporary = '\0';
	return fd;
}

static bool take_owner_and_mode(int fd, const struct stat *old)
{
	struct stat now;

	if (fstat(fd, &now))
		return false;
	if ((now.st_uid != old->st_uid || now.st_gid != old->st_gid) &&
	    fchown(fd, old->st_uid, old->st_gid))
		return false;
	return now.st_mode == old->st_mode || !fchmod(fd, old->st_mode & ACCESSPERMS);
}

/* A single file that is mounted into a container cannot be renamed. */
static bool is_mount_point(const char *path)
{
	struct statx status;

	return !statx(AT_FDCWD, path, 0, 0, &status) &&
	       status.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

static void give_to_caller(int fd)
{
	struct user caller;

	/* It fails on FAT, whose files have no owner. */
	if (user_find_sudo_caller(&caller) && fchown(fd, caller.uid, caller.gid))
		errno = 0;
}

int replacement_create(struct replacement *replacement)
{
	struct stat old;
	bool exists = !stat(replacement->target, &old);
	int fd;

	if (exists && faccessat(AT_FDCWD, replacement->target, W_OK, AT_EACCESS))
		return -1;

	fd = create_beside(replacement);
	if (fd >= 0 && !exists)
		give_to_caller(fd);
	if (!exists ||
	    (fd >= 0 && !is_mount_point(replacement->target) && take_owner_and_mode(fd, &old)))
		return fd;
	if (fd < 0 && errno != EACCES && errno != EPERM && errno != EROFS)
		return -1;

	if (fd >= 0)
		close(fd);
	replacement_discard(replacement);
	replacement->by_copy = true;
	return memfd_create("output", MFD_CLOEXEC);
}

/* Room is taken first, so that a full disk leaves the old content. Then @fd is the target. */
static int copy_into_target(const struct replacement *replacement, int fd)
{
	int target = open(replacement->target, O_WRONLY | O_CLOEXEC), code = 0;
	off_t size = lseek(fd, 0, SEEK_END), done = 0;

	if (target < 0)
		return -1;
	if (size && fallocate(target, FALLOC_FL_KEEP_SIZE, 0, size) && errno != EOPNOTSUPP)
		code = errno;
	while (!code && done < size) {
		if (sendfile(target, fd, &done, size - done) < 0)
			code = errno;
	}
	if (!code && (ftruncate(target, size) || dup3(target, fd, O_CLOEXEC) < 0))
		code = errno;
	close(target);
	return code ? fail_with(code) : 0;
}

static int give_name(struct replacement *replacement, int fd)
{
	char link[32];

	snprintf(link, sizeof(link), OWN_DESCRIPTORS "/%d", fd);
	while (!*replacement->temporary) {
		name_temporary(replacement);
		if (!linkat(AT_FDCWD, link, AT_FDCWD, replacement->temporary, AT_SYMLINK_FOLLOW))
			break;
		*replacement->temporary = '\0';
		if (errno != EEXIST)
			return -1;
	}
	return 0;
}

int replacement_publish(struct replacement *replacement, int fd, const char *keep_as)
{
	int code;

	if (replacement->by_copy)
		return copy_into_target(replacement, fd);
	if (give_name(replacement, fd))
		return -1;
	if (keep_as && rename(replacement->target, keep_as)) {
		if (errno != ENOENT)
			return -1;
		keep_as = NULL;
	}

	if (!rename(replacement->temporary, replacement->target)) {
		*replacement->temporary = '\0';
		return 0;
	}
	code = errno;
	if (keep_as)
		rename(keep_as, replacement->target);
	return fail_with(code);
}

void replacement_discard(struct replacement *replacement)
{
	if (*replacement->temporary)
		unlink(replacement->temporary);
	*replacement->temporary = '\0';
}
