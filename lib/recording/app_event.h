/* SPDX-License-Identifier: MIT */
/* What is known from inside an application, and which the NPU cannot show. */
#ifndef LIB_RECORDING_APP_EVENT_H
#define LIB_RECORDING_APP_EVENT_H

#include <stddef.h>
#include <stdint.h>

#define PROCESS_NAME_SIZE 24

/* Recordings hold these numbers. */
enum app_event_type {
	/* The runtime's outermost call to run a model. @id tells its interpreters apart. */
	APP_FRAME_BEGIN = 1,
	APP_FRAME_END,
	APP_FRAME_FAILED, /* in place of the END */
	/* The process submits one of its streams for the first time. @id is its stream_id(). */
	APP_STREAM_USE,
	/* The process has opened a model. @id is its number: models count from 0 as they are given. */
	APP_MODEL_USE,
};

/*
 * Each must be given before the END of any job that ends after it, and may come any
 * time earlier. Those of one process are in order.
 */
struct app_event {
	enum app_event_type type;
	uint32_t pid;
	uint64_t time_ns; /* CLOCK_MONOTONIC */
	uint64_t id; /* the low 56 bits count */
	char comm[PROCESS_NAME_SIZE]; /* for APP_FRAME_BEGIN; may be empty */
};

/* FNV-1a, cut to the 56 bits that a number in a recording holds. */
static inline uint64_t stream_id(const void *commands, size_t size)
{
	const uint8_t *bytes = commands;
	uint64_t hash = 0xcbf29ce484222325;

	for (size_t i = 0; i < size; i++)
		hash = (hash ^ bytes[i]) * 0x100000001b3;
	return hash >> 8;
}

#endif /* LIB_RECORDING_APP_EVENT_H */
