/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Ethos-U: the PMU. A counter follows the device's own total for its event,
 * so the two cannot disagree.
 */
#include "qemu/osdep.h"
#include "qemu/bitops.h"
#include "ethosu.h"

#define EVENT_COUNTER_BITS 32
#define CYCLE_COUNTER_BITS 48

static uint32_t counter_bits(const EthosuState *s)
{
    return ETHOSU_CYCLE_COUNTER_BIT | MAKE_64BIT_MASK(0, s->product->counters);
}

static bool counts(const EthosuPmu *pmu, uint32_t bit)
{
    return pmu->enabled && (pmu->counting & bit);
}

static void follow(EthosuPmu *pmu, EthosuCounter *counter, uint32_t bit,
                   uint64_t total, unsigned width)
{
    counter->value += total - counter->mark;
    counter->mark = total;
    if (counter->value >> width) {
        counter->value = extract64(counter->value, 0, width);
        pmu->overflowed |= bit;
    }
}

static uint64_t event_total(const EthosuState *s, unsigned n)
{
    return ethosu_event_total(s, s->pmu.types[n], s->pmu.axi_chan);
}

static void update_event_counter(EthosuState *s, unsigned n)
{
    if (counts(&s->pmu, BIT(n))) {
        follow(&s->pmu, &s->pmu.events[n], BIT(n), event_total(s, n),
               EVENT_COUNTER_BITS);
    }
}

static void update_cycle_counter(EthosuState *s)
{
    EthosuPmu *pmu = &s->pmu;

    if (counts(pmu, ETHOSU_CYCLE_COUNTER_BIT) && pmu->gate == GATE_OPEN) {
        follow(pmu, &pmu->cycles, ETHOSU_CYCLE_COUNTER_BIT, ethosu_cycles(s),
               CYCLE_COUNTER_BITS);
    }
}

static void update_counters(EthosuState *s)
{
    for (unsigned n = 0; n < s->product->counters; n++) {
        update_event_counter(s, n);
    }
    update_cycle_counter(s);
}

static bool gate_event_fires(const EthosuState *s, unsigned code)
{
    return code == EVENT_CYCLE ||
           code == (ethosu_running(s) ? EVENT_NPU_ACTIVE : EVENT_NPU_IDLE);
}

/*
 * Whether a stopped cycle counter starts again for a second job is unknown.
 * Here it does not, until it is reset or PMCCNTR_CFG is written.
 */
static void move_cycle_gate(EthosuState *s)
{
    EthosuPmu *pmu = &s->pmu;
    unsigned start = FIELD_EX32(pmu->cycle_config, PMCCNTR_CFG, START);
    unsigned stop = FIELD_EX32(pmu->cycle_config, PMCCNTR_CFG, STOP);

    pmu->cycles.mark = ethosu_cycles(s);
    if (!counts(pmu, ETHOSU_CYCLE_COUNTER_BIT)) {
        return;
    }
    if (pmu->gate == GATE_WAITING &&
        (start == EVENT_NONE || gate_event_fires(s, start))) {
        pmu->gate = GATE_OPEN;
    }
    if (pmu->gate == GATE_OPEN && gate_event_fires(s, stop)) {
        pmu->gate = GATE_CLOSED;
    }
}

void ethosu_pmu_job_changed(EthosuState *s)
{
    update_cycle_counter(s);
    move_cycle_gate(s);
}

/* The counter that an offset names in an array of registers, or -1 */
static int counter_at(const EthosuState *s, hwaddr offset, hwaddr array)
{
    hwaddr n = (offset - array) / 4;

    return n < s->product->counters ? n : -1;
}

bool ethosu_pmu_has_register(const EthosuState *s, hwaddr offset)
{
    switch (offset) {
    case A_PMCR ... A_PMINTCLR:
    case A_PMCCNTR ... A_PMCAXI_CHAN:
        return true;
    case A_PMCLUT:
        return ethosu_is_u85(s);
    default:
        return counter_at(s, offset, A_PMEVCNTR) >= 0 ||
               counter_at(s, offset, A_PMEVTYPER) >= 0;
    }
}

uint32_t ethosu_pmu_read(EthosuState *s, hwaddr offset)
{
    EthosuPmu *pmu = &s->pmu;
    int n;

    switch (offset) {
    case A_PMCR:
        return FIELD_DP32(pmu->enabled, PMCR, COUNTERS, s->product->counters);
    case A_PMCNTENSET:
        return pmu->counting;
    case A_PMOVSSET:
        update_counters(s);
        return pmu->overflowed;
    case A_PMINTSET:
        return pmu->interrupts;
    case A_PMCCNTR:
    case A_PMCCNTR_HI:
        /* No latch ties the halves together. */
        update_cycle_counter(s);
        return extract64(pmu->cycles.value, offset == A_PMCCNTR ? 0 : 32, 32);
    case A_PMCCNTR_CFG:
        return pmu->cycle_config;
    case A_PMCAXI_CHAN:
        return pmu->axi_chan;
    case A_PMCLUT:
        return pmu->lut;
    }

    n = counter_at(s, offset, A_PMEVCNTR);
    if (n >= 0) {
        update_event_counter(s, n);
        return pmu->events[n].value;
    }
    return pmu->types[counter_at(s, offset, A_PMEVTYPER)];
}

static void write_control(EthosuState *s, uint32_t value)
{
    EthosuPmu *pmu = &s->pmu;

    pmu->enabled = value & R_PMCR_ENABLE_MASK;
    if (value & R_PMCR_EVENT_RESET_MASK) {
        memset(pmu->events, 0, sizeof(pmu->events));
    }
    if (value & R_PMCR_CYCLE_RESET_MASK) {
        pmu->cycles.value = 0;
        pmu->gate = GATE_WAITING;
    }
    if (value & R_PMCR_MASK_ENABLE_MASK) {
        ethosu_breach(s, RULE_NOT_MODELLED, "PMCR.mask_en");
    }
}

static void write_cycle_counter(EthosuState *s, bool high, uint32_t value)
{
    EthosuCounter *cycles = &s->pmu.cycles;

    if (counts(&s->pmu, ETHOSU_CYCLE_COUNTER_BIT)) {
        ethosu_breach(s, RULE_CYCLE_WRITE,
                      "PMCCNTR written while the cycle counter is enabled");
    }
    cycles->value = high ? deposit64(cycles->value, 32,
                                     CYCLE_COUNTER_BITS - 32, value)
                         : deposit64(cycles->value, 0, 32, value);
}

static bool can_gate_cycles(unsigned code)
{
    return code == EVENT_NONE || code == EVENT_CYCLE ||
           code == EVENT_NPU_IDLE || code == EVENT_NPU_ACTIVE;
}

static void write_cycle_config(EthosuState *s, uint32_t value)
{
    if (!can_gate_cycles(FIELD_EX32(value, PMCCNTR_CFG, START)) ||
        !can_gate_cycles(FIELD_EX32(value, PMCCNTR_CFG, STOP))) {
        ethosu_breach(s, RULE_NOT_MODELLED, "PMCCNTR_CFG = 0x%08x", value);
    }
    s->pmu.cycle_config = value & (ethosu_is_u85(s) ? 0xf3fff3ff : 0x03ff03ff);
    s->pmu.gate = GATE_WAITING;
}

static void write_counter_register(EthosuState *s, hwaddr offset,
                                   uint32_t value)
{
    uint32_t type_bits = R_PMEVTYPER_EVENT_MASK;
    int n = counter_at(s, offset, A_PMEVCNTR);

    if (n >= 0) {
        s->pmu.events[n].value = value;
        return;
    }
    if (ethosu_is_u85(s)) {
        type_bits |= R_PMEVTYPER_PORT_MASK_MASK;
    }
    s->pmu.types[counter_at(s, offset, A_PMEVTYPER)] = value & type_bits;
}

static void write_register(EthosuState *s, hwaddr offset, uint32_t value)
{
    EthosuPmu *pmu = &s->pmu;
    uint32_t bits = value & counter_bits(s);

    switch (offset) {
    case A_PMCR:
        write_control(s, value);
        break;
    case A_PMCNTENSET:
        pmu->counting |= bits;
        break;
    case A_PMCNTENCLR:
        pmu->counting &= ~bits;
        break;
    case A_PMOVSSET:
        pmu->overflowed |= bits;
        break;
    case A_PMOVSCLR:
        pmu->overflowed &= ~bits;
        break;
    case A_PMINTSET:
        pmu->interrupts |= bits;
        break;
    case A_PMINTCLR:
        pmu->interrupts &= ~bits;
        break;
    case A_PMCCNTR:
    case A_PMCCNTR_HI:
        write_cycle_counter(s, offset == A_PMCCNTR_HI, value);
        break;
    case A_PMCCNTR_CFG:
        write_cycle_config(s, value);
        break;
    case A_PMCAXI_CHAN:
        pmu->axi_chan = value & (ethosu_is_u85(s) ? 0x50f : 0x70f);
        break;
    case A_PMCLUT:
        if (value & R_PMCLUT_ENABLE_MASK) {
            ethosu_breach(s, RULE_NOT_MODELLED, "PMCLUT enabled");
        }
        pmu->lut = value & 0xffff0001;
        break;
    default:
        write_counter_register(s, offset, value);
    }
}

void ethosu_pmu_write(EthosuState *s, hwaddr offset, uint32_t value)
{
    if (offset == A_PMINTSET && (value & counter_bits(s))) {
        ethosu_breach(s, RULE_OVERFLOW_IRQ, "PMINTSET = 0x%08x; an overflow "
                      "would raise the owner's interrupt", value);
    }
    /* Not a rule: the mainline owner does this after a reset, harmlessly. */
    if (!s->pmu.enabled && offset != A_PMCR) {
        s->history.dropped_writes++;
        return;
    }

    update_counters(s);
    write_register(s, offset, value);
    for (unsigned n = 0; n < s->product->counters; n++) {
        s->pmu.events[n].mark = event_total(s, n);
    }
    move_cycle_gate(s);
}
