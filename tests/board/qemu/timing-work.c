/* SPDX-License-Identifier: GPL-2.0-only */
/* Ethos-U: the cycles, beats and bursts that one block of outputs needs */
#include "timing-planner.h"

#define DOT_PRODUCT_LANES         8
/* The array takes this long over a microblock, however little it has to do. */
#define MIN_STEP_CYCLES           4
#define WEIGHTS_PER_DECODER_CYCLE 8
#define FAST_DECODER_WEIGHTS      32
#define SHORT_BURST_BYTES         64

static unsigned subkernel_taps(const Kernel *k, Axis axis)
{
    return k->subkernel / axis.dilation;
}

static unsigned subkernels(const Kernel *k, Axis axis)
{
    return parts(axis.taps, subkernel_taps(k, axis));
}

static unsigned slices(const Kernel *k)
{
    return k->traversal == TRAVERSAL_DEPTHWISE
           ? 1 : parts(k->input.shape.depth, k->slice_depth);
}

unsigned ethosu_step_count(const Kernel *k)
{
    return smaller((double)slices(k) * subkernels(k, k->y) *
                   subkernels(k, k->x), UINT32_MAX);
}

/* What one subkernel takes along one axis, for some of the outputs */
typedef struct Reach {
    unsigned taps;
    unsigned padded_size;
    unsigned first;
    unsigned size;
} Reach;

static Reach reach(const Kernel *k, Axis axis, unsigned subkernel,
                   unsigned first_output, unsigned outputs, unsigned inputs)
{
    unsigned first_tap = subkernel * subkernel_taps(k, axis);
    unsigned taps = least(axis.taps - first_tap, subkernel_taps(k, axis));
    unsigned size = (outputs - 1) * axis.stride +
                    (taps - 1) * axis.dilation + 1;
    unsigned from = first_output * axis.stride + first_tap * axis.dilation;
    unsigned first = excess(from, axis.padding) / k->upscale;
    unsigned end = parts(excess(from + size, axis.padding), k->upscale);

    return (Reach) {
        taps, parts(size, k->upscale), first, excess(least(end, inputs), first),
    };
}

/* The cycles for one microblock, and how many groups of taps they come in */
static unsigned microblock_cycles(const Planner *p, const Kernel *k,
                                  unsigned taps, unsigned words,
                                  unsigned *groups)
{
    unsigned group = is_u85(p) ? 5 << k->sparse : MIN_STEP_CYCLES;
    unsigned rest = taps % group;

    switch (k->traversal) {
    case TRAVERSAL_DEPTH_FIRST:
        *groups = taps;
        return taps * larger(padded(words, 2), MIN_STEP_CYCLES);
    case TRAVERSAL_KERNEL_FIRST:
        *groups = parts(taps, group);
        if (!is_u85(p)) {
            return padded(taps, parts(group, k->input.element_bytes)) * words;
        }
        return (taps - rest) * words +
               (rest ? larger(rest * words, MIN_STEP_CYCLES) : 0);
    default:
        *groups = 1;
        return is_u85(p) || k->opcode == OP_POOL ? larger(taps, MIN_STEP_CYCLES)
                                                 : padded(taps, group);
    }
}

static void count_cycles(const Planner *p, const Kernel *k, Box block,
                         unsigned taps, Step *step)
{
    bool depthwise = k->traversal == TRAVERSAL_DEPTHWISE;
    unsigned depth = depthwise ? 1 : step->input.size.depth;
    unsigned words = parts(depth * k->input.element_bytes,
                           DOT_PRODUCT_LANES << k->sparse);
    unsigned layers = parts(block.size.depth, k->microblock.depth);
    double microblocks = (double)layers *
                         parts(block.size.height, k->microblock.height) *
                         parts(block.size.width, k->microblock.width);
    unsigned groups, cycles = microblock_cycles(p, k, taps, words, &groups);
    double weights = (double)cycles * layers * k->microblock.depth *
                     (depthwise ? 1 : DOT_PRODUCT_LANES /
                                      (double)k->input.element_bytes);
    double decode_rate = larger(WEIGHTS_PER_DECODER_CYCLE *
                                p->variant->decoders,
                                k->fast_decoder ? FAST_DECODER_WEIGHTS : 0);

    if (depthwise) {
        microblocks *= k->input.element_bytes;
    }
    step->passes = layers * groups;
    step->mac_cycles = microblocks * cycles;
    step->unpadded_cycles = microblocks * taps * words;
    if (k->weight_channel == CHANNEL_WEIGHTS) {
        step->decode_cycles = weights / decode_rate;
    }
    step->weight_share = (double)block.size.depth / k->output.shape.depth *
                         taps / k->y.taps / k->x.taps *
                         (depthwise ? 1 : (double)depth / k->input.shape.depth);
}

Step ethosu_step(const Planner *p, const Kernel *k, Box block, unsigned index)
{
    unsigned across = subkernels(k, k->x), down = subkernels(k, k->y);
    Shape inputs = k->input.shape;
    Reach x = reach(k, k->x, index % across, block.origin.width,
                    block.size.width, inputs.width);
    Reach y = reach(k, k->y, index / across % down, block.origin.height,
                    block.size.height, inputs.height);
    unsigned first = block.origin.depth, depth = block.size.depth;
    unsigned room = padded(depth, BRICK_DEPTH);
    Step step = {};

    if (k->traversal != TRAVERSAL_DEPTHWISE) {
        first = index / across / down * k->slice_depth;
        depth = least(inputs.depth - first, k->slice_depth);
        room = least(padded(inputs.depth, BRICK_DEPTH), k->slice_depth);
    }
    step.input = (Box) { { y.first, x.first, first },
                         { y.size, x.size, depth } };
    step.input_buffer_bytes = (double)y.padded_size * x.padded_size * room *
                              k->input.element_bytes;
    count_cycles(p, k, block, y.taps * x.taps, &step);
    return step;
}

/* In a cycle, the output stage takes channels of one brick only. */
double ethosu_output_cycles(const Kernel *k, Box block)
{
    unsigned together = smaller(ceil(1 / k->cycles_per_output), BRICK_DEPTH);

    return (double)block.size.height * block.size.width *
           padded(block.size.depth, together) * k->cycles_per_output;
}

/*
 * The mean number of aligned pieces that a run of bytes touches, where runs
 * start at the address plus any multiples of the strides
 */
static double pieces(uint64_t address, uint64_t strides, double bytes,
                     unsigned piece_bytes)
{
    unsigned grain = 1u << __builtin_ctzll(strides | piece_bytes);

    return 1 + (ceil((address % grain + bytes) / grain) - 1) * grain /
               piece_bytes;
}

static unsigned burst_bytes(const Planner *p, EthosuChannel channel,
                            EthosuRoute route)
{
    return channel == CHANNEL_SCALES || channel == CHANNEL_COMMAND
           ? SHORT_BURST_BYTES
           : p->setup->system.ports[ethosu_side(route.limit)].burst_bytes;
}

/*
 * A burst lies within a row of the box, and within one group of channels. In
 * bricks such a row is one run of bytes. In NHWC, each pixel is a run of its
 * own, unless the group is the whole pixel.
 */
Traffic ethosu_map_traffic(const Planner *p, EthosuChannel channel,
                           const FeatureMap *map, Box box, unsigned group)
{
    Traffic traffic = { channel, map->route };
    unsigned element = map->element_bytes;
    unsigned beat = p->variant->product->beat_bytes;
    unsigned burst = burst_bytes(p, channel, map->route);
    unsigned brick = BRICK_DEPTH * element;
    uint64_t corner = map->base + box.origin.height * map->stride_y +
                      box.origin.width * (map->in_bricks ? brick
                                                         : map->stride_x);

    if (!map->in_memory || !box.size.width) {
        return traffic;
    }
    if (map->in_bricks) {
        group = BRICK_DEPTH;
    }
    for (unsigned done = 0; done < box.size.depth; done += group) {
        unsigned first = box.origin.depth + done;
        double bytes = least(box.size.depth - done, group) * element;
        double runs = box.size.height;
        uint64_t strides = runs > 1 ? map->stride_y : 0;
        uint64_t address = corner + first * element;

        if (map->in_bricks) {
            address = corner + first / BRICK_DEPTH * map->stride_c;
            bytes = (double)box.size.width * brick;
        } else if (bytes == map->stride_x) {
            bytes *= box.size.width;
        } else if (box.size.width > 1) {
            runs *= box.size.width;
            strides |= map->stride_x;
        }
        traffic.beats += runs * pieces(address, strides, bytes, beat);
        traffic.bursts += runs * pieces(address, strides, bytes, burst);
    }
    return traffic;
}

Traffic ethosu_linear_traffic(const Planner *p, EthosuChannel channel,
                              EthosuRoute route, double bytes)
{
    return (Traffic) {
        channel, route, bytes / p->variant->product->beat_bytes,
        bytes / burst_bytes(p, channel, route),
    };
}
