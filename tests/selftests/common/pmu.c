// SPDX-License-Identifier: MIT

#include "pmu.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const char *first_line(int fd)
{
	static __thread char text[128];
	ssize_t size = read(fd, text, sizeof(text) - 1);

	close(fd);
	text[size < 0 ? 0 : size] = '\0';
	text[strcspn(text, "\n")] = '\0';
	return text;
}

const char *pmu_text(const char *file)
{
	char path[160];
	int fd;

	snprintf(path, sizeof(path), PMU_DIR "/%s", file);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	return fd < 0 ? "" : first_line(fd);
}

bool pmu_says(const char *file, const char *text)
{
	return !strcmp(pmu_text(file), text);
}

uint64_t pmu_number(const char *file)
{
	return strtoull(pmu_text(file), NULL, 0);
}

uint64_t pmu_event(const char *name)
{
	const char *value;
	char file[80];

	snprintf(file, sizeof(file), "events/%s", name);
	value = strchr(pmu_text(file), '=');
	return value ? strtoull(value + 1, NULL, 0) : 0;
}

const char *pmu_read_beats_event(void)
{
	return pmu_says("caps/product", "u85") ? "ext_rd_data_beat_received" :
						 "axi1_rd_data_beat_received";
}

const char *pmu_job_event(unsigned int index)
{
	static const char *const names[PMU_JOB_EVENTS] = {
		"npu_active",	      "mac_active",	  NULL,		"ao_active",
		"mac_dpu_active",     "wd_active",	  "wd_stalled", "mac_stalled_by_ib",
		"mac_stalled_by_acc", "ao_stalled_by_ob",
	};

	return names[index] ?: pmu_read_beats_event();
}

struct perf_event_attr pmu_attr(uint64_t config)
{
	return (struct perf_event_attr){
		.type = pmu_number("type"),
		.size = sizeof(struct perf_event_attr),
		.config = config,
	};
}

int pmu_open_attr(struct perf_event_attr *attr, int group)
{
	int cpu = pmu_number("cpumask");
	int fd = syscall(SYS_perf_event_open, attr, -1, cpu, group, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

int pmu_open(uint64_t config, int group)
{
	struct perf_event_attr attr = pmu_attr(config);

	return pmu_open_attr(&attr, group);
}

int pmu_open_named(const char *name)
{
	return pmu_open(pmu_event(name), -1);
}

int pmu_open_timed(const char *name)
{
	struct perf_event_attr attr = pmu_attr(pmu_event(name));

	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	return pmu_open_attr(&attr, -1);
}

uint64_t pmu_lost_ns(int fd)
{
	struct {
		uint64_t count, enabled_ns, running_ns;
	} value;

	if (read(fd, &value, sizeof(value)) != sizeof(value))
		return UINT64_MAX;
	return value.enabled_ns - value.running_ns;
}

int pmu_open_task(struct perf_event_attr *attr, int group)
{
	int fd;

	attr->type = pmu_number("../ethosu_task_0/type");
	attr->inherit = 1;
	fd = attr->type ? syscall(SYS_perf_event_open, attr, 0, -1, group, PERF_FLAG_FD_CLOEXEC) :
			  -1;
	return fd < 0 ? -errno : fd;
}

uint64_t pmu_count(int fd)
{
	uint64_t count;

	return read(fd, &count, sizeof(count)) == sizeof(count) ? count : UINT64_MAX;
}

pid_t shell_start(const char *format, ...)
{
	posix_spawn_file_actions_t actions;
	char command[512];
	va_list args;
	pid_t pid;

	va_start(args, format);
	vsnprintf(command, sizeof(command), format, args);
	va_end(args);

	/* stdout is for TAP. */
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
	if (posix_spawnp(&pid, "sh", &actions, NULL, (char *[]){ "sh", "-c", command, NULL },
			 environ))
		pid = -1;
	posix_spawn_file_actions_destroy(&actions);
	return pid;
}

int shell_wait(pid_t pid)
{
	int status;

	if (pid < 0 || waitpid(pid, &status, 0) != pid || !WIFEXITED(status))
		return -1;
	return WEXITSTATUS(status);
}

bool shell_running(pid_t pid)
{
	siginfo_t info = { 0 };

	return !waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) && !info.si_pid;
}

int board_reload(const char *parameters)
{
	return shell("rmmod ethosu_pmu && modprobe ethosu_pmu %s", parameters);
}

bool board_has_pmu(void)
{
	/* On the virtual board a missing PMU is a failure, not a reason to skip. */
	return npu_is_emulated(0) || !access(PMU_DIR, F_OK);
}

int board_bind(bool bound)
{
	return shell("cd " PMU_DIR "/device && basename $(pwd -P) >%s",
		     bound ? "/sys/bus/platform/drivers_probe" : "driver/unbind");
}

int board_set_autosuspend_ms(unsigned int ms)
{
	return shell("echo %u >" PMU_DIR "/device/power/autosuspend_delay_ms", ms);
}

int board_set_online(unsigned int cpu, bool online)
{
	return shell("echo %d >/sys/devices/system/cpu/cpu%u/online", online, cpu);
}

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 * MS + now.tv_nsec;
}

void sleep_ns(uint64_t ns)
{
	struct timespec time = { .tv_sec = ns / (1000 * MS), .tv_nsec = ns % (1000 * MS) };

	nanosleep(&time, NULL);
}
