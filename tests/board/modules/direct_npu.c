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
#include <linux/of_address.h>
#include <linux/slab.h>

#include "direct_driver.h"

#define ID 0x000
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
#define QCONFIG 0x01c
#define QSIZE 0x020
#define CONFIG 0x028
#define CONFIG_PRODUCT GENMASK(31, 28)
#define PRODUCT_U85 2
#define REGIONCFG 0x03c
#define U85_MEM_ATTR(n) (0x040 + 4 * (n))
#define MEM_ATTR_EXT BIT(2)
#define BASEP(region) (0x080 + 8 * (region))
#define REGION_SRAM 2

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

#define SUSPEND_WAIT_MS 1000
#define AUTOSUSPEND_MS 500

static bool autosuspend;
module_param(autosuspend, bool, 0644);
MODULE_PARM_DESC(autosuspend, "Suspend after 500 ms of idleness, as the real driver may");

struct direct direct_npus[DIRECT_NPUS];

static struct class node_class = { .name = "ethosu" };
static int major;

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
	for (int n = 0; npu->u85 && n < DIRECT_MEMORY_SETTINGS; n++)
		writel(npu->memory_settings[n][2] ? MEM_ATTR_EXT : 0, npu->regs + U85_MEM_ATTR(n));
	writel(npu->region_config, npu->regs + REGIONCFG);
	writel(npu->command_config, npu->regs + QCONFIG);
	writel(q_bits, npu->regs + CMD);
	npu->suspended = q_bits;
	return 0;
}

/* Up to the last that was asked for, but never none */
static unsigned int counters_in_use(struct direct *npu, const struct arm_pmu_config *counting)
{
	unsigned int count = npu->counters;

	while (count > 1 && !counting->events[count - 1])
		count--;
	return count;
}

/* It never disables a counter, so the events of earlier jobs live on. */
static void program_pmu(struct direct *npu, const struct arm_pmu_config *counting)
{
	unsigned int count = counters_in_use(npu, counting);

	writel(PMCR_ENABLE, npu->pmu + PMCR);
	for (unsigned int n = 0; n < count; n++)
		writel(npu->event_codes[counting->events[n]], npu->pmu + PMEVTYPER(n));
	writel(CYCLES_FROM_ACTIVE_TO_IDLE, npu->pmu + PMCCNTR_CFG);
	writel((counting->count_cycles ? CYCLE_COUNTER : 0) | (BIT(count) - 1),
	       npu->pmu + PMCNTENSET);
	writel(PMCR_ENABLE | PMCR_ZERO_ALL, npu->pmu + PMCR);
}

static void read_and_stop_pmu(struct direct *npu, struct arm_result *result)
{
	if (result->pmu.count_cycles) {
		result->cycles = readl(npu->pmu + PMCCNTR);
		result->cycles |= (u64)readl(npu->pmu + PMCCNTR_HI) << 32;
	}
	for (unsigned int n = 0; n < counters_in_use(npu, &result->pmu); n++)
		result->counts[n] = readl(npu->pmu + PMEVCNTR(n));
	writel(0, npu->pmu + PMCR);
}

static void end_job(struct direct_job *job, enum arm_status status)
{
	list_del_init(&job->link);
	job->result.status = status;
	WRITE_ONCE(job->done, true);
	wake_up_all(&job->waiters);
}

static void end_running_job(struct direct *npu, enum arm_status status)
{
	if (status == ARM_OK)
		read_and_stop_pmu(npu, &npu->running->result);
	else
		reset(npu, 0);
	WRITE_ONCE(npu->expecting_irq, false);
	atomic_set(&npu->irq_status, 0);
	end_job(npu->running, status);
	npu->running = NULL;
}

/* There is no timeout: a job that hangs holds the NPU until its inference is closed. */
static void start_next_job(struct direct *npu)
{
	struct direct_job *job = list_first_entry_or_null(&npu->queue, struct direct_job, link);

	if (npu->running || npu->asleep || !npu->bound)
		return;
	if (!job) {
		if (READ_ONCE(autosuspend))
			schedule_delayed_work(&npu->autosuspend, msecs_to_jiffies(AUTOSUSPEND_MS));
		return;
	}
	cancel_delayed_work(&npu->autosuspend);
	if (npu->suspended)
		reset(npu, 0);
	list_del_init(&job->link);
	job->result.status = ARM_RUNNING;
	npu->running = job;

	program_pmu(npu, &job->result.pmu);
	WRITE_ONCE(npu->expecting_irq, true);
	writel(lower_32_bits(job->commands), npu->regs + QBASE);
	writel(upper_32_bits(job->commands), npu->regs + QBASE_HI);
	writel(job->size, npu->regs + QSIZE);
	/* The emulated NPU moves no data, so only the kind of memory matters. */
	writel(lower_32_bits(npu->sram), npu->regs + BASEP(REGION_SRAM));
	writel(upper_32_bits(npu->sram), npu->regs + BASEP(REGION_SRAM) + 4);
	writel(CMD_RUN, npu->regs + CMD);
}

static irqreturn_t job_ended(int irq, void *data)
{
	struct direct *npu = data;
	u32 status;

	if (!READ_ONCE(npu->expecting_irq))
		return IRQ_NONE;
	status = readl(npu->regs + STATUS);
	if (!(status & STATUS_IRQ))
		return IRQ_NONE;
	writel(CMD_CLEAR_IRQ, npu->regs + CMD);
	atomic_set(&npu->irq_status, status);
	queue_work(system_highpri_wq, &npu->finisher);
	return IRQ_HANDLED;
}

static void finish_job(struct work_struct *work)
{
	struct direct *npu = container_of(work, struct direct, finisher);
	u32 status;

	mutex_lock(&npu->lock);
	status = atomic_xchg(&npu->irq_status, 0);
	if (npu->running && status)
		end_running_job(npu, status & STATUS_FAULTS ? ARM_ERROR : ARM_OK);
	start_next_job(npu);
	mutex_unlock(&npu->lock);
	wake_up_var(&npu->running);
}

int direct_submit(struct direct_job *job)
{
	struct direct *npu = job->npu;
	int ret = -ENODEV;

	mutex_lock(&npu->lock);
	if (npu->bound) {
		job->result.status = ARM_PENDING;
		list_add_tail(&job->link, &npu->queue);
		start_next_job(npu);
		ret = 0;
	}
	mutex_unlock(&npu->lock);
	return ret;
}

void direct_withdraw(struct direct_job *job)
{
	struct direct *npu = job->npu;

	mutex_lock(&npu->lock);
	if (npu->running == job) {
		end_running_job(npu, ARM_ABORTED);
		start_next_job(npu);
	}
	list_del_init(&job->link);
	mutex_unlock(&npu->lock);
}

/* The real driver's runtime PM is on a child device, so the NPU's own device shows none of it. */
static void went_idle(struct work_struct *work)
{
	struct direct *npu = container_of(to_delayed_work(work), struct direct, autosuspend);

	mutex_lock(&npu->lock);
	if (npu->bound && !npu->asleep && !npu->running)
		reset(npu, CMD_Q_BITS);
	mutex_unlock(&npu->lock);
}

/* The real driver resets the NPU under a running job, which then never ends. */
static int direct_suspend(struct device *dev)
{
	struct direct *npu = dev_get_drvdata(dev);
	int ret;

	mutex_lock(&npu->lock);
	npu->asleep = true;
	mutex_unlock(&npu->lock);
	wait_var_event_timeout(&npu->running, !READ_ONCE(npu->running),
			       msecs_to_jiffies(SUSPEND_WAIT_MS));

	mutex_lock(&npu->lock);
	if (npu->running)
		end_running_job(npu, ARM_ERROR);
	ret = reset(npu, CMD_Q_BITS);
	mutex_unlock(&npu->lock);
	return ret;
}

static int direct_resume(struct device *dev)
{
	struct direct *npu = dev_get_drvdata(dev);
	int ret;

	mutex_lock(&npu->lock);
	npu->asleep = false;
	ret = reset(npu, 0);
	start_next_job(npu);
	mutex_unlock(&npu->lock);
	return ret;
}

static dev_t node_of(const struct direct *npu)
{
	return MKDEV(major, npu - direct_npus);
}

static npu_remove_result direct_remove(struct platform_device *pdev)
{
	struct direct *npu = platform_get_drvdata(pdev);
	struct direct_job *job, *next;

	device_destroy(&node_class, node_of(npu));
	direct_suspend(&pdev->dev);
	mutex_lock(&npu->lock);
	npu->bound = false;
	list_for_each_entry_safe(job, next, &npu->queue, link)
		end_job(job, ARM_ERROR);
	mutex_unlock(&npu->lock);
	cancel_work_sync(&npu->finisher);
	cancel_delayed_work_sync(&npu->autosuspend);
	return (npu_remove_result)0;
}

/* The real driver has a table. An ordinal that is not in it counts nothing. */
static int ask_for_event_codes(struct direct *npu, struct npu_board *board)
{
	struct ethosu_request *request = kcalloc(1, sizeof(*request), GFP_KERNEL);

	if (!request)
		return -ENOMEM;
	for (int ordinal = 0; ordinal < DIRECT_ORDINALS; ordinal++) {
		request->command = ETHOSU_GET_CODE_AT;
		request->arg[0] = ordinal;
		npu_board_request(board, request);
		npu->event_codes[ordinal] = request->arg[1];
	}
	kfree(request);
	return 0;
}

static int find_sram(struct direct *npu, const struct device_node *node)
{
	struct device_node *sram = of_parse_phandle(node, "sram", 0);
	struct resource range;
	int ret = sram ? of_address_to_resource(sram, 0, &range) : -ENODEV;

	of_node_put(sram);
	if (ret)
		return ret;
	npu->sram = range.start;
	npu->sram_bytes = resource_size(&range);
	return 0;
}

static int read_memory_config(struct direct *npu, const struct device_node *node)
{
	struct device_node *child = of_get_compatible_child(node, "arm,ethosu-mem-config");
	int ret = of_property_read_u32_array(child, "configs", (u32 *)npu->memory_settings,
					     sizeof(npu->memory_settings) / sizeof(u32));
	u32 configs[REGIONS];

	of_node_put(child);
	if (ret || of_property_read_u32_array(node, "region-cfgs", configs, REGIONS))
		return -EINVAL;
	for (int region = 0; region < REGIONS; region++)
		npu->region_config |= configs[region] << 2 * region;
	return of_property_read_u32(node, "cs-region", &npu->command_config);
}

static int start_up(struct direct *npu, struct platform_device *pdev, int irq)
{
	int ret;

	npu->regs = devm_platform_ioremap_resource(pdev, 0);
	if (IS_ERR(npu->regs))
		return PTR_ERR(npu->regs);
	ret = reset(npu, 0);
	if (ret)
		return ret;
	npu->id = readl(npu->regs + ID);
	npu->config = readl(npu->regs + CONFIG);
	npu->pmu = npu->regs + (npu->u85 ? U85_PMU_OFFSET : 0);
	npu->counters = FIELD_GET(PMCR_COUNTERS, readl(npu->pmu + PMCR));
	npu->asleep = false;
	return devm_request_irq(&pdev->dev, irq, job_ended, IRQF_SHARED, "Direct NPU", npu);
}

static int direct_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	struct npu_board *board = npu_board_of(dev);
	int irq = platform_get_irq(pdev, 0);
	struct direct *npu;
	int ret;

	if (!board)
		return -EPROBE_DEFER;
	npu = &direct_npus[board != npu_first_board];
	if (irq < 0 || read_memory_config(npu, dev->of_node) || find_sram(npu, dev->of_node))
		return -ENODEV;
	platform_set_drvdata(pdev, npu);
	ret = ask_for_event_codes(npu, board) ?: start_up(npu, pdev, irq);
	if (ret)
		return ret;

	ret = PTR_ERR_OR_ZERO(device_create(&node_class, dev, node_of(npu), NULL, "ethosu%u",
					    MINOR(node_of(npu))));
	mutex_lock(&npu->lock);
	npu->bound = !ret;
	mutex_unlock(&npu->lock);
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

static int __init direct_init(void)
{
	int ret;

	for (int i = 0; i < DIRECT_NPUS; i++) {
		mutex_init(&direct_npus[i].lock);
		INIT_LIST_HEAD(&direct_npus[i].queue);
		INIT_WORK(&direct_npus[i].finisher, finish_job);
		INIT_DELAYED_WORK(&direct_npus[i].autosuspend, went_idle);
	}
	major = register_chrdev(0, "ethosu", &direct_node_fops);
	if (major < 0)
		return major;
	ret = class_register(&node_class);
	if (ret)
		goto remove_major;
	ret = platform_driver_register(&direct_driver);
	if (!ret)
		return 0;

	class_unregister(&node_class);
remove_major:
	unregister_chrdev(major, "ethosu");
	return ret;
}
module_init(direct_init);

static void __exit direct_exit(void)
{
	platform_driver_unregister(&direct_driver);
	class_unregister(&node_class);
	unregister_chrdev(major, "ethosu");
}
module_exit(direct_exit);

MODULE_DESCRIPTION("Stand-in for Arm's direct-drive Ethos-U driver on the virtual board");
MODULE_LICENSE("GPL");
