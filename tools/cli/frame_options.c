// SPDX-License-Identifier: MIT
#include "frame_options.h"

#include <string.h>

#include "message.h"

const char *option_pid(const char *text, void *target)
{
	uint64_t pid;

	if (option_positive(text, &pid) || pid > INT32_MAX)
		return "write one process id, such as 1234";
	*(uint32_t *)target = (uint32_t)pid;
	return NULL;
}

/* A model may be named by its path, and have spaces around it. */
static char *copy_model_name(const char *start, const char *end)
{
	const char *slash = memrchr(start, '/', end - start);

	start = slash ? slash + 1 : start + strspn(start, " ");
	while (end > start && end[-1] == ' ')
		end--;
	return end > start ? must(strndup(start, end - start)) : NULL;
}

static bool is_same_name(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

const char *option_deadline(const char *text, void *target)
{
	struct deadlines *deadlines = target;
	const char *equals = strrchr(text, '=');
	struct deadline deadline = { 0 };
	const char *problem = option_time(equals ? equals + 1 : text, &deadline.ns);

	if (problem)
		return problem;
	if (deadlines->count == MAX_DEADLINES)
		return "there are too many deadlines";
	if (equals) {
		deadline.model = copy_model_name(text, equals);
		if (!deadline.model)
			return "write a time, or a model's name and a time, such as kws.tflite=5ms";
	}

	deadlines->items[deadlines->count++] = deadline;
	for (size_t i = 0; i + 1 < deadlines->count; i++)
		if (is_same_name(deadlines->items[i].model, deadline.model))
			return equals ? "that model has a deadline already" :
					"there is one for all models already: write MODEL=TIME";
	return NULL;
}
