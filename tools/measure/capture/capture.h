/* SPDX-License-Identifier: MIT */
/* Preloads the shim into COMMAND, and turns what it reports into streams, models and events. */
#ifndef TOOLS_MEASURE_CAPTURE_CAPTURE_H
#define TOOLS_MEASURE_CAPTURE_CAPTURE_H

#include "app_records.h"
#include "app_models.h"
#include "app_streams.h"
#include "receiver.h"
#include "stack/source/source.h"

/* Ends a message that says that the shim saw nothing. */
#define SHIM_LIMITS                                                                      \
	"the shim cannot be loaded into a program that is linked statically or started " \
	"through a setuid one. In place of sudo or su, give --user"

/* Set the first group, and leave the rest 0. */
struct capture {
	struct consumer consumer;
	const char *product;
	const char *const *given_models; /* the caller has these already, as the first numbers */
	size_t num_given_models;
	const struct vela_files *files;
	struct source *source; /* takes the jobs that the shim reports */

	struct receiver *receiver; /* NULL while nothing is being captured */
	uint64_t drained_ns; /* all that the shim knew by then has been delivered */
	bool heard; /* some process has used the NPU or run a frame */
	struct app_streams streams;
	struct app_models models;
	char *other_preloads; /* LD_PRELOAD as it was, or NULL */
	bool warned_failure, warned_lost, warned_puzzle;
};

/* Sets up the environment that COMMAND will inherit. Returns 0 or a negative errno. */
int capture_start(struct capture *capture, struct shim_config *config,
		  struct ethosu_mon_error *error);
void capture_drain(struct capture *capture);
/*
 * Call it before a job's END is passed on, also with no COMMAND and no capture_start(): it
 * finds the models that the process has mapped. @pid may be 0.
 */
void capture_before_end(struct capture *capture, uint32_t pid, uint64_t end_ns);
/* Call it before the last records. @had_jobs: any job has run. */
void capture_finish(struct capture *capture, bool had_jobs);
/* COMMAND may run on, and is then left alone. */
void capture_stop(struct capture *capture);
void capture_free(struct capture *capture);

#endif /* TOOLS_MEASURE_CAPTURE_CAPTURE_H */
