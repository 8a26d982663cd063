# SPDX-License-Identifier: MIT
# The kernel module.

KDIR ?= $(or $(KERNEL_SRC),/lib/modules/$(shell uname -r)/build)
MODULE_DIR := $(abspath $(O))/kernel

# Kbuild takes O= for the kernel's own output, and an SDK's flags are for user space.
KBUILD = env -u O -u CFLAGS -u LDFLAGS $(MAKE) -C $(KDIR) M=$(MODULE_DIR) CONFIG_ARM_ETHOSU_PMU=m
module install-module: MAKEOVERRIDES := $(filter-out O=% CC=% CFLAGS=% LDFLAGS=% VERSION=%,$(MAKEOVERRIDES))

.PHONY: module install-module

# Before Linux 6.13 Kbuild writes beside the sources, so give it a copy.
module: ## Build ethosu_pmu.ko (KDIR or KERNEL_SRC, ARCH, CROSS_COMPILE)
	@test -f $(KDIR)/Makefile || \
		{ echo "No kernel headers in $(KDIR): install them, or set KDIR." >&2; exit 1; }
	@mkdir -p $(MODULE_DIR)
	@cp -pR kernel/. $(MODULE_DIR)
	+$(KBUILD) modules

install-module: module ## Install the module alone
	+$(KBUILD) INSTALL_MOD_PATH=$(abspath $(DESTDIR)) modules_install
