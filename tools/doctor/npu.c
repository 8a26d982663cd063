// SPDX-License-Identifier: MIT
/* Checks an NPU that the module monitors: what its owner allows, and whether it counts. */
#include <errno.h>
#include <string.h>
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
	  "Arm's direct driver, which programs the counters at every job: only npu_active and "
	  "time profiles work, and models cannot be run from here",
	  "measure your own program with 'stat' or 'record'. For all events, use accel/ethosu" },
	{ "firmware", VERDICT_WARN,
	  "Cortex-M firmware, which zeroes the counters at every job: events count if the "
	  "application asks for none and pauses between inferences. Time profiles work, and models "
	  "cannot be run from here",
	  "measure your own program with 'stat' or 'record', with its own PMU options off" },
	{ "none", VERDICT_FAIL, "none: its inference driver has let go of it",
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

static void check_boundaries(struct doctor *doctor, const struct ethosu_mon_npu_info *info)
{
	if (info->exact_boundaries) {
		doctor_say(doctor, VERDICT_OK, "boundaries",
			   "exact, with each inference's process");
		return;
	}
	doctor_say(doctor, VERDICT_WARN, "boundaries",
		   "approximate: inferences are found by polling, and their processes are unknown");
	doctor_advise(doctor, "%s",
		      strcmp(info->owner, "mainline") ?
			      "leave 1 ms between inferences, so that each is seen alone" :
			      "for exact ones, build the kernel with CONFIG_FTRACE=y and "
			      "CONFIG_ENABLE_DEFAULT_TRACERS=y, which bring in tracepoints");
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

static void check_device_node(struct doctor *doctor, const char *path)
{
	int code = access(path, R_OK | W_OK) ? errno : 0;

	if (!code) {
		doctor_say(doctor, VERDICT_OK, "models", "can be run through %s", path);
		return;
	}
	doctor_say(doctor, VERDICT_WARN, "models", "cannot be run: %s: %s", path, strerror(code));
	doctor_advise(doctor, "%s",
		      code == ENOENT ? "mount devtmpfs, or pass it to this container" :
				       "use sudo, or join the group that owns it");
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
	uint64_t values[2], elapsed_ns = 0;
	struct file_text state = {};
	int ret;

	ret = ethosu_mon_counters_configure(npu, "cycle,npu_active", &counters, &error);
	ret = ret ?: ethosu_mon_counters_start(counters, &error);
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
		doctor_advise(doctor, "run one inference: counting starts with it");
	} else if (strcmp(state.text, "absent") != 0) {
		doctor_say(doctor, VERDICT_OK, "counters",
			   "%u can be used, beside the cycle counter", info->num_counters);
	}
	if (!ret && !values[1])
		report_idle(doctor, !strcmp(power.text, "suspended"), values[0], elapsed_ns);
	return strcmp(state.text, "absent") != 0;
}

bool doctor_check_npu(struct doctor *doctor, const struct ethosu_mon_npu *npu,
		      const struct options *options)
{
	const struct ethosu_mon_npu_info *info = ethosu_mon_npu_get_info(npu);

	doctor_heading(doctor, info->name);
	doctor_say(doctor, VERDICT_INFO, "product", "ethos-%s-%u", info->product,
		   info->macs_per_cycle);
	if (info->id)
		doctor_say(doctor, VERDICT_INFO, "registers", "ID 0x%08x, CONFIG 0x%08x", info->id,
			   info->config);
	check_owner(doctor, info);
	check_boundaries(doctor, info);
	check_clock(doctor, info, options->clock_hz);
	if (*info->accel_path)
		check_device_node(doctor, info->accel_path);
	return check_counters(doctor, npu);
}
