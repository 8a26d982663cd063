// SPDX-License-Identifier: MIT
/*
 * Usage: direct_app DEMO_MODEL RUNS. The least application for Arm's direct driver and a
 * U85-256. It needs nothing but a C library, so that it can be built with any.
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "../board/modules/direct_ioctl.h"

#define COP1_WORDS 8

static struct {
	struct arm_payload head;
	char commands[1 << 16];
} payload;

static int must(int ret, const char *what)
{
	if (ret < 0)
		err(EXIT_FAILURE, "%s", what);
	return ret;
}

static size_t read_commands(const char *path)
{
	static char file[1 << 20];
	int size = must((int)read(must(open(path, O_RDONLY), path), file, sizeof(file)), path);
	const char *start = memmem(file, size, "COP1", 4);
	uint32_t words[COP1_WORDS];
	size_t length;

	if (!start)
		errx(EXIT_FAILURE, "%s has no NPU operator", path);
	memcpy(words, start, sizeof(words));
	length = (size_t)(words[COP1_WORDS - 1] >> 16) * 4;
	memcpy(payload.commands, start + sizeof(words), length % sizeof(payload.commands));
	return length;
}

static int create_network(int device, size_t length)
{
	size_t size = sizeof(payload.head) + length;
	struct arm_network request = { ARM_NETWORK_USER_BUFFER, (uintptr_t)&payload, size };

	payload.head = (struct arm_payload){
		.magic = ARM_COP2,
		.version = 1,
		.length = size - offsetof(struct arm_payload, entry_type),
		.entry_type = ARM_ENTRY_STREAM,
		.entry_length = size - offsetof(struct arm_payload, metadata_length),
		.metadata_length = 36,
		.metadata_magic = ARM_VEUM,
		.metadata_version = 1,
		.data_length = 24,
		.config = 0x20000118,
		.id = 0x20000000,
		.features = ARM_SEPARATE_IO,
	};
	return must(ioctl(device, (int)ARM_NETWORK_CREATE, &request), "network");
}

int main(int argc, char **argv)
{
	struct arm_buffers output = { 1, { 1 }, { 0 } };
	int device, network;

	if (argc != 3)
		errx(EXIT_FAILURE, "give a model and a number of runs");
	device = must(open("/dev/ethosu0", O_RDWR), "/dev/ethosu0");
	network = create_network(device, read_commands(argv[1]));
	must(ioctl(device, (int)ARM_BUFFERS_CREATE_32, &output), "buffer");

	for (long run = strtol(argv[2], NULL, 10); run > 0; run--) {
		struct arm_inference request = { .ofm = { 1, { output.fds[0] } } };
		struct pollfd done = { .events = POLLIN };

		done.fd = must(ioctl(network, (int)ARM_INFERENCE_CREATE, &request), "inference");
		must(ppoll(&done, 1, &(struct timespec){ .tv_sec = 60 }, NULL), "ppoll");
		close(done.fd);
	}
	return EXIT_SUCCESS;
}
