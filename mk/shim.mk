# SPDX-License-Identifier: MIT
# The shim is loaded into other people's programs, so it exports only what it stands in for.
# It is loaded as they start, which allows the quick kind of thread-local variable.
# Link-time optimisation would rename the functions that its assembly calls.

$(SHIM_OBJS): USER_CFLAGS += -fvisibility=hidden -ftls-model=initial-exec -fno-lto
