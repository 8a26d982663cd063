// SPDX-License-Identifier: MIT
/* Inferences through accel/ethosu. */
#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "error.h"
#include "npu_owner.h"
#include "stack/job.h"

/* The driver gives up on a hung job long before this. */
#define TIMEOUT_MS 600000

/* The perfmon calls of Linux 7.3 */
struct perfmon_create {
	uint32_t id;
	uint32_t count;
	uint16_t events[ETHOSU_MAX_COUNTERS];
};

struct perfmon_values {
	uint32_t id;
	uint32_t pad;
	uint64_t values;
};

struct perfmon_global {
	uint32_t flags;
	uint32_t id;
};

#define PERFMON_CREATE _IOWR('d', 0x46, struct perfmon_create)
#define PERFMON_GET_VALUES _IOWR('d', 0x48, struct perfmon_values)
#define PERFMON_SET_GLOBAL _IOWR('d', 0x49, struct perfmon_global)

struct mainline {
	struct ethosu_mon_job *job;
	uint32_t perfmon_id;
};

static int start_perfmon(struct npu_workload *workload, struct ethosu_mon_error *error)
{
	struct perfmon_create create = { .count = workload->application.num_events };
	struct mainline *state = workload->state;
	struct perfmon_global choice = { 0 };

	for (size_t i = 0; i < create.count; i++)
		create.events[i] = workload->codes[i];
	if (ioctl(state->job->fd, PERFMON_CREATE, &create))
		return fail_errno(error, "cannot create a perfmon");
	state->perfmon_id = create.id;
	choice.id = create.id;
	if (!workload->application.global_perfmon)
		state->job->perfmon_id = create.id;
	else if (ioctl(state->job->fd, PERFMON_SET_GLOBAL, &choice))
		return fail_errno(error, "cannot make the perfmon global");
	return 0;
}

static int mainline_open(struct npu_workload *workload, const struct npu_model *model,
			 struct ethosu_mon_error *error)
{
	struct mainline *state = workload->state;
	char path[96];
	glob_t nodes;
	int ret;

	/* Minor numbers follow the order of probing, so go by the NPU's address. */
	snprintf(path, sizeof(path), "/sys/bus/platform/devices/%" PRIx64 ".npu/accel/accel*",
		 npu_truth(workload->npu, "base"));
	if (glob(path, 0, NULL, &nodes))
		return fail(error, ENODEV, "NPU %u has no owner: is ethosu.ko loaded and bound?",
			    workload->npu);
	snprintf(path, sizeof(path), "/dev/accel%s", strrchr(nodes.gl_pathv[0], '/'));
	globfree(&nodes);
	ret = ethosu_mon_job_create(model->parsed, path, &state->job, error);
	if (ret || !npu_workload_counts(workload))
		return ret;
	return start_perfmon(workload, error);
}

static void mainline_close(struct npu_workload *workload)
{
	const struct mainline *state = workload->state;

	ethosu_mon_job_free(state->job);
}

static int mainline_run_stream(struct npu_workload *workload, size_t stream,
			       struct ethosu_mon_error *error)
{
	const struct mainline *state = workload->state;

	return ethosu_mon_job_run_stream(state->job, stream, TIMEOUT_MS, error);
}

static int mainline_read_totals(struct npu_workload *workload, struct ethosu_mon_error *error)
{
	const struct mainline *state = workload->state;
	struct perfmon_values request = { .id = state->perfmon_id,
					  .values = (uintptr_t)workload->totals };

	if (ioctl(state->job->fd, PERFMON_GET_VALUES, &request))
		return fail_errno(error, "cannot read the perfmon");
	return 0;
}

const struct npu_owner npu_mainline = {
	.state_size = sizeof(struct mainline),
	.open = mainline_open,
	.close = mainline_close,
	.run_stream = mainline_run_stream,
	.read_totals = mainline_read_totals,
};
