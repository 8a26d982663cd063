/* SPDX-License-Identifier: MIT */
/*
 * Models compiled by Vela, their command streams, and jobs that run them
 * through accel/ethosu, NXP's driver or Arm's direct driver. None of this needs the
 * ethosu_pmu module.
 *
 * Calls that return an int give 0 or a negative errno: see error.h. Models and
 * streams never change, so threads may share them; a job belongs to one thread
 * at a time. The close and free calls accept NULL.
 */
#ifndef ETHOSU_MON_MODEL_H
#define ETHOSU_MON_MODEL_H

#include <stddef.h>
#include <stdint.h>

#include <ethosu-mon/error.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ethosu_mon_model;
struct ethosu_mon_stream;
struct ethosu_mon_job;

/* A stream addresses memory in this many regions. */
#define ETHOSU_MON_NUM_REGIONS 8

enum ethosu_mon_operation_kind {
	ETHOSU_MON_OPERATION_CONV,
	ETHOSU_MON_OPERATION_DEPTHWISE,
	ETHOSU_MON_OPERATION_POOL,
	ETHOSU_MON_OPERATION_ELEMENTWISE,
	ETHOSU_MON_OPERATION_RESIZE,
	ETHOSU_MON_OPERATION_DMA,
};

/**
 * struct ethosu_mon_operation - one command that makes the NPU work
 * @kind: all but DMA are compute operations; DMA leaves the shapes 0
 * @offset: of its command word, in bytes from the start of the stream
 * @name: the kind and its mode, such as "conv", "max_pool" or "add"
 * @height: of the output
 * @width: of the output
 * @depth: of the output
 * @input_depth: channels of the input
 * @kernel_height: taps, not counting the holes of a dilated kernel
 * @kernel_width: likewise
 * @macs: multiply-accumulates that the shapes call for; a pool has one per tap
 * @bytes: encoded weights and scales that it reads, or what a DMA copies
 *
 * The library owns it, and later releases may add members at its end.
 */
struct ethosu_mon_operation {
	enum ethosu_mon_operation_kind kind;
	uint32_t offset;
	const char *name;
	uint32_t height;
	uint32_t width;
	uint32_t depth;
	uint32_t input_depth;
	uint32_t kernel_height;
	uint32_t kernel_width;
	uint64_t macs;
	uint64_t bytes;
};

/*
 * Reads a .tflite file, or ExecuTorch's .pte or .bpte, of up to 1 GiB, with COP1
 * or COP2 payloads. Fails with -ENOEXEC if it has no NPU operator, -EBADMSG if it
 * is truncated or corrupt, and -EFBIG if it is too large.
 */
int ethosu_mon_model_open(const char *path, struct ethosu_mon_model **model,
			  struct ethosu_mon_error *error);

/* The same from memory, which must stay as it is until the model is closed. */
int ethosu_mon_model_open_memory(const void *data, size_t size, struct ethosu_mon_model **model,
				 struct ethosu_mon_error *error);

void ethosu_mon_model_close(struct ethosu_mon_model *model);

/* The NPU that it was compiled for: "u55", "u65" or "u85", and its size. */
const char *ethosu_mon_model_get_product(const struct ethosu_mon_model *model);
unsigned int ethosu_mon_model_get_macs_per_cycle(const struct ethosu_mon_model *model);

/* How many operators Vela left to the CPU. */
size_t ethosu_mon_model_get_num_cpu_operators(const struct ethosu_mon_model *model);

/*
 * Each NPU operator has a stream, and there is at least one. They are in the
 * order in which they run, and the model owns them. NULL is past the last.
 */
size_t ethosu_mon_model_get_num_streams(const struct ethosu_mon_model *model);
const struct ethosu_mon_stream *ethosu_mon_model_get_stream(const struct ethosu_mon_model *model,
							    size_t index);

/*
 * Decodes a copy of bare commands for "u55", "u65" or "u85": at most 16 MiB,
 * which is the hardware's limit. Fails with -EBADMSG if they are corrupt.
 */
int ethosu_mon_stream_decode(const void *commands, size_t size, const char *product,
			     struct ethosu_mon_stream **stream, struct ethosu_mon_error *error);

/* Only for the result of ethosu_mon_stream_decode(). */
void ethosu_mon_stream_free(struct ethosu_mon_stream *stream);

/* The commands as the NPU reads them, and their size in bytes. */
const void *ethosu_mon_stream_get_commands(const struct ethosu_mon_stream *stream);
size_t ethosu_mon_stream_get_size(const struct ethosu_mon_stream *stream);

/* Bytes of a region that the commands can reach; 0 if they do not use it. */
uint64_t ethosu_mon_stream_get_region_size(const struct ethosu_mon_stream *stream,
					   unsigned int region);

/* Operations by rising offset. NULL is past the last. */
size_t ethosu_mon_stream_get_num_operations(const struct ethosu_mon_stream *stream);
const struct ethosu_mon_operation *ethosu_mon_stream_get_operation(
	const struct ethosu_mon_stream *stream, size_t index);

/*
 * Loads a model into the NPU's memory, with inputs of all zeroes. @device is a
 * node such as "/dev/accel/accel0" or "/dev/ethosu0", or NULL for the first
 * that suits the model. The model may be closed afterwards. Fails with -ENODEV if
 * there is no such node, and -ENOEXEC if the model is for another NPU. With NXP's
 * driver it also fails with -ENOEXEC if the model needs separate I/O regions, or
 * more than 384 KiB of fast scratch; with -EBUSY if the Cortex-M33 runs other
 * firmware; and with -ENOENT if the NPU's firmware file is missing.
 */
int ethosu_mon_job_create(const struct ethosu_mon_model *model, const char *device,
			  struct ethosu_mon_job **job, struct ethosu_mon_error *error);

void ethosu_mon_job_free(struct ethosu_mon_job *job);

/*
 * Bytes of the board's SRAM that hold region 2, Vela's fast scratch. It is 0 if
 * the region is unused, or is in main memory because the SRAM is too small.
 */
size_t ethosu_mon_job_get_sram_size(const struct ethosu_mon_job *job);

/*
 * Runs each stream in turn and waits for it, for at most @timeout_ms. The
 * model's CPU operators are left out. May be called any number of times. Fails
 * with -ETIMEDOUT, or with -EIO if the driver gave up on a stream; the driver
 * keeps no trace of a failure that is over before the submit call returns. On
 * Renesas' kernel no failure of a stream can be seen.
 */
int ethosu_mon_job_run(struct ethosu_mon_job *job, unsigned int timeout_ms,
		       struct ethosu_mon_error *error);

/* The same for one stream alone. */
int ethosu_mon_job_run_stream(struct ethosu_mon_job *job, size_t index, unsigned int timeout_ms,
			      struct ethosu_mon_error *error);

#ifdef __cplusplus
}
#endif

#endif /* ETHOSU_MON_MODEL_H */
