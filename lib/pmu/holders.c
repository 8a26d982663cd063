// SPDX-License-Identifier: MIT
#include "holders.h"

#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PERF_LINK "anon_inode:[perf_event]"

static bool has_perf_event(long pid)
{
	const struct dirent *entry;
	bool found = false;
	char path[48];
	DIR *folder;

	snprintf(path, sizeof(path), "/proc/%ld/fd", pid);
	folder = opendir(path);
	if (!folder)
		return false;

	while (!found && (entry = readdir(folder))) {
		char link[sizeof(path) + sizeof(entry->d_name)], target[sizeof(PERF_LINK) + 1] = "";

		snprintf(link, sizeof(link), "%s/%s", path, entry->d_name);
		found = readlink(link, target, sizeof(target) - 1) > 0 &&
			!strcmp(target, PERF_LINK);
	}
	closedir(folder);
	return found;
}

static void append_process(char *text, size_t size, long pid)
{
	char path[48], name[32] = "";
	size_t used = strlen(text);
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%ld/comm", pid);
	file = fopen(path, "re");
	if (!file)
		return;
	if (fgets(name, sizeof(name), file))
		snprintf(text + used, size - used, "%s%.*s (pid %ld)", used ? ", " : "",
			 (int)strcspn(name, "\n"), name, pid);
	fclose(file);
}

void ethosu_list_perf_users(char *text, size_t size)
{
	DIR *folder = opendir("/proc");
	const struct dirent *entry;

	*text = '\0';
	if (!folder)
		return;

	while ((entry = readdir(folder))) {
		long pid = strtol(entry->d_name, NULL, 10);

		if (pid > 0 && pid != getpid() && has_perf_event(pid))
			append_process(text, size, pid);
	}
	closedir(folder);
}
