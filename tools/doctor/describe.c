// SPDX-License-Identifier: MIT
/* What the self-check shows about hardware that its documentation leaves open. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "trial.h"
#include "pmu/metrics.h"
#include "units.h"

#define U65_MACS_PER_CORE 256

static const struct unknown {
	const char *topic;
	const char *what;
} unobservable[] = {
	{ "overflow IRQ", "what it does: enabling it would break the owner's job interrupt" },
	{ "gated access", "what an access to a gated NPU does: it may hang the bus" },
	{ "privilege", "what an access below the NPU's security level does" },
	{ "QSIZE, QBASE", "whether they and BASEP can be read during a job: it may spoil the job" },
	{ "PMU control",
	  "access while cnt_en is 0, PMCCNTR_CFG re-arming, the mask state, what CLR "
	  "registers read as and how long resets take: the driver depends on none" },
};

/* Per job, or NAN. */
static double mean_of(const struct trial *trial, const char *name)
{
	int index = find_event(trial->events, name);

	if (index < 0 || !trial->seen[index].inferences)
		return NAN;
	return (double)trial->seen[index].sum / trial->seen[index].inferences;
}

static void describe_registers(struct doctor *doctor, const struct trial *trial)
{
	if (!trial->info->samples_in_jobs) {
		doctor_say(doctor, VERDICT_INFO, "registers",
			   "not read, since only the firmware touches the NPU here");
		return;
	}

	/* Under firmware they can be read only now that it has run. */
	doctor_say(doctor, VERDICT_INFO, "registers",
		   "ID %s, CONFIG %s; after a job, STATUS 0x%08x, QREAD %u, REGIONCFG 0x%08x",
		   doctor_read(trial->info->path, "caps/id").text,
		   doctor_read(trial->info->path, "caps/config").text, trial->end_status,
		   trial->length, trial->regioncfg);
	if (trial->stack && trial->stack->has_firmware && trial->running_samples)
		doctor_say(doctor, VERDICT_INFO, "access",
			   "Linux can read the NPU beside the firmware");
}

static void describe_idle(struct doctor *doctor, const struct trial_span *span)
{
	if (span->ns)
		doctor_say(doctor, VERDICT_INFO, "idle cycles", "between jobs: %s in %s (%s)",
			   format_count(span->cycles).text, format_time(span->ns).text,
			   span->cycles ? format_frequency(span->cycles * 1e9 / span->ns).text :
					  "not counted");
}

static void describe_qread(struct doctor *doctor, const struct trial *trial)
{
	static const char *const places[] = {
		[QREAD_AT_OPERATION] = "on an operation",
		[QREAD_AFTER_OPERATION] = "on the word after an operation",
		[QREAD_AT_WAIT] = "on a wait",
		[QREAD_AT_SET] = "on another word",
		[QREAD_AT_START] = "at the start",
		[QREAD_AT_END] = "at the end",
	};

	doctor_say(doctor, VERDICT_INFO, "QREAD",
		   "in %" PRIu64 " samples during jobs, rose %" PRIu64 " times and fell %" PRIu64,
		   trial->running_samples, trial->qread_advances, trial->qread_retreats);
	if (!trial->stream)
		doctor_say(doctor, VERDICT_INFO, "QREAD rests", "not known without a MODEL");
	for (size_t i = 0; i < NUM_QREAD_PLACES; i++)
		if (trial->qread_places[i])
			doctor_say(doctor, VERDICT_INFO, "QREAD rests", "%.1f%% %s",
				   100.0 * trial->qread_places[i] / trial->running_samples,
				   places[i]);
}

static double convolution_macs(const struct ethosu_mon_stream *stream)
{
	const struct ethosu_mon_operation *operation;
	double macs = 0;

	for (size_t i = 0; stream && (operation = ethosu_mon_stream_get_operation(stream, i)); i++)
		if (operation->kind == ETHOSU_MON_OPERATION_CONV)
			macs += operation->macs;
	return macs;
}

/* A sum can pass npu_active, and cannot be less than one core would need for all the work. */
static void describe_cores(struct doctor *doctor, const struct trial *trial)
{
	double mac_active = mean_of(trial, "mac_active"), active = mean_of(trial, "npu_active");
	double one_core = convolution_macs(trial->stream) / U65_MACS_PER_CORE;
	const char *answer = "not settled: try a MODEL of large convolutions";

	if (strcmp(trial->info->product, "u65") != 0 ||
	    trial->info->macs_per_cycle <= U65_MACS_PER_CORE || isnan(mac_active))
		return;

	if (mac_active > active)
		answer = "summed";
	else if (mac_active < one_core)
		answer = "not summed";
	doctor_say(doctor, VERDICT_INFO, "two cores",
		   "%s (mac_active %.0f, npu_active %.0f, convolution MACs / %d %.0f)", answer,
		   mac_active, active, U65_MACS_PER_CORE, one_core);
}

static void put_event_name(FILE *out, const struct ethosu_mon_event *event)
{
	fprintf(out, "%c%-29s", strstr(event->description, "undocumented") ? '?' : ' ',
		event->name);
}

static void describe_events(struct doctor *doctor, const struct trial *trial)
{
	size_t count = ethosu_mon_events_get_count(trial->events), rows = (count + 1) / 2;

	doctor_heading(doctor, "Events: mean of one job (? undocumented, - not measured)");
	for (size_t row = 0; row < rows; row++) {
		for (size_t i = row; i < count; i += rows) {
			const struct trial_event *seen = &trial->seen[i];

			if (i > row)
				fputc(' ', doctor->out);
			put_event_name(doctor->out, ethosu_mon_events_get(trial->events, i));
			if (seen->inferences)
				fprintf(doctor->out, " %8.0f",
					ceil((double)seen->sum / seen->inferences));
			else
				fprintf(doctor->out, " %8s", "-");
		}
		fputc('\n', doctor->out);
	}
}

void trial_describe(struct doctor *doctor, const struct trial *trial)
{
	doctor_heading(doctor, "Observed");
	describe_registers(doctor, trial);
	describe_idle(doctor, &trial->between_jobs);
	if (trial->info->samples_in_jobs)
		describe_qread(doctor, trial);
	describe_cores(doctor, trial);
	describe_events(doctor, trial);

	doctor_heading(doctor, "Not observed, since the driver never tries it");
	for (size_t i = 0; i < ARRAY_SIZE(unobservable); i++)
		doctor_say(doctor, VERDICT_INFO, unobservable[i].topic, "%s", unobservable[i].what);
}
