// SPDX-License-Identifier: MIT
#include "cpu_names.h"

#ifdef HAVE_LIBPFM

#include <perfmon/pfmlib_perf_event.h>
#include <string.h>

const char *cpu_name_encode(const char *name, void *attr, size_t size)
{
	struct perf_event_attr encoded = { .size = sizeof(encoded) };
	pfm_perf_encode_arg_t request = { .attr = &encoded, .size = sizeof(request) };
	int ret = pfm_initialize();

	if (ret == PFM_SUCCESS)
		ret = pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT,
						&request);
	if (ret != PFM_SUCCESS)
		return pfm_strerror(ret);

	memcpy(attr, &encoded, size < sizeof(encoded) ? size : sizeof(encoded));
	return NULL;
}

#else

const char *cpu_name_encode(const char *name, void *attr, size_t size)
{
	(void)name;
	(void)attr;
	(void)size;
	return "this ethosu-mon was built without libpfm4";
}

#endif
