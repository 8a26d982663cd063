// SPDX-License-Identifier: MIT
/* Inferences through Arm's direct driver, with the calls that Arm's own library makes. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "../../modules/direct_ioctl.h"
#include "error.h"
#include "model/formats/model.h"
#include "npu_owner.h"

#define DRIVER_MAJOR 6
#define TIMEOUT_S 60
#define WATCH_INTERVAL_NS 250000000
#define BUFFERS_CREATE (sizeof(long) == 8 ? ARM_BUFFERS_CREATE_64 : ARM_BUFFERS_CREATE_32)

enum {
	CONSTANT,
	INTERMEDIATE,
	IFM = 3,
	OFM,
	NUM_REGIONS
};

/* A descriptor is 0 until it exists. */
struct direct {
	int device;
	int buffers[NUM_REGIONS];
	int *networks;
	size_t num_counters;
	struct arm_pmu_config pmu;
};

static int open_device(struct direct *state, unsigned int npu, struct ethosu_mon_error *error)
{
	uint32_t version[3];
	char path[32];

	snprintf(path, sizeof(path), "/dev/ethosu%u", npu);
	state->device = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (state->device < 0 && errno == ENOENT)
		return fail(error, ENODEV, "the stand-in owner is not bound");
	if (state->device < 0 || ioctl(state->device, ARM_DRIVER_VERSION, version))
		return fail_errno(error, "cannot open %s", path);
	return version[0] == DRIVER_MAJOR ? 0 :
					    fail(error, ENODEV, "the driver has another version");
}

static uint64_t region_size(const struct ethosu_mon_model *model, unsigned int region)
{
	uint64_t size = 0;

	for (size_t i = 0; i < model->num_streams; i++)
		size = MAX(size, model->streams[i]->region_size[region]);
	return size;
}

static int create_buffers(struct direct *state, const struct ethosu_mon_model *model,
			  struct ethosu_mon_error *error)
{
	struct byte_span weights = model->streams[0]->weights;

	for (unsigned int region = 0; region < NUM_REGIONS; region++) {
		struct arm_buffers batch = { 1, { MAX(region_size(model, region), 1) }, { 0 } };

		if (region == REGION_FAST_SCRATCH)
			continue;
		if (ioctl(state->device, BUFFERS_CREATE, &batch))
			return fail_errno(error, "cannot create a buffer");
		state->buffers[region] = batch.fds[0];
	}
	if (weights.size && write(state->buffers[CONSTANT], weights.data, weights.size) < 0)
		return fail_errno(error, "cannot write the weights");
	return 0;
}

/* Arm's delegate needs a model with this kind of payload. Here any model will do. */
static int create_network(const struct npu_workload *workload,
			  const struct ethosu_mon_stream *stream, struct ethosu_mon_error *error)
{
	const struct direct *state = workload->state;
	size_t size = sizeof(struct arm_payload) + stream->size;
	struct arm_payload *payload = malloc(size);
	struct arm_capabilities has;
	int network = -1;

	if (payload && !ioctl(state->device, ARM_CAPABILITIES, &has)) {
		*payload = (struct arm_payload){
			.magic = ARM_COP2,
			.version = 1,
			.length = size - offsetof(struct arm_payload, entry_type),
			.entry_type = ARM_ENTRY_STREAM,
			.entry_length = size - offsetof(struct arm_payload, metadata_length),
			.metadata_length = sizeof(*payload) -
					   offsetof(struct arm_payload, metadata_magic),
			.metadata_magic = ARM_VEUM,
			.metadata_version = 1,
			.data_length = sizeof(*payload) - offsetof(struct arm_payload, config),
			.config = npu_truth(workload->npu, "config"),
			.id = has.id_fields[6] << 28,
			.features = ARM_SEPARATE_IO,
			.cache_size = { stream->region_size[REGION_FAST_SCRATCH] },
		};
		memcpy(payload + 1, stream->commands, stream->size);
		network = ioctl(state->device, ARM_NETWORK_CREATE,
				&(struct arm_network){ ARM_NETWORK_USER_BUFFER, (uintptr_t)payload,
						       size });
	}
	if (network < 0)
		network = fail_errno(error, "cannot create a network");
	free(payload);
	return network;
}

static int direct_open(struct npu_workload *workload, const struct npu_model *model,
		       struct ethosu_mon_error *error)
{
	const struct npu_application *application = &workload->application;
	struct direct *state = workload->state;
	int ret;

	state->num_counters = npu_truth(workload->npu, "counters");
	state->pmu.count_cycles = application->count_cycles;
	for (size_t i = 0; i < application->num_events; i++)
		state->pmu.events[i] = npu_event_ordinal(workload->npu, application->events[i]);
	state->networks = calloc(workload->num_streams, sizeof(*state->networks));
	if (!state->networks)
		return fail_memory(error);
	ret = open_device(state, workload->npu, error);
	if (!ret)
		ret = create_buffers(state, model->parsed, error);
	for (size_t i = 0; i < workload->num_streams && !ret; i++) {
		state->networks[i] = create_network(workload, model->parsed->streams[i], error);
		ret = MIN(state->networks[i], 0);
	}
	return ret;
}

static void close_all(const int *fds, size_t count)
{
	for (size_t i = 0; fds && i < count; i++)
		if (fds[i] > 0)
			close(fds[i]);
}

static void direct_close(struct npu_workload *workload)
{
	struct direct *state = workload->state;

	close_all(state->networks, workload->num_streams);
	close_all(state->buffers, NUM_REGIONS);
	close_all(&state->device, 1);
	free(state->networks);
}

/* The driver has no timeout. A program that recovers gives up on a job that does no more work. */
static int wait_for(const struct npu_workload *workload, int inference, struct arm_result *result,
		    struct ethosu_mon_error *error)
{
	bool recover = !workload->application.never_recover;
	struct timespec timeout = { recover ? 0 : TIMEOUT_S, recover ? WATCH_INTERVAL_NS : 0 };
	struct pollfd done = { .fd = inference, .events = POLLIN | POLLERR };
	uint64_t work = UINT64_MAX;

	for (;;) {
		long ready = TEMP_FAILURE_RETRY(ppoll(&done, 1, &timeout, NULL));
		uint64_t before = work;

		if (ready < 0 || ioctl(inference, ARM_INFERENCE_STATUS, result))
			return fail_errno(error, "cannot wait for the inference");
		if (ready)
			return result->status == ARM_OK ? 0 :
							  fail(error, EIO, "the inference failed");
		if (!recover)
			return fail(error, ETIMEDOUT, "the inference did not end in %d s",
				    TIMEOUT_S);
		work = npu_truth(workload->npu, "mac_active") +
		       npu_truth(workload->npu, "ao_active");
		if (work == before && result->status == ARM_RUNNING)
			return fail(error, EIO, "the inference hung");
	}
}

static int direct_run_stream(struct npu_workload *workload, size_t stream,
			     struct ethosu_mon_error *error)
{
	const struct direct *state = workload->state;
	struct arm_inference request = { .ifm = { 1, { state->buffers[IFM] } },
					 .ofm = { 1, { state->buffers[OFM] } },
					 .intermediate = state->buffers[INTERMEDIATE],
					 .constant = state->buffers[CONSTANT],
					 .pmu = state->pmu };
	int inference = ioctl(state->networks[stream], ARM_INFERENCE_CREATE, &request), ret;
	struct arm_result result = { 0 };
	uint32_t counts[ARM_EVENTS];

	if (inference < 0)
		return fail_errno(error, errno == ENODEV ? "the stand-in owner is not bound" :
							   "cannot create an inference");
	ret = wait_for(workload, inference, &result, error);
	close(inference);
	if (ret)
		return ret;
	for (size_t i = 0; i < ARM_EVENTS; i++)
		counts[i] = result.counts[i];
	npu_add_counts(workload, counts, state->num_counters, result.cycles, "PMUs",
		       "Cycle counter");
	return 0;
}

const struct npu_owner npu_direct = {
	.state_size = sizeof(struct direct),
	.open = direct_open,
	.close = direct_close,
	.run_stream = direct_run_stream,
};
