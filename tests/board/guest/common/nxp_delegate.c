// SPDX-License-Identifier: MIT
/* The ioctls and the log of NXP's TensorFlow Lite delegate: an OP inference for each stream. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "../../qemu/ethosu-tflite.h"
#include "error.h"
#include "npu_owner.h"
#include "nxp_session.h"

#define ARENA_ALIGNMENT 16

struct stream {
	int network;
	/* Under the new ABI it is kept from run to run. */
	int inference;
	struct nxp_inference_create request;
};

struct delegate {
	struct nxp_session session;
	struct nxp_mapping arena, flash, trace;
	size_t num_streams;
	struct stream *streams;
};

static void log_options(const struct npu_application *application, const struct nxp_pmu_config *pmu)
{
	static const char start[] = "INFO: Ethosu delegate:";

	fprintf(stderr, "%s device_name set to " NXP_NODE ".\n", start);
	fprintf(stderr, "%s cache_file_path set to .\n", start);
	fprintf(stderr, "%s timeout set to 60000000000.\n", start);
	fprintf(stderr, "%s enable_cycle_counter set to %d.\n", start, application->count_cycles);
	fprintf(stderr, "%s enable_profiling set to %d.\n", start, !!application->trace_records);
	fprintf(stderr, "%s profiling_buffer_size set to %u.\n", start,
		application->trace_records ? application->trace_records : NXP_TRACE_RECORDS);
	for (int n = 0; n < NXP_COUNTERS; n++)
		fprintf(stderr, "%s pmu_event%d set to %u.\n", start, n, pmu->events[n]);
}

static void log_trace(const struct delegate *state)
{
	const struct nxp_trace_record *records = state->trace.memory;
	size_t count = nxp_size(state->trace.fd) / sizeof(*records);

	if (count == state->trace.capacity / sizeof(*records)) {
		puts("Ethos_u profiling_buffer_size is too small, please set a larger number");
		return;
	}
	puts("Ethos_u qread profiling data.");
	for (size_t i = 0; i < count; i++)
		printf("index:%zu,qread:0x%x,status:0x%x,cycle count:%" PRIu64 "\n", i,
		       records[i].qread, records[i].status, records[i].cycles);
}

/* Tensor @index of those that follow the payload: the inputs, and then the outputs. */
static struct tflite_tensor operand(const struct tflite *model, const struct tflite_operator *op,
				    uint32_t index)
{
	if (index + 1 < op->inputs.length)
		return tflite_tensor(model, op->inputs, index + 1);
	return tflite_tensor(model, op->outputs, index + 1 - op->inputs.length);
}

static uint32_t num_operands(const struct tflite_operator *op)
{
	return op->inputs.length - 1 + op->outputs.length;
}

static uint32_t arena_bytes(const struct tflite *model, const struct tflite_operator *op)
{
	uint32_t sum = 0, end = 0;

	for (uint32_t i = 1; i < num_operands(op); i++) {
		struct tflite_tensor tensor = operand(model, op, i);

		sum += roundup(tensor.bytes, ARENA_ALIGNMENT);
		if (tensor.arena_offset != UINT32_MAX)
			end = MAX(end, tensor.arena_offset + tensor.bytes);
	}
	return MAX(sum, end);
}

static int add_shared_buffers(struct delegate *state, const struct tflite *model,
			      struct ethosu_mon_error *error)
{
	struct tflite_vector weights = { 0 };
	uint32_t size = ARENA_ALIGNMENT;
	int ret;

	for (uint32_t i = 0; i < model->operators.length; i++) {
		struct tflite_operator op = tflite_operator(model, i);

		if (!tflite_is_npu(model, &op))
			continue;
		size = MAX(size, arena_bytes(model, &op));
		if (!weights.length)
			weights = tflite_tensor(model, op.inputs, TFLITE_WEIGHTS).content;
	}
	ret = nxp_add_buffer(&state->session, size, NULL, &state->arena, error);
	if (ret || !weights.length)
		return ret;
	return nxp_add_buffer(&state->session, weights.length, model->data + weights.start,
			      &state->flash, error);
}

static int add_layout_buffer(struct delegate *state, const struct tflite *model,
			     const struct tflite_operator *op, struct nxp_inference_create *request,
			     struct ethosu_mon_error *error)
{
	struct nxp_mapping layout;
	uint32_t *words;
	int ret = nxp_add_buffer(&state->session, 8 + 12 * num_operands(op), NULL, &layout, error);

	if (ret)
		return ret;
	words = layout.memory;
	*words++ = op->inputs.length - TFLITE_FIXED_INPUTS;
	*words++ = op->outputs.length;
	for (uint32_t i = 0; i < num_operands(op); i++)
		*words++ = operand(model, op, i).bytes;
	nxp_add_fd(&request->ifm, layout.fd);
	return 0;
}

static void add_arena_ranges(const struct tflite *model, const struct tflite_operator *op,
			     struct nxp_layout *layout)
{
	for (uint32_t i = TFLITE_FIXED_INPUTS - 1; i < num_operands(op); i++) {
		struct tflite_tensor tensor = operand(model, op, i);

		nxp_add_range(i + 1 < op->inputs.length ? &layout->inputs : &layout->outputs,
			      tensor.arena_offset, tensor.bytes);
	}
}

static int add_stream(struct delegate *state, const struct tflite *model,
		      const struct tflite_operator *op, const struct nxp_inference_create *blank,
		      struct ethosu_mon_error *error)
{
	struct tflite_vector payload = tflite_tensor(model, op->inputs, TFLITE_PAYLOAD).content;
	struct stream *stream = &state->streams[state->num_streams++];
	int ret = 0;

	*stream = (struct stream){ .inference = -1, .request = *blank };
	/* The real delegate would send it, and leave the firmware stuck. */
	if (payload.length < 4 || memcmp(model->data + payload.start, "COP1", 4) != 0)
		return fail(error, ENOEXEC, "NXP's firmware runs only COP1 payloads");
	stream->network = nxp_add_network(&state->session, model->data + payload.start,
					  payload.length, error);
	if (stream->network < 0)
		return stream->network;

	nxp_add_fd(&stream->request.ifm, state->arena.fd);
	if (state->session.old_abi)
		ret = add_layout_buffer(state, model, op, &stream->request, error);
	else
		add_arena_ranges(model, op, &stream->request.layout);
	if (state->flash.memory)
		nxp_add_fd(&stream->request.ifm, state->flash.fd);
	if (state->trace.memory)
		nxp_add_fd(&stream->request.ofm, state->trace.fd);
	if (ret || state->session.old_abi)
		return ret;
	stream->inference = nxp_create_inference(&state->session, stream->network, &stream->request,
						 error);
	return MIN(stream->inference, 0);
}

static int start_up(struct delegate *state, const struct npu_application *application,
		    struct ethosu_mon_error *error)
{
	int ret = nxp_request(&state->session, state->session.device, NXP_VERSION_REQ, NULL, error);

	if (ret || !application->trace_records)
		return ret;
	ret = nxp_add_buffer(&state->session,
			     application->trace_records * sizeof(struct nxp_trace_record), NULL,
			     &state->trace, error);
	if (ret)
		return ret;
	return nxp_resize(state->trace.fd, 0);
}

static int delegate_open(struct npu_workload *workload, const struct npu_model *file,
			 struct ethosu_mon_error *error)
{
	const struct npu_application *application = &workload->application;
	struct delegate *state = workload->state;
	struct nxp_inference_create blank;
	struct tflite model;
	int ret = nxp_open(&state->session, !application->never_recover, error);

	if (ret)
		return ret;
	if (!tflite_open(&model, file->file, file->size))
		return fail(error, ENOEXEC, "NXP's delegate runs only .tflite files");
	state->streams = calloc(model.operators.length, sizeof(*state->streams));
	if (!state->streams)
		return fail_memory(error);
	ret = nxp_begin_request(&blank, NXP_OP, application, error);
	if (ret)
		return ret;
	if (application->log)
		log_options(application, &blank.pmu);
	ret = start_up(state, application, error);
	if (!ret)
		ret = add_shared_buffers(state, &model, error);

	for (uint32_t i = 0; i < model.operators.length && !ret; i++) {
		struct tflite_operator op = tflite_operator(&model, i);

		if (tflite_is_npu(&model, &op))
			ret = add_stream(state, &model, &op, &blank, error);
	}
	workload->num_streams = state->num_streams;
	return ret;
}

static void delegate_close(struct npu_workload *workload)
{
	struct delegate *state = workload->state;

	for (size_t i = 0; i < state->num_streams; i++)
		if (state->streams[i].inference >= 0)
			close(state->streams[i].inference);
	free(state->streams);
	nxp_close(&state->session);
}

/* The real delegate asks for the status only to print counts, so it misses failures. */
static int finish(struct npu_workload *workload, int inference, struct ethosu_mon_error *error)
{
	struct delegate *state = workload->state;
	struct nxp_result result;
	int ret = nxp_wait(&state->session, inference, error);

	if (ret || !(state->session.recover || npu_workload_counts(workload)))
		return ret;
	ret = nxp_get_result(&state->session, inference, NXP_OP, &result, error);
	if (ret)
		return ret;
	npu_add_counts(workload, result.counts, NXP_COUNTERS, result.cycles, "Ethos_u PMUs",
		       "Ethos-u cycle counter");
	if (workload->application.log && state->trace.memory)
		log_trace(state);
	return 0;
}

/* The new delegate never empties its trace, so the runs pile up there. */
static int delegate_run_stream(struct npu_workload *workload, size_t index,
			       struct ethosu_mon_error *error)
{
	struct delegate *state = workload->state;
	struct stream *stream = &state->streams[index];
	int inference, ret;

	if (!state->session.old_abi) {
		ret = nxp_invoke(&state->session, stream->inference, error);
		return ret ? ret : finish(workload, stream->inference, error);
	}
	if (state->trace.memory)
		nxp_resize(state->trace.fd, 0);
	inference = nxp_create_inference(&state->session, stream->network, &stream->request, error);
	if (inference < 0)
		return inference;
	ret = finish(workload, inference, error);
	close(inference);
	return ret;
}

const struct npu_owner nxp_delegate = {
	.state_size = sizeof(struct delegate),
	.open = delegate_open,
	.close = delegate_close,
	.run_stream = delegate_run_stream,
};
