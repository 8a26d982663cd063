// SPDX-License-Identifier: GPL-2.0-only
/*
 * A stand-in for Arm's direct-drive Ethos-U driver. For every job, asked or not, it
 * takes the first counter, zeroes them all, and switches the PMU off afterwards.
 */
#include <linux/bitfield.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/iopoll.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/workqueue.h>

#include "npu_board.h"

#define STATUS 0x004
#define STATUS_IRQ BIT(1)
#define STATUS_RESETTING BIT(3)
#define STATUS_FAULTS (BIT(2) | BIT(4))
#define CMD 0x008
#define CMD_RUN BIT(0)
#define CMD_CLEAR_IRQ BIT(1)
#define CMD_Q_BITS GENMASK(3, 2)
#define RESET 0x00c
#define RESET_NON_SECURE_PRIVILEGED 3
#define QBASE 0x010
#define QBASE_HI 0x014
#define QREAD 0x018
#define QCONFIG 0x01c
#define QSIZE 0x020
#define CONFIG 0x028
#define CONFIG_PRODUCT GENMASK(31, 28)
#define PRODUCT_U85 2
#define REGIONCFG 0x03c
#define U85_MEM_ATTR(n) (0x040 + 4 * (n))
#define MEM_ATTR_EXT BIT(2)

#define U85_PMU_OFFSET 0x1000
#define PMCR 0x180
#define PMCR_ENABLE BIT(0)
#define PMCR_ZERO_ALL GENMASK(2, 1)
#define PMCR_COUNTERS GENMASK(15, 11)
#define PMCNTENSET 0x184
#define CYCLE_COUNTER BIT(31)
#define PMCCNTR 0x1a0
#define PMCCNTR_HI 0x1a4
#define PMCCNTR_CFG 0x1a8
#define CYCLES_FROM_ACTIVE_TO_IDLE 0x00200023
#define PMEVCNTR(n) (0x300 + 4 * (n))
#define PMEVTYPER(n) (0x380 + 4 * (n))

#define REGIONS 8

#define STALL_MS 500
#define AUTOSUSPEND_MS 500

static bool autosuspend;
module_param(autosuspend, bool, 0644);
MODULE_PARM_DESC(autosuspend, "Suspend after 500 ms of idleness, as the real driver may");

struct direct {
	void __iomem *regs;
	void __iomem *pmu;
	unsigned int counters;
	bool u85;
	u32 region_config;
	u32 command_config;
	struct completion done;
	u32 status;
	/* Cancelled around every other use of the NPU, so it needs no lock. */
	struct delayed_work autosuspend;
	bool suspended;
	/* The line is shared, and an unpowered NPU must not be read. */
	bool expecting_irq;
};

static int reset(struct direct *npu, u32 q_bits)
{
	u32 status;
	int ret;

	writel(RESET_NON_SECURE_PRIVILEGED, npu->regs + RESET);
	ret = readl_poll_timeout(npu->regs + STATUS, status, !(status & STATUS_RESETTING), 10,
				 USEC_PER_SEC);
	if (ret)
		return ret;

	npu->u85 = FIELD_GET(CONFIG_PRODUCT, readl(npu->regs + CONFIG)) == PRODUCT_U85;
	if (npu->u85) {
		writel(MEM_ATTR_EXT, npu->regs + U85_MEM_ATTR(2));
		writel(MEM_ATTR_EXT, npu->regs + U85_MEM_ATTR(3));
	}
	writel(npu->region_config, npu->regs + REGIONCFG);
	writel(npu->command_config, npu->regs + QCONFIG);
	writel(q_bits, npu->regs + CMD);
	npu->suspended = q_bits;
	return 0;
}

/* Up to the last that was asked for, but never none */
static unsigned int counters_in_use(struct direct *npu, const struct npu_board_counting *counting)
{
	unsigned int count = npu->counters;

	while (count > 1 && !counting->events[count - 1])
		count--;
	return count;
}

/* It never disables a counter, so the events of earlier jobs live on. */
static void program_pmu(struct direct *npu, const struct npu_board_counting *counting)
{
	unsigned int count = counters_in_use(npu, counting);

	writel(PMCR_ENABLE, npu->pmu + PMCR);
	for (unsigned int n = 0; n < count; n++)
		writel(counting->events[n], npu->pmu + PMEVTYPER(n));
	writel(CYCLES_FROM_ACTIVE_TO_IDLE, npu->pmu + PMCCNTR_CFG);
	writel((counting->count_cycles ? CYCLE_COUNTER : 0) | (BIT(count) - 1),
	       npu->pmu + PMCNTENSET);
	writel(PMCR_ENABLE | PMCR_ZERO_ALL, npu->pmu + PMCR);
}

static void read_and_stop_pmu(struct direct *npu, struct npu_board_counting *counting)
{
	if (counting->count_cycles) {
		counting->cycles = readl(npu->pmu + PMCCNTR);
		counting->cycles |= (u64)readl(npu->pmu + PMCCNTR_HI) << 32;
	}
	for (unsigned int n = 0; n < counters_in_use(npu, counting); n++)
		counting->counts[n] = readl(npu->pmu + PMEVCNTR(n));
	writel(0, npu->pmu + PMCR);
}

static irqreturn_t job_ended(int irq, void *data)
{
	struct direct *npu = data;

	if (!READ_ONCE(npu->expecting_irq))
		return IRQ_NONE;
	npu->status = readl(npu->regs + STATUS);
	if (!(npu->status & STATUS_IRQ))
		return IRQ_NONE;
	writel(CMD_CLEAR_IRQ, npu->regs + CMD);
	complete(&npu->done);
	return IRQ_HANDLED;
}

/* The real driver has no timeout. This stands for an application that closes a stalled job. */
static int wait_for_job(struct direct *npu)
{
	u32 before, qread = 0;

	do {
		long left = wait_for_completion_killable_timeout(&npu->done,
								 msecs_to_jiffies(STALL_MS));

		if (left < 0)
			return -EINTR;
		if (left)
			return npu->status & STATUS_FAULTS ? -EIO : 0;
		before = qread;
		qread = readl(npu->regs + QREAD);
	} while (qread != before);
	return -EIO;
}

static int run_job(struct direct *npu, phys_addr_t stream, size_t bytes,
		   struct npu_board_counting *counting)
{
	int ret;

	program_pmu(npu, counting);
	reinit_completion(&npu->done);
	WRITE_ONCE(npu->expecting_irq, true);
	writel(lower_32_bits(stream), npu->regs + QBASE);
	writel(upper_32_bits(stream), npu->regs + QBASE_HI);
	writel(bytes, npu->regs + QSIZE);
	writel(CMD_RUN, npu->regs + CMD);

	ret = wait_for_job(npu);
	if (ret)
		reset(npu, 0);
	else
		read_and_stop_pmu(npu, counting);
	WRITE_ONCE(npu->expecting_irq, false);
	return ret;
}

static int wake_and_run_job(struct device *dev, phys_addr_t stream, size_t bytes,
			    struct npu_board_counting *counting)
{
	struct direct *npu = dev_get_drvdata(dev);
	int ret;

	cancel_delayed_work_sync(&npu->autosuspend);
	ret = npu->suspended ? reset(npu, 0) : 0;
	if (!ret)
		ret = run_job(npu, stream, bytes, counting);
	if (READ_ONCE(autosuspend))
		schedule_delayed_work(&npu->autosuspend, msecs_to_jiffies(AUTOSUSPEND_MS));
	return ret;
}

/* The real driver's runtime PM is on a child device, so the NPU's own device shows none of it. */
static void went_idle(struct work_struct *work)
{
	reset(container_of(to_delayed_work(work), struct direct, autosuspend), CMD_Q_BITS);
}

static int direct_suspend(struct device *dev)
{
	struct direct *npu = dev_get_drvdata(dev);

	cancel_delayed_work_sync(&npu->autosuspend);
	return reset(npu, CMD_Q_BITS);
}

static int direct_resume(struct device *dev)
{
	return reset(dev_get_drvdata(dev), 0);
}

/* The numbers of the real driver's ioctls are not known, so jobs come through /dev/npu-boardN. */
static const struct file_operations node_fops = {
	.owner = THIS_MODULE,
};

static npu_remove_result direct_remove(struct platform_device *pdev)
{
	if (npu_board_of(&pdev->dev) == npu_first_board)
		npu_board_remove_node();
	npu_board_set_runner(&pdev->dev, NULL);
	direct_suspend(&pdev->dev);
	return (npu_remove_result)0;
}

static int read_memory_config(struct direct *npu, const struct device_node *node)
{
	u32 configs[REGIONS];

	if (of_property_read_u32_array(node, "region-cfgs", configs, REGIONS))
		return -EINVAL;
	for (int region = 0; region < REGIONS; region++)
		npu->region_config |= configs[region] << 2 * region;
	return of_property_read_u32(node, "cs-region", &npu->command_config);
}

static int direct_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	struct direct *npu = devm_kzalloc(dev, sizeof(*npu), GFP_KERNEL);
	int irq = platform_get_irq(pdev, 0);
	int ret;

	if (!npu)
		return -ENOMEM;
	if (irq < 0 || read_memory_config(npu, dev->of_node))
		return -ENODEV;
	if (!npu_board_of(dev))
		return -EPROBE_DEFER;
	npu->regs = devm_platform_ioremap_resource(pdev, 0);
	if (IS_ERR(npu->regs))
		return PTR_ERR(npu->regs);
	init_completion(&npu->done);
	INIT_DELAYED_WORK(&npu->autosuspend, went_idle);

	ret = reset(npu, 0);
	if (ret)
		return ret;
	npu->pmu = npu->regs + (npu->u85 ? U85_PMU_OFFSET : 0);
	npu->counters = FIELD_GET(PMCR_COUNTERS, readl(npu->pmu + PMCR));
	ret = devm_request_irq(dev, irq, job_ended, IRQF_SHARED, "npu-direct", npu);
	if (ret)
		return ret;

	dev_set_drvdata(dev, npu);
	ret = npu_board_of(dev) == npu_first_board ? npu_board_add_node(&node_fops) : 0;
	if (!ret)
		npu_board_set_runner(dev, wake_and_run_job);
	return ret;
}

static DEFINE_SIMPLE_DEV_PM_OPS(direct_pm_ops, direct_suspend, direct_resume);

static const struct of_device_id direct_ids[] = {
	{ .compatible = "arm,ethosu-direct" },
	{},
};
MODULE_DEVICE_TABLE(of, direct_ids);

static struct platform_driver direct_driver = {
	.probe = direct_probe,
	.remove = direct_remove,
	.driver = {
		.name = "npu-direct",
		.of_match_table = direct_ids,
		.pm = pm_sleep_ptr(&direct_pm_ops),
	},
};
module_platform_driver(direct_driver);

MODULE_DESCRIPTION("Stand-in for Arm's direct-drive Ethos-U driver on the virtual board");
MODULE_LICENSE("GPL");
