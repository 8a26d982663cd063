// SPDX-License-Identifier: MIT
/* Inferences through whichever owner the board has. */
#include <err.h>
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "demo_network.h"
#include "error.h"
#include "run/job.h"
#include "model/model.h"
#include "npu.h"
#include "npu_arguments.h"

/* Every owner gives up on a hung job long before this. */
#define TIMEOUT_MS 600000

/* The perfmon calls of accel/ethosu in Linux 7.3 */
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

struct npu_workload {
	unsigned int npu;
	size_t num_streams;
	/* Under the mainline owner */
	struct ethosu_mon_job *job;
	uint32_t perfmon_id;
	/* Under a stand-in */
	struct ethosu_pmu_use pmu;
	uint64_t totals[ETHOSU_MAX_COUNTERS + 1];
	size_t num_fds;
	int stream_fds[];
};

static bool is_demo(const char *model)
{
	return !strcmp(model, "demo") || !strncmp(model, "demo:", strlen("demo:"));
}

int npu_build_demo(unsigned int npu, const char *model, void **file, size_t *size,
		   struct ethosu_mon_error *error)
{
	uint32_t config = npu_truth(npu, "config");
	uint64_t ns, cycles = DEMO_NETWORK_DEFAULT_CYCLES;
	const char *time = strchr(model, ':');

	if (!is_demo(model) || (time && !npu_parse_time(time + 1, &ns)))
		return fail(error, EINVAL, "'%s' is not demo, or demo:TIME as in demo:5ms", model);
	if (time)
		cycles = (uint64_t)((double)ns * (double)npu_truth(npu, "clock_hz") / 1e9);
	*file = demo_network_build(ethosu_config_product(config), ethosu_config_macs(config),
				   cycles, size);
	return *file ? 0 : fail(error, EINVAL, "cannot build a network for %s", model);
}

static int load_mainline(struct npu_workload *workload, const struct ethosu_mon_model *model,
			 struct ethosu_mon_error *error)
{
	char path[96];
	glob_t nodes;

	/* Minor numbers follow the order of probing, so go by the NPU's address. */
	snprintf(path, sizeof(path), "/sys/bus/platform/devices/c%u00000.npu/accel/accel*",
		 workload->npu);
	if (glob(path, 0, NULL, &nodes))
		return fail(error, ENODEV, "NPU %u has no owner: is ethosu.ko loaded and bound?",
			    workload->npu);
	snprintf(path, sizeof(path), "/dev/accel%s", strrchr(nodes.gl_pathv[0], '/'));
	globfree(&nodes);
	return ethosu_mon_job_create(model, path, &workload->job, error);
}

static int load_stand_in(struct npu_workload *workload, const struct ethosu_mon_model *model,
			 struct ethosu_mon_error *error)
{
	uint32_t config = npu_truth(workload->npu, "config");
	const char *product = ethosu_mon_model_get_product(model);
	unsigned int macs = ethosu_mon_model_get_macs_per_cycle(model);

	if (strcmp(product, ethosu_config_product(config)) != 0 ||
	    macs != ethosu_config_macs(config))
		return fail(error, ENOEXEC, "the model is for a %s-%u, which this NPU is not",
			    product, macs);

	for (size_t i = 0; i < workload->num_streams; i++) {
		const struct ethosu_mon_stream *stream = ethosu_mon_model_get_stream(model, i);
		struct npu_board_stream commands = {
			.commands = (uintptr_t)ethosu_mon_stream_get_commands(stream),
			.bytes = ethosu_mon_stream_get_size(stream),
		};
		int fd = npu_open(workload->npu);

		if (fd >= 0)
			workload->stream_fds[workload->num_fds++] = fd;
		if (fd < 0 || ioctl(fd, NPU_BOARD_LOAD, &commands))
			return fail_errno(error, "cannot load stream %zu", i);
	}
	return 0;
}

static int load(unsigned int npu, const struct ethosu_mon_model *model,
		struct npu_workload **workload, struct ethosu_mon_error *error)
{
	size_t num_streams = ethosu_mon_model_get_num_streams(model);
	struct npu_workload *new = calloc(1, sizeof(*new) + num_streams * sizeof(int));
	int ret;

	if (!new)
		return fail_errno(error, "cannot load the model");
	new->npu = npu;
	new->num_streams = num_streams;
	if (npu_truth(npu, "stand_in"))
		ret = load_stand_in(new, model, error);
	else
		ret = load_mainline(new, model, error);
	if (ret)
		npu_workload_close(new);
	else
		*workload = new;
	return ret;
}

int npu_workload_open(unsigned int npu, const char *name, struct npu_workload **workload,
		      struct ethosu_mon_error *error)
{
	struct ethosu_mon_model *model = NULL;
	void *demo = NULL;
	size_t size = 0;
	int ret;

	if (!npu_is_emulated(npu))
		return fail(error, ENODEV, "this board has no emulated NPU %u", npu);
	if (is_demo(name)) {
		ret = npu_build_demo(npu, name, &demo, &size, error);
		if (!ret)
			ret = ethosu_mon_model_open_memory(demo, size, &model, error);
	} else {
		ret = ethosu_mon_model_open(name, &model, error);
	}
	if (!ret)
		ret = load(npu, model, workload, error);
	ethosu_mon_model_close(model);
	free(demo);
	return ret;
}

void npu_workload_close(struct npu_workload *workload)
{
	if (!workload)
		return;
	ethosu_mon_job_free(workload->job);
	for (size_t i = 0; i < workload->num_fds; i++)
		close(workload->stream_fds[i]);
	free(workload);
}

size_t npu_workload_streams(const struct npu_workload *workload)
{
	return workload->num_streams;
}

int npu_workload_run_stream(struct npu_workload *workload, size_t stream,
			    struct ethosu_mon_error *error)
{
	struct ethosu_pmu_use pmu = workload->pmu;

	if (workload->job)
		return ethosu_mon_job_run_stream(workload->job, stream, TIMEOUT_MS, error);

	if (ioctl(workload->stream_fds[stream], NPU_BOARD_INFER, &pmu))
		return fail_errno(error, errno == ENODEV ? "the stand-in owner is not bound" :
							   "the inference failed");
	for (size_t i = 0; i < pmu.event_count; i++)
		workload->totals[i] += pmu.counts[i];
	workload->totals[pmu.event_count] += pmu.cycles;
	return 0;
}

int npu_workload_run(struct npu_workload *workload, struct ethosu_mon_error *error)
{
	int ret = 0;

	for (size_t i = 0; i < workload->num_streams && !ret; i++)
		ret = npu_workload_run_stream(workload, i, error);
	return ret;
}

static int start_mainline_perfmon(struct npu_workload *workload, bool global,
				  struct ethosu_mon_error *error)
{
	struct perfmon_create create = { .count = workload->pmu.event_count };
	struct perfmon_global choice = { 0 };

	for (size_t i = 0; i < create.count; i++)
		create.events[i] = workload->pmu.events[i];
	if (ioctl(workload->job->fd, PERFMON_CREATE, &create))
		return fail_errno(error, "cannot create a perfmon");
	workload->perfmon_id = create.id;
	choice.id = create.id;
	if (!global)
		workload->job->perfmon_id = create.id;
	else if (ioctl(workload->job->fd, PERFMON_SET_GLOBAL, &choice))
		return fail_errno(error, "cannot make the perfmon global");
	return 0;
}

int npu_workload_start_perfmon(struct npu_workload *workload, const char *const *events,
			       size_t count, bool global, struct ethosu_mon_error *error)
{
	if (count > npu_truth(workload->npu, "counters"))
		return fail(error, EINVAL, "more events than the NPU has counters");
	if (global && !workload->job)
		return fail(error, EINVAL, "only the mainline owner has a global perfmon");
	for (size_t i = 0; i < count; i++) {
		int code = npu_event_code(workload->npu, events[i]);

		if (code < 0)
			return fail(error, ENOENT, "this NPU has no event '%s'", events[i]);
		workload->pmu.events[i] = code;
	}
	workload->pmu.event_count = count;
	workload->pmu.count_cycles = true;
	memset(workload->totals, 0, sizeof(workload->totals));
	return workload->job ? start_mainline_perfmon(workload, global, error) : 0;
}

int npu_workload_read_perfmon(struct npu_workload *workload, uint64_t *totals,
			      struct ethosu_mon_error *error)
{
	struct perfmon_values request = { .id = workload->perfmon_id,
					  .values = (uintptr_t)workload->totals };

	if (workload->job && ioctl(workload->job->fd, PERFMON_GET_VALUES, &request))
		return fail_errno(error, "cannot read the perfmon");
	memcpy(totals, workload->totals, (workload->pmu.event_count + 1) * sizeof(*totals));
	return 0;
}

int npu_run(unsigned int npu, const char *model, unsigned int count)
{
	struct npu_workload *workload = NULL;
	struct ethosu_mon_error error;
	int ret = npu_workload_open(npu, model, &workload, &error);

	for (unsigned int i = 0; i < count && !ret; i++)
		ret = npu_workload_run(workload, &error);
	if (ret)
		warnx("%s", error.message);
	npu_workload_close(workload);
	return ret;
}
