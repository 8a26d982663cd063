/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * Arm Ethos-U PMU: event encoding, and the records in the sampler's AUX ring.
 *
 * The events of ethosu_<n> are system-wide: open them with pid -1, on the CPU in
 * its cpumask. Those of ethosu_task_<n> count the jobs that one task submits: open
 * them with its pid. Neither takes an exclude_* flag or a sample period.
 *
 * After a gap, an event's running time is less than its enabled time.
 */
#ifndef _UAPI_ETHOSU_PMU_H
#define _UAPI_ETHOSU_PMU_H

#include <linux/types.h>

/*
 * perf_event_attr.config, also described by format/ in sysfs.
 *
 * The NPU has one channel filter. Latency events always obey axi_channel and
 * axi_port. Port events obey them if axi_filter is set, and must leave them 0
 * otherwise. Events that need different filters cannot count together.
 *
 * Events with equal configs share a counter. "cycle" and the events below
 * need none.
 */
#define ETHOSU_PMU_CONFIG_EVENT			0x00000fff
#define ETHOSU_PMU_CONFIG_EXCLUDE_PORTS		0x0000f000 /* U85 only */
#define ETHOSU_PMU_CONFIG_AXI_CHANNEL		0x000f0000
#define ETHOSU_PMU_CONFIG_AXI_PORT		0x00300000
#define ETHOSU_PMU_CONFIG_AXI_FILTER		0x00400000

/*
 * Rises between two reads if any of the NPU's events may have lost counts between
 * them: by 1 for each new gap, and by 1 if one was still open at the first read.
 * For one task, it counts the jobs that had a gap.
 */
#define ETHOSU_PMU_EVENT_GAPS			0x800

/*
 * The sampler writes records into its AUX ring: open it pinned, map the ring,
 * then enable it. On 32-bit kernels only the low 32 bits of aux_head count.
 * It reports whatever the NPU's counters count, so events need not be in its
 * group and may come and go while it runs. Several samplers can run at once.
 *
 * read(2) takes a sample, publishes the ring and returns the number of samples
 * written so far. Disabling the sampler ends its records with a STOP.
 *
 * config1 is the interval between samples in nanoseconds, or 0 for none.
 */
#define ETHOSU_PMU_EVENT_SAMPLER		0x801

/* Jobs, and the nanoseconds from the begin of each to its end. Not every board has them. */
#define ETHOSU_PMU_EVENT_JOBS			0x802
#define ETHOSU_PMU_EVENT_BUSY_TIME		0x803

/*
 * In caps/sampler_version. It changes only if a reader of this header could no
 * longer read the records. A sampler has the options that format/ lists.
 */
#define ETHOSU_PMU_SAMPLER_VERSION		1

#define ETHOSU_PMU_MIN_INTERVAL_NS		10000ULL
#define ETHOSU_PMU_MAX_INTERVAL_NS		(365ULL * 86400 * 1000000000)

/* The sampler's config2. Write BEGIN and END records: */
#define ETHOSU_PMU_SAMPLER_INFERENCES		0x1ULL
/* With INFERENCES, sample only between a BEGIN and its END, at varying phases: */
#define ETHOSU_PMU_SAMPLER_SKIP_IDLE		0x2ULL
/* Let the NPU sleep when it is idle, where the driver can follow that: */
#define ETHOSU_PMU_SAMPLER_MAY_SLEEP		0x4ULL
/* With INFERENCES, also report those that were submitted before the sampler was enabled: */
#define ETHOSU_PMU_SAMPLER_EARLY		0x8ULL
/*
 * With INFERENCES: the other events in the sampler's group take turns of this many
 * jobs, on the counters that no ordinary event needs. Any number of them may be in
 * the group. Their counts are only in the records: read(2) gives 0 for them.
 */
#define ETHOSU_PMU_SAMPLER_TURN_JOBS		0x000000000000ff00ULL
/* How often to look for approximate boundaries: 10 or more, or 0 for 100: */
#define ETHOSU_PMU_SAMPLER_POLL_US		0x00000000ffff0000ULL
/*
 * How long a record may wait before the driver publishes it by advancing
 * aux_head. A quarter of the ring is published without waiting. Set
 * aux_watermark to 1 for poll(2) to return each time.
 */
#define ETHOSU_PMU_SAMPLER_LATENCY_US		0xffffffff00000000ULL

enum ethosu_pmu_record_type {
	ETHOSU_PMU_RECORD_SAMPLE = 1,	/* no payload */
	ETHOSU_PMU_RECORD_SETUP = 2,	/* struct ethosu_pmu_setup */
	ETHOSU_PMU_RECORD_BEGIN = 3,	/* struct ethosu_pmu_inference */
	ETHOSU_PMU_RECORD_END = 4,	/* struct ethosu_pmu_inference */
	ETHOSU_PMU_RECORD_GAP = 5,	/* struct ethosu_pmu_gap */
	ETHOSU_PMU_RECORD_LOST = 6,	/* struct ethosu_pmu_lost */
	ETHOSU_PMU_RECORD_STOP = 7,	/* struct ethosu_pmu_stop */
};

/* A gap is open, so counts stand still. Cycles may advance, but not exactly. */
#define ETHOSU_PMU_RECORD_IN_GAP		0x1
/* The NPU's registers were not read: qread and status are 0. Counts may still be exact. */
#define ETHOSU_PMU_RECORD_UNREADABLE		0x2

/**
 * struct ethosu_pmu_record - the start of every record
 * @type: an &enum ethosu_pmu_record_type; skip those that you do not know
 * @nr_counts: length of @counts, the same in all records of one NPU
 * @size: bytes in the whole record, a multiple of 8
 * @flags: ETHOSU_PMU_RECORD_* flags
 * @time_ns: CLOCK_MONOTONIC; never decreases
 * @cycles: running total of NPU cycles
 * @qread: the QREAD register, an offset in the command stream
 * @status: the STATUS register
 * @counts: running total of each hardware counter
 *
 * The payload follows @counts, and may grow at its end. Records are in the
 * CPU's byte order, and wrap around the end of the ring.
 *
 * Totals never decrease and have no defined origin. The difference between two
 * successive records belongs to the events named by the last SETUP before the
 * second of them. A SETUP is the first record after the sampler is enabled.
 * If the ring is full then, a LOST comes first, and the STOP may not fit.
 */
struct ethosu_pmu_record {
	__u8 type;
	__u8 nr_counts;
	__u16 size;
	__u32 flags;
	__u64 time_ns;
	__u64 cycles;
	__u32 qread;
	__u32 status;
	__u64 counts[];
};

#define ETHOSU_PMU_MAX_COUNTERS			8

/* Boundaries come from the owner, not from polling. */
#define ETHOSU_PMU_SETUP_EXACT_BOUNDARIES	0x1
/* @cycles may stand still between inferences. */
#define ETHOSU_PMU_SETUP_NO_IDLE_CYCLES		0x2
/* The driver keeps the NPU from sleeping, so no inference has to wake it. */
#define ETHOSU_PMU_SETUP_KEPT_AWAKE		0x4
/* The kernel is not told @clock_hz, and has measured it. */
#define ETHOSU_PMU_SETUP_CLOCK_MEASURED		0x8
/* The inferences so far were too short to rule out a lower rate than @clock_hz. */
#define ETHOSU_PMU_SETUP_CLOCK_AT_MOST		0x10

/**
 * struct ethosu_pmu_setup - what the records that follow mean
 * @clock_hz: the NPU's clock rate, or 0 if it is not known
 * @interval_ns: the interval in force: longer than was asked for, if throttled
 * @flags: ETHOSU_PMU_SETUP_* flags
 * @poll_ns: the interval at which the NPU is polled for boundaries, or 0
 * @config: the event in each counter, as in perf_event_attr.config, or 0
 *
 * Written again whenever one of these changes.
 */
struct ethosu_pmu_setup {
	__u64 clock_hz;
	__u64 interval_ns;
	__u32 flags;
	__u32 poll_ns;
	__u32 config[ETHOSU_PMU_MAX_COUNTERS];
};

/* Found by polling: times are off by up to one poll, and the process unknown. */
#define ETHOSU_PMU_INFERENCE_APPROXIMATE	0x1
/* No idle moment was seen next to it, or a poll was late: it may share a neighbour's counts. */
#define ETHOSU_PMU_INFERENCE_UNSEPARATED	0x2
/* END only. A gap overlaps it. */
#define ETHOSU_PMU_INFERENCE_GAP		0x4
/* END only. It faulted, was abandoned or never started. */
#define ETHOSU_PMU_INFERENCE_FAILED		0x8
/* It was submitted before the sampler was enabled, so its counts are not whole. */
#define ETHOSU_PMU_INFERENCE_EARLY		0x10

/**
 * struct ethosu_pmu_inference - one run of one command stream
 * @sequence: the same in a BEGIN and its END, and one more for the next pair
 * @queued_ns: when it was submitted, or 0 if not known
 * @qbase: END only: the bus address of the stream or of its network, or 0 if not known
 * @pid: the submitting process in the sampler's PID namespace, or 0 if not known there
 * @flags: ETHOSU_PMU_INFERENCE_* flags
 * @regioncfg: END only: the REGIONCFG register, unless the record is UNREADABLE
 * @reserved: 0
 * @comm: the name of that process, padded with NULs
 * @begin_ns: when it began. That is the time of its BEGIN, unless it is EARLY
 * @tid: the submitting thread, like @pid
 * @wake_ns: how much of the time from @queued_ns to @begin_ns it took to wake the NPU
 *
 * Its counts are END's totals less BEGIN's, and END's qread is the length of
 * the stream unless the record is UNREADABLE. Inferences never overlap. One that
 * is under way when the sampler is enabled has neither record, except with
 * ETHOSU_PMU_SAMPLER_EARLY. One that is under way when it is disabled has no END.
 */
struct ethosu_pmu_inference {
	__u64 sequence;
	__u64 queued_ns;
	__u64 qbase;
	__u32 pid;
	__u32 flags;
	__u32 regioncfg;
	__u32 reserved;
	char comm[16];
	__u64 begin_ns;
	__u32 tid;
	__u32 wake_ns;
};

enum ethosu_pmu_gap_cause {
	ETHOSU_PMU_GAP_RESET = 1,	/* the PMU was wiped or stopped */
	ETHOSU_PMU_GAP_FOREIGN = 2,	/* somebody else is using the PMU */
	ETHOSU_PMU_GAP_GATED = 3,	/* the NPU is off, or its firmware is */
	ETHOSU_PMU_GAP_ABSENT = 4,	/* no driver owns the NPU */
	ETHOSU_PMU_GAP_SLEEP = 5,	/* system sleep */
	ETHOSU_PMU_GAP_HOTPLUG = 6,	/* the events moved to another CPU */
	ETHOSU_PMU_GAP_ZEROED = 7,	/* the owner zeroed counts not yet read */
	ETHOSU_PMU_GAP_LATE = 8,	/* a counter may have wrapped unseen */
	ETHOSU_PMU_GAP_OWNER = 9,	/* no counter is left for an event */
};

/**
 * struct ethosu_pmu_gap - counts were lost, and are not estimated
 * @since_ns: the last time up to which they are exact
 * @cause: an &enum ethosu_pmu_gap_cause
 * @reserved: 0
 *
 * The gap lasts until the first record without IN_GAP, which may be this one.
 *
 * GAP_OWNER concerns only the events that SETUP leaves out. GAP_HOTPLUG follows a
 * STOP and a SETUP that the user did not ask for; perf has then also enabled any
 * event that was disabled.
 */
struct ethosu_pmu_gap {
	__u64 since_ns;
	__u32 cause;
	__u32 reserved;
};

/**
 * struct ethosu_pmu_lost - records that did not fit in the ring
 * @samples: SAMPLE records dropped since the record before this one
 * @inferences: END records dropped
 * @gaps: GAP records dropped
 * @setups: SETUP records dropped that changed what the counts mean. If not 0, the
 *	difference between @counts here and in the record before belongs to no known event
 *
 * Totals stay exact across a loss. If any SETUP was dropped, the newest follows.
 * An END may follow whose BEGIN was dropped.
 */
struct ethosu_pmu_lost {
	__u64 samples;
	__u64 inferences;
	__u64 gaps;
	__u64 setups;
};

/**
 * struct ethosu_pmu_stop - the last record, and the cost since the enable
 * @missed: samples that were never taken, as the timer was late or throttled
 * @interrupts: the NPU's timer interrupts, which all its samplers share
 * @busy_ns: time in the timer's handler, estimated from one call in 61. The
 *	kernel's own entry and exit are not in it
 */
struct ethosu_pmu_stop {
	__u64 missed;
	__u64 interrupts;
	__u64 busy_ns;
};

#endif /* _UAPI_ETHOSU_PMU_H */
