/* SPDX-License-Identifier: MIT */
/* What is known from inside an application, and which the NPU cannot show. */
#ifndef LIB_RECORDING_APP_EVENT_H
#define LIB_RECORDING_APP_EVENT_H

#include <stddef.h>
#include <stdint.h>

#define PROCESS_NAME_SIZE 24
#define APP_NAME_SIZE 32

/* Recordings hold these numbers. */
enum app_event_type {
	/* The runtime runs a model. @id tells its interpreters apart. */
	APP_FRAME_BEGIN = 1,
	APP_FRAME_END,
	APP_FRAME_FAILED, /* in place of the END */
	/* The process submits one of its streams for the first time. @id is its stream_id(). */
	APP_STREAM_USE,
	/* The process has a model open. @id is its number: models count from 0 as they are given. */
	APP_MODEL_USE,

	/* The interpreter @id has a new plan, whose operators follow in the order of its steps. */
	APP_PLAN_START,
	APP_PLAN_CPU, /* @step runs the model's operator number @op, and maybe others */
	APP_PLAN_NPU, /* the same for a step that the NPU's delegate has taken */
	/* The interpreter @id has ended @step, which began at its frame's start or the step before. */
	APP_STEP,

	/* A frame that the application marks. @id is unique in the process. A BEGIN may have a @name. */
	APP_MARK_BEGIN,
	APP_MARK_END,
	APP_MARK_FAILED,
	/* The stage @name has ended after @duration_ns. @id is that of its marked frame, or 0. */
	APP_STAGE,

	/* The thread is about to submit a job. @id is its stream_id(). */
	APP_JOB_SUBMIT,
	/* Some events of the process before this time are missing. */
	APP_EVENTS_LOST,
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
	char comm[PROCESS_NAME_SIZE]; /* for a BEGIN or an APP_JOB_SUBMIT; may be empty */
	uint32_t tid; /* 0 if it is not known */
	uint32_t step, op;
	uint64_t duration_ns;
	char name[APP_NAME_SIZE];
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
