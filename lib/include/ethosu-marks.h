/* SPDX-License-Identifier: MIT */
/*
 * Marks an application's frames and stages for ethosu-mon. There is no library to link, and
 * you may copy this file into your project. It is C99 and C++11, for GCC and Clang.
 *
 *	uint64_t frame = ethosu_frame_begin("detector");
 *	struct ethosu_stage stage = ethosu_stage_begin(frame, "resize");
 *
 *	resize(image);
 *	ethosu_stage_end(stage);
 *	run_model(image);
 *	ethosu_frame_end(frame);
 *
 * Any thread may call these, but no signal handler. They do nothing unless ethosu-mon has
 * started the program. Names are cut after 31 bytes.
 */
#ifndef ETHOSU_MARKS_H
#define ETHOSU_MARKS_H

#include <stddef.h>
#include <stdint.h>

/* Private: how the marks reach the library that ethosu-mon preloads. */

enum ethosu_marks_kind {
	ETHOSU_MARKS_FRAME_BEGIN = 1,
	ETHOSU_MARKS_FRAME_END,
	ETHOSU_MARKS_FRAME_FAIL,
	ETHOSU_MARKS_STAGE_BEGIN,
	ETHOSU_MARKS_STAGE_END
};

typedef uint64_t (*ethosu_marks_function)(int kind, uint64_t frame, const char *name,
					  uint64_t start_ns);

/* Weak, so that the program needs no -ldl and can be linked statically. */
static void *ethosu_marks_dlsym(void *handle, const char *name) __attribute__((weakref("dlsym")));
static char *ethosu_marks_dlerror(void) __attribute__((weakref("dlerror")));

static inline uint64_t ethosu_marks_send(int kind, uint64_t frame, const char *name,
					 uint64_t start_ns)
{
	static void *found;
	static int has_looked;
	ethosu_marks_function function;
	void *address;

	if (!__atomic_load_n(&has_looked, __ATOMIC_ACQUIRE)) {
		address = ethosu_marks_dlsym ? ethosu_marks_dlsym(NULL, "ethosu_marks_1") : NULL;
		if (!address && ethosu_marks_dlerror)
			ethosu_marks_dlerror();
		__atomic_store_n(&found, address, __ATOMIC_RELAXED);
		__atomic_store_n(&has_looked, 1, __ATOMIC_RELEASE);
	}
	address = __atomic_load_n(&found, __ATOMIC_RELAXED);
	if (!address)
		return 0;
	__builtin_memcpy(&function, &address, sizeof(function));
	return function(kind, frame, name, start_ns);
}

/* Frames. Several may be open at once, and one may end in another thread. */

/* @name is for this kind of frame, or NULL. The result is 0 if nobody measures. */
static inline uint64_t ethosu_frame_begin(const char *name)
{
	return ethosu_marks_send(ETHOSU_MARKS_FRAME_BEGIN, 0, name, 0);
}

static inline void ethosu_frame_end(uint64_t frame)
{
	if (frame)
		ethosu_marks_send(ETHOSU_MARKS_FRAME_END, frame, NULL, 0);
}

/* In place of ethosu_frame_end(), for a frame that gave no result. */
static inline void ethosu_frame_fail(uint64_t frame)
{
	if (frame)
		ethosu_marks_send(ETHOSU_MARKS_FRAME_FAIL, frame, NULL, 0);
}

/* Stages: the application's own work, such as "resize" or "NMS". */

struct ethosu_stage {
	uint64_t frame;
	const char *name;
	uint64_t start_ns;
};

/* @frame is the one that the stage belongs to, or 0. @name must be valid until its end. */
static inline struct ethosu_stage ethosu_stage_begin(uint64_t frame, const char *name)
{
	struct ethosu_stage stage = { frame, name,
				      ethosu_marks_send(ETHOSU_MARKS_STAGE_BEGIN, 0, NULL, 0) };

	return stage;
}

static inline void ethosu_stage_end(struct ethosu_stage stage)
{
	if (stage.start_ns)
		ethosu_marks_send(ETHOSU_MARKS_STAGE_END, stage.frame, stage.name, stage.start_ns);
}

#endif /* ETHOSU_MARKS_H */
