# SPDX-License-Identifier: MIT
# The demo, the tests and the linters. Each installs and builds what it needs.

SELFTEST_DIR ?= $(DESTDIR)$(PREFIX)/libexec/ethosu-mon/selftests

# A script is a test if it names a board; the rest are what tests source.
SELFTEST_SCRIPTS := $(wildcard tests/selftests/*.sh)
SELFTEST_NAMES = $(sort $(notdir $(SELFTESTS) $(shell grep -l '^. board:' $(SELFTEST_SCRIPTS))))
SELFTEST_DATA := $(filter-out %.c %.h %.sh %/common,$(wildcard tests/selftests/*))

RUN_TESTS = tests/run $(if $1,--tier $1) -- $(foreach pattern,$(TESTS),'$(pattern)')

.PHONY: demo test test-all test-slow test-application lint check-symbols install-selftests

demo: ## Measure and profile a small network on the virtual board
	@tests/board/demo

test: ## Run the tests that need only what the demo built (TESTS=pattern picks some; MODELS_DIR)
	@$(call RUN_TESTS,basic)

test-all: ## Run those, and the tests on other kernels and real programs (TIER=extra: only these)
	@$(call RUN_TESTS,$(or $(TIER),usual))

test-slow: ## Run the longest tests, most of them under KASAN
	@TEST_TIMEOUT=3600 $(call RUN_TESTS,slow)

test-application: ## Check reports on TensorFlow Lite with all ten of Mesa's models
	@TFLITE_MODELS=all TEST_TIMEOUT=0 tests/run system/real_application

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

$(O)/obj/tests/board/with/%.o: INCLUDES := -Itests/board/guest -isystem $(TFLITE_DIR)/include

# For tests/lint.
check-symbols: $(LIB_OBJS) $(TOOL_OBJS) $(SHIM_OBJS) $(SHARED_LIB)
	status=0; \
	tests/symbols circles $(LIB_OBJS) $(TOOL_OBJS) || status=1; \
	tests/symbols circles $(SHIM_OBJS) || status=1; \
	tests/symbols silent $(LIB_OBJS) $(PROFILE_LIB_OBJS) || status=1; \
	tests/symbols libc-only $(SHARED_LIB) && exit $$status

.PRECIOUS: $(O)/obj/%.o
