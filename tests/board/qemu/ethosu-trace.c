/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * NXP's firmware: the loop that logs QREAD while an OP inference runs. A timer
 * could not keep its pace, so ethosu_catch_up() stops for each of its reads.
 */
#include "qemu/osdep.h"
#include "qemu/host-utils.h"
#include "ethosu.h"

#define PAGE_BYTES 4096

/* The time to the next phase. A pass takes about 2 microseconds. */
static const unsigned phase_ns[] = {
    [TRACE_COUNTERS] = 300,
    [TRACE_CYCLES] = 200,
    [TRACE_QREAD] = 150,
    [TRACE_STATUS] = 1350,
};

static void schedule(EthosuState *s, EthosuTracePhase next, unsigned ns)
{
    ns *= g_rand_double_range(s->jitter, 0.8, 1.2);
    s->firmware.trace.phase = next;
    s->firmware.trace.due = s->now + 1 +
                            muldiv64(ns, s->clock_hz, NANOSECONDS_PER_SECOND);
}

void ethosu_trace_start(EthosuState *s, struct nxp_range room)
{
    EthosuTrace *trace = &s->firmware.trace;
    g_autofree struct nxp_trace_record *first = ethosu_firmware_load(
        (struct nxp_range) { room.address, sizeof(*first) });

    *trace = (EthosuTrace) { .room = room };
    /* Slot 0 is compared with, but never written. */
    if (first) {
        trace->last = *first;
    }
    schedule(s, TRACE_COUNTERS, phase_ns[TRACE_STATUS]);
}

static void log_sample(EthosuState *s, EthosuTrace *trace)
{
    uint64_t end = (uint64_t)trace->room.address + trace->room.size;
    uint64_t at = trace->room.address +
                  (trace->slot + 1ULL) * sizeof(trace->sample);

    if (trace->slot == trace->room.size / sizeof(trace->sample)) {
        return;
    }
    if (at + sizeof(trace->sample) > ROUND_UP(end, PAGE_BYTES)) {
        ethosu_breach(s, RULE_TRACE_OVERRUN,
                      "slot %u lies past the last page of its buffer",
                      trace->slot + 1);
    } else {
        ethosu_firmware_store(at, &trace->sample, sizeof(trace->sample));
    }
    if (trace->sample.qread != trace->last.qread ||
        trace->sample.status != trace->last.status) {
        trace->last = trace->sample;
        trace->slot++;
    }
}

void ethosu_trace_step(EthosuState *s)
{
    EthosuFirmware *firmware = &s->firmware;
    EthosuTrace *trace = &firmware->trace;
    EthosuTracePhase next = trace->phase + 1;

    /* The interrupt handler runs between any two reads. */
    if (firmware->job_ended) {
        ethosu_write(s, A_CMD, R_CMD_CLEAR_IRQ_MASK);
    }
    switch (trace->phase) {
    case TRACE_COUNTERS:
        trace->is_last_pass = firmware->job_ended || !ethosu_advancing(s);
        for (unsigned n = 0; n < NXP_COUNTERS; n++) {
            trace->sample.counters[n].event =
                firmware->inference.request.events[n];
            trace->sample.counters[n].count =
                ethosu_read(s, A_PMEVCNTR + 4 * n);
        }
        break;
    case TRACE_CYCLES:
        trace->sample.cycles = ethosu_read_cycles(s);
        break;
    case TRACE_QREAD:
        trace->sample.qread = ethosu_read(s, A_QREAD);
        break;
    default:
        trace->sample.status = ethosu_read(s, A_STATUS);
        log_sample(s, trace);
        next = trace->is_last_pass ? TRACE_OFF : TRACE_COUNTERS;
    }
    schedule(s, next, phase_ns[trace->phase]);
}
