// SPDX-License-Identifier: MIT
#include "proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "cli/alloc.h"

/* After `unshare --pid` alone, /proc has the numbers of the namespace outside. */
bool proc_is_ours(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	       strtol(self, NULL, 10) == getpid();
}

static FILE *open_in(int folder, const char *name)
{
	int fd = folder < 0 ? -1 : openat(folder, name, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? NULL : must(fdopen(fd, "r"));
}

/* The first or the last number in a line of a status file, or -1. */
static long long read_status(int folder, const char *name, const char *key, bool last)
{
	FILE *status = open_in(folder, name);
	long long number = -1;
	char *line = NULL;
	size_t room = 0;

	if (!status)
		return -1;
	while (number < 0 && getline(&line, &room, status) > 0) {
		const char *tab = last ? strrchr(line, '\t') : strchr(line, '\t');

		if (tab && !strncmp(line, key, strlen(key)))
			number = strtoll(tab, NULL, 10);
	}
	free(line);
	fclose(status);
	return number;
}

/* All is read through one descriptor, so that it cannot be of two processes with one number. */
FILE *proc_open_maps(pid_t pid, struct user *user)
{
	char *path = text_printf("/proc/%d", pid);
	int folder = proc_is_ours() ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
	long long uid = read_status(folder, "status", "Uid:", false);
	long long gid = read_status(folder, "status", "Gid:", false);
	FILE *maps = uid < 0 || gid < 0 ? NULL : open_in(folder, "maps");

	*user = (struct user){ uid, gid };
	close(folder);
	free(path);
	return maps;
}

pid_t proc_find_thread(pid_t pid, pid_t inner_tid)
{
	char path[NAME_MAX + sizeof("/status")];
	const struct dirent *entry;
	pid_t tid = 0;
	DIR *threads;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	threads = proc_is_ours() ? opendir(path) : NULL;
	if (!threads)
		return 0;
	while (!tid && (entry = readdir(threads))) {
		snprintf(path, sizeof(path), "%s/status", entry->d_name);
		if (read_status(dirfd(threads), path, "NSpid:", true) == inner_tid)
			tid = (pid_t)strtol(entry->d_name, NULL, 10);
	}
	closedir(threads);
	return tid;
}
