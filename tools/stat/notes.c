// SPDX-License-Identifier: MIT
/* Says where the figures of a period are approximate or incomplete. */
#include <inttypes.h>
#include <math.h>

#include "cli/alloc.h"
#include "frames/frame_notes.h"
#include "results.h"
#include "units.h"

/* A shorter start-up is not worth a note. */
#define NOTABLE_PART 0.95

#define add_note(results, ...) must_succeed(text_list_add(&(results)->notes, __VA_ARGS__))

static const char *why_no_inference(const struct results *results)
{
	const struct tally *tally = results->tally;

	if (results->period->unwatched)
		return "was seen";

	for (size_t i = 0; i < tally->num_events; i++) {
		uint32_t flags = ethosu_mon_events_get(tally->list, i)->flags;

		if (tally->events[i].count &&
		    !(flags & (ETHOSU_MON_EVENT_IDLE | ETHOSU_MON_EVENT_FREE)))
			return "both began and ended";
	}
	return results->warmup ? "ran after the warm-up" : "ran";
}

static void explain_jobs(struct results *results)
{
	const struct period *period = results->period;

	if (results->warmup)
		add_note(results, "Jobs left out as warm-up: %" PRIu64 ".", results->warmup);
	if (!period->inferences && !period->lost)
		add_note(results, "No job %s.", why_no_inference(results));
	if (period->failed)
		add_note(results, "Jobs that failed, and are in the totals only: %" PRIu64 ".",
			 period->failed);
	if (period->lost)
		add_note(results,
			 "Jobs whose records were lost, and which are in the totals only: %" PRIu64
			 ".",
			 period->lost);
	if (period->unseparated)
		add_note(results,
			 "Jobs that may share counts with another: %" PRIu64
			 ". A poll was late, or "
			 "none fell between them. A shorter --poll helps with the second.",
			 period->unseparated);
	if (period->num_streams > MAX_STREAMS)
		add_note(results, "Streams after the first %d are taken together.", MAX_STREAMS);
}

static double worst_quantile_error(const struct results *results,
				   const struct population *population)
{
	double worst = 0;

	for (size_t i = 0; i < NUM_TIMES; i++)
		worst = fmax(worst, distribution_quantile_error(&population->times_ns[i]));
	for (size_t i = 0; i < results->num_events; i++)
		worst = fmax(worst, distribution_quantile_error(&population->counts[i]));
	return worst;
}

static void explain_quantiles(struct results *results)
{
	const struct period *period = results->period;
	double worst = worst_quantile_error(results, &period->all);

	for (size_t i = 0; i < period->num_streams; i++)
		worst = fmax(worst, worst_quantile_error(results, &period->streams[i].population));
	for (size_t i = 0; i < results->frames->num_sections; i++)
		worst = fmax(worst,
			     distribution_quantile_error(
				     &results->frames->sections[i]->times_ns[FRAME_LATENCY]));
	if (worst > 0)
		add_note(results, "To bound memory, medians and p99 are rounded by up to %.2g%%.",
			 100 * worst);
}

static void explain_counts(struct results *results)
{
	const struct period *period = results->period;
	const struct tally *tally = results->tally;
	size_t num_groups = tally->status->num_groups, missing = 0;
	bool default_channel = false;

	for (size_t i = 0; i < results->num_events; i++) {
		const struct ethosu_mon_event *event = ethosu_mon_events_get(tally->list, i);

		missing += results->totals[i].quality == QUALITY_NOT_COUNTED;
		default_channel |= event->flags & ETHOSU_MON_EVENT_FILTERED &&
				   event->config == event->code;
	}

	for (size_t i = 0; i < period->num_gap_causes; i++)
		add_note(results, "Gap (%s): %s.", ethosu_mon_gap_get_name(period->gap_causes[i]),
			 ethosu_mon_gap_get_description(period->gap_causes[i]));
	if (num_groups > 1)
		add_note(results,
			 "The events took turns in %zu groups: their totals are estimates, and "
			 "their values per job come from whole jobs.",
			 num_groups);

	if (missing && num_groups > 1)
		add_note(
			results,
			"Not counted: %s had no whole job. A round of turns takes at least %zu jobs.",
			format_counted(missing, "event").text, num_groups);
	else if (missing)
		add_note(results, "Not counted: %s had no counter, or fell in a gap.",
			 format_counted(missing, "event").text);

	if (default_channel)
		add_note(results,
			 "With no axi_channel and axi_port, latency events see only command "
			 "fetches on the first port.");
	if (!tally->clock_hz)
		add_note(results, "The NPU's clock rate is not known: give --clock to turn cycles "
				  "into time.");
	else if (period->clock_changed)
		add_note(results, "The clock rate changed; each job is timed at its own.");
}

static bool has_line(const struct text_list *list, const char *line)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->lines[i], line))
			return true;
	return false;
}

static bool holds_for_all(const struct frame_totals *frames, const struct text_list *by_section,
			  const char *note)
{
	for (size_t i = 0; i < frames->num_sections; i++)
		if (section_is_active(frames->sections[i]) && !has_line(&by_section[i], note))
			return false;
	return true;
}

/* A note that holds for every section is given once, and the others with their section. */
static void explain_sections(struct results *results)
{
	const struct frame_totals *frames = results->frames;
	struct text_list by_section[MAX_SECTIONS] = { 0 };

	for (size_t i = 0; i < frames->num_sections; i++)
		if (section_is_active(frames->sections[i]))
			must_succeed(
				section_add_notes(frames->sections[i], frames, &by_section[i]));

	for (size_t i = 0; i < frames->num_sections; i++) {
		char *title = must(section_title(frames->sections[i]));

		for (size_t j = 0; j < by_section[i].count; j++) {
			const char *note = by_section[i].lines[j];

			if (!holds_for_all(frames, by_section, note))
				add_note(results, "%s: %s", title, note);
			else if (!has_line(&results->notes, note))
				add_note(results, "%s", note);
		}
		free(title);
	}
	for (size_t i = 0; i < frames->num_sections; i++)
		text_list_free(&by_section[i]);
	must_succeed(frame_totals_add_notes(frames, &results->notes));
}

static void explain_model(struct results *results)
{
	const struct network *model = results->model;

	for (size_t i = 0; model && i < results->frames->num_sections; i++) {
		const struct section *section = results->frames->sections[i];

		if (section_name(section) && !strcmp(section_name(section), model->model_name))
			return;
	}
	if (model && !model->num_streams && model->facts.kind != MODEL_PLAIN)
		add_note(results, "%s has no operator on the NPU.", model->model_name);
	else if (model && results->period->inferences)
		add_note(results, "No job is known to be of %s.", model->model_name);
}

void results_explain(struct results *results)
{
	text_list_free(&results->notes);
	explain_jobs(results);
	explain_model(results);
	explain_sections(results);
	for (size_t i = 0; i < results->warnings.count; i++)
		add_note(results, "%s", results->warnings.lines[i]);
	if (results->rate_ns < NOTABLE_PART * results_elapsed_ns(results))
		add_note(results,
			 "The load and the rates are over the %s from the first frame to the last, "
			 "without COMMAND's start-up and exit.",
			 format_time(results->rate_ns).text);
	explain_quantiles(results);
	explain_counts(results);
}
