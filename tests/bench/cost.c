// SPDX-License-Identifier: MIT
/* Usage: cost OUTPUT COMMAND... Prints its CPU time in ms and its most memory in MB. */

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double to_ms(struct timeval time)
{
	return (double)time.tv_sec * 1e3 + (double)time.tv_usec / 1e3;
}

int main(int argc, char **argv)
{
	struct rusage usage;
	int status;

	if (argc < 3)
		errx(2, "usage: cost OUTPUT COMMAND...");
	if (!fork()) {
		int output = open(argv[1], O_WRONLY | O_CREAT | O_TRUNC, 0600);

		if (output >= 0 && dup2(output, STDOUT_FILENO) >= 0)
			execvp(argv[2], argv + 2);
		err(1, "%s", argv[2]);
	}
	if (wait3(&status, 0, &usage) < 0 || status)
		errx(1, "%s failed", argv[2]);
	printf("%.1f %.1f\n", to_ms(usage.ru_utime) + to_ms(usage.ru_stime),
	       (double)usage.ru_maxrss / 1024);
	return 0;
}
