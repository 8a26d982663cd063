// SPDX-License-Identifier: MIT
#include "output_guard.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "alloc.h"
#include "model/formats/file_kind.h"
#include "recording/format.h"

static const char **inputs;
static size_t num_inputs;

void output_protect(const char *path)
{
	must_make_room(inputs, num_inputs);
	inputs[num_inputs++] = path;
}

static bool is_input(const struct stat *file)
{
	struct stat input;

	for (size_t i = 0; i < num_inputs; i++) {
		if (!(strcmp(inputs[i], "-") ? stat(inputs[i], &input) :
					       fstat(STDIN_FILENO, &input)) &&
		    input.st_dev == file->st_dev && input.st_ino == file->st_ino)
			return true;
	}
	return false;
}

const char *output_would_destroy(int folder, const char *name, bool by_recording)
{
	char start[FILE_KIND_BYTES] = "";
	struct stat status;
	ssize_t size;
	int fd;

	if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode) ||
	    !status.st_size)
		return NULL;

	/* By content, since files are renamed and Vela's are found without being named. */
	fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	size = fd < 0 ? 0 : read(fd, start, sizeof(start));
	if (fd >= 0)
		close(fd);
	if (!memcmp(start, RECORDING_MAGIC, RECORDING_MAGIC_SIZE))
		return by_recording ? NULL : "a recording";
	if (size > 0 && ethosu_file_is_of_a_model(start, size))
		return "a model, or one of its compiler's files";
	return is_input(&status) ? "a file that this command also uses" : NULL;
}
