// SPDX-License-Identifier: MIT
#include "capture.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <unistd.h>

#include "common/alloc.h"
#include "preload/capture_protocol.h"

#define NO_CAPTURE "command streams are not captured, so the report will need --model"

/* Beside the program in a build folder, else where it is installed. */
static char *find_shim(void)
{
	char *program = realpath("/proc/self/exe", NULL);
	char *beside = text_printf("%s/" CAPTURE_SHIM_NAME,
				   program ? dirname(program) : ETHOSU_MON_SHIMDIR);

	free(program);
	if (!access(beside, R_OK))
		return beside;
	free(beside);
	return must(strdup(ETHOSU_MON_SHIMDIR "/" CAPTURE_SHIM_NAME));
}

static void preload(const char *shim)
{
	const char *others = getenv("LD_PRELOAD");
	/* Last, since a sanitizer's run time must be first. */
	char *list = text_printf("%s%s%s", others ?: "", others ? ":" : "", shim);

	setenv("LD_PRELOAD", list, true);
	free(list);
}

void capture_start(struct capture *capture)
{
	char *shim = find_shim();
	char *path = text_printf("%s/ethosu-mon.XXXXXX", secure_getenv("TMPDIR") ?: "/tmp");

	if (access(shim, R_OK)) {
		print_warning("%s: %s; " NO_CAPTURE, shim, strerror(errno));
	} else if (strpbrk(shim, " :")) {
		print_warning(
			"%s cannot be preloaded from a path with a space or colon; " NO_CAPTURE,
			shim);
	} else {
		capture->fd = mkostemp(path, O_CLOEXEC);
		capture->path = capture->fd < 0 ? NULL : realpath(path, NULL);
		if (!capture->path)
			print_warning("%s: %s; " NO_CAPTURE, path, strerror(errno));
	}

	if (capture->path) {
		setenv(CAPTURE_FILE_VARIABLE, capture->path, true);
		preload(shim);
	}
	free(path);
	free(shim);
}

static uint64_t fnv1a(const uint8_t *bytes, size_t size)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (size_t i = 0; i < size; i++)
		hash = (hash ^ bytes[i]) * 0x100000001b3;
	return hash;
}

/* A stream that the reader would refuse must not spoil the whole recording. */
static bool admit(struct capture *capture, const char *product, const void *commands, size_t size)
{
	struct ethosu_mon_error error = { "COMMAND has created more than a recording can hold" };
	struct ethosu_mon_stream *stream = NULL;
	bool fits = !ethosu_mon_stream_decode(commands, size, product, &stream, &error);

	if (fits) {
		capture->num_ops += ethosu_mon_stream_get_num_operations(stream) + 1;
		capture->num_bytes += size;
		fits = capture->num_streams < NETWORK_MAX_STREAMS &&
		       capture->num_ops <= NETWORK_MAX_OPERATIONS &&
		       capture->num_bytes <= NETWORK_MAX_BYTES;
	}
	if (!fits && !capture->warned)
		print_warning("a command stream is left out: %s", error.message);
	capture->warned |= !fits;
	ethosu_mon_stream_free(stream);
	return fits;
}

static void keep_if_new(struct capture *capture, const char *product, const void *commands,
			size_t size, struct recording_writer *writer)
{
	uint64_t hash = fnv1a(commands, size);

	for (size_t i = 0; i < capture->num_streams; i++)
		if (capture->hashes[i] == hash)
			return;
	if (!admit(capture, product, commands, size))
		return;
	must_make_room(capture->hashes, capture->num_streams);
	capture->hashes[capture->num_streams++] = hash;
	recording_put_captured(writer, commands, size);
}

void capture_collect(struct capture *capture, const char *product, struct recording_writer *writer)
{
	uint32_t size;

	while (capture->path &&
	       pread(capture->fd, &size, sizeof(size), capture->offset) == sizeof(size) &&
	       size <= NETWORK_MAX_BYTES) {
		void *commands = must_new(size, 1);
		off_t start = capture->offset + (off_t)sizeof(size);
		bool whole = pread(capture->fd, commands, size, start) == (ssize_t)size;

		if (whole)
			keep_if_new(capture, product, commands, size, writer);
		free(commands);
		if (!whole)
			return;

		/* An application may create its streams again for every inference. */
		capture->offset = start + size;
		fallocate(capture->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
			  capture->offset);
	}
}

void capture_stop(struct capture *capture)
{
	if (capture->path) {
		unlink(capture->path);
		close(capture->fd);
	}
	free(capture->path);
	free(capture->hashes);
}
