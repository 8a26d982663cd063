// SPDX-License-Identifier: MIT
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "message.h"

static int open_file(struct output *output, const char *path)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);

	output->created = fd >= 0;
	if (fd < 0 && errno == EEXIST)
		fd = open(path, O_WRONLY | O_CLOEXEC | O_CREAT, 0666);
	if (fd < 0)
		return failure("cannot write to %s: %s", path, strerror(errno));

	output->name = path;
	output->file = must(fdopen(fd, "w"));
	return 0;
}

int output_open(struct output *output, const char *path)
{
	/* A batch of samples then takes one write. Only the first output needs that. */
	static char buffer[1 << 16];
	static bool buffer_taken;

	*output = (struct output){ .name = "stdout" };
	if (!path || !strcmp(path, "-") || !strcmp(path, "/dev/stdout"))
		output->file = stdout;
	else if (open_file(output, path))
		return EXIT_FAILURE;

	if (!buffer_taken)
		setvbuf(output->file, buffer, _IOFBF, sizeof(buffer));
	buffer_taken = true;
	return 0;
}

int output_begin(struct output *output)
{
	struct stat status;

	if (output->begun)
		return 0;

	output->begun = true;
	if (output->file == stdout)
		return 0;
	if (fstat(fileno(output->file), &status) ||
	    (S_ISREG(status.st_mode) && ftruncate(fileno(output->file), 0)))
		return output_fail(output, errno);
	return 0;
}

int output_fail(struct output *output, int code)
{
	bool known = output->failed;

	output->failed = true;
	if (output->file)
		__fpurge(output->file);
	if (known || code == EPIPE)
		return 0;
	if (code == EINTR)
		return failure("gave up writing to %s: its reader has stalled", output->name);
	return failure("cannot write to %s: %s", output->name, strerror(code ?: EIO));
}

int output_flush(struct output *output)
{
	if (output->failed || fflush(output->file) || ferror(output->file))
		return output_fail(output, errno);
	return 0;
}

int output_close(struct output *output)
{
	FILE *file = output->file;
	int ret;

	if (!file)
		return 0;

	ret = output_flush(output);
	output->file = NULL;
	if (file != stdout && fclose(file) && !ret)
		ret = output_fail(output, errno);
	if (output->created && !output->begun)
		unlink(output->name);
	return ret;
}
