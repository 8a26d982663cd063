/* SPDX-License-Identifier: MIT */
/* Times several builds of a model, and ranks them: what `profile MODEL...` and `tune` share. */
#ifndef TOOLS_PROFILE_RANKING_H
#define TOOLS_PROFILE_RANKING_H

#include "cli/options.h"
#include "render/result.h"

struct timed_build {
	char *path;
	char *command; /* that made it, or NULL */
	char *label; /* for people, if that says more than @path; or NULL */
	struct value cycles, ns; /* the NPU's, in the median frame; unknown if it did not run */
	struct value sram_bytes, cpu_operators;
	const char *problem; /* why an application cannot run it on this board, or NULL */
	size_t place; /* in the order in which they were given */
};

/* A build of which nothing is known yet. It takes @path. */
struct timed_build untimed_build(char *path, size_t place);
/*
 * Runs @build->path. Of @options it uses the device, the clock and the length. Returns an exit
 * code, which is not 0 if the build has a problem.
 */
int time_build(struct timed_build *build, const struct options *options);
/* Fastest first, and those with no time last. Equal times keep their order. */
void rank_builds(struct timed_build *builds, size_t count);
/* The share of @slower's time that @faster saves, with its margin. */
struct value build_gain(const struct timed_build *faster, const struct timed_build *slower);
/* Whether that is more than its margin, and enough to matter. */
bool is_clear_gain(struct value gain);
/* The table "builds". People get at most @max_rows. */
void put_builds(struct result *result, const struct timed_build *builds, size_t count,
		size_t max_rows);
void free_builds(struct timed_build *builds, size_t count);

#endif /* TOOLS_PROFILE_RANKING_H */
