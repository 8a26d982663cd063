/* SPDX-License-Identifier: MIT */
/*
 * Where a measurement's records come from: a monitor of the ethosu_pmu module, or
 * the inference driver's own counts of each job.
 */
#ifndef LIB_STACK_SOURCE_SOURCE_H
#define LIB_STACK_SOURCE_SOURCE_H

#include <ethosu-mon.h>

#include "note.h"
#include "stack/stack.h"

#define NUM_RECORD_TYPES (ETHOSU_MON_RECORD_CHANGE + 1)

struct source_wishes {
	const char *npu; /* as for ethosu_mon_npu_open() */
	bool layers; /* samples are for what happens inside jobs */
	bool command; /* the jobs are those of a program that has the shim */
	bool own_model; /* the jobs are those of a model that the caller loads */

	/* For a monitor, as for ethosu_mon_monitor_create(). They may all be 0. */
	enum ethosu_mon_backend backend;
	FILE *output;
	const uint16_t *record_ids;
	size_t num_record_ids;
};

struct source_callback {
	ethosu_mon_callback function;
	void *data;
};

struct source {
	const struct source_ops *ops;
	const struct ethosu_mon_npu_info *info;
	const struct ethosu_mon_status *status;
	struct ethosu_mon_monitor *monitor; /* NULL if it is @by_driver */
	struct stack_node node; /* for running a model. Its stack is NULL if there is none */
	/*
	 * The driver counts, and tells each job's counts when it has ended. So this sees only the
	 * jobs of source_add_job() and source_run_model(), and is of no use without the shim.
	 */
	bool by_driver;
	bool traced; /* its samples are not a timer's: each marks a change of QREAD */

	/* Set by configure. */
	const struct ethosu_mon_events *events;
	struct job_request request; /* for the shim */
	int fd; /* polls readable when process has work; or -1 */
	uint64_t due_ns; /* when to drain the shim and call process in any case; or 0 */
};

/* They behave as the monitor's calls of the same name. */
struct source_ops {
	int (*set_option)(struct source *source, enum ethosu_mon_option option, uint64_t value,
			  struct ethosu_mon_error *error);
	/* @callbacks has an entry for each type of record. */
	int (*configure)(struct source *source, const char *list,
			 const struct source_callback *callbacks, struct ethosu_mon_error *error);
	int (*process)(struct source *source, struct ethosu_mon_error *error);
	int (*release)(struct source *source, struct ethosu_mon_error *error);
	void (*free)(struct source *source);
};

/* Chooses the best source that the board has for @wishes. */
int source_open(const struct source_wishes *wishes, struct source **source,
		struct ethosu_mon_error *error);

/* The rest do nothing unless the source is @by_driver. Only process and release give records. */

struct job_origin {
	uint32_t pid, tid;
	char comm[24];
	uint64_t stream_id;
	uint32_t length; /* of the stream, or 0 if that is not known */
};

/* @report is what the shim sent: a struct job_report and its trace. It is checked here. */
void source_add_job(struct source *source, const struct job_origin *origin, const void *report,
		    size_t size);
void source_lose_jobs(struct source *source, uint64_t count);

/* Each call to process then runs one frame. Both must outlive the source. */
void source_run_model(struct source *source, const struct ethosu_mon_model *model,
		      struct ethosu_mon_job *job);

/* After release: adds what the jobs lacked, and why. */
void source_explain(const struct source *source, struct note_list *notes);

#endif /* LIB_STACK_SOURCE_SOURCE_H */
