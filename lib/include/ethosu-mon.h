/* SPDX-License-Identifier: MIT */
/*
 * libethosu-mon: the performance counters of Arm Ethos-U NPUs.
 *
 * Errors: a call that can fail returns a negative errno, and explains it in the
 * struct ethosu_mon_error that is its last argument.
 *
 * Threads: the library has no global state, starts no thread and handles no
 * signal. Calls that take a const handle may run at the same time. Any other
 * call needs its handle to itself. Different handles never interfere, and none
 * refers to the handles it was made from.
 *
 * Processes: a child of fork() may free the handles that it inherits, and that does
 * not disturb its parent. A monitor that its parent has configured gives it -ECHILD.
 *
 * Compatibility: but for struct ethosu_mon_error, the library allocates every
 * struct and may add fields at its end. Enums and flags may gain values.
 */
#ifndef ETHOSU_MON_H
#define ETHOSU_MON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <ethosu-mon/error.h>
#include <ethosu-mon/model.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library that is running, such as "1.2.3". */
const char *ethosu_mon_get_version(void);

/* NPUs */

struct ethosu_mon_npu;

/**
 * struct ethosu_mon_npu_info - an NPU as it was when it was opened
 * @name: its PMU, such as "ethosu_0"
 * @path: the PMU's folder in sysfs
 * @product: "u55", "u65" or "u85"
 * @owner: what runs its inferences: "mainline", "direct", "firmware" or "none"
 * @state: who has its counters: "unused", "ours", "asleep", "foreign", "gated" or "absent"
 * @accel_path: the owner's device node, such as "/dev/accel/accel0", or ""
 * @clock_hz: its clock rate, or 0 if that is not known
 * @macs_per_cycle: the size of its multiplier array
 * @bytes_per_beat: the width of a memory port
 * @num_counters: how many events can count at once, beside "cycle"
 * @id: the ID register, or 0 if it has not been read
 * @config: the CONFIG register, likewise
 * @exact_boundaries: inferences are reported by the owner, not found by polling
 * @idle_cycles: time between jobs is counted. If not, "cycle" counts only inside jobs
 * @samples_in_jobs: samples show QREAD and counts inside a job, not only at its end
 * @processes: jobs name their process and the time when they were submitted
 * @channel_filters: events can be limited to one channel, as latency events always are
 * @free_active: "npu_active" takes none of the @num_counters
 * @firmware_trace: firmware runs the jobs, and a program can ask it to trace its own
 * @sampler_version: 0 if the module was built without the sampler, which monitors need
 * @sram_bytes: the SRAM that the owner gives to models, or 0 if that is not known
 *
 * The members from @idle_cycles on say what a board can do: ask them, not @owner.
 */
struct ethosu_mon_npu_info {
	const char *name;
	const char *path;
	const char *product;
	const char *owner;
	const char *state;
	const char *accel_path;
	uint64_t clock_hz;
	uint32_t macs_per_cycle;
	uint32_t bytes_per_beat;
	uint32_t num_counters;
	uint32_t id;
	uint32_t config;
	bool exact_boundaries;
	bool idle_cycles;
	bool samples_in_jobs;
	bool processes;
	bool channel_filters;
	bool free_active;
	bool firmware_trace;
	uint32_t sampler_version;
	uint64_t sram_bytes;
};

/*
 * @name is "ethosu_1", "1", the path of a PMU's folder, or NULL for the first
 * NPU. Needs no privilege, and does not wake the NPU. -ENODEV if there is none.
 */
int ethosu_mon_npu_open(const char *name, struct ethosu_mon_npu **npu,
			struct ethosu_mon_error *error);
/* Opens the NPU that is @index in order of name. -ENODEV past the last one. */
int ethosu_mon_npu_open_index(size_t index, struct ethosu_mon_npu **npu,
			      struct ethosu_mon_error *error);
void ethosu_mon_npu_close(struct ethosu_mon_npu *npu);
const struct ethosu_mon_npu_info *ethosu_mon_npu_get_info(const struct ethosu_mon_npu *npu);

/* Events */

struct ethosu_mon_events;

/* It moves between inferences too. */
#define ETHOSU_MON_EVENT_IDLE 0x1U
/* It counts the traffic of one channel only. */
#define ETHOSU_MON_EVENT_FILTERED 0x2U
/* It takes none of the NPU's event counters. */
#define ETHOSU_MON_EVENT_FREE 0x4U

/**
 * struct ethosu_mon_event - one event of a list
 * @name: such as "npu_active", or "axi_latency_32/axi_channel=2/" with terms
 * @description: what it counts, in a line
 * @config: its perf_event_attr.config
 * @code: its hardware code
 * @ordinal: its place in Arm's enum for the product, which EventRecorder logs
 * @flags: ETHOSU_MON_EVENT_* flags
 */
struct ethosu_mon_event {
	const char *name;
	const char *description;
	uint64_t config;
	uint32_t code;
	uint32_t ordinal;
	uint32_t flags;
};

#define ETHOSU_MON_MAX_EVENTS 512

/*
 * Resolves a list for a product, and needs no NPU. Commas or spaces separate
 * events, and case does not matter. An event is written as npu_active,
 * ETHOSU_PMU_NPU_ACTIVE, ethosu_0/npu_active/, a hardware code 0x23, an ordinal
 * enum:5, a pattern mac_*, or all. Terms are written as perf takes them:
 * axi_latency_32/axi_channel=2,axi_port=2/.
 */
int ethosu_mon_events_parse(const char *product, const char *list,
			    struct ethosu_mon_events **events, struct ethosu_mon_error *error);
/*
 * The same for one NPU. "all" and patterns leave out what its board cannot count, and
 * naming such an event gives -EOPNOTSUPP. Monitors and counters read their lists this way.
 */
int ethosu_mon_npu_parse_events(const struct ethosu_mon_npu *npu, const char *list,
				struct ethosu_mon_events **events, struct ethosu_mon_error *error);
void ethosu_mon_events_free(struct ethosu_mon_events *events);
size_t ethosu_mon_events_get_count(const struct ethosu_mon_events *events);
/* NULL past the last one. */
const struct ethosu_mon_event *ethosu_mon_events_get(const struct ethosu_mon_events *events,
						     size_t index);

/*
 * Monitors, in four steps: create, configure, sample (by hand or by the
 * driver's timer) and release. They need CAP_PERFMON.
 */

struct ethosu_mon_monitor;

enum ethosu_mon_backend {
	ETHOSU_MON_BACKEND_CALLBACK, /* writes nothing: see ethosu_mon_monitor_set_callback() */
	ETHOSU_MON_BACKEND_PRINTF, /* "ethosu_pmu_cntr<N> : <value>" lines */
	ETHOSU_MON_BACKEND_EVENTRECORDER, /* the log that CMSIS-View's eventlist reads */
	ETHOSU_MON_BACKEND_EVENTRECORDER_RING, /* the records that ethosu_monitor.py reads */
};

#define ETHOSU_MON_MIN_INTERVAL_NS 10000ULL
#define ETHOSU_MON_MAX_INTERVAL_NS (365ULL * 86400 * 1000000000)

/* All are 0 by default, unless they say otherwise. */
enum ethosu_mon_option {
	/* Have the driver's timer take a sample this often: 10 us or more, or 0. */
	ETHOSU_MON_OPTION_INTERVAL_NS,
	/* 1: report inferences. A BEGIN or END callback implies it, as do the next three. */
	ETHOSU_MON_OPTION_INFERENCES,
	/* 1: run the timer only during inferences. */
	ETHOSU_MON_OPTION_SKIP_IDLE,
	/* 1: sample only during inferences and at their ends; restart the values at each. */
	ETHOSU_MON_OPTION_PER_INFERENCE,
	/* Allow events that cannot count together: they take turns of up to 255 inferences. */
	ETHOSU_MON_OPTION_ROTATE,
	/* 1: drop samples whose QREAD and STATUS are those of the one before. */
	ETHOSU_MON_OPTION_MERGE,
	/* 1: the printf back end starts a sample with "ethosu_pmu_cycle_cntr : <value>". */
	ETHOSU_MON_OPTION_PRINT_CYCLES,
	/* How long a record may wait for the descriptor to wake. By default 50 ms or less. */
	ETHOSU_MON_OPTION_LATENCY_NS,
	/* How often to look for approximate boundaries: 10 us to 65 ms. By default 100 us. */
	ETHOSU_MON_OPTION_POLL_NS,
	/* Room for records not yet processed. By default up to 1 MiB, to suit the interval. */
	ETHOSU_MON_OPTION_BUFFER_BYTES,
	/* 1: keep the NPU from sleeping between configure and release. */
	ETHOSU_MON_OPTION_KEEP_AWAKE,
	/* 1: also report inferences that were submitted before configure, marked as EARLY. */
	ETHOSU_MON_OPTION_EARLY,
};

enum ethosu_mon_record_type {
	ETHOSU_MON_RECORD_SAMPLE,
	ETHOSU_MON_RECORD_BEGIN, /* an inference began */
	ETHOSU_MON_RECORD_END, /* the inference of the last BEGIN ended */
	ETHOSU_MON_RECORD_GAP, /* counts were lost */
	ETHOSU_MON_RECORD_LOST, /* the buffer was full: the status has the totals */
	ETHOSU_MON_RECORD_CHANGE, /* @counting, the clock rate or the interval may have changed */
};

/* A gap is open, so values stand still. */
#define ETHOSU_MON_RECORD_IN_GAP 0x1U
/* The NPU could not be read: qread and status mean nothing. */
#define ETHOSU_MON_RECORD_UNREADABLE 0x2U
/* The monitor's last sample. */
#define ETHOSU_MON_RECORD_LAST 0x10000U

/* Found by polling: its times are off by up to one poll, and its process is unknown. */
#define ETHOSU_MON_INFERENCE_APPROXIMATE 0x1U
/* No idle moment was seen next to it, or a poll was late: it may share a neighbour's counts. */
#define ETHOSU_MON_INFERENCE_UNSEPARATED 0x2U
/* A gap overlaps it. */
#define ETHOSU_MON_INFERENCE_GAP 0x4U
/* It faulted, was abandoned or never started. */
#define ETHOSU_MON_INFERENCE_FAILED 0x8U
/* It was submitted before configure, so none of its counts is whole. */
#define ETHOSU_MON_INFERENCE_EARLY 0x10U

/**
 * struct ethosu_mon_inference - one run of one command stream
 * @sequence: one more than that of the inference before
 * @queued_ns: when it was submitted, or 0 if that is not known
 * @begin_ns: when it was handed to the NPU
 * @begin_cycles: the record's @cycles at that time
 * @pid: the submitting process in the caller's PID namespace, or 0 if not known there
 * @flags: ETHOSU_MON_INFERENCE_* flags
 * @comm: the name of that process, or ""; it may hold any byte
 * @end_ns: when it was seen to end. The members from here to @whole are set at its END
 * @cycles: NPU cycles from begin to end, which include scheduling delay
 * @qbase: its stream's bus address, or 0 if that is not known
 * @length: its stream's length. @pid, @qbase and @length identify a stream
 * @regioncfg: the REGIONCFG register, which assigns regions to memory ports
 * @counts: its own count of each event
 * @whole: for each event, true if it was counted throughout, so its count is exact
 * @wake_ns: how much of the time from @queued_ns to @begin_ns it took to wake the NPU
 * @tid: the submitting thread, like @pid
 */
struct ethosu_mon_inference {
	uint64_t sequence;
	uint64_t queued_ns;
	uint64_t begin_ns;
	uint64_t begin_cycles;
	uint32_t pid;
	uint32_t flags;
	char comm[24];
	uint64_t end_ns;
	uint64_t cycles;
	uint64_t qbase;
	uint32_t length;
	uint32_t regioncfg;
	const uint64_t *counts;
	const bool *whole;
	uint64_t wake_ns;
	uint32_t tid;
};

enum ethosu_mon_gap_cause {
	ETHOSU_MON_GAP_RESET = 1, /* the counters were wiped or stopped */
	ETHOSU_MON_GAP_FOREIGN, /* somebody else is programming them */
	ETHOSU_MON_GAP_GATED, /* the NPU is off, or its firmware is */
	ETHOSU_MON_GAP_ABSENT, /* no driver owns the NPU */
	ETHOSU_MON_GAP_SLEEP, /* system sleep */
	ETHOSU_MON_GAP_HOTPLUG, /* the events moved to another CPU */
	ETHOSU_MON_GAP_ZEROED, /* the owner zeroed counts that had not been read */
	ETHOSU_MON_GAP_LATE, /* a counter may have wrapped unseen */
	ETHOSU_MON_GAP_OWNER, /* this owner leaves no counter for some event */
	ETHOSU_MON_GAP_OVERRUN = 256, /* the buffer was full, and lost more than samples */
	ETHOSU_MON_GAP_TAKEN, /* other perf users took the counters */
};

/* A word such as "reset", and a phrase for people. Never NULL. */
const char *ethosu_mon_gap_get_name(enum ethosu_mon_gap_cause cause);
const char *ethosu_mon_gap_get_description(enum ethosu_mon_gap_cause cause);

/**
 * struct ethosu_mon_record - what a callback is given, valid until it returns
 * @type: an &enum ethosu_mon_record_type
 * @flags: ETHOSU_MON_RECORD_* flags
 * @time_ns: CLOCK_MONOTONIC, like every other time
 * @cycles: NPU cycles since configure, or since the BEGIN under PER_INFERENCE
 * @qread: the QREAD register: how much of the command stream is done
 * @status: the STATUS register
 * @num_events: the length of the configured list, and of each array
 * @values: each event's total since the same moment, while it was being counted
 * @counting: for each event, true if it has a counter from now on
 * @inference: the one that is under way, beginning or ending; else NULL
 * @gap_since_ns: the latest gap's start: counts up to then are exact
 * @gap_cause: the latest gap's &enum ethosu_mon_gap_cause, or 0 if there was none
 */
struct ethosu_mon_record {
	uint32_t type;
	uint32_t flags;
	uint64_t time_ns;
	uint64_t cycles;
	uint32_t qread;
	uint32_t status;
	size_t num_events;
	const uint64_t *values;
	const bool *counting;
	const struct ethosu_mon_inference *inference;
	uint64_t gap_since_ns;
	uint32_t gap_cause;
};

/**
 * struct ethosu_mon_status - a monitor since configure, up to its latest record
 * @start_ns: when it began to count
 * @clock_hz: the NPU's clock rate now, or 0 if that is not known
 * @interval_ns: the timer's interval now
 * @throttled_ns: the longest interval that the driver slowed down to, or 0
 * @poll_ns: the interval at which the driver polls the NPU, or 0
 * @samples: samples delivered
 * @inferences: ENDs delivered
 * @gaps: gaps, whether or not their records were lost
 * @lost_samples: samples that did not fit in the buffer; values stay exact
 * @lost_inferences: inferences whose BEGIN or END did not fit
 * @missed_samples: samples that a late or throttled timer never took
 * @interrupts: the NPU's timer interrupts, for all its users
 * @busy_ns: an estimate of the time in their handler. These three are set by release
 * @num_groups: how many groups of events take turns; 1 if all count together
 * @exact_boundaries: inferences are reported by the owner, not found by polling
 * @idle_cycles: cycles are counted all the time. If not, they are no measure of time
 * @kept_awake: measuring keeps the NPU from sleeping, so no inference has to wake it
 * @clock_measured: the kernel is not told @clock_hz, and has measured it
 * @clock_at_most: the inferences so far were too short to rule out a lower @clock_hz
 */
struct ethosu_mon_status {
	uint64_t start_ns;
	uint64_t clock_hz;
	uint64_t interval_ns;
	uint64_t throttled_ns;
	uint64_t poll_ns;
	uint64_t samples;
	uint64_t inferences;
	uint64_t gaps;
	uint64_t lost_samples;
	uint64_t lost_inferences;
	uint64_t missed_samples;
	uint64_t interrupts;
	uint64_t busy_ns;
	uint32_t num_groups;
	bool exact_boundaries;
	bool idle_cycles;
	bool kept_awake;
	bool clock_measured;
	bool clock_at_most;
};

/*
 * Runs inside sample, process and release, and may call only the monitor's get
 * functions. Returns 0 to go on. Anything else ends the measurement at this
 * record: a last sample follows unless this was one, and then no more records.
 */
typedef int (*ethosu_mon_callback)(const struct ethosu_mon_record *record, void *data);

/*
 * Step 1. The back end writes to @output, which stays yours, and flushes it after
 * each batch. EventRecorder gives event N the id @record_ids[N]; with none, N.
 */
int ethosu_mon_monitor_create(const struct ethosu_mon_npu *npu, enum ethosu_mon_backend backend,
			      FILE *output, const uint16_t *record_ids, size_t num_record_ids,
			      struct ethosu_mon_monitor **result, struct ethosu_mon_error *error);
/* Options and callbacks are set before configure, and last until they are set again. */
int ethosu_mon_monitor_set_option(struct ethosu_mon_monitor *monitor, enum ethosu_mon_option option,
				  uint64_t value, struct ethosu_mon_error *error);
/* Works with every back end. A NULL @callback removes it. */
int ethosu_mon_monitor_set_callback(struct ethosu_mon_monitor *monitor,
				    enum ethosu_mon_record_type type, ethosu_mon_callback callback,
				    void *data, struct ethosu_mon_error *error);

/*
 * Step 2. Starts counting the events of @list, from zero. -ENOSPC if they cannot
 * count together, -EOPNOTSUPP if the board cannot count one, -EBUSY if other users
 * hold the counters, -EACCES without privilege.
 */
int ethosu_mon_monitor_configure(struct ethosu_mon_monitor *monitor, const char *list,
				 struct ethosu_mon_error *error);

/*
 * Step 3. sample() takes a sample now, and then does what process() does: deliver
 * the records that are ready, without waiting. Call process() when the descriptor
 * polls readable. Both return 0, or 1 once a callback has ended the measurement.
 */
int ethosu_mon_monitor_sample(struct ethosu_mon_monitor *monitor, struct ethosu_mon_error *error);
int ethosu_mon_monitor_process(struct ethosu_mon_monitor *monitor, struct ethosu_mon_error *error);
/* Valid from configure to release, and -1 otherwise. Only poll it. */
int ethosu_mon_monitor_get_fd(const struct ethosu_mon_monitor *monitor);

/*
 * Step 4. Delivers what is left and a last sample, and frees the counters, even if
 * it fails. The monitor can then be configured again.
 */
int ethosu_mon_monitor_release(struct ethosu_mon_monitor *monitor, struct ethosu_mon_error *error);
/* Frees the counters too, but delivers nothing. */
void ethosu_mon_monitor_free(struct ethosu_mon_monitor *monitor);

/* The events that were last configured, or NULL. Valid until the next configure. */
const struct ethosu_mon_events *ethosu_mon_monitor_get_events(
	const struct ethosu_mon_monitor *monitor);
/* Kept up to date in place, and valid until the monitor is freed. */
const struct ethosu_mon_status *ethosu_mon_monitor_get_status(
	const struct ethosu_mon_monitor *monitor);
/* Writes the SCVD file that names the EventRecorder ids of those events. */
int ethosu_mon_monitor_write_scvd(const struct ethosu_mon_monitor *monitor, FILE *output,
				  struct ethosu_mon_error *error);

/*
 * Region counters, for measuring a piece of a program. They see all that the NPU
 * does meanwhile, for any process, and need CAP_PERFMON. Values add up across stop
 * and start.
 */

struct ethosu_mon_counters;

/* They start out stopped, at zero. The errors are those of a monitor's configure. */
int ethosu_mon_counters_configure(const struct ethosu_mon_npu *npu, const char *list,
				  struct ethosu_mon_counters **result,
				  struct ethosu_mon_error *error);
/*
 * These count only the jobs that this process's threads submit between a start and a
 * stop, each when it ends. -EOPNOTSUPP on a board that does not tell who submits a job.
 */
int ethosu_mon_counters_configure_process(const struct ethosu_mon_npu *npu, const char *list,
					  struct ethosu_mon_counters **result,
					  struct ethosu_mon_error *error);
void ethosu_mon_counters_free(struct ethosu_mon_counters *counters);
/* Zeroes the values, forgets any gap, and leaves them running or stopped. */
int ethosu_mon_counters_reset(struct ethosu_mon_counters *counters, struct ethosu_mon_error *error);
int ethosu_mon_counters_start(struct ethosu_mon_counters *counters, struct ethosu_mon_error *error);
int ethosu_mon_counters_stop(struct ethosu_mon_counters *counters, struct ethosu_mon_error *error);
/*
 * Each makes one system call; for a process, one for each thread that it had at
 * configure. It returns 0 if the values are exact, or 1 if there has been a gap
 * since the reset, so that they may be too low.
 * @num_values is the room in @values, which must be enough for the whole list.
 */
int ethosu_mon_counters_read(struct ethosu_mon_counters *counters, size_t index, uint64_t *value,
			     struct ethosu_mon_error *error);
int ethosu_mon_counters_read_all(struct ethosu_mon_counters *counters, uint64_t *values,
				 size_t num_values, struct ethosu_mon_error *error);

#ifdef __cplusplus
}
#endif

#endif /* ETHOSU_MON_H */
