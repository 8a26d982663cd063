/* SPDX-License-Identifier: MIT */
/* What the table of rules in advice.c is made of. Savings are upper limits, in NPU cycles. */
#ifndef LIB_ADVICE_ADVICE_RULE_H
#define LIB_ADVICE_ADVICE_RULE_H

#include "dataflow.h"
#include "layers/profile.h"

/* A saving of less than this share of the frame is not worth saying. */
#define WORTH_SAYING 0.02

struct evidence {
	const struct profile *profile;
	const struct model_facts *facts;
	const struct layer_flow *flows; /* by layer */
	double frame_cycles; /* a frame's latency; the NPU's time if there is no real frame */
	/* In bytes a cycle, or NAN: what each port read while it was busy, and at least in its best layer. */
	double busy_rate[NUM_PORTS], best_rate[NUM_PORTS];
};

typedef bool rule_applies(const struct evidence *evidence);
typedef double rule_layer_saving(const struct evidence *evidence,
				 const struct profile_layer *layer);
typedef double rule_frame_saving(const struct evidence *evidence); /* a share, or NAN */
/* Says what was measured, and what to change. The item has its layers. */
typedef void rule_explain(FILE *out, const struct evidence *evidence, const struct advice *item);
typedef void rule_command(FILE *out, const struct evidence *evidence);

static inline unsigned int weights_port(const struct evidence *evidence)
{
	return evidence->profile->memory.port_of[0];
}

/* advice_build.c: Vela's options against this board. */
rule_applies overflows_sram, leaves_sram_unused, mesa_leaves_sram_unused, was_built_for_size,
	has_small_cache;
rule_layer_saving saving_from_sram;
rule_explain explain_overflow, explain_memory_mode, explain_mesa, explain_optimise,
	explain_small_cache;

/* advice_board.c: the board's memory and clock, and its other users. */
rule_applies has_slow_port, plan_has_other_dram, runs_below_planned_clock;
rule_layer_saving saving_from_usual_port;
rule_frame_saving queued_share;
rule_explain explain_slow_port, explain_system_config, explain_clock, explain_queue;

/* advice_model.c: the model itself. */
rule_applies has_cpu_operators, has_awkward_convolution;
rule_frame_saving cpu_share;
rule_layer_saving saving_from_channels, saving_from_weights, saving_from_output, saving_from_8_bits,
	time_of_final_softmax, time_of_bilinear_resize, time_of_mean, time_of_outer_transpose;
rule_explain explain_cpu_operators, explain_channels, explain_weights, explain_output;

/* vela_command.c */
rule_command put_vela_command;
/* What Arm's configuration for a board of this kind assumes of DRAM, in bytes a cycle. */
double usual_config_rate(const struct profile *profile);
/* What Vela assumed of the memory that holds the weights, or NAN. */
double planned_dram_rate(const struct evidence *evidence);

#endif /* LIB_ADVICE_ADVICE_RULE_H */
