// SPDX-License-Identifier: MIT
#include "shim_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "model/formats/file.h"
#include "preload/protocol.h"

#define MAX_SHIM_MIB 16

/* This program may be the only file that was copied to the board, so it carries the shim. */
extern const char carried_shim[], carried_shim_end[];
__asm__(".pushsection .rodata\n"
	".globl carried_shim, carried_shim_end\n"
	".hidden carried_shim, carried_shim_end\n"
	"carried_shim: .incbin \"" ETHOSU_MON_SHIM_FILE "\"\n"
	"carried_shim_end:\n"
	".popsection");

/* In a sticky folder, others can add files but cannot take ours away. */
static bool is_only_ours(const struct stat *status)
{
	return (!status->st_uid || status->st_uid == geteuid()) &&
	       (!(status->st_mode & (S_IWGRP | S_IWOTH)) ||
		(S_ISDIR(status->st_mode) && status->st_mode & S_ISVTX));
}

/*
 * Checks every step of a path, from the root down. A link is refused. COMMAND may drop its
 * privileges, so everybody needs access. LD_PRELOAD is split at spaces and colons, and
 * expands what follows a $.
 */
static bool is_safe(const char *path, mode_t type)
{
	struct statvfs file_system;
	const char *end = path;
	bool safe = *path == '/' && !strpbrk(path, " :$");

	while (safe && *end) {
		struct stat status;
		char *step;

		end = strchrnul(end + 1, '/');
		step = must(strndup(path, end - path));
		safe = !lstat(step, &status) && is_only_ours(&status) &&
		       (status.st_mode & S_IFMT) == (*end ? S_IFDIR : type) &&
		       status.st_mode & (S_ISDIR(status.st_mode) ? S_IXOTH : S_IROTH);
		free(step);
	}
	return safe && !statvfs(path, &file_system) && !(file_system.f_flag & ST_NOEXEC);
}

static bool safely_holds(const char *path, const void *bytes, size_t count)
{
	char *content;
	size_t size;
	bool holds;

	if (!is_safe(path, S_IFREG) || ethosu_read_file(path, MAX_SHIM_MIB, &content, &size, NULL))
		return false;
	holds = memmem(content, size, bytes, count);
	free(content);
	return holds;
}

/* The file of another release does not know our variable. */
static char *find_installed(void)
{
	char *path = realpath(ETHOSU_MON_SHIMDIR "/" SHIM_FILE_NAME, NULL);

	if (path && safely_holds(path, SHIM_VARIABLE "=", strlen(SHIM_VARIABLE "=")))
		return path;
	free(path);
	return NULL;
}

/* The sticky bit tells systemd not to clear the file away when it grows old. */
static char *write_copy(const char *folder)
{
	ssize_t size = carried_shim_end - carried_shim;
	char *path = text_printf("%s/ethosu-mon.XXXXXX.so", folder);
	int fd = mkostemps(path, strlen(".so"), O_CLOEXEC);
	bool written = fd >= 0 && write(fd, carried_shim, size) == size &&
		       !fchmod(fd, S_ISVTX | 0444);

	if (fd >= 0)
		close(fd);
	if (written)
		return path;
	if (fd >= 0)
		unlink(path);
	free(path);
	return NULL;
}

/*
 * A copy is never removed: a child of COMMAND may name it in LD_PRELOAD long after we have
 * ended, and another user could then create it. So all runs share one copy.
 */
static char *find_or_write_copy(const char *folder)
{
	size_t size = carried_shim_end - carried_shim;
	char *shared = text_printf("%s/ethosu-mon.%u.%" PRIx64 ".so", folder, geteuid(),
				   stream_id(carried_shim, size));
	char *own;

	if (safely_holds(shared, carried_shim, size))
		return shared;
	own = write_copy(folder);
	/* A copy of our own may have been damaged by a power cut. Another user's file stays. */
	if (!own || (is_safe(shared, S_IFREG) ? rename(own, shared) : link(own, shared))) {
		free(shared);
		return own;
	}
	unlink(own);
	free(own);
	return shared;
}

char *shim_file_find(void)
{
	/* Best is a folder in which nobody else can create anything. */
	const char *folders[] = { "/run", "/var/cache", "/tmp", "/dev/shm",
				  secure_getenv("TMPDIR") };
	char *path = find_installed();

	for (size_t i = 0; i < ARRAY_SIZE(folders) && !path; i++) {
		char *folder = folders[i] ? realpath(folders[i], NULL) : NULL;

		if (folder && is_safe(folder, S_IFDIR))
			path = find_or_write_copy(folder);
		free(folder);
	}
	return path;
}
