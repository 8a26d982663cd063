// SPDX-License-Identifier: GPL-2.0-only
/* A stand-in for NXP's low-power driver, whose mode also sets the NPU's clock. */
#include <linux/clk.h>
#include <linux/kstrtox.h>

#include "nxp_driver.h"

static const struct {
	const char *name;
	unsigned long hz;
} modes[] = { { "OD", 1000000000 }, { "ND", 800000000 }, { "LD", 500000000 } };

static struct platform_device *lpm;
static unsigned int chosen;

static struct clk *npu_clock(void)
{
	return npu_first_board->clocks[NPU_BOARD_CORE_CLOCK].hw.clk;
}

/* The board has other ways to slow the clock. They stand for the thermal governor. */
static ssize_t mode_show(struct device *dev, struct device_attribute *attribute, char *text)
{
	unsigned int mode = READ_ONCE(chosen);

	while (mode + 1 < ARRAY_SIZE(modes) && modes[mode].hz > clk_get_rate(npu_clock()))
		mode++;
	return sysfs_emit(text, "System is in %s mode with DDR 3733 MTS!\n", modes[mode].name);
}

static ssize_t mode_store(struct device *dev, struct device_attribute *attribute, const char *text,
			  size_t size)
{
	unsigned int mode;

	if (kstrtouint(text, 10, &mode) || mode >= ARRAY_SIZE(modes))
		return -EINVAL;
	WRITE_ONCE(chosen, mode);
	return clk_set_rate(npu_clock(), modes[mode].hz) ?: size;
}
static DEVICE_ATTR_RW(mode);

/* The firmware selects the fastest clock when it boots, and Linux still shows its own mode. */
void nxp_lpm_override(void)
{
	if (READ_ONCE(chosen))
		clk_set_rate(npu_clock(), modes[0].hz);
}

int nxp_lpm_init(void)
{
	int ret;

	lpm = platform_device_register_simple("imx93-lpm", PLATFORM_DEVID_NONE, NULL, 0);
	if (IS_ERR(lpm))
		return PTR_ERR(lpm);
	ret = device_create_file(&lpm->dev, &dev_attr_mode);
	if (ret)
		platform_device_unregister(lpm);
	return ret;
}

void nxp_lpm_exit(void)
{
	platform_device_unregister(lpm);
}
