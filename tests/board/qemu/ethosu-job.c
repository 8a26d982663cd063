/* SPDX-License-Identifier: GPL-2.0-only */
/* Ethos-U: finding the plan for the job that the registers describe */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "qemu/units.h"
#include "ethosu.h"

#define MAX_STREAM_BYTES (16 * MiB)
/* A stream has this many plans, which differ in their jitter. */
#define PLANS_PER_STREAM 8
#define MAX_KEPT_PLANS   256

#define PARSE_ERROR (R_STATUS_PARSE_ERROR_MASK | R_STATUS_IRQ_RAISED_MASK)
#define BUS_ERROR   (R_STATUS_BUS_FAULT_MASK | R_STATUS_IRQ_RAISED_MASK)

void ethosu_job_init(EthosuState *s)
{
    s->job.stream = g_byte_array_new();
    s->job.credited = g_array_new(false, true, sizeof(uint64_t));
    s->plans = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                     (GDestroyNotify)g_bytes_unref,
                                     (GDestroyNotify)ethosu_plan_free);
}

static uint64_t address_at(const EthosuState *s, unsigned low_word)
{
    return deposit64(s->regs[low_word], 32, 32, s->regs[low_word + 1]);
}

/* The setting chooses the port, and the address chooses the memory. */
static EthosuRoute route(const EthosuState *s, unsigned setting,
                         uint64_t address)
{
    bool ext = FIELD_EX32(s->regs[R_MEM_ATTR + setting], MEM_ATTR, EXT);

    return (EthosuRoute) {
        ethosu_is_u85(s) ? 2 * ext : setting,
        address - s->sram_base < s->sram_bytes ? MEMORY_SRAM : MEMORY_FAR,
    };
}

static void read_setup(EthosuState *s, EthosuSetup *setup)
{
    /* Its padding is part of a key. */
    memset(setup, 0, sizeof(*setup));
    memcpy(&setup->system, &s->system, sizeof(s->system));
    memcpy(setup->slowdown, s->slowdown, sizeof(s->slowdown));
    setup->variant = s->variant;
    /* Any but that of the job before */
    s->job.plan_number += g_rand_int_range(s->jitter, 1, PLANS_PER_STREAM);
    setup->seed = 1 + s->job.plan_number % PLANS_PER_STREAM;
    if (s->system.sram_regions) {
        ethosu_fix_routes(setup);
        return;
    }
    setup->commands = route(s, s->regs[R_QCONFIG] & 3, address_at(s, R_QBASE));
    for (unsigned i = 0; i < ETHOSU_REGIONS; i++) {
        setup->regions[i] = route(s, extract32(s->regs[R_REGIONCFG], 2 * i, 2),
                                  address_at(s, R_BASEP + 2 * i));
    }
}

static bool fetch_stream(EthosuState *s)
{
    GByteArray *stream = s->job.stream;
    MemTxAttrs memory_only = { .memory = true };

    g_byte_array_set_size(stream,
                          MIN(s->regs[R_QSIZE], MAX_STREAM_BYTES) & ~3u);
    return address_space_read(&address_space_memory, address_at(s, R_QBASE),
                              memory_only, stream->data,
                              stream->len) == MEMTX_OK;
}

/* Planning takes about as long as the job would, so plans are kept. */
static const EthosuPlan *find_plan(EthosuState *s, const uint8_t *stream,
                                   size_t bytes)
{
    GByteArray *both = g_byte_array_new();
    g_autoptr(GBytes) key = NULL;
    EthosuSetup setup;
    EthosuPlan *plan;

    read_setup(s, &setup);
    g_byte_array_append(both, (const uint8_t *)&setup, sizeof(setup));
    key = g_byte_array_free_to_bytes(g_byte_array_append(both, stream, bytes));
    plan = g_hash_table_lookup(s->plans, key);
    if (!plan) {
        if (g_hash_table_size(s->plans) == MAX_KEPT_PLANS) {
            g_hash_table_remove_all(s->plans);
        }
        plan = ethosu_plan_new(&setup, stream, bytes);
        g_hash_table_insert(s->plans, g_bytes_ref(key), plan);
    }
    return plan;
}

static uint32_t end_status(EthosuState *s, const EthosuPlan *plan)
{
    switch (plan->ending) {
    case ENDING_RAN_OUT:
        /* A stream that runs out with no STOP raises no interrupt. */
        return 0;
    case ENDING_STOP:
        return FIELD_DP32(R_STATUS_IRQ_RAISED_MASK, STATUS, IRQ_HISTORY,
                          plan->stop_mask);
    case ENDING_NOT_MODELLED:
        ethosu_breach(s, RULE_NOT_MODELLED, "%s at stream offset 0x%x",
                      plan->not_modelled, ethosu_plan_stop(plan)->offset);
        return PARSE_ERROR;
    default:
        return PARSE_ERROR;
    }
}

void ethosu_plan_job(EthosuState *s)
{
    EthosuJob *job = &s->job;
    bool fetched = fetch_stream(s);

    job->plan = find_plan(s, job->stream->data, fetched ? job->stream->len : 0);
    g_array_set_size(job->credited, 0);
    g_array_set_size(job->credited, job->plan->share_count);

    job->end_status = fetched ? end_status(s, job->plan) : BUS_ERROR;
    job->end_offset = ethosu_plan_stop(job->plan)->offset +
                      (job->plan->ending == ENDING_STOP ? 4 : 0);
    if (job->end_offset == job->stream->len) {
        job->end_status |= R_STATUS_END_REACHED_MASK;
    }
    ethosu_ledger_open_job(s, address_at(s, R_QBASE));
}
