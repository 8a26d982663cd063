// SPDX-License-Identifier: MIT
#include "cells.h"

#include <math.h>

#include "cli/alloc.h"
#include "cli/text.h"

#define CUT_MARK ".."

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

	return text_printf("NPU time per frame: %s%s%s%s%s, from %s and %s.",
			   is_uncertain(&profile->total, FIGURE_TIME) ? "~" : "",
			   format_cycles(profile, profile->total.cycles.value).text,
			   estimated ? " (Vela estimated " : "",
			   estimated ? format_cycles(profile, profile->estimate_cycles).text : "",
			   estimated ? ")" : "", format_counted(profile->inferences, "frame").text,
			   format_counted(profile->fold.samples, "sample").text);
}

char *describe_speed(const struct profile *profile)
{
	const struct cost *total = &profile->total;
	const char *mark = is_uncertain(total, FIGURE_UTILISATION) ? "~" : "";

	if (!(total->tops > 0))
		return must(strdup(""));
	return text_printf(
		"Effective speed: %s%.3g TOPS, which is %s%.0f%% of the MAC array's peak.", mark,
		total->tops, mark, 100 * total->mac_utilisation);
}

static char *describe_memory(const struct profile *profile, enum memory memory, const char *name)
{
	double planned = planned_bytes(profile, memory);
	struct quantity measured = format_bytes(measured_bytes(profile, memory));

	if (isnan(planned))
		return text_printf("%s %s", name, measured.text);
	return text_printf("%s %s (Vela planned %s)", name, measured.text,
			   format_bytes(planned).text);
}

char *describe_traffic(const struct profile *profile)
{
	char *dram, *sram, *text;

	if (isnan(measured_bytes(profile, MEMORY_DRAM) + measured_bytes(profile, MEMORY_SRAM)))
		return must(strdup(""));
	dram = describe_memory(profile, MEMORY_DRAM, "DRAM");
	sram = describe_memory(profile, MEMORY_SRAM, "SRAM");
	text = text_printf("Traffic per frame: %s, %s.", dram, sram);
	free(dram);
	free(sram);
	return text;
}

char *describe_costliest(const struct profile *profile)
{
	const struct verdict *verdict = &profile->verdict;
	char *text = must(strdup(verdict->num_costliest ? "Costliest layers:" : ""));

	for (size_t i = 0; i < verdict->num_costliest; i++) {
		const struct profile_layer *layer = &profile->layers[verdict->costliest[i]];
		char *longer = text_printf("%s #%zu %.40s %s%.1f%%%c", text, layer->index,
					   layer->layer->operator_name,
					   is_uncertain(&layer->cost, FIGURE_TIME) ? "~" : "",
					   100 * layer->cost.share,
					   i + 1 < verdict->num_costliest ? ',' : '.');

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
	size_t columns, mark = strlen(CUT_MARK);

	fit(safe, SIZE_MAX - 2, &columns);
	if (columns <= width) {
		fputs(safe, out);
	} else if (keep_end) {
		while (columns > width - mark || !columns_of(*start))
			columns -= columns_of(*start++);
		fprintf(out, CUT_MARK "%s", start);
		columns += mark;
	} else {
		fprintf(out, "%.*s" CUT_MARK, (int)fit(safe, width - mark, &columns), safe);
		columns += mark;
	}
	fprintf(out, "%*s", (int)(width - columns), "");
	free(safe);
}

void put_wrapped(FILE *out, const char *text, int indent)
{
	char *safe = safe_text(text), *rest = safe;

	do {
		size_t columns, length = fit(rest, TABLE_WIDTH - indent, &columns);
		const char *space = rest[length] ? memrchr(rest, ' ', length + 1) : NULL;

		length = space ? (size_t)(space - rest) : length;
		fprintf(out, "%*s%.*s\n", rest == safe ? 0 : indent, "", (int)length, rest);
		rest += length + !!space;
	} while (*rest);
	free(safe);
}

void put_paragraph(FILE *out, const char *lead, const char *text)
{
	fputs(lead, out);
	put_wrapped(out, text, (int)strlen(lead));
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
