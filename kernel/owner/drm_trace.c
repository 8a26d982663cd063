// SPDX-License-Identifier: GPL-2.0-only
/* Probes on the DRM scheduler, through which accel/ethosu runs its jobs. So do other devices. */

#include <drm/gpu_scheduler.h>
#include <linux/module.h>
#include <linux/tracepoint.h>
#include <linux/workqueue.h>

#include "../compat.h"
#include "../events.h"
#include "../sampler/jobs.h"
#include "../sampler/timer.h"
#include "../update.h"
#include "drm_trace.h"

#define NR_PROBES	3
#define QUEUED_JOBS	128

struct ethosu_drm_job {
	u64 context;		/* of its fence, with seqno */
	u64 seqno;
	struct ethosu_pmu_inference info;
};

struct ethosu_probes {
	struct notifier_block modules;
	struct ethosu_drm_trace *trace;	/* NULL to look for tracepoints without probing */
	struct tracepoint *found[NR_PROBES];
};

struct ethosu_drm_trace {
	struct ethosu_npu *npu;
	struct work_struct work;
	struct ethosu_probes probes;	/* belongs to the work */
	bool wanted;

	/* Under the NPU's lock. */
	u64 running_context;
	u64 running_seqno;
	unsigned int nr_queued;
	struct ethosu_drm_job queued[QUEUED_JOBS];
};

/* Runs in the process that submits the job. */
static void ethosu_drm_job_queued(void *data, struct drm_sched_job *sched_job,
				  struct drm_sched_entity *entity)
{
	struct ethosu_drm_trace *trace = data;
	struct ethosu_npu *npu = trace->npu;
	struct ethosu_drm_job *job;
	unsigned long flags;

	if (sched_job->sched->dev != npu->dev)
		return;

	flags = ethosu_lock(npu);
	job = &trace->queued[trace->nr_queued++ % QUEUED_JOBS];
	job->context = sched_job->s_fence->finished.context;
	job->seqno = sched_job->s_fence->finished.seqno;
	ethosu_job_note_submitter(&job->info);
	ethosu_unlock(npu, flags);
}

/* If it has been pushed out of the table, a later job of its queue still names the process. */
static void ethosu_drm_find_queued(struct ethosu_drm_trace *trace, const struct dma_fence *fence,
				   struct ethosu_pmu_inference *info)
{
	for (unsigned int age = 1; age <= QUEUED_JOBS; age++) {
		const struct ethosu_drm_job *queued =
			&trace->queued[(trace->nr_queued - age) % QUEUED_JOBS];

		if (queued->context != fence->context || queued->seqno < fence->seqno)
			continue;
		*info = queued->info;
		if (queued->seqno == fence->seqno)
			return;
		info->queued_ns = 0;
	}
}

static void ethosu_drm_end_job(struct ethosu_npu *npu)
{
	u32 status = npu->state->now.status & (STATUS_RUNNING | STATUS_END_REACHED | STATUS_FAULTS);

	if (status != STATUS_END_REACHED) {
		ethosu_job_end(npu, ETHOSU_PMU_INFERENCE_FAILED, 0);
		return;
	}

	/* Perhaps unsafe during a job; the next cannot start until its probe has had our lock. */
	ethosu_job_end(npu, 0,
		       ethosu_read(npu, NPU_QBASE_LO) | (u64)ethosu_read(npu, NPU_QBASE_HI) << 32);
	ethosu_events_next_turn(npu);
}

/* Runs before the owner writes any register for the job. */
static void ethosu_drm_job_run(void *data, struct drm_sched_job *sched_job,
			       struct drm_sched_entity *entity)
{
	struct dma_fence *fence = &sched_job->s_fence->finished;
	struct ethosu_drm_trace *trace = data;
	struct ethosu_pmu_inference info = {};
	struct ethosu_npu *npu = trace->npu;
	unsigned long flags;

	if (sched_job->sched->dev != npu->dev)
		return;

	flags = ethosu_lock(npu);
	if (npu->state->active && npu->state->exact_jobs) {
		ethosu_update(npu, ktime_get_ns(), ETHOSU_CHECK_JOB_START);
		/* This can overtake the last job's "done". */
		if (ethosu_job_is_open(npu))
			ethosu_drm_end_job(npu);

		trace->running_context = fence->context;
		trace->running_seqno = fence->seqno;
		ethosu_drm_find_queued(trace, fence, &info);
		ethosu_job_begin(npu, &info);
		if (fence->error)
			ethosu_job_end(npu, ETHOSU_PMU_INFERENCE_FAILED, 0);
	}
	ethosu_unlock_and_kick(npu, flags);
}

static void ethosu_drm_job_done(void *data, struct drm_sched_fence *fence)
{
	struct ethosu_drm_trace *trace = data;
	struct ethosu_npu *npu = trace->npu;
	unsigned long flags;

	if (fence->sched->dev != npu->dev)
		return;

	flags = ethosu_lock(npu);
	if (npu->state->active && npu->state->exact_jobs && ethosu_job_is_open(npu) &&
	    trace->running_context == fence->finished.context &&
	    trace->running_seqno == fence->finished.seqno) {
		ethosu_update(npu, ktime_get_ns(), ETHOSU_CHECK_FULL);
		ethosu_drm_end_job(npu);
	}
	ethosu_unlock_and_kick(npu, flags);
}

static const struct {
	const char *name;
	void *function;
} probe_table[NR_PROBES] = {
	{ ETHOSU_TRACE_QUEUE, ethosu_drm_job_queued },
	{ ETHOSU_TRACE_RUN, ethosu_drm_job_run },
	{ ETHOSU_TRACE_DONE, ethosu_drm_job_done },
};

static bool ethosu_probes_found_all(const struct ethosu_probes *probes)
{
	for (int i = 0; i < NR_PROBES; i++)
		if (!probes->found[i])
			return false;
	return true;
}

static void ethosu_drm_set_exact(struct ethosu_npu *npu, bool exact)
{
	unsigned long flags = ethosu_lock(npu);

	ethosu_update_if_active(npu);
	npu->state->exact_jobs = exact;
	ethosu_update_setup(npu);
	ethosu_unlock_and_kick(npu, flags);
}

static void ethosu_tracepoint_coming(struct tracepoint *tracepoint, void *data)
{
	struct ethosu_probes *probes = data;

	for (int i = 0; i < NR_PROBES; i++) {
		if (probes->found[i] || strcmp(tracepoint->name, probe_table[i].name))
			continue;
		if (probes->trace &&
		    tracepoint_probe_register(tracepoint, probe_table[i].function, probes->trace))
			return;
		probes->found[i] = tracepoint;
		if (probes->trace && ethosu_probes_found_all(probes))
			ethosu_drm_set_exact(probes->trace->npu, true);
	}
}

static void ethosu_tracepoint_going(struct tracepoint *tracepoint, void *data)
{
	struct ethosu_probes *probes = data;

	for (int i = 0; i < NR_PROBES; i++) {
		if (!probes->trace || probes->found[i] != tracepoint)
			continue;
		ethosu_drm_set_exact(probes->trace->npu, false);
		tracepoint_probe_unregister(tracepoint, probe_table[i].function, probes->trace);
		probes->found[i] = NULL;
	}
}

/* Also called for every module as the notifier is registered and unregistered. */
static int ethosu_module_changed(struct notifier_block *nb, unsigned long action, void *data)
{
#ifdef CONFIG_MODULES
	struct ethosu_probes *probes = container_of(nb, struct ethosu_probes, modules);
	struct module *mod = ((struct tp_module *)data)->mod;

	for (unsigned int i = 0; i < mod->num_tracepoints; i++) {
		struct tracepoint *tracepoint = tracepoint_ptr_deref(&mod->tracepoints_ptrs[i]);

		if (action == MODULE_STATE_COMING)
			ethosu_tracepoint_coming(tracepoint, probes);
		else
			ethosu_tracepoint_going(tracepoint, probes);
	}
#endif
	return NOTIFY_OK;
}

static void ethosu_probes_start(struct ethosu_probes *probes)
{
	for_each_kernel_tracepoint(ethosu_tracepoint_coming, probes);
	probes->modules.notifier_call = ethosu_module_changed;
	register_tracepoint_module_notifier(&probes->modules);
}

/* In a worker, since tracepoints take locks that perf's event_init may not. */
static void ethosu_drm_trace_work(struct work_struct *work)
{
	struct ethosu_drm_trace *trace = container_of(work, struct ethosu_drm_trace, work);
	struct ethosu_probes *probes = &trace->probes;
	bool wanted = READ_ONCE(trace->wanted);

	if (wanted && !probes->trace) {
		probes->trace = trace;
		ethosu_probes_start(probes);
	} else if (!wanted && probes->trace) {
		unregister_tracepoint_module_notifier(&probes->modules);
		for_each_kernel_tracepoint(ethosu_tracepoint_going, probes);
		probes->trace = NULL;
	}
}

void ethosu_drm_trace_listen(struct ethosu_drm_trace *trace, bool listen)
{
	WRITE_ONCE(trace->wanted, listen);
	schedule_work(&trace->work);
}

void ethosu_drm_trace_settle(struct ethosu_drm_trace *trace)
{
	flush_work(&trace->work);
}

bool ethosu_drm_trace_is_available(void)
{
	struct ethosu_probes probes = {};

	ethosu_probes_start(&probes);
	unregister_tracepoint_module_notifier(&probes.modules);
	return ethosu_probes_found_all(&probes);
}

struct ethosu_drm_trace *ethosu_drm_trace_create(struct ethosu_npu *npu)
{
	struct ethosu_drm_trace *trace = kzalloc_obj(*trace);

	if (!trace)
		return ERR_PTR(-ENOMEM);

	trace->npu = npu;
	INIT_WORK(&trace->work, ethosu_drm_trace_work);
	return trace;
}

void ethosu_drm_trace_destroy(struct ethosu_drm_trace *trace)
{
	flush_work(&trace->work);
	tracepoint_synchronize_unregister();
	kfree(trace);
}
