/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Ethos-U: the timing model. It turns a command stream into a plan: spans of
 * time, each of which raises some tallies evenly from its start to its end.
 * Every event is a sum of tallies.
 *
 * The model needs only libc, so that a test can run it without QEMU.
 */
#ifndef ETHOSU_TIMING_H
#define ETHOSU_TIMING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ETHOSU_REGIONS 8
/* The two sides of memory: AXI0 and AXI1, or U85's SRAM and EXT ports */
#define ETHOSU_SIDES 2
/* Memory settings that REGIONCFG chooses from: two on each side */
#define ETHOSU_LIMITS 4
/* Any latency, then 32 to 1024 cycles or more */
#define ETHOSU_LATENCY_STEPS 7

typedef enum EthosuChannel {
    CHANNEL_COMMAND = 0,
    CHANNEL_IFM = 1,
    CHANNEL_WEIGHTS = 2,
    CHANNEL_SCALES = 3,
    CHANNEL_COPY_READ = 4,
    CHANNEL_IFM_STREAM = 5,
    CHANNEL_OFM = 8,
    CHANNEL_COPY_WRITE = 9,
    CHANNEL_COUNT,
} EthosuChannel;

#define CHANNEL_WRITES(channel) ((channel) >= CHANNEL_OFM)

enum {
    T_IDLE,
    T_ACTIVE,
    T_BLOCKDEP,
    T_RECONFIGURE,
    T_MAC_8, T_MAC_16, T_MAC_32,
    T_MAC_UNPADDED,
    T_MAC_NO_WEIGHTS,
    T_MAC_NO_ACCUMULATOR,
    T_MAC_NO_INPUT,
    T_AO_8, T_AO_16, T_AO_32,
    T_AO_NO_SCALES,
    T_AO_NO_SPACE,
    T_AO_NO_ACCUMULATOR,
    T_AO_NO_INPUT,
    T_WD_ACTIVE,
    T_WD_NO_INPUT,
    T_WD_NO_SPACE,
    T_WD_WORDS_IN,
    T_WD_TENSOR_WORDS_IN,
    T_WD_BLOCKS_OUT,

    T_FIRST_BEATS,
    T_FIRST_STALL = T_FIRST_BEATS + ETHOSU_SIDES * CHANNEL_COUNT,
    T_FIRST_BURSTS = T_FIRST_STALL + ETHOSU_SIDES * 2,
    T_COUNT = T_FIRST_BURSTS +
              ETHOSU_LIMITS * CHANNEL_COUNT * ETHOSU_LATENCY_STEPS,
};

#define T_BEATS(side, channel) \
    (T_FIRST_BEATS + (side) * CHANNEL_COUNT + (channel))
#define T_STALL(side, write) (T_FIRST_STALL + (side) * 2 + (write))
#define T_BURSTS(limit, channel, step) (T_FIRST_BURSTS + \
    ((limit) * CHANNEL_COUNT + (channel)) * ETHOSU_LATENCY_STEPS + (step))

typedef enum EthosuOpcode {
    OP_STOP = 0x00,
    OP_IRQ = 0x01,
    OP_CONV = 0x02,
    OP_DEPTHWISE = 0x03,
    OP_POOL = 0x05,
    OP_ELEMENTWISE = 0x06,
    OP_RESIZE = 0x07,
    OP_DMA_START = 0x10,
    OP_DMA_WAIT = 0x11,
    OP_KERNEL_WAIT = 0x12,
    OP_PMU_MASK = 0x13,
    OP_FIRST_SET = 0x100,
} EthosuOpcode;

/* As in CONFIG.product */
typedef enum EthosuFamily {
    ETHOS_U55,
    ETHOS_U65,
    ETHOS_U85,
} EthosuFamily;

typedef struct EthosuProduct {
    const char *name;
    EthosuFamily family;
    uint32_t id;
    uint32_t pmu_base;
    unsigned counters;
    unsigned beat_bytes;
    unsigned address_bits;
    unsigned copies_in_flight;
} EthosuProduct;

/* A channel asks memory for no more than its buffer can take. In beats. */
typedef struct EthosuReadBuffers {
    unsigned input;
    unsigned weights;
    unsigned scales;
    unsigned copy;
    unsigned commands;
} EthosuReadBuffers;

typedef struct EthosuVariant {
    const EthosuProduct *product;
    unsigned macs;
    uint32_t config;
    unsigned ports[ETHOSU_SIDES];
    unsigned decoders;
    EthosuReadBuffers buffers;
    /* U85 only: the others share one RAM, which holds two blocks of each. */
    unsigned input_kib;
    unsigned accumulator_kib;
} EthosuVariant;

typedef enum EthosuMemoryKind {
    MEMORY_SRAM,
    /* DRAM or flash */
    MEMORY_FAR,
    MEMORY_COUNT,
} EthosuMemoryKind;

/* Times are NPU cycles. Pairs are for reads and writes. */
typedef struct EthosuMemory {
    double latency[2];
    double bytes_per_cycle;
    /* It takes no new address for this share of the time, so long at once. */
    double refusing;
    double refusal_cycles;
    /* Whether reads and writes take turns on one data bus */
    bool one_bus;
} EthosuMemory;

typedef struct EthosuPort {
    /* Bursts that may be unfinished at once */
    unsigned unfinished[2];
    unsigned burst_bytes;
} EthosuPort;

/* What a chip puts around its NPU */
typedef struct EthosuSystem {
    EthosuMemory memories[MEMORY_COUNT];
    EthosuPort ports[ETHOSU_SIDES];
    /*
     * If not 0, these regions are in SRAM and all else is in the far memory,
     * whatever the owner has set up.
     */
    unsigned sram_regions;
} EthosuSystem;

typedef struct EthosuRoute {
    unsigned limit;
    EthosuMemoryKind memory;
} EthosuRoute;

static inline unsigned ethosu_side(unsigned limit)
{
    return limit / 2;
}

/* All that a plan depends on, beside the stream */
typedef struct EthosuSetup {
    const EthosuVariant *variant;
    EthosuSystem system;
    EthosuRoute regions[ETHOSU_REGIONS];
    EthosuRoute commands;
    unsigned slowdown[ETHOSU_SIDES];
    /* Of the far memory's jitter; 0 for none */
    unsigned seed;
} EthosuSetup;

typedef struct EthosuShare {
    unsigned tally;
    uint64_t amount;
} EthosuShare;

/* Times are cycles since the job began. */
typedef struct EthosuSpan {
    uint64_t start;
    uint64_t end;
    unsigned first_share;
    unsigned share_count;
} EthosuSpan;

typedef enum EthosuPhase {
    PHASE_WAIT,
    PHASE_INPUT,
    PHASE_WEIGHTS,
    PHASE_MAC,
    PHASE_OUTPUT,
    PHASE_STORE,
    PHASE_COUNT,
} EthosuPhase;

typedef struct EthosuOperation {
    EthosuOpcode opcode;
    uint32_t offset;
    uint64_t issued;
    /* When it and everything before it have finished */
    uint64_t retired;
    EthosuSpan spans[PHASE_COUNT];
    uint64_t beats[ETHOSU_SIDES][2];
} EthosuOperation;

typedef enum EthosuEnding {
    ENDING_RAN_OUT,
    ENDING_STOP,
    ENDING_PARSE_ERROR,
    ENDING_NOT_MODELLED,
} EthosuEnding;

typedef struct EthosuPlan {
    /* The last operation is always an OP_STOP, where the stream ends. */
    EthosuOperation *operations;
    unsigned operation_count;
    EthosuShare *shares;
    unsigned share_count;
    EthosuEnding ending;
    uint16_t stop_mask;
    const char *not_modelled;
} EthosuPlan;

static inline const EthosuOperation *ethosu_plan_stop(const EthosuPlan *plan)
{
    return &plan->operations[plan->operation_count - 1];
}

/* timing-products.c */
const EthosuVariant *ethosu_find_variant(const char *product, unsigned macs);
bool ethosu_find_system(const char *chip, const EthosuVariant *variant,
                        EthosuSystem *system);
void ethosu_fix_routes(EthosuSetup *setup);

/* timing-stream.c */
EthosuPlan *ethosu_plan_new(const EthosuSetup *setup, const uint8_t *stream,
                            size_t bytes);
void ethosu_plan_free(EthosuPlan *plan);

#endif
