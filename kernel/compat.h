/* SPDX-License-Identifier: GPL-2.0-only */
/* All that differs between the supported kernels, from Linux 6.1 on. */
#ifndef ETHOSU_PMU_COMPAT_H
#define ETHOSU_PMU_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/version.h>

#ifndef IRQF_COND_ONESHOT
#define IRQF_COND_ONESHOT		0
#endif

#ifndef __flatten
#define __flatten			__attribute__((__flatten__))
#endif

/* Some releases of Linux 6.18 have these, but with no default for @gfp. */
#ifndef kzalloc_obj
#define kzalloc_obj(object, gfp)		kzalloc(sizeof(object), gfp)
#define kzalloc_objs(object, count, gfp)	kcalloc(count, sizeof(object), gfp)
#endif

/*
 * After CPU hotplug, Linux 6.1 can take a software leader in our context for one
 * in its own. To move it, it would then lock that context's mutex twice.
 */
static inline bool ethosu_joining_deadlocks(struct perf_event *leader, struct pmu *pmu)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
	return (leader->group_caps & PERF_EV_CAP_SOFTWARE) && leader->ctx->pmu == pmu;
#else
	return false;
#endif
}

/*
 * In Linux 6.1 a task's context can point to our PMU until that task exits. So a copy of
 * the software PMU stays in its place. Returns whether @pmu may be freed.
 */
static inline bool ethosu_unregister_task_pmu(struct pmu *pmu)
{
	perf_pmu_unregister(pmu);
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
	*pmu = *raw_cpu_ptr(pmu->pmu_cpu_context)->ctx.pmu;
	return false;
#else
	return true;
#endif
}

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
/* Some stable branches have the function, so this one needs another name. */
static inline void ethosu_hrtimer_setup(struct hrtimer *timer,
					enum hrtimer_restart (*function)(struct hrtimer *),
					clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}

#define hrtimer_setup ethosu_hrtimer_setup
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 17, 0)
#define ETHOSU_TRACE_QUEUE	"drm_sched_job"
#define ETHOSU_TRACE_RUN	"drm_run_job"
#define ETHOSU_TRACE_DONE	"drm_sched_process_job"
#else
#define ETHOSU_TRACE_QUEUE	"drm_sched_job_queue"
#define ETHOSU_TRACE_RUN	"drm_sched_job_run"
#define ETHOSU_TRACE_DONE	"drm_sched_job_done"
#endif

#endif /* ETHOSU_PMU_COMPAT_H */
