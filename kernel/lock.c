// SPDX-License-Identifier: GPL-2.0-only

#include "lock.h"

DEFINE_PER_CPU(bool, ethosu_locking);
