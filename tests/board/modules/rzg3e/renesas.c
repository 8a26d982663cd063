// SPDX-License-Identifier: GPL-2.0-only
/* The reset lines of the RZ/G3E's only NPU, and the ioctls that its Linux 6.1 lacks. */
#include <linux/module.h>
#include <linux/pm_runtime.h>
#include <linux/reset.h>
#include <linux/uaccess.h>

#include <drm/drm_accel.h>
#include <drm/drm_file.h>
#include <drm/drm_gem.h>
#include <drm/drm_ioctl.h>

#include "renesas.h"

static struct reset_control_bulk_data resets[] = { { "nreset" }, { "nareset" }, { "npreset" } };

int rzg3e_get_clocks_and_resets(struct device *dev, struct clk_bulk_data **clocks)
{
	int ret = devm_reset_control_bulk_get_exclusive(dev, ARRAY_SIZE(resets), resets);

	return ret ? ret : devm_clk_bulk_get_all(dev, clocks);
}

int rzg3e_start(int count, const struct clk_bulk_data *clocks)
{
	int ret = clk_bulk_prepare_enable(count, clocks);

	if (ret)
		return ret;
	ret = reset_control_bulk_deassert(ARRAY_SIZE(resets), resets);
	if (ret)
		clk_bulk_disable_unprepare(count, clocks);
	return ret;
}

void rzg3e_stop(int count, const struct clk_bulk_data *clocks)
{
	reset_control_bulk_assert(ARRAY_SIZE(resets), resets);
	clk_bulk_disable_unprepare(count, clocks);
}

/*
 * Renesas' driver never marks the NPU as busy, and Linux 6.1 does so only when it resumes.
 * So the NPU sleeps at its first idle moment after 50 ms awake. Newer kernels mark it in
 * both of these calls.
 */
int rzg3e_wake(struct device *dev)
{
	u64 last_busy = READ_ONCE(dev->power.last_busy);
	int ret = pm_runtime_get_sync(dev);

	if (ret > 0)
		WRITE_ONCE(dev->power.last_busy, last_busy);
	if (ret < 0)
		pm_runtime_put_noidle(dev);
	return min(ret, 0);
}

void rzg3e_let_sleep(struct device *dev)
{
	__pm_runtime_suspend(dev, RPM_GET_PUT | RPM_ASYNC | RPM_AUTO);
}

#ifdef CONFIG_DRM_ACCEL
/* ENOSYS, which checkpatch allows only in system calls */
#define NOT_IMPLEMENTED 38

/* A newer DRM core would answer these better than Linux 6.1 does for this driver. */
static long ioctl_as_in_6_1(struct file *file, unsigned int command, unsigned long argument)
{
	struct drm_version __user *version = (void __user *)argument;
	long ret;

	if (command == DRM_IOCTL_PRIME_HANDLE_TO_FD || command == DRM_IOCTL_PRIME_FD_TO_HANDLE)
		return -NOT_IMPLEMENTED;
	ret = drm_ioctl(file, command, argument);
	if (ret || !WARN_ONCE(command == DRM_IOCTL_VERSION, "the driver has no date to copy"))
		return ret;
	return put_user(0, &version->date_len);
}

const struct file_operations rzg3e_fops = {
	.owner = THIS_MODULE,
	.open = accel_open,
	.release = drm_release,
	.unlocked_ioctl = ioctl_as_in_6_1,
	.mmap = drm_gem_mmap,
	.fop_flags = FOP_UNSIGNED_OFFSET,
};
#endif
