// SPDX-License-Identifier: MIT
/* Finds the driver that can run a model, and leaves the rest to its operations. */
#include "job.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "error.h"
#include "model/formats/model.h"

static int check_target(const struct ethosu_mon_job *job, const struct ethosu_mon_model *model,
			struct ethosu_mon_error *error)
{
	const char *wanted = ethosu_mon_model_get_product(model);
	const char *product = ethosu_config_product(job->npu.config) ?: "unknown";
	unsigned int wanted_macs = ethosu_mon_model_get_macs_per_cycle(model);
	unsigned int macs = ethosu_config_macs(job->npu.config);

	if (!strcmp(product, wanted) && macs == wanted_macs)
		return 0;
	return fail(error, ENOEXEC,
		    "the model is for an ethos-%s-%u, but this NPU is an ethos-%s-%u: "
		    "compile it with --accelerator-config ethos-%s-%u",
		    wanted, wanted_macs, product, macs, product, macs);
}

static void close_node(struct ethosu_mon_job *job)
{
	if (job->fd < 0)
		return;
	job->ops->unload(job);
	close(job->fd);
	job->state = NULL;
	job->fd = -1;
}

/* @model may be NULL. */
static int open_node(struct ethosu_mon_job *job, const char *path,
		     const struct ethosu_mon_model *model, struct ethosu_mon_error *error)
{
	const struct stack *stack = ethosu_stack_of_node(path);
	int ret;

	if (access(path, F_OK))
		return fail_errno(error, "cannot open %s", path);
	if (!stack || !stack->jobs)
		return fail(error, ENODEV, "%s is not an Ethos-U NPU that can run a model", path);

	job->stack = stack;
	job->ops = stack->jobs;
	job->fd = ethosu_stack_open(stack, path, error);
	if (job->fd < 0)
		return job->fd;

	ret = job->ops->identify(job, error);
	if (!ret && model)
		ret = check_target(job, model, error);
	if (ret)
		close_node(job);
	return ret;
}

static int find_node(struct ethosu_mon_job *job, const struct ethosu_mon_model *model,
		     struct ethosu_mon_error *error)
{
	struct ethosu_mon_error cause = { "no NPU can run the model: there is neither /dev/accel "
					  "nor /dev/ethosu0 of a driver that is known" };
	struct stack_node node;
	int ret = -ENODEV;

	for (size_t i = 0; ret && ethosu_stack_find_node(i, &node); i++) {
		struct ethosu_mon_error attempt;
		int result = open_node(job, node.path, model, &attempt);

		if (result == -ENODEV)
			continue;
		ret = result;
		if (ret)
			cause = attempt;
	}
	if (ret)
		ethosu_error_format(error, "%s", cause.message);
	return ret;
}

int ethosu_job_identify(const char *device, const struct stack **stack, struct stack_npu *npu,
			struct ethosu_mon_error *error)
{
	struct ethosu_mon_job job = { .fd = -1 };
	int ret = device ? open_node(&job, device, NULL, error) : find_node(&job, NULL, error);

	*stack = job.stack;
	*npu = job.npu;
	close_node(&job);
	return ret;
}

static int create(const struct ethosu_mon_model *model, const char *device, bool skip_refused,
		  struct ethosu_mon_job **result, struct ethosu_mon_error *error)
{
	size_t num_streams = ethosu_mon_model_get_num_streams(model);
	struct ethosu_mon_job *job = calloc(1, sizeof(*job) + num_streams * sizeof(*job->refused));
	int ret;

	if (!job)
		return fail_errno(error, "cannot create a job");
	job->fd = -1;
	job->num_streams = num_streams;
	job->skip_refused = skip_refused;

	ret = device ? open_node(job, device, model, error) : find_node(job, model, error);
	if (!ret)
		ret = job->ops->load(job, model, error);
	if (ret) {
		ethosu_mon_job_free(job);
		return ret;
	}
	*result = job;
	return 0;
}

int ethosu_mon_job_create(const struct ethosu_mon_model *model, const char *device,
			  struct ethosu_mon_job **job, struct ethosu_mon_error *error)
{
	return create(model, device, false, job, error);
}

int ethosu_job_create_partial(const struct ethosu_mon_model *model, const char *device,
			      struct ethosu_mon_job **job, struct ethosu_mon_error *error)
{
	return create(model, device, true, job, error);
}

void ethosu_mon_job_free(struct ethosu_mon_job *job)
{
	if (job)
		close_node(job);
	free(job);
}

size_t ethosu_mon_job_get_sram_size(const struct ethosu_mon_job *job)
{
	return job->sram_size;
}

int ethosu_mon_job_run_stream(struct ethosu_mon_job *job, size_t index, unsigned int timeout_ms,
			      struct ethosu_mon_error *error)
{
	if (index >= job->num_streams || job->refused[index])
		return fail(error, EINVAL, "the model has no stream %zu", index);
	return job->ops->run(job, index, timeout_ms, NULL, error);
}

int ethosu_mon_job_run(struct ethosu_mon_job *job, unsigned int timeout_ms,
		       struct ethosu_mon_error *error)
{
	int ret = 0;

	for (size_t i = 0; i < job->num_streams && !ret; i++)
		if (!job->refused[i])
			ret = job->ops->run(job, i, timeout_ms, NULL, error);
	return ret;
}
