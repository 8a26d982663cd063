// SPDX-License-Identifier: MIT
/* The ioctls of NXP's inference_runner: the firmware runs a whole model as a MODEL inference. */
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "../../qemu/ethosu-tflite.h"
#include "error.h"
#include "npu_owner.h"
#include "nxp_session.h"

struct slot {
	int inference;
	struct nxp_inference_create request;
};

struct runner {
	struct nxp_session session;
	int network;
	struct nxp_network_info info;
	/* The real program queues one inference for each input file. */
	size_t num_slots;
	struct slot *slots;
};

static int greet(struct runner *state, struct ethosu_mon_error *error)
{
	static const unsigned long commands[] = { NXP_PING, NXP_VERSION_REQ, NXP_CAPABILITIES_REQ };
	struct nxp_capabilities capabilities;
	int ret = 0;

	for (size_t i = 0; i < sizeof(commands) / sizeof(*commands) && !ret; i++)
		ret = nxp_request(&state->session, state->session.device, commands[i],
				  &capabilities, error);
	return ret;
}

/* The real program takes 16 MB, which would only cost the emulator time. */
static uint32_t arena_bytes(const struct npu_model *file)
{
	uint32_t size = 1;
	struct tflite model;

	tflite_open(&model, file->file, file->size);
	for (uint32_t i = 0; i < model.operators.length; i++) {
		struct tflite_operator op = tflite_operator(&model, i);

		if (tflite_is_npu(&model, &op))
			size = MAX(size, tflite_tensor(&model, op.inputs, TFLITE_SCRATCH).bytes);
	}
	return size;
}

static int add_buffers(struct runner *state, const uint32_t *sizes, uint32_t count,
		       struct nxp_fds *list, struct ethosu_mon_error *error)
{
	for (uint32_t i = 0; i < count; i++) {
		struct nxp_mapping buffer;
		int ret = nxp_add_buffer(&state->session, sizes[i], NULL, &buffer, error);

		if (ret)
			return ret;
		nxp_add_fd(list, buffer.fd);
	}
	return 0;
}

static int fill_slot(struct npu_workload *workload, struct nxp_inference_create *request,
		     uint32_t arena_size, struct ethosu_mon_error *error)
{
	struct runner *state = workload->state;
	const struct nxp_tensors *inputs = &state->info.inputs, *outputs = &state->info.outputs;
	int ret = nxp_begin_request(request, NXP_MODEL, &workload->application, error);

	if (!ret)
		ret = add_buffers(state, &arena_size, 1, &request->ifm, error);
	if (!ret)
		ret = add_buffers(state, inputs->bytes, inputs->count, &request->ifm, error);
	if (!ret)
		ret = add_buffers(state, outputs->bytes, outputs->count, &request->ofm, error);
	return ret;
}

static int runner_open(struct npu_workload *workload, const struct npu_model *file,
		       struct ethosu_mon_error *error)
{
	struct runner *state = workload->state;
	int ret = nxp_open(&state->session, !workload->application.never_recover, error);

	if (!ret)
		ret = greet(state, error);
	if (ret)
		return ret;
	state->network = nxp_add_network(&state->session, file->file, file->size, error);
	if (state->network < 0)
		return state->network;
	ret = nxp_request(&state->session, state->network, NXP_NETWORK_INFO, &state->info, error);
	if (ret)
		return ret;

	workload->num_streams = 1;
	state->num_slots = workload->application.whole_models;
	state->slots = calloc(state->num_slots, sizeof(*state->slots));
	if (!state->slots)
		return fail_memory(error);
	for (size_t i = 0; i < state->num_slots && !ret; i++)
		ret = fill_slot(workload, &state->slots[i].request, arena_bytes(file), error);
	return ret;
}

static void runner_close(struct npu_workload *workload)
{
	struct runner *state = workload->state;

	free(state->slots);
	nxp_close(&state->session);
}

static int submit(struct runner *state, struct slot *slot, struct ethosu_mon_error *error)
{
	for (uint32_t i = 0; i < slot->request.ofm.count; i++)
		nxp_resize(slot->request.ofm.fds[i], 0);
	slot->inference = nxp_create_inference(&state->session, state->network, &slot->request,
					       error);
	if (slot->inference < 0)
		return slot->inference;
	return nxp_invoke(&state->session, slot->inference, error);
}

/* After a timeout the real program cancels, which would break a rule here. */
static int finish(struct npu_workload *workload, int inference, struct ethosu_mon_error *error)
{
	struct runner *state = workload->state;
	struct nxp_result result;
	int ret;

	ioctl(inference, NXP_INFERENCE_STATUS, &result);
	ret = nxp_wait(&state->session, inference, error);
	if (!ret)
		ret = nxp_get_result(&state->session, inference, NXP_MODEL, &result, error);
	if (ret)
		return ret;
	npu_add_counts(workload, result.counts, NXP_COUNTERS, result.cycles, "PMUs",
		       "Cycle counter");
	return 0;
}

static int runner_run(struct npu_workload *workload, size_t stream, struct ethosu_mon_error *error)
{
	struct runner *state = workload->state;
	size_t submitted = 0;
	int ret = 0;

	(void)stream;
	while (submitted < state->num_slots && !ret)
		ret = submit(state, &state->slots[submitted++], error);
	for (size_t i = 0; i < submitted; i++) {
		if (!ret)
			ret = finish(workload, state->slots[i].inference, error);
		if (state->slots[i].inference >= 0)
			close(state->slots[i].inference);
	}
	return ret;
}

const struct npu_owner nxp_runner = {
	.state_size = sizeof(struct runner),
	.open = runner_open,
	.close = runner_close,
	.run_stream = runner_run,
};
