# SPDX-License-Identifier: MIT
# The per-layer profile's fuzzers, benchmark and full accuracy check.

FUZZERS := $(patsubst tests/fuzz/%.c,$(O)/fuzz_%,$(filter-out %/make_input.c,$(wildcard tests/fuzz/*.c)))
ALL_BUT_MAIN := $(filter-out %/tools/main.o,$(TOOL_OBJS)) $(STATIC_LIB)
FUZZ_SECONDS ?= 60

ACCURACY_NPUS ?= u55 u65 u85 u85-1024
ACCURACY_BOARDS ?= stock notrace firmware
accuracy_options_notrace := --kernel notrace
accuracy_options_firmware := --owner firmware
# The firmware owner is that of i.MX93, which has a U65.
accuracy_npus = $(if $(filter firmware,$1),$(filter u65,$(ACCURACY_NPUS)),$(ACCURACY_NPUS))

.PHONY: fuzz fuzzers bench-report profile-accuracy

fuzz: ## Fuzz each parser for FUZZ_SECONDS
	@tests/board/in-tools --with fuzz tests/fuzz/run $(FUZZ_SECONDS)

# tests/fuzz/run sets the compiler and its flags.
fuzzers: $(FUZZERS) $(O)/make_input

$(FUZZERS): $(O)/fuzz_%: $(O)/obj/tests/fuzz/%.o $(ALL_BUT_MAIN)
	$(call say,LD)$(LINK) -fsanitize=fuzzer -o $@ $^ $(TOOL_LIBS)

$(O)/make_input: $(call objects,tests/fuzz/make_input.c tests/unit/common/simulation.c \
		tests/board/guest/common/demo_*.c) $(ALL_BUT_MAIN)
	$(call say,LD)$(LINK) -o $@ $^ $(TOOL_LIBS)

bench-report: $(TOOL) $(O)/make_input ## Time report on 10 million samples (needs GNU time and jq)
	@tests/bench/report $(O)

profile-accuracy: ## Hold every model's profile against the emulated NPU (MODELS_DIR; slow)
	@failed=0; $(foreach board,$(ACCURACY_BOARDS),$(foreach npu,$(call accuracy_npus,$(board)), \
		echo '# $(npu), $(board)'; \
		tests/board/run --npu $(npu) $(accuracy_options_$(board)) --icount --timeout 0 \
			-- '/selftests/profile_accuracy.sh all' || failed=1;)) exit $$failed
