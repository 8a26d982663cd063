# SPDX-License-Identifier: GPL-2.0-only
# Before Linux 6.11, a platform driver's remove() returns an int.
/^static void ethosu_remove(/,/^}/{ s/^static void/static int/; s/^}/return 0; }/; }
