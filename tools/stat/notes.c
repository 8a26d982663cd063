// SPDX-License-Identifier: MIT
/* Says where the figures of a period are approximate or incomplete. */
#include "cli/alloc.h"
#include "figures.h"
#include "frames/frame_notes.h"
#include "units.h"

/* A shorter start-up is not worth a note. */
#define NOTABLE_PART 0.95

#define add_note(figures, id, level, ...) \
	note_add(&(figures)->notes, id, NOTE_MEASUREMENT, level, __VA_ARGS__)

static const char *why_no_job(const struct tally *tally)
{
	if (tally->period.unwatched)
		return "was seen";
	if (tally->period.unfinished)
		return "ended";

	for (size_t i = 0; i < tally->num_events; i++) {
		uint32_t flags = ethosu_mon_events_get(tally->list, i)->flags;

		if (tally->events[i].count &&
		    !(flags & (ETHOSU_MON_EVENT_IDLE | ETHOSU_MON_EVENT_FREE)))
			return "both began and ended";
	}
	return tally->period.warmup ? "ran after the warm-up" : "ran";
}

static void explain_jobs(struct figures *figures)
{
	const struct period *period = &figures->tally->period;

	if (period->warmup)
		add_note(figures, "warmup", NOTE_DETAIL, "Jobs left out as warm-up: %s.",
			 format_count(period->warmup).text);
	if (!period->jobs && !period->lost)
		add_note(figures, "no_jobs", NOTE_HINT, "No job %s.", why_no_job(figures->tally));
	if (period->lost)
		add_note(figures, "lost_jobs", NOTE_PROBLEM,
			 "Jobs whose records were lost, and which are in no statistics: %s.",
			 format_count(period->lost).text);
	if (period->unseparated)
		add_note(
			figures, "unseparated_jobs", NOTE_HINT,
			"Jobs that may share counts with another: %s. A poll was late, or none fell "
			"between them. A shorter --poll helps with the second.",
			format_count(period->unseparated).text);
	if (period->all.jobs && tally_is_mixed(figures->tally, NULL))
		add_note(figures, "mixed_jobs", NOTE_DETAIL,
			 "The jobs are of different streams, so only each stream has an average.");
	if (period->num_streams > MAX_STREAMS)
		add_note(figures, "many_streams", NOTE_DETAIL,
			 "Streams after the first %d are taken together.", MAX_STREAMS);
}

static void explain_load(struct figures *figures)
{
	const struct tally *tally = figures->tally;
	const struct job_spans *spans = &tally->period.spans;
	const char *reason = tally_busy_time(tally).reason;
	double rate_ns = figures->run[RUN_RATES_OVER].value.number;

	if (rate_ns < NOTABLE_PART * tally_elapsed_ns(tally))
		add_note(figures, "rates_over", NOTE_HINT,
			 "The load and the rates are over the %s from the first frame to the last.",
			 format_time(rate_ns).text);
	if (tally_books_late(tally) && (spans->open_ns || spans->earlier_ns))
		add_note(
			figures, "spread_job", NOTE_DETAIL,
			"A job ran across the edge of this period. Its counts are in the period in "
			"which it ends, and its load is shared out by time.");

	if (tally->period.unclocked_cycles)
		add_note(
			figures, "no_clock", NOTE_HINT,
			"The NPU's clock rate is not known: give --clock to turn cycles into time.");
	else if (reason && !strcmp(reason, "too_many_cycles"))
		add_note(figures, "too_many_cycles", NOTE_PROBLEM,
			 "At %s, the counted cycles do not fit in this period, so it has no load.",
			 format_frequency((double)tally->clock_hz).text);
	else if (tally->period.clock_changed)
		add_note(figures, "clock_changed", NOTE_HINT,
			 "The clock rate changed; each job is timed at its own.");
}

static double worst_rounding(const struct figures *figures, const struct population *population)
{
	double worst = 0;

	for (size_t i = 0; i < NUM_TIMES; i++)
		worst = fmax(worst, distribution_quantile_error(&population->times_ns[i]));
	for (size_t i = 0; i < figures->num_events; i++)
		worst = fmax(worst, distribution_quantile_error(&population->counts[i]));
	return worst;
}

static void explain_quantiles(struct figures *figures)
{
	const struct period *period = &figures->tally->period;
	double worst = worst_rounding(figures, &period->all);

	for (size_t i = 0; i < period->num_streams; i++)
		worst = fmax(worst, worst_rounding(figures, &period->streams[i].population));
	if (worst > 0)
		add_note(figures, "rounded_quantiles", NOTE_DETAIL,
			 "To bound memory, the jobs' medians and p99 are rounded by up to %.2g%%.",
			 100 * worst);
}

static void explain_counts(struct figures *figures)
{
	const struct tally *tally = figures->tally;
	const struct period *period = &tally->period;
	size_t num_groups = tally->status.num_groups, missing = 0;
	bool default_channel = false;

	for (size_t i = 0; i < figures->num_events; i++) {
		const struct ethosu_mon_event *event = ethosu_mon_events_get(tally->list, i);

		missing += !value_is_known(figures->events[i].value);
		default_channel |= event->flags & ETHOSU_MON_EVENT_FILTERED &&
				   event->config == event->code;
	}

	for (size_t i = 0; i < period->num_gap_causes; i++)
		add_note(figures, "gap", NOTE_PROBLEM, "Gap (%s): %s.",
			 ethosu_mon_gap_get_name(period->gap_causes[i]),
			 ethosu_mon_gap_get_description(period->gap_causes[i]));
	if (num_groups > 1)
		add_note(figures, "turns", NOTE_HINT,
			 "The events took turns in %zu groups, so their totals are estimates.",
			 num_groups);

	if (missing && num_groups > 1)
		add_note(
			figures, "not_counted", NOTE_HINT,
			"Not counted: %s had no whole job. A round of turns takes at least %zu jobs.",
			format_counted(missing, "event").text, num_groups);
	else if (missing)
		add_note(figures, "not_counted", NOTE_HINT,
			 "Not counted: %s had no counter, or fell in a gap.",
			 format_counted(missing, "event").text);

	if (default_channel)
		add_note(figures, "default_channel", NOTE_HINT,
			 "With no axi_channel and axi_port, latency events see only command "
			 "fetches on the first port.");
}

void figures_explain(struct figures *figures)
{
	explain_jobs(figures);
	frames_add_notes(figures->frames, &figures->notes);
	explain_load(figures);
	explain_quantiles(figures);
	explain_counts(figures);
	must_succeed(figures->notes.out_of_memory);
}
