// SPDX-License-Identifier: MIT
/*
 * Runs a model's streams through NXP's driver, each as an operator inference.
 * After one of those fails the firmware runs nothing more, so all that could
 * make it fail is checked here first.
 */
#include "nxp.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>

#include "error.h"
#include "stack/job.h"
#include "stack/node.h"
#include "stack/regions.h"

#define PRODUCT_MAJOR_U65 6
#define CONFIG_U65 (1U << 28)
/* NXP's own library waits this long after it has opened the device. */
#define SETTLE_NS 10000000

#define RESTART_ADVICE \
	"Its firmware then runs nothing more: see dmesg, and restart the Cortex-M33 or the board"

/* A descriptor is 0 until it exists. */
struct nxp_stream {
	int network;
	int weights; /* shared with later streams */
	bool owns_weights;
};

struct nxp_state {
	struct nxp_npu npu;
	int arena, layout, trace;
	struct nxp_slot *slots;
	uint32_t trace_capacity;
	struct nxp_stream streams[];
};

static int nxp_ioctl(int fd, uint32_t request, void *argument)
{
	return (int)TEMP_FAILURE_RETRY(ioctl(fd, request, argument));
}

/* Returns the descriptor that the request makes. */
static int create_object(int fd, uint32_t request, void *argument, const char *what,
			 struct ethosu_mon_error *error)
{
	int created = nxp_ioctl(fd, request, argument);

	if (created < 0)
		return fail_errno(error, "NXP's driver cannot create %s", what);
	return created ?:
			 fail(error, ENODEV, "this release of NXP's driver cannot create %s", what);
}

static void close_object(int fd)
{
	if (fd > 0)
		close(fd);
}

static int fill_buffer(int buffer, uint32_t size, struct byte_span head, struct byte_span rest)
{
	uint8_t *memory;

	if (nxp_ioctl(buffer, NXP_BUFFER_SET, &(struct nxp_extent){ .size = size }))
		return -1;
	if (!head.size)
		return 0;
	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, buffer, 0);
	if (memory == MAP_FAILED)
		return -1;
	memcpy(memory, head.data, head.size);
	if (rest.size)
		memcpy(memory + head.size, rest.data, rest.size);
	return munmap(memory, size);
}

/* Returns a buffer that holds @head, @rest and then zeroes. */
static int create_buffer(int device, uint64_t size, struct byte_span head, struct byte_span rest,
			 struct ethosu_mon_error *error)
{
	uint32_t capacity = MAX(size, 1);
	char what[48];
	int buffer, ret;

	if (size > JOB_MAX_REGION_SIZE)
		return fail(error, EFBIG,
			    "the model needs a buffer of %" PRIu64 " bytes; the limit is 2 GiB",
			    size);
	snprintf(what, sizeof(what), "a buffer of %" PRIu32 " bytes", capacity);
	buffer = create_object(device, NXP_BUFFER_CREATE, &capacity, what, error);
	if (buffer < 0 || !fill_buffer(buffer, capacity, head, rest))
		return buffer;
	ret = fail_errno(error, "cannot fill %s", what);
	close(buffer);
	return ret;
}

static const struct byte_span nothing;

/* Wraps the commands as a COP1 payload, in which they must start at a multiple of 16. */
static int create_network(int device, struct byte_span commands, struct ethosu_mon_error *error)
{
	const uint32_t nop = 5, stream = 2, words = commands.size / 4;
	const uint32_t header[] = { load_le32((const uint8_t *)"COP1"), nop, nop,
				    stream | (words >> 16) << 8 | words << 16 };
	struct byte_span head = { (const uint8_t *)header, sizeof(header) };
	int buffer = create_buffer(device, head.size + commands.size, head, commands, error);
	struct nxp_network request = { NXP_NETWORK_IN_BUFFER, buffer };
	int network;

	if (buffer < 0)
		return buffer;
	network = create_object(device, NXP_NETWORK_CREATE, &request, "a network", error);
	close(buffer);
	return network;
}

/* A driver refuses too many inputs before it does anything else, if it knows the request. */
static bool knows_request(int network, uint32_t request)
{
	struct nxp_inference inference = { .inputs.count = NXP_MAX_BUFFERS + 1 };

	return nxp_ioctl(network, request, &inference) < 0 && errno == EFAULT;
}

static int find_abi(int device, struct nxp_npu *npu, struct ethosu_mon_error *error)
{
	int network = create_network(device, nothing, error);

	if (network < 0)
		return network;
	if (knows_request(network, NXP_NEW_INFERENCE_CREATE))
		npu->create_request = NXP_NEW_INFERENCE_CREATE;
	else if (knows_request(network, NXP_OLD_INFERENCE_CREATE))
		npu->create_request = NXP_OLD_INFERENCE_CREATE;
	close(network);
	return npu->create_request ? 0 : fail(error, ENODEV, "the driver's interface is not known");
}

static int describe(int device, struct nxp_npu *npu, struct ethosu_mon_error *error)
{
	struct nxp_capabilities has = { 0 };

	nanosleep(&(struct timespec){ .tv_nsec = SETTLE_NS }, NULL);
	if (nxp_ioctl(device, NXP_CAPABILITIES, &has) && errno != ENOTTY && errno != EINVAL)
		return fail_errno(error, "the NPU's firmware does not answer (see dmesg)");
	if (has.product_major != PRODUCT_MAJOR_U65)
		return fail(error, ENODEV, "the NPU's driver is not NXP's");

	*npu = (struct nxp_npu){
		.id = has.architecture_major << 28 | has.architecture_minor << 20 |
		      has.architecture_patch << 16 | has.product_major << 12 |
		      has.version_major << 8 | has.version_minor << 4 | has.version_status,
		.config = CONFIG_U65 | has.custom_dma << 27 | has.stream_version << 4 |
			  has.log2_macs,
	};
	return find_abi(device, npu, error);
}

int ethosu_nxp_probe(struct nxp_npu *npu, struct ethosu_mon_error *error)
{
	struct stat node;
	int device, ret;

	if (stat(NXP_DEVICE, &node) || !node_is_vendor(&node))
		return fail(error, ENODEV, "there is no " NXP_DEVICE);
	device = open(NXP_DEVICE, O_RDWR | O_CLOEXEC);
	if (device < 0)
		return fail_errno(error, "cannot open " NXP_DEVICE);
	ret = describe(device, npu, error);
	close(device);
	return ret;
}

static int nxp_identify(struct ethosu_mon_job *job, struct ethosu_mon_error *error)
{
	struct nxp_state *state;
	int ret;

	state = calloc(1, sizeof(*state) + job->num_streams * sizeof(*state->streams));
	if (!state)
		return fail_errno(error, "cannot create a job");
	job->state = state;
	ret = describe(job->fd, &state->npu, error);
	job->config = state->npu.config;
	job->board_sram_size = NXP_SRAM_SIZE;
	return ret;
}

static int check_regions(const struct ethosu_mon_model *model, struct ethosu_mon_error *error)
{
	uint64_t fast_scratch = region_shared_size(model, 0, REGION_FAST_SCRATCH);

	if (fast_scratch > NXP_SRAM_SIZE)
		return fail(error, ENOEXEC,
			    "the model needs %" PRIu64 " bytes of fast scratch, but NXP's firmware "
			    "has %d bytes of SRAM: compile it with --arena-cache-size %d",
			    fast_scratch, NXP_SRAM_SIZE, NXP_SRAM_SIZE);
	for (unsigned int region = REGION_FAST_SCRATCH + 1; region < ETHOSU_MON_NUM_REGIONS;
	     region++)
		if (region_shared_size(model, 0, region))
			return fail(
				error, ENOEXEC,
				"the model uses memory region %u, which NXP's firmware does not "
				"set up: compile it without --separate-io-regions",
				region);
	return 0;
}

static int load_stream(struct ethosu_mon_job *job, const struct ethosu_mon_model *model,
		       size_t index, struct ethosu_mon_error *error)
{
	const struct ethosu_mon_stream *stream = ethosu_mon_model_get_stream(model, index);
	struct nxp_state *state = job->state;
	struct nxp_stream *loaded = &state->streams[index];
	int weights;

	loaded->network = create_network(job->fd,
					 (struct byte_span){ stream->commands, stream->size },
					 error);
	if (loaded->network < 0)
		return loaded->network;
	if (loaded->weights || !stream->region_size[REGION_WEIGHTS])
		return 0;

	weights = create_buffer(job->fd, region_shared_size(model, index, REGION_WEIGHTS),
				stream->weights, nothing, error);
	if (weights < 0)
		return weights;
	loaded->owns_weights = true;
	for (size_t i = index; i < job->num_streams; i++)
		if (region_is_shared(stream, ethosu_mon_model_get_stream(model, i), REGION_WEIGHTS))
			state->streams[i].weights = weights;
	return 0;
}

static int nxp_load(struct ethosu_mon_job *job, const struct ethosu_mon_model *model,
		    struct ethosu_mon_error *error)
{
	uint64_t scratch = region_shared_size(model, 0, REGION_SCRATCH);
	struct nxp_state *state = job->state;
	struct nxp_layout layout = { 0 };
	size_t longest = 0;
	int ret;

	ret = check_regions(model, error);
	if (ret)
		return ret;
	job->sram_size = region_shared_size(model, 0, REGION_FAST_SCRATCH);

	for (size_t i = 0; i < job->num_streams; i++) {
		ret = load_stream(job, model, i, error);
		if (ret)
			return ret;
		longest = MAX(longest, ethosu_mon_model_get_stream(model, i)->size);
	}
	state->trace_capacity = nxp_trace_capacity(longest);
	state->arena = create_buffer(job->fd, scratch, nothing, nothing, error);
	if (state->arena < 0 || state->npu.create_request != NXP_OLD_INFERENCE_CREATE)
		return MIN(state->arena, 0);

	/* The firmware uses the sizes to check the SRAM and to clean caches that it does not need. */
	layout.region_sizes[REGION_SCRATCH] = scratch;
	layout.region_sizes[REGION_FAST_SCRATCH] = job->sram_size;
	state->layout = create_buffer(job->fd, sizeof(layout),
				      (struct byte_span){ (uint8_t *)&layout, sizeof(layout) },
				      nothing, error);
	return MIN(state->layout, 0);
}

static void nxp_unload(struct ethosu_mon_job *job)
{
	struct nxp_state *state = job->state;

	if (!state)
		return;
	for (size_t i = 0; i < job->num_streams; i++) {
		close_object(state->streams[i].network);
		if (state->streams[i].owns_weights)
			close(state->streams[i].weights);
	}
	if (state->slots)
		munmap(state->slots, state->trace_capacity);
	close_object(state->trace);
	close_object(state->layout);
	close_object(state->arena);
	free(state);
}

static int await_inference(int inference, unsigned int timeout_ms, struct nxp_status *status,
			   struct ethosu_mon_error *error)
{
	struct timespec left = { timeout_ms / 1000, timeout_ms % 1000 * 1000000L };
	struct pollfd done = { .fd = inference, .events = POLLIN };
	/* Under the new ABI it is this call that makes the trace visible to the CPU. */
	long ready = TEMP_FAILURE_RETRY(ppoll(&done, 1, &left, NULL));

	if (!ready)
		return fail(
			error, ETIMEDOUT,
			"the NPU did not finish in %u ms, perhaps as an earlier job failed. " RESTART_ADVICE,
			timeout_ms);
	if (ready < 0 || nxp_ioctl(inference, NXP_INFERENCE_STATUS, status))
		return fail_errno(error, "cannot wait for the NPU");
	if (status->status != NXP_STATUS_OK)
		return fail(error, EIO, "the job failed on the NPU. " RESTART_ADVICE);
	return 0;
}

/* With @counting, it traces too. */
static int run_inference(const struct nxp_state *state, size_t index,
			 const struct nxp_counting *counting, unsigned int timeout_ms,
			 struct nxp_status *status, struct ethosu_mon_error *error)
{
	const struct nxp_stream *stream = &state->streams[index];
	uint32_t create = state->npu.create_request;
	struct nxp_inference request = { .inputs = { 1, { state->arena } } };
	struct nxp_settings *settings = nxp_settings_of(&request, create);
	int inference, ret;

	if (state->layout)
		request.inputs.fds[request.inputs.count++] = state->layout;
	if (stream->weights)
		request.inputs.fds[request.inputs.count++] = stream->weights;
	settings->type = NXP_TYPE_OPERATOR;
	if (counting) {
		settings->counting = *counting;
		request.outputs = (struct nxp_buffers){ 1, { state->trace } };
	}

	inference = create_object(stream->network, create, &request, "an inference", error);
	if (inference < 0)
		return inference;
	if (create == NXP_NEW_INFERENCE_CREATE &&
	    nxp_ioctl(inference, NXP_INFERENCE_INVOKE, status))
		ret = fail_errno(error, "NXP's driver cannot start the job");
	else
		ret = await_inference(inference, timeout_ms, status, error);
	close(inference);
	return ret;
}

static int nxp_run(struct ethosu_mon_job *job, size_t index, unsigned int timeout_ms,
		   struct ethosu_mon_error *error)
{
	struct nxp_status status = { 0 };

	return run_inference(job->state, index, NULL, timeout_ms, &status, error);
}

/* The mapping is only read: the new ABI never writes the CPU's cache back for an output. */
static int prepare_trace(struct ethosu_mon_job *job, struct ethosu_mon_error *error)
{
	struct nxp_state *state = job->state;

	if (state->trace <= 0)
		state->trace = create_buffer(job->fd, state->trace_capacity, nothing, nothing,
					     error);
	if (state->trace < 0)
		return state->trace;
	if (!state->slots) {
		void *slots = mmap(NULL, state->trace_capacity, PROT_READ, MAP_SHARED, state->trace,
				   0);

		if (slots == MAP_FAILED)
			return fail_errno(error, "cannot map the trace");
		state->slots = slots;
	}
	if (nxp_ioctl(state->trace, NXP_BUFFER_SET, &(struct nxp_extent){ 0 }))
		return fail_errno(error, "cannot empty the trace");
	return 0;
}

int ethosu_nxp_run_traced(struct ethosu_mon_job *job, size_t stream,
			  const struct nxp_counting *counting, unsigned int timeout_ms,
			  struct nxp_result *result, struct ethosu_mon_error *error)
{
	const struct nxp_state *state = job->state;
	struct nxp_extent returned = { 0 };
	int ret;

	ret = prepare_trace(job, error);
	if (ret)
		return ret;
	ret = run_inference(state, stream, counting, timeout_ms, &result->status, error);
	if (ret)
		return ret;
	if (nxp_ioctl(state->trace, NXP_BUFFER_GET, &returned))
		return fail_errno(error, "cannot read the trace");
	result->trace = state->slots + 1;
	result->trace_length = nxp_trace_length(returned.size, state->trace_capacity);
	return 0;
}

const struct job_ops ethosu_nxp_job_ops = {
	.nodes = "/dev/ethosu[0-9]*",
	.owns = node_is_vendor,
	.identify = nxp_identify,
	.load = nxp_load,
	.run = nxp_run,
	.unload = nxp_unload,
};
