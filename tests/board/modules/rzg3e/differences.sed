# SPDX-License-Identifier: GPL-2.0-only
# What Renesas changed in accel/ethosu. The build fails unless each line changes something.
s/"arm,ethos-u65"/"arm,ethos-u55"/
s/0x0000aa8a, \(.*\) + NPU_REG_REGIONCFG);/0x5553, \1 + NPU_REG_REGIONCFG); writel(2, \1 + NPU_REG_QCONFIG);/
s/DMA_BIT_MASK(40)/DMA_BIT_MASK(32)/
s/? 433 :/? 399 :/
s/\(JOB_TIMEOUT_MS\) 500$/\1 5000/
s/devm_clk_bulk_get_all(/rzg3e_get_clocks_and_resets(/
s/clk_bulk_prepare_enable(/rzg3e_start(/
s/clk_bulk_disable_unprepare(/rzg3e_stop(/
s/^DEFINE_DRM_ACCEL_FOPS(.*//
s/\.fops = .*/.fops = \&rzg3e_fops,/
s/pm_runtime_resume_and_get(/rzg3e_wake(/
s/pm_runtime_put_autosuspend(/rzg3e_let_sleep(/
