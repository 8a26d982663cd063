// SPDX-License-Identifier: MIT
/* Turns a list of events, as users write it, into perf configs. */
#include "events.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "uapi/ethosu_pmu.h"

#define MAX_ITEM 160
#define SEPARATORS ", \t\r\n{}"
#define ARM_PREFIX "ethosu_pmu_"
#define CHANNEL_TERMS (ETHOSU_PMU_CONFIG_AXI_CHANNEL | ETHOSU_PMU_CONFIG_AXI_PORT)

static const struct term {
	const char *name;
	uint32_t mask;
} terms[] = {
	{ "axi_channel", ETHOSU_PMU_CONFIG_AXI_CHANNEL },
	{ "axi_port", ETHOSU_PMU_CONFIG_AXI_PORT },
	{ "axi_filter", ETHOSU_PMU_CONFIG_AXI_FILTER },
	{ "exclude_ports", ETHOSU_PMU_CONFIG_EXCLUDE_PORTS },
	{ 0 },
};

struct parser {
	const struct ethosu_list_rules *rules;
	const struct ethosu_product *product;
	struct ethosu_mon_events *events;
	struct ethosu_mon_error *error;
	/* The item being read: */
	char item[MAX_ITEM];
	const char *word;
	uint32_t terms;
	uint32_t terms_given;
	char code[16];
};

/* A bit for each value that the term can have. */
static uint32_t allowed_values(const struct ethosu_product *product, const struct term *term)
{
	switch (term->mask) {
	case ETHOSU_PMU_CONFIG_AXI_CHANNEL:
		return product->channels;
	case ETHOSU_PMU_CONFIG_AXI_PORT:
		return product->ports;
	case ETHOSU_PMU_CONFIG_EXCLUDE_PORTS:
		return product->port_masks;
	default:
		return 0x3;
	}
}

static int set_term(struct parser *parser, const struct term *term, unsigned long value)
{
	uint32_t allowed = allowed_values(parser->product, term);
	char values[64] = "";
	size_t used = 0;

	if (value < 16 && allowed >> value & 1) {
		parser->terms &= ~term->mask;
		parser->terms |= value << __builtin_ctz(term->mask);
		parser->terms_given |= term->mask;
		return 0;
	}

	for (unsigned int i = 0; i < 16; i++) {
		if (allowed >> i & 1)
			used += snprintf(values + used, sizeof(values) - used, " %u", i);
	}
	return fail(parser->error, EINVAL, "%s cannot be %lu on %s, only one of%s", term->name,
		    value, parser->product->name, values);
}

static int set_word(struct parser *parser, const char *word)
{
	if (parser->word)
		return fail(parser->error, EINVAL,
			    "'%s' is not a term of '%s': the terms are axi_channel, axi_port, "
			    "axi_filter and exclude_ports",
			    word, parser->word);

	parser->word = word;
	return 0;
}

/* One of the things between the slashes: TERM=VALUE, TERM, or the event. */
static int parse_term(struct parser *parser, char *text)
{
	const char *name = strsep(&text, "=");
	unsigned long value = 1;
	char *end;

	if (text) {
		value = strtoul(text, &end, strncmp(text, "0x", 2) ? 10 : 16);
		if (end == text || *end || *text == '-')
			return fail(parser->error, EINVAL, "%s needs a number, not '%s'", name,
				    text);
	}

	for (const struct term *term = terms; term->name; term++) {
		if (!strcmp(name, term->name))
			return set_term(parser, term, value);
	}

	if (text && !strcmp(name, "event")) {
		snprintf(parser->code, sizeof(parser->code), "0x%lx", value);
		name = parser->code;
	}
	return set_word(parser, name);
}

static char *name_with_terms(const char *name, uint32_t config)
{
	char text[MAX_ITEM], separator = '/';
	size_t used = snprintf(text, sizeof(text), "%s", name);

	for (const struct term *term = terms; term->name; term++) {
		if (!(config & term->mask))
			continue;
		used += snprintf(text + used, sizeof(text) - used, "%c%s=%u", separator, term->name,
				 (config & term->mask) >> __builtin_ctz(term->mask));
		separator = ',';
	}
	if (separator == ',')
		snprintf(text + used, sizeof(text) - used, "/");
	return strdup(text);
}

static int make_config(const struct parser *parser, const struct ethosu_row *row, uint32_t *config)
{
	static const uint32_t terms_of_kind[] = {
		[ETHOSU_KIND_PORT] = ~0U,
		[ETHOSU_KIND_PORT_IDLE] = ETHOSU_PMU_CONFIG_EXCLUDE_PORTS,
		[ETHOSU_KIND_LATENCY] = ~0U,
	};

	*config = row->code | parser->terms;
	if (parser->terms & ~terms_of_kind[row->kind])
		return fail(parser->error, EINVAL,
			    "%s takes no such term: only the traffic on a port can be filtered",
			    row->name);

	if (row->kind == ETHOSU_KIND_LATENCY)
		*config &= ~ETHOSU_PMU_CONFIG_AXI_FILTER;
	if (row->kind != ETHOSU_KIND_PORT)
		return 0;

	/* Naming a channel can only mean that the user wants it obeyed. */
	if (parser->terms_given & ETHOSU_PMU_CONFIG_AXI_FILTER) {
		if (*config & CHANNEL_TERMS && !(*config & ETHOSU_PMU_CONFIG_AXI_FILTER))
			return fail(parser->error, EINVAL,
				    "%s needs axi_filter=1 to obey a channel", row->name);
	} else if (parser->terms_given & CHANNEL_TERMS) {
		*config |= ETHOSU_PMU_CONFIG_AXI_FILTER;
	}
	return 0;
}

static uint32_t flags_of(const struct ethosu_row *row, uint32_t config)
{
	uint32_t flags = row->code == ETHOSU_CODE_CYCLE ? ETHOSU_MON_EVENT_FREE : 0;

	if (row->kind == ETHOSU_KIND_IDLE || row->kind == ETHOSU_KIND_PORT_IDLE)
		flags |= ETHOSU_MON_EVENT_IDLE;
	if (row->kind == ETHOSU_KIND_LATENCY || config & ETHOSU_PMU_CONFIG_AXI_FILTER)
		flags |= ETHOSU_MON_EVENT_FILTERED;
	return flags;
}

static bool takes_counter(const struct parser *parser, const struct ethosu_row *row)
{
	const struct ethosu_abilities *can = parser->rules->can;

	if (row->code == ETHOSU_CODE_NPU_ACTIVE)
		return !can || !can->free_active;
	return row->code != ETHOSU_CODE_CYCLE;
}

/* NULL if the board can count it. */
static const char *find_obstacle(const struct parser *parser, const struct ethosu_row *row,
				 uint32_t config)
{
	const struct ethosu_abilities *can = parser->rules->can;
	uint32_t flags = flags_of(row, config);

	if (!can || row->code == ETHOSU_CODE_CYCLE)
		return NULL;
	if (flags & ETHOSU_MON_EVENT_IDLE && !can->idle_cycles)
		return "its driver lets the counters run only during jobs";
	if (flags & ETHOSU_MON_EVENT_FILTERED && !can->channel_filters)
		return "that needs the channel filter, which its driver does not offer";
	return NULL;
}

static bool has_config(const struct ethosu_mon_events *events, uint32_t config)
{
	for (size_t i = 0; i < events->count; i++) {
		if (events->items[i].public.config == config)
			return true;
	}
	return false;
}

static int append(struct parser *parser, const struct ethosu_row *row, uint32_t config)
{
	struct ethosu_mon_events *events = parser->events;
	struct ethosu_event *items;
	char *name;

	if (events->count == ETHOSU_MON_MAX_EVENTS)
		return fail(parser->error, E2BIG, "a list can hold at most %d events",
			    ETHOSU_MON_MAX_EVENTS);

	items = reallocarray(events->items, events->count + 1, sizeof(*items));
	if (items)
		events->items = items;
	name = items ? name_with_terms(row->name, config) : NULL;
	if (!name)
		return fail_memory(parser->error);

	items[events->count++] = (struct ethosu_event){
		.public.name = name,
		.public.description = row->description,
		.public.config = config,
		.public.code = row->code,
		.public.ordinal = row->ordinals[parser->product->column],
		.public.flags = flags_of(row, config),
		.kind = row->kind,
		.takes_counter = takes_counter(parser, row),
	};
	return 0;
}

static int refuse(const struct parser *parser, const char *word, const char *obstacle)
{
	if (parser->rules->only_wishes)
		return 0;
	return fail(parser->error, EOPNOTSUPP,
		    "this board cannot count %s: %s. 'ethosu-mon list' shows what it can count",
		    word, obstacle);
}

static int append_named(struct parser *parser, const char *word)
{
	const struct ethosu_row *row = ethosu_catalog_find(parser->product, word, parser->error);
	const char *obstacle;
	uint32_t config;

	if (!row || make_config(parser, row, &config))
		return -EINVAL;
	obstacle = find_obstacle(parser, row, config);
	return obstacle ? refuse(parser, row->name, obstacle) : append(parser, row, config);
}

static int append_matches(struct parser *parser, const char *pattern)
{
	size_t before = parser->events->count;
	const struct ethosu_row *row = NULL;
	const char *last_obstacle = NULL;

	while ((row = ethosu_catalog_next(parser->product, row))) {
		const char *obstacle;
		uint32_t config;
		int ret;

		if (fnmatch(pattern, row->name, 0))
			continue;
		if (make_config(parser, row, &config))
			return -EINVAL;
		obstacle = find_obstacle(parser, row, config);
		if (obstacle) {
			last_obstacle = obstacle;
			continue;
		}
		ret = append(parser, row, config);
		if (ret)
			return ret;
	}

	if (parser->events->count > before)
		return 0;
	if (last_obstacle)
		return refuse(parser, pattern, last_obstacle);
	return fail(parser->error, EINVAL, "no event of %s matches '%s'", parser->product->name,
		    pattern);
}

/* Terms are for ports and latencies, never for the cycles that those are a share of. */
static bool can_take_terms(const struct ethosu_row *row)
{
	return row->kind != ETHOSU_KIND_CORE && row->kind != ETHOSU_KIND_IDLE;
}

/* Adds those of an alias's events that the list lacks. */
static int append_members(struct parser *parser, const char *alias, const char *const *members,
			  size_t count)
{
	bool any_filtered = false;

	for (size_t i = 0; i < count; i++) {
		const struct ethosu_row *row = ethosu_catalog_find(parser->product, members[i],
								   parser->error);
		const char *obstacle;
		uint32_t config;
		int ret;

		if (!row)
			return -EINVAL;
		config = row->code;
		if (can_take_terms(row) && make_config(parser, row, &config))
			return -EINVAL;
		any_filtered |= can_take_terms(row);
		obstacle = find_obstacle(parser, row, config);
		if (obstacle)
			return refuse(parser, alias, obstacle);
		ret = has_config(parser->events, config) ? 0 : append(parser, row, config);
		if (ret)
			return ret;
	}

	if (parser->terms && !any_filtered)
		return fail(parser->error, EINVAL,
			    "%s takes no term: only the traffic on a port can be filtered", alias);
	return 0;
}

static int append_word(struct parser *parser, const char *word)
{
	const struct ethosu_list_rules *rules = parser->rules;
	const char *members[ETHOSU_MAX_ALIAS_MEMBERS];
	size_t count = rules->expand_alias ? rules->expand_alias(rules, word, members) : 0;

	if (count)
		return append_members(parser, word, members, count);
	if (!strncmp(word, ARM_PREFIX, strlen(ARM_PREFIX)))
		word += strlen(ARM_PREFIX);

	if (!strcmp(word, "gaps"))
		return fail(
			parser->error, EINVAL,
			"leave out 'gaps': only perf needs it, as gaps are always reported here");
	if (!strcmp(word, "jobs") || !strcmp(word, "busy_time"))
		return fail(parser->error, EINVAL,
			    "leave out '%s': only perf needs it, as each job is reported here",
			    word);
	if (!strcmp(word, "all"))
		return append_matches(parser, "*");
	if (strpbrk(word, "*?["))
		return append_matches(parser, word);
	return append_named(parser, word);
}

static bool is_pmu_name(const char *word)
{
	return !fnmatch("ethosu_[0-9]*", word, 0);
}

static int set_pmu(struct parser *parser, const char *name)
{
	char *known = parser->events->pmu_name;

	if (*known && strcmp(known, name) != 0)
		return fail(parser->error, EINVAL,
			    "the list names both %s and %s: take one at a time", known, name);

	snprintf(known, sizeof(parser->events->pmu_name), "%.31s", name);
	return 0;
}

/* EVENT, EVENT/TERMS/ or PMU/TERMS/ */
static int parse_item(struct parser *parser, char *text)
{
	const char *head = strsep(&text, "/");
	char *inside = strsep(&text, "/"), *term;
	int ret = 0;

	if (inside && !text)
		return fail(parser->error, EINVAL, "'%s/%s' lacks its closing '/'", head, inside);
	if (text && *text)
		return fail(parser->error, EINVAL, "'%s' cannot follow '%s/%s/'", text, head,
			    inside);

	parser->word = NULL;
	parser->terms = 0;
	parser->terms_given = 0;
	if (inside && is_pmu_name(head))
		ret = set_pmu(parser, head);
	else if (!inside || strcmp(head, "ethosu") != 0)
		parser->word = head;

	while (!ret && (term = strsep(&inside, ","))) {
		if (*term)
			ret = parse_term(parser, term);
	}
	if (ret)
		return ret;
	if (!parser->word || !*parser->word)
		return fail(parser->error, EINVAL, "no event is named in '%s/.../'", head);
	return append_word(parser, parser->word);
}

/* Copies an item in lower case, whatever the locale. Returns its end, or NULL if too long. */
static const char *take_item(const char *list, char item[MAX_ITEM])
{
	bool in_slashes = false;
	size_t used = 0;

	for (; *list && (in_slashes || !strchr(SEPARATORS, *list)); list++) {
		if (used == MAX_ITEM - 1)
			return NULL;
		in_slashes ^= *list == '/';
		if (*list != ' ')
			item[used++] = (char)(*list >= 'A' && *list <= 'Z' ? *list | 0x20 : *list);
	}
	item[used] = '\0';
	return list;
}

static int parse_list(struct parser *parser, const char *list)
{
	while (*(list += strspn(list, SEPARATORS))) {
		const char *end = take_item(list, parser->item);
		int ret;

		if (!end)
			return fail(parser->error, EINVAL, "event '%.40s...' is too long", list);
		ret = parse_item(parser, parser->item);
		if (ret)
			return ret;
		list = end;
	}
	return parser->events->count ? 0 : fail(parser->error, EINVAL, "the event list is empty");
}

bool ethosu_events_find_pmu(const char *list, char name[32])
{
	char item[MAX_ITEM];

	while (list && *(list += strspn(list, SEPARATORS)) && (list = take_item(list, item))) {
		char *terms_text = item;

		if (is_pmu_name(strsep(&terms_text, "/")) && terms_text) {
			snprintf(name, 32, "%.31s", item);
			return true;
		}
	}
	return false;
}

int ethosu_events_parse(const struct ethosu_list_rules *rules, const char *list,
			struct ethosu_mon_events **events, struct ethosu_mon_error *error)
{
	struct parser parser = { .rules = rules,
				 .product = ethosu_catalog_product(rules->product),
				 .error = error };
	int ret;

	if (!parser.product)
		return fail(error, EINVAL, "'%s' is not a product: u55, u65 or u85",
			    rules->product);

	parser.events = calloc(1, sizeof(*parser.events));
	if (!parser.events)
		return fail_memory(error);

	ret = parse_list(&parser, list ?: "");
	if (ret)
		ethosu_mon_events_free(parser.events);
	else
		*events = parser.events;
	return ret;
}

int ethosu_mon_events_parse(const char *product, const char *list,
			    struct ethosu_mon_events **events, struct ethosu_mon_error *error)
{
	return ethosu_events_parse(&(struct ethosu_list_rules){ .product = product }, list, events,
				   error);
}

int ethosu_events_resolve(const struct ethosu_pmu *pmu, const char *list,
			  struct ethosu_mon_events **events, struct ethosu_mon_error *error)
{
	const struct ethosu_list_rules rules = { .product = pmu->product, .can = &pmu->can };
	struct ethosu_mon_events *parsed = NULL;
	int ret;

	ret = ethosu_events_parse(&rules, list, &parsed, error);
	if (ret)
		return ret;

	if (*parsed->pmu_name && strcmp(parsed->pmu_name, pmu->name) != 0) {
		ret = fail(error, EINVAL, "the events are those of %s, but the NPU is %s",
			   parsed->pmu_name, pmu->name);
		ethosu_mon_events_free(parsed);
		return ret;
	}
	*events = parsed;
	return 0;
}

int ethosu_mon_npu_parse_events(const struct ethosu_mon_npu *npu, const char *list,
				struct ethosu_mon_events **events, struct ethosu_mon_error *error)
{
	return ethosu_events_resolve(&npu->pmu, list, events, error);
}

void ethosu_mon_events_free(struct ethosu_mon_events *events)
{
	if (!events)
		return;

	for (size_t i = 0; i < events->count; i++)
		free((char *)events->items[i].public.name);
	free(events->items);
	free(events);
}

size_t ethosu_mon_events_get_count(const struct ethosu_mon_events *events)
{
	return events->count;
}

const struct ethosu_mon_event *ethosu_mon_events_get(const struct ethosu_mon_events *events,
						     size_t index)
{
	return index < events->count ? &events->items[index].public : NULL;
}
