/* SPDX-License-Identifier: GPL-2.0-only */
/* Ethos-U: accesses that may hang or upset real hardware, and their report */
#include "qemu/osdep.h"
#include "ethosu.h"

/* A sampler can break one rule 100,000 times a second. */
#define LOGGED_BREACHES_PER_RULE 10

static const char *const rule_names[RULE_COUNT] = {
    [RULE_POWER_OFF] = "power-off",
    [RULE_CLOCK_OFF] = "clock-off",
    [RULE_RESET_HELD] = "reset-held",
    [RULE_FIRMWARE_OFFLINE] = "firmware-offline",
    [RULE_ACCESS_SIZE] = "access-size",
    [RULE_NO_REGISTER] = "no-register",
    [RULE_UNDOCUMENTED] = "undocumented",
    [RULE_READ_ONLY] = "read-only",
    [RULE_CLEAR_READ] = "clear-read",
    [RULE_QSIZE_RUNNING] = "qsize-running",
    [RULE_BASE_RUNNING] = "base-running",
    [RULE_RESTART] = "restart",
    [RULE_OVERFLOW_IRQ] = "overflow-irq",
    [RULE_CYCLE_WRITE] = "cycle-write",
    [RULE_NOT_MODELLED] = "not-modelled",
    [RULE_CANCEL] = "cancel",
    [RULE_FAILED_OP] = "failed-op",
    [RULE_TRACE_OVERRUN] = "trace-overrun",
    [RULE_MESSAGE_LENGTH] = "message-length",
    [RULE_BAD_REQUEST] = "bad-request",
    [RULE_DIRTY_OUTPUT] = "dirty-output",
    [RULE_NO_CHANNEL] = "no-channel",
};

static const char *const access_faults[RULE_COUNT] = {
    [RULE_POWER_OFF] = "while the power domain is off",
    [RULE_CLOCK_OFF] = "while the clock is off",
    [RULE_RESET_HELD] = "while a reset line is held",
    [RULE_FIRMWARE_OFFLINE] = "while the firmware is not running",
    [RULE_ACCESS_SIZE] = "that is not one aligned 32-bit word",
    [RULE_NO_REGISTER] = "where this product has no register",
    [RULE_UNDOCUMENTED] = "which is an undocumented debug register",
    [RULE_READ_ONLY] = "which is read-only",
    [RULE_CLEAR_READ] = "a CLR register, whose value is unknown",
    [RULE_QSIZE_RUNNING] = "QSIZE, while a job runs",
    [RULE_BASE_RUNNING] = "QBASE or BASEP, while a job runs",
};

void ethosu_breach(EthosuState *s, EthosuRule rule, const char *format, ...)
{
    g_autofree char *what = NULL;
    va_list args;

    if (s->trial) {
        g_strlcpy(s->trial->broken_rule, rule_names[rule], ETHOSU_NAME_SIZE);
        if (!s->trial->log) {
            return;
        }
    }
    if (s->excusing) {
        s->excused_rule = rule_names[rule];
        return;
    }
    if (++s->breaches[rule] > LOGGED_BREACHES_PER_RULE) {
        return;
    }
    va_start(args, format);
    what = g_strdup_vprintf(format, args);
    va_end(args);
    fprintf(s->rule_log, "ethosu%u: broken rule %s: %s (at %.6f s)\n",
            s->index, rule_names[rule], what,
            qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) / 1e9);
    fflush(s->rule_log);
}

enum ethosu_answer ethosu_report_breach(EthosuState *s,
                                        struct ethosu_breach *breach)
{
    breach->rule[sizeof(breach->rule) - 1] = '\0';
    breach->what[sizeof(breach->what) - 1] = '\0';
    for (int rule = 0; rule < RULE_COUNT; rule++) {
        if (!strcmp(breach->rule, rule_names[rule])) {
            ethosu_breach(s, rule, "%s", breach->what);
            return ETHOSU_DONE;
        }
    }
    return ETHOSU_UNKNOWN_NAME;
}

#define NO_RULE RULE_COUNT

static EthosuRule check_reachable(const EthosuState *s)
{
    if (s->owner == OWNER_FIRMWARE && s->firmware.step == FIRMWARE_OFFLINE) {
        return RULE_FIRMWARE_OFFLINE;
    }
    if (!s->powered) {
        return RULE_POWER_OFF;
    }
    if (!ethosu_clocked(s)) {
        return RULE_CLOCK_OFF;
    }
    return s->reset_held ? RULE_RESET_HELD : NO_RULE;
}

static EthosuRule check_pmu_register(hwaddr offset, bool write)
{
    bool clears = offset == A_PMCNTENCLR || offset == A_PMOVSCLR ||
                  offset == A_PMINTCLR;

    return clears && !write ? RULE_CLEAR_READ : NO_RULE;
}

static EthosuRule check_register(const EthosuState *s, hwaddr offset,
                                 bool write)
{
    hwaddr in_pmu = offset - s->product->pmu_base;

    if (ethosu_pmu_has_register(s, in_pmu)) {
        return check_pmu_register(in_pmu, write);
    }
    if (in_pmu >= A_UNIT_STATUS && in_pmu <= A_UNIT_STATUS_LAST) {
        return RULE_UNDOCUMENTED;
    }

    switch (offset) {
    case A_ID:
    case A_STATUS:
    case A_QREAD:
    case A_PROT:
    case A_CONFIG:
        return write ? RULE_READ_ONLY : NO_RULE;
    case A_CMD:
    case A_RESET:
    case A_QCONFIG:
    case A_REGIONCFG:
    case A_MEM_ATTR ... A_AXI_SRAM - 4:
        return NO_RULE;
    case A_AXI_SRAM:
    case A_AXI_EXT:
        /* The mainline owner writes these before it knows the product. */
        return ethosu_is_u85(s) || write ? NO_RULE : RULE_NO_REGISTER;
    case A_QSIZE:
        return ethosu_running(s) ? RULE_QSIZE_RUNNING : NO_RULE;
    case A_QBASE:
    case A_QBASE_HI:
    case A_BASEP ... A_BASEP_END - 4:
        return ethosu_running(s) ? RULE_BASE_RUNNING : NO_RULE;
    case 0x140 ... 0x150: /* debug control */
    case 0x27c: /* CURRENT_QREAD */
    case 0x2b8: /* CURRENT_OP */
    case 0x2bc: /* CURRENT_CMD */
        return RULE_UNDOCUMENTED;
    default:
        return RULE_NO_REGISTER;
    }
}

/* Returns whether an access from Linux may go ahead, and reports it if not. */
bool ethosu_check_access(EthosuState *s, hwaddr offset, unsigned size,
                         bool write)
{
    EthosuRule rule = check_reachable(s);

    if (rule == NO_RULE) {
        rule = size != 4 || offset % 4 ? RULE_ACCESS_SIZE
                                       : check_register(s, offset, write);
    }
    if (rule != NO_RULE) {
        ethosu_breach(s, rule, "%s 0x%03" HWADDR_PRIx ", %s",
                      write ? "write to" : "read of", offset,
                      access_faults[rule]);
    }
    return rule == NO_RULE;
}
