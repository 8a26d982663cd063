/* SPDX-License-Identifier: MIT */
/*
 * The loop that every measuring subcommand shares. It applies the common options,
 * runs COMMAND, stops on -t, -n, --inferences or a signal, and warns of gaps,
 * losses and throttling. Functions return an exit code, having printed any error.
 * Records come from the module or, where that cannot give them, from the NPU's driver.
 *
 *	struct measurement m = { .options = &options, .on[ETHOSU_MON_RECORD_END] = ... };
 *
 *	ret = measure_open(&m);
 *	... measure_set(&m, ETHOSU_MON_OPTION_..., 1) ...
 *	if (!ret)
 *		ret = measure_run(&m, events);
 *	if (m.measured)
 *		... write results to m.output.file; measure_print_cost(&m) ...
 *	return measure_close(&m, ret);
 */
#ifndef TOOLS_MEASURE_MEASURE_H
#define TOOLS_MEASURE_MEASURE_H

#include <ethosu-mon.h>
#include <sys/types.h>

#include "cli/options.h"
#include "cli/output.h"
#include "measure/capture/capture.h"
#include "stack/source/source.h"

struct measurement {
	/* Set by the caller. All but @options are optional. */
	const struct options *options;
	enum ethosu_mon_backend backend;
	const uint16_t *record_ids;
	size_t num_record_ids;
	ethosu_mon_callback on[NUM_RECORD_TYPES]; /* nonzero ends the measurement */
	void *data; /* for those, and for the hooks, which return an exit code */
	int (*configured)(void *data); /* @events is set; COMMAND has not started */
	int (*before_exec)(pid_t pid, void *data); /* COMMAND's process exists */
	int (*started)(void *data); /* COMMAND runs, @output may be written, no record yet */
	int (*woken)(void *data); /* after each batch, a signal, or input on stdin */
	int (*workload)(void *data); /* runs in a forked process, in place of COMMAND */

	/* With @watch_command, the shim is preloaded into COMMAND. app_hooks.h explains these. */
	void (*on_app_event)(const struct app_event *event, void *data);
	void (*on_stream)(const struct network *captured, void *data);
	void (*on_model)(const struct network *model, void *data); /* --model is number 0 */
	void (*on_note)(const char *id, const char *text, void *data);
	const struct vela_files *vela_files;
	bool watch_command;

	bool wants_layers; /* samples are for what happens inside jobs */
	bool watch_stdin;
	bool quiet; /* no warnings: the caller shows them its own way */
	bool own_output; /* do not open @output */
	bool own_output_is_stdout;
	bool stop; /* a hook sets it to end the measurement */

	/* Set by measure_open(). */
	const struct ethosu_mon_npu_info *info;
	struct ethosu_mon_monitor *monitor; /* NULL if the records come from the driver */
	struct source *source;
	const struct ethosu_mon_status *status;
	struct output output; /* flushed after each batch */

	/* Set by measure_run(). */
	const struct ethosu_mon_events *events;
	bool measured; /* there are results, even if it failed later */
	int command_status;
	uint64_t wall_ns;
	uint64_t own_cpu_ns;

	/* Private. */
	struct capture capture;
	struct {
		uint32_t cause;
		uint64_t count;
	} gap_causes[16];
	struct ethosu_mon_status excused;
	bool wants_inferences;
	bool warned_lost;
	bool warned_throttled;
	bool warned_approximate;
};

int measure_open(struct measurement *m);
int measure_set(struct measurement *m, enum ethosu_mon_option option, uint64_t value);
/*
 * @events may hold presets and metrics. Returns after the last sample and COMMAND's end.
 * If the measurement fails once COMMAND runs, as on a full disk, COMMAND is left to finish.
 */
int measure_run(struct measurement *m, const char *events);
/* Prints a warning about the results, and gives it to @on_note. */
#define measure_warn(m, id, ...) app_warn(&(m)->capture.hooks, id, __VA_ARGS__)
/* The results start after @record, so --strict ignores the gaps and losses that are over. */
void measure_excuse(struct measurement *m, const struct ethosu_mon_record *record);
/* --clock if it was given, else the driver's rate now, else 0. */
uint64_t measure_clock_hz(const struct measurement *m);
/* The share of one CPU that this process and the driver's timer took. */
double measure_cpu_share(const struct measurement *m);
/* The closing line on stderr: samples, losses, throttling and that share. */
void measure_print_cost(const struct measurement *m);
/* Frees all. Returns COMMAND's status if it failed, else @ret, else that of --strict. */
int measure_close(struct measurement *m, int ret);

#endif /* TOOLS_MEASURE_MEASURE_H */
