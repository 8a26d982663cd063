/* SPDX-License-Identifier: MIT */
/* Opens a recording or NXP's log with its model, and reads it once or again. */
#ifndef LIB_LAYERS_PROFILE_SOURCE_H
#define LIB_LAYERS_PROFILE_SOURCE_H

#include "fold.h"
#include "model/vela/vela.h"

struct profile_inputs {
	const char *model; /* a path, or NULL */
	struct vela_files files; /* those that it names belong to @model */
	const char *const *other_models;
	size_t num_other_models;
	uint64_t clock_hz;
	uint32_t pid; /* keep only this process, unless it is 0 */
	const struct deadline *deadlines; /* they must outlive the profile */
	size_t num_deadlines;
	bool allow_empty; /* no job gives a profile with no layers, not an error */
};

/* It starts as zeroes, but for @file, which it owns. */
struct profile_source {
	FILE *file;
	struct network *given; /* by --model */
	size_t num_given;
	struct frame_options options;
	struct recording recording;
	struct frames *frames;
	struct folding folding;

	/* For a profile that has none of its own. */
	struct section no_section;
	struct network no_network;
};

int profile_source_read(struct profile_source *source, const char *path,
			const struct profile_inputs *inputs, struct ethosu_mon_error *error);
void profile_source_free(struct profile_source *source);

/* A second pass, with a frame analysis of its own that comes to the same result. */
struct replay {
	struct recording recording;
	struct frames *frames;

	/* Private. */
	const struct frame_totals *first_pass;
	void (*on_frame)(const struct frame *frame, void *data);
	void *data;
};

/* Fails if the file cannot be read again. */
int profile_source_rewind(const struct profile_source *source, struct ethosu_mon_error *error);
/* @on_frame gets the frames that the first pass kept, and may be NULL. Always close the replay. */
int replay_open(struct replay *replay, const struct profile_source *source,
		void (*on_frame)(const struct frame *frame, void *data), void *data,
		struct ethosu_mon_error *error);
/* As recording_read(). The frame analysis has taken the record. */
int replay_next(struct replay *replay, struct record *record, struct ethosu_mon_error *error);
void replay_close(struct replay *replay);

#endif /* LIB_LAYERS_PROFILE_SOURCE_H */
