/* SPDX-License-Identifier: MIT */
/* What the table of rules in advice.c is made of. */
#ifndef LIB_ADVICE_ADVICE_RULE_H
#define LIB_ADVICE_ADVICE_RULE_H

#include "advice.h"
#include "dataflow.h"
#include "layers/profile.h"
#include "operator_types.h"

/* The least shares of a frame that are worth an item. */
#define EASY 0.03
#define LARGE 0.1 /* also for any change that needs the model to be trained again */
#define MOST 0.4

/* In bytes. Weights come in long bursts, so a layer with this many shows the DRAM's own speed. */
#define LONG_WEIGHTS 16384

struct evidence {
	const struct profile *profile;
	const struct breakdown *breakdown;
	const struct model_facts *facts;
	const struct layer_flow *flows; /* by layer */
	const struct operator_type *const *types; /* by layer */
	double frame_cycles; /* a frame's latency; the NPU's time if there is no real frame */
	const struct operator_type *subject; /* for the rule that is tried once for each type */
};

typedef bool rule_applies(const struct evidence *evidence);
/* The NPU cycles that a change saves in a layer, or that a fact concerns. */
typedef double rule_layer_cycles(const struct evidence *evidence,
				 const struct profile_layer *layer);
/* The same as a share of the frame, or NAN if it was not measured. */
typedef double rule_frame_share(const struct evidence *evidence);
/* The item has its layers. */
typedef void rule_text(FILE *out, const struct evidence *evidence, const struct advice *item);

/* advice_build.c: Vela's options against this board. */
rule_applies overflows_sram, leaves_sram_unused, is_built_by_mesa, was_built_for_size,
	has_small_cache, fills_sram, feature_maps_would_fit;
rule_layer_cycles saving_from_sram, wait_for_spills;
rule_text explain_overflow, explain_memory_mode, explain_mesa, explain_optimise,
	explain_small_cache, explain_tuning, put_vela_command, put_tune_command;

/* advice_board.c: the board's memory, clock and power, and the NPU's other users. */
rule_applies has_slow_dram, runs_below_planned_clock;
rule_layer_cycles wait_for_dram;
rule_frame_share queued_share, waking_share;
rule_text explain_slow_dram, explain_clock, explain_queue, explain_waking, put_awake_command;

/* advice_cpu.c */
rule_applies has_cpu_operators;
rule_frame_share cpu_operators_share;
rule_text explain_cpu_operators;

/* advice_model.c: the model's operators, their shapes and their weights. */
rule_applies is_convolution_type, is_other_type;
rule_layer_cycles saving_from_channels, saving_from_weights, saving_from_8_bits,
	time_of_output_softmax, time_of_type;
rule_text explain_channels, explain_weights, explain_8_bits, explain_softmax, put_type_title,
	explain_type;

/* The share of a frame's latency. NAN if no application ran the model, so there is no real frame. */
static inline double application_share(const struct profile *profile, enum frame_time time)
{
	if (profile->section->workload != WORKLOAD_APPLICATION)
		return NAN;
	return section_steady_share(profile->section, time);
}

/* phrases.c */

/* "#12 CONV_2D (block_1/conv)". */
void put_layer(FILE *out, const struct evidence *evidence, size_t index);
/* The share of the NPU's time that the item's layers take, in percent. */
double percent_of_layers(const struct evidence *evidence, const struct advice *item);

#endif /* LIB_ADVICE_ADVICE_RULE_H */
