/* SPDX-License-Identifier: MIT */
/* What the writer and the reader of recordings share. Documentation/recording.rst is the format. */
#ifndef LIB_RECORDING_FORMAT_H
#define LIB_RECORDING_FORMAT_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define RECORDING_MAGIC "\211ETHOSU\n"
#define RECORDING_MAGIC_SIZE 8
#define RECORDING_HEADER_SIZE 12
#define RECORDING_VERSION 3

/* Its size, the complement of that, and its checksum. */
#define CHUNK_HEADER_SIZE 12
#define CHUNK_MAX_SIZE (17 << 20)

#define RECORDING_MAX_COUNTING 32
#define RECORDING_MAX_MODELS 256
#define RECORDING_MAX_NOTES 64

/* A run of samples has a column for QREAD, the time, the cycles and each event. */
#define RUN_MAX_COLUMNS (3 + RECORDING_MAX_COUNTING)

enum record_tag {
	TAG_SAMPLE = 1,
	TAG_STATE,
	TAG_SOURCE,
	TAG_EVENT,
	TAG_SETUP,
	TAG_PROCESS,
	TAG_BEGIN,
	TAG_END,
	TAG_GAP,
	TAG_LOST,
	TAG_STOP,
	TAG_CAPTURED_STREAM,
	TAG_MODEL,
	TAG_MODEL_STREAM,
	TAG_LAYER,
	TAG_LAYER_SPAN,
	TAG_MODEL_FACTS,
	TAG_SYNC,
	TAG_APP_EVENT,
	TAG_NOTE,
	TAG_SAMPLES,
	TAG_STEP,
	TAG_RESUME,
	/* In no file: the reader has skipped damaged bytes, and records are missing here. */
	TAG_DAMAGE = 256,
};

/* Jobs were reported by the owner. */
#define SOURCE_EXACT_BOUNDARIES 0x1
/* `profile` ran the model, so the time between jobs is not an application's. */
#define SOURCE_OWN_WORKLOAD 0x2
/* From NXP's log: a sample marks a change of QREAD, and its time is its cycle count. */
#define SOURCE_QREAD_LOG 0x4
/* From NXP's firmware: a sample marks a change of QREAD, and has the counts at that moment. */
#define SOURCE_QREAD_TRACE 0x8
/* The recorder started COMMAND, so its first job is that of a frame's start. */
#define SOURCE_HAS_COMMAND 0x10
/* Each job says how long it took to wake the NPU. */
#define SOURCE_SEES_WAKING 0x20

#define SETUP_CLOCK_MEASURED 0x1
#define SETUP_CLOCK_AT_MOST 0x2
#define SETUP_KEPT_AWAKE 0x4

#define STATUS_RUNNING 0x1

struct recording_source {
	const char *npu; /* such as "ethosu_0" */
	const char *product;
	const char *owner;
	uint32_t macs_per_cycle;
	uint32_t bytes_per_beat;
	uint32_t id;
	uint32_t config;
	uint32_t flags;
	uint64_t start_ns; /* CLOCK_MONOTONIC */
	uint64_t date_s; /* the same moment, since 1970 */
	uint32_t date_fraction_ns;
	uint64_t sram_bytes; /* the board's, or 0 if that is not known */
	uint64_t warmup; /* frames to leave out at the start of each section */
	uint32_t pid; /* the only process to analyse, or 0 */
};

/* How COMMAND ended. */
struct recording_ending {
	enum {
		ENDING_UNKNOWN,
		ENDING_NO_COMMAND,
		ENDING_EXITED, /* @code is its exit code */
		ENDING_SIGNALLED, /* @code is the signal */
		ENDING_STOPPED, /* by ethosu-mon, at a limit or on Ctrl-C */
	} how;
	uint32_t code;
	uint64_t stop_ns; /* when the measurement ended, or 0 if that is not known */
	bool cut_off; /* the records end earlier than that, at --max-size */
};

/* What a measurement had lost by some time. */
struct recording_losses {
	uint64_t time_ns;
	uint64_t gaps, samples, jobs;
};

/* Fletcher's two sums over 32-bit words, the last padded with zeroes, folded into one word. */
static inline uint32_t chunk_checksum(const uint8_t *data, size_t size)
{
	const uint8_t *end = data + size - size % sizeof(uint32_t);
	uint32_t sum = size, sum_of_sums = 0, word;

#pragma GCC unroll 8
	for (; data != end; data += sizeof(word)) {
		memcpy(&word, data, sizeof(word));
		sum += le32toh(word);
		sum_of_sums += sum;
	}
	word = 0;
	memcpy(&word, end, size % sizeof(word));
	sum += le32toh(word);
	return sum + 2 * sum_of_sums;
}

#endif /* LIB_RECORDING_FORMAT_H */
