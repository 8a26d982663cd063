/* SPDX-License-Identifier: MIT */
/* Reads files into memory, however little each read() returns. */
#ifndef LIB_MODEL_FORMATS_FILE_H
#define LIB_MODEL_FORMATS_FILE_H

#include <stddef.h>
#include <sys/types.h>

#include <ethosu-mon/error.h>

/* Returns less than @size only at the end of the file, or -1 with errno set. */
ssize_t ethosu_read_fully(int fd, void *buffer, size_t size);

/* Reads a file or a pipe of at most @max_mib MiB. The caller frees @data, which ends in a NUL. */
int ethosu_read_file(const char *path, unsigned int max_mib, char **data, size_t *size,
		     struct ethosu_mon_error *error);

#endif /* LIB_MODEL_FORMATS_FILE_H */
