/* SPDX-License-Identifier: MIT */
/* Until its users include the file below. */
#include "tables/view.h"
