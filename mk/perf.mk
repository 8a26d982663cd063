# SPDX-License-Identifier: MIT
# For packaging/add-to-perf.

$(O)/obj/packaging/%.o: INCLUDES := -Ilib

$(O)/perf_json: $(call objects,packaging/perf/*.c lib/pmu/metrics.c) $(STATIC_LIB)
	$(call say,LD)$(LINK) -o $@ $^
