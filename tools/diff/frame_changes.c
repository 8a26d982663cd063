// SPDX-License-Identifier: MIT
/* The figures of a whole frame in A and in B, and the settings that differ. */
#include "changes.h"
#include "cli/alloc.h"
#include "layers/figures.h"
#include "tables/frames_tables.h"
#include "tables/profile_fields.h"

/* From this ratio on, a factor is easier to read than a percentage. */
#define MIN_FACTOR 2

struct value change_in_words(struct value a, struct value b, const char *more, const char *less,
			     struct quantity *buffer)
{
	double ratio = b.number / a.number;
	double margin = hypot(fmax(a.margin, 0), fmax(b.margin, 0));
	struct value words;

	/* Between two lower bounds, the truth may have gone either way. */
	if (!isfinite(ratio) || a.quality == QUALITY_AT_LEAST || b.quality == QUALITY_AT_LEAST)
		return value_text(NULL);
	if (fabs(b.number - a.number) <= fmax(margin, 0.0005 * a.number))
		return value_text("same");
	if (ratio >= MIN_FACTOR)
		snprintf(buffer->text, sizeof(buffer->text), "%.1fx %s", fmin(ratio, 1e9), more);
	else
		snprintf(buffer->text, sizeof(buffer->text), "%.*f%% %s", fabs(ratio - 1) < 0.1,
			 100 * fabs(ratio - 1), ratio > 1 ? more : less);
	words = value_text(buffer->text);
	if (margin > UNCERTAIN_ABOVE * fabs(b.number - a.number))
		words.quality = QUALITY_UNCERTAIN;
	return words;
}

static void put_side(struct result *result, const char *key, const struct profile *profile)
{
	if (!profile) {
		result_null(result, key);
		return;
	}
	result_group(result, key, NULL);
	result_text(result, "file", profile->recording.path);
	put_profile_summary(result, profile);
	result_count(result, "unfinished_jobs", profile->frames->unfinished_jobs);
	for (enum frame_time time = FRAME_LATENCY; time <= FRAME_CPU; time++) {
		struct summary summary = section_summarize(profile->section, time, 1);

		result_group(result, frame_time_keys[time], NULL);
		result_put(result, "median", NULL,
			   section_value(profile->section, time, summary.median), .per = NS_PER_MS);
		result_put(result, "p99", NULL, section_value(profile->section, time, summary.p99),
			   .per = NS_PER_MS);
		result_end(result);
	}
	result_end(result);
}

static void put_settings(struct result *result, const struct setting_changes *settings)
{
	result_table(result, .key = "settings");
	for (size_t i = 0; i < settings->count; i++) {
		result_row(result);
		result_text(result, "id", settings->items[i].id);
		result_text(result, "a", settings->items[i].values[0]);
		result_text(result, "b", settings->items[i].values[1]);
		result_end(result);
	}
	result_end(result);
}

static void put_pair(struct result *result, const char *heading, struct value a, struct value b,
		     bool shows_change)
{
	struct quantity words;

	if (!value_is_known(a) && !value_is_known(b))
		return;
	result_row(result, .heading = heading);
	result_put(result, NULL, "A", a, .help = "The first recording: the baseline",
		   .is_name = a.unit == UNIT_TEXT);
	result_put(result, NULL, "B", b, .help = "The second recording",
		   .is_name = a.unit == UNIT_TEXT);
	if (shows_change)
		result_put(result, NULL, "Change", change_in_words(a, b, "more", "less", &words),
			   .help = "From A to B");
	result_end(result);
}

static void put_times(struct result *result, const struct section *a, const struct section *b)
{
	for (enum frame_time time = 0; time <= FRAME_CPU; time++) {
		struct summary in_a = section_summarize(a, time, 1);
		struct summary in_b = section_summarize(b, time, 1);
		char heading[48];

		/* The frames of `profile` are not an application's. */
		if ((time != FRAME_NPU && a->workload != WORKLOAD_APPLICATION &&
		     b->workload != WORKLOAD_APPLICATION) ||
		    !(in_a.median > 0 || in_b.median > 0))
			continue;
		snprintf(heading, sizeof(heading), "%s, median", frame_time_names[time]);
		put_pair(result, heading, section_value(a, time, in_a.median),
			 section_value(b, time, in_b.median), true);
		snprintf(heading, sizeof(heading), "%s, p99", frame_time_names[time]);
		if (time == FRAME_LATENCY && MIN(in_a.count, in_b.count) >= MIN_P99_FRAMES)
			put_pair(result, heading, section_value(a, time, in_a.p99),
				 section_value(b, time, in_b.p99), true);
	}
}

static void put_traffic(struct result *result, const struct profile *a, const struct profile *b)
{
	const struct subject in_a = subject_of_model(a), in_b = subject_of_model(b);

	for (const struct layer_figure *figure = layer_figures; figure->key; figure++) {
		char heading[48];

		if (figure->unit != UNIT_BYTES || !figure_is_in_table(figure))
			continue;
		snprintf(heading, sizeof(heading), "%s traffic", figure->heading);
		put_pair(result, heading, figure->get(&in_a), figure->get(&in_b), true);
	}
}

static void put_table(struct result *result, const struct comparison *comparison)
{
	const struct profile *a = comparison->pair.profiles[0], *b = comparison->pair.profiles[1];

	result_table(result, .key = "summary", .heading = "");
	put_pair(result, "Recording", value_text(a->recording.path), value_text(b->recording.path),
		 false);
	if (strcmp(section_name(a->section) ?: "", section_name(b->section) ?: "") != 0)
		put_pair(result, "Model", value_text(section_name(a->section)),
			 value_text(section_name(b->section)), false);
	put_pair(result, "Frames", value_count(UNIT_COUNT, a->section->frames),
		 value_count(UNIT_COUNT, b->section->frames), false);
	put_times(result, a->section, b->section);
	put_pair(result, "NPU cycles, median", value_exact(UNIT_CYCLES, a->median_cycles),
		 value_exact(UNIT_CYCLES, b->median_cycles), true);
	put_traffic(result, a, b);
	put_pair(result, "Limited by", bound_value(a->verdict.bound), bound_value(b->verdict.bound),
		 false);
	for (size_t i = 0; i < comparison->settings.count; i++) {
		const struct setting_change *setting = &comparison->settings.items[i];

		put_pair(result, setting->label, value_text(setting->values[0]),
			 value_text(setting->values[1]), false);
	}
	result_end(result);
}

void put_frame_changes(struct result *result, const struct comparison *comparison)
{
	if (result_is_for_people(result)) {
		if (has_both_sides(comparison))
			put_table(result, comparison);
	} else if (result_format(result) == RESULT_JSON) {
		put_side(result, "a", comparison->pair.profiles[0]);
		put_side(result, "b", comparison->pair.profiles[1]);
		put_settings(result, &comparison->settings);
	}
}
