/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Ethos-U: laying operations out in time. The input stage (fetch, weight
 * decoder, MAC array), the output stage, the DMA engine and each direction of
 * each side of memory serve one operation after another. A stage takes as
 * long as its slowest part, and the other parts stall meanwhile.
 */
#include "qemu/osdep.h"
#include <math.h>
#include "ethosu.h"

#define KERNELS_IN_FLIGHT    2
#define SETUP_CYCLES         60
#define RECONFIGURE_CYCLES   24
#define STOP_CYCLES          20
#define MAX_DRAIN_CYCLES     256
#define BEATS_PER_BURST      8
#define NEAR_BEATS_PER_CYCLE 0.94
#define STAGE_JITTER         0.04
#define MEMORY_JITTER        0.10

static const unsigned latency_cycles[ETHOSU_SIDES] = { 24, 160 };

/* Cycles from a stage's start until memory has served it, by channel */
typedef struct Waits {
    uint64_t longest;
    uint64_t channel[CHANNEL_COUNT];
    /* The channel's part of the traffic on its port */
    double part[CHANNEL_COUNT];
} Waits;

static uint64_t excess(uint64_t amount, uint64_t over)
{
    return amount > over ? amount - over : 0;
}

static uint64_t jittered(EthosuState *s, double cycles, double spread)
{
    return ceil(cycles * (1 + spread * g_rand_double(s->jitter)));
}

static EthosuSpan *open_span(EthosuState *s, EthosuOperation *op,
                             EthosuPhase phase, uint64_t start)
{
    op->spans[phase] = (EthosuSpan) { start, start, s->job.shares->len };
    return &op->spans[phase];
}

/* Only the span opened last can be added to. */
static void add(EthosuState *s, EthosuSpan *span, unsigned tally,
                uint64_t amount)
{
    EthosuShare share = { tally, amount };

    if (amount) {
        g_array_append_val(s->job.shares, share);
        span->share_count++;
    }
}

static void add_bursts(EthosuState *s, EthosuSpan *span,
                       const EthosuFlow *flow, uint64_t bursts)
{
    unsigned side = ethosu_side(flow->limit);
    unsigned usual = latency_cycles[side] * s->slowdown[side];

    for (unsigned step = 0; step < ETHOSU_LATENCY_STEPS; step++) {
        unsigned threshold = step ? 16 << step : 0;

        add(s, span, T_BURSTS(flow->limit, flow->channel, step),
            threshold <= usual ? bursts :
            threshold <= 2 * usual ? bursts / 4 :
            threshold <= 4 * usual ? bursts / 32 : 0);
    }
}

static void add_port_stalls(EthosuState *s, EthosuSpan *span, unsigned side,
                            bool write, uint64_t stalled)
{
    uint64_t quarter = stalled / 4;

    if (write) {
        add(s, span, T_STALL(side, STALL_WRITE_DATA), stalled - 2 * quarter);
        add(s, span, T_STALL(side, STALL_WRITE_REQUEST), quarter);
        add(s, span, T_STALL(side, STALL_WRITE_LIMIT), quarter);
    } else {
        add(s, span, T_STALL(side, STALL_READ_REQUEST), stalled - quarter);
        add(s, span, T_STALL(side, STALL_READ_LIMIT), quarter);
    }
}

static uint64_t transfer_cycles(EthosuState *s, unsigned side, uint64_t beats)
{
    const EthosuProduct *product = s->product;
    double rate = side ? product->far_bytes_per_cycle / product->beat_bytes
                       : NEAR_BEATS_PER_CYCLE;

    return jittered(s, beats * s->slowdown[side] /
                       (rate * s->variant->ports[side]), MEMORY_JITTER);
}

static uint64_t flow_beats(const EthosuState *s, const EthosuFlow *flow)
{
    return DIV_ROUND_UP(flow->bytes, s->product->beat_bytes);
}

static bool flow_uses(const EthosuFlow *flow, unsigned side, bool write)
{
    return ethosu_side(flow->limit) == side &&
           CHANNEL_WRITES(flow->channel) == write;
}

static void use_side(EthosuState *s, EthosuPlanner *plan,
                     const EthosuWork *work, EthosuOperation *op,
                     EthosuSpan *span, unsigned side, bool write, Waits *waits)
{
    const EthosuFlow *flow, *end = work->flows + work->flow_count;
    uint64_t *free_at = &plan->ports[side][write];
    uint64_t beats = 0, data_beats = 0, cycles, wait;

    for (flow = work->flows; flow < end; flow++) {
        if (flow_uses(flow, side, write)) {
            uint64_t own = flow_beats(s, flow);

            add(s, span, T_BEATS(side, flow->channel), own);
            add_bursts(s, span, flow, DIV_ROUND_UP(own, BEATS_PER_BURST));
            beats += own;
            /* Commands are fetched ahead, and hold nothing up. */
            data_beats += flow->channel == CHANNEL_COMMAND ? 0 : own;
        }
    }
    op->beats[side][write] = beats;
    if (!data_beats) {
        return;
    }

    cycles = transfer_cycles(s, side, beats);
    add_port_stalls(s, span, side, write,
                    excess(cycles * s->variant->ports[side], beats));
    *free_at = MAX(*free_at, span->start) + cycles;
    wait = *free_at - span->start +
           (write ? 0 : latency_cycles[side] * s->slowdown[side]);
    waits->longest = MAX(waits->longest, wait);
    for (flow = work->flows; flow < end; flow++) {
        if (flow_uses(flow, side, write) &&
            wait >= waits->channel[flow->channel]) {
            waits->channel[flow->channel] = wait;
            waits->part[flow->channel] = (double)flow_beats(s, flow) / beats;
        }
    }
}

static Waits use_memory(EthosuState *s, EthosuPlanner *plan,
                        const EthosuWork *work, EthosuOperation *op,
                        EthosuSpan *span, bool write)
{
    Waits waits = {};

    for (unsigned side = 0; side < ETHOSU_SIDES; side++) {
        use_side(s, plan, work, op, span, side, write, &waits);
    }
    return waits;
}

/* How far a channel is to blame for a unit that could do it in busy cycles */
static double blame(const Waits *waits, EthosuChannel channel, uint64_t busy)
{
    return excess(waits->channel[channel], busy) * waits->part[channel];
}

static void add_mac_activity(EthosuState *s, EthosuSpan *span,
                             const EthosuWork *work, const Waits *waits,
                             uint64_t output_cycles)
{
    uint64_t busy = work->mac_cycles;
    uint64_t stalled = span->end - span->start - busy;
    double weights = MAX(excess(work->decode_cycles, busy),
                         blame(waits, CHANNEL_WEIGHTS, busy) +
                         blame(waits, CHANNEL_IFM_STREAM, busy));
    double output = excess(output_cycles, busy);
    double all = weights + output + blame(waits, CHANNEL_IFM, busy) +
                 SETUP_CYCLES;
    uint64_t no_weights = stalled * (weights / all);
    uint64_t no_accumulator = stalled * (output / all);

    add(s, span, T_MAC_8 + work->input_width, busy);
    add(s, span, T_MAC_PARTLY, MIN(stalled, busy) / 8);
    add(s, span, T_MAC_NO_WEIGHTS, no_weights);
    add(s, span, T_MAC_NO_ACCUMULATOR, no_accumulator);
    add(s, span, T_MAC_NO_INPUT, stalled - no_weights - no_accumulator);
    add(s, span, T_MAC_INTERNAL_WEIGHTS, no_weights / 16);
    add(s, span, T_MAC_INTERNAL_ACCUMULATOR, no_accumulator / 16);
}

static void add_decoder_activity(EthosuState *s, EthosuSpan *span,
                                 const EthosuWork *work, const Waits *waits)
{
    uint64_t busy = work->decode_cycles;
    uint64_t stalled = span->end - span->start - busy;
    uint64_t no_input = MIN(stalled, blame(waits, CHANNEL_WEIGHTS, busy));

    for (unsigned i = 0; i < work->flow_count; i++) {
        const EthosuFlow *flow = &work->flows[i];

        if (flow->channel == CHANNEL_WEIGHTS) {
            add(s, span, T_WD_WORDS_IN,
                flow_beats(s, flow) / s->variant->decoders);
        } else if (flow->channel == CHANNEL_IFM_STREAM) {
            add(s, span, T_WD_TENSOR_WORDS_IN, flow_beats(s, flow));
        }
    }
    if (busy) {
        add(s, span, T_WD_ACTIVE, busy);
        add(s, span, T_WD_NO_INPUT, no_input);
        add(s, span, T_WD_NO_SPACE, stalled - no_input);
        add(s, span, T_WD_BLOCKS_OUT, DIV_ROUND_UP(busy, 8));
    }
}

static void add_output_activity(EthosuState *s, EthosuSpan *span,
                                const EthosuWork *work, uint64_t write_cycles)
{
    uint64_t busy = work->output_cycles;
    uint64_t no_space = excess(write_cycles, busy);
    uint64_t starved = span->end - span->start - busy - no_space;
    uint64_t no_scales = work->decode_cycles ? starved / 64 : 0;

    add(s, span, T_AO_8 + work->output_width, busy);
    add(s, span, T_AO_NO_SPACE, no_space);
    add(s, span, T_AO_NO_SCALES, no_scales);
    add(s, span, work->mac_cycles ? T_AO_NO_ACCUMULATOR : T_AO_NO_INPUT,
        starved - no_scales);
}

void ethosu_schedule_wait(EthosuPlanner *plan, const EthosuQueue *queue,
                          unsigned unfinished)
{
    if (unfinished < ETHOSU_QUEUE_DEPTH) {
        plan->parser = MAX(plan->parser, queue->ends[unfinished]);
    }
}

static EthosuOperation *issue(EthosuState *s, const EthosuPlanner *plan,
                              const EthosuWork *work)
{
    EthosuOperation op = { work->opcode, work->offset, plan->parser };

    g_array_append_val(s->job.operations, op);
    return ethosu_operation(&s->job, s->job.operations->len - 1);
}

static void retire(EthosuPlanner *plan, EthosuOperation *op,
                   EthosuQueue *queue, uint64_t end)
{
    memmove(queue->ends + 1, queue->ends, sizeof(queue->ends) - sizeof(end));
    queue->ends[0] = end;
    op->retired = plan->retired = MAX(plan->retired, end);
}

/* Returns when the input stage can begin. */
static uint64_t wait_for_previous_kernel(EthosuState *s, EthosuPlanner *plan,
                                         const EthosuWork *work,
                                         EthosuOperation *op)
{
    EthosuSpan *span = open_span(s, op, PHASE_WAIT,
                                 MAX(op->issued, plan->input_stage));

    if (!work->may_overlap) {
        span->end = MAX(span->start, plan->kernels.ends[0]);
        add(s, span, T_BLOCKDEP, span->end - span->start);
    }
    if (work->opcode != plan->last_kernel && !ethosu_is_u85(s)) {
        span->end += RECONFIGURE_CYCLES;
        add(s, span, T_RECONFIGURE, RECONFIGURE_CYCLES);
    }
    plan->last_kernel = work->opcode;
    return span->end;
}

void ethosu_schedule_kernel(EthosuState *s, EthosuPlanner *plan,
                            const EthosuWork *work)
{
    EthosuOperation *op;
    EthosuSpan *input, *output, *store;
    uint64_t start, drain, output_cycles, cycles;
    Waits reads, writes;

    ethosu_schedule_wait(plan, &plan->kernels, KERNELS_IN_FLIGHT - 1);
    op = issue(s, plan, work);
    start = wait_for_previous_kernel(s, plan, work, op);

    /* The output stage runs about a block behind the input stage. */
    drain = SETUP_CYCLES +
            MIN(work->output_cycles / work->blocks, MAX_DRAIN_CYCLES);
    store = open_span(s, op, PHASE_STORE,
                      MAX(start + drain, plan->kernels.ends[0]));
    writes = use_memory(s, plan, work, op, store, true);
    output_cycles = MAX(work->output_cycles, writes.longest);

    input = open_span(s, op, PHASE_INPUT, start);
    reads = use_memory(s, plan, work, op, input, false);
    cycles = MAX(MAX(work->mac_cycles, work->decode_cycles),
                 MAX(reads.longest, output_cycles));
    input->end = start + jittered(s, SETUP_CYCLES + cycles, STAGE_JITTER);
    if (work->mac_cycles) {
        add_mac_activity(s, input, work, &reads, output_cycles);
    }
    add_decoder_activity(s, input, work, &reads);
    plan->input_stage = input->end;

    output = open_span(s, op, PHASE_OUTPUT, store->start);
    output->end = MAX(input->end + drain, output->start + output_cycles);
    store->end = output->end;
    add_output_activity(s, output, work, writes.longest);
    retire(plan, op, &plan->kernels, output->end);
}

void ethosu_schedule_copy(EthosuState *s, EthosuPlanner *plan,
                          const EthosuWork *work)
{
    EthosuOperation *op;
    EthosuSpan *span;
    Waits reads, writes;

    ethosu_schedule_wait(plan, &plan->copies, s->product->copies_in_flight - 1);
    op = issue(s, plan, work);
    span = open_span(s, op, PHASE_INPUT, MAX(op->issued, plan->copies.ends[0]));
    reads = use_memory(s, plan, work, op, span, false);
    writes = use_memory(s, plan, work, op, span, true);
    span->end += 1 + MAX(reads.longest, writes.longest);
    retire(plan, op, &plan->copies, span->end);
}

void ethosu_schedule_stop(EthosuState *s, EthosuPlanner *plan,
                          const EthosuWork *work)
{
    EthosuOperation *op = issue(s, plan, work);
    EthosuSpan *span = open_span(s, op, PHASE_INPUT,
                                 MAX(op->issued, plan->retired));

    use_memory(s, plan, work, op, span, false);
    span->end += STOP_CYCLES;
    op->retired = span->end;
}
