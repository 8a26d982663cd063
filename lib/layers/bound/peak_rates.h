/* SPDX-License-Identifier: MIT */
/* The best that each NPU can do. U85's rates are the hardware's, and the others are Vela's. */
#ifndef LIB_LAYERS_BOUND_PEAK_RATES_H
#define LIB_LAYERS_BOUND_PEAK_RATES_H

#include "model/operation.h"
#include "recording/format.h"

/* Each output has multipliers for 8 input channels. A depthwise layer or a pool feeds one. */
#define INPUT_LANES 8

/* MACs in a cycle, for this kind of operation. 0 if it has none, or the NPU's size is unknown. */
double peak_mac_rate(const struct recording_source *npu, const struct operation *op);
/* The same from the array's size alone. Unlike Vela's model, this cannot be too low. */
double array_mac_rate(const struct recording_source *npu, const struct operation *op);
/* The MAC array makes at least this many output channels at once, needed or not. */
unsigned int channel_step(const struct recording_source *npu);
/* In bytes a cycle: what the DRAM of a board with this NPU usually gives. */
double usual_dram_rate(const struct recording_source *npu);
/* An operation reads its weights again for each block of output pixels. */
double weight_passes(const struct operation *op);

#endif /* LIB_LAYERS_BOUND_PEAK_RATES_H */
