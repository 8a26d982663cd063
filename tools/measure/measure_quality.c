// SPDX-License-Identifier: MIT
#include "measure_quality.h"

#include <inttypes.h>

#include "cli/message.h"
#include "units.h"

/* Some owners cause a gap at every inference. */
#define WARNINGS_PER_CAUSE 10
/* Any timer is late now and then. */
#define NOTABLE_MISSED_PART 10

#define warn(m, ...) ((m)->quiet ? (void)0 : print_warning(__VA_ARGS__))

static uint64_t count_gap(struct measurement *m, uint32_t cause)
{
	size_t i = 0;

	while (i < ARRAY_SIZE(m->gap_causes) - 1 && m->gap_causes[i].count &&
	       m->gap_causes[i].cause != cause)
		i++;
	m->gap_causes[i].cause = cause;
	return ++m->gap_causes[i].count;
}

void quality_see_gap(struct measurement *m, const struct ethosu_mon_record *record)
{
	uint64_t count = count_gap(m, record->gap_cause);
	uint64_t start_ns = m->status->start_ns;
	uint64_t since_ns = record->gap_since_ns > start_ns ? record->gap_since_ns - start_ns : 0;

	if (count <= WARNINGS_PER_CAUSE)
		warn(m, "gap (%s) after %.6f s: %s, so counts are missing%s",
		     ethosu_mon_gap_get_name(record->gap_cause), (double)since_ns / NS_PER_S,
		     ethosu_mon_gap_get_description(record->gap_cause),
		     count == WARNINGS_PER_CAUSE ? "; more like it are only counted" : "");
}

void quality_see_lost(struct measurement *m)
{
	if (!m->warned_lost)
		warn(m, "records are being lost, as they are not read or written fast enough");
	m->warned_lost = true;
}

void quality_see_change(struct measurement *m)
{
	const struct ethosu_mon_status *status = m->status;

	if (status->throttled_ns && !m->warned_throttled) {
		warn(m, "sampling is throttled from every %s to every %s, to spare the CPU",
		     format_time((double)m->options->interval_ns).text,
		     format_time((double)status->throttled_ns).text);
		m->warned_throttled = true;
	}
	if (m->wants_inferences && !status->exact_boundaries && !m->warned_approximate) {
		warn(m, "jobs are found by polling, so their boundaries are approximate");
		m->warned_approximate = true;
	}
}

double measure_cpu_share(const struct measurement *m)
{
	return (double)(m->own_cpu_ns + m->status->busy_ns) / (double)(m->wall_ns ?: 1);
}

void measure_print_cost(const struct measurement *m)
{
	const struct ethosu_mon_status *status = m->status;
	char throttling[64] = "not throttled";

	if (m->source->by_driver) {
		print_note(
			"Cost: %.2f%% of one CPU%s. The driver did the counting, with %s lost",
			100 * measure_cpu_share(m),
			m->options->command ? ", not counting the shim" : "",
			format_counted(status->lost_inferences, "job").text);
		return;
	}
	if (status->throttled_ns)
		snprintf(throttling, sizeof(throttling), "throttled to %s",
			 format_time((double)status->throttled_ns).text);

	print_note("Cost: %s, %s lost, %s missed, %s; %.2f%% of one CPU, not counting "
		   "the kernel's entry to %s",
		   format_counted(status->samples, "sample").text,
		   format_count(status->lost_samples).text,
		   format_count(status->missed_samples).text, throttling,
		   100 * measure_cpu_share(m),
		   format_counted(status->interrupts, "interrupt").text);
}

void quality_sum_up(const struct measurement *m)
{
	const struct ethosu_mon_status *status = m->status;

	for (size_t i = 0; i < ARRAY_SIZE(m->gap_causes); i++) {
		if (m->gap_causes[i].count > WARNINGS_PER_CAUSE)
			warn(m, "%" PRIu64 " gaps (%s) in all", m->gap_causes[i].count,
			     ethosu_mon_gap_get_name(m->gap_causes[i].cause));
	}
	if (status->missed_samples > status->samples / NOTABLE_MISSED_PART)
		warn(m, "the timer was late or throttled, and skipped %s",
		     format_counted(status->missed_samples, "sample").text);
	if (status->lost_samples || status->lost_inferences)
		warn(m, "%s and %s were lost in all",
		     format_counted(status->lost_samples, "sample").text,
		     format_counted(status->lost_inferences, "job").text);
}

void measure_excuse(struct measurement *m, const struct ethosu_mon_record *record)
{
	bool lasting = record->flags & ETHOSU_MON_RECORD_IN_GAP;

	/* No flag shows whether these still keep some event from its counter. */
	for (size_t i = 0; i < ARRAY_SIZE(m->gap_causes); i++)
		lasting |= m->gap_causes[i].cause == ETHOSU_MON_GAP_OWNER ||
			   m->gap_causes[i].cause == ETHOSU_MON_GAP_TAKEN;

	m->excused = *m->status;
	if (lasting && m->excused.gaps)
		m->excused.gaps--;
}

int quality_check_strict(const struct measurement *m)
{
	uint64_t gaps = m->status->gaps - m->excused.gaps;
	uint64_t samples = m->status->lost_samples - m->excused.lost_samples;
	uint64_t inferences = m->status->lost_inferences - m->excused.lost_inferences;

	if (!gaps && !samples && !inferences)
		return 0;

	print_error("--strict: gaps: %" PRIu64 ", lost samples: %" PRIu64 ", lost jobs: %" PRIu64,
		    gaps, samples, inferences);
	return EXIT_GATE;
}
