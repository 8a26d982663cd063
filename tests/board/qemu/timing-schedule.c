/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Ethos-U: the command parser and its two queues, for kernels and for DMA
 * copies. Each operation's counts become its spans in the plan.
 */
#include <string.h>
#include "timing-planner.h"

#define KERNELS_IN_FLIGHT   2
#define COMMAND_BURST_BYTES 64
#define RECONFIGURE_CYCLES  24
#define STOP_CYCLES         20
#define JITTER              0.05
/* Absurd shapes take hours, but overflow nothing. */
#define MAX_AMOUNT          1e13

static uint64_t whole(double amount)
{
    return smaller(amount, MAX_AMOUNT) + 0.5;
}

/* The parser takes a word a cycle, from a small buffer. */
void ethosu_parse_to(Planner *p, uint32_t offset, uint32_t stream_bytes)
{
    double buffer = p->variant->buffers.commands;

    while (p->fetched < offset) {
        unsigned beat = p->variant->product->beat_bytes;
        unsigned bytes = least(COMMAND_BURST_BYTES,
                               padded(stream_bytes - p->fetched, beat));
        Traffic burst = ethosu_linear_traffic(p, CHANNEL_COMMAND,
                                              p->setup->commands, bytes);
        double room;

        ethosu_buffer_free(&p->commands,
                           p->commands.claimed - p->commands.freed,
                           (Interval) { p->parser, p->parser });
        room = ethosu_buffer_claim(&p->commands, burst.beats, buffer).end;
        burst.bursts = 1;
        p->parser = larger(p->parser,
                           ethosu_transfer(p, burst, (Interval) { room, room },
                                           0).end);
        p->fetched += bytes;
    }
    p->parser += (offset - p->parsed) / 4;
    p->parsed = offset;
}

void ethosu_schedule_wait(Planner *p, const double *queue, unsigned unfinished)
{
    if (unfinished < QUEUE_DEPTH) {
        p->parser = larger(p->parser, queue[unfinished]);
    }
}

static EthosuPhase phase_of(unsigned tally)
{
    if (tally >= T_FIRST_BURSTS) {
        return phase_of_channel((tally - T_FIRST_BURSTS) /
                                ETHOSU_LATENCY_STEPS % CHANNEL_COUNT);
    }
    if (tally >= T_FIRST_STALL) {
        return (tally - T_FIRST_STALL) % 2 ? PHASE_STORE : PHASE_INPUT;
    }
    if (tally >= T_FIRST_BEATS) {
        return phase_of_channel((tally - T_FIRST_BEATS) % CHANNEL_COUNT);
    }
    if (tally >= T_AO_8 && tally < T_WD_ACTIVE) {
        return PHASE_OUTPUT;
    }
    return tally >= T_MAC_8 ? PHASE_MAC : PHASE_WAIT;
}

static void add_share(Planner *p, unsigned tally, uint64_t amount)
{
    EthosuPlan *plan = p->plan;

    if (plan->share_count == p->share_room) {
        p->share_room = 2 * p->share_room + 1;
        plan->shares = ethosu_grow(plan->shares,
                                   p->share_room * sizeof(EthosuShare));
    }
    plan->shares[plan->share_count++] = (EthosuShare) { tally, amount };
}

static void add_spans(Planner *p, EthosuOperation *op, double issued,
                      double end)
{
    const Counts *counts = &p->counts;
    unsigned used[T_COUNT], used_count = 0;

    for (unsigned tally = 0; tally < T_COUNT; tally++) {
        if (counts->tallies[tally] >= 0.5) {
            used[used_count++] = tally;
        }
    }
    for (EthosuPhase phase = 0; phase < PHASE_COUNT; phase++) {
        Interval when = counts->phases[phase].end ? counts->phases[phase]
                                                  : (Interval) { issued, end };
        EthosuSpan *span = &op->spans[phase];

        *span = (EthosuSpan) { whole(when.start), whole(smaller(when.end, end)),
                               p->plan->share_count };
        for (unsigned i = 0; i < used_count; i++) {
            if (phase_of(used[i]) == phase) {
                add_share(p, used[i], whole(counts->tallies[used[i]]));
                span->share_count++;
            }
        }
    }
}

/* The far memory is a little slower or faster for each operation. */
static void draw_jitter(Planner *p)
{
    if (p->setup->seed) {
        p->random = p->random * 1664525 + p->setup->seed * 2654435769u;
        p->jitter = 1 + JITTER * (p->random / (double)INT32_MAX - 1);
    }
}

/* Adds an operation with all that has been counted since the one before. */
static void add_operation(Planner *p, EthosuOpcode opcode, uint32_t offset,
                          double end)
{
    EthosuPlan *plan = p->plan;
    EthosuOperation *op;

    if (plan->operation_count == p->operation_room) {
        p->operation_room = 2 * p->operation_room + 1;
        plan->operations = ethosu_grow(plan->operations,
                                       p->operation_room * sizeof(*op));
    }
    p->retired = larger(p->retired, end);
    op = &plan->operations[plan->operation_count++];
    *op = (EthosuOperation) {
        opcode, offset, whole(p->parser), whole(p->retired),
    };
    ethosu_count_port_stalls(p);
    add_spans(p, op, p->parser, end);
    for (unsigned side = 0; side < ETHOSU_SIDES; side++) {
        for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++) {
            op->beats[side][CHANNEL_WRITES(channel)] +=
                whole(p->counts.tallies[T_BEATS(side, channel)]);
        }
    }
    memset(&p->counts, 0, sizeof(p->counts));
    draw_jitter(p);
}

/* The operations of a chain count as one, and finish together. */
void ethosu_schedule_kernel(Planner *p, const Kernel *k,
                            const uint32_t *offsets, unsigned count)
{
    double ready, end;

    ethosu_schedule_wait(p, p->kernels, KERNELS_IN_FLIGHT - 1);
    ready = p->parser;
    if (!is_u85(p) && k->opcode != p->last_kernel) {
        p->counts.tallies[T_RECONFIGURE] = RECONFIGURE_CYCLES;
        cover(p, PHASE_WAIT, (Interval) { ready, ready + RECONFIGURE_CYCLES });
        ready += RECONFIGURE_CYCLES;
    }
    p->last_kernel = k->opcode;
    end = ethosu_run_kernel(p, k, ready);
    remember(p->kernels, QUEUE_DEPTH, end);
    for (unsigned i = 0; i < count; i++) {
        add_operation(p, i ? OP_ELEMENTWISE : k->opcode, offsets[i], end);
    }
}

void ethosu_schedule_copy(Planner *p, const Copy *copy, uint32_t offset)
{
    double end;

    ethosu_schedule_wait(p, p->copies,
                         p->variant->product->copies_in_flight - 1);
    end = larger(ethosu_run_copy(p, copy, p->parser), p->copies[0]);
    remember(p->copies, QUEUE_DEPTH, end);
    add_operation(p, OP_DMA_START, offset, end);
}

void ethosu_schedule_stop(Planner *p, uint32_t offset)
{
    add_operation(p, OP_STOP, offset,
                  larger(p->parser, p->retired) + STOP_CYCLES);
}
