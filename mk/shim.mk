# SPDX-License-Identifier: MIT
# The shim is loaded into other people's programs, so it exports only what it stands in for.

$(SHIM_OBJS): USER_CFLAGS += -fvisibility=hidden
