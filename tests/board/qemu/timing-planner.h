/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Ethos-U: the parts of the timing model. The stream is walked (stream.c), and
 * each operation is decoded (decode.c) and queued (schedule.c). A kernel goes
 * through the pipeline a block at a time (pipeline.c), which needs to know the
 * work in a block (work.c) and when memory will serve it (memory.c).
 *
 * Everything is worked out in the order of the stream. Times are cycles since
 * the job began, and progress within an interval is taken to be even.
 */
#ifndef ETHOSU_TIMING_PLANNER_H
#define ETHOSU_TIMING_PLANNER_H

#include <math.h>
#include "timing.h"

#define BRICK_DEPTH       16
#define MAX_CHAIN         4
#define MAX_OPERANDS      (2 * MAX_CHAIN)
#define QUEUE_DEPTH       4
#define BLOCK_HISTORY     8
#define BUFFER_HISTORY    16

static inline double larger(double a, double b)
{
    return a > b ? a : b;
}

static inline double smaller(double a, double b)
{
    return a < b ? a : b;
}

static inline double excess(double amount, double over)
{
    return larger(amount - over, 0);
}

static inline unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

static inline unsigned parts(unsigned size, unsigned part)
{
    return (size + part - 1) / part;
}

static inline unsigned padded(unsigned size, unsigned multiple)
{
    return parts(size, multiple) * multiple;
}

static inline unsigned bits(uint64_t word, unsigned first, unsigned count)
{
    return word >> first & ((1u << count) - 1);
}

typedef struct Interval {
    double start;
    double end;
} Interval;

static inline double partway(Interval interval, double fraction)
{
    return interval.start + (interval.end - interval.start) * fraction;
}

/* What the SET commands so far have left, by opcode */
typedef struct Settings {
    uint16_t cmd0[0x400];
    uint64_t cmd1[0x400];
} Settings;

typedef struct Shape {
    unsigned height;
    unsigned width;
    unsigned depth;
} Shape;

/* A part of a feature map */
typedef struct Box {
    Shape origin;
    Shape size;
} Box;

typedef struct FeatureMap {
    /* False for a scalar, or for data that stays inside the NPU */
    bool in_memory;
    bool in_bricks;
    EthosuRoute route;
    unsigned element_bytes;
    uint64_t base;
    uint64_t stride_x, stride_y, stride_c;
    Shape shape;
} FeatureMap;

typedef struct Traffic {
    EthosuChannel channel;
    EthosuRoute route;
    double beats;
    double bursts;
} Traffic;

/* How a kernel's window moves along one axis */
typedef struct Axis {
    unsigned taps;
    unsigned dilation;
    unsigned stride;
    unsigned padding;
} Axis;

typedef enum Traversal {
    /* The MAC array is not used. */
    TRAVERSAL_NONE,
    TRAVERSAL_DEPTH_FIRST,
    TRAVERSAL_KERNEL_FIRST,
    /* Each output channel has its own input channel. */
    TRAVERSAL_DEPTHWISE,
} Traversal;

/* A compute operation, with those that are chained to it */
typedef struct Kernel {
    EthosuOpcode opcode;
    Traversal traversal;
    unsigned block_dependency;
    Shape block;
    /* The outputs that the MAC array works on in one step */
    Shape microblock;
    Axis y, x;
    /* A larger window is done in parts of this height and width. */
    unsigned subkernel;
    /* The input channels that are fetched together */
    unsigned slice_depth;
    unsigned upscale;
    bool sparse;
    unsigned accumulator_bytes;

    FeatureMap input;
    /* These go straight to the output stage. */
    FeatureMap operands[MAX_OPERANDS];
    unsigned operand_count;
    FeatureMap output;
    double cycles_per_output;
    bool chains_on;

    /* Each is read whole for each block of pixels. */
    EthosuChannel weight_channel;
    EthosuRoute weight_route, scale_route;
    double weight_bytes, scale_bytes;
    bool fast_decoder;
} Kernel;

/* One part of the window, over one slice of the input's channels */
typedef struct Step {
    Box input;
    double input_buffer_bytes;
    /* The array goes over the input this many times, with other weights. */
    unsigned passes;
    double mac_cycles;
    double unpadded_cycles;
    double decode_cycles;
    /* Of the kernel's weights */
    double weight_share;
} Step;

typedef struct Copy {
    bool reads, writes;
    EthosuRoute source, target;
    double rows, row_bytes;
} Copy;

/* How much of each short period a shared resource has been booked for */
typedef struct Calendar {
    float *booked;
    size_t periods;
} Calendar;

/* Space is claimed and freed in the same order. */
typedef struct Buffer {
    double claimed;
    double freed;
    struct {
        double amount;
        Interval when;
    } history[BUFFER_HISTORY];
    unsigned frees;
} Buffer;

/* The counts of the operation that is being planned */
typedef struct Counts {
    Interval phases[PHASE_COUNT];
    double tallies[T_COUNT];
    double port_stalls[ETHOSU_SIDES][CHANNEL_COUNT];
} Counts;

typedef struct Planner {
    const EthosuSetup *setup;
    const EthosuVariant *variant;
    EthosuPlan *plan;
    unsigned operation_room, share_room;
    Counts counts;

    /* memory.c */
    double jitter;
    Calendar ports[ETHOSU_SIDES][2];
    Calendar buses[MEMORY_COUNT][2];
    struct {
        /* When its last burst was asked for, and when that one ended */
        double asked, served;
        /* When a buffer's worth for each latency would have served it all */
        double paced;
    } channels[CHANNEL_COUNT];

    /* pipeline.c; the times are when each unit is next free. */
    double dispatcher, input_stage, array, output_stage;
    Buffer inputs, weights, accumulators, scales, operands, outputs;
    /* Of the last few blocks, newest first */
    double written[BLOCK_HISTORY];
    double scales_asked[2];

    /* schedule.c; the queues hold when operations end, newest first. */
    double parser;
    uint32_t fetched, parsed;
    Buffer commands;
    double kernels[QUEUE_DEPTH], copies[QUEUE_DEPTH];
    double retired;
    EthosuOpcode last_kernel;
    uint32_t random;
} Planner;

static inline bool is_u85(const Planner *p)
{
    return p->variant->product->family == ETHOS_U85;
}

static inline void remember(double *newest_first, unsigned size, double time)
{
    while (--size) {
        newest_first[size] = newest_first[size - 1];
    }
    newest_first[0] = time;
}

static inline EthosuPhase phase_of_channel(EthosuChannel channel)
{
    switch (channel) {
    case CHANNEL_WEIGHTS:
    case CHANNEL_SCALES:
        return PHASE_WEIGHTS;
    default:
        return CHANNEL_WRITES(channel) ? PHASE_STORE : PHASE_INPUT;
    }
}

/* Stretches a phase of the present operation, so that it covers this. */
static inline void cover(Planner *p, EthosuPhase phase, Interval interval)
{
    Interval *whole = &p->counts.phases[phase];

    whole->start = whole->end ? smaller(whole->start, interval.start)
                              : interval.start;
    whole->end = larger(whole->end, interval.end);
}

/* timing-decode.c */
void ethosu_decode_kernel(const Planner *p, const Settings *set,
                          EthosuOpcode opcode, unsigned mode, Kernel *kernel);
void ethosu_chain_kernel(Kernel *chain, const Kernel *next);
Copy ethosu_decode_copy(const Planner *p, const Settings *set);

/* timing-work.c */
unsigned ethosu_step_count(const Kernel *k);
Step ethosu_step(const Planner *p, const Kernel *k, Box block, unsigned index);
double ethosu_output_cycles(const Kernel *k, Box block);
Traffic ethosu_map_traffic(const Planner *p, EthosuChannel channel,
                           const FeatureMap *map, Box box, unsigned depth);
Traffic ethosu_linear_traffic(const Planner *p, EthosuChannel channel,
                              EthosuRoute route, double bytes);

/* timing-memory.c */
void *ethosu_grow(void *array, size_t bytes);
double ethosu_latency(const Planner *p, EthosuRoute route, bool write);
double ethosu_refusal_factor(const Planner *p, EthosuRoute route, double lasts);
double ethosu_port_cycles(const Planner *p, Traffic traffic);
Interval ethosu_transfer(Planner *p, Traffic traffic, Interval allowed,
                         double buffer_beats);
void ethosu_count_port_stalls(Planner *p);
void ethosu_free_calendars(Planner *p);
double ethosu_buffer_room(const Buffer *buffer, double capacity);
Interval ethosu_buffer_claim(Buffer *buffer, double amount, double capacity);
void ethosu_buffer_free(Buffer *buffer, double amount, Interval when);

/* timing-pipeline.c; these return when the operation ends. */
double ethosu_run_kernel(Planner *p, const Kernel *k, double issued);
double ethosu_run_copy(Planner *p, const Copy *copy, double issued);

/* timing-schedule.c */
void ethosu_parse_to(Planner *p, uint32_t offset, uint32_t stream_bytes);
void ethosu_schedule_wait(Planner *p, const double *queue, unsigned unfinished);
void ethosu_schedule_kernel(Planner *p, const Kernel *k,
                            const uint32_t *offsets, unsigned count);
void ethosu_schedule_copy(Planner *p, const Copy *copy, uint32_t offset);
void ethosu_schedule_stop(Planner *p, uint32_t offset);

#endif
