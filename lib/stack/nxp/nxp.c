// SPDX-License-Identifier: MIT
/*
 * Runs a model's streams through NXP's driver, each as an operator inference.
 * After one of those fails the firmware runs nothing more, so all that could
 * make it fail is checked here first.
 */
#include "nxp.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "error.h"
#include "stack/networks.h"
#include "stack/node.h"

#define COMPATIBLE "arm,ethosu"
#define PRODUCT_MAJOR_U65 6
#define CONFIG_U65 (1U << 28)
/* A process may have few descriptors. */
#define MAX_KEPT_INFERENCES 256
#define MAX_KEPT_PER_STREAM 32

/* The new ABI fixes an inference's events when it is created, which is slow for a large model. */
struct kept_inference {
	int fd;
	bool counted;
	struct nxp_counting counting;
};

struct nxp_stream {
	unsigned int num_created;
	struct kept_inference kept[MAX_KEPT_PER_STREAM];
};

/* A descriptor is 0 until it exists. */
struct nxp_state {
	uint32_t create_request; /* NXP_OLD_INFERENCE_CREATE or the new one */
	struct nxp_channel channel;
	int arena, layout, trace;
	struct trace_slot *slots;
	uint32_t trace_capacity;
	struct loaded_network *networks;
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
static int create_joined_buffer(int device, uint64_t size, struct byte_span head,
				struct byte_span rest, struct ethosu_mon_error *error)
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

static int create_buffer(int device, uint64_t size, struct byte_span content,
			 struct ethosu_mon_error *error)
{
	return create_joined_buffer(device, size, content, nothing, error);
}

/* Wraps the commands as a COP1 payload, in which they must start at a multiple of 16. */
static int create_network(int device, struct byte_span commands, struct ethosu_mon_error *error)
{
	const uint32_t nop = 5, stream = 2, words = commands.size / 4;
	const uint32_t header[] = { load_le32((const uint8_t *)"COP1"), nop, nop,
				    stream | (words >> 16) << 8 | words << 16 };
	struct byte_span head = { (const uint8_t *)header, sizeof(header) };
	int buffer = create_joined_buffer(device, head.size + commands.size, head, commands, error);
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

static int find_abi(int device, uint32_t *create_request, struct ethosu_mon_error *error)
{
	int network = create_network(device, nothing, error);

	if (network < 0)
		return network;
	if (knows_request(network, NXP_NEW_INFERENCE_CREATE))
		*create_request = NXP_NEW_INFERENCE_CREATE;
	else if (knows_request(network, NXP_OLD_INFERENCE_CREATE))
		*create_request = NXP_OLD_INFERENCE_CREATE;
	close(network);
	return *create_request ? 0 : fail(error, ENODEV, "the driver's interface is not known");
}

static int describe(int device, struct stack_npu *npu, uint32_t *create_request,
		    struct ethosu_mon_error *error)
{
	struct nxp_capabilities has = { 0 };

	/* The firmware takes one message at a time, and has no watchdog. */
	if (nxp_ioctl(device, NXP_CAPABILITIES, &has) && errno != ENOTTY && errno != EINVAL)
		return fail(error, ETIMEDOUT,
			    "the NPU's firmware does not answer: a job has hung, unless one takes "
			    "seconds. If it stays so, %s",
			    ethosu_nxp_stack.how_to_recover);
	if (has.id.product_major != PRODUCT_MAJOR_U65)
		return fail(error, ENODEV, "the NPU's driver is not NXP's");

	*npu = (struct stack_npu){ identity_id(&has.id), CONFIG_U65 | identity_config(&has.id),
				   NXP_SRAM_SIZE, NXP_COUNTERS };
	return find_abi(device, create_request, error);
}

static int nxp_describe(int device, struct stack_npu *npu, struct ethosu_mon_error *error)
{
	return describe(device, npu, &(uint32_t){ 0 }, error);
}

static int nxp_check_for_hang(const char *path, struct ethosu_mon_error *error)
{
	int device, ret;

	if (!ethosu_nxp_firmware_runs())
		return 0;
	device = ethosu_stack_open(&ethosu_nxp_stack, path, error);
	if (device < 0)
		return device;
	ret = nxp_describe(device, &(struct stack_npu){ 0 }, error);
	close(device);
	return ret;
}

static int nxp_identify(struct ethosu_mon_job *job, struct ethosu_mon_error *error)
{
	struct nxp_state *state;

	state = calloc(1, sizeof(*state) + job->num_streams * sizeof(*state->streams));
	if (!state)
		return fail_errno(error, "cannot create a job");
	job->state = state;
	return describe(job->fd, &job->npu, &state->create_request, error);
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

static int create_job_network(const struct ethosu_mon_job *job, struct byte_span commands,
			      struct ethosu_mon_error *error)
{
	return create_network(job->fd, commands, error);
}

static int nxp_load(struct ethosu_mon_job *job, const struct ethosu_mon_model *model,
		    struct ethosu_mon_error *error)
{
	static const struct network_ops ops = { create_job_network, create_buffer };
	uint64_t scratch = region_shared_size(model, 0, REGION_SCRATCH);
	struct nxp_state *state = job->state;
	struct nxp_layout layout = { 0 };
	size_t longest = 0;
	int ret;

	ret = check_regions(model, error);
	if (ret)
		return ret;
	job->sram_size = region_shared_size(model, 0, REGION_FAST_SCRATCH);
	ret = ethosu_networks_load(job, model, &ops, &state->networks, error);
	if (ret)
		return ret;

	for (size_t i = 0; i < job->num_streams; i++)
		longest = MAX(longest, ethosu_mon_model_get_stream(model, i)->size);
	state->trace_capacity = nxp_trace_capacity(longest);
	state->arena = create_buffer(job->fd, scratch, nothing, error);
	if (state->arena < 0 || state->create_request != NXP_OLD_INFERENCE_CREATE)
		return MIN(state->arena, 0);

	/* The firmware uses the sizes to check the SRAM and to clean caches that it does not need. */
	layout.region_sizes[REGION_SCRATCH] = scratch;
	layout.region_sizes[REGION_FAST_SCRATCH] = job->sram_size;
	state->layout = create_buffer(job->fd, sizeof(layout),
				      (struct byte_span){ (uint8_t *)&layout, sizeof(layout) },
				      error);
	return MIN(state->layout, 0);
}

static void nxp_unload(struct ethosu_mon_job *job)
{
	struct nxp_state *state = job->state;

	if (!state)
		return;
	for (size_t i = 0; i < job->num_streams; i++)
		for (size_t n = 0; n < MAX_KEPT_PER_STREAM; n++)
			close_object(state->streams[i].kept[n].fd);
	ethosu_networks_unload(job, state->networks);
	if (state->slots)
		munmap(state->slots, state->trace_capacity);
	close_object(state->trace);
	close_object(state->layout);
	close_object(state->arena);
	free(state);
}

/* The mapping is only read: the new ABI never writes the CPU's cache back for an output. */
static int create_trace(struct ethosu_mon_job *job, struct ethosu_mon_error *error)
{
	struct nxp_state *state = job->state;
	struct nxp_network cleaning;
	void *slots;
	int spare;

	if (state->trace <= 0)
		state->trace = create_buffer(job->fd, state->trace_capacity, nothing, error);
	if (state->trace < 0)
		return state->trace;
	cleaning = nxp_cleaning_request(state->trace);
	spare = create_object(job->fd, NXP_NETWORK_CREATE, &cleaning, "a trace", error);
	if (spare < 0)
		return spare;
	close(spare);

	slots = mmap(NULL, state->trace_capacity, PROT_READ, MAP_SHARED, state->trace, 0);
	if (slots == MAP_FAILED)
		return fail_errno(error, "cannot map the trace");
	state->slots = slots;
	return 0;
}

/* With @counting, it traces too. Under the old ABI this starts the job. */
static int create_inference(const struct nxp_state *state, size_t index,
			    const struct job_counting *counting, struct ethosu_mon_error *error)
{
	const struct loaded_network *stream = &state->networks[index];
	struct nxp_inference request = { .inputs = { 1, { state->arena } } };
	struct nxp_settings *settings = nxp_settings_of(&request, state->create_request);

	if (state->layout)
		request.inputs.fds[request.inputs.count++] = state->layout;
	if (stream->weights)
		request.inputs.fds[request.inputs.count++] = stream->weights;
	settings->type = NXP_TYPE_OPERATOR;
	if (counting) {
		settings->counting = nxp_counting_from(counting);
		request.outputs = (struct nxp_buffers){ 1, { state->trace } };
	}
	return create_object(stream->network, state->create_request, &request, "an inference",
			     error);
}

/* Returns an inference of the new ABI that stays open, to be invoked again. */
static int keep_inference(struct ethosu_mon_job *job, size_t index,
			  const struct job_counting *counting, struct ethosu_mon_error *error)
{
	size_t room = MIN(MAX(MAX_KEPT_INFERENCES / job->num_streams, 1), MAX_KEPT_PER_STREAM);
	struct kept_inference wanted = { .counted = counting }, *kept;
	struct nxp_state *state = job->state;
	struct nxp_stream *stream = &state->streams[index];

	if (counting)
		wanted.counting = nxp_counting_from(counting);
	for (kept = stream->kept; kept < stream->kept + room; kept++)
		if (kept->fd > 0 && kept->counted == wanted.counted &&
		    !memcmp(&kept->counting, &wanted.counting, sizeof(wanted.counting)))
			return kept->fd;

	kept = &stream->kept[stream->num_created++ % room];
	close_object(kept->fd);
	wanted.fd = create_inference(state, index, counting, error);
	*kept = wanted;
	return kept->fd;
}

static int nxp_prepare(struct ethosu_mon_job *job, size_t index,
		       const struct job_counting *counting, struct ethosu_mon_error *error)
{
	const struct nxp_state *state = job->state;
	int ret = counting && !state->slots ? create_trace(job, error) : 0;

	if (ret || state->create_request == NXP_OLD_INFERENCE_CREATE)
		return ret;
	return keep_inference(job, index, counting, error);
}

static int await_inference(int inference, unsigned int timeout_ms, struct job_report *report,
			   struct ethosu_mon_error *error)
{
	/* Under the new ABI it is this wait that makes the trace visible to the CPU. */
	int ret = ethosu_job_await(&ethosu_nxp_stack, inference, timeout_ms, report, error);
	struct nxp_status status = { 0 };

	if (ret)
		return ret;
	if (nxp_ioctl(inference, NXP_INFERENCE_STATUS, &status))
		return fail_errno(error, "cannot ask how the job ended");
	nxp_fill_report(report, &status);
	if (report->state == JOB_FAILED)
		return fail(error, EIO, "the job failed on the NPU (see dmesg): %s",
			    ethosu_nxp_stack.how_to_recover);
	return 0;
}

/* @kept is 0 under the old ABI. */
static int run_inference(const struct nxp_state *state, size_t index, int kept,
			 unsigned int timeout_ms, struct job_run *counted,
			 struct ethosu_mon_error *error)
{
	struct job_report *report = counted ? &counted->report : &(struct job_report){ 0 };
	int inference, ret;

	report->submitted_ns = ethosu_job_now_ns();
	if (kept && nxp_ioctl(kept, NXP_INFERENCE_INVOKE, &(struct nxp_status){ 0 }))
		return fail_errno(error, "NXP's driver cannot start the job");
	if (kept)
		return await_inference(kept, timeout_ms, report, error);

	inference = create_inference(state, index, counted ? &report->counting : NULL, error);
	if (inference < 0)
		return inference;
	ret = await_inference(inference, timeout_ms, report, error);
	close(inference);
	return ret;
}

static int nxp_run(struct ethosu_mon_job *job, size_t index, unsigned int timeout_ms,
		   struct job_run *counted, struct ethosu_mon_error *error)
{
	int kept = nxp_prepare(job, index, counted ? &counted->report.counting : NULL, error), ret;
	struct nxp_state *state = job->state;
	struct nxp_extent extent = { 0 };

	if (kept < 0)
		return kept;
	if (counted && nxp_ioctl(state->trace, NXP_BUFFER_SET, &extent))
		return fail_errno(error, "cannot empty the trace");
	ret = ethosu_nxp_check_channel(&state->channel, error);
	if (!ret)
		ret = run_inference(state, index, kept, timeout_ms, counted, error);
	if (ret || !counted)
		return ret;

	if (nxp_ioctl(state->trace, NXP_BUFFER_GET, &extent))
		return fail_errno(error, "cannot read the trace");
	counted->trace = state->slots + 1;
	counted->report.trace_length = nxp_trace_length(extent.size, state->trace_capacity);
	counted->report.start_cycles = counted->trace->cycles;
	return 0;
}

static bool nxp_owns(const struct stat *node)
{
	return ethosu_node_is_vendors(node) && ethosu_node_is_bound(COMPATIBLE);
}

static const struct job_ops nxp_jobs = {
	.identify = nxp_identify,
	.load = nxp_load,
	.prepare = nxp_prepare,
	.run = nxp_run,
	.unload = nxp_unload,
};

static const struct stack_counting nxp_counting = {
	.describe = nxp_describe,
	.regioncfg = NXP_REGIONCFG,
	.trace_needs = "NXP's release lf-6.1.22 or later, an application that waits with poll(), "
		       "and the delegate's enable_profiling off",
	.clock_rates_hz = { 1000000000, 800000000, 500000000 },
	.settled_clock_hz = ethosu_nxp_settled_clock_hz,
};

const struct stack ethosu_nxp_stack = {
	.id = STACK_NXP,
	.name = "NXP's firmware",
	.owner = "firmware",
	/* NXP took over the name of Arm's first stack, but its messages are its own. */
	.compatibles = (const char *const[]){ COMPATIBLE, NULL },
	.machine = "fsl,imx93",
	.nodes = VENDOR_NODES,
	.owns = nxp_owns,
	.check = ethosu_nxp_check,
	.check_for_hang = nxp_check_for_hang,
	.how_to_get_driver = "use the kernel of NXP's BSP, which has the driver built in",
	/* Stopping the Cortex-M33 would leave the driver with a channel that has been freed. */
	.how_to_recover = "reboot the board, as NXP's firmware then runs nothing more",
	.forbidden_option = "CONFIG_RANDSTRUCT",
	.has_firmware = true,
	.jobs = &nxp_jobs,
	.counting = &nxp_counting,
};
