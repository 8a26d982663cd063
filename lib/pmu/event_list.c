// SPDX-License-Identifier: MIT
#include "event_list.h"

#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "group.h"
#include "metrics.h"

static size_t add_metric(const struct ethosu_list_rules *rules, const struct metric *metric,
			 const char **members)
{
	size_t count = 0;

	/* One that rests on no event still needs something to count. */
	if (!metric->event)
		members[count++] = rules->can->idle_cycles ? "cycle" : "npu_active";
	if (metric->base)
		members[count++] = metric->base;
	if (metric->event)
		members[count++] = metric_event(metric, rules->product);
	return count;
}

static size_t expand_alias(const struct ethosu_list_rules *rules, const char *word,
			   const char *members[ETHOSU_MAX_ALIAS_MEMBERS])
{
	const struct preset *preset = presets;
	size_t count = 0;

	if (metric_find(word))
		return add_metric(rules, metric_find(word), members);

	while (preset->name && strcmp(word, preset->name) != 0)
		preset++;
	for (const char *const *name = preset->members; *name; name++) {
		if (metric_find(*name))
			count += add_metric(rules, metric_find(*name), members + count);
		else
			members[count++] = *name;
	}
	return count;
}

static int parse(const struct ethosu_mon_npu_info *info, const char *list, bool only_wishes,
		 struct ethosu_mon_events **events, struct ethosu_mon_error *error)
{
	const struct ethosu_abilities can = ethosu_abilities_of(info);
	const struct ethosu_list_rules rules = { info->product, &can, expand_alias, only_wishes };

	return ethosu_events_parse(&rules, list, events, error);
}

struct ethosu_mon_npu_info event_list_ideal_npu(const char *product)
{
	return (struct ethosu_mon_npu_info){
		.product = product,
		.num_counters = ETHOSU_PMU_MAX_COUNTERS,
		.idle_cycles = true,
		.channel_filters = true,
	};
}

int event_list_resolve(const struct ethosu_mon_npu_info *info, const char *list,
		       struct ethosu_mon_events **events, struct ethosu_mon_error *error)
{
	int ret = parse(info, list, false, events, error);

	return ret == -EOPNOTSUPP ? -EINVAL : ret;
}

/* Only those that count with the ones before them, if @max_counters is not SIZE_MAX. */
static char *join_names(const struct ethosu_mon_events *events, size_t max_counters)
{
	struct ethosu_group group = { 0 };
	size_t size = 1;
	char *text, *end;

	for (size_t i = 0; i < events->count; i++)
		size += strlen(events->items[i].public.name) + 1;
	text = calloc(1, size);
	if (!text)
		return NULL;

	end = text;
	for (size_t i = 0; i < events->count; i++) {
		const struct ethosu_event *event = &events->items[i];

		if (max_counters == SIZE_MAX || ethosu_group_add(&group, event, max_counters))
			end = stpcpy(stpcpy(end, end == text ? "" : ","), event->public.name);
	}
	return text;
}

int event_list_expand(const struct ethosu_mon_npu_info *info, const char *list, char **text,
		      struct ethosu_mon_error *error)
{
	struct ethosu_mon_events *events;
	int ret = event_list_resolve(info, list, &events, error);

	if (ret)
		return ret;
	*text = join_names(events, SIZE_MAX);
	ethosu_mon_events_free(events);
	return *text ? 0 : fail_memory(error);
}

bool event_list_fits(const struct ethosu_mon_npu_info *info, const struct ethosu_mon_events *events)
{
	struct ethosu_group group = { 0 };

	for (size_t i = 0; i < events->count; i++) {
		if (!ethosu_group_add(&group, &events->items[i], info->num_counters))
			return false;
	}
	return true;
}

char *event_list_choose(const struct ethosu_mon_npu_info *info, const char *wishes,
			enum event_choice choice)
{
	struct ethosu_mon_events *events;
	int ret = parse(info, wishes, true, &events, NULL);
	char *text;

	/* With a product that is not known, say: using the list then gives the reason. */
	if (ret)
		return ret == -ENOMEM ? NULL : strdup(wishes);
	text = join_names(events, choice == CHOOSE_TOGETHER ? info->num_counters : SIZE_MAX);
	ethosu_mon_events_free(events);
	return text;
}

bool event_list_names_npu(const char *list, char name[32])
{
	return ethosu_events_find_pmu(list, name);
}
