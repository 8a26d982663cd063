/* SPDX-License-Identifier: MIT */
#ifndef TESTS_PROFILE_HELPERS_H
#define TESTS_PROFILE_HELPERS_H

#include "layers/profile.h"
#include "simulation.h"

/* Each returns "" on success, else the error, until the next call. */
const char *read_quietly(struct profile *profile, FILE *file, const struct profile_inputs *inputs);
const char *profile_simulation(struct profile *profile, const struct simulation *simulation);

bool has_note(const struct profile *profile, const char *part);
/* A temporary file with these bytes, at its start. */
FILE *file_of(const void *data, size_t size);
/* The path of a temporary file that holds the demo network, until the next call. */
const char *demo_model_path(const char *product, uint64_t cycles);

#endif /* TESTS_PROFILE_HELPERS_H */
