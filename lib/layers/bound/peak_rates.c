// SPDX-License-Identifier: MIT
#include "peak_rates.h"

#include "array.h"
#include "roles.h"

#define WEIGHTS_PER_DECODER_CYCLE 8
/* On U55 and U65. U85's hardware wastes no step on a 3x3 kernel. */
#define DEPTHWISE_TAPS_PER_STEP 4
/* In bytes a cycle: Vela's figures for the DRAM of an i.MX93, and for each of U85's ports. */
#define U65_DRAM_RATE 3.75
#define U85_DRAM_RATE 12

/* The first row that an NPU's size does not exceed applies. */
static const struct array_size {
	unsigned int macs_per_cycle;
	unsigned int decoders;
	unsigned int channel_step;
} sizes[] = {
	{ 32, 1, 4 },
	{ 256, 1, 8 },
	{ 512, 2, 16 },
	{ 2048, 4, 16 },
};

static bool is_u85(const struct recording_source *npu)
{
	return !strcmp(npu->product, "u85");
}

static const struct array_size *size_of(const struct recording_source *npu)
{
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(sizes) && npu->macs_per_cycle > sizes[i].macs_per_cycle)
		i++;
	return &sizes[i];
}

unsigned int channel_step(const struct recording_source *npu)
{
	return size_of(npu)->channel_step;
}

double array_mac_rate(const struct recording_source *npu, const struct operation *op)
{
	double rate = npu->macs_per_cycle;

	if (!op->public.macs)
		return 0;
	if (op->input_bits > 8)
		rate /= 2;
	if (op->public.kind != ETHOSU_MON_OPERATION_CONV)
		return rate / INPUT_LANES;
	return op->sparse ? 2 * rate : rate;
}

double peak_mac_rate(const struct recording_source *npu, const struct operation *op)
{
	uint64_t taps = (uint64_t)op->public.kernel_height * op->public.kernel_width;
	double rate = array_mac_rate(npu, op);

	if (op->public.kind == ETHOSU_MON_OPERATION_DEPTHWISE && taps && !is_u85(npu))
		return rate * (double)taps / (double)roundup(taps, DEPTHWISE_TAPS_PER_STEP);
	/* A fully connected layer uses each weight once, so the decoders set its pace. */
	if (op->public.height == 1 && op->public.width == 1 && op->operands[OPERAND_WEIGHTS].bytes)
		return MIN(rate, WEIGHTS_PER_DECODER_CYCLE * size_of(npu)->decoders);
	return rate;
}

double usual_dram_rate(const struct recording_source *npu)
{
	return is_u85(npu) ? U85_DRAM_RATE * port_lanes(1, npu->product, npu->macs_per_cycle) :
			     U65_DRAM_RATE;
}

double weight_passes(const struct operation *op)
{
	uint32_t rows = howmany(op->public.height, MAX(op->block_height, 1));
	uint32_t columns = howmany(op->public.width, MAX(op->block_width, 1));

	return (double)rows * columns;
}
