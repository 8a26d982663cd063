// SPDX-License-Identifier: MIT
/* The public functions for a recording and its frames. */
#include "array.h"
#include "compare/flaws.h"
#include "error.h"
#include "handles.h"

struct ethosu_mon_recording {
	/* The analysis refers to these paths, and the caller's may not last. */
	char *path, *model;
	struct profile first;
	struct ethosu_mon_profile *profiles;
	size_t num_profiles;
};

struct ethosu_mon_frame {
	const struct ethosu_mon_profile *owner;
	const struct frame *frame;
};

struct walk {
	const struct ethosu_mon_recording *recording;
	ethosu_mon_frame_callback callback;
	void *data;
	bool ended;
};

static int make_handles(struct ethosu_mon_recording *recording)
{
	const struct profile *profile;
	size_t count = 0;

	for (profile = &recording->first; profile; profile = profile->next)
		count++;
	recording->profiles = array_new(count, sizeof(*recording->profiles));
	if (!recording->profiles)
		return -ENOMEM;
	for (profile = &recording->first; profile; profile = profile->next)
		if (profile_handle_init(&recording->profiles[recording->num_profiles++], profile))
			return -ENOMEM;
	return 0;
}

static int load(struct ethosu_mon_recording *recording, const char *path, const char *model,
		struct ethosu_mon_error *error)
{
	FILE *file;
	int ret;

	recording->path = strdup(path);
	recording->model = model ? strdup(model) : NULL;
	if (!recording->path || (model && !recording->model))
		return fail_memory(error);

	/* Not profile_open(), which would take "-" for the caller's stdin, and close that. */
	file = fopen(path, "rbe");
	if (!file)
		return fail_errno(error, "%s", path);
	ret = profile_read(&recording->first, file, recording->path,
			   &(struct profile_inputs){ .model = recording->model }, error);
	if (ret)
		return ret;
	return make_handles(recording) ? fail_memory(error) : 0;
}

int ethosu_mon_recording_open(const char *path, const char *model,
			      struct ethosu_mon_recording **recording,
			      struct ethosu_mon_error *error)
{
	struct ethosu_mon_recording *opened = array_new(1, sizeof(*opened));
	int ret;

	*recording = NULL;
	if (!opened)
		return fail_memory(error);
	ret = load(opened, path, model, error);
	if (ret) {
		ethosu_mon_recording_close(opened);
		return ret;
	}
	*recording = opened;
	return 0;
}

void ethosu_mon_recording_close(struct ethosu_mon_recording *recording)
{
	if (!recording)
		return;
	for (size_t i = 0; i < recording->num_profiles; i++)
		profile_handle_free(&recording->profiles[i]);
	free(recording->profiles);
	profile_free(&recording->first);
	free(recording->path);
	free(recording->model);
	free(recording);
}

bool ethosu_mon_recording_is_complete(const struct ethosu_mon_recording *recording)
{
	return !recording_flaw(&recording->first);
}

size_t ethosu_mon_recording_get_num_profiles(const struct ethosu_mon_recording *recording)
{
	return recording->num_profiles;
}

const struct ethosu_mon_profile *ethosu_mon_recording_get_profile(
	const struct ethosu_mon_recording *recording, size_t index)
{
	return index < recording->num_profiles ? &recording->profiles[index] : NULL;
}

static void deliver_frame(const struct frame *frame, void *data)
{
	struct walk *walk = data;

	for (size_t i = 0; i < walk->recording->num_profiles && !walk->ended; i++) {
		const struct ethosu_mon_frame handle = { &walk->recording->profiles[i], frame };

		if (handle.owner->profile->section->index == frame->section->index)
			walk->ended = walk->callback(&handle, walk->data);
	}
}

int ethosu_mon_recording_walk_frames(struct ethosu_mon_recording *recording,
				     ethosu_mon_frame_callback callback, void *data,
				     struct ethosu_mon_error *error)
{
	struct walk walk = { recording, callback, data, false };
	int ret = profile_walk_frames(&recording->first, deliver_frame, &walk, error);

	return ret < 0 ? ret : walk.ended;
}

const struct ethosu_mon_profile *ethosu_mon_frame_get_profile(const struct ethosu_mon_frame *frame)
{
	return frame->owner;
}

uint64_t ethosu_mon_frame_get_start_ns(const struct ethosu_mon_frame *frame)
{
	return frame->frame->start_ns;
}

int64_t ethosu_mon_frame_get_time_ns(const struct ethosu_mon_frame *frame,
				     enum ethosu_mon_frame_time time)
{
	static const enum frame_time parts[] = {
		[ETHOSU_MON_FRAME_LATENCY] = FRAME_LATENCY,
		[ETHOSU_MON_FRAME_NPU] = FRAME_NPU,
		[ETHOSU_MON_FRAME_QUEUED] = FRAME_QUEUED,
		[ETHOSU_MON_FRAME_DRIVER] = FRAME_DRIVER,
		[ETHOSU_MON_FRAME_CPU] = FRAME_CPU,
	};
	const uint64_t *times_ns = frame->frame->times_ns;

	if ((size_t)time >= ARRAY_SIZE(parts) ||
	    !section_knows(frame->owner->profile->section, parts[time]))
		return -1;
	/* The public parts must add up to the latency, and waking is not one of them. */
	if (time == ETHOSU_MON_FRAME_DRIVER)
		return (int64_t)MIN(times_ns[FRAME_DRIVER] + times_ns[FRAME_WAKE], INT64_MAX);
	return (int64_t)MIN(times_ns[parts[time]], INT64_MAX);
}
