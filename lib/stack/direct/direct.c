// SPDX-License-Identifier: MIT
/* Runs a model's streams through Arm's direct-drive driver, each as a network of its own. */
#include <inttypes.h>
#include <stdlib.h>

#include "direct_abi.h"
#include "error.h"
#include "stack/networks.h"
#include "stack/node.h"

#define COMPATIBLE "arm,ethosu-direct"
#define PRODUCT_MAJOR_U65 6
#define PRODUCT_MAJOR_U85 7

#define REGION_INPUTS 3
#define REGION_OUTPUTS 4
#define NUM_REGIONS 5

#define SEPARATE_IO 2
#define COMMAND_STOP 0xffff0000
#define HANG_MS 2000

/* A COP2 payload of one stream, up to its commands. */
struct payload_head {
	char magic[4];
	uint32_t version;
	uint64_t length;
	uint32_t entry_type, entry_length, metadata_length;
	char metadata_magic[4];
	uint32_t metadata_version, fields_length;
	uint32_t config, id, features, sram_bytes[2], padding;
};

_Static_assert(sizeof(struct payload_head) % 16 == 0, "the commands must be aligned");

#define BYTES_FROM(member) (sizeof(struct payload_head) - offsetof(struct payload_head, member))

struct direct_state {
	int buffers[NUM_REGIONS]; /* each is 0 until it exists */
	struct loaded_network *networks;
};

static int direct_ioctl(int fd, uint32_t request, void *argument)
{
	return (int)TEMP_FAILURE_RETRY(ioctl(fd, request, argument));
}

/* The driver checks a network against these fields, but does not report them. */
static uint32_t u85_ports_and_decoders(uint32_t log2_macs)
{
	static const uint32_t by_size
		[] = { [7] = 0x0100, [8] = 0x0100, [9] = 0x1100, [10] = 0x2500, [11] = 0x2600 };

	return log2_macs < sizeof(by_size) / sizeof(*by_size) ? by_size[log2_macs] : 0;
}

static int direct_describe(int device, struct stack_npu *npu, struct ethosu_mon_error *error)
{
	struct direct_capabilities has = { 0 };
	struct direct_version version = { 0 };

	if (direct_ioctl(device, DIRECT_VERSION, &version) || version.major != DIRECT_VERSION_MAJOR)
		return fail(error, ENOTSUP,
			    "Arm's driver has version %" PRIu32 ", and only version %d is known",
			    version.major, DIRECT_VERSION_MAJOR);
	if (direct_ioctl(device, DIRECT_CAPABILITIES, &has))
		return fail_errno(error, "cannot ask Arm's driver which NPU it has");
	if (has.type != DIRECT_TYPE_DIRECT || (has.id.product_major != PRODUCT_MAJOR_U65 &&
					       has.id.product_major != PRODUCT_MAJOR_U85))
		return fail(error, ENODEV, "Arm's driver does not drive a U65 or a U85 directly");

	/* The node's "sram" may be any memory, so its size is left unknown. */
	*npu = (struct stack_npu){ .id = identity_id(&has.id),
				   .config = 1U << 28 | identity_config(&has.id),
				   .num_counters = 4 };
	if (has.id.product_major == PRODUCT_MAJOR_U85) {
		npu->config += 1U << 28 | u85_ports_and_decoders(has.id.log2_macs);
		npu->num_counters = 8;
	}
	return 0;
}

static int direct_identify(struct ethosu_mon_job *job, struct ethosu_mon_error *error)
{
	return direct_describe(job->fd, &job->npu, error);
}

/* Returns a buffer that holds @content and then zeroes. */
static int create_buffer(int device, uint64_t size, struct byte_span content,
			 struct ethosu_mon_error *error)
{
	struct direct_buffers batch = { .count = 1, .sizes = { MAX(size, 1) } };
	int ret;

	if (size > JOB_MAX_REGION_SIZE)
		return fail(error, EFBIG,
			    "the model needs a buffer of %" PRIu64 " bytes; the limit is 2 GiB",
			    size);
	if (direct_ioctl(device, DIRECT_BUFFERS_CREATE, &batch))
		return fail_errno(error, "Arm's driver cannot create a buffer of %" PRIu64 " bytes",
				  size);
	if (!content.size ||
	    write(batch.fds[0], content.data, content.size) == (ssize_t)content.size)
		return batch.fds[0];
	ret = fail_errno(error, "cannot write the weights");
	close(batch.fds[0]);
	return ret;
}

/*
 * The driver takes only payloads for separate I/O regions. A stream that keeps its inputs and
 * outputs in the scratch region runs just as well, so the payload is made here.
 */
static int create_network(int device, const struct stack_npu *npu, struct byte_span commands,
			  uint32_t sram_bytes, struct ethosu_mon_error *error)
{
	struct direct_network request = { .type = DIRECT_NETWORK_IN_MEMORY,
					  .size = sizeof(struct payload_head) + commands.size };
	struct payload_head *head = malloc(request.size);
	int network;

	if (!head)
		return fail_memory(error);
	*head = (struct payload_head){
		.magic = { 'C', 'O', 'P', '2' },
		.version = 1,
		.length = BYTES_FROM(entry_type) + commands.size,
		.entry_type = 1,
		.entry_length = BYTES_FROM(metadata_length) + commands.size,
		.metadata_length = BYTES_FROM(metadata_magic),
		.metadata_magic = { 'V', 'E', 'U', 'M' },
		.metadata_version = 1,
		.fields_length = BYTES_FROM(config),
		.config = npu->config,
		.id = npu->id,
		.features = SEPARATE_IO,
		.sram_bytes = { sram_bytes },
	};
	memcpy(head + 1, commands.data, commands.size);
	request.payload = (uintptr_t)head;
	network = direct_ioctl(device, DIRECT_NETWORK_CREATE, &request);
	if (network < 0 && errno == EINVAL && sram_bytes)
		network = fail(error, ENOEXEC,
			       "Arm's driver refused the model (see dmesg). If its %" PRIu32
			       " bytes of fast scratch are more than the board's SRAM, compile it "
			       "with a smaller --arena-cache-size",
			       sram_bytes);
	else if (network < 0)
		network = fail_errno(error, "Arm's driver cannot create a network (see dmesg)");
	free(head);
	return network;
}

static int create_job_network(const struct ethosu_mon_job *job, struct byte_span commands,
			      struct ethosu_mon_error *error)
{
	return create_network(job->fd, &job->npu, commands, job->sram_size, error);
}

static int direct_load(struct ethosu_mon_job *job, const struct ethosu_mon_model *model,
		       struct ethosu_mon_error *error)
{
	static const unsigned int own_regions[] = { REGION_SCRATCH, REGION_INPUTS, REGION_OUTPUTS };
	static const struct network_ops ops = { create_job_network, create_buffer };
	struct direct_state *state;
	int ret = 0;

	for (unsigned int region = NUM_REGIONS; region < ETHOSU_MON_NUM_REGIONS; region++)
		if (region_shared_size(model, 0, region))
			return fail(error, ENOEXEC,
				    "the model uses memory region %u, which Arm's driver does not "
				    "set up",
				    region);
	state = calloc(1, sizeof(*state));
	if (!state)
		return fail_memory(error);
	job->state = state;
	job->sram_size = MIN(region_shared_size(model, 0, REGION_FAST_SCRATCH), UINT32_MAX);

	for (size_t i = 0; i < sizeof(own_regions) / sizeof(*own_regions) && ret >= 0; i++) {
		ret = create_buffer(job->fd, region_shared_size(model, 0, own_regions[i]),
				    (struct byte_span){ 0 }, error);
		state->buffers[own_regions[i]] = ret;
	}
	return ret < 0 ? ret : ethosu_networks_load(job, model, &ops, &state->networks, error);
}

static void direct_unload(struct ethosu_mon_job *job)
{
	struct direct_state *state = job->state;

	if (!state)
		return;
	ethosu_networks_unload(job, state->networks);
	for (size_t region = 0; region < NUM_REGIONS; region++)
		close_object(state->buffers[region]);
	free(state);
}

static int run_inference(int network, struct direct_inference *request, unsigned int timeout_ms,
			 struct job_report *report, struct ethosu_mon_error *error)
{
	struct direct_status status = { 0 };
	int inference, ret;

	request->counting = report->counting;
	report->submitted_ns = ethosu_job_now_ns();
	inference = direct_ioctl(network, DIRECT_INFERENCE_CREATE, request);
	if (inference < 0)
		return fail_errno(error, "Arm's driver cannot start the job");
	ret = ethosu_job_await(&ethosu_direct_stack, inference, timeout_ms, report, error);
	if (!ret && direct_ioctl(inference, DIRECT_INFERENCE_STATUS, &status))
		ret = fail_errno(error, "cannot ask how the job ended");
	close(inference);
	if (ret)
		return ret;
	direct_fill_report(report, &status);
	if (report->state == JOB_FAILED)
		return fail(error, EIO, "the NPU faulted, and was reset: see dmesg");
	return 0;
}

static int direct_run(struct ethosu_mon_job *job, size_t index, unsigned int timeout_ms,
		      struct job_run *counted, struct ethosu_mon_error *error)
{
	const struct direct_state *state = job->state;
	struct direct_inference request = {
		.inputs = { 1, { state->buffers[REGION_INPUTS] } },
		.outputs = { 1, { state->buffers[REGION_OUTPUTS] } },
		.scratch = state->buffers[REGION_SCRATCH],
		.constants = state->networks[index].weights,
	};

	return run_inference(state->networks[index].network, &request, timeout_ms,
			     counted ? &counted->report : &(struct job_report){ 0 }, error);
}

/* Jobs run in order, so one that does nothing shows whether another holds the NPU. */
static int run_empty_job(int device, struct ethosu_mon_error *error)
{
	static const uint32_t stop = COMMAND_STOP;
	struct direct_inference request = { .outputs.count = 1 };
	struct stack_npu npu;
	int network, output, ret = direct_describe(device, &npu, error);

	if (ret)
		return ret;
	network = create_network(device, &npu,
				 (struct byte_span){ (const uint8_t *)&stop, sizeof(stop) }, 0,
				 error);
	if (network < 0)
		return network;
	output = create_buffer(device, 0, (struct byte_span){ 0 }, error);
	request.outputs.fds[0] = output;
	ret = output < 0 ?
		      output :
		      run_inference(network, &request, HANG_MS, &(struct job_report){ 0 }, error);
	close_object(output);
	close(network);
	return ret;
}

static int direct_check_for_hang(const char *path, struct ethosu_mon_error *error)
{
	int device = ethosu_stack_open(&ethosu_direct_stack, path, error), ret;

	if (device < 0)
		return device;
	ret = run_empty_job(device, error);
	close(device);
	if (ret != -ETIMEDOUT)
		return ret;
	return fail(error, ETIMEDOUT,
		    "a job has hung, unless one takes seconds. If it stays so, %s",
		    ethosu_direct_stack.how_to_recover);
}

/* In a kernel with no sysfs, only the name of its interrupt shows the driver. */
static bool direct_owns(const struct stat *node)
{
	return ethosu_node_is_vendors(node) && (ethosu_file_has("/proc/interrupts", "Direct NPU") ||
						ethosu_node_is_bound(COMPATIBLE));
}

static const struct job_ops direct_jobs = {
	.identify = direct_identify,
	.load = direct_load,
	.run = direct_run,
	.unload = direct_unload,
};

static const struct stack_counting direct_counting = { .describe = direct_describe };

const struct stack ethosu_direct_stack = {
	.id = STACK_DIRECT,
	.name = "Arm's direct driver",
	.owner = "direct",
	.compatibles = (const char *const[]){ COMPATIBLE, NULL },
	.nodes = VENDOR_NODES,
	.owns = direct_owns,
	.check_for_hang = direct_check_for_hang,
	.how_to_get_driver = "load Arm's direct-drive driver",
	.how_to_get_exact_boundaries = "leave 1 ms between jobs, so that each is seen alone",
	.how_to_recover = "end the program whose job it is, and the driver resets the NPU",
	.needs_separate_io = true,
	.jobs = &direct_jobs,
	.counting = &direct_counting,
};
