// SPDX-License-Identifier: MIT
/* Inferences through whichever owner the board has. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "demo_network.h"
#include "error.h"
#include "model/formats/model.h"
#include "npu_arguments.h"
#include "npu_owner.h"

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
	*file = demo_network_build_for_board(ethosu_config_product(config),
					     ethosu_config_macs(config), cycles, 0, size);
	return *file ? 0 : fail(error, EINVAL, "cannot build a network for %s", model);
}

static int choose_owner(struct npu_workload *workload, struct ethosu_mon_error *error)
{
	static const struct npu_owner *const owners[] = {
		[OWNER_MAINLINE] = &npu_mainline,
		[OWNER_DIRECT] = &npu_direct,
		[OWNER_FIRMWARE] = &nxp_delegate,
	};
	const struct npu_application *application = &workload->application;
	enum ethosu_owner owner = npu_truth(workload->npu, "owner");

	if (application->global_perfmon && owner != OWNER_MAINLINE)
		return fail(error, EINVAL, "only the mainline owner has a global perfmon");
	if (application->log && owner == OWNER_MAINLINE)
		return fail(error, EINVAL, "the mainline owner gives no counts for a single job");
	if (application->whole_models && owner != OWNER_FIRMWARE)
		return fail(error, EINVAL, "only NXP's firmware runs whole models");
	if (application->trace_records && (owner != OWNER_FIRMWARE || application->whole_models))
		return fail(error, EINVAL, "only NXP's delegate writes a trace");
	workload->owner = application->whole_models ? &nxp_runner : owners[owner];
	return 0;
}

static int look_up_events(struct npu_workload *workload, struct ethosu_mon_error *error)
{
	const struct npu_application *application = &workload->application;

	if (application->num_events > npu_truth(workload->npu, "counters"))
		return fail(error, EINVAL, "more events than the NPU has counters");
	for (size_t i = 0; i < application->num_events; i++) {
		int code = npu_event_code(workload->npu, application->events[i]);

		if (code < 0)
			return fail(error, ENOENT, "this NPU has no event '%s'",
				    application->events[i]);
		workload->codes[i] = code;
	}
	return 0;
}

static int check_product(unsigned int npu, const struct ethosu_mon_model *model,
			 struct ethosu_mon_error *error)
{
	uint32_t config = npu_truth(npu, "config");
	const char *product = ethosu_mon_model_get_product(model);
	unsigned int macs = ethosu_mon_model_get_macs_per_cycle(model);

	if (strcmp(product, ethosu_config_product(config)) != 0 ||
	    macs != ethosu_config_macs(config))
		return fail(error, ENOEXEC, "the model is for a %s-%u, which this NPU is not",
			    product, macs);
	return 0;
}

static int load(struct npu_workload *workload, const void *file, size_t size,
		struct ethosu_mon_error *error)
{
	struct ethosu_mon_model *model;
	int ret = ethosu_mon_model_open_memory(file, size, &model, error);

	if (ret)
		return ret;
	workload->num_streams = ethosu_mon_model_get_num_streams(model);
	ret = check_product(workload->npu, model, error);
	if (!ret) {
		workload->state = calloc(1, workload->owner->state_size);
		ret = workload->state ? 0 : fail_memory(error);
	}
	if (!ret)
		ret = workload->owner->open(workload, &(struct npu_model){ model, file, size },
					    error);
	ethosu_mon_model_close(model);
	return ret;
}

static int load_demo(struct npu_workload *workload, const char *name,
		     struct ethosu_mon_error *error)
{
	void *file = NULL;
	size_t size = 0;
	int ret = npu_build_demo(workload->npu, name, &file, &size, error);

	if (!ret)
		ret = load(workload, file, size, error);
	free(file);
	return ret;
}

/* As TensorFlow Lite does, with open() and mmap(). */
static int load_file(struct npu_workload *workload, const char *path,
		     struct ethosu_mon_error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	void *file = MAP_FAILED;
	struct stat status;
	int ret;

	if (fd < 0)
		return fail_errno(error, "cannot open %s", path);
	if (!fstat(fd, &status))
		file = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (file == MAP_FAILED) {
		ret = fail_errno(error, "cannot read %s", path);
	} else {
		ret = load(workload, file, status.st_size, error);
		munmap(file, status.st_size);
	}
	close(fd);
	return ret;
}

int npu_workload_open_as(const struct npu_application *application, unsigned int npu,
			 const char *name, struct npu_workload **workload,
			 struct ethosu_mon_error *error)
{
	struct npu_workload *new;
	int ret;

	if (!npu_is_emulated(npu))
		return fail(error, ENODEV, "this board has no emulated NPU %u", npu);
	new = calloc(1, sizeof(*new));
	if (!new)
		return fail_memory(error);
	new->npu = npu;
	new->application = *application;
	ret = choose_owner(new, error);
	if (!ret)
		ret = look_up_events(new, error);
	if (!ret)
		ret = is_demo(name) ? load_demo(new, name, error) : load_file(new, name, error);
	if (ret)
		npu_workload_close(new);
	else
		*workload = new;
	return ret;
}

int npu_workload_open(unsigned int npu, const char *name, struct npu_workload **workload,
		      struct ethosu_mon_error *error)
{
	return npu_workload_open_as(&(struct npu_application){ 0 }, npu, name, workload, error);
}

void npu_workload_close(struct npu_workload *workload)
{
	if (!workload)
		return;
	if (workload->state)
		workload->owner->close(workload);
	free(workload->state);
	free(workload);
}

size_t npu_workload_streams(const struct npu_workload *workload)
{
	return workload->num_streams;
}

int npu_workload_run_stream(struct npu_workload *workload, size_t stream,
			    struct ethosu_mon_error *error)
{
	return workload->owner->run_stream(workload, stream, error);
}

int npu_workload_run(struct npu_workload *workload, struct ethosu_mon_error *error)
{
	int ret = 0;

	for (size_t i = 0; i < workload->num_streams && !ret; i++)
		ret = npu_workload_run_stream(workload, i, error);
	return ret;
}

int npu_workload_read_totals(struct npu_workload *workload, uint64_t *totals,
			     struct ethosu_mon_error *error)
{
	int ret = workload->owner->read_totals ? workload->owner->read_totals(workload, error) : 0;

	memcpy(totals, workload->totals, (workload->application.num_events + 1) * sizeof(*totals));
	return ret;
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
