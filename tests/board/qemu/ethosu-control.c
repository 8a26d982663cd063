/* SPDX-License-Identifier: GPL-2.0-only */
/* Ethos-U: the control window, which serves the truth and injects faults */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "hw/irq.h"
#include "ethosu.h"

/* Requests are shared with the guest as they lie in memory. */
QEMU_BUILD_BUG_ON(HOST_BIG_ENDIAN);

static bool get_state(const EthosuState *s, struct ethosu_named_value *query)
{
    const struct ethosu_named_value states[] = {
        { "reads", s->history.reads },
        { "stale_reads", s->history.stale_reads },
        { "writes", s->history.writes },
        { "dropped_writes", s->history.dropped_writes },
        { "jobs_started", s->history.jobs_started },
        { "jobs", s->history.jobs },
        { "resets", s->history.resets },
        { "power_offs", s->history.power_offs },
        { "running", ethosu_running(s) },
        { "clock_on", ethosu_clocked(s) },
        { "power_on", s->powered },
        { "firmware_on", s->firmware.step > FIRMWARE_STOPPING },
        { "firmware_boots", s->firmware.boots },
        { "firmware_stuck", ethosu_firmware_stuck(s) },
        { "old_nxp_abi", s->firmware.old_abi },
        { "dram_latency", s->system.memories[MEMORY_FAR].latency[0] },
        { "base", s->base },
        { "sram_bytes", s->sram_bytes },
        { "clock_hz", s->clock_hz },
        { "config", s->variant->config },
        { "counters", s->product->counters },
        { "owner", s->owner },
    };

    for (int i = 0; i < ARRAY_SIZE(states); i++) {
        if (!g_ascii_strcasecmp(states[i].name, query->name)) {
            query->value = states[i].value;
            return true;
        }
    }
    return false;
}

static enum ethosu_answer look_up_names(const EthosuState *s,
                                        struct ethosu_request *request)
{
    bool totals = request->command == ETHOSU_GET_TOTALS;
    uint32_t port_mask = ethosu_is_u85(s) ? request->arg[1] : 0;

    if (request->count > ETHOSU_REQUEST_NAMES) {
        return ETHOSU_BAD_REQUEST;
    }
    for (unsigned i = 0; i < request->count; i++) {
        struct ethosu_named_value *query = &request->names[i];
        int code;

        query->name[ETHOSU_NAME_SIZE - 1] = '\0';
        if (totals && get_state(s, query)) {
            continue;
        }
        code = ethosu_event_code(s, query->name);
        if (code < 0) {
            request->count = i;
            return ETHOSU_UNKNOWN_NAME;
        }
        if (totals) {
            query->value = ethosu_event_total(
                s, FIELD_DP32(code, PMEVTYPER, PORT_MASK, port_mask),
                request->arg[0]);
        } else if (request->command == ETHOSU_GET_ORDINALS) {
            query->value = ethosu_event_ordinal(s, code);
        } else {
            query->value = code;
        }
    }
    return ETHOSU_DONE;
}

static bool reachable(const EthosuState *s)
{
    return s->powered && !s->reset_held && ethosu_clocked(s);
}

/* As an owner would reset it: the level and the memory set-up come back. */
static void reset_behind_the_owner(EthosuState *s)
{
    uint32_t before[ARRAY_SIZE(s->regs)];

    memcpy(before, s->regs, sizeof(before));
    ethosu_soft_reset(s, before[R_PROT]);
    s->regs[R_QCONFIG] = before[R_QCONFIG];
    memcpy(&s->regs[R_REGIONCFG], &before[R_REGIONCFG],
           A_BASEP - A_REGIONCFG);
}

static void write_pmu(EthosuState *s, hwaddr offset, uint32_t value)
{
    ethosu_write(s, s->product->pmu_base + offset, value);
}

static enum ethosu_answer steal(EthosuState *s, struct ethosu_request *request)
{
    static const uint32_t usual_events[ETHOSU_MAX_COUNTERS] = {
        0x050, 0x040, 0x087, 0x033, 0x051, 0x180, 0x080, 0x045,
    };
    enum ethosu_answer answer = look_up_names(s, request);
    unsigned count = request->count ?: s->product->counters;

    if (answer != ETHOSU_DONE) {
        return answer;
    }
    if (count > s->product->counters) {
        return ETHOSU_BAD_REQUEST;
    }
    if (!reachable(s) || ethosu_resetting(s)) {
        return ETHOSU_IS_OFF;
    }

    s->stolen_counters = ETHOSU_CYCLE_COUNTER_BIT | MAKE_64BIT_MASK(0, count);
    write_pmu(s, A_PMCR, R_PMCR_ENABLE_MASK);
    write_pmu(s, A_PMCCNTR_CFG, EVENT_CYCLE);
    for (unsigned n = 0; n < count; n++) {
        write_pmu(s, A_PMEVTYPER + 4 * n,
                  request->count ? request->names[n].value : usual_events[n]);
    }
    write_pmu(s, A_PMCNTENSET, s->stolen_counters);
    write_pmu(s, A_PMCR, R_PMCR_ENABLE_MASK | R_PMCR_EVENT_RESET_MASK |
                         R_PMCR_CYCLE_RESET_MASK);
    return ETHOSU_DONE;
}

static void release(EthosuState *s)
{
    if (reachable(s)) {
        write_pmu(s, A_PMCNTENCLR, s->stolen_counters);
        write_pmu(s, A_PMCR, 0);
    }
    s->stolen_counters = 0;
}

static enum ethosu_answer slow_port(EthosuState *s, unsigned side,
                                    unsigned factor)
{
    if (side >= ETHOSU_SIDES || !factor || factor > ETHOSU_MAX_SLOWDOWN) {
        return ETHOSU_BAD_REQUEST;
    }
    s->slowdown[side] = factor;
    return ETHOSU_DONE;
}

static enum ethosu_answer serve(EthosuState *s, struct ethosu_request *request)
{
    switch (request->command) {
    case ETHOSU_GET_TOTALS:
    case ETHOSU_GET_CODES:
    case ETHOSU_GET_ORDINALS:
        return look_up_names(s, request);
    case ETHOSU_GET_CODE_AT:
        request->arg[1] = MAX(ethosu_event_at(s, request->arg[0]), 0);
        break;
    case ETHOSU_GET_OPERATIONS:
        return ethosu_ledger_list(s, request);
    case ETHOSU_FORGET_OPERATIONS:
        ethosu_ledger_forget(s);
        break;
    case ETHOSU_ACCESS_REGISTER:
        ethosu_try_access(s, &request->access);
        break;
    case ETHOSU_REPORT_BREACH:
        return ethosu_report_breach(s, &request->breach);
    case ETHOSU_EXCUSE_BREACHES:
        g_strlcpy(request->breach.rule, s->excused_rule ?: "",
                  sizeof(request->breach.rule));
        s->excusing = request->arg[0];
        s->excused_rule = NULL;
        break;
    case ETHOSU_FAULT_RESET:
        if (reachable(s)) {
            reset_behind_the_owner(s);
        }
        break;
    case ETHOSU_FAULT_STEAL:
        return steal(s, request);
    case ETHOSU_FAULT_RELEASE:
        release(s);
        break;
    case ETHOSU_FAULT_HANG:
        s->next_fate = FATE_HANG;
        break;
    case ETHOSU_FAULT_BUS_ERROR:
        s->next_fate = FATE_BUS_ERROR;
        break;
    case ETHOSU_FAULT_SLOW_PORT:
        return slow_port(s, request->arg[0], request->arg[1]);
    case ETHOSU_FAULT_DRAM_LATENCY:
        if (request->arg[0] > ETHOSU_MAX_LATENCY) {
            return ETHOSU_BAD_REQUEST;
        }
        s->system.memories[MEMORY_FAR].latency[0] = request->arg[0];
        break;
    case ETHOSU_FAULT_STALE_READS:
        s->reads_per_stale_read = request->arg[0];
        break;
    default:
        return s->owner == OWNER_FIRMWARE ? ethosu_firmware_serve(s, request)
                                          : ETHOSU_BAD_REQUEST;
    }
    return ETHOSU_DONE;
}

static void answer_request(EthosuState *s, hwaddr address)
{
    MemTxAttrs memory_only = { .memory = true };
    struct ethosu_request request;

    if (address_space_read(&address_space_memory, address, memory_only,
                           &request, sizeof(request)) == MEMTX_OK) {
        ethosu_catch_up(s);
        request.answer = serve(s, &request);
        address_space_write(&address_space_memory, address, memory_only,
                            &request, sizeof(request));
    }
}

static uint64_t control_read(void *opaque, hwaddr offset, unsigned size)
{
    EthosuState *s = opaque;

    switch (offset) {
    case ETHOSU_CONTROL_CLOCK_HZ:
        return s->clock_hz;
    case ETHOSU_CONTROL_INDEX:
        return s->index;
    case ETHOSU_CONTROL_OLD_NXP_ABI:
        return s->firmware.old_abi;
    default:
        return 0;
    }
}

static void control_write(void *opaque, hwaddr offset, uint64_t value,
                          unsigned size)
{
    EthosuState *s = opaque;

    switch (offset) {
    case ETHOSU_CONTROL_POWER:
        ethosu_set_power(s, value);
        break;
    case ETHOSU_CONTROL_CORE_CLOCK:
        ethosu_set_clocks(s, value, s->apb_clock, s->clock_hz);
        break;
    case ETHOSU_CONTROL_APB_CLOCK:
        ethosu_set_clocks(s, s->core_clock, value, s->clock_hz);
        break;
    case ETHOSU_CONTROL_CLOCK_HZ:
        ethosu_set_clocks(s, s->core_clock, s->apb_clock,
                          CLAMP(value, ETHOSU_CLOCK_MIN_HZ,
                                ETHOSU_CLOCK_MAX_HZ));
        break;
    case ETHOSU_CONTROL_REQUEST:
        answer_request(s, value);
        break;
    case ETHOSU_CONTROL_HOLD_RESET:
        ethosu_hold_reset(s, value);
        break;
    case ETHOSU_CONTROL_PACKET_ACK:
        qemu_irq_lower(s->firmware.outbox_irq);
        break;
    }
}

const MemoryRegionOps ethosu_control_ops = {
    .read = control_read,
    .write = control_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 8, .max_access_size = 8 },
    .impl = { .min_access_size = 8, .max_access_size = 8 },
};
