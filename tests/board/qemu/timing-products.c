/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Ethos-U: the NPUs, and the memory that each chip gives them.
 * Documentation/device-model.rst says where each figure comes from.
 */
#include <string.h>
#include "timing-planner.h"

static const EthosuProduct u55 = {
    .name = "u55", .family = ETHOS_U55, .id = 0x10104201,
    .counters = 4, .beat_bytes = 8, .address_bits = 32, .copies_in_flight = 1,
};

static const EthosuProduct u65 = {
    .name = "u65", .family = ETHOS_U65, .id = 0x10066001,
    .counters = 4, .beat_bytes = 16, .address_bits = 40, .copies_in_flight = 2,
};

static const EthosuProduct u85 = {
    .name = "u85", .family = ETHOS_U85, .id = 0x20007001, .pmu_base = 0x1000,
    .counters = 8, .beat_bytes = 16, .address_bits = 40, .copies_in_flight = 4,
};

#define U55_BUFFERS { 64, 32, 16, 64, 16 }
#define U65_BUFFERS { 256, 128, 8, 256, 16 }

static const EthosuVariant variants[] = {
    { &u55,   32, 0x00001005, { 1, 1 }, 1, U55_BUFFERS },
    { &u55,   64, 0x00001006, { 1, 1 }, 1, U55_BUFFERS },
    { &u55,  128, 0x00001807, { 1, 1 }, 1, U55_BUFFERS },
    { &u55,  256, 0x00003008, { 1, 1 }, 1, U55_BUFFERS },
    { &u65,  256, 0x10003008, { 1, 1 }, 1, U65_BUFFERS },
    { &u65,  512, 0x10006009, { 1, 1 }, 2, U65_BUFFERS },
    { &u85,  128, 0x20000117, { 2, 1 }, 1, { 104, 128, 16,  64, 16 },  8,   8 },
    { &u85,  256, 0x20000118, { 2, 1 }, 1, { 128, 128, 16, 104, 16 }, 16,  16 },
    { &u85,  512, 0x20001119, { 2, 1 }, 2, { 128, 256, 16, 128, 16 }, 16,  32 },
    { &u85, 1024, 0x2000251a, { 2, 2 }, 4, { 256, 384, 16, 256, 16 }, 16,  64 },
    { &u85, 2048, 0x2000261b, { 4, 2 }, 4, { 256, 512, 16, 256, 16 }, 32, 128 },
};

const EthosuVariant *ethosu_find_variant(const char *product, unsigned macs)
{
    for (size_t i = 0; i < sizeof(variants) / sizeof(*variants); i++) {
        if (!strcmp(variants[i].product->name, product) &&
            variants[i].macs == macs) {
            return &variants[i];
        }
    }
    return NULL;
}

#define REFUSALS            .refusing = 0.2, .refusal_cycles = 1000
#define SCRATCH_REGION      (1 << 1)
#define FAST_SCRATCH_REGION (1 << 2)

/* The memory that Arm's FPGA and simulator imitate for this NPU */
static EthosuSystem reference_system(const EthosuVariant *variant)
{
    static const EthosuSystem u55_system = {
        .memories = { { { 32, 32 }, 8, .one_bus = true }, { { 64, 64 }, 1 } },
        .ports = { { { 8, 8 }, 64 }, { { 2, 2 }, 64 } },
        .sram_regions = SCRATCH_REGION | FAST_SCRATCH_REGION,
    };
    static const EthosuSystem u65_system = {
        .memories = {
            { { 32, 32 }, 16, .one_bus = true },
            { { 500, 250 }, 3.75, REFUSALS },
        },
        .ports = { { { 16, 16 }, 64 }, { { 24, 12 }, 128 } },
        .sram_regions = FAST_SCRATCH_REGION,
    };
    static const EthosuSystem small_u85_system = {
        .memories = { { { 16, 16 }, 16 }, { { 500, 250 }, 7.5, REFUSALS } },
        .ports = { { { 8, 8 }, 256 }, { { 24, 12 }, 256 } },
        .sram_regions = FAST_SCRATCH_REGION,
    };
    EthosuSystem large_u85_system = {
        .memories = {
            { { 32, 32 }, 7 * variant->ports[0] },
            { { 500, 250 }, 12 * variant->ports[1], REFUSALS },
        },
        .ports = { { { 8, 8 }, 256 }, { { 64, 32 }, 256 } },
        .sram_regions = FAST_SCRATCH_REGION,
    };

    switch (variant->product->family) {
    case ETHOS_U55:
        return u55_system;
    case ETHOS_U65:
        return u65_system;
    default:
        return variant->macs <= 256 ? small_u85_system : large_u85_system;
    }
}

static const EthosuSystem imx93 = {
    .memories = {
        { { 32, 32 }, 16, .one_bus = true },
        { { 250, 125 }, 5.1, .one_bus = true },
    },
    .ports = { { { 64, 32 }, 64 }, { { 64, 32 }, 64 } },
};

static const EthosuSystem rzg3e = {
    .memories = {
        { { 32, 32 }, 8, .one_bus = true },
        { { 225, 125 }, 8, .one_bus = true },
    },
    .ports = { { { 32, 16 }, 64 }, { { 32, 16 }, 64 } },
};

bool ethosu_find_system(const char *chip, const EthosuVariant *variant,
                        EthosuSystem *system)
{
    if (!strcmp(chip, "imx93")) {
        *system = imx93;
    } else if (!strcmp(chip, "rzg3e")) {
        *system = rzg3e;
    } else if (!strcmp(chip, "reference")) {
        *system = reference_system(variant);
    } else if (!strcmp(chip, "virt") || !strcmp(chip, "corstone1000")) {
        /* No chip with a U85 has published figures. */
        *system = variant->product == &u85 ? reference_system(variant) : imx93;
        system->sram_regions = 0;
    } else {
        return false;
    }
    return true;
}

/* Routes the regions as the system's sram_regions says. */
void ethosu_fix_routes(EthosuSetup *setup)
{
    static const EthosuRoute sram = { 0, MEMORY_SRAM };
    static const EthosuRoute far = { 2, MEMORY_FAR };

    for (unsigned i = 0; i < ETHOSU_REGIONS; i++) {
        setup->regions[i] = setup->system.sram_regions >> i & 1 ? sram : far;
    }
    setup->commands = far;
}
