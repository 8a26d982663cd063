# SPDX-License-Identifier: MIT
# Measurements that are too long for every change.

SOAK_INFERENCES ?= 100000
SOAK_BOARD ?= --npu u85
SEED ?= 1

.PHONY: bench soak

bench: ## Measure what sampling costs, on the virtual board (BENCH_FORMAT=json)
	@tests/bench/run

soak: ## Check counts through 100,000 inferences with random faults (SEED, SOAK_BOARD)
	@tests/board/run $(SOAK_BOARD) --icount --timeout 0 -- \
		'SOAK_INFERENCES=$(SOAK_INFERENCES) SEED=$(SEED) /selftests/pmu_soak'
