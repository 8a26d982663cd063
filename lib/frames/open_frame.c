// SPDX-License-Identifier: MIT
#include "open_frame.h"

#include <errno.h>

#include "array.h"

#define MAX_JOBS (2 * NETWORK_MAX_STREAMS)
#define MAX_PARTS 16384

void open_frame_begin(struct open_frame *frame, enum frame_source source, uint64_t start_ns)
{
	*frame = (struct open_frame){ .source = source,
				      .start_ns = start_ns,
				      .jobs = frame->jobs,
				      .job_capacity = frame->job_capacity,
				      .parts = frame->parts,
				      .part_capacity = frame->part_capacity };
}

int open_frame_add_job(struct open_frame *frame, const struct job *job)
{
	frame->failed |= job->flags & ETHOSU_MON_INFERENCE_FAILED;
	if (frame->num_jobs == MAX_JOBS) {
		frame->partial = true;
		return 0;
	}
	if (frame->num_jobs == frame->job_capacity) {
		if (!array_make_room(frame->jobs, frame->num_jobs))
			return -ENOMEM;
		frame->job_capacity = MAX(2 * frame->job_capacity, 1);
	}
	frame->jobs[frame->num_jobs++] = *job;
	return 0;
}

int open_frame_add_part(struct open_frame *frame, const struct timed_part *part)
{
	if (frame->num_parts == MAX_PARTS)
		return 0;
	if (frame->num_parts == frame->part_capacity) {
		if (!array_make_room(frame->parts, frame->num_parts))
			return -ENOMEM;
		frame->part_capacity = MAX(2 * frame->part_capacity, 1);
	}
	frame->parts[frame->num_parts++] = *part;
	return 0;
}

bool open_frame_has_track(const struct open_frame *frame, const struct track *track)
{
	for (size_t i = frame->num_jobs; i--;)
		if (frame->jobs[i].track == track)
			return true;
	return false;
}

void open_frame_free(struct open_frame *frame)
{
	free(frame->jobs);
	free(frame->parts);
}
