// SPDX-License-Identifier: GPL-2.0-only
/* The clocks, reset lines and power domain of an emulated NPU. */
#include <linux/delay.h>
#include <linux/io.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/slab.h>

#include "npu_board.h"

#define APB_HZ 200000000
#define AXI_HZ 400000000
#define RESET_LINES 3

static unsigned int start_ms;
module_param(start_ms, uint, 0644);
MODULE_PARM_DESC(start_ms, "How long the power domain takes to start the NPU");

struct npu_board *npu_first_board;
EXPORT_SYMBOL_GPL(npu_first_board);

enum ethosu_answer npu_board_request(struct npu_board *board, struct ethosu_request *request)
{
	writeq(virt_to_phys(request), board->control + ETHOSU_CONTROL_REQUEST);
	/* The answer is in memory once the write has reached the device. */
	mb();
	return request->answer;
}
EXPORT_SYMBOL_GPL(npu_board_request);

void npu_board_breach(const char *rule, const char *what)
{
	struct ethosu_request *request = kcalloc(1, sizeof(*request), GFP_KERNEL | __GFP_NOFAIL);

	request->command = ETHOSU_REPORT_BREACH;
	strscpy(request->breach.rule, rule, sizeof(request->breach.rule));
	strscpy(request->breach.what, what, sizeof(request->breach.what));
	WARN_ON(npu_board_request(npu_first_board, request) != ETHOSU_DONE);
	kfree(request);
}
EXPORT_SYMBOL_GPL(npu_board_breach);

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

static int start_device(struct device *dev)
{
	if (start_ms)
		msleep(start_ms);
	return 0;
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

static unsigned long fixed_recalc_rate(struct clk_hw *hw, unsigned long parent_hz)
{
	return to_clock(hw)->board->rate_unknown ? 0 : to_clock(hw)->fixed_hz;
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
	.recalc_rate = fixed_recalc_rate,
};

/* The device has no switch for this one. */
static const struct clk_ops axi_ops = {
	.recalc_rate = fixed_recalc_rate,
};

static struct clk_hw *find_clock(struct of_phandle_args *specifier, void *data)
{
	struct npu_board *board = data;

	return &board->clocks[specifier->args[0]].hw;
}

static int add_clocks(struct device *dev, struct npu_board *board)
{
	static const struct {
		const char *role;
		const struct clk_ops *ops;
		unsigned int gate;
		unsigned long fixed_hz;
	} kinds[NPU_BOARD_CLOCKS] = {
		{ "core", &core_ops, ETHOSU_CONTROL_CORE_CLOCK },
		{ "apb", &apb_ops, ETHOSU_CONTROL_APB_CLOCK, APB_HZ },
		{ "axi", &axi_ops, 0, AXI_HZ },
	};

	board->rate_unknown = of_property_read_bool(dev->of_node, "ethosu-pmu,rate-unknown");
	for (int i = 0; i < NPU_BOARD_CLOCKS; i++) {
		struct npu_board_clock *clock = &board->clocks[i];
		char name[32];
		struct clk_init_data init = { .name = name, .ops = kinds[i].ops };
		int ret;

		snprintf(name, sizeof(name), "%s-%s", board->file.name, kinds[i].role);
		clock->board = board;
		clock->gate = kinds[i].gate;
		clock->fixed_hz = kinds[i].fixed_hz;
		clock->hw.init = &init;
		ret = devm_clk_hw_register(dev, &clock->hw);
		if (ret)
			return ret;
	}
	return devm_of_clk_add_hw_provider(dev, find_clock, board);
}

static int set_reset(struct reset_controller_dev *resets, unsigned long line, bool held)
{
	struct npu_board *board = container_of(resets, struct npu_board, resets);

	assign_bit(line, &board->held_resets, held);
	writeq(board->held_resets, board->control + ETHOSU_CONTROL_HOLD_RESET);
	return 0;
}

static int hold_reset(struct reset_controller_dev *resets, unsigned long line)
{
	return set_reset(resets, line, true);
}

static int release_reset(struct reset_controller_dev *resets, unsigned long line)
{
	return set_reset(resets, line, false);
}

static int add_resets(struct device *dev, struct npu_board *board)
{
	static const struct reset_control_ops ops = {
		.assert = hold_reset,
		.deassert = release_reset,
	};

	board->resets.ops = &ops;
	board->resets.of_node = dev->of_node;
	board->resets.nr_resets = RESET_LINES;
	return devm_reset_controller_register(dev, &board->resets);
}

static int add_power_domain(struct device *dev, struct npu_board *board)
{
	int ret;

	if (!of_find_property(dev->of_node, "#power-domain-cells", NULL))
		return power_on(&board->domain);
	board->domain.name = board->file.name;
	board->domain.power_on = power_on;
	board->domain.power_off = power_off;
	board->domain.dev_ops.start = start_device;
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
	board->old_nxp_abi = readq(board->control + ETHOSU_CONTROL_OLD_NXP_ABI);

	index = readq(board->control + ETHOSU_CONTROL_INDEX);
	board->file.name = devm_kasprintf(dev, GFP_KERNEL, "npu-board%llu", index);
	if (!board->file.name)
		return -ENOMEM;
	board->file.minor = MISC_DYNAMIC_MINOR;
	board->file.fops = &npu_board_fops;
	/* Tests of unprivileged users need the truth too. */
	board->file.mode = 0666;

	ret = add_clocks(dev, board);
	if (ret)
		return ret;
	ret = add_resets(dev, board);
	if (ret)
		return ret;
	ret = misc_register(&board->file);
	if (ret)
		return ret;
	ret = add_power_domain(dev, board);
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
builtin_platform_driver(board_driver);

MODULE_DESCRIPTION("Clocks, reset lines and power domain of the virtual Ethos-U board");
MODULE_LICENSE("GPL");
