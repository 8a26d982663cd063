// SPDX-License-Identifier: MIT
/* The events of the first Ethos-U NPU, for libpfm4. packaging/add-to-libpfm4 puts it there. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/ethosu_pmu.h"
#include "pfmlib_perf_event_priv.h"
#include "pfmlib_priv.h"

#define NUM_EVENTS ((int)(sizeof(events) / sizeof(events[0])))

static const struct {
	const char *name, *description;
	unsigned int code;
} events[] = {
#define ETHOSU_EVENT(name, code, u65_ordinal, u85_ordinal, kind, description) \
	{ #name, description, code },
#include "events/ethosu_pmu_events.h"
#undef ETHOSU_EVENT
	{ "jobs", "Jobs that have ended", ETHOSU_PMU_EVENT_JOBS },
	{ "busy_time", "Nanoseconds with a job running", ETHOSU_PMU_EVENT_BUSY_TIME },
	{ "gaps", "Times that counts may have been lost", ETHOSU_PMU_EVENT_GAPS },
};

/* Reads the number in one of the PMU's files in sysfs. Returns -1 if there is none. */
static int read_number(const pfmlib_pmu_t *pmu, const char *folder, const char *name)
{
	char path[128], line[64] = "";
	const char *equals;
	FILE *file;

	snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s/%s/%s", pmu->name, folder,
		 name);
	file = fopen(path, "re");
	if (!file)
		return -1;
	if (!fgets(line, sizeof(line), file))
		line[0] = '\0';
	fclose(file);
	equals = strchr(line, '=');
	return line[0] ? (int)strtol(equals ? equals + 1 : line, NULL, 0) : -1;
}

static int detect(void *pmu)
{
	return read_number(pmu, ".", "type") < 0 ? PFM_ERR_NOTSUPP : PFM_SUCCESS;
}

/* The module lists only what this product can count on this board. */
static int is_valid(void *pmu, int index)
{
	return index >= 0 && index < NUM_EVENTS &&
	       read_number(pmu, "events", events[index].name) == (int)events[index].code;
}

static int get_next(void *pmu, int index)
{
	while (++index < NUM_EVENTS)
		if (is_valid(pmu, index))
			return index;
	return -1;
}

static int get_first(void *pmu)
{
	return get_next(pmu, -1);
}

static int get_num_events(void *pmu)
{
	int count = 0;

	for (int index = 0; index < NUM_EVENTS; index++)
		count += is_valid(pmu, index);
	return count;
}

static int get_info(void *pmu, int index, pfm_event_info_t *info)
{
	info->name = events[index].name;
	info->desc = events[index].description;
	info->code = events[index].code;
	info->equiv = NULL;
	info->idx = index;
	info->pmu = ((pfmlib_pmu_t *)pmu)->pmu;
	info->is_precise = 0;
	info->nattrs = 0;
	return PFM_SUCCESS;
}

static unsigned int get_num_attributes(void *pmu, int index)
{
	return 0;
}

static int encode(void *pmu, pfmlib_event_desc_t *event)
{
	event->codes[0] = events[event->event].code;
	event->count = 1;
	evt_strcat(event->fstr, "%s", events[event->event].name);
	return PFM_SUCCESS;
}

static int encode_for_perf(void *pmu, pfmlib_event_desc_t *event)
{
	struct perf_event_attr *attr = event->os_data;
	int type = read_number(pmu, ".", "type");

	if (type < 0)
		return PFM_ERR_NOTSUPP;
	attr->type = type;
	attr->config = events[event->event].code;
	return encode(pmu, event);
}

/* The NPU has no privilege levels and takes no samples, so perf's modifiers mean nothing. */
static void drop_modifiers(void *pmu, pfmlib_event_desc_t *event)
{
	event->npattrs = 0;
}

#define ETHOSU_PMU(pmu_name, id, description)              \
	{                                                  \
		.name = (pmu_name),                        \
		.desc = (description),                     \
		.pmu = (id),                               \
		.type = PFM_PMU_TYPE_UNCORE,               \
		.pme_count = NUM_EVENTS,                   \
		.max_encoding = 1,                         \
		.num_cntrs = 4,                            \
		.pe = events,                              \
		.pmu_detect = detect,                      \
		.event_is_valid = is_valid,                \
		.get_event_first = get_first,              \
		.get_event_next = get_next,                \
		.get_num_events = get_num_events,          \
		.get_event_info = get_info,                \
		.get_event_nattrs = get_num_attributes,    \
		.get_event_encoding[PFM_OS_NONE] = encode, \
		PFMLIB_ENCODE_PERF(encode_for_perf),       \
		PFMLIB_VALID_PERF_PATTRS(drop_modifiers),  \
	}

pfmlib_pmu_t ethosu_support = ETHOSU_PMU("ethosu_0", PFM_PMU_ETHOSU, "Arm Ethos-U NPU");
pfmlib_pmu_t ethosu_task_support = ETHOSU_PMU("ethosu_task_0", PFM_PMU_ETHOSU_TASK,
					      "Arm Ethos-U NPU, the jobs of one process");
