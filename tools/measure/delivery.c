// SPDX-License-Identifier: MIT
#include "delivery.h"

#include <stdarg.h>

#include "cli/alloc.h"
#include "frames/tally.h"
#include "scheduling.h"

/* Returns whether it is the last of --inferences. */
static bool count_job(struct measurement *m, const struct record *record)
{
	const struct job *job = m->frames ? frames_last_job(m->frames) : NULL;
	uint32_t pid = m->plan.frames ? m->plan.frames->pid : 0;
	enum job_role role = job_role_of(record->monitor->inference, job, pid);

	if (role == JOB_IS_WARMUP && !m->run.jobs)
		alerts_excuse(&m->alerts, record);
	return role == JOB_COUNTS && ++m->run.jobs == m->plan.options->inferences;
}

int deliver(const struct record *record, void *data)
{
	struct measurement *m = data;
	bool is_last;

	scheduling_count_record();
	alerts_add(&m->alerts, record);
	if (m->frames)
		must_succeed(frames_add(m->frames, record));
	is_last = record->kind == RECORD_END && count_job(m, record);
	is_last |= m->plan.consumer.take && consumer_take(&m->plan.consumer, record);
	m->run.stop |= is_last;
	return is_last;
}

void measure_warn(struct measurement *m, const char *id, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = must(vasprintf(&text, format, arguments) < 0 ? NULL : text);
	va_end(arguments);

	print_warning("%s", text);
	deliver(&(struct record){ .kind = RECORD_NOTE, .note_id = id, .note_text = text }, m);
	free(text);
}

static int on_record(const struct ethosu_mon_record *monitor, void *data)
{
	const struct measurement *m = data;
	const struct record record = monitor_record(monitor, m->source->status);

	return deliver(&record, data);
}

/* The consumer can tell the last sample by its flag, also where -n makes it the last. */
static int on_sample(const struct ethosu_mon_record *monitor, void *data)
{
	const struct measurement *m = data;
	struct ethosu_mon_record last;

	if (m->source->status->samples != m->plan.options->count)
		return on_record(monitor, data);

	last = *monitor;
	last.flags |= ETHOSU_MON_RECORD_LAST;
	on_record(&last, data);
	return 1;
}

static int on_end(const struct ethosu_mon_record *monitor, void *data)
{
	struct measurement *m = data;

	if (m->plan.source.command)
		capture_before_end(&m->capture, monitor->inference->pid, monitor->time_ns);
	return on_record(monitor, data);
}

void delivery_choose_callbacks(struct measurement *m, struct source_callback *callbacks)
{
	const struct measure_plan *plan = &m->plan;

	for (int type = 0; type < NUM_RECORD_TYPES; type++)
		callbacks[type] = (struct source_callback){ on_record, m };

	callbacks[RECORD_SAMPLE].function = plan->consumer.take || plan->options->count ?
						    on_sample :
						    NULL;
	callbacks[RECORD_END].function = on_end;
	if (plan->ignores_jobs) {
		callbacks[RECORD_BEGIN].function = NULL;
		callbacks[RECORD_END].function = NULL;
	}
}
