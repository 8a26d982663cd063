// SPDX-License-Identifier: MIT
#include "file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "error.h"

#define FIRST_READ_SIZE 65536

ssize_t ethosu_read_fully(int fd, void *buffer, size_t size)
{
	size_t done = 0;

	while (done < size) {
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, (char *)buffer + done, size - done));

		if (got < 0)
			return -1;
		if (!got)
			break;
		done += got;
	}
	return (ssize_t)done;
}

/* Returns 0 or a negative errno. */
static int read_to_end(int fd, size_t limit, char **data, size_t *size)
{
	struct stat status;

	if (fstat(fd, &status))
		return always_negative(-errno);
	if (status.st_size > (off_t)limit)
		return -EFBIG;

	for (size_t room = MAX(status.st_size, FIRST_READ_SIZE) + 1; *size <= limit;
	     room = MIN(2 * room, limit + 1)) {
		char *grown = realloc(*data, room);
		ssize_t got;

		if (!grown)
			return -ENOMEM;
		*data = grown;
		got = ethosu_read_fully(fd, grown + *size, room - *size);
		if (got < 0)
			return always_negative(-errno);
		*size += got;
		if (*size < room) {
			grown[*size] = '\0';
			return 0;
		}
	}
	return -EFBIG;
}

int ethosu_read_file(const char *path, unsigned int max_mib, char **data, size_t *size,
		     struct ethosu_mon_error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int ret;

	*data = NULL;
	*size = 0;
	if (fd < 0)
		return fail_errno(error, "%s", path);
	ret = read_to_end(fd, (size_t)max_mib << 20, data, size);
	close(fd);
	if (!ret)
		return 0;

	free(*data);
	*data = NULL;
	if (ret == -EFBIG)
		return fail(error, EFBIG, "%s: over the limit of %u MiB", path, max_mib);
	errno = -ret;
	return fail_errno(error, "%s", path);
}
