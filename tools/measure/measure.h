/* SPDX-License-Identifier: MIT */
/*
 * The loop that every measuring command shares. It applies the common options, runs
 * COMMAND, and gives one stream of records to one consumer, until -t, -n, --inferences or
 * a signal ends it. Functions return an exit code, having printed any error.
 *
 *	struct measurement m = { .plan = { .options = &options, .consumer = { take, data } } };
 *
 *	ret = measure_open(&m) ?: measure_configure(&m, events) ?: measure_start(&m, NULL);
 *	if (!ret) {
 *		while (measure_next(&m))
 *			... between two batches of records ...
 *		ret = measure_finish(&m);
 *	}
 *	return measure_close(&m, ret);
 */
#ifndef TOOLS_MEASURE_MEASURE_H
#define TOOLS_MEASURE_MEASURE_H

#include "alerts.h"
#include "child.h"
#include "cli/frame_options.h"
#include "cli/output.h"
#include "consumer.h"
#include "given_models.h"
#include "measure/capture/capture.h"
#include "stack/source/source.h"

/* What a command asks for. All but @options are optional. */
struct measure_plan {
	const struct options *options;
	struct consumer consumer;
	struct source_wishes source; /* the NPU comes from @options */
	struct output *output; /* it is begun once COMMAND runs, and flushed after each batch */
	const struct vela_files *vela_files; /* without them, no layer gets a name */
	const struct frame_choices *frames;
	/* With this, or an option that needs them, the frames get each record before the consumer. */
	bool needs_frames;
	void (*on_frame)(const struct frame *frame, void *consumer_data);
	uint64_t tick_ns; /* the longest wait for a batch, or 0 */
	bool runs_again; /* another measurement will start COMMAND again */
	bool ignores_jobs; /* looking for jobs can cost more than sampling does */
	bool reads_stdin; /* input ends a wait */
	bool quiet; /* no warnings: the command shows them its own way */
};

/* One run, from measure_start() to measure_finish(). */
struct measure_run {
	uint64_t start_ns, wall_ns, cpu_ns;
	uint64_t jobs; /* that count for --inferences */
	int error; /* an exit code; the command may set it to end the run */
	int command_status;
	bool stop; /* likewise, with no error */
	bool measured; /* there are results, even if it failed later */
	bool has_batch, signalled;
};

/* Set @plan, and leave the rest 0. */
struct measurement {
	struct measure_plan plan;
	struct source *source;
	struct given_models models; /* like the description, they come before the stream */
	struct recording_source description; /* from measure_configure() on */
	struct frames *frames; /* likewise, or NULL */
	struct measure_run run;

	/* Private. */
	struct capture capture;
	struct alerts alerts;
	int signal_fd;
};

/* Loads the models of --model and opens the NPU, and checks that they suit each other. */
int measure_open(struct measurement *m);
int measure_set(struct measurement *m, enum ethosu_mon_option option, uint64_t value);
/* Starts counting. @events may hold presets and metrics. It may follow measure_finish(). */
int measure_configure(struct measurement *m, const char *events);
/* Starts COMMAND, or the function of @child, which may be NULL. The first records follow. */
int measure_start(struct measurement *m, const struct child_spec *child);
/* Waits for a batch of records, and delivers it. False once the measurement is over. */
bool measure_next(struct measurement *m);
/*
 * Delivers the rest, ends COMMAND and gives RECORD_STOP. If the measurement has failed, as
 * on a full disk, COMMAND is left to finish.
 */
int measure_finish(struct measurement *m);
/* Frees all. Returns COMMAND's status if it failed, else @ret, else that of --strict. */
int measure_close(struct measurement *m, int ret);

/* Starts a new period of the frames. --strict still knows of the earlier ones. */
void measure_restart_frames(struct measurement *m);
/* In all periods so far. */
uint64_t measure_missed_deadlines(const struct measurement *m);
/* Prints a warning about the results, and gives it to the consumer as a note. */
void measure_warn(struct measurement *m, const char *id, const char *format, ...) PRINTF_LIKE(3);
/* Whether the source has a job's counts only when it has ended. */
bool measure_counts_come_late(const struct measurement *m);
/* --clock if it was given, else the driver's rate now, else 0. */
uint64_t measure_clock_hz(const struct measurement *m);
/* The closing line on stderr: the share of one CPU that this process and the timer took. */
void measure_print_cost(const struct measurement *m);

#endif /* TOOLS_MEASURE_MEASURE_H */
