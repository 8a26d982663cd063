// SPDX-License-Identifier: MIT
/* Checks the kernel's options, the module and the user's privilege. */
#include <fcntl.h>
#include <limits.h>
#include <linux/capability.h>
#include <spawn.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "doctor.h"
#include "units.h"

#define PACKED_CONFIG "/proc/config.gz"

static const struct kernel_option {
	const char *name;
	enum verdict without;
	const char *purpose;
} kernel_options[] = {
	{ "CONFIG_PERF_EVENTS", VERDICT_FAIL, "the module needs it" },
	{ "CONFIG_OF", VERDICT_FAIL, "the module finds NPUs in the device tree" },
	{ "CONFIG_PM", VERDICT_FAIL, "the module needs it to know when an NPU is powered" },
	{ "CONFIG_HIGH_RES_TIMERS", VERDICT_WARN, "samples cannot be closer than a kernel tick" },
};

/* Reads to the end, since no text holds a NUL, and closes @file. NULL if there is nothing. */
static char *read_all(FILE *file)
{
	char *text = NULL;
	size_t size;

	if (!file)
		return NULL;
	if (getdelim(&text, &size, '\0', file) <= 0) {
		free(text);
		text = NULL;
	}
	fclose(file);
	return text;
}

static char *read_packed_config(void)
{
	char *const argv[] = { "zcat", PACKED_CONFIG, NULL };
	posix_spawn_file_actions_t actions;
	int ends[2], failed;
	char *text;
	pid_t pid;

	if (access(PACKED_CONFIG, R_OK) || pipe2(ends, O_CLOEXEC))
		return NULL;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	failed = posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);

	text = read_all(must(fdopen(ends[0], "r")));
	if (!failed)
		waitpid(pid, NULL, 0);
	return text;
}

static bool option_is_on(const char *config, const char *name)
{
	char line[64];

	snprintf(line, sizeof(line), "\n%s=y", name);
	return strstr(config, line);
}

static void check_config(struct doctor *doctor, const struct stack *stack, const char *config,
			 const char *path)
{
	bool enough = true;

	for (size_t i = 0; i < ARRAY_SIZE(kernel_options); i++) {
		const struct kernel_option *option = &kernel_options[i];

		if (option_is_on(config, option->name))
			continue;
		doctor_say(doctor, option->without, "options", "%s is off: %s", option->name,
			   option->purpose);
		doctor_advise(doctor, "rebuild the kernel with %s=y", option->name);
		enough = false;
	}
	if (stack && stack->forbidden_option && option_is_on(config, stack->forbidden_option)) {
		doctor_say(doctor, VERDICT_FAIL, "options",
			   "%s is on, so the module cannot reach %s", stack->forbidden_option,
			   stack->name);
		doctor_advise(doctor, "rebuild the kernel without it, or unload the module: "
				      "profile, record and stat work without the module");
		enough = false;
	}
	if (enough)
		doctor_say(doctor, VERDICT_OK, "options", "%s has all that is needed", path);
}

static void check_options(struct doctor *doctor, const struct stack *stack, const char *release)
{
	char path[PATH_MAX] = PACKED_CONFIG;
	char *config = read_packed_config();

	if (!config) {
		snprintf(path, sizeof(path), "/boot/config-%s", release);
		config = read_all(fopen(path, "re"));
	}
	if (config)
		check_config(doctor, stack, config, path);
	else
		doctor_say(doctor, VERDICT_INFO, "options",
			   "neither " PACKED_CONFIG " nor %s can be read", path);
	free(config);
}

/* What the running kernel shows, whatever a configuration file says. */
static void check_features(struct doctor *doctor)
{
	struct timespec tick;

	if (access("/sys/bus", F_OK)) {
		doctor_say(doctor, VERDICT_FAIL, "sysfs", "/sys is not mounted");
		doctor_advise(doctor, "mount -t sysfs sysfs /sys");
	} else if (access("/sys/bus/event_source", F_OK)) {
		doctor_say(doctor, VERDICT_FAIL, "perf events", "this kernel has none");
		doctor_advise(doctor, "rebuild the kernel with CONFIG_PERF_EVENTS=y");
	} else {
		doctor_say(doctor, VERDICT_OK, "perf events", "available");
	}

	clock_getres(CLOCK_MONOTONIC, &tick);
	if ((uint64_t)tick.tv_nsec <= NS_PER_US) {
		doctor_say(doctor, VERDICT_OK, "timers", "high resolution");
		return;
	}
	doctor_say(doctor, VERDICT_WARN, "timers", "samples and polls cannot be closer than %s",
		   format_time(tick.tv_nsec).text);
	doctor_advise(doctor, "use a kernel with CONFIG_HIGH_RES_TIMERS=y, without highres=off");
}

static void check_privilege(struct doctor *doctor)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	syscall(SYS_capget, &header, sets);
	if ((sets[CAP_TO_INDEX(CAP_PERFMON)].effective & CAP_TO_MASK(CAP_PERFMON)) ||
	    (sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN))) {
		doctor_say(doctor, VERDICT_OK, "privilege", "enough to count");
		return;
	}
	doctor_say(doctor, VERDICT_FAIL, "privilege",
		   "counting needs CAP_PERFMON, whatever perf_event_paranoid says");
	doctor_advise(doctor, "use sudo, or allow it to all who can run this program:\n"
			      "sudo setcap cap_perfmon+ep \"$(command -v ethosu-mon)\"");
}

void doctor_check_system(struct doctor *doctor, const struct board *board)
{
	struct utsname system;

	uname(&system);
	doctor_heading(doctor, "System");
	doctor_say(doctor, VERDICT_INFO, "kernel", "Linux %s on %s", system.release,
		   system.machine);

	/* Nothing that could be installed or changed here would help. */
	if (board->stack && board->stack->unmeasurable)
		return;
	if (doctor_lacks_only_module(board)) {
		doctor_check_module(doctor, system.release, true);
		return;
	}

	check_options(doctor, board->stack, system.release);
	check_features(doctor);
	doctor_check_module(doctor, system.release, false);
	check_privilege(doctor);
}
