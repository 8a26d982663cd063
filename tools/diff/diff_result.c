// SPDX-License-Identifier: MIT
#include "diff_result.h"

#include "changes.h"
#include "cli/alloc.h"
#include "frames/frame_notes.h"
#include "render/html/page.h"

static void put_lines(struct result *result, const char *key, const struct text_list *list)
{
	result_list(result, key);
	for (size_t i = 0; i < list->count; i++)
		result_text(result, NULL, list->lines[i]);
	result_end(result);
}

static void put_gate(struct result *result, const struct diff *diff)
{
	const struct gate_limits *limits = &diff->limits;
	const struct text_list *failures = &diff->failures;

	if (!has_limits(limits)) {
		result_null(result, "gate");
		return;
	}
	if (!failures->count)
		result_say(result, SAY_ANSWER, "The gate passed.");
	for (size_t i = 0; i < failures->count; i++)
		result_say(result, SAY_PROBLEM, "The gate failed: %s.", failures->lines[i]);

	result_group(result, "gate", NULL);
	result_number(result, "limit", limits->cycles);
	result_number(result, "latency_limit", limits->latency);
	result_number(result, "p99_limit", limits->p99);
	result_number(result, "budget_ms",
		      limits->budget_ns ? (double)limits->budget_ns / NS_PER_MS : NAN);
	result_bool(result, "passed", !failures->count);
	result_text(result, "reason", failures->count ? failures->lines[0] : NULL);
	put_lines(result, "reasons", failures);
	result_end(result);
}

static void put_conclusion(struct result *result, const struct diff *diff,
			   const struct comparison *comparison)
{
	const char *alone = comparison->pair.profiles[0] ? "Only A has this model." :
							   "Only B has this model.";

	/* With one model, the answer is the first line. */
	if (diff->list.count > 1) {
		char *title = must(section_title(comparison_section(comparison)));

		result_say(result, SAY_TITLE, "%s", title);
		free(title);
	}
	result_say(result, SAY_ANSWER, "%s", comparison->answer ?: alone);
	if (comparison->has_cause)
		result_say(result, SAY_TEXT, "%s", comparison->cause);

	result_number(result, "median_change", comparison->median_change);
	result_bool(result, "same_model",
		    has_both_sides(comparison) && !comparison->pair.unrelated);
	result_text(result, "answer", comparison->answer ?: alone);
	result_text(result, "cause", comparison->cause ?: alone);
}

static void put_model(struct result *result, const struct diff *diff, size_t index)
{
	const struct comparison *comparison = &diff->list.models[index];
	const bool is_page = result_format(result) == RESULT_HTML;
	const bool is_for_people = result_is_for_people(result);

	if (is_page)
		put_part(page_file(result), "article", format_count(index).text);
	put_conclusion(result, diff, comparison);
	put_frame_changes(result, comparison);
	if (!is_for_people || comparison->pair.unrelated || diff->shows_all)
		put_type_changes(result, comparison);
	if (is_page)
		put_change_chart(result, comparison, index);
	if (!is_for_people || !comparison->pair.unrelated)
		put_layer_changes(result, comparison, index, is_page || diff->shows_all);
	if (is_page)
		put_part(page_file(result), "article_end");
}

void write_diff(FILE *out, const struct diff *diff, enum result_format format)
{
	struct result *result = format == RESULT_HTML ? page_open(out, "NPU comparison") :
							result_open(out, format);

	put_gate(result, diff);
	put_lines(result, "warnings", &diff->warnings);
	for (size_t i = 0; i < diff->warnings.count; i++)
		result_say(result, SAY_PROBLEM, "Warning: %s.", diff->warnings.lines[i]);

	put_model(result, diff, 0);
	result_list(result, "other_models");
	for (size_t i = 1; i < diff->list.count; i++) {
		result_group(result, NULL, NULL);
		put_model(result, diff, i);
		result_end(result);
	}
	result_end(result);

	if (format == RESULT_HTML)
		page_close(result);
	else
		result_close(result);
}
