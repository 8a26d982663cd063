// SPDX-License-Identifier: MIT
/* Runs a model's streams through accel/ethosu. */
#include "job.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <linux/sync_file.h>
#include <poll.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "error.h"
#include "job_abi.h"
#include "model/model.h"

#define MAX_REGION_SIZE (1ULL << 31)

static int accel_ioctl(int fd, unsigned long request, void *argument)
{
	return (int)TEMP_FAILURE_RETRY(ioctl(fd, request, argument));
}

static int check_npu(int fd, const char *path, const struct ethosu_mon_model *model,
		     struct accel_npu_info *info, struct ethosu_mon_error *error)
{
	struct accel_query query = { .size = sizeof(*info), .pointer = (uintptr_t)info };
	const char *wanted = ethosu_mon_model_get_product(model), *product;
	unsigned int wanted_macs = ethosu_mon_model_get_macs_per_cycle(model), macs;
	char name[16] = "";
	struct accel_version version = { .name = name, .name_size = sizeof(name) - 1 };

	if (accel_ioctl(fd, ACCEL_VERSION, &version) || strcmp(name, "ethosu") != 0)
		return fail(error, ENODEV, "%s is not an Ethos-U NPU", path);
	if (accel_ioctl(fd, ACCEL_QUERY, &query))
		return fail_errno(error, "cannot query %s", path);

	product = ethosu_config_product(info->config) ?: "unknown";
	macs = ethosu_config_macs(info->config);
	if (strcmp(product, wanted) != 0 || macs != wanted_macs)
		return fail(error, ENOEXEC,
			    "the model is for an ethos-%s-%u, but this NPU is an ethos-%s-%u: "
			    "compile it with --accelerator-config ethos-%s-%u",
			    wanted, wanted_macs, product, macs, product, macs);
	return 0;
}

/* Returns a file descriptor. */
static int open_npu(const char *path, const struct ethosu_mon_model *model,
		    struct accel_npu_info *info, struct ethosu_mon_error *error)
{
	int fd = open(path, O_RDWR | O_CLOEXEC);
	int ret;

	if (fd < 0)
		return fail_errno(error, "cannot open %s", path);
	ret = check_npu(fd, path, model, info, error);
	if (ret)
		close(fd);
	return ret ?: fd;
}

static int find_npu(const struct ethosu_mon_model *model, struct accel_npu_info *info,
		    struct ethosu_mon_error *error)
{
	struct ethosu_mon_error cause = { "no Ethos-U in /dev/accel: running a model needs the "
					  "accel/ethosu driver" };
	int fd = -ENODEV;
	glob_t nodes;

	if (glob("/dev/accel/accel*", 0, NULL, &nodes))
		return fail(error, ENODEV, "%s", cause.message);
	for (size_t i = 0; i < nodes.gl_pathc && fd < 0; i++) {
		struct ethosu_mon_error attempt;
		int ret = open_npu(nodes.gl_pathv[i], model, info, &attempt);

		if (ret < 0 && ret != -ENODEV)
			cause = attempt;
		if (ret != -ENODEV)
			fd = ret;
	}
	globfree(&nodes);
	if (fd < 0)
		ethosu_error_format(error, "%s", cause.message);
	return fd;
}

static int create_buffer(struct ethosu_mon_job *job, uint64_t size, struct byte_span content,
			 uint32_t *handle, struct ethosu_mon_error *error)
{
	struct accel_buffer buffer = { .size = MAX(size, content.size) };
	struct accel_map map = { 0 };
	void *memory;

	if (size > MAX_REGION_SIZE)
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

static bool shares_region(const struct ethosu_mon_stream *a, const struct ethosu_mon_stream *b,
			  unsigned int region)
{
	return b->region_size[region] &&
	       (region != REGION_WEIGHTS || a->weights.data == b->weights.data);
}

/* Gives a region of stream @first its memory, shared with the later streams that can use it. */
static int place_region(struct ethosu_mon_job *job, const struct ethosu_mon_model *model,
			size_t first, unsigned int region, struct ethosu_mon_error *error)
{
	const struct ethosu_mon_stream *stream = ethosu_mon_model_get_stream(model, first);
	struct byte_span content = { 0 };
	uint32_t handle = 0;
	uint64_t size = 0;
	int ret;

	for (size_t i = first; i < job->num_streams; i++) {
		const struct ethosu_mon_stream *other = ethosu_mon_model_get_stream(model, i);

		if (shares_region(stream, other, region))
			size = MAX(size, other->region_size[region]);
	}
	if (region == REGION_WEIGHTS)
		content = stream->weights;
	ret = create_buffer(job, size, content, &handle, error);

	for (size_t i = first; i < job->num_streams; i++)
		if (shares_region(stream, ethosu_mon_model_get_stream(model, i), region))
			job->streams[i].regions[region] = handle;
	return ret;
}

/* The driver's own wait call hides a job's errors, so wait on a buffer's fence instead. */
static int choose_fence(struct ethosu_mon_job *job, struct job_stream *loaded,
			unsigned int written_regions, struct ethosu_mon_error *error)
{
	for (unsigned int region = REGION_WEIGHTS + 1; region < ETHOSU_MON_NUM_REGIONS; region++) {
		struct accel_export export = { loaded->regions[region], O_CLOEXEC, -1 };

		if (!export.handle || !(written_regions & 1U << region))
			continue;
		if (job->region_fds[region] < 0) {
			if (accel_ioctl(job->fd, ACCEL_EXPORT, &export))
				return fail_errno(error, "cannot export an NPU buffer");
			job->region_fds[region] = export.fd;
		}
		loaded->fence_fd = job->region_fds[region];
		return 0;
	}
	return fail(error, EBADMSG, "the model has an NPU operator with no output to wait for");
}

static int load_stream(struct ethosu_mon_job *job, const struct ethosu_mon_model *model,
		       size_t index, struct ethosu_mon_error *error)
{
	const struct ethosu_mon_stream *stream = ethosu_mon_model_get_stream(model, index);
	struct accel_commands commands = { .size = stream->size,
					   .data = (uintptr_t)stream->commands };
	struct job_stream *loaded = &job->streams[index];
	int ret = 0;

	if (accel_ioctl(job->fd, ACCEL_CREATE_COMMANDS, &commands))
		return fail_errno(error, "accel/ethosu refused command stream %zu", index);
	loaded->commands = commands.handle;

	for (unsigned int region = 0; region < ETHOSU_MON_NUM_REGIONS && !ret; region++) {
		if (!stream->region_size[region] || loaded->regions[region])
			continue;
		if (region == REGION_FAST_SCRATCH && job->sram_size)
			loaded->sram_size = job->sram_size;
		else
			ret = place_region(job, model, index, region, error);
	}
	return ret ?: choose_fence(job, loaded, stream->written_regions, error);
}

static uint64_t fast_scratch_size(const struct ethosu_mon_model *model)
{
	const struct ethosu_mon_stream *stream;
	uint64_t size = 0;

	for (size_t i = 0; (stream = ethosu_mon_model_get_stream(model, i)); i++)
		size = MAX(size, stream->region_size[REGION_FAST_SCRATCH]);
	return size;
}

int ethosu_mon_job_create(const struct ethosu_mon_model *model, const char *device,
			  struct ethosu_mon_job **job, struct ethosu_mon_error *error)
{
	size_t num_streams = ethosu_mon_model_get_num_streams(model);
	struct ethosu_mon_job *new = calloc(1, sizeof(*new) + num_streams * sizeof(*new->streams));
	uint64_t fast_scratch = fast_scratch_size(model);
	struct accel_npu_info info = { 0 };
	int ret;

	if (!new)
		return fail_errno(error, "cannot create a job");
	for (unsigned int region = 0; region < ETHOSU_MON_NUM_REGIONS; region++)
		new->region_fds[region] = -1;
	new->num_streams = num_streams;
	new->fd = device ? open_npu(device, model, &info, error) : find_npu(model, &info, error);
	new->sram_size = fast_scratch <= info.sram_size ? fast_scratch : 0;

	ret = MIN(new->fd, 0);
	for (size_t i = 0; i < num_streams && !ret; i++)
		ret = load_stream(new, model, i, error);
	if (ret)
		ethosu_mon_job_free(new);
	else
		*job = new;
	return ret;
}

void ethosu_mon_job_free(struct ethosu_mon_job *job)
{
	if (!job)
		return;
	for (unsigned int region = 0; region < ETHOSU_MON_NUM_REGIONS; region++)
		if (job->region_fds[region] >= 0)
			close(job->region_fds[region]);
	if (job->fd >= 0)
		close(job->fd);
	free(job);
}

size_t ethosu_mon_job_get_sram_size(const struct ethosu_mon_job *job)
{
	return job->sram_size;
}

static int wait_fence(int fence, unsigned int timeout_ms, struct ethosu_mon_error *error)
{
	struct timespec left = { timeout_ms / 1000, timeout_ms % 1000 * 1000000L };
	struct pollfd done = { .fd = fence, .events = POLLIN };
	struct sync_file_info info = { 0 };
	long ready = TEMP_FAILURE_RETRY(ppoll(&done, 1, &left, NULL));

	if (!ready)
		return fail(error, ETIMEDOUT, "the NPU did not finish in %u ms", timeout_ms);
	if (ready < 0 || accel_ioctl(fence, SYNC_IOC_FILE_INFO, &info))
		return fail_errno(error, "cannot wait for the NPU");
	if (info.status < 0)
		return fail(error, EIO, "the NPU faulted or hung, and was reset: see dmesg");
	return 0;
}

static int submit_and_wait(const struct ethosu_mon_job *job, const struct job_stream *stream,
			   unsigned int timeout_ms, struct ethosu_mon_error *error)
{
	struct accel_job work = { .commands = stream->commands, .sram_size = stream->sram_size };
	struct accel_submit submit = { (uintptr_t)&work, 1, job->perfmon_id };
	struct accel_export_fence fence = { ACCEL_FENCE_FOR_READING, -1 };
	int ret;

	memcpy(work.regions, stream->regions, sizeof(work.regions));
	if (accel_ioctl(job->fd, ACCEL_SUBMIT, &submit))
		return fail_errno(error, "accel/ethosu refused the job (see dmesg)");
	if (accel_ioctl(stream->fence_fd, ACCEL_EXPORT_FENCE, &fence))
		return fail_errno(error, "cannot wait for the NPU");
	ret = wait_fence(fence.fd, timeout_ms, error);
	close(fence.fd);
	return ret;
}

int ethosu_mon_job_run_stream(struct ethosu_mon_job *job, size_t index, unsigned int timeout_ms,
			      struct ethosu_mon_error *error)
{
	if (index >= job->num_streams)
		return fail(error, EINVAL, "the model has no stream %zu", index);
	return submit_and_wait(job, &job->streams[index], timeout_ms, error);
}

int ethosu_mon_job_run(struct ethosu_mon_job *job, unsigned int timeout_ms,
		       struct ethosu_mon_error *error)
{
	int ret = 0;

	for (size_t i = 0; i < job->num_streams && !ret; i++)
		ret = submit_and_wait(job, &job->streams[i], timeout_ms, error);
	return ret;
}
