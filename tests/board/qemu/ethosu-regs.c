/* SPDX-License-Identifier: GPL-2.0-only */
/* Ethos-U: the register window */
#include "qemu/osdep.h"
#include "ethosu.h"

/* ethosu_read() and ethosu_write() take only offsets that hold a register. */
uint32_t ethosu_read(EthosuState *s, hwaddr offset)
{
    if (ethosu_resetting(s)) {
        return offset == A_STATUS ? R_STATUS_RESETTING_MASK : 0;
    }
    if (offset >= A_BASEP_END) {
        return ethosu_pmu_read(s, offset - s->product->pmu_base);
    }
    return s->regs[offset / 4];
}

uint64_t ethosu_read_cycles(EthosuState *s)
{
    uint32_t low = ethosu_read(s, s->product->pmu_base + A_PMCCNTR);

    return deposit64(low, 32, 32,
                     ethosu_read(s, s->product->pmu_base + A_PMCCNTR_HI));
}

static bool is_high_address_word(hwaddr offset)
{
    return offset == A_QBASE_HI || (offset >= A_BASEP && offset % 8);
}

void ethosu_write(EthosuState *s, hwaddr offset, uint32_t value)
{
    if (ethosu_resetting(s)) {
        s->history.dropped_writes++;
        return;
    }
    if (offset >= A_BASEP_END) {
        ethosu_pmu_write(s, offset - s->product->pmu_base, value);
        ethosu_let_power_drop(s);
        return;
    }

    switch (offset) {
    case A_CMD:
        ethosu_command(s, value);
        return;
    case A_RESET:
        ethosu_soft_reset(s, value);
        return;
    case A_QBASE:
    case A_QBASE_HI:
    case A_QSIZE:
        s->regs[R_STATUS] &= ~R_STATUS_END_REACHED_MASK;
        break;
    }
    if (is_high_address_word(offset)) {
        value &= (1u << (s->product->address_bits - 32)) - 1;
    }
    s->regs[offset / 4] = value;
}

static uint32_t checked_read(EthosuState *s, hwaddr offset, unsigned size)
{
    ethosu_catch_up(s);
    return ethosu_check_access(s, offset, size, false) ? ethosu_read(s, offset)
                                                       : 0;
}

static void checked_write(EthosuState *s, hwaddr offset, uint32_t value,
                          unsigned size)
{
    ethosu_catch_up(s);
    if (ethosu_check_access(s, offset, size, true)) {
        ethosu_write(s, offset, value);
    }
}

void ethosu_try_access(EthosuState *s, struct ethosu_access *access)
{
    access->broken_rule[0] = '\0';
    s->trial = access;
    if (access->write) {
        checked_write(s, access->offset, access->value, 4);
    } else {
        access->value = checked_read(s, access->offset, 4);
    }
    s->trial = NULL;
}

/* Arm's FPGA sometimes answers a read during a job with the one before. */
static bool read_is_stale(EthosuState *s)
{
    return s->reads_per_stale_read && ethosu_running(s) &&
           g_rand_int(s->jitter) % s->reads_per_stale_read == 0;
}

static uint64_t bus_read(void *opaque, hwaddr offset, unsigned size)
{
    EthosuState *s = opaque;
    uint32_t value = checked_read(s, offset, size);
    uint32_t before = s->last_read;

    s->history.reads++;
    s->last_read = value;
    if (read_is_stale(s)) {
        s->history.stale_reads++;
        return before;
    }
    return value;
}

static void bus_write(void *opaque, hwaddr offset, uint64_t value,
                      unsigned size)
{
    EthosuState *s = opaque;

    s->history.writes++;
    checked_write(s, offset, value, size);
}

/* Every size gets through, so that a wrong one can be reported. */
const MemoryRegionOps ethosu_register_ops = {
    .read = bus_read,
    .write = bus_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
    .impl = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
};
