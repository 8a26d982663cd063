// SPDX-License-Identifier: MIT
#include "facts.h"

#include <stdarg.h>
#include <stdio.h>

#include "array.h"
#include "error.h"

#define MAX_TEXT_BYTES (6 << 20)
#define MAX_WARNINGS 1000

static const struct {
	const char *id, *text;
} reasons[NUM_CPU_REASONS] = {
	[CPU_REASON_FLOAT] = { "float", "its tensors are not quantised" },
	[CPU_REASON_CONVERSION] = { "conversion", "it converts to or from floating point" },
	[CPU_REASON_DYNAMIC_SHAPE] = { "dynamic_shape", "its shape is not fixed" },
	[CPU_REASON_NEEDS_U85] = { "needs_u85", "only Ethos-U85 has this operator" },
	[CPU_REASON_UNSUPPORTED] = { "unsupported", "the compiler does not support this operator" },
	[CPU_REASON_STRIDE] = { "stride", "its stride is above 3" },
	[CPU_REASON_RESIZE] = { "resize",
				"the NPU resizes only by 2, 4 or 8, and bilinear with half-pixel centres only by 2" },
	[CPU_REASON_ARG_MAX_DEPTH] = { "arg_max",
				       "it works only along the last axis, of at most 127 values" },
	[CPU_REASON_POOL_KERNEL] = { "pool_kernel", "it has padding and a kernel above 8x8" },
	[CPU_REASON_BATCH] = { "batch", "its batch size is above 1" },
	[CPU_REASON_AXES] = { "axes", "it has more than 4 axes" },
	[CPU_REASON_PER_CHANNEL] = { "per_channel", "its weights are quantised per channel" },
	[CPU_REASON_WIDE_INTEGERS] = { "wide_integers", "it works on 32-bit or 64-bit integers" },
	[CPU_REASON_MESA_TYPE] = { "mesa_operator",
				   "Mesa 26.1 does not support this operator, but Vela does" },
	[CPU_REASON_MESA_DILATION] = { "mesa_dilation", "Mesa does not support dilation" },
	[CPU_REASON_MESA_RELU6] = { "mesa_relu6",
				    "Mesa supports ReLU6 only if the output's range ends at 6 or below" },
	[CPU_REASON_MESA_RESIZE] = { "mesa_resize", "Mesa resizes only by 2" },
	[CPU_REASON_MESA_AXIS] = { "mesa_axis", "Mesa does not support it along this axis" },
	[CPU_REASON_UNQUANTISED] = { "unquantised",
				     "its integers have no quantisation parameters" },
	[CPU_REASON_NOT_CONSTANT] = { "not_constant",
				      "its weights or parameters are not constant" },
	[CPU_REASON_LONG_AXIS] = { "long_axis", "it has an axis longer than 65,535" },
	[CPU_REASON_TRANSPOSED_STRIDE] = { "stride", "its stride is above 2" },
	[CPU_REASON_TRANSPOSE] = { "transpose", "Vela 3 cannot swap these axes, but Vela 5 can" },
	[CPU_REASON_PAD_CHANNELS] = { "pad_channels",
				      "Vela 3 cannot pad channels, but Vela 5 can" },
	[CPU_REASON_SLICE_STRIDE] = { "stride", "its stride is not 1" },
	[CPU_REASON_DEPTH_MULTIPLIER] = { "depth_multiplier", "its depth multiplier is above 1" },
	[CPU_REASON_MEAN_CHANNELS] = { "mean_channels",
				       "it averages over the channels of an image" },
};

const char *cpu_reason_id(enum cpu_reason reason)
{
	return reason < NUM_CPU_REASONS ? reasons[reason].id : NULL;
}

const char *cpu_reason_text(enum cpu_reason reason)
{
	return reason < NUM_CPU_REASONS ? reasons[reason].text : NULL;
}

static int copy_text(struct model_facts *facts, char **copy, const char *text)
{
	if (!text || !*text)
		return 0;
	*copy = strndup(text, FACTS_MAX_TEXT);
	if (!*copy)
		return -ENOMEM;
	facts->text_bytes += strlen(*copy);
	return 0;
}

static int check_limits(const struct model_facts *facts, struct ethosu_mon_error *error)
{
	if (facts->num_cpu_operators > FACTS_MAX_OPERATORS || facts->num_steps > FACTS_MAX_STEPS ||
	    facts->text_bytes > MAX_TEXT_BYTES || facts->num_warnings > MAX_WARNINGS)
		return fail(error, EFBIG,
			    "the model is over the limit of %d operators or %d MiB of names",
			    FACTS_MAX_OPERATORS, MAX_TEXT_BYTES >> 20);
	return 0;
}

int facts_add_cpu_operator(struct model_facts *facts, const struct cpu_operator *op,
			   struct ethosu_mon_error *error)
{
	struct cpu_operator *copy;

	if (!array_make_room(facts->cpu_operators, facts->num_cpu_operators))
		return fail_memory(error);
	copy = &facts->cpu_operators[facts->num_cpu_operators++];
	*copy = (struct cpu_operator){ .jobs_before = op->jobs_before,
				       .reason = op->reason,
				       .number = op->number };
	if (copy_text(facts, &copy->type, op->type && *op->type ? op->type : "unknown") ||
	    copy_text(facts, &copy->name, op->name) || copy_text(facts, &copy->shape, op->shape))
		return fail_memory(error);
	return check_limits(facts, error);
}

int facts_add_step(struct model_facts *facts, const struct mesa_step *step,
		   struct ethosu_mon_error *error)
{
	if (!array_make_room(facts->steps, facts->num_steps))
		return fail_memory(error);
	facts->steps[facts->num_steps++] = *step;
	return check_limits(facts, error);
}

int facts_add_warning(struct model_facts *facts, struct ethosu_mon_error *error, const char *format,
		      ...)
{
	char text[FACTS_MAX_TEXT + 1], *copy = NULL;
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (!array_make_room(facts->warnings, facts->num_warnings) || copy_text(facts, &copy, text))
		return fail_memory(error);
	if (copy)
		facts->warnings[facts->num_warnings++] = copy;
	return check_limits(facts, error);
}

void cpu_operator_free(struct cpu_operator *op)
{
	free(op->type);
	free(op->name);
	free(op->shape);
}

void facts_clear_operators(struct model_facts *facts)
{
	for (size_t i = 0; i < facts->num_cpu_operators; i++)
		cpu_operator_free(&facts->cpu_operators[i]);
	free(facts->cpu_operators);
	free(facts->steps);
	facts->cpu_operators = NULL;
	facts->num_cpu_operators = 0;
	facts->steps = NULL;
	facts->num_steps = 0;
	facts->num_mesa_jobs = 0;
	facts->text_bytes = 0;
}

void build_free(struct build *build)
{
	free(build->accelerator);
	free(build->vela_version);
	free(build->system_config);
	free(build->memory_mode_name);
	free(build->flags);
	*build = (struct build){ 0 };
}

void facts_free(struct model_facts *facts)
{
	facts_clear_operators(facts);
	for (size_t i = 0; i < facts->num_warnings; i++)
		free(facts->warnings[i]);
	free(facts->warnings);
	build_free(&facts->build);
	*facts = (struct model_facts){ 0 };
}
