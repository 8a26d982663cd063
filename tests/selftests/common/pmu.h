/* SPDX-License-Identifier: MIT */
/* The driver as perf_event_open shows it, with no help from the library. */
#ifndef SELFTESTS_PMU_H
#define SELFTESTS_PMU_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "common/npu.h"
#include "uapi/ethosu_pmu.h"

#define PMU_DIR "/sys/bus/event_source/devices/ethosu_0"
#define US 1000ULL
#define MS 1000000ULL

/* A file of the PMU without its newline, or "". Valid until this thread's next call. */
const char *pmu_text(const char *file);
bool pmu_says(const char *file, const char *text);
uint64_t pmu_number(const char *file);

/* An event's config, or 0 if the product lacks it. */
uint64_t pmu_event(const char *name);
/* Distinct events that need a counter each, and stand still between jobs. */
#define PMU_JOB_EVENTS 10
const char *pmu_job_event(unsigned int index);
const char *pmu_read_beats_event(void);

struct perf_event_attr pmu_attr(uint64_t config);
/* These return a descriptor or a negative errno. */
int pmu_open_attr(struct perf_event_attr *attr, int group);
int pmu_open(uint64_t config, int group);
int pmu_open_named(const char *name);
/* For pmu_lost_ns(), which gives its enabled time less its running time. */
int pmu_open_timed(const char *name);
uint64_t pmu_lost_ns(int fd);
/* Counts the jobs of this thread, and of those that it starts. */
int pmu_open_task(struct perf_event_attr *attr, int group);
/* UINT64_MAX if it cannot be read. */
uint64_t pmu_count(int fd);

/* Shell commands. Statuses are -1 for a command that was killed. */
pid_t shell_start(const char *format, ...) __attribute__((format(printf, 1, 2)));
int shell_wait(pid_t pid);
bool shell_running(pid_t pid);
#define shell(...) shell_wait(shell_start(__VA_ARGS__))

#define board_truth(name) npu_truth(0, name)
/* In real time an alarm could ring before a slow kernel sleeps, so there it wakes at once. */
#define BOARD_SLEEP                                                                   \
	"cd /sys/power && if [ -n \"$BOARD_ICOUNT\" ]; then "                         \
	"echo +2 >/sys/class/rtc/rtc0/wakealarm; else echo platform >pm_test; fi && " \
	"echo mem >state && echo none >pm_test"
/* Binds or unbinds the board's owner. Returns the shell's status. */
int board_bind(bool bound);
#define BOARD_AUTOSUSPEND_MS 50
int board_set_autosuspend_ms(unsigned int ms);
int board_set_online(unsigned int cpu, bool online);
/* Whether to expect a PMU. */
bool board_has_pmu(void);
/* Loads the module anew, with these parameters. Returns the shell's status. */
int board_reload(const char *parameters);

uint64_t monotonic_ns(void);
void sleep_ns(uint64_t ns);

#define REQUIRE(condition, reason)            \
	do {                                  \
		if (!(condition))             \
			SKIP(return, reason); \
	} while (0)
#define REQUIRE_PMU() REQUIRE(board_has_pmu(), "ethosu_pmu has found no NPU")
#define REQUIRE_EMULATOR() REQUIRE(npu_is_emulated(0), "needs the virtual board")
#define REQUIRE_CAP(name) REQUIRE(pmu_number("caps/" name), "needs caps/" name)
#define REQUIRE_OWNER(name) REQUIRE(pmu_says("owner", name), "needs the " name " owner")

#endif /* SELFTESTS_PMU_H */
