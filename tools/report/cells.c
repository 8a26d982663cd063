// SPDX-License-Identifier: MIT
#include "cells.h"

#include <math.h>

#include "common/alloc.h"
#include "common/text.h"

#define NUM_COSTLIEST 3

struct quantity format_fixed(double number, int decimals, int width)
{
	struct quantity result = { "-" };

	if (isnan(number))
		return result;
	for (; decimals >= 0; decimals--)
		if (snprintf(result.text, sizeof(result.text), "%.*f", decimals, number) <= width)
			return result;
	if (snprintf(result.text, sizeof(result.text), "%.0e", number) > width)
		return (struct quantity){ "***" };
	return result;
}

struct quantity format_shape(struct shape shape)
{
	struct quantity result;

	snprintf(result.text, sizeof(result.text), "%ux%ux%u", MIN(shape.height, 999999999U),
		 MIN(shape.width, 999999999U), MIN(shape.depth, 999999999U));
	return result;
}

double table_time(const struct profile *profile, double cycles)
{
	return (profile->clock_hz ? profile_ns(profile, cycles) : cycles) / 1000;
}

const char *table_time_unit(const struct profile *profile)
{
	return profile->clock_hz ? "us" : "kcyc";
}

char *short_name(const struct layer *layer)
{
	const char *name = layer->name ?: "";

	return must(strndup(name, strcspn(name, ";") ?: strlen(name)));
}

char *full_operator(const struct layer *layer)
{
	return text_printf("%s%s%s", layer->operator_name, layer->fused ? "+" : "",
			   layer->fused ?: "");
}

char *describe_target(const struct profile *profile)
{
	const struct recording_source *source = &profile->recording.source;
	char size[16] = "";

	if (source->macs_per_cycle)
		snprintf(size, sizeof(size), "-%u", source->macs_per_cycle);
	return text_printf("%s on ethos-%s%s%s%s",
			   profile->network->model_name ?: "Captured streams", source->product,
			   size, profile->clock_hz ? " at " : "",
			   profile->clock_hz ? format_frequency((double)profile->clock_hz).text :
					       "");
}

static struct quantity format_cycles(const struct profile *profile, double cycles)
{
	struct quantity result;

	if (profile->clock_hz)
		return format_time(profile_ns(profile, cycles));
	snprintf(result.text, sizeof(result.text), "%.24s cycles",
		 format_count((uint64_t)fmin(round(cycles), 1e18)).text);
	return result;
}

char *describe_totals(const struct profile *profile)
{
	bool estimated = !isnan(profile->estimate_cycles);

	return text_printf("%s of NPU time an inference%s%s, from %s inference%s and %s samples.",
			   format_cycles(profile, profile->total.cycles.value).text,
			   estimated ? " against Vela's " : "",
			   estimated ? format_cycles(profile, profile->estimate_cycles).text : "",
			   format_count(profile->inferences).text,
			   profile->inferences == 1 ? "" : "s",
			   format_count(profile->fold.samples).text);
}

char *describe_costliest(const struct profile *profile)
{
	const struct profile_layer *top[NUM_COSTLIEST + 1] = { NULL };
	char *text = must(strdup("Costliest:"));

	for (size_t i = 0; i < profile->num_layers; i++) {
		const struct profile_layer *layer = &profile->layers[i];
		size_t place = NUM_COSTLIEST;

		if (!(layer->cost.share > 0))
			continue;
		for (; place && (!top[place - 1] || top[place - 1]->cost.share < layer->cost.share);
		     place--)
			top[place] = top[place - 1];
		top[place] = layer;
	}

	for (size_t i = 0; i < NUM_COSTLIEST && top[i]; i++) {
		const char *bound = bound_name(profile, top[i]->cost.bound);
		char *longer = text_printf("%s #%zu %.40s %.1f%%%s%s%s%c", text, top[i]->index,
					   top[i]->layer->operator_name, 100 * top[i]->cost.share,
					   bound ? " (" : "", bound ?: "", bound ? ")" : "",
					   i + 1 < NUM_COSTLIEST && top[i + 1] ? ',' : '.');

		free(text);
		text = longer;
	}
	return text;
}

char *safe_text(const char *text)
{
	char *safe;
	size_t size;
	FILE *out = must(open_memstream(&safe, &size));

	put_terminal_text(out, text);
	return must(fclose(out) ? NULL : safe);
}

/* Of one byte of UTF-8. Whatever might be a wide character is taken for one. */
static size_t columns_of(char byte)
{
	if ((byte & 0xc0) == 0x80)
		return 0;
	return (uint8_t)byte >= 0xe1 ? 2 : 1;
}

/* How many bytes of @text fit in @width columns, and how many columns they take. */
static size_t fit(const char *text, size_t width, size_t *columns)
{
	size_t length = 0;

	for (*columns = 0; text[length] && *columns + columns_of(text[length]) <= width; length++)
		*columns += columns_of(text[length]);
	return length;
}

void put_cell(FILE *out, const char *text, size_t width, bool keep_end)
{
	char *safe = safe_text(text), *start = safe;
	size_t columns;

	fit(safe, SIZE_MAX - 2, &columns);
	if (columns <= width) {
		fputs(safe, out);
	} else if (keep_end) {
		while (columns >= width || !columns_of(*start))
			columns -= columns_of(*start++);
		fprintf(out, "~%s", start);
		columns++;
	} else {
		fprintf(out, "%.*s~", (int)fit(safe, width - 1, &columns), safe);
		columns++;
	}
	fprintf(out, "%*s", (int)(width - columns), "");
	free(safe);
}

void put_paragraph(FILE *out, const char *lead, const char *text)
{
	char *safe = safe_text(text), *rest = safe;
	int indent = (int)strlen(lead);

	do {
		size_t columns, length = fit(rest, TABLE_WIDTH - indent, &columns);
		const char *space = rest[length] ? memrchr(rest, ' ', length + 1) : NULL;

		length = space ? (size_t)(space - rest) : length;
		fprintf(out, "%-*s%.*s\n", indent, rest == safe ? lead : "", (int)length, rest);
		rest += length + !!space;
	} while (*rest);
	free(safe);
}

void put_html_text(FILE *out, const char *text)
{
	char *safe = safe_text(text);

	for (const char *next = safe; *next; next++) {
		if (strchr("&<>\"'", *next))
			fprintf(out, "&#%d;", *next);
		else
			putc(*next, out);
	}
	free(safe);
}

void put_csv_number(FILE *out, double number, int decimals)
{
	if (isfinite(number))
		fprintf(out, ",%.*f", decimals, number);
	else
		putc(',', out);
}
