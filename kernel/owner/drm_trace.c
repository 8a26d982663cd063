// SPDX-License-Identifier: GPL-2.0-only
/* Probes on the DRM scheduler, through which accel/ethosu runs its jobs. So do other devices. */

#include <drm/gpu_scheduler.h>
#include <linux/module.h>
#include <linux/tracepoint.h>

#include "../ethosu_pmu.h"

static void job_queued(void *data, struct drm_sched_job *job, struct drm_sched_entity *entity)
{
	struct dma_fence *fence = &job->s_fence->finished;
	struct ethosu_npu *npu = data;

	if (job->sched->dev == npu->dev)
		ethosu_inference_queued(npu, fence->context, fence->seqno);
}

static void job_run(void *data, struct drm_sched_job *job, struct drm_sched_entity *entity)
{
	struct dma_fence *fence = &job->s_fence->finished;
	struct ethosu_npu *npu = data;

	if (job->sched->dev == npu->dev)
		ethosu_inference_run(npu, fence->context, fence->seqno, fence->error);
}

static void job_done(void *data, struct drm_sched_fence *fence)
{
	struct ethosu_npu *npu = data;

	if (fence->sched->dev == npu->dev)
		ethosu_inference_done(npu, fence->finished.context, fence->finished.seqno);
}

static const struct {
	const char *name;
	void *function;
} probes[ETHOSU_NR_PROBES] = {
	{ ETHOSU_TRACE_QUEUE, job_queued },
	{ ETHOSU_TRACE_RUN, job_run },
	{ ETHOSU_TRACE_DONE, job_done },
};

static bool found_all(const struct ethosu_tracer *tracer)
{
	for (int i = 0; i < ETHOSU_NR_PROBES; i++)
		if (!tracer->found[i])
			return false;
	return true;
}

static void tracepoint_coming(struct tracepoint *tracepoint, void *data)
{
	struct ethosu_tracer *tracer = data;

	for (int i = 0; i < ETHOSU_NR_PROBES; i++) {
		if (tracer->found[i] || strcmp(tracepoint->name, probes[i].name))
			continue;
		if (tracer->npu &&
		    tracepoint_probe_register(tracepoint, probes[i].function, tracer->npu))
			return;
		tracer->found[i] = tracepoint;
		if (tracer->npu && found_all(tracer))
			ethosu_set_traced(tracer->npu, true);
	}
}

static void tracepoint_going(struct tracepoint *tracepoint, void *data)
{
	struct ethosu_tracer *tracer = data;

	for (int i = 0; i < ETHOSU_NR_PROBES; i++) {
		if (!tracer->npu || tracer->found[i] != tracepoint)
			continue;
		ethosu_set_traced(tracer->npu, false);
		tracepoint_probe_unregister(tracepoint, probes[i].function, tracer->npu);
		tracer->found[i] = NULL;
	}
}

/* Also called for every module as the notifier is registered and unregistered. */
static int module_changed(struct notifier_block *nb, unsigned long action, void *data)
{
#ifdef CONFIG_MODULES
	struct ethosu_tracer *tracer = container_of(nb, struct ethosu_tracer, modules);
	struct module *mod = ((struct tp_module *)data)->mod;

	for (unsigned int i = 0; i < mod->num_tracepoints; i++) {
		struct tracepoint *tracepoint = tracepoint_ptr_deref(&mod->tracepoints_ptrs[i]);

		if (action == MODULE_STATE_COMING)
			tracepoint_coming(tracepoint, tracer);
		else
			tracepoint_going(tracepoint, tracer);
	}
#endif
	return NOTIFY_OK;
}

static void start(struct ethosu_tracer *tracer)
{
	for_each_kernel_tracepoint(tracepoint_coming, tracer);
	tracer->modules.notifier_call = module_changed;
	register_tracepoint_module_notifier(&tracer->modules);
}

void ethosu_trace_listen(struct ethosu_npu *npu, bool listen)
{
	struct ethosu_tracer *tracer = &npu->tracer;

	if (listen && !tracer->npu) {
		tracer->npu = npu;
		start(tracer);
	} else if (!listen && tracer->npu) {
		unregister_tracepoint_module_notifier(&tracer->modules);
		for_each_kernel_tracepoint(tracepoint_going, tracer);
		tracer->npu = NULL;
	}
}

bool ethosu_trace_available(void)
{
	struct ethosu_tracer tracer = {};

	start(&tracer);
	unregister_tracepoint_module_notifier(&tracer.modules);
	return found_all(&tracer);
}
