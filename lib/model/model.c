// SPDX-License-Identifier: MIT
/* Finds the NPU operators of a TensorFlow Lite file. */
#include "model.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "error.h"
#include "flatbuffer.h"

#define MAX_FILE_SIZE (1 << 30)
#define MAX_OPERATORS 1000000
#define MAX_STREAMS 4096
/* Operators may share a payload, so the file's size does not bound this. */
#define MAX_COMMAND_BYTES (16 << 20)

#define FILE_HEADER_SIZE 8

/* Field numbers in the TensorFlow Lite schema. */
enum {
	MODEL_CODES = 1,
	MODEL_SUBGRAPHS = 2,
	MODEL_BUFFERS = 4
};
enum {
	CODE_CUSTOM_NAME = 1
};
enum {
	SUBGRAPH_TENSORS = 0,
	SUBGRAPH_OPERATORS = 3
};
enum {
	OPERATOR_CODE = 0,
	OPERATOR_INPUTS = 1
};
enum {
	TENSOR_SHAPE = 0,
	TENSOR_BUFFER = 2
};
enum {
	BUFFER_DATA = 0
};

/* An NPU operator's inputs: the payload, then one for each of the first regions. */
enum {
	INPUT_PAYLOAD = 0,
	INPUT_FIRST_REGION = 1
};

struct ethosu_mon_model {
	void *file; /* NULL if the caller owns it */
	uint32_t config;
	size_t num_cpu_operators;
	size_t num_streams;
	struct ethosu_mon_stream **streams;
};

struct reader {
	struct flatbuffer fb;
	struct fb_vector codes;
	struct fb_vector buffers;
	struct fb_vector tensors;
	size_t command_bytes;
	struct ethosu_mon_model *model;
	struct ethosu_mon_error *error;
};

static int fail_corrupt(struct ethosu_mon_error *error)
{
	return fail(error, EBADMSG, "the model is truncated or corrupt");
}

static uint64_t input_tensor(struct reader *reader, uint64_t op, uint32_t input)
{
	struct flatbuffer *fb = &reader->fb;

	return fb_table_at(fb, reader->tensors,
			   fb_number_at(fb, fb_vector(fb, op, OPERATOR_INPUTS), input));
}

static struct byte_span input_data(struct reader *reader, uint64_t op, uint32_t input)
{
	struct flatbuffer *fb = &reader->fb;
	uint32_t buffer = fb_u32(fb, input_tensor(reader, op, input), TENSOR_BUFFER);

	return fb_bytes(fb, fb_table_at(fb, reader->buffers, buffer), BUFFER_DATA);
}

/* Vela states the size of each of these regions as a one-dimensional tensor of bytes. */
static void widen_regions(struct reader *reader, uint64_t op, struct ethosu_mon_stream *stream)
{
	for (unsigned int region = 0; region <= REGION_FAST_SCRATCH; region++) {
		uint64_t tensor = input_tensor(reader, op, INPUT_FIRST_REGION + region);
		struct fb_vector shape = fb_vector(&reader->fb, tensor, TENSOR_SHAPE);
		uint32_t size = shape.length == 1 ? fb_number_at(&reader->fb, shape, 0) : 0;

		if (stream->region_size[region] && stream->region_size[region] < size)
			stream->region_size[region] = size;
	}
}

static int add_stream(struct reader *reader, uint64_t op)
{
	struct byte_span payload = input_data(reader, op, INPUT_PAYLOAD);
	struct ethosu_mon_model *model = reader->model;
	struct ethosu_mon_stream **streams, *stream;
	struct byte_span commands;
	uint32_t config;
	int ret;

	if (reader->fb.corrupt)
		return fail_corrupt(reader->error);
	ret = ethosu_payload_parse(payload, &config, &commands, reader->error);
	if (ret)
		return ret;
	if (model->num_streams && config != model->config)
		return fail(reader->error, EBADMSG, "the model's operators are for different NPUs");
	model->config = config;

	reader->command_bytes += payload.size;
	if (model->num_streams == MAX_STREAMS || reader->command_bytes > MAX_COMMAND_BYTES)
		return fail(reader->error, EFBIG,
			    "the model is over the limit of %d NPU operators or %d MiB of commands",
			    MAX_STREAMS, MAX_COMMAND_BYTES >> 20);

	streams = reallocarray(model->streams, model->num_streams + 1, sizeof(void *));
	if (!streams)
		return fail_errno(reader->error, "cannot read the model");
	model->streams = streams;

	ret = ethosu_mon_stream_decode(commands.data, commands.size, ethosu_config_product(config),
				       &stream, reader->error);
	if (ret)
		return ret;
	streams[model->num_streams++] = stream;
	stream->weights = input_data(reader, op, INPUT_FIRST_REGION + REGION_WEIGHTS);
	widen_regions(reader, op, stream);
	return 0;
}

static bool is_npu_operator(struct reader *reader, uint64_t op)
{
	static const char npu_name[] = "ethos-u";
	struct flatbuffer *fb = &reader->fb;
	uint64_t code = fb_table_at(fb, reader->codes, fb_u32(fb, op, OPERATOR_CODE));
	struct byte_span name = fb_bytes(fb, code, CODE_CUSTOM_NAME);

	return name.size == strlen(npu_name) && !memcmp(name.data, npu_name, name.size);
}

static int read_subgraph(struct reader *reader, uint64_t subgraph)
{
	struct fb_vector operators = fb_vector(&reader->fb, subgraph, SUBGRAPH_OPERATORS);
	int ret = 0;

	reader->tensors = fb_vector(&reader->fb, subgraph, SUBGRAPH_TENSORS);
	for (uint32_t i = 0; i < operators.length && !ret && !reader->fb.corrupt; i++) {
		uint64_t op = fb_table_at(&reader->fb, operators, i);

		if (is_npu_operator(reader, op))
			ret = add_stream(reader, op);
		else if (++reader->model->num_cpu_operators > MAX_OPERATORS)
			ret = fail(reader->error, EFBIG,
				   "the model is over the limit of %d operators", MAX_OPERATORS);
	}
	return ret;
}

static int read_model(struct reader *reader)
{
	struct flatbuffer *fb = &reader->fb;
	uint64_t root = fb_follow(fb, 0);
	struct fb_vector subgraphs = fb_vector(fb, root, MODEL_SUBGRAPHS);

	reader->codes = fb_vector(fb, root, MODEL_CODES);
	reader->buffers = fb_vector(fb, root, MODEL_BUFFERS);

	/* Buffers are most of a file, so this finds a cut even in those that the NPU ignores. */
	for (uint32_t i = 0; i < reader->buffers.length && !fb->corrupt; i++)
		fb_bytes(fb, fb_table_at(fb, reader->buffers, i), BUFFER_DATA);

	for (uint32_t i = 0; i < subgraphs.length && !fb->corrupt; i++) {
		int ret = read_subgraph(reader, fb_table_at(fb, subgraphs, i));

		if (ret)
			return ret;
	}
	if (fb->corrupt || !subgraphs.length)
		return fail_corrupt(reader->error);
	if (!reader->model->num_streams)
		return fail(reader->error, ENOEXEC,
			    "the model has no ethos-u operator: compile it with Vela, and use the "
			    "_vela.tflite file");
	return 0;
}

static int check_header(const uint8_t *header, uint64_t file_size, struct ethosu_mon_error *error)
{
	if (file_size > MAX_FILE_SIZE)
		return fail(error, EFBIG, "the model is over the limit of 1 GiB");
	if (!file_size)
		return fail(error, EBADMSG, "the model is empty");
	if (file_size < FILE_HEADER_SIZE || memcmp(header + 4, "TFL3", 4) != 0)
		return fail(error, EBADMSG, "not a TensorFlow Lite model");
	return 0;
}

int ethosu_mon_model_open_memory(const void *data, size_t size, struct ethosu_mon_model **model,
				 struct ethosu_mon_error *error)
{
	struct reader reader = { .fb.file = { data, size }, .error = error };
	int ret = check_header(data, size, error);

	if (ret)
		return ret;
	reader.model = calloc(1, sizeof(*reader.model));
	if (!reader.model)
		return fail_errno(error, "cannot read the model");

	ret = read_model(&reader);
	if (ret)
		ethosu_mon_model_close(reader.model);
	else
		*model = reader.model;
	return ret;
}

/* A copy, not a mapping: Vela may write the file again while it is in use. */
static int read_file(int fd, void **data, size_t *size, struct ethosu_mon_error *error)
{
	uint8_t header[FILE_HEADER_SIZE] = { 0 };
	struct stat status;
	ssize_t got;
	int ret;

	if (fstat(fd, &status))
		return fail_errno(error, "cannot read the model");
	if (!S_ISREG(status.st_mode))
		return fail(error, EINVAL, "the model is not a regular file");
	if (pread(fd, header, sizeof(header), 0) < 0)
		return fail_errno(error, "cannot read the model");
	ret = check_header(header, status.st_size, error);
	if (ret)
		return ret;

	*data = malloc(status.st_size);
	got = *data ? read(fd, *data, status.st_size) : -1;
	if (got < 0)
		return fail_errno(error, "cannot read the model");
	*size = got;
	return 0;
}

int ethosu_mon_model_open(const char *path, struct ethosu_mon_model **model,
			  struct ethosu_mon_error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct ethosu_mon_error cause;
	void *data = NULL;
	size_t size = 0;
	int ret;

	if (fd < 0)
		return fail_errno(error, "%s", path);
	ret = read_file(fd, &data, &size, &cause);
	close(fd);
	if (!ret)
		ret = ethosu_mon_model_open_memory(data, size, model, &cause);
	if (ret) {
		free(data);
		ethosu_error_format(error, "%s: %s", path, cause.message);
		return ret;
	}
	(*model)->file = data;
	return 0;
}

void ethosu_mon_model_close(struct ethosu_mon_model *model)
{
	if (!model)
		return;
	for (size_t i = 0; i < model->num_streams; i++)
		ethosu_mon_stream_free(model->streams[i]);
	free(model->streams);
	free(model->file);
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
