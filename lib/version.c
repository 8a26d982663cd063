// SPDX-License-Identifier: MIT
#include <ethosu-mon.h>

const char *ethosu_mon_get_version(void)
{
	return ETHOSU_MON_VERSION;
}
