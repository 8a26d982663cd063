/* SPDX-License-Identifier: GPL-2.0-only */
/* What accel/ethosu needs and Linux 6.1 lacks. Its DRM core and scheduler stay as they are. */
#ifndef BACKPORT_H
#define BACKPORT_H

#include <linux/cleanup.h>
#include <linux/dma-mapping.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>
#include <linux/pm_runtime.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include <drm/drm_drv.h>
#include <drm/drm_utils.h>
#include <drm/gpu_scheduler.h>

struct drm_sched_init_args {
	const struct drm_sched_backend_ops *ops;
	u32 num_rqs;
	u32 credit_limit;
	long timeout;
	const char *name;
	struct device *dev;
};

int backport_sched_init(struct drm_gpu_scheduler *sched, const struct drm_sched_init_args *args);
enum drm_gpu_sched_stat backport_keep_running(struct drm_sched_job *job);
int backport_register(struct drm_device *drm, unsigned long flags);
void backport_unregister(struct drm_device *drm);

/* backport.c itself calls the originals. */
#ifndef BACKPORT_C
DEFINE_FREE(kvfree, void *, kvfree(_T))

#ifndef __counted_by
#define __counted_by(member)
#endif
#define kzalloc_obj(object) kcalloc(1, sizeof(object), GFP_KERNEL)
#define kzalloc_flex(object, member, count) \
	kzalloc(struct_size(&(object), member, count), GFP_KERNEL)
#define kvmalloc_objs(object, count) kvcalloc(count, sizeof(object), GFP_KERNEL)

static inline int copy_struct_to_user(void __user *to, size_t room, const void *from, size_t size,
				      bool *ignored)
{
	return clear_user(to, room) || copy_to_user(to, from, min(room, size)) ? -EFAULT : 0;
}

static inline bool dma_fence_was_initialized(const struct dma_fence *fence)
{
	return fence->ops;
}

#define DRIVER_COMPUTE_ACCEL 0
#define DRM_GPU_SCHED_STAT_RESET DRM_GPU_SCHED_STAT_NOMINAL
/* The driver's timeout handler calls its job "bad". */
#define DRM_GPU_SCHED_STAT_NO_HANG backport_keep_running(bad)
#define drm_sched_init backport_sched_init
#define drm_sched_job_init(job, entity, ...) drm_sched_job_init(job, entity, NULL)
#define drm_sched_start(sched, ...) drm_sched_start(sched, true)
#define drm_dev_register backport_register
#define drm_dev_unregister backport_unregister
#define pm_runtime_get_if_active(dev) pm_runtime_get_if_active(dev, true)
#endif

#endif /* BACKPORT_H */
