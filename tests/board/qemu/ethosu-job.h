/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A job is planned in full when it starts: the stream is walked, each
 * operation is costed as an EthosuWork, and the work is laid out in time as
 * spans. A span raises some tallies evenly from its start to its end, and
 * every event is a sum of tallies.
 */
#ifndef ETHOSU_JOB_H
#define ETHOSU_JOB_H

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

typedef enum EthosuPortStall {
    STALL_READ_REQUEST,
    STALL_READ_LIMIT,
    STALL_WRITE_REQUEST,
    STALL_WRITE_DATA,
    STALL_WRITE_LIMIT,
    STALL_COUNT,
} EthosuPortStall;

enum {
    T_IDLE,
    T_ACTIVE,
    T_BLOCKDEP,
    T_RECONFIGURE,
    T_MAC_8, T_MAC_16, T_MAC_32,
    T_MAC_PARTLY,
    T_MAC_NO_WEIGHTS,
    T_MAC_NO_ACCUMULATOR,
    T_MAC_NO_INPUT,
    T_MAC_INTERNAL_WEIGHTS,
    T_MAC_INTERNAL_ACCUMULATOR,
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
    T_FIRST_BURSTS = T_FIRST_STALL + ETHOSU_SIDES * STALL_COUNT,
    T_COUNT = T_FIRST_BURSTS +
              ETHOSU_LIMITS * CHANNEL_COUNT * ETHOSU_LATENCY_STEPS,
};

#define T_BEATS(side, channel) \
    (T_FIRST_BEATS + (side) * CHANNEL_COUNT + (channel))
#define T_STALL(side, stall) (T_FIRST_STALL + (side) * STALL_COUNT + (stall))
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

/* What the SET commands so far have left, by opcode */
typedef struct EthosuSettings {
    uint16_t cmd0[0x400];
    uint64_t cmd1[0x400];
} EthosuSettings;

typedef struct EthosuFlow {
    EthosuChannel channel;
    unsigned limit;
    uint64_t bytes;
} EthosuFlow;

/* What an operation asks of each unit, were nothing else in its way */
typedef struct EthosuWork {
    EthosuOpcode opcode;
    uint32_t offset;
    uint64_t mac_cycles;
    uint64_t decode_cycles;
    uint64_t output_cycles;
    uint64_t blocks;
    /* log2 of the bytes in an element */
    unsigned input_width;
    unsigned output_width;
    bool may_overlap;
    unsigned flow_count;
    EthosuFlow flows[6];
} EthosuWork;

typedef struct EthosuShare {
    unsigned tally;
    uint64_t amount;
    uint64_t credited;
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

/* When each of the last few operations of one queue ends, newest first */
#define ETHOSU_QUEUE_DEPTH 4
typedef struct EthosuQueue {
    uint64_t ends[ETHOSU_QUEUE_DEPTH];
} EthosuQueue;

/* When each unit is next free, while a job is being planned */
typedef struct EthosuPlanner {
    uint64_t parser;
    uint64_t input_stage;
    uint64_t ports[ETHOSU_SIDES][2];
    EthosuQueue kernels;
    EthosuQueue copies;
    uint64_t retired;
    EthosuOpcode last_kernel;
} EthosuPlanner;

typedef enum EthosuFate {
    FATE_FINISH,
    FATE_HANG,
    FATE_BUS_ERROR,
} EthosuFate;

typedef struct EthosuJob {
    GByteArray *stream;
    /* The last operation is always an OP_STOP, where the stream ends. */
    GArray *operations;
    GArray *shares;
    /* STATUS bits and QREAD once it has ended */
    uint32_t end_status;
    uint32_t end_offset;
    EthosuFate fate;
    /* Where progress ends: the job's length, or the moment of its fault */
    uint64_t limit;
    uint64_t position;
    unsigned oldest;
} EthosuJob;

static inline EthosuOperation *ethosu_operation(const EthosuJob *job,
                                                unsigned index)
{
    return &g_array_index(job->operations, EthosuOperation, index);
}

#endif
