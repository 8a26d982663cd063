# SPDX-License-Identifier: MIT
# The per-layer profile's fuzzers and full accuracy check.

FUZZERS := $(patsubst tests/fuzz/%.c,$(O)/fuzz_%,$(filter-out %/make_input.c,$(wildcard tests/fuzz/*.c)))
ALL_BUT_MAIN := $(filter-out %/tools/main.o,$(TOOL_OBJS)) $(STATIC_LIB)
FUZZ_SECONDS ?= 60

# Each is a board of tests/board/run, or an NPU on its default board.
ACCURACY_BOARDS ?= imx93 imx93-nxp imx93-nxp-old rzg3e corstone1000 corstone1000-direct \
	u55 u65 u85-1024
accuracy_options = $(if $(filter u%,$1),--npu,--board) $1

.PHONY: fuzz fuzzers profile-accuracy

fuzz: ## Fuzz each parser for FUZZ_SECONDS
	@tests/board/in-tools --with fuzz tests/fuzz/run $(FUZZ_SECONDS)

# tests/fuzz/run sets the compiler and its flags.
fuzzers: $(FUZZERS) $(O)/make_input

$(FUZZERS): $(O)/fuzz_%: $(O)/obj/tests/fuzz/%.o $(ALL_BUT_MAIN)
	$(call say,LD)$(LINK) -fsanitize=fuzzer -o $@ $^ $(TOOL_LIBS)

$(O)/make_input: $(call objects,tests/fuzz/make_input.c tests/unit/common/simulation.c \
		tests/board/guest/common/demo_*.c) $(ALL_BUT_MAIN)
	$(call say,LD)$(LINK) -o $@ $^ $(TOOL_LIBS)

profile-accuracy: ## Hold every model's profile against the emulated NPU (MODELS_DIR; slow)
	@failed=0; $(foreach board,$(ACCURACY_BOARDS),echo '# $(board)'; \
		tests/board/run $(call accuracy_options,$(board)) --icount --timeout 0 \
			-- '/selftests/profile_accuracy.sh all' || failed=1;) exit $$failed
