/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Arm Ethos-U55, U65 and U85 NPUs, as far as their counters can tell.
 * See Documentation/device-model.rst.
 *
 * Nothing ticks. Whatever looks at or changes the device first calls
 * ethosu_catch_up(), which brings it up to the virtual clock.
 */
#ifndef ETHOSU_H
#define ETHOSU_H

#include "exec/memory.h"
#include "hw/qdev-core.h"
#include "qemu/timer.h"
#include "qom/object.h"
#include "ethosu-control.h"
#include "ethosu-firmware.h"
#include "ethosu-regs.h"
#include "timing.h"

#define TYPE_ETHOSU "ethosu"
OBJECT_DECLARE_SIMPLE_TYPE(EthosuState, ETHOSU)

typedef enum EthosuRule {
    RULE_POWER_OFF,
    RULE_CLOCK_OFF,
    RULE_RESET_HELD,
    RULE_FIRMWARE_OFFLINE,
    RULE_ACCESS_SIZE,
    RULE_NO_REGISTER,
    RULE_UNDOCUMENTED,
    RULE_READ_ONLY,
    RULE_CLEAR_READ,
    RULE_QSIZE_RUNNING,
    RULE_BASE_RUNNING,
    RULE_RESTART,
    RULE_OVERFLOW_IRQ,
    RULE_CYCLE_WRITE,
    RULE_NOT_MODELLED,
    RULE_CANCEL,
    RULE_FAILED_OP,
    RULE_TRACE_OVERRUN,
    RULE_MESSAGE_LENGTH,
    RULE_BAD_REQUEST,
    RULE_DIRTY_OUTPUT,
    RULE_NO_CHANNEL,
    RULE_COUNT,
} EthosuRule;

typedef struct EthosuCounter {
    uint64_t value;
    /* The event's total when value was last brought up to date */
    uint64_t mark;
} EthosuCounter;

typedef enum EthosuCycleGate {
    GATE_WAITING,
    GATE_OPEN,
    GATE_CLOSED,
} EthosuCycleGate;

typedef struct EthosuPmu {
    bool enabled;
    uint32_t counting;
    uint32_t overflowed;
    uint32_t interrupts;
    uint32_t cycle_config;
    uint32_t axi_chan;
    uint32_t lut;
    uint32_t types[ETHOSU_MAX_COUNTERS];
    EthosuCounter events[ETHOSU_MAX_COUNTERS];
    EthosuCounter cycles;
    EthosuCycleGate gate;
} EthosuPmu;

/* Since boot; no reset touches these. */
typedef struct EthosuHistory {
    uint64_t reads;
    uint64_t stale_reads;
    uint64_t writes;
    uint64_t dropped_writes;
    uint64_t jobs_started;
    uint64_t jobs;
    uint64_t resets;
    uint64_t power_offs;
} EthosuHistory;

typedef enum EthosuFate {
    FATE_FINISH,
    FATE_HANG,
    FATE_BUS_ERROR,
} EthosuFate;

typedef struct EthosuJob {
    GByteArray *stream;
    const EthosuPlan *plan;
    unsigned plan_number;
    /* How much of each of the plan's shares has been added to its tally */
    GArray *credited;
    /* STATUS bits and QREAD once it has ended */
    uint32_t end_status;
    uint32_t end_offset;
    EthosuFate fate;
    /* Where progress ends: the job's length, or the moment of its fault */
    uint64_t limit;
    uint64_t position;
    unsigned oldest;
} EthosuJob;

static inline const EthosuOperation *ethosu_operation(const EthosuJob *job,
                                                      unsigned index)
{
    return &job->plan->operations[index];
}

typedef struct EthosuEvent EthosuEvent;
typedef struct EthosuLedger EthosuLedger;

struct EthosuState {
    DeviceState parent_obj;

    char *product_name;
    char *chip_name;
    char *owner_name;
    char *rule_log_path;
    uint32_t index;
    uint32_t macs;
    uint32_t clock_hz;
    uint32_t seed;
    uint32_t base;
    uint32_t sram_base;
    uint32_t sram_bytes;

    const EthosuProduct *product;
    const EthosuVariant *variant;
    EthosuSystem system;
    enum ethosu_owner owner;
    EthosuEvent *events;
    MemoryRegion registers;
    MemoryRegion control;
    MemoryRegion sram;
    qemu_irq irq;
    QEMUTimer *job_timer;
    GRand *jitter;

    bool powered;
    bool reset_held;
    bool core_clock;
    bool apb_clock;
    /* Cycles that the SoC has supplied: now, and at the last clock change */
    uint64_t now;
    uint64_t epoch_cycles;
    int64_t epoch_ns;
    uint64_t reset_ends;
    /* The Q bits as last written: their reset value has no effect. */
    uint32_t q_bits;
    uint64_t power_drops;

    uint32_t regs[R_BASEP_END];
    EthosuPmu pmu;
    EthosuJob job;
    GHashTable *plans;
    EthosuFirmware firmware;

    EthosuFate next_fate;
    unsigned slowdown[ETHOSU_SIDES];
    uint32_t stolen_counters;
    uint32_t reads_per_stale_read;
    uint32_t last_read;

    uint64_t tallies[T_COUNT];
    EthosuHistory history;
    EthosuLedger *ledger;

    FILE *rule_log;
    uint64_t breaches[RULE_COUNT];
    struct ethosu_access *trial;
    /* While a test expects breaches, they are only remembered. */
    bool excusing;
    const char *excused_rule;
};

static inline bool ethosu_is_u85(const EthosuState *s)
{
    return s->product->family == ETHOS_U85;
}

static inline bool ethosu_running(const EthosuState *s)
{
    return s->regs[R_STATUS] & R_STATUS_RUNNING_MASK;
}

/* Whether a job runs that will come to an end */
static inline bool ethosu_advancing(const EthosuState *s)
{
    return ethosu_running(s) &&
           (s->job.fate != FATE_HANG || s->job.position < s->job.limit);
}

static inline bool ethosu_clocked(const EthosuState *s)
{
    return s->core_clock && s->apb_clock;
}

static inline bool ethosu_resetting(const EthosuState *s)
{
    return s->now < s->reset_ends;
}

static inline uint64_t ethosu_cycles(const EthosuState *s)
{
    return s->tallies[T_IDLE] + s->tallies[T_ACTIVE];
}

/* ethosu-core.c */
void ethosu_core_init(EthosuState *s);
void ethosu_catch_up(EthosuState *s);
void ethosu_set_power(EthosuState *s, bool on);
void ethosu_hold_reset(EthosuState *s, bool held);
void ethosu_set_clocks(EthosuState *s, bool core, bool apb, uint32_t hz);
void ethosu_soft_reset(EthosuState *s, uint32_t level);
void ethosu_command(EthosuState *s, uint32_t cmd);
void ethosu_let_power_drop(EthosuState *s);

/* ethosu-regs.c */
extern const MemoryRegionOps ethosu_register_ops;
uint32_t ethosu_read(EthosuState *s, hwaddr offset);
void ethosu_write(EthosuState *s, hwaddr offset, uint32_t value);
uint64_t ethosu_read_cycles(EthosuState *s);
void ethosu_try_access(EthosuState *s, struct ethosu_access *access);

/* ethosu-rules.c */
void ethosu_breach(EthosuState *s, EthosuRule rule, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
enum ethosu_answer ethosu_report_breach(EthosuState *s,
                                        struct ethosu_breach *breach);
bool ethosu_check_access(EthosuState *s, hwaddr offset, unsigned size,
                         bool write);

/* ethosu-pmu.c; offsets are without EthosuProduct.pmu_base */
bool ethosu_pmu_has_register(const EthosuState *s, hwaddr offset);
uint32_t ethosu_pmu_read(EthosuState *s, hwaddr offset);
void ethosu_pmu_write(EthosuState *s, hwaddr offset, uint32_t value);
void ethosu_pmu_job_changed(EthosuState *s);

/* ethosu-events.c */
void ethosu_events_init(EthosuState *s);
int ethosu_event_code(const EthosuState *s, const char *name);
int ethosu_event_ordinal(const EthosuState *s, int code);
int ethosu_event_at(const EthosuState *s, unsigned ordinal);
uint64_t ethosu_event_total(const EthosuState *s, uint32_t type,
                            uint32_t axi_chan);
uint64_t ethosu_beats(const EthosuState *s, unsigned side, bool write);

/* ethosu-job.c */
void ethosu_job_init(EthosuState *s);
void ethosu_plan_job(EthosuState *s);

/* ethosu-ledger.c */
void ethosu_ledger_init(EthosuState *s);
void ethosu_ledger_open_job(EthosuState *s, uint64_t address);
void ethosu_ledger_charge(EthosuState *s, bool finished);
void ethosu_ledger_forget(EthosuState *s);
enum ethosu_answer ethosu_ledger_list(EthosuState *s,
                                      struct ethosu_request *request);

/* ethosu-control.c */
extern const MemoryRegionOps ethosu_control_ops;

/* ethosu-firmware.c */
void ethosu_firmware_init(EthosuState *s);
void ethosu_firmware_interrupt(EthosuState *s);
bool ethosu_firmware_stuck(const EthosuState *s);
enum ethosu_answer ethosu_firmware_serve(EthosuState *s,
                                         struct ethosu_request *request);

/* ethosu-messages.c */
void *ethosu_firmware_load(struct nxp_range range);
void ethosu_firmware_store(uint32_t address, const void *data, size_t size);
void ethosu_firmware_post(EthosuState *s, const struct ethosu_packet *packet);
void ethosu_firmware_reply(EthosuState *s, enum nxp_message_type type,
                           const void *payload, size_t size);
void ethosu_firmware_answer(EthosuState *s, const struct nxp_header *header,
                            const uint8_t *payload);

/* ethosu-inference.c */
void ethosu_inference_plan(EthosuState *s, const uint8_t *payload);

/* ethosu-trace.c */
void ethosu_trace_start(EthosuState *s, struct nxp_range room);
void ethosu_trace_step(EthosuState *s);

#endif
