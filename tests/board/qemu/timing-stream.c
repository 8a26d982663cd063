/* SPDX-License-Identifier: GPL-2.0-only */
/* Ethos-U: walking a command stream */
#include <stdlib.h>
#include <string.h>
#include "timing-planner.h"

#define MAX_OPERATIONS (256 * 1024)
#define CMD1_BRANCH    0x100

typedef struct Walk {
    Planner planner;
    Settings settings;
    const uint8_t *stream;
    uint32_t bytes;
    uint32_t offset;
    /* Kernels whose output goes to one that is still to come */
    Kernel chain;
    uint32_t chain_offsets[MAX_CHAIN];
    unsigned chain_length;
} Walk;

static uint32_t word_at(const Walk *walk, uint32_t offset)
{
    const uint8_t *at = walk->stream + offset;

    return at[0] | at[1] << 8 | at[2] << 16 | (uint32_t)at[3] << 24;
}

static void end_chain(Walk *walk)
{
    if (walk->chain_length) {
        ethosu_schedule_kernel(&walk->planner, &walk->chain,
                               walk->chain_offsets, walk->chain_length);
        walk->chain_length = 0;
    }
}

static void add_kernel(Walk *walk, EthosuOpcode opcode, unsigned mode)
{
    Kernel kernel;

    ethosu_decode_kernel(&walk->planner, &walk->settings, opcode, mode,
                         &kernel);
    if (walk->chain_length && opcode == OP_ELEMENTWISE) {
        ethosu_chain_kernel(&walk->chain, &kernel);
    } else {
        end_chain(walk);
        walk->chain = kernel;
    }
    walk->chain_offsets[walk->chain_length++] = walk->offset;
    if (!walk->chain.chains_on || walk->chain_length == MAX_CHAIN) {
        end_chain(walk);
    }
}

static EthosuEnding not_modelled(Walk *walk, const char *what)
{
    walk->planner.plan->not_modelled = what;
    return ENDING_NOT_MODELLED;
}

/* These return how the job ends, or ENDING_RAN_OUT to go on. */
static EthosuEnding obey_operation(Walk *walk, unsigned opcode,
                                   unsigned parameter)
{
    Planner *p = &walk->planner;
    Copy copy;

    if (p->plan->operation_count >= MAX_OPERATIONS) {
        return not_modelled(walk, "more operations than the device holds");
    }

    switch (opcode) {
    case OP_STOP:
        p->plan->stop_mask = parameter;
        return ENDING_STOP;
    case OP_IRQ:
        return not_modelled(walk, "IRQ command");
    case OP_RESIZE:
        if (!is_u85(p)) {
            return ENDING_PARSE_ERROR;
        }
        /* fall through */
    case OP_CONV:
    case OP_DEPTHWISE:
    case OP_POOL:
    case OP_ELEMENTWISE:
        add_kernel(walk, opcode, parameter);
        break;
    case OP_DMA_START:
        end_chain(walk);
        copy = ethosu_decode_copy(p, &walk->settings);
        ethosu_schedule_copy(p, &copy, walk->offset);
        break;
    case OP_DMA_WAIT:
        ethosu_schedule_wait(p, p->copies, parameter & 0xf);
        break;
    case OP_KERNEL_WAIT:
        ethosu_schedule_wait(p, p->kernels, parameter & 0xf);
        break;
    case OP_PMU_MASK:
        /* It does nothing while PMCR.mask_en is clear. */
        break;
    default:
        return ENDING_PARSE_ERROR;
    }
    return ENDING_RAN_OUT;
}

static EthosuEnding obey_command(Walk *walk)
{
    uint32_t word = word_at(walk, walk->offset);
    unsigned opcode = bits(word, 0, 10);
    unsigned parameter = bits(word, 16, 16);
    unsigned words = bits(word, 14, 2) + 1;
    uint32_t next = walk->offset + 4 * words;
    EthosuEnding ending = ENDING_RAN_OUT;

    if (words > 2 || next > walk->bytes) {
        return ENDING_PARSE_ERROR;
    }
    ethosu_parse_to(&walk->planner, next, walk->bytes);
    if (words == 2 && opcode == CMD1_BRANCH) {
        ending = not_modelled(walk, "BRANCH command");
    } else if (words == 2) {
        walk->settings.cmd1[opcode] = (uint64_t)bits(parameter, 0, 8) << 32 |
                                      word_at(walk, walk->offset + 4);
    } else if (opcode >= OP_FIRST_SET) {
        walk->settings.cmd0[opcode] = parameter;
    } else {
        ending = obey_operation(walk, opcode, parameter);
    }
    if (ending == ENDING_RAN_OUT) {
        walk->offset = next;
    }
    return ending;
}

EthosuPlan *ethosu_plan_new(const EthosuSetup *setup, const uint8_t *stream,
                            size_t bytes)
{
    EthosuPlan *plan = ethosu_grow(NULL, sizeof(*plan));
    Walk walk = {
        .planner = { setup, setup->variant, plan, .jitter = 1 },
        .stream = stream,
        .bytes = bytes & ~3u,
    };

    *plan = (EthosuPlan) {};
    while (plan->ending == ENDING_RAN_OUT && walk.offset < walk.bytes) {
        plan->ending = obey_command(&walk);
    }
    end_chain(&walk);
    ethosu_schedule_stop(&walk.planner, walk.offset);
    ethosu_free_calendars(&walk.planner);
    return plan;
}

void ethosu_plan_free(EthosuPlan *plan)
{
    free(plan->operations);
    free(plan->shares);
    free(plan);
}
