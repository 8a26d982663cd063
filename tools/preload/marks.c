// SPDX-License-Identifier: MIT
/* The other end of ethosu-marks.h. */
#include <errno.h>
#include <ethosu-marks.h>

#include "channel.h"
#include "interpose.h"

__attribute__((visibility("default"))) __typeof__(*(ethosu_marks_function)0) ethosu_marks_1;

static void put_mark(enum app_event_type type, uint64_t frame, const char *name, uint64_t start_ns)
{
	struct shim_mark mark = { .start_ns = start_ns };
	size_t length = name ? strnlen(name, sizeof(mark.name) - 1) : 0;
	int saved = errno;

	/* A name that is too long is cut between two characters of UTF-8. */
	while (length && (name[length] & 0xc0) == 0x80)
		length--;
	if (length)
		memcpy(mark.name, name, length);
	channel_put((struct shim_message){ .type = type, .size = sizeof(mark), .id = frame },
		    &mark);
	errno = saved;
}

uint64_t ethosu_marks_1(int kind, uint64_t frame, const char *name, uint64_t start_ns)
{
	static _Atomic uint32_t last_frame;

	if (!channel_config())
		return 0;
	switch (kind) {
	case ETHOSU_MARKS_FRAME_BEGIN:
		frame = (uint64_t)last_frame++ + 1;
		put_mark(APP_MARK_BEGIN, frame, name, 0);
		return frame;
	case ETHOSU_MARKS_FRAME_END:
		put_mark(APP_MARK_END, frame, NULL, 0);
		return 0;
	case ETHOSU_MARKS_FRAME_FAIL:
		put_mark(APP_MARK_FAILED, frame, NULL, 0);
		return 0;
	case ETHOSU_MARKS_STAGE_BEGIN:
		return now_ns();
	case ETHOSU_MARKS_STAGE_END:
		put_mark(APP_STAGE, frame, name, start_ns);
		return 0;
	default:
		return 0;
	}
}
