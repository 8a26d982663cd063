# SPDX-License-Identifier: MIT
# Measurements that are too long for every change.

SOAK_INFERENCES ?= 100000
SOAK_BOARD ?= --npu u85
SEED ?= 1

.PHONY: bench bench-commands bench-pauses bench-reports soak

bench: ## Measure what sampling costs, on the virtual board (BENCH_FORMAT=json)
	@tests/bench/run

bench-commands: ## Time each command that measures, on the virtual board
	@tests/board/run --icount --timeout 0 -- "$$(cat tests/bench/commands.sh)"

bench-pauses: ## Time a program that pauses, measured and not, on each board
	@tests/bench/pauses

BENCH_MAKERS := $(patsubst tests/bench/host/%.c,$(O)/%,$(wildcard tests/bench/host/*.c))
$(BENCH_MAKERS): $(O)/%: $(O)/obj/tests/bench/host/%.o $(filter-out %/tools/main.o,$(TOOL_OBJS)) \
		$(call objects,tests/unit/common/*.c tests/board/guest/common/demo_*.c) $(STATIC_LIB)
	$(call say,LD)$(LINK) -o $@ $^ $(TOOL_LIBS)

bench-reports: $(TOOL) $(BENCH_MAKERS) $(O)/make_input $(O)/tests/bench/cost \
		$(O)/examples/slowest_layers ## Time report, diff and the library in each format
	@tests/bench/reports $(O)

soak: ## Check counts through 100,000 inferences with random faults (SEED, SOAK_BOARD)
	@tests/board/run $(SOAK_BOARD) --icount --timeout 0 -- \
		'SOAK_INFERENCES=$(SOAK_INFERENCES) SEED=$(SEED) /selftests/pmu_soak'
