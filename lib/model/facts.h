/* SPDX-License-Identifier: MIT */
/* What a model's files say beside its command streams: its CPU operators, and how it was built. */
#ifndef LIB_MODEL_FACTS_H
#define LIB_MODEL_FACTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <ethosu-mon/model.h>

#define FACTS_MAX_OPERATORS 100000
#define FACTS_MAX_STEPS 200000
#define FACTS_MAX_TEXT 4096

/* Recordings hold the values of these enums, so add to them only at the end. */

enum model_kind {
	MODEL_UNKNOWN, /* no file, a file from another compiler, or a recording of release 0.1 */
	MODEL_VELA, /* a .tflite file that went through Vela, even if no operator is on the NPU */
	MODEL_PLAIN, /* a .tflite file that did not; Mesa compiles it when it is loaded */
	MODEL_EXECUTORCH,
};

/* Why an operator is on the CPU. */
enum cpu_reason {
	CPU_REASON_UNKNOWN,
	CPU_REASON_FLOAT, /* it computes on floating-point tensors */
	CPU_REASON_CONVERSION, /* it converts between floating point and integers */
	CPU_REASON_DYNAMIC_SHAPE,
	CPU_REASON_NEEDS_U85,
	CPU_REASON_UNSUPPORTED, /* the compiler does not take this type of operator */
	CPU_REASON_STRIDE,
	CPU_REASON_RESIZE,
	CPU_REASON_ARG_MAX_DEPTH,
	CPU_REASON_POOL_KERNEL,
	CPU_REASON_BATCH,
	CPU_REASON_AXES,
	CPU_REASON_PER_CHANNEL,
	CPU_REASON_WIDE_INTEGERS,
	CPU_REASON_MESA_TYPE, /* Vela takes this type of operator, but Mesa does not */
	CPU_REASON_MESA_DILATION,
	CPU_REASON_MESA_RELU6,
	CPU_REASON_MESA_RESIZE,
	CPU_REASON_MESA_AXIS,
	CPU_REASON_UNQUANTISED, /* integers with no scale */
	CPU_REASON_NOT_CONSTANT,
	CPU_REASON_LONG_AXIS,
	CPU_REASON_TRANSPOSED_STRIDE,
	CPU_REASON_TRANSPOSE,
	CPU_REASON_PAD_CHANNELS,
	CPU_REASON_SLICE_STRIDE,
	CPU_REASON_DEPTH_MULTIPLIER,
	CPU_REASON_MEAN_CHANNELS,
	NUM_CPU_REASONS
};

struct cpu_operator {
	char *type; /* such as "RESIZE_BILINEAR" or "cortex_m::quantize_per_tensor" */
	char *name; /* of its first output; NULL if not known */
	char *shape; /* of that output, with all its axes: "1x48x48x17"; NULL if not known */
	/* Its place: it runs after this many of the frame's jobs, which are the network's streams. */
	uint32_t jobs_before;
	enum cpu_reason reason;
	uint32_t number; /* 1 + its index in the file's first subgraph, or 0 */
};

enum memory_mode {
	MEMORY_MODE_UNKNOWN,
	MEMORY_MODE_SRAM_ONLY,
	MEMORY_MODE_SHARED_SRAM,
	MEMORY_MODE_DEDICATED_SRAM,
};

/* Only a .pte file states this. Vela's summary does not. */
enum optimise_goal {
	OPTIMISE_UNKNOWN,
	OPTIMISE_PERFORMANCE,
	OPTIMISE_SIZE,
};

enum plan_memory {
	PLAN_SRAM,
	PLAN_DRAM,
	PLAN_ON_CHIP_FLASH,
	PLAN_OFF_CHIP_FLASH,
	NUM_PLAN_MEMORIES
};

/* What Vela expects of one memory in one frame. */
struct memory_plan {
	uint64_t bytes_per_s; /* the bandwidth that it assumed */
	uint64_t used_bytes;
	uint64_t feature_read_bytes;
	uint64_t feature_write_bytes;
	uint64_t weight_read_bytes;
	uint64_t weight_write_bytes;
	uint64_t total_bytes; /* these four, and scales and tables */
	uint64_t access_cycles;
};

#define ARENA_CACHE_UNLIMITED UINT64_MAX

/* How Vela was run. Text is NULL, and a number 0, where it is not known. */
struct build {
	char *accelerator; /* as --accelerator-config takes it: "ethos-u65-256" */
	char *vela_version; /* "3.10.0"; only some versions write it into the model */
	char *system_config; /* "Ethos_U65_High_End", or "internal-default" */
	char *memory_mode_name; /* "Shared_Sram", "internal-default", or any name in the .ini */
	char *flags; /* Vela's options as a .pte file lists them */
	enum memory_mode memory_mode; /* what that mode is in effect */
	enum optimise_goal optimise;
	uint64_t arena_cache_bytes;
	uint64_t clock_hz;
	bool cop2; /* --cop-format COP2 */
	bool separate_io_regions;
	bool old_compiler; /* that of Vela 3, which later versions still have as an option */

	/* From the model: the largest size of regions 0, 1 and 2 among its streams. */
	uint64_t weight_bytes;
	uint64_t scratch_bytes;
	uint64_t fast_scratch_bytes; /* 0 unless the mode is Dedicated_Sram */

	/* The rest is from Vela's summary file, and is valid only if @has_plan. */
	bool has_plan;
	enum plan_memory weights_in;
	enum plan_memory features_in;
	uint64_t npu_cycles; /* with no waiting for memory */
	uint64_t total_cycles;
	struct memory_plan plan[NUM_PLAN_MEMORIES];
};

/* Enough of an operation to tell it from most others. */
struct signature {
	enum ethosu_mon_operation_kind kind;
	uint32_t height, width, depth, input_depth, kernel_height, kernel_width;
};

#define NO_STEP UINT32_MAX

/* One operation that Mesa makes of an operator of a plain model, or an operator that it leaves. */
struct mesa_step {
	uint32_t operator_index; /* in the model, and so in the facts' cpu_operators */
	uint32_t jobs_before;
	bool on_npu;
	bool absorbs_pad;
	struct signature signature; /* all zeroes if Mesa has no such operation */
	uint32_t
		follows; /* the operator index of the last convolution that it depends on, or NO_STEP */
};

/* It starts as zeroes, and owns all that it points to. */
struct model_facts {
	enum model_kind kind;
	size_t num_cpu_operators;
	struct cpu_operator *cpu_operators; /* in the order in which they run */
	struct build build;
	/* Sentences for the user, such as why a file beside the model was not used. */
	size_t num_warnings;
	char **warnings;
	/*
	 * Until a plain model has adopted its streams, all its operators count as CPU
	 * operators, and these say what to expect of Mesa, in the order in which it runs.
	 */
	size_t num_steps;
	struct mesa_step *steps;
	uint32_t num_mesa_jobs;
	size_t text_bytes; /* of the operators and warnings, which a limit applies to */
};

/* A key for JSON, such as "float", and a phrase for people. Both are NULL for an unknown reason. */
const char *cpu_reason_id(enum cpu_reason reason);
const char *cpu_reason_text(enum cpu_reason reason);

/* Copies the operator and its text. */
int facts_add_cpu_operator(struct model_facts *facts, const struct cpu_operator *op,
			   struct ethosu_mon_error *error);
void cpu_operator_free(struct cpu_operator *op);
int facts_add_step(struct model_facts *facts, const struct mesa_step *step,
		   struct ethosu_mon_error *error);
int facts_add_warning(struct model_facts *facts, struct ethosu_mon_error *error, const char *format,
		      ...) __attribute__((format(printf, 3, 4)));

/*
 * The facts as bytes, for a recording: at most FACTS_MAX_SIZE, which the caller
 * frees. The decoder fills facts that are all zeroes, and skips what a later
 * release added.
 */
#define FACTS_MAX_SIZE (16 << 20)
int facts_encode(const struct model_facts *facts, uint8_t **bytes, size_t *size,
		 struct ethosu_mon_error *error);
int facts_decode(struct model_facts *facts, const uint8_t *bytes, size_t size,
		 struct ethosu_mon_error *error);

/* Forgets the CPU operators and the steps. */
void facts_clear_operators(struct model_facts *facts);
void build_free(struct build *build);
void facts_free(struct model_facts *facts);

#endif /* LIB_MODEL_FACTS_H */
