/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The control window beside each emulated NPU: the SoC's clock and power
 * switches, and a way to ask for the truth or for a fault. No real chip has
 * it, and using it counts as no access to the NPU.
 *
 * Shared by the device, the board's kernel modules and the guest programs.
 * Include the fixed-width integer types first.
 */
#ifndef ETHOSU_CONTROL_H
#define ETHOSU_CONTROL_H

/* Registers, all 64 bits wide */
#define ETHOSU_CONTROL_POWER       0x00
#define ETHOSU_CONTROL_CORE_CLOCK  0x08
#define ETHOSU_CONTROL_APB_CLOCK   0x10
#define ETHOSU_CONTROL_CLOCK_HZ    0x18
/* Takes a request's physical address; it is answered when the write ends. */
#define ETHOSU_CONTROL_REQUEST     0x20
/* Any write acknowledges the interrupt for the firmware's packets. */
#define ETHOSU_CONTROL_PACKET_ACK  0x28
#define ETHOSU_CONTROL_INDEX       0x30
#define ETHOSU_CONTROL_HOLD_RESET  0x38
#define ETHOSU_CONTROL_OLD_NXP_ABI 0x40

#define ETHOSU_CLOCK_MIN_HZ        1000000U
#define ETHOSU_CLOCK_MAX_HZ        4000000000U
#define ETHOSU_MAX_SLOWDOWN        1000
#define ETHOSU_MAX_LATENCY         100000
#define ETHOSU_MAX_ROUND_TRIP_NS   1000000000U

#define ETHOSU_MAX_COUNTERS        8
#define ETHOSU_NAME_SIZE           40
#define ETHOSU_REQUEST_NAMES       32
#define ETHOSU_REQUEST_OPERATIONS  12
#define ETHOSU_PACKET_BYTES        496

enum ethosu_owner {
    OWNER_MAINLINE,
    OWNER_DIRECT,
    OWNER_FIRMWARE,
};

enum ethosu_command {
    /* names[count] -> totals; arg[0] is PMCAXI_CHAN, arg[1] the port mask */
    ETHOSU_GET_TOTALS,
    /* names[count] -> hardware event codes */
    ETHOSU_GET_CODES,
    /* names[count] -> the ordinals of Arm's core driver */
    ETHOSU_GET_ORDINALS,
    /* arg[0] is such an ordinal -> arg[1], its code or 0 */
    ETHOSU_GET_CODE_AT,
    /* rows from arg[0] on -> operations[count] */
    ETHOSU_GET_OPERATIONS,
    ETHOSU_FORGET_OPERATIONS,
    /* access */
    ETHOSU_ACCESS_REGISTER,
    /* breach: one that a stand-in driver has seen */
    ETHOSU_REPORT_BREACH,
    /* arg[0] is 1 to start and 0 to stop -> breach.rule, the last excused */
    ETHOSU_EXCUSE_BREACHES,

    ETHOSU_FAULT_RESET,
    /* names[count] are the thief's events; none means its usual ones */
    ETHOSU_FAULT_STEAL,
    ETHOSU_FAULT_RELEASE,
    ETHOSU_FAULT_HANG,
    ETHOSU_FAULT_BUS_ERROR,
    /* arg[0] is the port, arg[1] the factor */
    ETHOSU_FAULT_SLOW_PORT,
    /* arg[0] is the read latency in cycles */
    ETHOSU_FAULT_DRAM_LATENCY,
    /* About one in arg[0] reads during a job repeats the last; 0 for none */
    ETHOSU_FAULT_STALE_READS,

    ETHOSU_FIRMWARE_START,
    ETHOSU_FIRMWARE_STOP,
    /* packet */
    ETHOSU_FIRMWARE_SEND,
    /* -> packet */
    ETHOSU_FIRMWARE_RECEIVE,
    /* arg[0] is the round trip in nanoseconds */
    ETHOSU_FIRMWARE_SET_ROUND_TRIP,
    /* arg[0] is 0 for a firmware that is too old to write a trace */
    ETHOSU_FIRMWARE_SET_TRACE,
};

enum ethosu_answer {
    ETHOSU_DONE,
    ETHOSU_BAD_REQUEST,
    /* count is left at the name's position */
    ETHOSU_UNKNOWN_NAME,
    ETHOSU_IS_OFF,
    ETHOSU_TRY_LATER,
    ETHOSU_TOO_MANY_STREAMS,
};

struct ethosu_named_value {
    char name[ETHOSU_NAME_SIZE];
    uint64_t value;
};

/* Totals of one compute operation over its runs. Beats are [port][write]. */
struct ethosu_operation_truth {
    uint32_t stream;
    uint32_t stream_bytes;
    uint32_t offset;
    uint32_t runs;
    char kind[16];
    /* While it, or a DMA copy just before it, was the oldest unfinished */
    uint64_t cycles;
    uint64_t mac_active;
    uint64_t beats[2][2];
    /* What it and those copies moved themselves, whenever they did */
    uint64_t own_beats[2][2];
};

/* An access as if by Linux. A rule that it breaks is named in the answer. */
struct ethosu_access {
    uint32_t offset;
    uint32_t value;
    uint32_t write;
    /* Also log the broken rule, which fails the run. */
    uint32_t log;
    char broken_rule[ETHOSU_NAME_SIZE];
};

struct ethosu_breach {
    char rule[ETHOSU_NAME_SIZE];
    char what[2 * ETHOSU_NAME_SIZE];
};

/* One rpmsg message, or the news that the firmware's channel is there */
struct ethosu_packet {
    uint32_t is_announcement;
    uint32_t length;
    uint8_t data[ETHOSU_PACKET_BYTES];
};

struct ethosu_request {
    uint32_t command;
    uint32_t answer;
    uint32_t count;
    uint32_t arg[3];
    union {
        struct ethosu_named_value names[ETHOSU_REQUEST_NAMES];
        struct ethosu_operation_truth operations[ETHOSU_REQUEST_OPERATIONS];
        struct ethosu_access access;
        struct ethosu_breach breach;
        struct ethosu_packet packet;
    };
};

#endif
