# SPDX-License-Identifier: MIT
# The kernel module.

KDIR ?= $(or $(KERNEL_SRC),/lib/modules/$(shell uname -r)/build)
MODULE_DIR := $(abspath $(O))/kernel
KERNEL_RELEASE = $(shell cut -d'"' -f2 $(or $(KBUILD_OUTPUT),$(KDIR))/include/generated/utsrelease.h)
INSTALLED_MODULES = $(DESTDIR)/lib/modules/$(KERNEL_RELEASE)

# Kbuild takes O= for the kernel's own output, and an SDK's CC and flags are for user
# space. ARCH, CROSS_COMPILE, LLVM and KCFLAGS still reach it through the environment.
KBUILD = env -u O -u CFLAGS -u LDFLAGS $(MAKE) -C $(KDIR) M=$(MODULE_DIR) CONFIG_ARM_ETHOSU_PMU=m
module install-module: MAKEOVERRIDES := $(filter V=% W=% C=% CONFIG_%,$(MAKEOVERRIDES))

# Kbuild skips depmod where the headers have no System.map. A staged tree needs none.
UPDATE_MODULE_INDEX = $(if $(DESTDIR),,PATH="$$PATH:/sbin" depmod $(KERNEL_RELEASE))

.PHONY: module install-module uninstall-module kernel-headers

kernel-headers:
	@test -f $(KDIR)/Makefile || \
		{ echo "No kernel headers in $(KDIR): install them, or set KDIR." >&2; exit 1; }

# Before Linux 6.13 Kbuild writes beside the sources, so give it a copy.
module: kernel-headers ## Build ethosu_pmu.ko (KDIR or KERNEL_SRC, ARCH, CROSS_COMPILE)
	@mkdir -p $(MODULE_DIR)
	@cp -pR kernel/. $(MODULE_DIR)
	+$(KBUILD) modules

install-module: module ## Install the module alone
	+$(KBUILD) INSTALL_MOD_PATH=$(abspath $(DESTDIR)) DEPMOD=true modules_install
	$(UPDATE_MODULE_INDEX)

uninstall-module: kernel-headers
	rm -f $(INSTALLED_MODULES)/extra/ethosu_pmu.ko* $(INSTALLED_MODULES)/updates/ethosu_pmu.ko*
	$(UPDATE_MODULE_INDEX)
