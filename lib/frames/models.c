// SPDX-License-Identifier: MIT
#include "models.h"

#include <string.h>

/* The order of the streams plays no part, as older recordings have that of the file. */
static uint64_t hash_commands(const struct network *network)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < network->num_streams; i++)
		sum += stream_id(ethosu_mon_stream_get_commands(network->streams[i].decoded),
				 network->streams[i].size);
	return sum;
}

static uint64_t hash_text(const char *text)
{
	return text ? stream_id(text, strlen(text)) : 0;
}

static uint64_t hash_operators(const struct model_facts *facts)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < facts->num_cpu_operators; i++) {
		const struct cpu_operator *op = &facts->cpu_operators[i];

		sum += hash_text(op->type) ^ 3 * hash_text(op->name) ^ 5 * hash_text(op->shape);
	}
	return sum;
}

bool is_same_model(const struct network *a, const struct network *b)
{
	if (!a->model_name || !b->model_name || a->num_streams != b->num_streams ||
	    a->num_bytes != b->num_bytes)
		return false;
	if (a->num_streams)
		return hash_commands(a) == hash_commands(b);
	if (a->facts.num_cpu_operators && b->facts.num_cpu_operators)
		return hash_operators(&a->facts) == hash_operators(&b->facts);
	return !strcmp(a->model_name, b->model_name);
}

static bool names_file(const char *name, const char *file_name)
{
	const char *suffix = strrchr(file_name, '.');
	size_t length;

	name = basename(name);
	length = strlen(name);
	return !strncmp(name, file_name, length) &&
	       (!file_name[length] || file_name + length == suffix);
}

bool deadline_names(const struct deadline *deadline, const struct section *section)
{
	return deadline->model &&
	       ((section->model && names_file(deadline->model, section->model->model_name)) ||
		(*section->mark && !strcmp(deadline->model, section->mark)));
}

const struct deadline *find_deadline(const struct frame_totals *totals,
				     const struct section *section)
{
	for (size_t i = totals->num_deadlines; i--;)
		if (deadline_names(&totals->deadlines[i], section))
			return &totals->deadlines[i];
	return NULL;
}

const struct deadline *frames_unused_deadline(const struct frame_totals *totals)
{
	for (size_t i = 0; i < totals->num_deadlines; i++) {
		bool used = !totals->deadlines[i].model;

		for (size_t j = 0; j < totals->num_sections; j++)
			used |= deadline_names(&totals->deadlines[i], totals->sections[j]);
		if (!used)
			return &totals->deadlines[i];
	}
	return NULL;
}
