// SPDX-License-Identifier: MIT
/* COMMAND stays in our process group, so that it keeps the terminal. /proc says what is its. */
#include "descendants.h"

#include <dirent.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "measure/capture/proc.h"

struct relative {
	pid_t pid;
	pid_t parent;
	bool ended;
};

/* Those that were there before COMMAND. */
static struct relative *strangers;
static size_t num_strangers;

static bool read_process(const char *folder, struct relative *process)
{
	char path[32], line[256], *end;
	FILE *file;

	process->pid = (pid_t)strtol(folder, &end, 10);
	if (*end)
		return false;
	snprintf(path, sizeof(path), "/proc/%d/stat", process->pid);
	file = fopen(path, "re");
	if (!file)
		return false;
	line[fread(line, 1, sizeof(line) - 1, file)] = '\0';
	fclose(file);

	/* "PID (NAME) STATE PARENT", where the name may hold anything. */
	end = strrchr(line, ')');
	if (!end || strlen(end) < strlen(") S 1"))
		return false;
	process->ended = end[2] == 'Z';
	process->parent = (pid_t)strtol(end + 3, NULL, 10);
	return true;
}

static bool is_listed(const struct relative *list, size_t count, pid_t pid)
{
	for (size_t i = 0; i < count; i++) {
		if (list[i].pid == pid)
			return true;
	}
	return false;
}

static size_t list_processes(struct relative **list)
{
	DIR *folder = proc_is_ours() ? opendir("/proc") : NULL;
	const struct dirent *entry;
	size_t count = 0;

	*list = NULL;
	if (!folder)
		return 0;
	while ((entry = readdir(folder))) {
		must_make_room(*list, count);
		count += read_process(entry->d_name, &(*list)[count]);
	}
	closedir(folder);
	return count;
}

/* Moves the children of @parent to the end of the first @found, and returns the new number. */
static size_t gather_children(struct relative *list, size_t count, size_t found, pid_t parent)
{
	for (size_t i = found; i < count; i++) {
		struct relative process = list[i];

		if (process.parent != parent || is_listed(strangers, num_strangers, process.pid))
			continue;
		list[i] = list[found];
		list[found++] = process;
	}
	return found;
}

static size_t list_descendants(struct relative **list)
{
	size_t count = list_processes(list), found = gather_children(*list, count, 0, getpid());

	for (size_t i = 0; i < found; i++)
		found = gather_children(*list, count, found, (*list)[i].pid);
	return found;
}

void descendants_watch(void)
{
	static bool watching;
	siginfo_t info;

	if (watching)
		return;
	watching = true;
	/* Orphans then become our children, not init's. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (!waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT))
		num_strangers = list_descendants(&strangers);
}

size_t descendants_signal(int signal, pid_t spared)
{
	struct relative *list;
	size_t count = list_descendants(&list), running = 0;

	for (size_t i = 0; i < count; i++) {
		if (!list[i].ended && list[i].pid != spared && !kill(list[i].pid, signal))
			running++;
	}
	free(list);
	return running;
}
