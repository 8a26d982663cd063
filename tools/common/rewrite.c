// SPDX-License-Identifier: MIT
#include "rewrite.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "message.h"

bool can_rewrite(const char *path)
{
	struct stat status;

	if (!path || !strcmp(path, "-") || !strcmp(path, "/dev/stdout"))
		return false;
	return stat(path, &status) || S_ISREG(status.st_mode);
}

/* That of the file being replaced, or that of any new file. */
static mode_t mode_for(const char *path)
{
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	return stat(path, &status) ? 0666 & ~mask : status.st_mode & 0777;
}

int rewrite(const char *path, results_writer *write, const struct results *results)
{
	char resolved[PATH_MAX], temporary[PATH_MAX + 8];
	const char *target = realpath(path, resolved) ?: path;
	struct output output = { .name = path };
	int fd, ret = 0;

	/* The suffix hides it from a reader that takes *.prom. */
	snprintf(temporary, sizeof(temporary), "%s.XXXXXX", target);
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return output_fail(&output, errno);

	output.file = must(fdopen(fd, "w"));
	if (fchmod(fd, mode_for(target)))
		ret = output_fail(&output, errno);
	if (write)
		write(output.file, results);
	ret = output_close(&output) ?: ret;

	if (!ret && write && rename(temporary, target))
		ret = output_fail(&output, errno);
	if (ret || !write)
		unlink(temporary);
	return ret;
}
