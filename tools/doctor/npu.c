// SPDX-License-Identifier: MIT
/* Checks an NPU that the module monitors: what its owner allows, and whether it counts. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "doctor.h"
#include "units.h"

#define PROBE_US 20000

static const struct owner {
	const char *name;
	enum verdict verdict;
	const char *allows;
	const char *advice;
} owners[] = {
	{ "mainline", VERDICT_OK, "Linux's accel/ethosu: every event and subcommand works", NULL },
	{ "direct", VERDICT_WARN,
	  "Arm's direct driver, through which ethosu-mon cannot run a model",
	  "in place of 'profile', measure your own program:\nethosu-mon record --model MODEL -- COMMAND" },
	{ "firmware", VERDICT_OK,
	  "NXP's firmware, which counts for us. An application's own PMU options go first", NULL },
	{ "none", VERDICT_FAIL, "none: its driver has let go of it",
	  "load or bind that driver again" },
};

static void check_owner(struct doctor *doctor, const struct ethosu_mon_npu_info *info)
{
	for (size_t i = 0; i < ARRAY_SIZE(owners); i++) {
		if (strcmp(owners[i].name, info->owner) != 0)
			continue;
		doctor_say(doctor, owners[i].verdict, "owner", "%s", owners[i].allows);
		if (owners[i].advice)
			doctor_advise(doctor, "%s", owners[i].advice);
		return;
	}
	doctor_say(doctor, VERDICT_INFO, "owner", "%s", info->owner);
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
	if (board->stack == STACK_MAINLINE)
		doctor_advise(doctor,
			      "for exact ones, build the kernel with CONFIG_FTRACE=y and "
			      "CONFIG_ENABLE_DEFAULT_TRACERS=y, which bring in tracepoints");
	else if (board->stack == STACK_NXP)
		doctor_advise(
			doctor,
			"this module is too old to have NXP's firmware count: install the one that belongs to this ethosu-mon");
	else
		doctor_advise(doctor, "leave 1 ms between jobs, so that each is seen alone");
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

	if (!info->num_counters) {
		doctor_say(doctor, VERDICT_WARN, "events", "only npu_active can be counted");
		doctor_advise(doctor, "install the module that belongs to this ethosu-mon");
	} else if (!info->idle_cycles) {
		doctor_say(doctor, VERDICT_INFO, "events",
			   "counted only during jobs%s: 'ethosu-mon list' shows those that work",
			   info->channel_filters ? "" : ", and with no channel filter");
	}
	if (info->sram_bytes)
		doctor_say(doctor, VERDICT_INFO, "SRAM", "%" PRIu64 " bytes for models",
			   info->sram_bytes);
}

static void check_clock(struct doctor *doctor, const struct ethosu_mon_npu_info *info,
			uint64_t given_hz)
{
	if (given_hz || info->clock_hz) {
		doctor_say(doctor, VERDICT_OK, "clock", "%s, from %s",
			   format_frequency(given_hz ?: info->clock_hz).text,
			   given_hz ? "--clock" : "the kernel");
		return;
	}
	doctor_say(doctor, VERDICT_WARN, "clock", "unknown, so cycles cannot be shown as time");
	doctor_advise(doctor, "give each command --clock RATE. The self-check measures the rate");
}

void doctor_check_device_node(struct doctor *doctor, const char *path, enum verdict without)
{
	int code = access(path, R_OK | W_OK) ? errno : 0;
	struct stat node;

	if (!code) {
		doctor_say(doctor, VERDICT_OK, "models", "can be run through %s", path);
		return;
	}
	doctor_say(doctor, without, "models", "cannot be run: %s: %s", path, strerror(code));
	if (stat(path, &node))
		doctor_advise(doctor, "mount devtmpfs, or pass it to this container");
	else
		doctor_advise(doctor, "use sudo%s",
			      node.st_mode & S_IWGRP ? ", or join the group that owns it" : "");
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

static bool check_counters(struct doctor *doctor, const struct ethosu_mon_npu *npu)
{
	const struct ethosu_mon_npu_info *info = ethosu_mon_npu_get_info(npu);
	struct file_text power = doctor_read(info->path, "device/power/runtime_status");
	struct ethosu_mon_counters *counters = NULL;
	struct ethosu_mon_error error;
	uint64_t values[2] = { 0 }, elapsed_ns = 0;
	struct file_text state = {};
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
	if (!ret && info->idle_cycles && !values[0])
		report_idle(doctor, !strcmp(power.text, "suspended"), values[1], elapsed_ns);
	return strcmp(state.text, "absent") != 0;
}

bool doctor_check_npu(struct doctor *doctor, const struct board *board,
		      const struct ethosu_mon_npu *npu, const struct options *options)
{
	const struct ethosu_mon_npu_info *info = ethosu_mon_npu_get_info(npu);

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
	if (*info->accel_path)
		doctor_check_device_node(doctor, info->accel_path, VERDICT_WARN);
	else if (board->stack == STACK_NXP)
		doctor_check_device_node(doctor, NXP_NODE, VERDICT_WARN);
	return check_counters(doctor, npu) && info->sampler_version;
}
