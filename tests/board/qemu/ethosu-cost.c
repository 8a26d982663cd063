/* SPDX-License-Identifier: GPL-2.0-only */
/* Ethos-U: the work in an operation, from its shapes. Plausible, not Arm's. */
#include "qemu/osdep.h"
#include <math.h>
#include "qemu/bitops.h"
#include "ethosu.h"

enum {
    SET_PAD_TOP = 0x100,
    SET_PAD_LEFT = 0x101,
    SET_PAD_RIGHT = 0x102,
    SET_PAD_BOTTOM = 0x103,
    SET_IFM_DEPTH = 0x104,
    SET_IFM_PRECISION = 0x105,
    SET_IFM_UPSCALE = 0x107,
    SET_IFM_BROADCAST = 0x108,
    SET_IFM_REGION = 0x10f,
    SET_OFM_WIDTH = 0x111,
    SET_OFM_HEIGHT = 0x112,
    SET_OFM_DEPTH = 0x113,
    SET_OFM_PRECISION = 0x114,
    SET_BLOCK_WIDTH = 0x115,
    SET_BLOCK_HEIGHT = 0x116,
    SET_BLOCK_DEPTH = 0x117,
    SET_OFM_REGION = 0x11f,
    SET_KERNEL_WIDTH = 0x120,
    SET_KERNEL_HEIGHT = 0x121,
    SET_KERNEL_STRIDE = 0x122,
    SET_WEIGHT_REGION = 0x128,
    SET_SCALE_REGION = 0x129,
    SET_BLOCKDEP = 0x12f,
    SET_DMA_SOURCE_REGION = 0x130,
    SET_DMA_TARGET_REGION = 0x131,
    SET_DMA_SIZE0 = 0x132,
    SET_DMA_SIZE1 = 0x133,
    SET_IFM2_BROADCAST = 0x180,
    SET_IFM2_PRECISION = 0x185,
    SET_IFM2_REGION = 0x18f,
};

enum {
    SET1_WEIGHT_BYTES = 0x021,
    SET1_SCALE_BYTES = 0x023,
    SET1_DMA_BYTES = 0x032,
    SET1_WEIGHT1_BYTES = 0x091,
    /* A second scale length on U65 */
    SET1_WEIGHT2_BYTES = 0x093,
    SET1_WEIGHT3_BYTES = 0x095,
};

FIELD(DMA_REGION, INTERNAL, 8, 1)
FIELD(DMA_REGION, MODE, 9, 2)

#define POOL_REDUCE_SUM      2
#define CONV_WEIGHTS_IN_IFM2 1
#define WEIGHTS_PER_DECODER_CYCLE 8
/* Absurd shapes take hours, but overflow nothing. */
#define MAX_AMOUNT           1e13

typedef struct Shape {
    double width;
    double height;
    double depth;
} Shape;

static uint64_t whole(double amount)
{
    return ceil(MIN(amount, MAX_AMOUNT));
}

static double padded(double size, unsigned multiple)
{
    return ceil(size / multiple) * multiple;
}

static double volume(Shape shape)
{
    return shape.width * shape.height * shape.depth;
}

static Shape shape_at(const EthosuSettings *set, unsigned width_opcode)
{
    const uint16_t *minus_one = &set->cmd0[width_opcode];

    return (Shape) { minus_one[0] + 1, minus_one[1] + 1, minus_one[2] + 1 };
}

static double length(const EthosuSettings *set, unsigned opcode)
{
    return (uint32_t)set->cmd1[opcode];
}

unsigned ethosu_side(unsigned limit)
{
    return limit / 2;
}

static unsigned setting_limit(const EthosuState *s, unsigned setting)
{
    if (ethosu_is_u85(s)) {
        return 2 * FIELD_EX32(s->regs[R_MEM_ATTR + setting], MEM_ATTR, EXT);
    }
    return setting;
}

static unsigned region_limit(const EthosuState *s, unsigned region)
{
    return setting_limit(s, extract32(s->regs[R_REGIONCFG], region % 8 * 2, 2));
}

static void add_flow(EthosuWork *work, EthosuChannel channel, unsigned limit,
                     double bytes)
{
    if (bytes > 0) {
        work->flows[work->flow_count++] =
            (EthosuFlow) { channel, limit, whole(bytes) };
    }
}

/* Fetches the stream up to the operation's word, each beat of it once. */
void ethosu_cost_fetch(const EthosuState *s, uint32_t from, EthosuWork *work)
{
    unsigned beat = s->product->beat_bytes;

    add_flow(work, CHANNEL_COMMAND, setting_limit(s, s->regs[R_QCONFIG] & 3),
             ROUND_UP(work->offset + 4, beat) - ROUND_UP(from, beat));
}

void ethosu_cost_copy(const EthosuState *s, const EthosuSettings *set,
                      EthosuWork *work)
{
    unsigned source = set->cmd0[SET_DMA_SOURCE_REGION];
    unsigned target = set->cmd0[SET_DMA_TARGET_REGION];
    unsigned dimensions = 1 + FIELD_EX32(source, DMA_REGION, MODE);
    double bytes = extract64(set->cmd1[SET1_DMA_BYTES], 0,
                             s->product->address_bits);

    if (dimensions >= 2) {
        bytes *= set->cmd0[SET_DMA_SIZE0];
    }
    if (dimensions >= 3) {
        bytes *= set->cmd0[SET_DMA_SIZE1];
    }
    if (!FIELD_EX32(source, DMA_REGION, INTERNAL)) {
        add_flow(work, CHANNEL_COPY_READ, region_limit(s, source), bytes);
    }
    if (!FIELD_EX32(target, DMA_REGION, INTERNAL)) {
        add_flow(work, CHANNEL_COPY_WRITE, region_limit(s, target), bytes);
    }
}

static unsigned input_width(const EthosuSettings *set, unsigned opcode)
{
    return extract32(set->cmd0[opcode], 2, 2);
}

/* The stream gives the kernel's size after dilation. */
static double kernel_taps(const EthosuSettings *set)
{
    unsigned stride = set->cmd0[SET_KERNEL_STRIDE];

    return ((set->cmd0[SET_KERNEL_WIDTH] >> extract32(stride, 3, 1)) + 1.0) *
           ((set->cmd0[SET_KERNEL_HEIGHT] >> extract32(stride, 4, 1)) + 1.0);
}

static double input_pixels(const EthosuSettings *set, Shape ofm)
{
    const uint16_t *v = set->cmd0;
    unsigned stride = v[SET_KERNEL_STRIDE];
    unsigned x = 1 + extract32(stride, 0, 1) + 2 * extract32(stride, 6, 1);
    unsigned y = 1 + extract32(stride, 1, 1) + 2 * extract32(stride, 9, 1);
    double width = (ofm.width - 1) * x + v[SET_KERNEL_WIDTH] + 1 -
                   v[SET_PAD_LEFT] - v[SET_PAD_RIGHT];
    double height = (ofm.height - 1) * y + v[SET_KERNEL_HEIGHT] + 1 -
                    v[SET_PAD_TOP] - v[SET_PAD_BOTTOM];

    return MAX(width, 1) * MAX(height, 1) / (v[SET_IFM_UPSCALE] ? 4 : 1);
}

static void add_input(const EthosuState *s, const EthosuSettings *set,
                      EthosuWork *work, double elements)
{
    add_flow(work, CHANNEL_IFM, region_limit(s, set->cmd0[SET_IFM_REGION]),
             elements * (1 << work->input_width));
}

/* The weights pass through the decoder again for each block of pixels. */
static void add_weights(const EthosuState *s, const EthosuSettings *set,
                        EthosuWork *work, double weights, double passes)
{
    EthosuFamily family = s->product->family;
    double bytes = length(set, SET1_WEIGHT_BYTES);
    double scale_bytes = length(set, SET1_SCALE_BYTES);

    if (family == ETHOS_U65) {
        bytes += length(set, SET1_WEIGHT1_BYTES);
        scale_bytes += length(set, SET1_WEIGHT2_BYTES);
    } else if (family == ETHOS_U85) {
        bytes += length(set, SET1_WEIGHT1_BYTES) +
                 length(set, SET1_WEIGHT2_BYTES) +
                 length(set, SET1_WEIGHT3_BYTES);
    }
    work->decode_cycles = whole(weights * passes / s->variant->decoders /
                                WEIGHTS_PER_DECODER_CYCLE);
    add_flow(work, CHANNEL_WEIGHTS,
             region_limit(s, set->cmd0[SET_WEIGHT_REGION]), bytes * passes);
    add_flow(work, CHANNEL_SCALES,
             region_limit(s, set->cmd0[SET_SCALE_REGION]), scale_bytes);
}

/* Convolutions and pooling: a window slides over the input. */
static void cost_window(const EthosuState *s, const EthosuSettings *set,
                        unsigned mode, Shape ofm, EthosuWork *work)
{
    Shape block = shape_at(set, SET_BLOCK_WIDTH);
    double pixel_blocks = ceil(ofm.width / block.width) *
                          ceil(ofm.height / block.height);
    double depth_blocks = ceil(ofm.depth / block.depth);
    double ifm_depth = set->cmd0[SET_IFM_DEPTH] + 1;
    double taps = kernel_taps(set);
    double pixels = input_pixels(set, ofm);
    /* The array takes 2 x 2 x 8 outputs and 8 input channels at a time. */
    double lanes = padded(ofm.width, 2) * padded(ofm.height, 2) *
                   padded(ofm.depth, 8);
    bool sums_depth = work->opcode == OP_CONV ||
                      (work->opcode == OP_POOL && mode == POOL_REDUCE_SUM);
    double weights = taps * ofm.depth * (sums_depth ? ifm_depth : 1);

    work->blocks = whole(pixel_blocks * depth_blocks);
    work->mac_cycles = whole(lanes * taps *
                             padded(sums_depth ? ifm_depth : 1, 8) *
                             (1 << work->input_width) / s->macs);
    add_input(s, set, work,
              pixels * (sums_depth ? ifm_depth * depth_blocks : ofm.depth));

    if (work->opcode == OP_CONV && ethosu_is_u85(s) &&
        (mode & CONV_WEIGHTS_IN_IFM2)) {
        add_flow(work, CHANNEL_IFM_STREAM,
                 region_limit(s, set->cmd0[SET_IFM2_REGION]),
                 weights * pixel_blocks);
    } else if (work->opcode != OP_POOL) {
        add_weights(s, set, work, weights, pixel_blocks);
    }
}

static double broadcast_elements(const EthosuState *s, unsigned broadcast,
                                 Shape ofm)
{
    bool scalar = ethosu_is_u85(s) ? broadcast == 8 : broadcast & 0x80;

    return scalar ? 0 : (broadcast & 1 ? 1 : ofm.height) *
                        (broadcast & 2 ? 1 : ofm.width) *
                        (broadcast & 4 ? 1 : ofm.depth);
}

static void cost_elementwise(const EthosuState *s, const EthosuSettings *set,
                             unsigned mode, Shape ofm, EthosuWork *work)
{
    /* lrelu, abs, clz and not */
    bool unary = (mode >= 5 && mode <= 7) || mode == 0x24;

    add_input(s, set, work,
              broadcast_elements(s, set->cmd0[SET_IFM_BROADCAST], ofm));
    if (!unary) {
        add_flow(work, CHANNEL_IFM, region_limit(s, set->cmd0[SET_IFM2_REGION]),
                 broadcast_elements(s, set->cmd0[SET_IFM2_BROADCAST], ofm) *
                 (1 << input_width(set, SET_IFM2_PRECISION)));
    }
}

void ethosu_cost_kernel(const EthosuState *s, const EthosuSettings *set,
                        unsigned mode, EthosuWork *work)
{
    Shape ofm = shape_at(set, SET_OFM_WIDTH);
    unsigned output_width = extract32(set->cmd0[SET_OFM_PRECISION], 1, 2);
    double outputs_per_cycle = s->macs / 64.0;

    work->input_width = MIN(input_width(set, SET_IFM_PRECISION), 2);
    work->output_width = MIN(output_width, 2);
    work->may_overlap = set->cmd0[SET_BLOCKDEP];
    work->output_cycles = whole(volume(ofm) / outputs_per_cycle *
                                (1 << MAX(work->input_width,
                                          work->output_width)));
    work->blocks = whole(volume(ofm) / volume(shape_at(set, SET_BLOCK_WIDTH)));

    if (work->opcode == OP_ELEMENTWISE) {
        cost_elementwise(s, set, mode, ofm, work);
    } else if (work->opcode == OP_RESIZE) {
        add_input(s, set, work, volume(ofm) / 4);
    } else {
        cost_window(s, set, mode, ofm, work);
    }
    add_flow(work, CHANNEL_OFM, region_limit(s, set->cmd0[SET_OFM_REGION]),
             volume(ofm) * (1 << output_width));
}
