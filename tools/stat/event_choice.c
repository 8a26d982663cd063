// SPDX-License-Identifier: MIT
#include "event_choice.h"

#include "cli/message.h"
#include "pmu/event_list.h"
#include "pmu/metrics.h"

/* The default is as many of these as count together, so that every total is exact. */
#define FAVOURITES                                                                        \
	"cycle,npu_active,axi1_read_bytes,mac_activity,axi0_read_bytes,axi1_write_bytes," \
	"axi0_write_bytes,output_activity,weight_decoder_activity"

static bool fits(const struct ethosu_mon_npu_info *info, const char *list)
{
	struct ethosu_mon_events *events;
	bool result;

	if (event_list_resolve(info, list, &events, NULL))
		return false;
	result = event_list_fits(info, events);
	ethosu_mon_events_free(events);
	return result;
}

/* Adds npu_active for the times, unless that forces turns. */
static char *list_distinct(const struct ethosu_mon_npu_info *info,
			   const struct ethosu_mon_events *events, size_t *count)
{
	const struct ethosu_mon_event *event;
	size_t size, length;
	char *text;
	FILE *list = must(open_memstream(&text, &size));

	*count = 0;
	for (int i = 0; (event = ethosu_mon_events_get(events, i)); i++) {
		if (find_event(events, event->name) != i)
			continue;
		fprintf(list, "%s,", event->name);
		++*count;
	}
	length = ftell(list);
	fputs("npu_active", list);
	must_succeed(fclose(list));

	if (find_event(events, "npu_active") >= 0 ||
	    (event_list_fits(info, events) && !fits(info, text)))
		text[length] = '\0';
	return text;
}

int stat_choose_events(const struct ethosu_mon_npu_info *info, const char *named, char **list,
		       size_t *num_shown)
{
	char *defaults = must(event_list_choose(info, FAVOURITES, CHOOSE_TOGETHER));
	struct ethosu_mon_events *events;
	struct ethosu_mon_error error;
	int ret = event_list_resolve(info, named ?: defaults, &events, &error);

	free(defaults);
	if (ret)
		return library_status(ret, &error);
	*list = list_distinct(info, events, num_shown);
	ethosu_mon_events_free(events);
	return 0;
}
