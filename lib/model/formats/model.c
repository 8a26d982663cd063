// SPDX-License-Identifier: MIT
/* Collects the command streams of a TensorFlow Lite or ExecuTorch file. */
#include "model.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "error.h"
#include "file.h"
#include "file_kind.h"
#include "pte.h"
#include "run_order.h"

#define MAX_FILE_SIZE (1 << 30)
#define MAX_STREAMS 4096
/* Operators may share a payload, so the file's size does not bound this. */
#define MAX_COMMAND_BYTES (16 << 20)

#define NUM_STATED_REGIONS (REGION_FAST_SCRATCH + 1)

/* The inputs of an ethos-u operator: the payload, then one for each of the first regions. */
enum {
	INPUT_PAYLOAD = 0,
	INPUT_FIRST_REGION = 1
};

struct npu_operator {
	struct byte_span payload, weights;
	uint64_t region_size[NUM_STATED_REGIONS];
	uint64_t place_in_file;
};

static int fail_corrupt(struct ethosu_mon_error *error)
{
	return fail(error, EBADMSG, "the model is truncated or corrupt");
}

static int add_stream(struct ethosu_mon_model *model, const struct npu_operator *op,
		      struct ethosu_mon_error *error)
{
	struct ethosu_mon_stream **streams, *stream;
	struct byte_span commands;
	uint32_t config;
	int ret = ethosu_payload_parse(op->payload, &config, &commands, error);

	if (ret)
		return ret;
	if (model->num_streams && config != model->config)
		return fail(error, EBADMSG, "the model's operators are for different NPUs");
	model->config = config;
	model->cop2 = span_starts_with(op->payload, "COP2");

	model->payload_bytes += op->payload.size;
	if (model->num_streams == MAX_STREAMS || model->payload_bytes > MAX_COMMAND_BYTES)
		return fail(error, EFBIG,
			    "the model is over the limit of %d NPU operators or %d MiB of commands",
			    MAX_STREAMS, MAX_COMMAND_BYTES >> 20);

	streams = reallocarray(model->streams, model->num_streams + 1, sizeof(void *));
	if (!streams)
		return fail_errno(error, "cannot read the model");
	model->streams = streams;

	ret = ethosu_mon_stream_decode(commands.data, commands.size, ethosu_config_product(config),
				       &stream, error);
	if (ret)
		return ret;
	streams[model->num_streams++] = stream;
	stream->weights = op->weights;
	stream->place_in_file = op->place_in_file;
	for (unsigned int region = 0; region < NUM_STATED_REGIONS; region++)
		if (stream->region_size[region] &&
		    stream->region_size[region] < op->region_size[region])
			stream->region_size[region] = op->region_size[region];
	return 0;
}

static int count_cpu_operator(struct ethosu_mon_model *model, struct ethosu_mon_error *error)
{
	if (++model->num_cpu_operators > MODEL_MAX_OPERATORS)
		return fail(error, EFBIG, "the model is over the limit of %d operators",
			    MODEL_MAX_OPERATORS);
	return 0;
}

static int add_tflite_operator(struct ethosu_mon_model *model, struct tflite *file,
			       uint32_t subgraph, uint32_t index, struct ethosu_mon_error *error)
{
	struct npu_operator npu = { .place_in_file = (uint64_t)subgraph << 32 | index };
	uint64_t op = fb_table_at(&file->fb, file->operators, index);

	if (!ethosu_tflite_is_npu_operator(file, op))
		return count_cpu_operator(model, error);

	npu.payload = ethosu_tflite_data(file, ethosu_tflite_tensor(file, op, OPERATOR_INPUTS,
								    INPUT_PAYLOAD));
	/* Vela states the size of each of these regions as a one-dimensional tensor of bytes. */
	for (unsigned int region = 0; region < NUM_STATED_REGIONS; region++) {
		uint64_t tensor = ethosu_tflite_tensor(file, op, OPERATOR_INPUTS,
						       INPUT_FIRST_REGION + region);
		struct fb_vector shape = fb_vector(&file->fb, tensor, TENSOR_SHAPE);

		if (!tensor)
			return fail_corrupt(error);
		if (shape.length == 1)
			npu.region_size[region] = fb_number_at(&file->fb, shape, 0);
		if (region == REGION_WEIGHTS)
			npu.weights = ethosu_tflite_data(file, tensor);
	}
	return file->fb.corrupt ? fail_corrupt(error) : add_stream(model, &npu, error);
}

static int read_tflite(struct ethosu_mon_model *model, struct ethosu_mon_error *error)
{
	struct tflite file;
	int ret = 0;

	ethosu_tflite_open(&file, model->file);
	for (uint32_t subgraph = 0; subgraph < file.subgraphs.length && !ret && !file.fb.corrupt;
	     subgraph++) {
		struct run_place *order = NULL;

		ethosu_tflite_enter(&file, subgraph);
		ret = ethosu_tflite_run_order(&file, ethosu_tflite_is_npu_operator_at, &order,
					      error);
		for (uint32_t i = 0; i < file.operators.length && !ret && !file.fb.corrupt; i++)
			ret = add_tflite_operator(model, &file, subgraph, order[i].index, error);
		free(order);
	}
	return !ret && file.fb.corrupt ? fail_corrupt(error) : ret;
}

static int add_pte_call(const struct pte_call *call, void *model, struct ethosu_mon_error *error)
{
	const struct npu_operator npu = {
		.payload = call->payload,
		.weights = call->weights,
		.region_size = { call->weights.size, call->scratch_size },
	};

	return call->npu ? add_stream(model, &npu, error) : count_cpu_operator(model, error);
}

static int check_header(struct byte_span start, uint64_t file_size, struct ethosu_mon_error *error)
{
	const char *kind;

	if (!file_size)
		return fail(error, EBADMSG, "the model is empty");
	if (fb_has_identifier(start, TFLITE_IDENTIFIER) || ethosu_is_pte(start))
		return file_size > MAX_FILE_SIZE ?
			       fail(error, EFBIG, "the model is over the limit of 1 GiB") :
			       0;
	kind = ethosu_file_kind(start.data, start.size);
	return fail(error, EBADMSG, "not a TensorFlow Lite model or an ExecuTorch model%s%s",
		    kind ? "; it is " : "", kind ?: "");
}

static int parse(struct byte_span file, struct ethosu_mon_model **result,
		 struct ethosu_mon_error *error)
{
	struct ethosu_mon_model *model;
	struct pte_program program;
	int ret = check_header(file, file.size, error);

	if (ret)
		return ret;
	model = calloc(1, sizeof(*model));
	if (!model)
		return fail_errno(error, "cannot read the model");
	model->file = file;

	ret = ethosu_is_pte(file) ? ethosu_pte_walk(file, &program, add_pte_call, model, error) :
				    read_tflite(model, error);
	if (ret)
		ethosu_mon_model_close(model);
	else
		*result = model;
	return ret;
}

/* A copy, not a mapping: Vela may write the file again while it is in use. */
static int read_file(int fd, uint8_t **data, size_t *size, struct ethosu_mon_error *error)
{
	uint8_t start[FILE_KIND_BYTES];
	struct stat status;
	ssize_t got;
	int ret;

	if (fstat(fd, &status))
		return fail_errno(error, "cannot read the model");
	if (!S_ISREG(status.st_mode))
		return fail(error, EINVAL, "the model is not a regular file");
	got = ethosu_read_fully(fd, start, sizeof(start));
	if (got < 0 || lseek(fd, 0, SEEK_SET))
		return fail_errno(error, "cannot read the model");
	ret = check_header((struct byte_span){ start, got }, status.st_size, error);
	if (ret)
		return ret;

	*data = malloc(status.st_size);
	got = *data ? ethosu_read_fully(fd, *data, status.st_size) : -1;
	if (got < 0)
		return fail_errno(error, "cannot read the model");
	*size = got;
	return 0;
}

int ethosu_model_open_any(const char *path, struct ethosu_mon_model **model,
			  struct ethosu_mon_error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct ethosu_mon_error cause;
	uint8_t *data = NULL;
	size_t size = 0;
	int ret;

	if (fd < 0)
		return fail_errno(error, "%s", path);
	ret = read_file(fd, &data, &size, &cause);
	close(fd);
	if (!ret)
		ret = parse((struct byte_span){ data, size }, model, &cause);
	if (ret) {
		free(data);
		ethosu_error_format(error, "%s: %s", path, cause.message);
		return ret;
	}
	(*model)->owned_file = data;
	return 0;
}

/* Hands over a model that has a stream, and closes any other. */
static int require_stream(struct ethosu_mon_model *model, const char *path,
			  struct ethosu_mon_model **result, struct ethosu_mon_error *error)
{
	bool pte = ethosu_is_pte(model->file);

	if (model->num_streams) {
		*result = model;
		return 0;
	}
	ethosu_mon_model_close(model);
	return fail(error, ENOEXEC, "%s%s%s", path ?: "", path ? ": " : "",
		    pte ? "the model has no Ethos-U delegate" :
			  "the model has no ethos-u operator: compile it with Vela and use the "
			  "_vela.tflite file, or see what Vela left on the CPU");
}

int ethosu_mon_model_open_memory(const void *data, size_t size, struct ethosu_mon_model **model,
				 struct ethosu_mon_error *error)
{
	struct ethosu_mon_model *parsed;
	int ret = parse((struct byte_span){ data, size }, &parsed, error);

	return ret ? ret : require_stream(parsed, NULL, model, error);
}

int ethosu_mon_model_open(const char *path, struct ethosu_mon_model **model,
			  struct ethosu_mon_error *error)
{
	struct ethosu_mon_model *parsed;
	int ret = ethosu_model_open_any(path, &parsed, error);

	return ret ? ret : require_stream(parsed, path, model, error);
}

void ethosu_mon_model_close(struct ethosu_mon_model *model)
{
	if (!model)
		return;
	for (size_t i = 0; i < model->num_streams; i++)
		ethosu_mon_stream_free(model->streams[i]);
	free(model->streams);
	free(model->owned_file);
	free(model);
}

const char *ethosu_mon_model_get_product(const struct ethosu_mon_model *model)
{
	return ethosu_config_product(model->config);
}

unsigned int ethosu_mon_model_get_macs_per_cycle(const struct ethosu_mon_model *model)
{
	return ethosu_config_macs(model->config);
}

size_t ethosu_mon_model_get_num_cpu_operators(const struct ethosu_mon_model *model)
{
	return model->num_cpu_operators;
}

size_t ethosu_mon_model_get_num_streams(const struct ethosu_mon_model *model)
{
	return model->num_streams;
}

const struct ethosu_mon_stream *ethosu_mon_model_get_stream(const struct ethosu_mon_model *model,
							    size_t index)
{
	return index < model->num_streams ? model->streams[index] : NULL;
}
