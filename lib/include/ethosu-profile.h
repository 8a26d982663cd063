/* SPDX-License-Identifier: MIT */
/*
 * libethosu-profile: reads recordings, and says where a model's time goes. It
 * needs no NPU and no privilege, and gives the same figures as `ethosu-mon report`.
 *
 * A job is one command stream on the NPU. A frame is one run of a whole model: its
 * jobs, and the CPU's work around them. A recording has a profile for each model
 * in each process. A profile has layers, metrics and advice.
 *
 * Lifetime: every handle and string belongs to its recording, and is valid until
 * that is closed. Only a frame has a shorter life.
 *
 * Text: names come from the model and the application. They may hold any byte but
 * NUL, so escape them for a terminal or a page. Sentences may quote those names,
 * and their wording may change in any release.
 *
 * The rules of <ethosu-mon.h> on errors and threads apply. A later release may add
 * metrics, bounds, kinds of advice and enum values.
 */
#ifndef ETHOSU_PROFILE_H
#define ETHOSU_PROFILE_H

#include <ethosu-mon.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ethosu_mon_recording;
struct ethosu_mon_profile;
struct ethosu_mon_layer;
struct ethosu_mon_advice;
struct ethosu_mon_frame;

/* Recordings */

/*
 * Reads and analyses a recording, or a delegate's log. @model is the path
 * of the model that ran, like --model, or NULL to use what the recording holds.
 * Returns -EBADMSG if a file is not valid, if no job ran, or for the wrong model.
 */
int ethosu_mon_recording_open(const char *path, const char *model,
			      struct ethosu_mon_recording **recording,
			      struct ethosu_mon_error *error);
/* Accepts NULL. */
void ethosu_mon_recording_close(struct ethosu_mon_recording *recording);

/*
 * False if it has a gap, lost records or damage, if it ended early, or if a job or
 * the application failed. The profiles then cover what is left, and have notes.
 */
bool ethosu_mon_recording_is_complete(const struct ethosu_mon_recording *recording);

/* There is at least one. That of @model comes first, and then those with most NPU time. */
size_t ethosu_mon_recording_get_num_profiles(const struct ethosu_mon_recording *recording);
/* NULL past the last, as for every getter that takes an index. */
const struct ethosu_mon_profile *ethosu_mon_recording_get_profile(
	const struct ethosu_mon_recording *recording, size_t index);

/* Frames */

/* @frame is valid during the call only. Return nonzero to get no more frames. */
typedef int (*ethosu_mon_frame_callback)(const struct ethosu_mon_frame *frame, void *data);

/*
 * Reads the file again, so it fails for a pipe, and calls back for each whole frame.
 * The frames of one profile come in order. Returns 1 if the callback ended the walk.
 */
int ethosu_mon_recording_walk_frames(struct ethosu_mon_recording *recording,
				     ethosu_mon_frame_callback callback, void *data,
				     struct ethosu_mon_error *error);

/* The parts after the first add up to it. */
enum ethosu_mon_frame_time {
	ETHOSU_MON_FRAME_LATENCY,
	ETHOSU_MON_FRAME_NPU,
	ETHOSU_MON_FRAME_QUEUED, /* waiting for the NPU */
	ETHOSU_MON_FRAME_DRIVER, /* waking and starting the NPU, and taking its interrupt */
	ETHOSU_MON_FRAME_CPU
};

const struct ethosu_mon_profile *ethosu_mon_frame_get_profile(const struct ethosu_mon_frame *frame);
/* On the board's CLOCK_MONOTONIC. */
uint64_t ethosu_mon_frame_get_start_ns(const struct ethosu_mon_frame *frame);
/*
 * -1 if the recording does not show that time. Unless the application was COMMAND and its
 * frames were seen, the latency runs only from the frame's first job to its last.
 */
int64_t ethosu_mon_frame_get_time_ns(const struct ethosu_mon_frame *frame,
				     enum ethosu_mon_frame_time time);

/* Profiles */

/* The model's file name, or NULL if it is not known. */
const char *ethosu_mon_profile_get_model_name(const struct ethosu_mon_profile *profile);
/* 0 if the process is not known. */
uint32_t ethosu_mon_profile_get_pid(const struct ethosu_mon_profile *profile);
/* Whole frames, without the warm-up. */
uint64_t ethosu_mon_profile_get_num_frames(const struct ethosu_mon_profile *profile);

/*
 * A figure for one frame. @name is one of:
 *
 *	cycles, time_ns		the NPU's mean active time
 *	share			that time, as a share of the whole model's: 0 to 1
 *	estimate_cycles		Vela's estimate
 *	macs			the multiply-accumulates that the shapes call for
 *	utilisation		0 to 1, of the rate that such a layer can reach
 *	tops			10^12 operations a second, at two for each MAC
 *	port0_bytes, port1_bytes	read and written through each memory port
 *	dram_bytes, sram_bytes	the same, by the memory that they are in
 *	an event		its mean count, such as "mac_active"
 *	a share of active cycles	from `ethosu-mon list`, such as "mac_activity"
 *
 * The key of any other number that a report's JSON gives for a layer works too.
 * Returns 0, or 1 if the value is uncertain: its 95% margin is over a tenth of it.
 * Returns -ENODATA if this recording does not give it, and -EINVAL for an unknown
 * name. After an error, @value is NAN.
 */
int ethosu_mon_profile_get_metric(const struct ethosu_mon_profile *profile, const char *name,
				  double *value, struct ethosu_mon_error *error);

/*
 * What limits the speed: "mac", "output", "dram", "cpu", "mixed" and so on, as the
 * key limited_by in a report. NULL if the recording does not tell.
 */
const char *ethosu_mon_profile_get_bound(const struct ethosu_mon_profile *profile);

/* Sentences that say where the profile is approximate or incomplete. */
size_t ethosu_mon_profile_get_num_notes(const struct ethosu_mon_profile *profile);
const char *ethosu_mon_profile_get_note(const struct ethosu_mon_profile *profile, size_t index);

/* In the order in which they run. There are none if the model's commands are not known. */
size_t ethosu_mon_profile_get_num_layers(const struct ethosu_mon_profile *profile);
const struct ethosu_mon_layer *ethosu_mon_profile_get_layer(
	const struct ethosu_mon_profile *profile, size_t index);
/* Rank 0 takes longest. NULL for every rank if the samples are too few to rank layers. */
const struct ethosu_mon_layer *ethosu_mon_profile_get_slowest_layer(
	const struct ethosu_mon_profile *profile, size_t rank);

/* The largest saving comes first. */
size_t ethosu_mon_profile_get_num_advice(const struct ethosu_mon_profile *profile);
const struct ethosu_mon_advice *ethosu_mon_profile_get_advice(
	const struct ethosu_mon_profile *profile, size_t index);

/* Layers. Without Vela's files or a plain model, each is one operation of the NPU. */

/* Its number in the profile and in a report. */
size_t ethosu_mon_layer_get_index(const struct ethosu_mon_layer *layer);
/* As the compiler spells it, such as "Conv2DBias". */
const char *ethosu_mon_layer_get_operator(const struct ethosu_mon_layer *layer);
/* NULL if it is not known. */
const char *ethosu_mon_layer_get_name(const struct ethosu_mon_layer *layer);
/* These two are like those of a profile. */
int ethosu_mon_layer_get_metric(const struct ethosu_mon_layer *layer, const char *name,
				double *value, struct ethosu_mon_error *error);
const char *ethosu_mon_layer_get_bound(const struct ethosu_mon_layer *layer);

/* Advice */

/* For programs: "memory_mode", "arena_cache_size", "optimise", "cpu_fallback" and others. */
const char *ethosu_mon_advice_get_id(const struct ethosu_mon_advice *advice);
/* For people: what was measured, what to change, and what that can save. */
const char *ethosu_mon_advice_get_text(const struct ethosu_mon_advice *advice);
/* A shell command that makes the change, or NULL. */
const char *ethosu_mon_advice_get_command(const struct ethosu_mon_advice *advice);
/* The most that it can save, as a share of the frame, or NAN if that cannot be said. */
double ethosu_mon_advice_get_max_saving(const struct ethosu_mon_advice *advice);
/* The layers that it concerns. That with the largest saving comes first. */
size_t ethosu_mon_advice_get_num_layers(const struct ethosu_mon_advice *advice);
const struct ethosu_mon_layer *ethosu_mon_advice_get_layer(const struct ethosu_mon_advice *advice,
							   size_t index);

#ifdef __cplusplus
}
#endif

#endif /* ETHOSU_PROFILE_H */
