/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A stand-in for NXP's Cortex-M33 firmware: its life, and its work on one
 * message at a time. It lives here so that, like the real one, it takes no
 * time from Linux's CPUs and does not wait for them.
 */
#include "qemu/osdep.h"
#include "hw/irq.h"
#include "ethosu.h"

#define DEFAULT_ROUND_TRIP_NS (300 * SCALE_US)
#define POLL_NS               (2 * SCALE_US)
#define ASLEEP_POLL_NS        (1 * SCALE_MS)
/* Nothing says that halting the core gates the NPU at that very moment. */
#define STOP_TO_GATE_NS       (10 * SCALE_MS)
/* As many as virtio_rpmsg_bus has buffers for */
#define INBOX_PACKETS         256

/* Parts of the round trip */
#define RECEIVING 0.4
#define PREPARING 0.1
#define REPLYING  0.5

/* Regions 0 and 1, and commands, on AXI1; the rest on AXI0 */
#define REGIONCFG 0x555f
#define QCONFIG   2

static void enter(EthosuState *s, EthosuFirmwareStep step, int64_t delay_ns)
{
    s->firmware.step = step;
    timer_mod(s->firmware.timer,
              qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) + delay_ns);
}

static void rest(EthosuState *s, EthosuFirmwareStep step)
{
    s->firmware.step = step;
    timer_del(s->firmware.timer);
}

static int64_t leg_ns(EthosuState *s, double part)
{
    return s->firmware.round_trip_ns * part *
           g_rand_double_range(s->jitter, 0.9, 1.1);
}

static void set_clock(EthosuState *s, bool on)
{
    ethosu_set_clocks(s, on, on, s->clock_hz);
}

static void begin_reset(EthosuState *s, EthosuFirmwareStep step)
{
    ethosu_soft_reset(s, R_RESET_NON_SECURE_MASK);
    enter(s, step, POLL_NS);
}

static bool finish_reset(EthosuState *s, uint32_t q_bits)
{
    if (ethosu_resetting(s)) {
        enter(s, s->firmware.step, POLL_NS);
        return false;
    }
    ethosu_write(s, A_QCONFIG, QCONFIG);
    ethosu_write(s, A_REGIONCFG, REGIONCFG);
    ethosu_write(s, A_CMD, q_bits);
    s->firmware.npu_awake = !q_bits;
    return true;
}

static void await_message(EthosuState *s)
{
    if (g_queue_is_empty(&s->firmware.inbox)) {
        rest(s, FIRMWARE_IDLE);
    } else {
        enter(s, FIRMWARE_RECEIVING, leg_ns(s, RECEIVING));
    }
}

/* It takes all four counters, asked or not, and never disables any. */
static void program_pmu(EthosuState *s)
{
    EthosuInference *inference = &s->firmware.inference;
    const uint8_t *events = inference->request.events;

    ethosu_write(s, A_PMCR, R_PMCR_ENABLE_MASK);
    for (unsigned n = 0; n < NXP_COUNTERS; n++) {
        ethosu_write(s, A_PMEVTYPER + 4 * n, ethosu_event_at(s, events[n]));
        ethosu_write(s, A_PMCNTENSET, BIT(n));
        inference->reply.events[n] = events[n];
    }
    if (inference->request.count_cycles) {
        ethosu_write(s, A_PMCNTENSET, ETHOSU_CYCLE_COUNTER_BIT);
        ethosu_write(s, A_PMCR, R_PMCR_ENABLE_MASK | R_PMCR_CYCLE_RESET_MASK);
    }
    ethosu_write(s, A_PMCR, R_PMCR_ENABLE_MASK | R_PMCR_EVENT_RESET_MASK);
    enter(s, FIRMWARE_WORKING, leg_ns(s, PREPARING));
}

static bool wants_trace(const EthosuFirmware *firmware)
{
    return firmware->inference.is_op && !firmware->lacks_trace &&
           firmware->inference.request.ofm_count == 1;
}

static void start_stream(EthosuState *s, const EthosuTask *task)
{
    EthosuFirmware *firmware = &s->firmware;

    firmware->job_ended = false;
    /* There is no watchdog: only the NPU's interrupt ends this wait. */
    rest(s, FIRMWARE_WAITING);
    ethosu_write(s, A_QBASE, task->stream.address);
    ethosu_write(s, A_QBASE_HI, 0);
    ethosu_write(s, A_QSIZE, task->stream.size);
    for (unsigned i = 0; i < task->region_count; i++) {
        ethosu_write(s, A_BASEP + 8 * i, task->regions[i]);
    }
    ethosu_write(s, A_CMD, R_CMD_RUN_MASK);
    if (wants_trace(firmware)) {
        ethosu_trace_start(s, firmware->inference.request.ofm[0]);
    }
}

static void succeed(EthosuState *s)
{
    struct nxp_inference_reply *reply = &s->firmware.inference.reply;

    for (unsigned n = 0; n < NXP_COUNTERS; n++) {
        reply->counts[n] = ethosu_read(s, A_PMEVCNTR + 4 * n);
    }
    reply->cycles = reply->count_cycles ? ethosu_read_cycles(s) : 0;
    if (wants_trace(&s->firmware)) {
        reply->ofm_sizes[0] = s->firmware.trace.slot *
                              sizeof(struct nxp_trace_record);
    }
    reply->status = NXP_OK;
    enter(s, FIRMWARE_REPLYING, leg_ns(s, REPLYING));
}

/* On its way out, a failed OP inference forgets to release the NPU. */
static void fail(EthosuState *s)
{
    s->firmware.npu_reserved = s->firmware.inference.is_op;
    s->firmware.inference.reply.status = NXP_ERROR;
    enter(s, FIRMWARE_REPLYING, leg_ns(s, REPLYING));
}

static void do_next_task(EthosuState *s)
{
    EthosuInference *inference = &s->firmware.inference;
    const EthosuTask *task = &g_array_index(inference->tasks, EthosuTask,
                                            inference->next_task++);

    switch (task->kind) {
    case TASK_PROGRAM_PMU:
        if (s->firmware.npu_reserved || s->firmware.suspended) {
            rest(s, FIRMWARE_BLOCKED);
        } else if (s->firmware.npu_awake) {
            program_pmu(s);
        } else {
            begin_reset(s, FIRMWARE_WAKING);
        }
        break;
    case TASK_COMPUTE:
        enter(s, FIRMWARE_WORKING, task->compute_ns);
        break;
    case TASK_RUN_STREAM:
        start_stream(s, task);
        break;
    case TASK_SUCCEED:
        succeed(s);
        break;
    case TASK_FAIL:
        fail(s);
        break;
    }
}

static void end_stream(EthosuState *s)
{
    if (s->firmware.trace.phase != TRACE_OFF) {
        enter(s, FIRMWARE_WAITING, POLL_NS);
        return;
    }
    ethosu_write(s, A_CMD, R_CMD_CLEAR_IRQ_MASK);
    if (!(ethosu_read(s, A_STATUS) & ETHOSU_FAULTS)) {
        do_next_task(s);
        return;
    }
    /* A fault that a test asked for is nobody's mistake. */
    if (s->firmware.inference.is_op && s->job.fate == FATE_FINISH) {
        ethosu_breach(s, RULE_FAILED_OP, "the NPU faulted on the stream");
    }
    begin_reset(s, FIRMWARE_RECOVERING);
}

static void set_power(EthosuState *s, enum nxp_power power)
{
    s->firmware.suspended = power == NXP_SUSPEND;
    set_clock(s, !s->firmware.suspended);
    if (s->firmware.suspended) {
        await_message(s);
    } else {
        begin_reset(s, FIRMWARE_RESUMING);
    }
}

/* Like the real firmware, it goes by the type alone. */
static void receive(EthosuState *s)
{
    g_autofree struct ethosu_packet *packet =
        g_queue_pop_head(&s->firmware.inbox);
    const struct nxp_header *header = (void *)packet->data;
    const uint8_t *payload = packet->data + sizeof(*header);
    unsigned bytes = NXP_REQUEST_BYTES(s->firmware.old_abi);

    switch (header->type) {
    case NXP_MESSAGE_INFERENCE:
        if (packet->length < sizeof(*header) + bytes) {
            ethosu_breach(s, RULE_MESSAGE_LENGTH, "a request of %u bytes",
                          packet->length);
        }
        ethosu_inference_plan(s, payload);
        do_next_task(s);
        break;
    case NXP_MESSAGE_POWER:
        set_power(s, ldl_le_p(payload));
        break;
    default:
        ethosu_firmware_answer(s, header, payload);
        await_message(s);
    }
}

static void finish_start(EthosuState *s)
{
    static const struct ethosu_packet announcement = { .is_announcement = 1 };

    if (!finish_reset(s, ETHOSU_Q_BITS)) {
        return;
    }
    if (s->firmware.step == FIRMWARE_BOOTING) {
        ethosu_firmware_post(s, &announcement);
    }
    await_message(s);
}

static void take_step(void *opaque)
{
    EthosuState *s = opaque;
    EthosuFirmware *firmware = &s->firmware;

    ethosu_catch_up(s);
    /* The power goes in a system suspend, and the core sleeps too. */
    if (!s->powered && firmware->step != FIRMWARE_STOPPING) {
        enter(s, firmware->step, ASLEEP_POLL_NS);
        return;
    }
    switch (firmware->step) {
    case FIRMWARE_STOPPING:
        set_clock(s, false);
        rest(s, FIRMWARE_OFFLINE);
        break;
    case FIRMWARE_BOOTING:
    case FIRMWARE_RESUMING:
        finish_start(s);
        break;
    case FIRMWARE_RECEIVING:
        receive(s);
        break;
    case FIRMWARE_WAKING:
        if (finish_reset(s, 0)) {
            program_pmu(s);
        }
        break;
    case FIRMWARE_WORKING:
        do_next_task(s);
        break;
    case FIRMWARE_WAITING:
        end_stream(s);
        break;
    case FIRMWARE_RECOVERING:
        if (finish_reset(s, 0)) {
            fail(s);
        }
        break;
    case FIRMWARE_REPLYING:
        ethosu_firmware_reply(s, NXP_MESSAGE_INFERENCE_REPLY,
                              &firmware->inference.reply,
                              sizeof(firmware->inference.reply));
        await_message(s);
        break;
    default:
        break;
    }
}

void ethosu_firmware_interrupt(EthosuState *s)
{
    if (s->firmware.step == FIRMWARE_WAITING && !s->firmware.job_ended) {
        s->firmware.job_ended = true;
        enter(s, FIRMWARE_WAITING, 0);
    }
}

bool ethosu_firmware_stuck(const EthosuState *s)
{
    const EthosuFirmware *firmware = &s->firmware;

    return firmware->step == FIRMWARE_BLOCKED ||
           (firmware->step == FIRMWARE_WAITING && !firmware->job_ended &&
            !ethosu_advancing(s));
}

static void halt(EthosuState *s)
{
    EthosuFirmware *firmware = &s->firmware;

    g_queue_clear_full(&firmware->inbox, g_free);
    g_queue_clear_full(&firmware->outbox, g_free);
    firmware->trace.phase = TRACE_OFF;
    firmware->suspended = firmware->npu_reserved = false;
    enter(s, FIRMWARE_STOPPING, STOP_TO_GATE_NS);
}

static enum ethosu_answer boot(EthosuState *s)
{
    if (!s->powered) {
        return ETHOSU_IS_OFF;
    }
    s->firmware.boots++;
    set_clock(s, true);
    begin_reset(s, FIRMWARE_BOOTING);
    return ETHOSU_DONE;
}

static enum ethosu_answer accept_packet(EthosuState *s,
                                        const struct ethosu_packet *packet)
{
    EthosuFirmware *firmware = &s->firmware;
    const struct nxp_header *header = (void *)packet->data;

    if (firmware->step < FIRMWARE_BOOTING) {
        return ETHOSU_IS_OFF;
    }
    if (g_queue_get_length(&firmware->inbox) == INBOX_PACKETS) {
        return ETHOSU_TRY_LATER;
    }
    g_queue_push_tail(&firmware->inbox, g_memdup2(packet, sizeof(*packet)));
    if (firmware->step != FIRMWARE_IDLE) {
        return ETHOSU_DONE;
    }
    /* Linux does not wait for this one, and QEMU's timers can be late. */
    if (header->type == NXP_MESSAGE_POWER) {
        receive(s);
    } else {
        await_message(s);
    }
    return ETHOSU_DONE;
}

static enum ethosu_answer deliver_packet(EthosuFirmware *firmware,
                                         struct ethosu_packet *packet)
{
    g_autofree struct ethosu_packet *next = g_queue_pop_head(&firmware->outbox);

    if (!next) {
        return ETHOSU_TRY_LATER;
    }
    *packet = *next;
    return ETHOSU_DONE;
}

enum ethosu_answer ethosu_firmware_serve(EthosuState *s,
                                         struct ethosu_request *request)
{
    switch (request->command) {
    case ETHOSU_FIRMWARE_START:
        return boot(s);
    case ETHOSU_FIRMWARE_STOP:
        halt(s);
        return ETHOSU_DONE;
    case ETHOSU_FIRMWARE_SEND:
        return accept_packet(s, &request->packet);
    case ETHOSU_FIRMWARE_RECEIVE:
        return deliver_packet(&s->firmware, &request->packet);
    case ETHOSU_FIRMWARE_SET_ROUND_TRIP:
        if (request->arg[0] > ETHOSU_MAX_ROUND_TRIP_NS) {
            return ETHOSU_BAD_REQUEST;
        }
        s->firmware.round_trip_ns = request->arg[0];
        return ETHOSU_DONE;
    case ETHOSU_FIRMWARE_SET_TRACE:
        s->firmware.lacks_trace = !request->arg[0];
        return ETHOSU_DONE;
    default:
        return ETHOSU_BAD_REQUEST;
    }
}

void ethosu_firmware_init(EthosuState *s)
{
    s->firmware.timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, take_step, s);
    s->firmware.round_trip_ns = DEFAULT_ROUND_TRIP_NS;
    s->firmware.inference.tasks = g_array_new(false, false, sizeof(EthosuTask));
}
