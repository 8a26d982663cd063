/* SPDX-License-Identifier: GPL-2.0-only */
/* Ethos-U: the passing of time, power and reset, and the life of a job */
#include "qemu/osdep.h"
#include "hw/irq.h"
#include "qemu/host-utils.h"
#include "ethosu.h"

#define RESET_CYCLES       512
#define POWER_DROP_CYCLES  1000
#define NEVER              UINT64_MAX

static bool time_passes(const EthosuState *s)
{
    return s->powered && !s->reset_held && ethosu_clocked(s);
}

static void update_irq(EthosuState *s)
{
    bool raised = s->regs[R_STATUS] & R_STATUS_IRQ_RAISED_MASK;

    if (s->owner != OWNER_FIRMWARE) {
        qemu_set_irq(s->irq, raised);
    } else if (raised) {
        ethosu_firmware_interrupt(s);
    }
}

static void arm_job_timer(EthosuState *s)
{
    uint64_t cycles;

    if (!ethosu_running(s) || !time_passes(s) || s->job.fate == FATE_HANG) {
        timer_del(s->job_timer);
        return;
    }
    cycles = s->now - s->epoch_cycles + s->job.limit - s->job.position;
    timer_mod(s->job_timer, s->epoch_ns +
              muldiv64_round_up(cycles, NANOSECONDS_PER_SECOND, s->clock_hz));
}

/* With power_q_enable set, an idle NPU soon loses what its PMU holds. */
void ethosu_let_power_drop(EthosuState *s)
{
    if (!(s->q_bits & R_CMD_POWER_Q_MASK) || ethosu_running(s)) {
        s->power_drops = NEVER;
    } else if (s->power_drops == NEVER) {
        s->power_drops = s->now + POWER_DROP_CYCLES;
    }
}

static void credit_span(EthosuState *s, const EthosuSpan *span)
{
    uint64_t position = s->job.position;
    bool ended = position >= span->end;
    uint64_t fraction = 0, unused;

    if (!span->share_count || (!ended && position <= span->start)) {
        return;
    }
    if (!ended) {
        uint64_t elapsed = position - span->start;

        divu128(&fraction, &elapsed, span->end - span->start);
    }
    for (unsigned i = 0; i < span->share_count; i++) {
        const EthosuShare *share = &s->job.plan->shares[span->first_share + i];
        uint64_t *credited = &g_array_index(s->job.credited, uint64_t,
                                            span->first_share + i);
        uint64_t due = share->amount;

        if (!ended) {
            mulu64(&unused, &due, share->amount, fraction);
        }
        s->tallies[share->tally] += due - *credited;
        *credited = due;
    }
}

static void credit_operations_in_flight(EthosuState *s)
{
    EthosuJob *job = &s->job;

    for (unsigned i = job->oldest; i < job->plan->operation_count; i++) {
        const EthosuOperation *op = ethosu_operation(job, i);

        if (op->issued > job->position) {
            break;
        }
        for (int phase = 0; phase < PHASE_COUNT; phase++) {
            credit_span(s, &op->spans[phase]);
        }
    }
}

/*
 * Everything before QREAD has finished. On U85 it rests just past the last
 * finished kernel. For the others that is unknown, so here it rests on the
 * unfinished operation's word, and a reader has to cope with both.
 */
static void update_qread(EthosuState *s)
{
    const EthosuOperation *oldest = ethosu_operation(&s->job, s->job.oldest);

    if (!ethosu_is_u85(s) && oldest->issued <= s->job.position) {
        s->regs[R_QREAD] = oldest->offset;
    }
}

static void retire_oldest(EthosuState *s)
{
    const EthosuOperation *op = ethosu_operation(&s->job, s->job.oldest);

    ethosu_ledger_charge(s, true);
    if (!ethosu_is_u85(s) || op->opcode != OP_DMA_START) {
        s->regs[R_QREAD] = op->offset + 4;
    }
    s->job.oldest++;
}

static void end_job(EthosuState *s, uint32_t status)
{
    s->regs[R_STATUS] = (s->regs[R_STATUS] & ~R_STATUS_RUNNING_MASK) | status;
    ethosu_pmu_job_changed(s);
    ethosu_let_power_drop(s);
    update_irq(s);
}

static void finish_job(EthosuState *s)
{
    uint32_t status = s->job.end_status;

    if ((status & R_STATUS_IRQ_RAISED_MASK) && !(status & ETHOSU_FAULTS)) {
        s->history.jobs++;
    }
    s->regs[R_QREAD] = s->job.end_offset;
    end_job(s, status);
}

static void fail_output_write(EthosuState *s)
{
    uint32_t status = R_STATUS_IRQ_RAISED_MASK | R_STATUS_BUS_FAULT_MASK;

    ethosu_ledger_charge(s, false);
    end_job(s, FIELD_DP32(status, STATUS, FAULT_CHANNEL, CHANNEL_OFM));
}

/* Runs until the given cycle or the next completion, whichever is first. */
static void run_job(EthosuState *s, uint64_t until)
{
    EthosuJob *job = &s->job;
    uint64_t retired = ethosu_operation(job, job->oldest)->retired;
    uint64_t cycles = until - s->now;

    if (job->position < job->limit) {
        cycles = MIN(cycles, MIN(retired, job->limit) - job->position);
        job->position += cycles;
        credit_operations_in_flight(s);
    }
    s->now += cycles;
    s->tallies[T_ACTIVE] += cycles;

    while (ethosu_operation(job, job->oldest)->retired <= job->position) {
        retire_oldest(s);
        if (job->oldest == job->plan->operation_count) {
            finish_job(s);
            return;
        }
    }
    update_qread(s);
    if (job->fate == FATE_BUS_ERROR && job->position == job->limit) {
        fail_output_write(s);
    }
}

static void stay_idle(EthosuState *s, uint64_t until)
{
    if (!(s->q_bits & R_CMD_CLOCK_Q_MASK)) {
        s->tallies[T_IDLE] += until - s->now;
    }
    s->now = until;
    if (s->now >= s->power_drops) {
        s->pmu = (EthosuPmu) {};
        s->power_drops = NEVER;
    }
}

static void catch_up_to(EthosuState *s, int64_t ns)
{
    const EthosuTrace *trace = &s->firmware.trace;
    uint64_t until;

    if (!time_passes(s)) {
        return;
    }
    until = s->epoch_cycles +
            muldiv64(ns - s->epoch_ns, s->clock_hz, NANOSECONDS_PER_SECOND);
    while (s->now < until) {
        bool tracing = trace->phase != TRACE_OFF;
        uint64_t stop = tracing ? MIN(until, trace->due) : until;

        if (ethosu_running(s)) {
            run_job(s, stop);
        } else {
            stay_idle(s, stop);
        }
        if (tracing && s->now == trace->due) {
            ethosu_trace_step(s);
        }
    }
}

void ethosu_catch_up(EthosuState *s)
{
    catch_up_to(s, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL));
}

static void job_timer_fired(void *opaque)
{
    ethosu_catch_up(opaque);
    arm_job_timer(opaque);
}

static void start_job(EthosuState *s)
{
    EthosuJob *job = &s->job;

    if (ethosu_running(s) ||
        (s->regs[R_STATUS] & R_STATUS_END_REACHED_MASK)) {
        ethosu_breach(s, RULE_RESTART, "CMD bit 0 written with no new stream");
        return;
    }
    if (s->regs[R_STATUS] & ETHOSU_FAULTS) {
        s->regs[R_STATUS] |= R_STATUS_IRQ_RAISED_MASK;
        return;
    }

    ethosu_plan_job(s);
    job->position = 0;
    job->oldest = 0;
    job->limit = ethosu_plan_stop(job->plan)->retired;
    job->fate = s->next_fate;
    s->next_fate = FATE_FINISH;
    if (job->fate != FATE_FINISH) {
        job->limit /= 2;
    }

    s->history.jobs_started++;
    s->regs[R_QREAD] = 0;
    s->regs[R_STATUS] |= R_STATUS_RUNNING_MASK;
    ethosu_pmu_job_changed(s);
    arm_job_timer(s);
}

void ethosu_command(EthosuState *s, uint32_t cmd)
{
    s->regs[R_CMD] = cmd;
    s->q_bits = cmd & ETHOSU_Q_BITS;
    s->regs[R_STATUS] &= ~(cmd & R_STATUS_IRQ_HISTORY_MASK);
    if (cmd & R_CMD_CLEAR_IRQ_MASK) {
        s->regs[R_STATUS] &= ~R_STATUS_IRQ_RAISED_MASK;
    }
    if (cmd & R_CMD_STOP_REQUEST_MASK) {
        ethosu_breach(s, RULE_NOT_MODELLED, "CMD.stop_request");
    }
    if (cmd & R_CMD_RUN_MASK) {
        start_job(s);
    }
    ethosu_let_power_drop(s);
    update_irq(s);
}

static void wipe(EthosuState *s)
{
    if (ethosu_running(s)) {
        ethosu_ledger_charge(s, false);
    }
    memset(s->regs, 0, sizeof(s->regs));
    s->regs[R_ID] = s->product->id;
    s->regs[R_CONFIG] = s->variant->config;
    s->regs[R_CMD] = ETHOSU_Q_BITS;
    s->pmu = (EthosuPmu) {};
    s->q_bits = 0;
    s->power_drops = NEVER;
    s->reset_ends = 0;
    timer_del(s->job_timer);
}

void ethosu_soft_reset(EthosuState *s, uint32_t level)
{
    wipe(s);
    update_irq(s);
    s->regs[R_RESET] = s->regs[R_PROT] = level & R_RESET_LEVEL_MASK;
    s->reset_ends = s->now + RESET_CYCLES;
    s->history.resets++;
}

static void begin_epoch(EthosuState *s)
{
    int64_t ns = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);

    catch_up_to(s, ns);
    s->epoch_ns = ns;
    s->epoch_cycles = s->now;
}

void ethosu_set_power(EthosuState *s, bool on)
{
    begin_epoch(s);
    if (s->powered && !on) {
        wipe(s);
        update_irq(s);
        s->history.power_offs++;
    }
    s->powered = on;
}

void ethosu_hold_reset(EthosuState *s, bool held)
{
    begin_epoch(s);
    if (held) {
        wipe(s);
        update_irq(s);
    }
    s->reset_held = held;
}

void ethosu_set_clocks(EthosuState *s, bool core, bool apb, uint32_t hz)
{
    begin_epoch(s);
    s->core_clock = core;
    s->apb_clock = apb;
    s->clock_hz = hz;
    arm_job_timer(s);
}

void ethosu_core_init(EthosuState *s)
{
    s->job_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, job_timer_fired, s);
    s->slowdown[0] = s->slowdown[1] = 1;
    /* The direct owner's node names no clocks, so nobody could start them. */
    s->core_clock = s->apb_clock = s->owner == OWNER_DIRECT;
    wipe(s);
}
