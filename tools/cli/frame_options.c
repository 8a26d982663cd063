// SPDX-License-Identifier: MIT
#include "frame_options.h"

const char *option_pid(const char *text, void *target)
{
	uint64_t pid;

	if (option_positive(text, &pid) || pid > INT32_MAX)
		return "write one process id, such as 1234";
	*(uint32_t *)target = (uint32_t)pid;
	return NULL;
}
