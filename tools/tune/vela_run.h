/* SPDX-License-Identifier: MIT */
/* Runs the user's Vela. Under sudo it runs as the user who typed that, and the files are theirs. */
#ifndef TOOLS_TUNE_VELA_RUN_H
#define TOOLS_TUNE_VELA_RUN_H

#include "advice/vela_options.h"

struct vela {
	const char *program;
	const char *model;
	const char *output_dir;
	char **more_words; /* for each run; ends with NULL. May be NULL */
	unsigned int last_folder; /* the number of the last one that was made */
};

/* A DRAM that Vela is told to plan for, in place of the usual one. */
struct dram_plan {
	const char *name; /* "Slow" */
	double speed; /* over the usual one's */
};

/* It starts as zeroes. */
struct vela_build {
	char *folder; /* a new one, which has nothing but this build */
	char *path; /* of the model in it */
	char *command; /* for a shell */
};

/* These return an exit code, having printed any error. */

/* @major is 0 if the program does not say. It fails only if the program cannot be run. */
int vela_get_version(const struct vela *vela, unsigned int *major);
/* @plan may be NULL. Free the build in either case. */
int vela_make_build(struct vela *vela, struct vela_options options, const struct dram_plan *plan,
		    struct vela_build *build);

void vela_remove_build(const struct vela_build *build);
void vela_build_free(struct vela_build *build);

#endif /* TOOLS_TUNE_VELA_RUN_H */
