/* SPDX-License-Identifier: MIT */
/*
 * A value carries its unit and how far it can be trusted, from the code that works it out
 * to the renderer that prints it. Nothing on that way judges it again.
 */
#ifndef LIB_VALUE_H
#define LIB_VALUE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An estimate is uncertain if its margin is more than this share of it. */
#define UNCERTAIN_ABOVE 0.1

/* From worst to best, so that a value that starts as zeroes is unknown. */
enum quality {
	QUALITY_UNKNOWN,
	QUALITY_AT_LEAST, /* the truth is this or more */
	QUALITY_UNCERTAIN, /* an estimate that is too rough to draw a conclusion from */
	QUALITY_ESTIMATE,
	QUALITY_EXACT,
};

enum value_unit {
	UNIT_NUMBER, /* it may have a fraction */
	UNIT_COUNT,
	UNIT_CYCLES,
	UNIT_NS,
	UNIT_BYTES,
	UNIT_SHARE, /* 1 is the whole */
	UNIT_HZ,
	UNIT_PER_SECOND,
	UNIT_BYTES_PER_SECOND,
	UNIT_TOPS,
	UNIT_BOOL,
	UNIT_TEXT,
};

/* It owns no memory: its strings belong to the result that it was taken from. */
struct value {
	enum quality quality;
	enum value_unit unit;
	double number; /* NAN if it is unknown, or text */
	double margin; /* of an estimate: half of a 95% confidence interval, or NAN */
	bool has_count; /* @count has every digit of @number, which a double loses above 2^53 */
	uint64_t count;
	const char *text; /* for people; NULL if it is unknown */
	const char *id; /* the same for programs, if that differs: "dram" for "DRAM" */
	const char *reason; /* why it is unknown or a lower bound: the id of a note, or NULL */
};

static inline struct value value_unknown(enum value_unit unit, const char *reason)
{
	return (struct value){ .unit = unit, .number = NAN, .margin = NAN, .reason = reason };
}

/* Each of these gives an unknown value if @number is not finite. */

static inline struct value value_exact(enum value_unit unit, double number)
{
	if (!isfinite(number))
		return value_unknown(unit, NULL);
	return (struct value){ .quality = QUALITY_EXACT, .unit = unit, .number = number };
}

static inline struct value value_estimate(enum value_unit unit, double number, double margin)
{
	struct value value = value_exact(unit, number);

	if (value.quality) {
		value.quality = margin > UNCERTAIN_ABOVE * fabs(number) ? QUALITY_UNCERTAIN :
									  QUALITY_ESTIMATE;
		value.margin = margin;
	}
	return value;
}

static inline struct value value_at_least(enum value_unit unit, double number, const char *reason)
{
	struct value value = value_exact(unit, number);

	if (value.quality)
		value.quality = QUALITY_AT_LEAST;
	value.reason = reason;
	return value;
}

static inline struct value value_count(enum value_unit unit, uint64_t count)
{
	struct value value = value_exact(unit, (double)count);

	value.has_count = true;
	value.count = count;
	return value;
}

static inline struct value value_bool(bool truth)
{
	return value_count(UNIT_BOOL, truth);
}

/* Unknown if @text is NULL. */
static inline struct value value_text(const char *text)
{
	struct value value = value_unknown(UNIT_TEXT, NULL);

	value.quality = text ? QUALITY_EXACT : QUALITY_UNKNOWN;
	value.text = text;
	return value;
}

/* One of a fixed set of words, which has an @id for programs. */
static inline struct value value_word(const char *id, const char *text)
{
	struct value value = value_text(text);

	value.id = id;
	return value;
}

static inline bool value_is_known(struct value value)
{
	return value.quality != QUALITY_UNKNOWN;
}

/* A conclusion is never better than what it rests on: gives @value at most the quality of @basis. */
static inline struct value value_resting_on(struct value value, struct value basis)
{
	if (!value_is_known(basis) && value_is_known(value))
		return value_unknown(value.unit, basis.reason);
	if (basis.quality < value.quality) {
		if (value.quality == QUALITY_EXACT)
			value.margin = NAN;
		value.quality = basis.quality;
		value.reason = basis.reason;
	}
	return value;
}

/* The same quantity in another unit, such as cycles as time. Unknown if @factor is NAN. */
static inline struct value value_scaled(struct value value, double factor, enum value_unit unit)
{
	if (!isfinite(value.number * factor))
		return value_unknown(unit, value.reason);
	value.unit = unit;
	value.number *= factor;
	value.margin *= fabs(factor);
	value.has_count = false;
	return value;
}

/* For programs: "exact", "estimate", "uncertain", "at_least" or "unknown". */
static inline const char *quality_name(enum quality quality)
{
	static const char *const names[] = {
		[QUALITY_UNKNOWN] = "unknown",	   [QUALITY_AT_LEAST] = "at_least",
		[QUALITY_UNCERTAIN] = "uncertain", [QUALITY_ESTIMATE] = "estimate",
		[QUALITY_EXACT] = "exact",
	};

	return names[quality];
}

#endif /* LIB_VALUE_H */
