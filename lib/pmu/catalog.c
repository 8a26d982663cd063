// SPDX-License-Identifier: MIT
#include "catalog.h"

#include <stdlib.h>
#include <string.h>

#include "array.h"
#include "error.h"
#include "ports.h"

#define MAX_COMPARED 64

static const struct ethosu_product products[] = {
	{ "u55", 0, 0x31f, 0xf, 0x1, { "axi0", "axi1" } },
	{ "u65", 0, 0x31f, 0xf, 0x1, { "axi0", "axi1" } },
	{ "u85", 1, 0x37f, 0x3, 0xffff, { "sram", "ext" } },
	{ 0 },
};

static const struct ethosu_row rows[] = {
#define ETHOSU_EVENT(name, code, u65, u85, kind, description) \
	{ #name, description, code, { u65, u85 }, ETHOSU_KIND_##kind },
#include "ethosu_pmu_events.h"
#undef ETHOSU_EVENT
	{ 0 },
};

const struct ethosu_product *ethosu_catalog_product(const char *name)
{
	for (const struct ethosu_product *product = products; product->name; product++) {
		if (!strcasecmp(name, product->name))
			return product;
	}
	return NULL;
}

const struct ethosu_row *ethosu_catalog_next(const struct ethosu_product *product,
					     const struct ethosu_row *row)
{
	for (row = row ? row + 1 : rows; row->name; row++) {
		if (row->ordinals[product->column] >= 0)
			return row;
	}
	return NULL;
}

static const struct ethosu_row *by_code(const struct ethosu_product *product, unsigned long code)
{
	const struct ethosu_row *row = ethosu_catalog_next(product, NULL);

	while (row && row->code != code)
		row = ethosu_catalog_next(product, row);
	return row;
}

static const struct ethosu_row *by_ordinal(const struct ethosu_product *product,
					   unsigned long ordinal)
{
	const struct ethosu_row *row = ethosu_catalog_next(product, NULL);

	while (row && (unsigned long)row->ordinals[product->column] != ordinal)
		row = ethosu_catalog_next(product, row);
	return row;
}

/* The row of this product that counts what another product's row does, if there is one. */
static const struct ethosu_row *equivalent(const struct ethosu_product *product,
					   const struct ethosu_row *other)
{
	static const uint16_t reused_codes[] = { 0x054, 0x055, 0x05a, 0x05b, 0x0b1 };
	unsigned int code = other->code;

	for (size_t i = 0; i < ARRAY_SIZE(reused_codes); i++) {
		if (code == reused_codes[i])
			return NULL;
	}
	/* U85's single SRAM ports start at 0x200, and its EXT ports at 0x280. */
	if (code >= 0x200)
		code = (code >= 0x280 ? 0x180 : 0x080) | (code & 0xf);
	return by_code(product, code);
}

static const struct ethosu_row *on_any_product(const char *name)
{
	for (const struct ethosu_row *row = rows; row->name; row++) {
		if (!strcmp(row->name, name))
			return row;
	}
	return NULL;
}

const char *ethosu_event_name_on(const char *product_name, const char *event)
{
	const struct ethosu_product *product = ethosu_catalog_product(product_name);
	const struct ethosu_row *row = event ? on_any_product(event) : NULL;

	if (!product || !row || row->ordinals[product->column] >= 0)
		return event;
	row = equivalent(product, row);
	return row ? row->name : event;
}

const char *ethosu_port_name(const char *product, unsigned int port)
{
	return (ethosu_catalog_product(product) ?: products)->port_names[port];
}

static size_t edit_distance(const char *typed, const char *name)
{
	size_t length = strnlen(name, MAX_COMPARED), costs[MAX_COMPARED + 1];

	for (size_t j = 0; j <= length; j++)
		costs[j] = j;

	for (; *typed; typed++) {
		size_t diagonal = costs[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t replace = diagonal + (*typed != name[j - 1]);
			size_t skip = 1 + (costs[j] < costs[j - 1] ? costs[j] : costs[j - 1]);

			diagonal = costs[j];
			costs[j] = replace < skip ? replace : skip;
		}
	}
	return costs[length];
}

static const char *nearest_name(const struct ethosu_product *product, const char *word)
{
	const struct ethosu_row *row = NULL;
	size_t best = SIZE_MAX;
	const char *name = "";

	while ((row = ethosu_catalog_next(product, row))) {
		size_t distance = 2 * edit_distance(word, row->name);

		/* A name that was cut short ranks between one slip and two. */
		if (distance > 3 && strstr(row->name, word))
			distance = 3;
		if (distance < best) {
			best = distance;
			name = row->name;
		}
	}
	return name;
}

static const struct ethosu_row *by_name(const struct ethosu_product *product, const char *word,
					struct ethosu_mon_error *error)
{
	const struct ethosu_row *row = on_any_product(strcmp(word, "cycles") ? word : "cycle");

	if (row && row->ordinals[product->column] >= 0)
		return row;

	row = row ? equivalent(product, row) : NULL;
	if (row)
		ethosu_error_format(error, "%s has no event '%s': its equivalent is '%s'",
				    product->name, word, row->name);
	else
		ethosu_error_format(error,
				    "%s has no event '%s': the nearest is '%s', and "
				    "'ethosu-mon list' shows them all",
				    product->name, word, nearest_name(product, word));
	return NULL;
}

static bool is_number(const char *word, const char *prefix, int base, unsigned long *number)
{
	const char *digits = base == 16 ? "0123456789abcdef" : "0123456789";
	size_t length = strlen(prefix);

	if (strncmp(word, prefix, length) != 0)
		return false;

	word += length;
	*number = strtoul(word, NULL, base);
	return *word && !word[strspn(word, digits)];
}

static const char *name_of(const struct ethosu_row *row)
{
	return row ? row->name : "no event";
}

const struct ethosu_row *ethosu_catalog_find(const struct ethosu_product *product, const char *word,
					     struct ethosu_mon_error *error)
{
	const struct ethosu_row *row;
	unsigned long number;

	if (is_number(word, "", 10, &number)) {
		ethosu_error_format(
			error,
			"event '%s' is ambiguous: write enum:%lu for Arm's ordinal (%s), "
			"or 0x%lx for the hardware code (%s)",
			word, number, name_of(by_ordinal(product, number)), number,
			name_of(by_code(product, number)));
		return NULL;
	}

	if (is_number(word, "0x", 16, &number))
		row = by_code(product, number);
	else if (is_number(word, "enum:", 10, &number))
		row = by_ordinal(product, number);
	else
		return by_name(product, word, error);

	if (!row)
		ethosu_error_format(
			error, "%s has no event %s: 'ethosu-mon list' shows codes and ordinals",
			product->name, word);
	return row;
}
