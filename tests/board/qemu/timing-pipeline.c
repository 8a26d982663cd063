/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Ethos-U: a kernel's way through the NPU, a block of outputs at a time. For
 * each step of a block, the input and the weights are fetched and the MAC
 * array adds to the accumulators. The output stage then scales the sums and
 * writes them. A unit runs ahead of the next until the buffer between them is
 * full, and a unit that has a block to work on counts what it waits for.
 */
#include "timing-planner.h"

#define SCALE_BYTES         10
#define MAX_STEPS           (1 << 16)
#define OUTPUT_BUFFER_BYTES 4096
/* Through the stages of the array or of the output stage */
#define PIPELINE_CYCLES     16

/* A kernel on its way */
typedef struct Run {
    const Kernel *k;
    double issued;
    /* When the last blocks of the kernels before it are written */
    double earlier[BLOCK_HISTORY];
    unsigned steps_begun;
    /* The input of so many steps is still in the buffer. */
    unsigned steps_kept;
} Run;

/* Data on its way to a unit */
typedef struct Supply {
    Interval arrives;
    double beats;
    /* The least time for the unit to take it, since the buffer must refill */
    double cycles;
} Supply;

static Interval not_before(Interval interval, double time)
{
    return (Interval) { larger(interval.start, time),
                        larger(interval.end, time) };
}

static void count(Planner *p, unsigned tally, double amount)
{
    p->counts.tallies[tally] += amount;
}

static unsigned width_of(const FeatureMap *map)
{
    return least(__builtin_ctz(map->element_bytes), 2);
}

/* The unit itself holds so many beats, beside those in the channel's buffer. */
static Supply stream_in(Planner *p, Traffic traffic, Buffer *buffer,
                        double capacity, double held)
{
    Supply supply = { .beats = traffic.beats };
    double latency = ethosu_latency(p, traffic.route, false);
    Interval room;

    if (traffic.beats) {
        room = ethosu_buffer_claim(buffer, traffic.beats, capacity + held);
        supply.arrives = ethosu_transfer(p, traffic,
                                         not_before(room, p->dispatcher),
                                         capacity);
        supply.cycles = excess(traffic.beats, capacity + held) *
                        larger(latency / capacity,
                               ethosu_port_cycles(p, traffic) / traffic.beats);
    }
    return supply;
}

/* When a unit would be done if it waited for nothing else */
static double end_with(Supply supply, double ready, double busy)
{
    return larger(larger(ready, supply.arrives.start) +
                  larger(busy, supply.cycles), supply.arrives.end);
}

/*
 * Hands out the next step. The block dependency says how many of the blocks
 * before it may still be unwritten, and a block cannot be handed out while
 * the scale channel is still busy with the last but one.
 */
static void dispatch(Planner *p, Run *run)
{
    unsigned allowed = run->k->block_dependency;
    double ready = larger(p->dispatcher, run->issued);

    p->dispatcher = larger(ready, p->scales_asked[1]);
    if (run->steps_begun <= allowed) {
        double written = run->earlier[allowed - run->steps_begun];

        if (written > p->dispatcher) {
            count(p, T_BLOCKDEP, written - p->dispatcher);
            cover(p, PHASE_WAIT, (Interval) { p->dispatcher, written });
            p->dispatcher = written;
        }
    }
    run->steps_begun++;
}

/* U55 and U65 have room for two steps, and more waits in the read buffer. */
static double input_capacity(const Planner *p, const Step *step)
{
    if (is_u85(p)) {
        return larger(p->variant->input_kib * 1024, step->input_buffer_bytes);
    }
    return 2 * step->input_buffer_bytes +
           p->variant->buffers.input * p->variant->product->beat_bytes;
}

/* The input buffer takes one brick of one pixel in a cycle. */
static Interval fetch_input(Planner *p, const Kernel *k, const Step *step)
{
    Shape size = step->input.size;
    unsigned group = k->traversal == TRAVERSAL_DEPTHWISE ? size.depth
                                                         : k->slice_depth;
    Traffic traffic = ethosu_map_traffic(p, CHANNEL_IFM, &k->input, step->input,
                                         group);
    Interval room = ethosu_buffer_claim(&p->inputs, step->input_buffer_bytes,
                                        input_capacity(p, step));
    Interval arrives = ethosu_transfer(p, traffic,
                                       not_before(room, p->dispatcher),
                                       p->variant->buffers.input);
    double bricks = (double)size.height * size.width *
                    parts(size.depth, BRICK_DEPTH);

    arrives.start = larger(arrives.start, p->input_stage);
    arrives.end = larger(arrives.end, arrives.start + bricks);
    p->input_stage = arrives.end;
    return arrives;
}

static Supply fetch_weights(Planner *p, const Kernel *k, const Step *step)
{
    double capacity = p->variant->buffers.weights / (k->fast_decoder ? 2 : 1);
    double bytes = k->weight_bytes * step->weight_share;
    double busy = larger(step->mac_cycles, step->decode_cycles);
    Supply supply = stream_in(p, ethosu_linear_traffic(p, k->weight_channel,
                                                       k->weight_route, bytes),
                              &p->weights, capacity, 0);

    if (supply.beats) {
        busy *= ethosu_refusal_factor(p, k->weight_route,
                                      busy * capacity / supply.beats);
    }
    supply.cycles = larger(supply.cycles, busy);
    return supply;
}

static void count_decoder(Planner *p, const Kernel *k, const Step *step,
                          Supply weights, double ready, double end)
{
    double busy = step->decode_cycles;
    double unhindered = larger(busy, step->mac_cycles);
    double starved = end_with(weights, ready, busy) - ready - unhindered;

    if (k->weight_channel == CHANNEL_IFM_STREAM) {
        count(p, T_WD_TENSOR_WORDS_IN, weights.beats);
    } else if (busy) {
        count(p, T_WD_ACTIVE, busy);
        count(p, T_WD_NO_INPUT, starved);
        count(p, T_WD_NO_SPACE, excess(end - ready, busy + starved));
        count(p, T_WD_WORDS_IN, weights.beats / p->variant->decoders);
        count(p, T_WD_BLOCKS_OUT, busy / 8);
    }
}

/*
 * U85's array follows the input row by row in its first pass, and frees it so
 * if that is the only one. The others wait for all of it. Returns when the
 * array works.
 */
static Interval run_step(Planner *p, const Kernel *k, const Step *step,
                         double room, bool fetch, bool keep)
{
    double begun = p->dispatcher, busy = step->mac_cycles;
    double ready = larger(larger(p->array, begun), room);
    double first_pass = is_u85(p) ? 1.0 / step->passes : 0;
    Supply weights = fetch_weights(p, k, step);
    Interval input = fetch ? fetch_input(p, k, step) : (Interval) {};
    double pace = larger(busy, weights.cycles);
    double start = larger(ready, larger(input.start, weights.arrives.start));
    double end = larger(end_with(weights, start, busy),
                        input.end + pace * (1 - first_pass));
    double with_input = larger(larger(ready, input.start) + busy,
                               input.end + busy * (1 - first_pass));
    Interval works = { larger(start, input.end - pace * first_pass), end };

    count(p, T_MAC_8 + width_of(&k->input), busy);
    count(p, T_MAC_UNPADDED, step->unpadded_cycles);
    count(p, T_MAC_NO_INPUT, with_input - ready - busy);
    /* A cycle with neither input nor weights is counted for the input. */
    count(p, T_MAC_NO_WEIGHTS, end - with_input);
    /* U85's hardware hardly counts a wait for accumulators. */
    if (!is_u85(p)) {
        count(p, T_MAC_NO_ACCUMULATOR, ready - larger(p->array, begun));
        cover(p, PHASE_MAC, (Interval) { larger(p->array, begun), ready });
    }
    count_decoder(p, k, step, weights, larger(p->array, begun), end);
    cover(p, PHASE_MAC, (Interval) { ready, end });

    ethosu_buffer_free(&p->weights, weights.beats, works);
    if (first_pass == 1) {
        works.start = start;
    }
    if (!keep) {
        ethosu_buffer_free(&p->inputs, step->input_buffer_bytes,
                           first_pass == 1 ? works : not_before(works, end));
    }
    p->array = end;
    return works;
}

static double accumulator_bytes(const Kernel *k, Box block)
{
    Shape unit = k->microblock;

    return (double)padded(block.size.height, unit.height) *
           padded(block.size.width, unit.width) *
           padded(block.size.depth, unit.depth) * k->accumulator_bytes;
}

/* U55 and U65 have room for two blocks, of whatever size. */
static double accumulator_share(const Planner *p, const Kernel *k, Box block)
{
    return is_u85(p) ? smaller(accumulator_bytes(k, block) /
                               (p->variant->accumulator_kib * 1024), 1) : 0.5;
}

/*
 * The blocks of one area need the same input. U85 takes the steps of every
 * other one backwards, and so begins with what is still in its input buffer.
 */
static Interval accumulate(Planner *p, Run *run, Box block)
{
    const Kernel *k = run->k;
    unsigned steps = least(ethosu_step_count(k), MAX_STEPS);
    bool shares_input = is_u85(p) && k->traversal != TRAVERSAL_DEPTHWISE;
    bool backwards = shares_input && block.origin.depth / k->block.depth % 2;
    double room = ethosu_buffer_claim(&p->accumulators,
                                      accumulator_share(p, k, block), 1).end;
    unsigned kept = run->steps_kept;
    Interval works = {};

    run->steps_kept = 0;
    for (unsigned i = 0; i < steps; i++) {
        Step step = ethosu_step(p, k, block, backwards ? steps - 1 - i : i);
        bool keep = shares_input &&
                    block.origin.depth + block.size.depth <
                    k->output.shape.depth &&
                    (steps - i) * step.input_buffer_bytes <=
                    input_capacity(p, &step);

        if (i) {
            dispatch(p, run);
        }
        works = run_step(p, k, &step, room, i >= kept, keep);
        run->steps_kept += keep;
    }
    return (Interval) { (is_u85(p) ? works.start : works.end) + PIPELINE_CYCLES,
                        works.end + PIPELINE_CYCLES };
}

/* The same box of an operand, which may be broadcast or smaller */
static Box box_of(const FeatureMap *map, Box block)
{
    Shape shape = map->shape;

    return (Box) {
        { block.origin.height % shape.height, block.origin.width % shape.width,
          block.origin.depth % shape.depth },
        { least(block.size.height, shape.height),
          least(block.size.width, shape.width),
          least(block.size.depth, shape.depth) },
    };
}

/* All operands share one channel. */
static Supply fetch_operands(Planner *p, const Kernel *k, Box block)
{
    EthosuChannel channel = is_u85(p) ? CHANNEL_IFM_STREAM : CHANNEL_IFM;
    Supply all = {};

    for (unsigned i = 0; i < k->operand_count; i++) {
        const FeatureMap *map = &k->operands[i];
        Traffic traffic = ethosu_map_traffic(p, channel, map,
                                             box_of(map, block), BRICK_DEPTH);
        Supply one = stream_in(p, traffic, &p->operands,
                               p->variant->buffers.input, 0);

        if (!i) {
            all.arrives.start = one.arrives.start;
        }
        all.arrives.end = one.arrives.end;
        all.beats += one.beats;
        all.cycles += one.cycles;
    }
    return all;
}

/* The output stage holds the scales of one microblock. */
static Supply fetch_scales(Planner *p, const Kernel *k, Box block)
{
    double bytes = k->scale_bytes * block.size.depth / k->output.shape.depth;

    return stream_in(p, ethosu_linear_traffic(p, CHANNEL_SCALES, k->scale_route,
                                              bytes),
                     &p->scales, p->variant->buffers.scales,
                     (double)k->microblock.depth * SCALE_BYTES /
                     p->variant->product->beat_bytes);
}

/* Returns when the output stage can be done, as its buffer empties. */
static double store(Planner *p, const Kernel *k, Box block, Interval made)
{
    Traffic traffic = ethosu_map_traffic(p, CHANNEL_OFM, &k->output, block,
                                         BRICK_DEPTH);
    Interval written = ethosu_transfer(p, traffic, made, 0);
    double buffered = OUTPUT_BUFFER_BYTES / p->variant->product->beat_bytes;
    double done = made.end;

    if (traffic.beats) {
        double asked = written.end - ethosu_latency(p, traffic.route, true);

        ethosu_buffer_claim(&p->outputs, traffic.beats, buffered);
        ethosu_buffer_free(&p->outputs, traffic.beats, (Interval) {
            written.start - (written.end - asked), asked,
        });
        done = larger(done, ethosu_buffer_room(&p->outputs, buffered));
    }
    written.end = larger(written.end, done) + PIPELINE_CYCLES;
    remember(p->written, BLOCK_HISTORY, larger(p->written[0], written.end));
    return done;
}

/* Returns when the output stage works. */
static Interval finish_block(Planner *p, const Kernel *k, Box block,
                             double ready, Supply sums, Supply scales,
                             Supply operands)
{
    double busy = ethosu_output_cycles(k, block);
    double start = larger(larger(ready, sums.arrives.start),
                          larger(scales.arrives.start, operands.arrives.start));
    double made = larger(end_with(sums, start, busy),
                         larger(end_with(scales, start, busy),
                                end_with(operands, start, busy)));
    double end = store(p, k, block, (Interval) { start, made });

    count(p, T_AO_8 + width_of(&k->output), busy);
    count(p, T_AO_NO_ACCUMULATOR, end_with(sums, ready, busy) - ready - busy);
    count(p, T_AO_NO_SCALES, end_with(scales, ready, busy) - ready - busy);
    count(p, T_AO_NO_INPUT, end_with(operands, ready, busy) - ready - busy);
    count(p, T_AO_NO_SPACE, end - made);
    cover(p, PHASE_OUTPUT, (Interval) { ready, end });
    p->output_stage = end;
    return (Interval) { start, end };
}

static void run_block(Planner *p, Run *run, Box block)
{
    const Kernel *k = run->k;
    bool uses_array = k->traversal != TRAVERSAL_NONE;
    Supply scales, operands, sums = {};
    Interval works;
    double ready;

    dispatch(p, run);
    ready = larger(p->output_stage, p->dispatcher);
    scales = fetch_scales(p, k, block);
    operands = fetch_operands(p, k, block);
    if (uses_array) {
        sums.arrives = accumulate(p, run, block);
    }
    works = finish_block(p, k, block, ready, sums, scales, operands);

    ethosu_buffer_free(&p->operands, operands.beats, works);
    ethosu_buffer_free(&p->scales, scales.beats, works);
    remember(p->scales_asked, 2,
             ethosu_buffer_room(&p->scales, p->variant->buffers.scales));
    if (uses_array) {
        ethosu_buffer_free(&p->accumulators, accumulator_share(p, k, block),
                           is_u85(p) ? works : not_before(works, works.end));
    }
}

static double step_total(const Kernel *k)
{
    Shape all = k->output.shape;

    return (double)parts(all.height, k->block.height) *
           parts(all.width, k->block.width) * parts(all.depth, k->block.depth) *
           (k->traversal == TRAVERSAL_NONE ? 1 : ethosu_step_count(k));
}

/* No compiler makes so many steps, but a test's absurd shape must not hang. */
static void limit_steps(Kernel *k)
{
    for (int i = 0; i < 16 && step_total(k) > MAX_STEPS; i++) {
        k->block.height *= 2;
        k->block.width *= 2;
        k->block.depth *= 2;
    }
}

double ethosu_run_kernel(Planner *p, const Kernel *kernel, double issued)
{
    Kernel k = *kernel;
    Run run = { &k, issued };
    Shape all = k.output.shape, at;

    limit_steps(&k);
    for (int i = 0; i < BLOCK_HISTORY; i++) {
        run.earlier[i] = p->written[i];
    }
    for (at.height = 0; at.height < all.height; at.height += k.block.height) {
        for (at.width = 0; at.width < all.width; at.width += k.block.width) {
            for (at.depth = 0; at.depth < all.depth;
                 at.depth += k.block.depth) {
                run_block(p, &run, (Box) { at, {
                    least(k.block.height, all.height - at.height),
                    least(k.block.width, all.width - at.width),
                    least(k.block.depth, all.depth - at.depth),
                } });
            }
        }
    }
    return p->written[0];
}

static Traffic copy_traffic(const Planner *p, const Copy *copy,
                            EthosuChannel channel, EthosuRoute route)
{
    Traffic row = ethosu_linear_traffic(p, channel, route, copy->row_bytes);

    return (Traffic) { channel, route, ceil(row.beats) * copy->rows,
                       ceil(row.bursts) * copy->rows };
}

double ethosu_run_copy(Planner *p, const Copy *copy, double issued)
{
    Interval moves = { issued, issued + 1 };

    if (copy->reads) {
        moves = ethosu_transfer(p, copy_traffic(p, copy, CHANNEL_COPY_READ,
                                                copy->source),
                                moves, p->variant->buffers.copy);
    }
    if (copy->writes) {
        moves = ethosu_transfer(p, copy_traffic(p, copy, CHANNEL_COPY_WRITE,
                                                copy->target), moves, 0);
    }
    return moves.end;
}
