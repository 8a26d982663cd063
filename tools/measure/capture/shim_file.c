// SPDX-License-Identifier: MIT
#include "shim_file.h"

#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "error.h"
#include "preload/protocol.h"

/* This program may be the only file that was copied to the board, so it carries the shim. */
extern const char carried_shim[], carried_shim_end[];
__asm__(".pushsection .rodata\n"
	".globl carried_shim, carried_shim_end\n"
	".hidden carried_shim, carried_shim_end\n"
	"carried_shim: .incbin \"" ETHOSU_MON_SHIM_FILE "\"\n"
	"carried_shim_end:\n"
	".popsection");

/* COMMAND may drop its privileges, and LD_PRELOAD is split at spaces and colons. */
static bool anybody_can_preload(const char *path, mode_t access)
{
	char *rest = must(strdup(path));
	struct statvfs filesystem;
	struct stat status;
	bool usable = *path == '/' && !strpbrk(path, " :") && !statvfs(path, &filesystem) &&
		      !(filesystem.f_flag & ST_NOEXEC);

	while (usable && rest[1]) {
		usable = !stat(rest, &status) && status.st_mode & access;
		access = S_IXOTH;
		*(strrchr(rest + 1, '/') ?: rest + 1) = '\0';
	}
	free(rest);
	return usable;
}

/* The file of another release does not know our variable. */
static bool is_our_shim(const char *path)
{
	FILE *file = anybody_can_preload(path, S_IROTH) ? fopen(path, "re") : NULL;
	char *text = NULL;
	bool found = false;
	size_t size = 0;

	if (!file)
		return false;
	while (!found && getdelim(&text, &size, '\0', file) > 0)
		found = strstr(text, SHIM_VARIABLE "=");
	free(text);
	fclose(file);
	return found;
}

static int write_copy(struct shim_file *shim, const char *folder, struct ethosu_mon_error *error)
{
	ssize_t size = carried_shim_end - carried_shim;
	char *path = text_printf("%s/ethosu-mon.XXXXXX.so", folder);
	int fd = mkostemps(path, strlen(".so"), O_CLOEXEC), ret = 0;

	/* A write that stops short sets no errno. */
	if (fd >= 0)
		errno = ENOSPC;
	if (fd < 0 || write(fd, carried_shim, size) != size || fchmod(fd, 0644))
		ret = fail_errno(error, "cannot write the shim to %s", folder);
	if (fd >= 0)
		close(fd);
	if (!ret) {
		*shim = (struct shim_file){ path, true };
		return 0;
	}
	if (fd >= 0)
		unlink(path);
	free(path);
	return ret;
}

int shim_file_find(struct shim_file *shim, struct ethosu_mon_error *error)
{
	const char *folders[] = { secure_getenv("TMPDIR") ?: "/tmp", "/tmp", "/dev/shm", "/run" };
	char *program = realpath("/proc/self/exe", NULL);
	const char *homes[] = { program ? dirname(program) : "", ETHOSU_MON_SHIMDIR };
	int ret = fail(error, ENOENT,
		       "the shim is not installed, and no folder such as /tmp can "
		       "hold a library that every user may load");

	for (size_t i = 0; i < ARRAY_SIZE(homes) && ret; i++) {
		shim->path = text_printf("%s/" SHIM_FILE_NAME, homes[i]);
		if (is_our_shim(shim->path))
			ret = 0;
		else
			shim_file_release(shim);
	}
	free(program);
	for (size_t i = 0; i < ARRAY_SIZE(folders) && ret; i++)
		if (anybody_can_preload(folders[i], S_IXOTH))
			ret = write_copy(shim, folders[i], error);
	return ret;
}

void shim_file_release(struct shim_file *shim)
{
	if (shim->temporary)
		unlink(shim->path);
	free(shim->path);
	*shim = (struct shim_file){ 0 };
}
