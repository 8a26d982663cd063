/* SPDX-License-Identifier: MIT */
#ifndef LIB_FRAMES_FRAME_PLACES_H
#define LIB_FRAMES_FRAME_PLACES_H

#include "frame.h"

/* Where a frame spends a part of its time, for a sentence. From FRAME_NPU to FRAME_CPU. */
static inline const char *frame_place(enum frame_time time)
{
	static const char *const places[NUM_FRAME_TIMES] = {
		[FRAME_NPU] = "on the NPU",	  [FRAME_QUEUED] = "in the queue",
		[FRAME_DRIVER] = "in the driver", [FRAME_WAKE] = "in waking the NPU",
		[FRAME_CPU] = "on the CPU",
	};

	return places[time];
}

#endif /* LIB_FRAMES_FRAME_PLACES_H */
