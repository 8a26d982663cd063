// SPDX-License-Identifier: GPL-2.0-only
/* For Linux 6.1: /dev/accel/accel0, as a second name for the driver's DRM node. */
#define BACKPORT_C
#include "backport.h"

#include <drm/drm_file.h>
#include <drm/drm_gem.h>
#include <drm/drm_ioctl.h>

#include "renesas.h"

#define ACCEL_MAJOR 261

const struct file_operations rzg3e_fops = {
	.owner = THIS_MODULE,
	.open = drm_open,
	.release = drm_release,
	.unlocked_ioctl = drm_ioctl,
	.mmap = drm_gem_mmap,
};

static struct class accel_class;

static char *name_node(struct device *dev, umode_t *mode)
{
	return kasprintf(GFP_KERNEL, "accel/%s", dev_name(dev));
}

int backport_register(struct drm_device *drm, unsigned long flags)
{
	struct device *node;
	int ret;

	accel_class = (struct class){ .name = "accel", .devnode = name_node };
	ret = class_register(&accel_class);
	if (ret)
		return ret;
	ret = register_chrdev(ACCEL_MAJOR, "accel", &rzg3e_fops);
	if (ret)
		goto remove_class;
	ret = drm_dev_register(drm, flags);
	if (ret)
		goto remove_major;
	/* drm_open() goes by the minor number alone. */
	node = device_create(&accel_class, drm->dev, MKDEV(ACCEL_MAJOR, drm->primary->index), NULL,
			     "accel0");
	if (!IS_ERR(node))
		return 0;

	ret = PTR_ERR(node);
	drm_dev_unregister(drm);
remove_major:
	unregister_chrdev(ACCEL_MAJOR, "accel");
remove_class:
	class_unregister(&accel_class);
	return ret;
}

void backport_unregister(struct drm_device *drm)
{
	device_destroy(&accel_class, MKDEV(ACCEL_MAJOR, drm->primary->index));
	drm_dev_unregister(drm);
	unregister_chrdev(ACCEL_MAJOR, "accel");
	class_unregister(&accel_class);
}

int backport_sched_init(struct drm_gpu_scheduler *sched, const struct drm_sched_init_args *args)
{
	return drm_sched_init(sched, args->ops, args->credit_limit, 0, args->timeout, NULL, NULL,
			      args->name, args->dev);
}

/* The scheduler took the job off its list before it asked whether it hangs. */
enum drm_gpu_sched_stat backport_keep_running(struct drm_sched_job *job)
{
	spin_lock(&job->sched->job_list_lock);
	list_add(&job->list, &job->sched->pending_list);
	spin_unlock(&job->sched->job_list_lock);
	return DRM_GPU_SCHED_STAT_NOMINAL;
}
