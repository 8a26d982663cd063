// SPDX-License-Identifier: MIT
/* Checks an NPU that the module monitors: what its owner allows, and whether it counts. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "doctor.h"
#include "recording/format.h"
#include "units.h"

#define PROBE_US 20000
/* No operation takes this long, and accel/ethosu resets the NPU soon after. */
#define STILL_NS (250 * NS_PER_MS)

static void check_owner(struct doctor *doctor, const struct ethosu_mon_npu_info *info)
{
	const struct stack *stack = ethosu_stack_of_owner(info->owner);

	if (stack) {
		doctor_say(doctor, VERDICT_OK, "owner", "%s%s", stack->name,
			   stack->counting ? ". An application's own PMU options go first" :
					     ": every event and subcommand works");
	} else if (!strcmp(info->owner, "none")) {
		doctor_say(doctor, VERDICT_FAIL, "owner", "none: its driver has let go of it");
		doctor_advise(doctor, "load or bind that driver again");
	} else {
		doctor_say(doctor, VERDICT_INFO, "owner", "%s", info->owner);
	}
}

static void check_boundaries(struct doctor *doctor, const struct board *board,
			     const struct ethosu_mon_npu_info *info)
{
	if (info->exact_boundaries) {
		doctor_say(doctor, VERDICT_OK, "boundaries", "exact%s",
			   info->processes ? ", with each job's process" : "");
		return;
	}

	doctor_say(doctor, VERDICT_WARN, "boundaries",
		   "approximate: jobs are found by polling, and their processes are unknown");
	if (board->stack && board->stack->how_to_get_exact_boundaries)
		doctor_advise(doctor, "%s", board->stack->how_to_get_exact_boundaries);
}

static void check_abilities(struct doctor *doctor, const struct ethosu_mon_npu_info *info)
{
	if (!info->sampler_version) {
		doctor_say(
			doctor, VERDICT_FAIL, "sampler",
			"the module was built without it, so only perf and region counters work");
		doctor_advise(doctor, "build it with CONFIG_ARM_ETHOSU_PMU_SAMPLER=y");
	} else if (!info->samples_in_jobs) {
		doctor_say(
			doctor, VERDICT_INFO, "samples",
			"counts arrive at the end of each job. For the layers, use 'profile MODEL' or 'record -- COMMAND'");
	}

	if (!info->idle_cycles) {
		doctor_say(doctor, VERDICT_INFO, "events",
			   "counted only during jobs%s: 'ethosu-mon list' shows those that work",
			   info->channel_filters ? "" : ", and with no channel filter");
	}
	if (info->sram_bytes)
		doctor_say(doctor, VERDICT_INFO, "SRAM", "%" PRIu64 " bytes for fast scratch",
			   info->sram_bytes);
}

static void check_clock(struct doctor *doctor, const struct ethosu_mon_npu_info *info,
			uint64_t given_hz)
{
	const struct stack *stack = ethosu_stack_of_owner(info->owner);

	if (!given_hz && stack && stack->counting &&
	    (!info->clock_hz || *stack->counting->clock_rates_hz)) {
		doctor_say(doctor, VERDICT_INFO, "clock", "measured while jobs run");
		return;
	}
	if (given_hz || info->clock_hz) {
		doctor_say(doctor, VERDICT_OK, "clock", "%s, from %s",
			   format_frequency(given_hz ?: info->clock_hz).text,
			   given_hz ? "--clock" : "the kernel");
		return;
	}
	doctor_say(doctor, VERDICT_WARN, "clock", "unknown, so cycles cannot be shown as time");
	doctor_advise(doctor, "give each command --clock RATE. The self-check measures the rate");
}

static int keep_sample(const struct ethosu_mon_record *record, void *last)
{
	*(struct ethosu_mon_record *)last = *record;
	return 0;
}

static bool is_running(const struct ethosu_mon_record *sample)
{
	return !(sample->flags & ETHOSU_MON_RECORD_UNREADABLE) && sample->status & STATUS_RUNNING;
}

static bool stands_still(struct ethosu_mon_monitor *monitor)
{
	struct ethosu_mon_record first = { 0 }, last = { 0 };

	if (ethosu_mon_monitor_set_callback(monitor, ETHOSU_MON_RECORD_SAMPLE, keep_sample, &last,
					    NULL) ||
	    ethosu_mon_monitor_configure(monitor, "npu_active", NULL) ||
	    ethosu_mon_monitor_sample(monitor, NULL))
		return false;
	first = last;
	while (is_running(&last) && last.qread == first.qread) {
		if (last.time_ns - first.time_ns > STILL_NS)
			return true;
		usleep(PROBE_US);
		if (ethosu_mon_monitor_sample(monitor, NULL))
			break;
	}
	return false;
}

static void check_progress(struct doctor *doctor, const struct stack *stack,
			   const struct ethosu_mon_npu *npu)
{
	struct ethosu_mon_monitor *monitor;

	if (!stack || stack->check_for_hang ||
	    ethosu_mon_monitor_create(npu, ETHOSU_MON_BACKEND_CALLBACK, NULL, NULL, 0, &monitor,
				      NULL))
		return;
	if (stands_still(monitor)) {
		doctor_say(doctor, VERDICT_FAIL, "jobs", "one has hung");
		doctor_advise(doctor, "%s", stack->how_to_recover);
	}
	ethosu_mon_monitor_free(monitor);
}

/* Waking a suspended NPU resets it, so what follows shows an NPU before its first job. */
static void report_idle(struct doctor *doctor, bool was_suspended, uint64_t cycles,
			uint64_t elapsed_ns)
{
	doctor_say(doctor, VERDICT_INFO, "idle cycles", "%s: %s in %s (%s)",
		   was_suspended ? "after a resume, before the first job" :
				   "while awake, perhaps since an earlier job",
		   format_count(cycles).text, format_time(elapsed_ns).text,
		   cycles ? format_frequency(cycles * 1e9 / elapsed_ns).text : "not counted");
}

/* Counting alone lets the NPU sleep, and then no cycle is counted. Returns NULL if it fails. */
static struct ethosu_mon_monitor *keep_awake(const struct ethosu_mon_npu *npu)
{
	struct ethosu_mon_monitor *monitor;

	if (ethosu_mon_monitor_create(npu, ETHOSU_MON_BACKEND_CALLBACK, NULL, NULL, 0, &monitor,
				      NULL))
		return NULL;
	if (!ethosu_mon_monitor_set_option(monitor, ETHOSU_MON_OPTION_KEEP_AWAKE, 1, NULL) &&
	    !ethosu_mon_monitor_configure(monitor, "npu_active", NULL))
		return monitor;
	ethosu_mon_monitor_free(monitor);
	return NULL;
}

static bool check_counters(struct doctor *doctor, const struct ethosu_mon_npu *npu,
			   bool was_suspended)
{
	const struct ethosu_mon_npu_info *info = ethosu_mon_npu_get_info(npu);
	struct ethosu_mon_monitor *waker = keep_awake(npu);
	struct ethosu_mon_counters *counters = NULL;
	struct ethosu_mon_error error;
	uint64_t values[2] = { 0 }, elapsed_ns = 0;
	struct file_text state = {};
	bool is_awake;
	int ret;

	ret = ethosu_mon_counters_configure(npu,
					    info->idle_cycles ? "npu_active,cycle" : "npu_active",
					    &counters, &error);
	if (!ret)
		ret = ethosu_mon_counters_start(counters, &error);
	if (!ret) {
		uint64_t start_ns = monotonic_ns();

		usleep(PROBE_US);
		ret = ethosu_mon_counters_read_all(counters, values, ARRAY_SIZE(values), &error);
		elapsed_ns = monotonic_ns() - start_ns;
		state = doctor_read(info->path, "state");
	}
	ethosu_mon_counters_free(counters);
	is_awake = waker;
	ethosu_mon_monitor_free(waker);

	if (ret < 0) {
		doctor_say(doctor, VERDICT_FAIL, "counters", "%s", error.message);
		return false;
	}
	if (!strcmp(state.text, "foreign")) {
		doctor_say(doctor, VERDICT_WARN, "counters", "somebody else is programming them");
		doctor_advise(doctor, "turn off the PMU options of the program that uses the NPU");
	} else if (!strcmp(state.text, "gated")) {
		doctor_say(doctor, VERDICT_WARN, "counters", "the NPU is off, or may power down");
		doctor_advise(doctor, "run a model once: counting starts with it");
	} else if (strcmp(state.text, "absent") != 0) {
		doctor_say(doctor, VERDICT_OK, "counters", "%u can be used, beside %s",
			   info->num_counters,
			   info->free_active ? "npu_active" : "the cycle counter");
	}
	if (!ret && is_awake && info->idle_cycles && !values[0])
		report_idle(doctor, was_suspended, values[1], elapsed_ns);
	return strcmp(state.text, "absent") != 0;
}

bool doctor_check_npu(struct doctor *doctor, const struct board *board,
		      const struct ethosu_mon_npu *npu, const struct options *options)
{
	const struct ethosu_mon_npu_info *info = ethosu_mon_npu_get_info(npu);
	/* Before any check wakes it. */
	struct file_text power = doctor_read(info->path, "device/power/runtime_status");

	doctor_heading(doctor, info->name);
	doctor_say(doctor, VERDICT_INFO, "product", "ethos-%s-%u", info->product,
		   info->macs_per_cycle);
	if (info->id)
		doctor_say(doctor, VERDICT_INFO, "registers", "ID 0x%08x, CONFIG 0x%08x", info->id,
			   info->config);
	check_owner(doctor, info);
	check_boundaries(doctor, board, info);
	check_abilities(doctor, info);
	check_clock(doctor, info, options->clock_hz);
	check_progress(doctor, board->stack, npu);
	return check_counters(doctor, npu, !strcmp(power.text, "suspended")) &&
	       info->sampler_version;
}
