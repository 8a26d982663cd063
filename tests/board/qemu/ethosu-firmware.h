/* SPDX-License-Identifier: GPL-2.0-only */
/* The state of the stand-in for NXP's Cortex-M33 firmware */
#ifndef ETHOSU_FIRMWARE_H
#define ETHOSU_FIRMWARE_H

#include "ethosu-nxp.h"

#define ETHOSU_REGIONS 8
/* What the firmware leaves in the fields that it does not set */
#define ETHOSU_GARBAGE 0xa5

typedef enum EthosuFirmwareStep {
    FIRMWARE_OFFLINE,
    FIRMWARE_STOPPING,
    FIRMWARE_BOOTING,
    FIRMWARE_RESUMING,
    FIRMWARE_IDLE,
    FIRMWARE_RECEIVING,
    FIRMWARE_WAKING,
    FIRMWARE_WORKING,
    FIRMWARE_WAITING,
    FIRMWARE_RECOVERING,
    FIRMWARE_REPLYING,
    /* For an NPU that nobody will release */
    FIRMWARE_BLOCKED,
} EthosuFirmwareStep;

typedef enum EthosuTaskKind {
    TASK_PROGRAM_PMU,
    TASK_COMPUTE,
    TASK_RUN_STREAM,
    TASK_SUCCEED,
    TASK_FAIL,
} EthosuTaskKind;

typedef struct EthosuTask {
    EthosuTaskKind kind;
    int64_t compute_ns;
    struct nxp_range stream;
    unsigned region_count;
    uint32_t regions[ETHOSU_REGIONS];
} EthosuTask;

typedef struct EthosuInference {
    struct nxp_inference_request request;
    struct nxp_inference_reply reply;
    bool is_op;
    /* They end with TASK_SUCCEED or TASK_FAIL. */
    GArray *tasks;
    unsigned next_task;
} EthosuInference;

typedef enum EthosuTracePhase {
    TRACE_OFF,
    TRACE_COUNTERS,
    TRACE_CYCLES,
    TRACE_QREAD,
    TRACE_STATUS,
} EthosuTracePhase;

typedef struct EthosuTrace {
    EthosuTracePhase phase;
    /* The NPU cycle at which that phase happens */
    uint64_t due;
    struct nxp_range room;
    uint32_t slot;
    struct nxp_trace_record last, sample;
    bool is_last_pass;
} EthosuTrace;

typedef struct EthosuFirmware {
    bool old_abi;
    bool lacks_trace;
    uint32_t round_trip_ns;

    EthosuFirmwareStep step;
    QEMUTimer *timer;
    uint64_t boots;
    bool suspended;
    bool npu_awake;
    bool npu_reserved;
    bool job_ended;

    /* Of struct ethosu_packet */
    GQueue inbox, outbox;
    qemu_irq outbox_irq;
    EthosuInference inference;
    EthosuTrace trace;
} EthosuFirmware;

#endif
