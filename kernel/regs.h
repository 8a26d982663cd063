/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ETHOSU_PMU_REGS_H
#define ETHOSU_PMU_REGS_H

#include <linux/bits.h>

/* The owner's registers: only ever read. */
#define NPU_ID				0x000
#define NPU_STATUS			0x004
#define   STATUS_RUNNING		BIT(0)
#define   STATUS_BUS_FAULT		BIT(2)
#define   STATUS_RESETTING		BIT(3)
#define   STATUS_PARSE_FAULT		BIT(4)
#define   STATUS_END_REACHED		BIT(5)
#define   STATUS_DECODER_FAULT		BIT(7)
#define   STATUS_ECC_FAULT		BIT(8)
#define   STATUS_BRANCH_FAULT		BIT(9)
#define   STATUS_FAULTS			(STATUS_BUS_FAULT | STATUS_PARSE_FAULT | \
					 STATUS_DECODER_FAULT | STATUS_ECC_FAULT | \
					 STATUS_BRANCH_FAULT)
#define NPU_CMD				0x008
#define   CMD_MAY_POWER_DOWN		GENMASK(3, 2)
#define NPU_QBASE_LO			0x010
#define NPU_QBASE_HI			0x014
#define NPU_QREAD			0x018
#define NPU_CONFIG			0x028
#define   NPU_CONFIG_PRODUCT		GENMASK(31, 28)
#define   NPU_CONFIG_LOG2_MACS		GENMASK(3, 0)
#define NPU_REGIONCFG			0x03c

/* From the product's pmu_offset. */
#define PMCR				0x180
#define   PMCR_ENABLE			BIT(0)
#define   PMCR_ZERO_COUNTERS		GENMASK(2, 1)
#define   PMCR_MASK_ENABLE		BIT(3)
#define   PMCR_COUNTERS			GENMASK(15, 11)
#define PMCNTENSET			0x184
#define PMCNTENCLR			0x188
#define   PMCNTEN_CYCLES		BIT(31)
#define PMCCNTR_LO			0x1a0
#define PMCCNTR_HI			0x1a4
#define   PMCCNTR_BITS			GENMASK_ULL(47, 0)
#define PMCCNTR_CFG			0x1a8
#define   PMCCNTR_CFG_FREE_RUNNING	0
#define   PMCCNTR_CFG_JOB_TIMER		0x00200023
#define PMCAXI_CHAN			0x1ac
#define   PMCAXI_CHAN_CHANNEL		GENMASK(3, 0)
#define   PMCAXI_CHAN_PORT		GENMASK(9, 8)
#define   PMCAXI_CHAN_FILTER		BIT(10)
#define PMEVCNTR(n)			(0x300 + 4 * (n))
#define PMEVTYPER(n)			(0x380 + 4 * (n))
#define   PMEVTYPER_BITS		GENMASK(15, 0)
#define PMU_END				0x400

#define EVENT_CYCLE			0x011
#define EVENT_NPU_ACTIVE		0x023
/* On U85 these are the sums of the SRAM ports, and of the EXT ports. */
#define EVENT_AXI0_READ_BEATS		0x082
#define EVENT_AXI0_WRITE_BEATS		0x087
#define EVENT_AXI1_READ_BEATS		0x182
#define EVENT_AXI1_WRITE_BEATS		0x187

#endif /* ETHOSU_PMU_REGS_H */
