// SPDX-License-Identifier: MIT
#include "units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define DIGITS "0123456789"
#define SPACES " \t\r\n"

struct unit {
	const char *name;
	uint64_t factor;
};

/* A number with an optional fraction, then a unit in any case. */
static const char *parse_scaled(const char *text, const struct unit *units, uint64_t plain,
				const char *advice, uint64_t *result)
{
	uint64_t factor = 0;
	size_t length, digits;
	long double value;
	const char *unit;

	text += strspn(text, SPACES);
	digits = strspn(text, DIGITS);
	unit = text + digits;
	if (*unit == '.') {
		length = strspn(++unit, DIGITS);
		digits += length;
		unit += length;
	}
	unit += strspn(unit, SPACES);
	length = strcspn(unit, SPACES);
	if (!digits || unit[length + strspn(unit + length, SPACES)])
		return advice;

	if (!length)
		factor = plain;
	for (; units->name; units++) {
		if (strlen(units->name) == length && !strncasecmp(unit, units->name, length))
			factor = units->factor;
	}
	if (!factor)
		return advice;

	value = strtold(text, NULL) * factor + 0.5L;
	if (value >= 0x1p63L)
		return "it is too large";
	*result = (uint64_t)value;
	return NULL;
}

const char *parse_time(const char *text, uint64_t plain_ns, uint64_t *ns)
{
	static const struct unit units[] = {
		{ "ns", 1 },
		{ "us", NS_PER_US },
		{ "\u00b5s", NS_PER_US },
		{ "\u03bcs", NS_PER_US },
		{ "ms", NS_PER_MS },
		{ "s", NS_PER_S },
		{ "sec", NS_PER_S },
		{ "m", 60 * NS_PER_S },
		{ "min", 60 * NS_PER_S },
		{ "h", 3600 * NS_PER_S },
		{ "d", 86400 * NS_PER_S },
		{ 0 },
	};

	return parse_scaled(text, units, plain_ns,
			    "write a time with its unit, such as 250us, 1.5ms, 2s or 8h", ns);
}

const char *parse_frequency(const char *text, uint64_t *hz)
{
	static const struct unit units[] = {
		{ "Hz", 1 }, { "kHz", 1000 }, { "MHz", 1000000 }, { "GHz", 1000000000 }, { 0 },
	};

	return parse_scaled(text, units, 0, "write a rate with its unit, such as 800MHz or 1GHz",
			    hz);
}

const char *parse_size(const char *text, uint64_t *bytes)
{
	static const struct unit units[] = {
		{ "B", 1 },
		{ "K", 1 << 10 },
		{ "KB", 1 << 10 },
		{ "KiB", 1 << 10 },
		{ "M", 1 << 20 },
		{ "MB", 1 << 20 },
		{ "MiB", 1 << 20 },
		{ "G", 1 << 30 },
		{ "GB", 1 << 30 },
		{ "GiB", 1 << 30 },
		{ 0 },
	};

	return parse_scaled(text, units, 1, "write a size such as 4096, 64K or 10M", bytes);
}

const char *parse_count(const char *text, uint64_t *count)
{
	static const struct unit none[] = { { 0 } };
	const char *advice = "write a whole number";

	return strchr(text, '.') ? advice : parse_scaled(text, none, 1, advice, count);
}

/* Four significant digits, in the largest unit that leaves one before the point. */
static struct quantity format_scaled(double value, const char *const units[4])
{
	struct quantity result;
	size_t unit = 0;

	for (; unit < 3 && fabs(value) >= 999.95; unit++)
		value /= 1000;
	snprintf(result.text, sizeof(result.text), fabs(value) < 1000 ? "%.4g %s" : "%.0f %s",
		 value, units[unit]);
	return result;
}

struct quantity format_time(double ns)
{
	return format_scaled(ns, (const char *[]){ "ns", "us", "ms", "s" });
}

struct quantity format_frequency(double hz)
{
	return format_scaled(hz, (const char *[]){ "Hz", "kHz", "MHz", "GHz" });
}

struct quantity format_bytes(double bytes)
{
	return format_scaled(bytes, (const char *[]){ "B", "kB", "MB", "GB" });
}

struct quantity format_count(uint64_t count)
{
	struct quantity result = { "" };
	char digits[24], *to = result.text;
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*to++ = ',';
		*to++ = digits[i];
	}
	return result;
}

struct quantity format_counted(uint64_t count, const char *noun)
{
	struct quantity result = format_count(count);
	size_t used = strlen(result.text);

	snprintf(result.text + used, sizeof(result.text) - used, " %s%s", noun,
		 count == 1 ? "" : "s");
	return result;
}

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}
