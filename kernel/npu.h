/* SPDX-License-Identifier: GPL-2.0-only */
/* One NPU: what it is, and a pointer to the state of each part of the driver. */
#ifndef ETHOSU_PMU_NPU_H
#define ETHOSU_PMU_NPU_H

#include <linux/io.h>
#include <linux/spinlock.h>

#include "regs.h"

#define ETHOSU_NEVER		U64_MAX

/**
 * struct ethosu_board - the NPU, and what its owner leaves for us
 * @product: which Ethos-U it is
 * @regs: its registers, or NULL if we never touch them
 * @pmu_regs: the PMU's part of them
 * @id: the ID register, or 0 if it has not been read
 * @config: the CONFIG register, likewise
 * @macs_per_cycle: the size of its multiplier array
 * @sram_bytes: the size of its SRAM, or 0 if that is not known
 * @slots: a bit for each counter that events can have
 * @spare_event: an event that is counted in slot 0, which is not among @slots; or 0
 * @idle_cycles: counting goes on between jobs
 * @channel_filter: we may set the channel filter
 * @samples_in_jobs: the counters and QREAD can be read while a job runs
 * @firmware_trace: a program can ask the owner's firmware for a trace of its own jobs
 * @counts_at_end: the owner tells a job's counts only when it has ended
 * @counts_jobs: the event "jobs" can be counted
 * @times_jobs: and "busy_time"
 */
struct ethosu_board {
	const struct ethosu_product *product;
	void __iomem *regs;
	void __iomem *pmu_regs;
	u32 id;
	u32 config;
	u32 macs_per_cycle;
	u32 sram_bytes;
	u32 slots;
	u32 spare_event;
	bool idle_cycles;
	bool channel_filter;
	bool samples_in_jobs;
	bool firmware_trace;
	bool counts_at_end;
	bool counts_jobs;
	bool times_jobs;
};

struct ethosu_npu {
	struct list_head node;
	struct device *dev;
	char name[20];
	char task_name[24];
	struct ethosu_board board;
	const struct ethosu_owner *owner;
	struct ethosu_power *power;
	struct ethosu_pmu *pmu;
	struct ethosu_pmu *task_pmu;
	struct ethosu_watchdog *watchdog;

	/* Guards every register access, and all that the pointers below lead to. */
	raw_spinlock_t lock;
	u32 last_read;
	void *owner_data;
	struct ethosu_state *state;
	struct ethosu_events *events;
	struct ethosu_samplers *samplers;
	struct ethosu_accounts *accounts;
	struct ethosu_timer *timer;
};

/*
 * During a job, Arm's FPGA sometimes answers a read with the value of the read before it.
 * So a value that repeats @last is read again, and then the read before it has the right one.
 */
static __always_inline u32 ethosu_readl(struct ethosu_npu *npu, void __iomem *reg, u32 *last)
{
	u32 value = readl_relaxed(reg);

	if (likely(value != *last)) {
		*last = value;
		return value;
	}

	/* That read may hide a newer value, which the next one could repeat. ID never changes. */
	value = readl_relaxed(reg);
	readl_relaxed(npu->board.regs + NPU_ID);
	*last = npu->board.id;
	return value;
}

/* Starts a series of reads. The read before it may be the owner's, so doubt any news. */
static __always_inline u32 ethosu_read_status(struct ethosu_npu *npu, u32 expected)
{
	u32 status = readl_relaxed(npu->board.regs + NPU_STATUS);

	if (unlikely(status != expected))
		status = readl_relaxed(npu->board.regs + NPU_STATUS);
	npu->last_read = status;
	return status;
}

static inline u32 ethosu_read(struct ethosu_npu *npu, u32 reg)
{
	return ethosu_readl(npu, npu->board.regs + reg, &npu->last_read);
}

static inline u32 ethosu_pmu_read(struct ethosu_npu *npu, u32 reg)
{
	return ethosu_readl(npu, npu->board.pmu_regs + reg, &npu->last_read);
}

static inline void ethosu_pmu_write(struct ethosu_npu *npu, u32 reg, u32 value)
{
	writel_relaxed(value, npu->board.pmu_regs + reg);
}

/* Writes are posted, and must land before the lock is dropped and the NPU can be gated. */
static inline void ethosu_pmu_flush(struct ethosu_npu *npu)
{
	ethosu_pmu_read(npu, PMCR);
	/* As after readl(): the read has finished before any later store. */
	mb();
}

static inline bool ethosu_pmu_is_enabled(struct ethosu_npu *npu)
{
	return ethosu_pmu_read(npu, PMCR) & PMCR_ENABLE;
}

#endif /* ETHOSU_PMU_NPU_H */
