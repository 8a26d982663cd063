// SPDX-License-Identifier: MIT
/* Usage: count_by_name EVENT PROGRAM... Counts with libpfm4 alone, and prints the count. */
#include <inttypes.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

int main(int argc, char **argv)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .inherit = 1 };
	pfm_perf_encode_arg_t encoding = { .attr = &attr, .size = sizeof(encoding) };
	int ret = argc > 2 ? pfm_initialize() : PFM_ERR_INVAL, fd;
	uint64_t count;

	if (ret == PFM_SUCCESS)
		ret = pfm_get_os_event_encoding(argv[1], PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);
	if (ret != PFM_SUCCESS) {
		fprintf(stderr, "%s\n", pfm_strerror(ret));
		return 1;
	}
	if (strstr(argv[1], "_task_"))
		fd = perf_event_open(&attr, 0, -1, -1, 0);
	else
		fd = perf_event_open(&attr, -1, 0, -1, 0);
	if (!fork()) {
		execvp(argv[2], argv + 2);
		_exit(127);
	}
	if (wait(NULL) < 0 || fd < 0 || read(fd, &count, sizeof(count)) != sizeof(count)) {
		perror(argv[1]);
		return 1;
	}
	printf("%" PRIu64 "\n", count);
	return 0;
}
