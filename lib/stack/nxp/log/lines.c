// SPDX-License-Identifier: MIT
#include "lines.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define MAX_CYCLES (1ULL << 48)
#define PROFILING_LABEL "delegate: enable_profiling set to"
#define CYCLES_LABEL "Ethos-u cycle counter:"

static bool parse_field(const char **text, const char *label, int base, uint64_t limit,
			uint64_t *value)
{
	const char *start = *text + strspn(*text, ", \t");
	char *end;

	if (strncasecmp(start, label, strlen(label)) != 0)
		return false;
	start += strlen(label);
	*value = strtoull(start, &end, base);
	*text = end;
	return end != start && *value <= limit;
}

/* Text after the last number is another program's, and may have cut that number or added to it. */
static bool ends_line(const char *text)
{
	return !text[strspn(text, " \t\r\n")];
}

static bool parse_record(const char *text, struct log_line *line)
{
	return parse_field(&text, "index:", 10, UINT32_MAX, &line->index) &&
	       parse_field(&text, "qread:", 16, UINT32_MAX, &line->qread) &&
	       parse_field(&text, "status:", 16, UINT32_MAX, &line->status) &&
	       parse_field(&text, "cycle count:", 10, MAX_CYCLES, &line->cycles) && ends_line(text);
}

/* Returns 0 if the number is spoilt. */
static uint64_t parse_cycles(const char *text)
{
	uint64_t cycles;

	return parse_field(&text, CYCLES_LABEL, 10, MAX_CYCLES, &cycles) && ends_line(text) ?
		       cycles :
		       0;
}

struct log_line log_line_parse(const char *text)
{
	const char *record = strcasestr(text, "index:"), *cycles, *option;
	struct log_line line = { LOG_OTHER };

	if (record && strcasestr(record, "qread:"))
		line.kind = parse_record(record, &line) ? LOG_RECORD : LOG_BROKEN_RECORD;
	else if (strcasestr(text, "qread profiling data"))
		line.kind = LOG_HEADING;
	else if (strcasestr(text, "profiling_buffer_size is too small"))
		line.kind = LOG_OVERFLOW;
	else if ((cycles = strcasestr(text, CYCLES_LABEL)))
		line = (struct log_line){ .kind = LOG_CYCLES, .cycles = parse_cycles(cycles) };
	else if ((option = strcasestr(text, PROFILING_LABEL)) &&
		 parse_field(&option, PROFILING_LABEL, 10, 1, &line.index))
		line.kind = LOG_PROFILING;
	else if (strcasestr(text, "PMUs : [") || strcasestr(text, "cycle counter:"))
		line.kind = LOG_COUNTS;
	return line;
}
