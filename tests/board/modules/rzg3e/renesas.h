/* SPDX-License-Identifier: GPL-2.0-only */
/* What differences.sed makes accel/ethosu call */
#ifndef RENESAS_H
#define RENESAS_H

#include <linux/clk.h>
#include <linux/fs.h>

extern const struct file_operations rzg3e_fops;

int rzg3e_get_clocks_and_resets(struct device *dev, struct clk_bulk_data **clocks);
int rzg3e_start(int count, const struct clk_bulk_data *clocks);
int rzg3e_wake(struct device *dev);
void rzg3e_let_sleep(struct device *dev);
void rzg3e_stop(int count, const struct clk_bulk_data *clocks);

#endif /* RENESAS_H */
