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

static int append(struct parser *parser, const struct ethosu_row *row)
{
	struct ethosu_mon_events *events = parser->events;
	struct ethosu_event *items;
	uint32_t config;
	char *name;
	int ret;

	if (events->count == ETHOSU_MON_MAX_EVENTS)
		return fail(parser->error, E2BIG, "a list can hold at most %d events",
			    ETHOSU_MON_MAX_EVENTS);

	ret = make_config(parser, row, &config);
	if (ret)
		return ret;

	items = reallocarray(events->items, events->count + 1, sizeof(*items));
	if (items)
		events->items = items;
	name = items ? name_with_terms(row->name, config) : NULL;
	if (!name)
		return fail(parser->error, ENOMEM, "out of memory");

	items[events->count++] = (struct ethosu_event){
		.public.name = name,
		.public.description = row->description,
		.public.config = config,
		.public.code = row->code,
		.public.ordinal = row->ordinals[parser->product->column],
		.public.flags = flags_of(row, config),
		.kind = row->kind,
	};
	return 0;
}

static int append_matches(struct parser *parser, const char *pattern)
{
	size_t before = parser->events->count;
	const struct ethosu_row *row = NULL;
	int ret = 0;

	while (!ret && (row = ethosu_catalog_next(parser->product, row))) {
		if (!fnmatch(pattern, row->name, 0))
			ret = append(parser, row);
	}
	if (!ret && parser->events->count == before)
		return fail(parser->error, EINVAL, "no event of %s matches '%s'",
			    parser->product->name, pattern);
	return ret;
}

static int append_word(struct parser *parser, const char *word)
{
	const struct ethosu_row *row;

	if (!strncmp(word, ARM_PREFIX, strlen(ARM_PREFIX)))
		word += strlen(ARM_PREFIX);

	if (!strcmp(word, "gaps"))
		return fail(
			parser->error, EINVAL,
			"leave out 'gaps': only perf needs it, as gaps are always reported here");
	if (!strcmp(word, "all"))
		return append_matches(parser, "*");
	if (strpbrk(word, "*?["))
		return append_matches(parser, word);

	row = ethosu_catalog_find(parser->product, word, parser->error);
	return row ? append(parser, row) : -EINVAL;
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
	if (inside && !fnmatch("ethosu_[0-9]*", head, 0))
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

int ethosu_mon_events_parse(const char *product, const char *list,
			    struct ethosu_mon_events **events, struct ethosu_mon_error *error)
{
	struct parser parser = { .product = ethosu_catalog_product(product), .error = error };
	int ret;

	if (!parser.product)
		return fail(error, EINVAL, "'%s' is not a product: u55, u65 or u85", product);

	parser.events = calloc(1, sizeof(*parser.events));
	if (!parser.events)
		return fail(error, ENOMEM, "out of memory");

	ret = parse_list(&parser, list ?: "");
	if (ret)
		ethosu_mon_events_free(parser.events);
	else
		*events = parser.events;
	return ret;
}

int ethosu_events_resolve(const struct ethosu_pmu *pmu, const char *list,
			  struct ethosu_mon_events **events, struct ethosu_mon_error *error)
{
	struct ethosu_mon_events *parsed = NULL;
	int ret;

	ret = ethosu_mon_events_parse(pmu->product, list, &parsed, error);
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
