# SPDX-License-Identifier: MIT
# The files that belong to libethosu-mon, which needs only libc. The rest are libethosu-profile's.
CORE := lib/error.c lib/version.c $(call below,lib/pmu,c) $(call below,lib/stack,c) \
	lib/model/stream/*.c $(patsubst %,lib/model/formats/%.c,file file_kind model payload pte run_order tflite)
NOT_CORE := lib/pmu/metrics.c lib/pmu/event_list.c lib/stack/source/*.c lib/stack/*/log/*.c
