// SPDX-License-Identifier: MIT
/* Where jobs do not name their process, the open files still say who uses the NPU. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "top.h"

#define SCAN_INTERVAL_NS NS_PER_S

static bool links_to(const char *link, const char *node)
{
	char target[64] = "";

	return readlink(link, target, sizeof(target) - 1) > 0 && !strcmp(target, node);
}

static void add_user(struct top_view *view, uint32_t pid)
{
	struct top_process *process = &view->processes[view->num_processes];
	char path[32];
	FILE *file;

	if (view->num_processes == TOP_MAX_PROCESSES ||
	    (view->num_processes && process[-1].name.pid == pid))
		return;

	snprintf(path, sizeof(path), "/proc/%u/comm", pid);
	file = fopen(path, "re");
	if (!file)
		return;
	*process = (struct top_process){ .name.pid = pid };
	if (fgets(process->name.comm, sizeof(process->name.comm), file))
		view->num_processes++;
	process->name.comm[strcspn(process->name.comm, "\n")] = '\0';
	fclose(file);
}

void top_find_users(struct top_view *view, const char *node)
{
	uint64_t intervals_per_scan = SCAN_INTERVAL_NS / view->interval_ns ?: 1;
	glob_t links;

	if ((view->num_intervals - 1) % intervals_per_scan)
		return;

	view->num_processes = 0;
	if (glob("/proc/[0-9]*/fd/*", 0, NULL, &links))
		return;
	for (size_t i = 0; i < links.gl_pathc; i++)
		if (links_to(links.gl_pathv[i], node))
			add_user(view, strtoul(links.gl_pathv[i] + strlen("/proc/"), NULL, 10));
	globfree(&links);
}
