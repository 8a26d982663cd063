/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ETHOSU_PMU_H
#define ETHOSU_PMU_H

#include <linux/bitfield.h>
#include <linux/clk.h>
#include <linux/io.h>
#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/notifier.h>
#include <linux/perf_event.h>
#include <linux/remoteproc.h>
#include <linux/smp.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "compat.h"
#include "regs.h"
#include "uapi/ethosu_pmu.h"

#define ETHOSU_NEVER		U64_MAX
#define ETHOSU_POLL_NS		(100 * NSEC_PER_USEC)
#define ETHOSU_QUEUED_JOBS	128
#define ETHOSU_NR_PROBES	3

struct ethosu_npu;

enum ethosu_event_kind {
	ETHOSU_KIND_CORE,
	ETHOSU_KIND_IDLE,	/* also counts between jobs */
	ETHOSU_KIND_PORT,	/* can be filtered by channel */
	ETHOSU_KIND_PORT_IDLE,
	ETHOSU_KIND_LATENCY,	/* always filtered by channel */
};

struct ethosu_event {
	const char *name;
	u16 code;
	u8 kind;
	u8 families;
};

struct ethosu_product {
	const char *name;
	u32 pmu_offset;
	u32 terms;		/* the config bits that it has */
	u16 channels;		/* the values that axi_channel may take */
	u8 family;
	u8 counters;
	u8 bytes_per_beat;
	u8 max_per_cycle;	/* the most that any event counts in one cycle */
};

/* How far to check that the PMU is still programmed as we left it. */
enum ethosu_check {
	ETHOSU_CHECK_QUICK,
	ETHOSU_CHECK_FULL,
	ETHOSU_CHECK_JOB_START,	/* in full, while the owner is known not to write */
	ETHOSU_CHECK_JOB_END,	/* in full, at the owner's interrupt */
};

/* The driver that has bound the NPU, and how to count beside it. */
struct ethosu_owner {
	const char *name;
	/* Adds to the totals and sets the state. Returns why counts were lost, or 0. */
	u32 (*read)(struct ethosu_npu *npu, enum ethosu_check check);
	bool schedules_with_drm;
	bool gates_by_runtime_pm;
	bool zeroes_every_job;
	bool leaves_only_job_timer;
	bool shares_interrupt;
	bool runs_on_firmware;
};

enum ethosu_state {
	ETHOSU_UNUSED,
	ETHOSU_OURS,
	ETHOSU_FOREIGN,
	ETHOSU_GATED,
	ETHOSU_ABSENT,
};

enum ethosu_group_read {
	ETHOSU_GROUP_READ_NONE,
	ETHOSU_GROUP_READ_PENDING,
	ETHOSU_GROUP_READ_DONE,
};

/* Reasons to touch no register. */
#define ETHOSU_BLOCK_UNHELD	BIT(0)
#define ETHOSU_BLOCK_DOMAIN	BIT(1)
#define ETHOSU_BLOCK_SLEEP	BIT(2)
#define ETHOSU_BLOCK_FIRMWARE	BIT(3)

/* A struct ethosu_pmu_record with room for its counts. */
struct ethosu_snapshot {
	u8 type;
	u8 nr_counts;
	u16 size;
	u32 flags;
	u64 time_ns;
	u64 cycles;
	u32 qread;
	u32 status;
	u64 counts[ETHOSU_PMU_MAX_COUNTERS];
};

/* The distinct configs that a set of events needs counters for. */
struct ethosu_demand {
	u32 config[ETHOSU_PMU_MAX_COUNTERS];
	unsigned int users[ETHOSU_PMU_MAX_COUNTERS];
};

struct ethosu_counter {
	struct ethosu_counter *next;	/* in use */
	void __iomem *reg;
	u64 *total;
	u32 fetched;
	u32 folded;
};

/* The registers' contents, while the state is ETHOSU_OURS. */
struct ethosu_counters {
	struct ethosu_counter *first;	/* in use */
	struct ethosu_counter *middle;
	u64 last_cycles;
	u32 new_cycles;		/* these two as fetched, and not yet folded */
	u32 qread;
	struct ethosu_counter counter[ETHOSU_PMU_MAX_COUNTERS];
	u32 config[ETHOSU_PMU_MAX_COUNTERS];
	u32 channel;
	u32 used;		/* a bit for each counter with a config */
	u32 job_only;		/* those of them that stand still between jobs */
};

struct ethosu_job {
	u64 context;		/* of its fence, with seqno */
	u64 seqno;
	struct ethosu_pmu_inference info;
};

struct ethosu_ring {
	struct perf_output_handle handle;
	struct ethosu_pages *pages;	/* NULL unless the handle is open */
	unsigned long written;		/* since the handle was opened */
};

struct ethosu_sampler {
	struct list_head node;
	struct perf_event *event;
	struct ethosu_ring ring;
	struct ethosu_pmu_setup setup;
	struct ethosu_pmu_lost lost;
	struct ethosu_pmu_stop cost;
	u64 interval_ns;
	u64 latency_ns;
	u64 samples;
	u64 stopped_ns;
	u64 sample_ns;		/* when the next sample is due */
	u64 publish_ns;		/* when the ring must be published */
	u32 poll_ns;
	bool inferences;
	bool skip_idle;
	bool in_job;
	bool losing;
};

/* Ticks that were planned to be nothing but a sample. */
struct ethosu_burst {
	unsigned int left;
	struct ethosu_sampler *sampler;
	void *cursor;
};

struct ethosu_timer {
	struct hrtimer hrtimer;
	call_single_data_t kick;
	struct irq_work local_kick;
	bool kicking;
	bool floor_changed;
	unsigned int until_measure;
	u64 deadline_ns;
	u64 last_deadline_ns;
	u64 floor_ns;		/* the shortest period that this CPU can afford */
	u64 min_late_ns;
	u64 min_sleep_ns;
	u64 last_busy_ns;
	u64 interrupts;
	u64 busy_ns;
};

struct ethosu_tracer {
	struct notifier_block modules;
	struct ethosu_npu *npu;		/* NULL to look for tracepoints without probing */
	struct tracepoint *found[ETHOSU_NR_PROBES];
};

struct ethosu_npu {
	/* Constant once the PMU is registered. */
	struct pmu pmu;
	struct list_head node;
	struct hlist_node cpuhp_node;
	struct device *dev;
	const struct ethosu_owner *owner;
	const struct ethosu_product *product;
	struct attribute_group event_group;
	const struct attribute_group *groups[5];
	struct perf_pmu_events_attr *event_attrs;
	struct attribute **event_list;
	void __iomem *regs;
	void __iomem *pmu_regs;
	unsigned int usable_counters;
	unsigned int macs_per_cycle;
	char name[16];
	bool registered;

	/* Guards the rest of this paragraph. Never held across a hotplug lock. */
	struct mutex power_mutex;
	unsigned int users;
	bool attached;
	bool held;
	bool watching_domain;
	int irq;		/* the owner's, while we share it; else 0 */
	struct clk_bulk_data *clocks;
	int nr_clocks;
	struct clk *core_clock;
	struct notifier_block clock_notifier;
	struct notifier_block domain_notifier;
	struct notifier_block sleep_notifier;

	/* This paragraph belongs to listen_work. */
	struct work_struct listen_work;
	struct ethosu_tracer tracer;
	struct rproc *rproc;
	struct rproc_subdev subdev;

	/*
	 * Guards every register access and all that follows, with the samplers.
	 * The timer is started, and rings are published, only on event_cpu.
	 */
	raw_spinlock_t lock;
	int cpu;		/* where new events go */
	int event_cpu;		/* where the active events are */
	int dirty_cpu;		/* where events await a commit, or -1 */
	bool active;
	bool migrating;
	enum ethosu_group_read group_read;
	struct list_head events;
	struct list_head samplers;
	struct ethosu_demand demand;
	struct ethosu_counters counters;
	struct ethosu_snapshot now;
	struct ethosu_timer timer;
	struct ethosu_burst burst;
	enum ethosu_state state;
	unsigned int blocked;
	u32 id;
	u32 config;
	u64 clock_hz;
	u64 usable_ns;		/* no access before this time */
	u64 read_ns;		/* the time of the read before this one */
	u64 checked_ns;		/* the time of the last full check */
	u64 free_ns;		/* since when another user has seemed to be done */
	u64 gaps;
	u32 gap;		/* the cause of the open gap, or 0 */
	bool uncounted;		/* the owner leaves no counter for some event */
	bool zeroed;		/* by the owner, since the read before this one */
	bool was_zeroed;	/* these two as that read found them */
	bool was_running;
	bool traced;
	u32 poll_ns;		/* 0 unless the NPU has to be polled */
	bool in_job;
	struct ethosu_job job;
	struct ethosu_job queued[ETHOSU_QUEUED_JOBS];
	unsigned int nr_queued;
};

static inline struct ethosu_npu *to_ethosu_npu(struct pmu *pmu)
{
	return container_of(pmu, struct ethosu_npu, pmu);
}

/* Set around the lock, so that code traced from inside it knows not to take it again. */
DECLARE_PER_CPU(bool, ethosu_locking);

static inline void ethosu_lock_in_irq(struct ethosu_npu *npu) __acquires(&npu->lock)
{
	__this_cpu_write(ethosu_locking, true);
	raw_spin_lock(&npu->lock);
}

static inline void ethosu_unlock_in_irq(struct ethosu_npu *npu) __releases(&npu->lock)
{
	raw_spin_unlock(&npu->lock);
	__this_cpu_write(ethosu_locking, false);
}

static inline unsigned long ethosu_lock(struct ethosu_npu *npu) __acquires(&npu->lock)
{
	unsigned long flags;

	local_irq_save(flags);
	ethosu_lock_in_irq(npu);
	/* Whatever the caller changes, the plan may no longer hold. */
	npu->burst.left = 0;
	return flags;
}

static inline void ethosu_unlock(struct ethosu_npu *npu, unsigned long flags) __releases(&npu->lock)
{
	ethosu_unlock_in_irq(npu);
	local_irq_restore(flags);
}

static inline u32 ethosu_read(struct ethosu_npu *npu, u32 reg)
{
	return readl_relaxed(npu->regs + reg);
}

static inline u32 ethosu_pmu_read(struct ethosu_npu *npu, u32 reg)
{
	return readl_relaxed(npu->pmu_regs + reg);
}

static inline void ethosu_pmu_write(struct ethosu_npu *npu, u32 reg, u32 value)
{
	writel_relaxed(value, npu->pmu_regs + reg);
}

/* Writes are posted, and must land before the lock is dropped and the NPU can be gated. */
static inline void ethosu_pmu_flush(struct ethosu_npu *npu)
{
	readl(npu->pmu_regs + PMCR);
}

/* products.c */
extern const struct ethosu_event ethosu_events[];
extern const unsigned int ethosu_nr_events;
const struct ethosu_product *ethosu_product_from_config(u32 config);
bool ethosu_config_valid(const struct ethosu_product *product, u64 config);
bool ethosu_config_counts_idle(const struct ethosu_product *product, u32 config);
bool ethosu_demand_add(struct ethosu_npu *npu, struct ethosu_demand *demand, u32 config);
void ethosu_demand_remove(struct ethosu_demand *demand, u32 config);
u32 ethosu_demand_channel(struct ethosu_npu *npu, const struct ethosu_demand *demand);

/* counters.c */
int ethosu_counters_find(const u32 *configs, u32 config);
void ethosu_counters_assign(struct ethosu_npu *npu);
void ethosu_counters_arm(struct ethosu_npu *npu);
void ethosu_counters_disarm(struct ethosu_npu *npu);
bool ethosu_counters_intact(struct ethosu_npu *npu);
u64 ethosu_counters_read_cycles(struct ethosu_npu *npu);
u32 ethosu_counters_fetch(struct ethosu_npu *npu, bool full);

/* owners.c */
extern const struct ethosu_owner ethosu_mainline_owner;
extern const struct ethosu_owner ethosu_direct_owner;
extern const struct ethosu_owner ethosu_firmware_owner;

/* state.c */
u32 ethosu_unreachable(struct ethosu_npu *npu);
void ethosu_update(struct ethosu_npu *npu, u64 now_ns, enum ethosu_check check);
void ethosu_deactivate(struct ethosu_npu *npu);
u32 ethosu_open_gap(struct ethosu_npu *npu);
void ethosu_report_gap(struct ethosu_npu *npu, u32 cause);
void ethosu_block(struct ethosu_npu *npu, unsigned int reason);
void ethosu_unblock(struct ethosu_npu *npu, unsigned int reason, u64 delay_ns);
void ethosu_set_clock(struct ethosu_npu *npu, u64 hz);
void ethosu_set_traced(struct ethosu_npu *npu, bool traced);

/* inference.c */
void ethosu_inference_queued(struct ethosu_npu *npu, u64 context, u64 seqno);
void ethosu_inference_run(struct ethosu_npu *npu, u64 context, u64 seqno, bool cancelled);
void ethosu_inference_done(struct ethosu_npu *npu, u64 context, u64 seqno);
void ethosu_inference_find_begin(struct ethosu_npu *npu, struct ethosu_snapshot *before,
				 bool lost);
void ethosu_inference_find_end(struct ethosu_npu *npu);

/* ring.c */
void *ethosu_ring_setup(struct perf_event *event, void **pages, int nr_pages, bool overwrite);
void ethosu_ring_free(void *pages);
bool ethosu_ring_open(struct ethosu_ring *ring, struct perf_event *event);
void ethosu_ring_close(struct ethosu_ring *ring);
void ethosu_ring_write(struct ethosu_ring *ring, const void *data, size_t size);
void *ethosu_ring_span(const struct ethosu_ring *ring, size_t *size);
long ethosu_ring_until_due(const struct ethosu_ring *ring);

static inline unsigned long ethosu_ring_room(const struct ethosu_ring *ring)
{
	return ring->pages ? ring->handle.size - ring->written : 0;
}

/* sampler.c */
struct ethosu_sampler *ethosu_sampler_create(struct perf_event *event);
void ethosu_sampler_start(struct ethosu_npu *npu, struct ethosu_sampler *sampler);
void ethosu_sampler_stop(struct ethosu_npu *npu, struct ethosu_sampler *sampler);
void ethosu_sampler_read(struct ethosu_npu *npu, struct ethosu_sampler *sampler);
void ethosu_samplers_refresh(struct ethosu_npu *npu);
void ethosu_samplers_gap(struct ethosu_npu *npu, u32 cause);
void ethosu_samplers_begin(struct ethosu_npu *npu, struct ethosu_snapshot *at);
void ethosu_samplers_end(struct ethosu_npu *npu, struct ethosu_snapshot *at);
u64 ethosu_samplers_tick(struct ethosu_npu *npu);
void ethosu_samplers_plan_burst(struct ethosu_npu *npu, u64 until_ns);
void ethosu_samplers_publish(struct ethosu_npu *npu);
u64 ethosu_samplers_deadline(struct ethosu_npu *npu);

/* timer.c */
void ethosu_timer_init(struct ethosu_npu *npu);
void ethosu_timer_reschedule(struct ethosu_npu *npu);
void ethosu_timer_reschedule_soon(struct ethosu_npu *npu);
void ethosu_timer_exit(struct ethosu_npu *npu);
void ethosu_timer_stop(struct ethosu_npu *npu);
void ethosu_unlock_and_kick(struct ethosu_npu *npu, unsigned long flags) __releases(&npu->lock);

/* power.c */
void ethosu_power_init(struct ethosu_npu *npu);
void ethosu_power_exit(struct ethosu_npu *npu);
int ethosu_power_attach(struct ethosu_npu *npu);
void ethosu_power_detach(struct ethosu_npu *npu);
int ethosu_power_get(struct ethosu_npu *npu);
void ethosu_power_put(struct ethosu_npu *npu);

/* interrupt.c */
void ethosu_interrupt_share(struct ethosu_npu *npu);
void ethosu_interrupt_unshare(struct ethosu_npu *npu);

/* perf.c */
int ethosu_perf_init(void);
void ethosu_perf_exit(void);
int ethosu_perf_register(struct ethosu_npu *npu);
void ethosu_perf_unregister(struct ethosu_npu *npu);

/* sysfs.c */
int ethosu_sysfs_create(struct ethosu_npu *npu);
void ethosu_sysfs_free(struct ethosu_npu *npu);

/* firmware.c */
#ifdef CONFIG_REMOTEPROC
void ethosu_firmware_listen(struct ethosu_npu *npu, bool listen);
#else
static inline void ethosu_firmware_listen(struct ethosu_npu *npu, bool listen) {}
#endif

/* trace.c */
#ifdef CONFIG_TRACEPOINTS
void ethosu_trace_listen(struct ethosu_npu *npu, bool listen);
bool ethosu_trace_available(void);
#else
static inline void ethosu_trace_listen(struct ethosu_npu *npu, bool listen) {}
static inline bool ethosu_trace_available(void) { return false; }
#endif

#endif /* ETHOSU_PMU_H */
