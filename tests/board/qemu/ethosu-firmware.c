/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Ethos-U: a stand-in for NXP's Cortex-M33 firmware. It lives here so that,
 * like the real one, it takes no time from Linux's CPUs and does not wait for
 * them.
 */
#include "qemu/osdep.h"
#include "hw/irq.h"
#include "ethosu.h"

#define DEFAULT_ROUND_TRIP_NS (300 * SCALE_US)
#define RESET_POLL_NS         (2 * SCALE_US)
#define WATCHDOG_NS           (500 * SCALE_MS)
/* Nothing says that halting the core gates the NPU at that very moment. */
#define STOP_TO_GATE_NS       (10 * SCALE_MS)

/* Parts of the round trip */
#define DELIVERY  0.4
#define PREPARING 0.1
#define REPLY     0.5

/* Region 2 on AXI0; the other regions, and commands, on AXI1 */
#define REGIONCFG 0xaa8a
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
    enter(s, step, RESET_POLL_NS);
}

static bool finish_reset(EthosuState *s, uint32_t q_bits)
{
    if (ethosu_resetting(s)) {
        enter(s, s->firmware.step, RESET_POLL_NS);
        return false;
    }
    ethosu_write(s, A_REGIONCFG, REGIONCFG);
    ethosu_write(s, A_QCONFIG, QCONFIG);
    ethosu_write(s, A_CMD, q_bits);
    s->firmware.npu_awake = !q_bits;
    return true;
}

static void await_request(EthosuState *s)
{
    if (s->firmware.has_request) {
        enter(s, FIRMWARE_RECEIVING, leg_ns(s, DELIVERY));
    } else {
        rest(s, FIRMWARE_IDLE);
    }
}

/* It zeroes every event counter, asked or not, and never disables any. */
static void program_pmu(EthosuState *s)
{
    const struct ethosu_pmu_use *use = &s->firmware.inference.pmu;

    ethosu_write(s, A_PMCR, R_PMCR_ENABLE_MASK);
    for (unsigned n = 0; n < use->event_count; n++) {
        ethosu_write(s, A_PMEVTYPER + 4 * n, use->events[n]);
        ethosu_write(s, A_PMCNTENSET, BIT(n));
    }
    if (use->count_cycles) {
        ethosu_write(s, A_PMCNTENSET, ETHOSU_CYCLE_COUNTER_BIT);
        ethosu_write(s, A_PMCR, R_PMCR_ENABLE_MASK | R_PMCR_CYCLE_RESET_MASK);
    }
    ethosu_write(s, A_PMCR, R_PMCR_ENABLE_MASK | R_PMCR_EVENT_RESET_MASK);
    enter(s, FIRMWARE_STARTING, leg_ns(s, PREPARING));
}

static void read_pmu(EthosuState *s)
{
    struct ethosu_pmu_use *use = &s->firmware.inference.pmu;

    for (unsigned n = 0; n < use->event_count; n++) {
        use->counts[n] = ethosu_read(s, A_PMEVCNTR + 4 * n);
    }
    if (use->count_cycles) {
        use->cycles = deposit64(ethosu_read(s, A_PMCCNTR), 32, 32,
                                ethosu_read(s, A_PMCCNTR_HI));
    }
}

static void start_stream(EthosuState *s)
{
    const struct ethosu_inference *inference = &s->firmware.inference;

    s->firmware.last_qread = 0;
    enter(s, FIRMWARE_WAITING, WATCHDOG_NS);
    ethosu_write(s, A_QBASE, inference->stream_address);
    ethosu_write(s, A_QBASE_HI, inference->stream_address >> 32);
    ethosu_write(s, A_QSIZE, inference->stream_bytes);
    ethosu_write(s, A_CMD, R_CMD_RUN_MASK);
}

static void check_stream(EthosuState *s)
{
    EthosuFirmware *firmware = &s->firmware;
    uint32_t status = ethosu_read(s, A_STATUS);
    uint32_t qread = ethosu_read(s, A_QREAD);

    if (ethosu_running(s) && qread != firmware->last_qread) {
        firmware->last_qread = qread;
        enter(s, FIRMWARE_WAITING, WATCHDOG_NS);
        return;
    }
    firmware->failed = !(status & R_STATUS_IRQ_RAISED_MASK) ||
                       (status & ETHOSU_FAULTS);
    if (firmware->failed) {
        begin_reset(s, FIRMWARE_RECOVERING);
        return;
    }
    ethosu_write(s, A_CMD, R_CMD_CLEAR_IRQ_MASK);
    read_pmu(s);
    enter(s, FIRMWARE_REPLYING, leg_ns(s, REPLY));
}

static void reply(EthosuState *s)
{
    s->firmware.has_request = false;
    qemu_irq_raise(s->firmware.reply_irq);
}

static void take_step(void *opaque)
{
    EthosuState *s = opaque;

    ethosu_catch_up(s);
    switch (s->firmware.step) {
    case FIRMWARE_STOPPING:
        set_clock(s, false);
        rest(s, FIRMWARE_OFFLINE);
        break;
    case FIRMWARE_BOOTING:
        if (finish_reset(s, ETHOSU_Q_BITS)) {
            await_request(s);
        }
        break;
    case FIRMWARE_RECEIVING:
        if (s->firmware.npu_awake) {
            program_pmu(s);
        } else {
            begin_reset(s, FIRMWARE_WAKING);
        }
        break;
    case FIRMWARE_WAKING:
        if (finish_reset(s, 0)) {
            program_pmu(s);
        }
        break;
    case FIRMWARE_STARTING:
        start_stream(s);
        break;
    case FIRMWARE_WAITING:
        check_stream(s);
        break;
    case FIRMWARE_RECOVERING:
        if (finish_reset(s, 0)) {
            enter(s, FIRMWARE_REPLYING, leg_ns(s, REPLY));
        }
        break;
    case FIRMWARE_REPLYING:
        reply(s);
        rest(s, FIRMWARE_IDLE);
        break;
    default:
        break;
    }
}

void ethosu_firmware_interrupt(EthosuState *s)
{
    if (s->firmware.step == FIRMWARE_WAITING) {
        enter(s, FIRMWARE_WAITING, 0);
    }
}

static enum ethosu_answer boot(EthosuState *s)
{
    if (!s->powered) {
        return ETHOSU_IS_OFF;
    }
    set_clock(s, true);
    begin_reset(s, FIRMWARE_BOOTING);
    return ETHOSU_DONE;
}

static void halt(EthosuState *s)
{
    if (s->firmware.has_request) {
        s->firmware.failed = true;
        reply(s);
    }
    enter(s, FIRMWARE_STOPPING, STOP_TO_GATE_NS);
}

static enum ethosu_answer accept_inference(EthosuState *s,
                                           const struct ethosu_inference *asked)
{
    EthosuFirmware *firmware = &s->firmware;

    if (firmware->step < FIRMWARE_BOOTING) {
        return ETHOSU_IS_OFF;
    }
    if (firmware->has_request ||
        asked->pmu.event_count > s->product->counters) {
        return ETHOSU_BAD_REQUEST;
    }
    firmware->inference = *asked;
    firmware->has_request = true;
    if (firmware->step == FIRMWARE_IDLE) {
        await_request(s);
    }
    return ETHOSU_DONE;
}

enum ethosu_answer ethosu_firmware_serve(EthosuState *s,
                                         struct ethosu_request *request)
{
    EthosuFirmware *firmware = &s->firmware;

    switch (request->command) {
    case ETHOSU_FIRMWARE_START:
        return boot(s);
    case ETHOSU_FIRMWARE_STOP:
        halt(s);
        return ETHOSU_DONE;
    case ETHOSU_FIRMWARE_SUSPEND:
        if (firmware->step >= FIRMWARE_BOOTING) {
            set_clock(s, false);
            rest(s, FIRMWARE_SUSPENDED);
        }
        return ETHOSU_DONE;
    case ETHOSU_FIRMWARE_RESUME:
        return firmware->step == FIRMWARE_SUSPENDED ? boot(s) : ETHOSU_DONE;
    case ETHOSU_FIRMWARE_SET_ROUND_TRIP:
        if (request->arg[0] > ETHOSU_MAX_ROUND_TRIP_NS) {
            return ETHOSU_BAD_REQUEST;
        }
        firmware->round_trip_ns = request->arg[0];
        return ETHOSU_DONE;
    case ETHOSU_FIRMWARE_INFER:
        return accept_inference(s, &request->inference);
    case ETHOSU_FIRMWARE_GET_REPLY:
        request->inference = firmware->inference;
        return firmware->failed ? ETHOSU_INFERENCE_FAILED : ETHOSU_DONE;
    default:
        return ETHOSU_BAD_REQUEST;
    }
}

void ethosu_firmware_init(EthosuState *s)
{
    s->firmware.timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, take_step, s);
    s->firmware.round_trip_ns = DEFAULT_ROUND_TRIP_NS;
}
