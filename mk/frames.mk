# SPDX-License-Identifier: MIT
# The benchmark of the frame analysis.

.PHONY: bench-frames

$(O)/make_frames: $(call objects,tests/bench/host/make_frames.c tests/unit/common/scenario.c \
		tests/unit/common/simulation.c tests/board/guest/common/demo_*.c) \
		$(filter-out %/tools/main.o,$(TOOL_OBJS)) $(STATIC_LIB)
	$(call say,LD)$(LINK) -o $@ $^ $(TOOL_LIBS)

bench-frames: $(TOOL) $(O)/make_frames ## Time report on a million frames (needs GNU time and jq)
	@tests/bench/frames $(O)
