# SPDX-License-Identifier: MIT
# The demo, the tests and the linters. Each installs and builds what it needs.

SELFTEST_DIR ?= $(DESTDIR)$(PREFIX)/libexec/ethosu-mon/selftests

# A script is a test if it names a board; the rest are what tests source.
SELFTEST_SCRIPTS := $(wildcard tests/selftests/*.sh)
SELFTEST_NAMES = $(sort $(notdir $(SELFTESTS) $(shell grep -l '^. board:' $(SELFTEST_SCRIPTS))))
SELFTEST_DATA := $(filter-out %.c %.h %.sh %/common,$(wildcard tests/selftests/*))

.PHONY: demo test lint install-selftests

demo: ## Count an inference on the virtual board
	@tests/board/demo

test: ## Run the tests (TESTS=pattern picks some; MODELS_DIR)
	@tests/run $(foreach pattern,$(TESTS),'$(pattern)')

lint: ## Run the linters
	@tests/lint

install-selftests: $(SELFTESTS) ## Install the selftests, for a real board (SELFTEST_DIR, KSELFTEST_DIR)
	install -D -m 755 -t $(SELFTEST_DIR) $(SELFTESTS) $(SELFTEST_SCRIPTS)
	cp -R $(SELFTEST_DATA) $(SELFTEST_DIR)
	printf '%s\n' $(SELFTEST_NAMES) >$(SELFTEST_DIR)/list

# For tests/lint. The name ends in .o so that the object's INCLUDES apply.
$(O)/obj/%.tidy.o: $(O)/obj/%.o .clang-tidy tests/.clang-tidy
	$(call say,TIDY)clang-tidy --quiet $*.c -- $(USER_CPPFLAGS) $(INCLUDES) -std=gnu11 \
		-fno-caret-diagnostics
	@touch $@

.PRECIOUS: $(O)/obj/%.o
