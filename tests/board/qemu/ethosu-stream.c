/* SPDX-License-Identifier: GPL-2.0-only */
/* Ethos-U: walking a command stream */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "qemu/bswap.h"
#include "qemu/units.h"
#include "ethosu.h"

FIELD(WORD, OPCODE, 0, 10)
FIELD(WORD, KIND, 14, 2)
FIELD(WORD, PARAMETER, 16, 16)
FIELD(WORD, PAYLOAD_HIGH, 16, 8)

#define MAX_STREAM_BYTES  (16 * MiB)
#define MAX_OPERATIONS    (256 * 1024)
#define CMD1_BRANCH       0x100
#define FIRST_FETCH_CYCLES 100

#define PARSE_ERROR (R_STATUS_PARSE_ERROR_MASK | R_STATUS_IRQ_RAISED_MASK)
#define BUS_ERROR   (R_STATUS_BUS_FAULT_MASK | R_STATUS_IRQ_RAISED_MASK)

typedef struct Walk {
    EthosuState *s;
    EthosuSettings settings;
    EthosuPlanner plan;
    uint32_t offset;
    /* How much of the stream earlier operations have paid to fetch */
    uint32_t fetched;
} Walk;

static EthosuWork begin_work(Walk *walk, EthosuOpcode opcode)
{
    EthosuWork work = { .opcode = opcode, .offset = walk->offset };

    ethosu_cost_fetch(walk->s, walk->fetched, &work);
    walk->fetched = walk->offset + 4;
    return work;
}

static uint32_t not_modelled(Walk *walk, const char *what)
{
    ethosu_breach(walk->s, RULE_NOT_MODELLED, "%s at stream offset 0x%x", what,
                  walk->offset);
    return PARSE_ERROR;
}

/* These return the STATUS bits that end the job, or 0 to go on. */
static uint32_t obey_operation(Walk *walk, unsigned opcode, unsigned parameter)
{
    EthosuState *s = walk->s;
    EthosuPlanner *plan = &walk->plan;
    EthosuWork work;

    if (s->job.operations->len >= MAX_OPERATIONS) {
        return not_modelled(walk, "more operations than the device holds");
    }

    switch (opcode) {
    case OP_STOP:
        return FIELD_DP32(R_STATUS_IRQ_RAISED_MASK, STATUS, IRQ_HISTORY,
                          parameter);
    case OP_IRQ:
        return not_modelled(walk, "IRQ command");
    case OP_RESIZE:
        if (!ethosu_is_u85(s)) {
            return PARSE_ERROR;
        }
        /* fall through */
    case OP_CONV:
    case OP_DEPTHWISE:
    case OP_POOL:
    case OP_ELEMENTWISE:
        work = begin_work(walk, opcode);
        ethosu_cost_kernel(s, &walk->settings, parameter, &work);
        ethosu_schedule_kernel(s, plan, &work);
        return 0;
    case OP_DMA_START:
        work = begin_work(walk, opcode);
        ethosu_cost_copy(s, &walk->settings, &work);
        ethosu_schedule_copy(s, plan, &work);
        return 0;
    case OP_DMA_WAIT:
        ethosu_schedule_wait(plan, &plan->copies, parameter & 0xf);
        return 0;
    case OP_KERNEL_WAIT:
        ethosu_schedule_wait(plan, &plan->kernels, parameter & 0xf);
        return 0;
    case OP_PMU_MASK:
        /* It does nothing while PMCR.mask_en is clear. */
        return 0;
    default:
        return PARSE_ERROR;
    }
}

static uint32_t obey_command(Walk *walk, const GByteArray *stream)
{
    const uint8_t *at = stream->data + walk->offset;
    uint32_t word = ldl_le_p(at);
    unsigned opcode = FIELD_EX32(word, WORD, OPCODE);
    unsigned parameter = FIELD_EX32(word, WORD, PARAMETER);
    unsigned words = FIELD_EX32(word, WORD, KIND) + 1;
    uint32_t end = 0;

    walk->plan.parser += words;
    if (words > 2 || walk->offset + 4 * words > stream->len) {
        end = PARSE_ERROR;
    } else if (words == 2 && opcode == CMD1_BRANCH) {
        end = not_modelled(walk, "BRANCH command");
    } else if (words == 2) {
        walk->settings.cmd1[opcode] =
            deposit64(ldl_le_p(at + 4), 32, 32,
                      FIELD_EX32(word, WORD, PAYLOAD_HIGH));
    } else if (opcode >= OP_FIRST_SET) {
        walk->settings.cmd0[opcode] = parameter;
    } else {
        end = obey_operation(walk, opcode, parameter);
    }
    if (!end) {
        walk->offset += 4 * words;
    }
    return end;
}

static bool fetch_stream(EthosuState *s, uint64_t address)
{
    GByteArray *stream = s->job.stream;
    MemTxAttrs memory_only = { .memory = true };

    g_byte_array_set_size(stream,
                          MIN(s->regs[R_QSIZE], MAX_STREAM_BYTES) & ~3u);
    return address_space_read(&address_space_memory, address, memory_only,
                              stream->data, stream->len) == MEMTX_OK;
}

void ethosu_plan_job(EthosuState *s)
{
    uint64_t address = deposit64(s->regs[R_QBASE], 32, 32, s->regs[R_QBASE_HI]);
    g_autofree Walk *walk = g_new0(Walk, 1);
    EthosuJob *job = &s->job;
    uint32_t end = fetch_stream(s, address) ? 0 : BUS_ERROR;
    EthosuWork stop;

    walk->s = s;
    walk->plan.parser = FIRST_FETCH_CYCLES;
    g_array_set_size(job->operations, 0);
    g_array_set_size(job->shares, 0);
    while (!end && walk->offset < job->stream->len) {
        end = obey_command(walk, job->stream);
    }
    stop = begin_work(walk, OP_STOP);
    ethosu_schedule_stop(s, &walk->plan, &stop);

    /* A stream that runs out with no STOP raises no interrupt. */
    job->end_offset = walk->offset + (end && !(end & ETHOSU_FAULTS) ? 4 : 0);
    job->end_status = end;
    if (job->end_offset == job->stream->len) {
        job->end_status |= R_STATUS_END_REACHED_MASK;
    }
    ethosu_ledger_open_job(s, address);
}
