// SPDX-License-Identifier: MIT
#include "alerts.h"

#include <inttypes.h>

#include "cli/message.h"
#include "units.h"

/* Some owners cause a gap at every job. */
#define WARNINGS_PER_CAUSE 10
/* Any timer is late now and then. */
#define NOTABLE_MISSED_PART 10

#define warn(alerts, ...) ((alerts)->quiet ? (void)0 : print_warning(__VA_ARGS__))

static uint64_t count_gap(struct alerts *alerts, uint32_t cause)
{
	size_t i = 0;

	while (i < MAX_ALERT_CAUSES - 1 && alerts->gaps[i].count && alerts->gaps[i].cause != cause)
		i++;
	alerts->gaps[i].cause = cause;
	return ++alerts->gaps[i].count;
}

static void see_gap(struct alerts *alerts, const struct record *record)
{
	uint32_t cause = record->monitor->gap_cause;
	uint64_t count = count_gap(alerts, cause), since_ns = record->monitor->gap_since_ns;

	since_ns -= MIN(since_ns, record->status->start_ns);
	if (count <= WARNINGS_PER_CAUSE)
		warn(alerts, "gap (%s) after %.6f s: %s, so counts are missing%s",
		     ethosu_mon_gap_get_name(cause), (double)since_ns / NS_PER_S,
		     ethosu_mon_gap_get_description(cause),
		     count == WARNINGS_PER_CAUSE ? "; more like it are only counted" : "");
}

static void see_change(struct alerts *alerts, const struct ethosu_mon_status *status)
{
	if (status->throttled_ns && !alerts->told_throttled) {
		warn(alerts, "sampling is throttled from every %s to every %s, to spare the CPU",
		     format_time((double)alerts->interval_ns).text,
		     format_time((double)status->throttled_ns).text);
		alerts->told_throttled = true;
	}
	if (status->poll_ns && !status->exact_boundaries && !alerts->told_polling) {
		warn(alerts, "jobs are found by polling, so their boundaries are approximate");
		alerts->told_polling = true;
	}
}

void alerts_add(struct alerts *alerts, const struct record *record)
{
	switch (record->kind) {
	case RECORD_GAP:
		see_gap(alerts, record);
		break;
	case RECORD_LOST:
		if (!alerts->told_lost)
			warn(alerts, "records are being lost, as they are not read or written fast "
				     "enough");
		alerts->told_lost = true;
		break;
	case RECORD_CHANGE:
		see_change(alerts, record->status);
		break;
	default:
		break;
	}
}

void alerts_excuse(struct alerts *alerts, const struct record *record)
{
	bool lasting = record->monitor->flags & ETHOSU_MON_RECORD_IN_GAP;

	/* No flag shows whether these still keep some event from its counter. */
	for (size_t i = 0; i < MAX_ALERT_CAUSES; i++)
		lasting |= alerts->gaps[i].cause == ETHOSU_MON_GAP_OWNER ||
			   alerts->gaps[i].cause == ETHOSU_MON_GAP_TAKEN;

	alerts->excused = *record->status;
	if (lasting && alerts->excused.gaps)
		alerts->excused.gaps--;
}

static bool has_unproven_deadline(const struct frame_totals *frames)
{
	for (size_t i = 0; i < frames->num_sections; i++) {
		const struct section *section = frames->sections[i];

		if (section->deadline_ns && section_has_run(section) &&
		    !value_is_known(section_missed_deadlines(section)))
			return true;
	}
	return false;
}

void alerts_end_period(struct alerts *alerts, const struct frame_totals *frames)
{
	alerts->earlier_misses += frames->missed_deadlines;
	alerts->was_unproven |= has_unproven_deadline(frames);
}

void alerts_sum_up(const struct alerts *alerts, const struct ethosu_mon_status *status,
		   const struct frame_totals *frames)
{
	for (size_t i = 0; i < MAX_ALERT_CAUSES; i++) {
		if (alerts->gaps[i].count > WARNINGS_PER_CAUSE)
			warn(alerts, "%" PRIu64 " gaps (%s) in all", alerts->gaps[i].count,
			     ethosu_mon_gap_get_name(alerts->gaps[i].cause));
	}
	if (status->missed_samples > status->samples / NOTABLE_MISSED_PART)
		warn(alerts, "the timer was late or throttled, and skipped %s",
		     format_counted(status->missed_samples, "sample").text);
	if (status->lost_samples || status->lost_inferences)
		warn(alerts, "%s and %s were lost in all",
		     format_counted(status->lost_samples, "sample").text,
		     format_counted(status->lost_inferences, "job").text);
	if (frames && frames->hung_jobs)
		warn(alerts, "a job has not ended after %s, so the NPU seems to hang",
		     format_time((double)frames->unfinished_job_ns).text);
}

int alerts_check_strict(const struct alerts *alerts, const struct ethosu_mon_status *status,
			const struct frame_totals *frames)
{
	const struct {
		const char *name;
		uint64_t count;
	} faults[] = {
		{ "gaps", status->gaps - alerts->excused.gaps },
		{ "lost samples", status->lost_samples - alerts->excused.lost_samples },
		{ "lost jobs", status->lost_inferences - alerts->excused.lost_inferences },
		{ "hung jobs", frames->hung_jobs },
		{ "missed deadlines", alerts->earlier_misses + frames->missed_deadlines },
	};
	const struct deadline *unused = frames_unused_deadline(frames);
	int ret = 0;

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		if (!faults[i].count)
			continue;
		print_error("--strict: %s: %" PRIu64, faults[i].name, faults[i].count);
		ret = EXIT_GATE;
	}
	if (ret)
		return ret;

	if (unused)
		print_error("--strict: there is a deadline for %s, which did not run",
			    unused->model);
	else if (alerts->was_unproven || has_unproven_deadline(frames))
		print_error(
			"--strict: the latency is only a lower bound, so it cannot show that the "
			"deadline was met");
	else
		return 0;
	return EXIT_GATE;
}
