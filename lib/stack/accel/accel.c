// SPDX-License-Identifier: MIT
/* Runs a model's streams through accel/ethosu, in mainline Linux or as Renesas ships it. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/sync_file.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#include "accel_abi.h"
#include "error.h"
#include "model/stream/refusal.h"
#include "stack/job.h"
#include "stack/node.h"
#include "stack/regions.h"

struct accel_stream {
	struct accel_job job;
	unsigned int output; /* a region in main memory that it writes, or 0 if it has none */
};

struct accel_state {
	bool no_export; /* Renesas' kernel cannot export a buffer */
	int exported[ETHOSU_MON_NUM_REGIONS]; /* the dma-buf of each output region, or -1 */
	struct accel_stream streams[];
};

static int accel_ioctl(int fd, unsigned long request, void *argument)
{
	return (int)TEMP_FAILURE_RETRY(ioctl(fd, request, argument));
}

static int accel_identify(struct ethosu_mon_job *job, struct ethosu_mon_error *error)
{
	struct accel_npu_info info = { 0 };
	struct accel_query query = { .size = sizeof(info), .pointer = (uintptr_t)&info };

	if (accel_ioctl(job->fd, ACCEL_QUERY, &query))
		return fail_errno(error, "cannot ask accel/ethosu which NPU it has");
	job->npu = (struct stack_npu){ info.id, info.config, info.sram_size, 0 };
	return 0;
}

static int create_buffer(struct ethosu_mon_job *job, uint64_t size, struct byte_span content,
			 uint32_t *handle, struct ethosu_mon_error *error)
{
	struct accel_buffer buffer = { .size = size };
	struct accel_map map = { 0 };
	void *memory;

	if (size > JOB_MAX_REGION_SIZE)
		return fail(error, EFBIG,
			    "the model needs a buffer of %" PRIu64 " bytes; the limit is 2 GiB",
			    size);
	if (accel_ioctl(job->fd, ACCEL_CREATE_BUFFER, &buffer))
		return fail_errno(error,
				  "cannot get %" PRIu64
				  " bytes for the NPU (is the CMA area too small?)",
				  size);
	*handle = buffer.handle;
	if (!content.size)
		return 0;

	map.handle = buffer.handle;
	if (accel_ioctl(job->fd, ACCEL_MAP, &map))
		return fail_errno(error, "cannot map the weights");
	memory = mmap(NULL, content.size, PROT_READ | PROT_WRITE, MAP_SHARED, job->fd,
		      (off_t)map.offset);
	if (memory == MAP_FAILED)
		return fail_errno(error, "cannot map the weights");
	memcpy(memory, content.data, content.size);
	munmap(memory, content.size);
	return 0;
}

/* Gives a region of stream @first its memory, shared with the later streams that can use it. */
static int place_region(struct ethosu_mon_job *job, const struct ethosu_mon_model *model,
			size_t first, unsigned int region, struct ethosu_mon_error *error)
{
	const struct ethosu_mon_stream *stream = ethosu_mon_model_get_stream(model, first);
	struct byte_span content = region == REGION_WEIGHTS ? stream->weights :
							      (struct byte_span){ 0 };
	struct accel_state *state = job->state;
	uint32_t handle = 0;
	int ret;

	ret = create_buffer(job, region_shared_size(model, first, region), content, &handle, error);
	if (ret)
		return ret;
	for (size_t i = first; i < job->num_streams; i++)
		if (region_is_shared(stream, ethosu_mon_model_get_stream(model, i), region))
			state->streams[i].job.regions[region] = handle;
	return 0;
}

/* The driver's own wait call hides a job's errors, so a buffer's fence is better if there is one. */
static int export_output(struct ethosu_mon_job *job, const struct accel_stream *loaded,
			 struct ethosu_mon_error *error)
{
	struct accel_export export = { loaded->job.regions[loaded->output], O_CLOEXEC, -1 };
	struct accel_state *state = job->state;

	if (state->no_export || state->exported[loaded->output] >= 0)
		return 0;
	if (!accel_ioctl(job->fd, ACCEL_EXPORT, &export))
		state->exported[loaded->output] = export.fd;
	else if (errno == ENOSYS || errno == EOPNOTSUPP)
		state->no_export = true;
	else
		return fail_errno(error, "cannot export an NPU buffer");
	return 0;
}

static int load_regions(struct ethosu_mon_job *job, const struct ethosu_mon_model *model,
			size_t index, struct ethosu_mon_error *error)
{
	const struct ethosu_mon_stream *stream = ethosu_mon_model_get_stream(model, index);
	struct accel_state *state = job->state;
	struct accel_stream *loaded = &state->streams[index];

	for (unsigned int region = 0; region < ETHOSU_MON_NUM_REGIONS; region++) {
		int ret;

		if (!stream->region_size[region])
			continue;
		if (region == REGION_FAST_SCRATCH && job->sram_size) {
			loaded->job.sram_size = job->sram_size;
			continue;
		}
		if (!loaded->output && stream->written_regions & 1U << region)
			loaded->output = region;
		if (loaded->job.regions[region])
			continue;
		ret = place_region(job, model, index, region, error);
		if (ret)
			return ret;
	}
	return loaded->output ? export_output(job, loaded, error) : 0;
}

static int fail_refused(const struct ethosu_mon_model *model, size_t index,
			struct ethosu_mon_error *error)
{
	struct stream_refusal refusal;

	ethosu_stream_explain_refusal(ethosu_mon_model_get_stream(model, index), &refusal);
	return fail(error, EINVAL, "accel/ethosu refused command stream %zu: %s", index,
		    refusal.text);
}

static int load_stream(struct ethosu_mon_job *job, const struct ethosu_mon_model *model,
		       size_t index, struct ethosu_mon_error *error)
{
	const struct ethosu_mon_stream *stream = ethosu_mon_model_get_stream(model, index);
	struct accel_commands commands = { .size = stream->size,
					   .data = (uintptr_t)stream->commands };
	struct accel_state *state = job->state;

	if (!accel_ioctl(job->fd, ACCEL_CREATE_COMMANDS, &commands)) {
		state->streams[index].job.commands = commands.handle;
		return load_regions(job, model, index, error);
	}
	if (errno != EINVAL && errno != EOPNOTSUPP && errno != EOVERFLOW)
		return fail_errno(error, "cannot load command stream %zu", index);
	job->refused[index] = true;
	return job->skip_refused ? 0 : fail_refused(model, index, error);
}

static int accel_load(struct ethosu_mon_job *job, const struct ethosu_mon_model *model,
		      struct ethosu_mon_error *error)
{
	uint64_t fast_scratch = region_shared_size(model, 0, REGION_FAST_SCRATCH);
	struct accel_state *state;
	bool can_wait = false;

	state = calloc(1, sizeof(*state) + job->num_streams * sizeof(*state->streams));
	if (!state)
		return fail_errno(error, "cannot create a job");
	for (unsigned int region = 0; region < ETHOSU_MON_NUM_REGIONS; region++)
		state->exported[region] = -1;
	job->state = state;
	job->sram_size = fast_scratch <= job->npu.sram_bytes ? fast_scratch : 0;

	for (size_t i = 0; i < job->num_streams; i++) {
		int ret = load_stream(job, model, i, error);

		if (ret)
			return ret;
		can_wait |= state->streams[i].output != 0;
	}
	if (can_wait)
		return 0;
	for (size_t i = 0; i < job->num_streams; i++)
		if (job->refused[i])
			return fail_refused(model, i, error);
	return fail(error, EBADMSG, "the model has no NPU operator with an output to wait for");
}

static void accel_unload(struct ethosu_mon_job *job)
{
	struct accel_state *state = job->state;

	for (unsigned int region = 0; state && region < ETHOSU_MON_NUM_REGIONS; region++)
		if (state->exported[region] >= 0)
			close(state->exported[region]);
	free(state);
}

static int wait_fence(int buffer, unsigned int timeout_ms, struct ethosu_mon_error *error)
{
	struct timespec left = { timeout_ms / 1000, timeout_ms % 1000 * 1000000L };
	struct accel_export_fence fence = { ACCEL_FENCE_FOR_READING, -1 };
	struct pollfd done = { .events = POLLIN };
	struct sync_file_info info = { 0 };
	long ready;
	int ret = 0;

	if (accel_ioctl(buffer, ACCEL_EXPORT_FENCE, &fence))
		return fail_errno(error, "cannot wait for the NPU");
	done.fd = fence.fd;
	ready = TEMP_FAILURE_RETRY(ppoll(&done, 1, &left, NULL));
	if (!ready)
		ret = fail(error, ETIMEDOUT, "the NPU did not finish in %u ms", timeout_ms);
	else if (ready < 0 || accel_ioctl(fence.fd, SYNC_IOC_FILE_INFO, &info))
		ret = fail_errno(error, "cannot wait for the NPU");
	else if (info.status < 0)
		ret = fail(error, EIO, "the NPU faulted or hung, and was reset: see dmesg");
	close(fence.fd);
	return ret;
}

/* A job that failed looks like any other here. */
static int wait_buffer(int fd, uint32_t handle, unsigned int timeout_ms,
		       struct ethosu_mon_error *error)
{
	struct accel_wait wait = { .handle = handle };

	wait.deadline_ns = (int64_t)ethosu_job_now_ns() + timeout_ms * 1000000LL;
	if (!accel_ioctl(fd, ACCEL_WAIT, &wait))
		return 0;
	if (errno == ETIME || errno == ETIMEDOUT || errno == EBUSY)
		return fail(error, ETIMEDOUT, "the NPU did not finish in %u ms", timeout_ms);
	return fail_errno(error, "cannot wait for the NPU");
}

static int accel_run(struct ethosu_mon_job *job, size_t index, unsigned int timeout_ms,
		     struct job_run *counted, struct ethosu_mon_error *error)
{
	const struct accel_state *state = job->state;
	const struct accel_stream *stream = &state->streams[index];
	struct accel_submit submit = { (uintptr_t)&stream->job, 1, job->perfmon_id };

	(void)counted;
	if (accel_ioctl(job->fd, ACCEL_SUBMIT, &submit))
		return fail_errno(error, "accel/ethosu refused the job (see dmesg)");
	/* Vela writes streams with no operation. Jobs run in order, so the next wait covers those. */
	if (!stream->output)
		return 0;
	if (state->no_export)
		return wait_buffer(job->fd, stream->job.regions[stream->output], timeout_ms, error);
	return wait_fence(state->exported[stream->output], timeout_ms, error);
}

static const struct job_ops accel_jobs = {
	.identify = accel_identify,
	.load = accel_load,
	.run = accel_run,
	.unload = accel_unload,
};

const struct stack ethosu_accel_stack = {
	.id = STACK_ACCEL,
	.name = "Linux's accel/ethosu",
	.owner = "mainline",
	.compatibles = (const char *const[]){ "arm,ethos-u55", "arm,ethos-u65", "arm,ethos-u85",
					      NULL },
	.nodes = "/dev/accel/accel*",
	.owns = node_is_accel,
	.how_to_get_driver = "load the NPU driver (CONFIG_DRM_ACCEL_ARM_ETHOSU, in Linux 6.19 and "
			     "later):\nmodprobe ethosu",
	.how_to_get_exact_boundaries =
		"for exact ones, build the kernel with CONFIG_FTRACE=y and "
		"CONFIG_ENABLE_DEFAULT_TRACERS=y, which bring in tracepoints",
	.how_to_recover = "the driver resets the NPU by itself, and dmesg says why",
	.needs_separate_io = true,
	.jobs = &accel_jobs,
};
