# SPDX-License-Identifier: MIT
# What goes to a board, and the manual. All are built in the tool root.

DEB_ARCH ?= arm64
IN_TOOLS := tests/board/in-tools
PACKAGING_TESTS ?= deb source static static-armhf sdk in-tree perf

.PHONY: deb static static-armhf docs test-packaging

deb: ## Build the Debian packages in build/deb, and run lintian (DEB_ARCH)
	@$(IN_TOOLS) --with deb packaging/build-deb $(O)/deb $(DEB_ARCH)

static: ## Build build/static/ethosu-mon, one file for any arm64 board
	@$(IN_TOOLS) make -j"$$(nproc)" O=$(O)/static CROSS_COMPILE=aarch64-linux-gnu- \
		STATIC=1 LDFLAGS=-s $(O)/static/ethosu-mon

static-armhf: ## The same in build/static-armhf, for a 32-bit Arm board
	@$(IN_TOOLS) --with static-armhf make -j"$$(nproc)" O=$(O)/static-armhf \
		CROSS_COMPILE=arm-linux-gnueabihf- STATIC=1 LDFLAGS=-s $(O)/static-armhf/ethosu-mon

docs: ## Build the manual in build/docs
	@$(IN_TOOLS) --with docs sphinx-build -q -E -W --keep-going Documentation $(O)/docs

test-packaging: ## Try each way of installing on the virtual board (PACKAGING_TESTS)
	@status=0; for test in $(PACKAGING_TESTS); do \
		echo "# $$test"; tests/packaging/$$test.sh || status=1; \
	done; exit $$status
