/* SPDX-License-Identifier: GPL-2.0-only */
/* Ethos-U: the products, their properties and their place on the virt board */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"
#include "qemu/module.h"
#include "qemu/units.h"
#include "ethosu.h"

/* Control windows lie in virt's unused platform bus, as in ../dt/overlay. */
#define MAX_NPUS        2
#define FIRST_CONTROL   0x0c010000
#define CONTROL_STRIDE  (1 * MiB)
#define WINDOW_SIZE     (64 * KiB)
#define FIRST_SPI       112

static const char *const owner_names[] = {
    [OWNER_MAINLINE] = "mainline",
    [OWNER_DIRECT] = "direct",
    [OWNER_FIRMWARE] = "firmware",
};

static bool choose_variant(EthosuState *s, Error **errp)
{
    const char *name = s->product_name ?: "u65";
    const char *chip = s->chip_name ?: "virt";

    s->variant = ethosu_find_variant(name, s->macs);
    if (!s->variant) {
        error_setg(errp, "there is no %s with %u MACs: u55 has 32 to 256, "
                   "u65 256 or 512, u85 128 to 2048", name, s->macs);
        return false;
    }
    s->product = s->variant->product;
    if (!ethosu_find_system(chip, s->variant, &s->system)) {
        error_setg(errp, "the memory of chip '%s' is not known", chip);
        return false;
    }
    return true;
}

static bool choose_owner(EthosuState *s, Error **errp)
{
    const char *name = s->owner_name ?: owner_names[OWNER_MAINLINE];

    for (int i = 0; i < ARRAY_SIZE(owner_names); i++) {
        if (!strcmp(owner_names[i], name)) {
            s->owner = i;
            return true;
        }
    }
    error_setg(errp, "owner '%s' is not mainline, direct or firmware", name);
    return false;
}

static bool check_ranges(EthosuState *s, Error **errp)
{
    unsigned npus = s->owner == OWNER_FIRMWARE ? 1 : MAX_NPUS;

    if (s->index >= npus) {
        error_setg(errp, "index must be below %u with this owner", npus);
        return false;
    }
    if (!s->base || !s->sram_base || !s->sram_bytes) {
        error_setg(errp, "base, sram-base and sram-bytes must be given");
        return false;
    }
    if (s->clock_hz < ETHOSU_CLOCK_MIN_HZ ||
        s->clock_hz > ETHOSU_CLOCK_MAX_HZ) {
        error_setg(errp, "clock-hz must be from %u to %u",
                   ETHOSU_CLOCK_MIN_HZ, ETHOSU_CLOCK_MAX_HZ);
        return false;
    }
    return true;
}

static bool open_rule_log(EthosuState *s, Error **errp)
{
    s->rule_log = s->rule_log_path ? fopen(s->rule_log_path, "a") : stderr;
    if (!s->rule_log) {
        error_setg_file_open(errp, errno, s->rule_log_path);
    }
    return s->rule_log;
}

static bool connect_interrupts(EthosuState *s, Error **errp)
{
    Object *gic = object_resolve_path_type("", "arm_gic_common", NULL) ?:
                  object_resolve_path_type("", "arm-gicv3-common", NULL);
    int spi = FIRST_SPI + 2 * s->index;

    if (!gic) {
        error_setg(errp, "the machine has no GIC; use -M virt");
        return false;
    }
    s->irq = qdev_get_gpio_in(DEVICE(gic), spi);
    s->firmware.outbox_irq = qdev_get_gpio_in(DEVICE(gic), spi + 1);
    return true;
}

static bool map_windows(EthosuState *s, Error **errp)
{
    g_autofree char *sram_name = g_strdup_printf("ethosu%u-sram", s->index);
    MemoryRegion *bus = get_system_memory();
    hwaddr control = FIRST_CONTROL + s->index * CONTROL_STRIDE;

    if (!memory_region_init_ram(&s->sram, OBJECT(s), sram_name, s->sram_bytes,
                                errp)) {
        return false;
    }
    memory_region_init_io(&s->registers, OBJECT(s), &ethosu_register_ops, s,
                          "ethosu", WINDOW_SIZE);
    memory_region_init_io(&s->control, OBJECT(s), &ethosu_control_ops, s,
                          "ethosu-control", 4 * KiB);
    memory_region_add_subregion_overlap(bus, s->base, &s->registers, 1);
    memory_region_add_subregion_overlap(bus, control, &s->control, 1);
    memory_region_add_subregion_overlap(bus, s->sram_base, &s->sram, 1);
    return true;
}

static void ethosu_realize(DeviceState *dev, Error **errp)
{
    EthosuState *s = ETHOSU(dev);

    if (!choose_variant(s, errp) || !choose_owner(s, errp) ||
        !check_ranges(s, errp) || !connect_interrupts(s, errp) ||
        !open_rule_log(s, errp) || !map_windows(s, errp)) {
        return;
    }
    s->jitter = g_rand_new_with_seed(s->seed + s->index);
    ethosu_events_init(s);
    ethosu_ledger_init(s);
    ethosu_firmware_init(s);
    ethosu_job_init(s);
    ethosu_core_init(s);
}

static const Property ethosu_properties[] = {
    DEFINE_PROP_STRING("product", EthosuState, product_name),
    DEFINE_PROP_STRING("chip", EthosuState, chip_name),
    DEFINE_PROP_STRING("owner", EthosuState, owner_name),
    DEFINE_PROP_STRING("rule-log", EthosuState, rule_log_path),
    DEFINE_PROP_UINT32("index", EthosuState, index, 0),
    DEFINE_PROP_UINT32("macs", EthosuState, macs, 256),
    DEFINE_PROP_UINT32("clock-hz", EthosuState, clock_hz, 1000000000),
    DEFINE_PROP_UINT32("base", EthosuState, base, 0),
    DEFINE_PROP_UINT32("sram-base", EthosuState, sram_base, 0),
    DEFINE_PROP_UINT32("sram-bytes", EthosuState, sram_bytes, 0),
    DEFINE_PROP_BOOL("old-nxp-abi", EthosuState, firmware.old_abi, false),
    DEFINE_PROP_UINT32("seed", EthosuState, seed, 1),
};

static void ethosu_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);

    dc->desc = "Arm Ethos-U NPU (timing and counters only)";
    dc->realize = ethosu_realize;
    dc->hotpluggable = false;
    device_class_set_props(dc, ethosu_properties);
    set_bit(DEVICE_CATEGORY_MISC, dc->categories);
}

static const TypeInfo ethosu_types[] = {
    {
        .name = TYPE_ETHOSU,
        .parent = TYPE_DEVICE,
        .instance_size = sizeof(EthosuState),
        .class_init = ethosu_class_init,
    },
};

DEFINE_TYPES(ethosu_types)
