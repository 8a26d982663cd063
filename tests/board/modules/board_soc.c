// SPDX-License-Identifier: GPL-2.0-only
/* The clocks and the power domain of an emulated NPU. */
#include <linux/io.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/slab.h>

#include "npu_board.h"

#define APB_HZ 200000000

struct npu_board *npu_first_board;

/* @request must come from kmalloc(), since the device reads it by physical address. */
void npu_board_request(struct npu_board *board, struct ethosu_request *request)
{
	writeq(virt_to_phys(request), board->control + ETHOSU_CONTROL_REQUEST);
	/* The answer is in memory once the write has reached the device. */
	mb();
}

static int set_power(struct generic_pm_domain *domain, bool on)
{
	writeq(on, container_of(domain, struct npu_board, domain)->control + ETHOSU_CONTROL_POWER);
	return 0;
}

static int power_on(struct generic_pm_domain *domain)
{
	return set_power(domain, true);
}

static int power_off(struct generic_pm_domain *domain)
{
	return set_power(domain, false);
}

static struct npu_board_clock *to_clock(struct clk_hw *hw)
{
	return container_of(hw, struct npu_board_clock, hw);
}

static int clock_enable(struct clk_hw *hw)
{
	writeq(1, to_clock(hw)->board->control + to_clock(hw)->gate);
	return 0;
}

static void clock_disable(struct clk_hw *hw)
{
	writeq(0, to_clock(hw)->board->control + to_clock(hw)->gate);
}

static unsigned long core_recalc_rate(struct clk_hw *hw, unsigned long parent_hz)
{
	struct npu_board *board = to_clock(hw)->board;

	return board->rate_unknown ? 0 : readq(board->control + ETHOSU_CONTROL_CLOCK_HZ);
}

static int core_determine_rate(struct clk_hw *hw, struct clk_rate_request *request)
{
	if (request->rate < ETHOSU_CLOCK_MIN_HZ || request->rate > ETHOSU_CLOCK_MAX_HZ)
		return -ERANGE;
	return 0;
}

static int core_set_rate(struct clk_hw *hw, unsigned long hz, unsigned long parent_hz)
{
	writeq(hz, to_clock(hw)->board->control + ETHOSU_CONTROL_CLOCK_HZ);
	return 0;
}

static unsigned long apb_recalc_rate(struct clk_hw *hw, unsigned long parent_hz)
{
	return to_clock(hw)->board->rate_unknown ? 0 : APB_HZ;
}

static const struct clk_ops core_ops = {
	.enable = clock_enable,
	.disable = clock_disable,
	.recalc_rate = core_recalc_rate,
	.determine_rate = core_determine_rate,
	.set_rate = core_set_rate,
};

static const struct clk_ops apb_ops = {
	.enable = clock_enable,
	.disable = clock_disable,
	.recalc_rate = apb_recalc_rate,
};

static int add_clock(struct device *dev, struct npu_board_clock *clock, const char *role,
		     const struct clk_ops *ops)
{
	char name[32];
	struct clk_init_data init = { .name = name, .ops = ops };

	snprintf(name, sizeof(name), "%s-%s", clock->board->file.name, role);
	clock->hw.init = &init;
	return devm_clk_hw_register(dev, &clock->hw);
}

static struct clk_hw *find_clock(struct of_phandle_args *specifier, void *data)
{
	struct npu_board *board = data;

	return specifier->args[0] ? &board->apb.hw : &board->core.hw;
}

static int add_clocks(struct device *dev, struct npu_board *board)
{
	board->rate_unknown = of_property_read_bool(dev->of_node, "ethosu-pmu,rate-unknown");
	board->core.board = board;
	board->core.gate = ETHOSU_CONTROL_CORE_CLOCK;
	board->apb.board = board;
	board->apb.gate = ETHOSU_CONTROL_APB_CLOCK;

	return add_clock(dev, &board->core, "core", &core_ops) ?:
	       add_clock(dev, &board->apb, "apb", &apb_ops) ?:
	       devm_of_clk_add_hw_provider(dev, find_clock, board);
}

static int add_power_domain(struct device *dev, struct npu_board *board)
{
	int ret;

	board->domain.name = board->file.name;
	board->domain.power_on = power_on;
	board->domain.power_off = power_off;
	ret = pm_genpd_init(&board->domain, NULL, true);
	if (ret)
		return ret;
	ret = of_genpd_add_provider_simple(dev->of_node, &board->domain);
	if (ret)
		pm_genpd_remove(&board->domain);
	return ret;
}

static int board_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	struct npu_board *board = devm_kzalloc(dev, sizeof(*board), GFP_KERNEL);
	u64 index;
	int ret;

	if (!board)
		return -ENOMEM;
	board->control = devm_platform_ioremap_resource(pdev, 0);
	if (IS_ERR(board->control))
		return PTR_ERR(board->control);
	mutex_init(&board->owner_lock);
	init_completion(&board->firmware_reply);

	index = readq(board->control + ETHOSU_CONTROL_INDEX);
	board->file.name = devm_kasprintf(dev, GFP_KERNEL, "npu-board%llu", index);
	if (!board->file.name)
		return -ENOMEM;
	board->file.minor = MISC_DYNAMIC_MINOR;
	board->file.fops = &npu_board_fops;
	/* Tests of unprivileged users need the truth too. */
	board->file.mode = 0666;
	ret = misc_register(&board->file);
	if (ret)
		return ret;

	ret = add_clocks(dev, board) ?: add_power_domain(dev, board);
	if (ret)
		misc_deregister(&board->file);
	else if (!index)
		npu_first_board = board;
	return ret;
}

static const struct of_device_id board_ids[] = {
	{ .compatible = "ethosu-pmu,board" },
	{},
};
MODULE_DEVICE_TABLE(of, board_ids);

static struct platform_driver board_driver = {
	.probe = board_probe,
	.driver = {
		.name = "npu-board",
		.of_match_table = board_ids,
		.suppress_bind_attrs = true,
	},
};

static int __init npu_board_init(void)
{
	static struct platform_driver *const drivers[] = { &board_driver, &npu_board_cm33_driver };

	return platform_register_drivers(drivers, ARRAY_SIZE(drivers));
}
module_init(npu_board_init);

MODULE_DESCRIPTION("Clocks, power domain and Cortex-M33 of the virtual Ethos-U board");
MODULE_LICENSE("GPL");
