/* SPDX-License-Identifier: GPL-2.0-only */
/* Ethos-U: what an operation is, from the SET commands before it */
#include "timing-planner.h"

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
    SET_OFM_PRECISION = 0x114,
    SET_BLOCK_WIDTH = 0x115,
    SET_OFM_REGION = 0x11f,
    SET_KERNEL_WIDTH = 0x120,
    SET_KERNEL_HEIGHT = 0x121,
    SET_KERNEL_STRIDE = 0x122,
    SET_ACC_FORMAT = 0x124,
    SET_ACTIVATION = 0x125,
    SET_WEIGHT_REGION = 0x128,
    SET_SCALE_REGION = 0x129,
    SET_WEIGHT_FORMAT = 0x12e,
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
    /* Four bases, then the strides in x, y and c */
    SET1_IFM_BASE = 0x000,
    SET1_OFM_BASE = 0x010,
    SET1_IFM2_BASE = 0x080,
    SET1_WEIGHT_BYTES = 0x021,
    SET1_SCALE_BYTES = 0x023,
    SET1_DMA_BYTES = 0x032,
    SET1_WEIGHT1_BYTES = 0x091,
    /* A second scale length on U65 */
    SET1_WEIGHT2_BYTES = 0x093,
    SET1_WEIGHT3_BYTES = 0x095,
};

enum {
    POOL_MAX = 0,
    POOL_REDUCE_SUM = 2,
    CONV_WEIGHTS_IN_IFM2 = 1,
    ELEMENTWISE_MUL = 0,
    ELEMENTWISE_ADD = 1,
    ELEMENTWISE_SUB = 2,
    ELEMENTWISE_LRELU = 5,
    ELEMENTWISE_ABS = 6,
    ELEMENTWISE_CLZ = 7,
    ELEMENTWISE_DIV = 0x0b,
    ELEMENTWISE_NOT = 0x24,
    STORAGE_CHAINED = 2,
    ACCUMULATORS_FROM_IFM2 = 2,
};

#define DIVIDE_CYCLES 33

static Shape shape_at(const Settings *set, unsigned width_opcode)
{
    const uint16_t *minus_one = &set->cmd0[width_opcode];

    return (Shape) { minus_one[1] + 1, minus_one[0] + 1, minus_one[2] + 1 };
}

static double length(const Settings *set, unsigned opcode)
{
    return (uint32_t)set->cmd1[opcode];
}

static EthosuRoute route(const Planner *p, const Settings *set, unsigned opcode)
{
    return p->setup->regions[set->cmd0[opcode] % ETHOSU_REGIONS];
}

static unsigned storage(const Planner *p, unsigned precision)
{
    return is_u85(p) ? bits(precision, 14, 2) : 0;
}

static FeatureMap decode_map(const Planner *p, const Settings *set,
                             unsigned base_opcode, Shape shape)
{
    bool is_output = base_opcode == SET1_OFM_BASE;
    unsigned second = base_opcode == SET1_IFM2_BASE
                      ? SET_IFM2_REGION - SET_IFM_REGION : 0;
    unsigned precision = set->cmd0[is_output ? SET_OFM_PRECISION
                                             : SET_IFM_PRECISION + second];
    const uint64_t *addresses = &set->cmd1[base_opcode];

    return (FeatureMap) {
        .in_memory = storage(p, precision) < STORAGE_CHAINED,
        .in_bricks = bits(precision, 6, 1),
        .route = route(p, set, is_output ? SET_OFM_REGION
                                         : SET_IFM_REGION + second),
        .element_bytes = 1 << bits(precision, is_output ? 1 : 2, 2),
        .base = addresses[0],
        .stride_x = addresses[4],
        .stride_y = addresses[5],
        .stride_c = addresses[6],
        .shape = shape,
    };
}

static void add_operand(Kernel *k, FeatureMap map)
{
    if (map.in_memory && k->operand_count < MAX_OPERANDS) {
        k->operands[k->operand_count++] = map;
    }
}

static FeatureMap broadcast_map(const Planner *p, const Settings *set,
                                unsigned base_opcode, unsigned broadcast,
                                Shape ofm)
{
    FeatureMap map = decode_map(p, set, base_opcode, (Shape) {
        broadcast & 1 ? 1 : ofm.height,
        broadcast & 2 ? 1 : ofm.width,
        broadcast & 4 ? 1 : ofm.depth,
    });

    if (is_u85(p) ? broadcast == 8 : broadcast & 0x80) {
        map.in_memory = false;
    }
    return map;
}

static bool is_unary(unsigned mode)
{
    return mode == ELEMENTWISE_LRELU || mode == ELEMENTWISE_ABS ||
           mode == ELEMENTWISE_CLZ || mode == ELEMENTWISE_NOT;
}

static void decode_elementwise(const Planner *p, const Settings *set,
                               unsigned mode, Kernel *k)
{
    Shape ofm = k->output.shape;

    k->input = broadcast_map(p, set, SET1_IFM_BASE,
                             set->cmd0[SET_IFM_BROADCAST], ofm);
    add_operand(k, k->input);
    if (!is_unary(mode)) {
        add_operand(k, broadcast_map(p, set, SET1_IFM2_BASE,
                                     set->cmd0[SET_IFM2_BROADCAST], ofm));
    }
}

/* The input is taken to be half as high and half as wide as the output. */
static void decode_resize(const Planner *p, const Settings *set, Kernel *k)
{
    Shape ofm = k->output.shape;

    k->input = decode_map(p, set, SET1_IFM_BASE, (Shape) {
        parts(ofm.height, 2), parts(ofm.width, 2), ofm.depth,
    });
    add_operand(k, k->input);
}

/* The stream gives the window's size after dilation. */
static Axis decode_axis(const Settings *set, bool is_y)
{
    unsigned stride = set->cmd0[SET_KERNEL_STRIDE];
    unsigned dilation = 1 + bits(stride, 3 + is_y, 1);

    return (Axis) {
        .taps = set->cmd0[SET_KERNEL_WIDTH + is_y] / dilation + 1,
        .dilation = dilation,
        .stride = 1 + bits(stride, is_y, 1) + 2 * bits(stride, 6 + 3 * is_y, 1),
        .padding = set->cmd0[is_y ? SET_PAD_TOP : SET_PAD_LEFT],
    };
}

static unsigned input_size(const Kernel *k, Axis axis, unsigned outputs,
                           unsigned padding_after)
{
    unsigned reach = (outputs - 1) * axis.stride +
                     (axis.taps - 1) * axis.dilation + 1;

    return parts(larger(excess(reach, axis.padding + padding_after), 1),
                 k->upscale);
}

/* Each of a microblock's outputs takes 8 input channels in a cycle. */
static Shape decode_microblock(const Planner *p, const Settings *set,
                               const Kernel *k)
{
    static const Shape u85_areas[8] = {
        { 1, 1 }, { 1, 2 }, { 1, 4 }, { 2, 2 }, { 2, 4 }, { 4, 4 },
        { 1, 1 }, { 1, 1 },
    };
    unsigned macs = p->variant->macs;
    Shape area = { macs >= 256 ? 2 : 1, macs >= 128 ? 2 : 1 };

    if (is_u85(p)) {
        area = u85_areas[bits(set->cmd0[SET_ACC_FORMAT], 8, 3)];
    } else if (macs >= 256 && k->output.shape.height == 1 && k->y.taps == 1) {
        area = (Shape) { 1, 4 };
    }
    area.depth = parts(macs / 8, area.height * area.width);
    return area;
}

static unsigned slice_depth(const Planner *p, const Kernel *k)
{
    if (k->traversal == TRAVERSAL_KERNEL_FIRST) {
        return 16;
    }
    if (!is_u85(p)) {
        return 32 / k->input.element_bytes;
    }
    if (k->sparse) {
        return k->input.element_bytes == 1 ? 128 : 64;
    }
    return k->input.element_bytes >= 4 ||
           (p->variant->macs <= 256 && k->microblock.depth == 16) ? 32 : 64;
}

static void decode_weights(const Planner *p, const Settings *set, unsigned mode,
                           Kernel *k)
{
    EthosuFamily family = p->variant->product->family;

    if (is_u85(p) && k->opcode == OP_CONV && (mode & CONV_WEIGHTS_IN_IFM2)) {
        k->weight_channel = CHANNEL_IFM_STREAM;
        k->weight_route = route(p, set, SET_IFM2_REGION);
        k->weight_bytes = (double)k->y.taps * k->x.taps * k->input.shape.depth *
                          k->output.shape.depth * k->input.element_bytes;
        return;
    }
    k->weight_channel = CHANNEL_WEIGHTS;
    k->weight_route = route(p, set, SET_WEIGHT_REGION);
    k->weight_bytes = length(set, SET1_WEIGHT_BYTES);
    k->scale_route = route(p, set, SET_SCALE_REGION);
    k->scale_bytes = length(set, SET1_SCALE_BYTES);
    if (family == ETHOS_U65) {
        k->weight_bytes += length(set, SET1_WEIGHT1_BYTES);
        k->scale_bytes += length(set, SET1_WEIGHT2_BYTES);
    } else if (family == ETHOS_U85) {
        k->weight_bytes += length(set, SET1_WEIGHT1_BYTES) +
                           length(set, SET1_WEIGHT2_BYTES) +
                           length(set, SET1_WEIGHT3_BYTES);
        k->fast_decoder = bits(set->cmd0[SET_WEIGHT_FORMAT], 0, 1);
        k->sparse = k->opcode == OP_CONV &&
                    bits(set->cmd0[SET_WEIGHT_FORMAT], 4, 1);
    }
}

/* Convolutions and pooling: a window slides over the input. */
static void decode_window(const Planner *p, const Settings *set, unsigned mode,
                          Kernel *k)
{
    const uint16_t *v = set->cmd0;
    Shape ofm = k->output.shape;

    if (k->opcode == OP_CONV) {
        k->traversal = bits(v[SET_KERNEL_STRIDE], 2, 1) ? TRAVERSAL_KERNEL_FIRST
                                                        : TRAVERSAL_DEPTH_FIRST;
    } else if (k->opcode == OP_POOL && mode == POOL_REDUCE_SUM) {
        k->traversal = TRAVERSAL_DEPTH_FIRST;
    } else {
        k->traversal = TRAVERSAL_DEPTHWISE;
    }
    k->y = decode_axis(set, true);
    k->x = decode_axis(set, false);
    k->subkernel = bits(v[SET_KERNEL_STRIDE], 5, 1) ? 4 : 8;
    k->upscale = v[SET_IFM_UPSCALE] ? 2 : 1;
    k->accumulator_bytes = bits(v[SET_ACC_FORMAT], 0, 2) == 1 ? 8 : 4;
    k->microblock = decode_microblock(p, set, k);
    k->input = decode_map(p, set, SET1_IFM_BASE, (Shape) {
        input_size(k, k->y, ofm.height, v[SET_PAD_BOTTOM]),
        input_size(k, k->x, ofm.width, v[SET_PAD_RIGHT]),
        k->traversal == TRAVERSAL_DEPTHWISE ? ofm.depth : v[SET_IFM_DEPTH] + 1u,
    });
    if (k->opcode != OP_POOL) {
        decode_weights(p, set, mode, k);
    }
    k->slice_depth = slice_depth(p, k);
    if (is_u85(p) && bits(v[SET_ACC_FORMAT], 4, 2) == ACCUMULATORS_FROM_IFM2) {
        add_operand(k, decode_map(p, set, SET1_IFM2_BASE, ofm));
    }
}

/* The output stage has a lane for each 64 MACs, and a bus of 16 or 32 bytes. */
static double u85_cycles_per_output(const Planner *p, const Kernel *k,
                                    unsigned mode)
{
    double lanes = p->variant->macs / 64.0;
    bool elementwise = k->opcode == OP_ELEMENTWISE;
    double passes = elementwise && k->input.element_bytes >= 4 ? 2 : 1;

    if (elementwise && mode == ELEMENTWISE_DIV) {
        return DIVIDE_CYCLES;
    }
    return larger(passes / lanes, k->output.element_bytes / larger(lanes, 16)) /
           (elementwise && mode == ELEMENTWISE_ABS ? 2 : 1);
}

/* The rates are those of Vela's model. */
static double u55_cycles_per_output(const Planner *p, const Settings *set,
                                    const Kernel *k, unsigned mode)
{
    bool rescales = bits(set->cmd0[SET_IFM_PRECISION], 8, 2);
    bool uses_table = bits(set->cmd0[SET_ACTIVATION], 0, 5);
    double passes = 1;

    if (k->opcode != OP_ELEMENTWISE) {
        passes = k->accumulator_bytes > 4 ? 1.5 :
                 k->opcode == OP_POOL && mode == POOL_MAX ? 0.5 : 1;
    } else if (k->input.element_bytes >= 4) {
        passes = k->operand_count > 1 ? 4.5 : 2.5;
    } else if (mode == ELEMENTWISE_MUL) {
        passes = k->output.element_bytes >= 4 ? 2 : 1.5;
    } else if (mode == ELEMENTWISE_ADD || mode == ELEMENTWISE_SUB) {
        passes = rescales ? 3 : 2;
    }
    return larger(passes * 64 / p->variant->macs,
                  uses_table ? 1.0 / p->variant->decoders : 0);
}

void ethosu_decode_kernel(const Planner *p, const Settings *set,
                          EthosuOpcode opcode, unsigned mode, Kernel *k)
{
    *k = (Kernel) {
        .opcode = opcode,
        .block_dependency = set->cmd0[SET_BLOCKDEP] % BLOCK_HISTORY,
        .block = shape_at(set, SET_BLOCK_WIDTH),
        .output = decode_map(p, set, SET1_OFM_BASE,
                             shape_at(set, SET_OFM_WIDTH)),
        .chains_on = storage(p, set->cmd0[SET_OFM_PRECISION]) ==
                     STORAGE_CHAINED,
    };
    if (opcode == OP_ELEMENTWISE) {
        decode_elementwise(p, set, mode, k);
    } else if (opcode == OP_RESIZE) {
        decode_resize(p, set, k);
    } else {
        decode_window(p, set, mode, k);
    }
    k->cycles_per_output = is_u85(p) ? u85_cycles_per_output(p, k, mode)
                                     : u55_cycles_per_output(p, set, k, mode);
}

/* Each output passes through the output stage again, and not through memory. */
void ethosu_chain_kernel(Kernel *chain, const Kernel *next)
{
    Shape shape = chain->output.shape;

    for (unsigned i = 0; i < next->operand_count; i++) {
        add_operand(chain, next->operands[i]);
    }
    chain->output = next->output;
    chain->output.shape = shape;
    chain->cycles_per_output += next->cycles_per_output;
    chain->chains_on = next->chains_on;
}

Copy ethosu_decode_copy(const Planner *p, const Settings *set)
{
    unsigned source = set->cmd0[SET_DMA_SOURCE_REGION];
    unsigned dimensions = 1 + bits(source, 9, 2);
    uint64_t address_mask = (1ull << p->variant->product->address_bits) - 1;

    return (Copy) {
        /* Bit 8 means the NPU's own RAM. */
        .reads = !bits(source, 8, 1),
        .writes = !bits(set->cmd0[SET_DMA_TARGET_REGION], 8, 1),
        .source = route(p, set, SET_DMA_SOURCE_REGION),
        .target = route(p, set, SET_DMA_TARGET_REGION),
        .rows = (dimensions >= 2 ? set->cmd0[SET_DMA_SIZE0] : 1.0) *
                (dimensions >= 3 ? set->cmd0[SET_DMA_SIZE1] : 1.0),
        .row_bytes = set->cmd1[SET1_DMA_BYTES] & address_mask,
    };
}
