// SPDX-License-Identifier: MIT
#include "app_streams.h"

#include "cli/alloc.h"
#include "error.h"
#include "model/formats/model.h"

#define MAX_SUBMISSIONS (2 * NETWORK_MAX_STREAMS)

static size_t count_before(const struct app_streams *streams, uint64_t content_id)
{
	size_t low = 0, high = streams->num_submissions;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (streams->submissions[middle].content_id < content_id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool is_at(const struct app_streams *streams, size_t place, uint64_t content_id)
{
	return place < streams->num_submissions &&
	       streams->submissions[place].content_id == content_id;
}

struct submission app_streams_find(const struct app_streams *streams, uint64_t content_id)
{
	size_t place = count_before(streams, content_id);

	return is_at(streams, place, content_id) ? streams->submissions[place] :
						   (struct submission){ content_id, content_id, 0 };
}

/* A stream that the reader would refuse must not spoil the whole recording. */
static int check_room(const struct network *captured, const char *product,
		      struct byte_span commands, struct ethosu_mon_error *error)
{
	struct ethosu_mon_stream *stream;
	int ret = ethosu_mon_stream_decode(commands.data, commands.size, product, &stream, error);
	size_t num_ops;

	if (ret)
		return ret;
	num_ops = ethosu_mon_stream_get_num_operations(stream) + 1;
	ethosu_mon_stream_free(stream);
	if (captured->num_streams == NETWORK_MAX_STREAMS ||
	    captured->num_ops + num_ops > NETWORK_MAX_OPERATIONS ||
	    captured->num_bytes + commands.size > NETWORK_MAX_BYTES)
		return fail(error, EFBIG, "COMMAND has created more than a recording can hold");
	return 0;
}

static int add_stream(struct app_streams *streams, const struct consumer *consumer,
		      const char *product, struct byte_span commands, struct submission *submission,
		      struct ethosu_mon_error *error)
{
	size_t count = streams->captured.num_streams;
	int ret;

	submission->stream_id = stream_id(commands.data, commands.size);
	submission->length = commands.size;
	for (size_t i = 0; i < count; i++)
		if (streams->ids[i] == submission->stream_id)
			return 0;

	ret = check_room(&streams->captured, product, commands, error);
	if (!ret)
		ret = network_add_stream(&streams->captured, product, commands.data, commands.size,
					 error);
	if (ret)
		return ret;
	must_make_room(streams->ids, count);
	streams->ids[count] = submission->stream_id;
	app_put_network(consumer, RECORD_STREAM, &streams->captured);
	return 0;
}

static int add_whole_model(struct app_streams *streams, const struct consumer *consumer,
			   const char *product, struct byte_span file,
			   struct submission *submission, struct ethosu_mon_error *error)
{
	const struct ethosu_mon_stream *stream;
	struct ethosu_mon_model *model;
	int ret = ethosu_mon_model_open_memory(file.data, file.size, &model, error);

	if (ret)
		return ret;
	for (size_t i = 0; !ret && (stream = ethosu_mon_model_get_stream(model, i)); i++)
		ret = add_stream(streams, consumer, product,
				 (struct byte_span){ stream->commands, stream->size }, submission,
				 error);
	if (ethosu_mon_model_get_num_streams(model) > 1)
		*submission = (struct submission){ submission->content_id, submission->content_id,
						   0 };
	ethosu_mon_model_close(model);
	return ret;
}

static int add_content(struct app_streams *streams, const struct consumer *consumer,
		       const char *product, struct byte_span content, bool bare,
		       struct submission *submission, struct ethosu_mon_error *error)
{
	uint32_t config;
	int ret;

	if (bare)
		return add_stream(streams, consumer, product, content, submission, error);
	if (content.size < 4 || memcmp(content.data, "COP", 3) != 0)
		return add_whole_model(streams, consumer, product, content, submission, error);
	ret = ethosu_payload_parse(content, &config, &content, error);
	if (ret)
		return ret;
	return add_stream(streams, consumer, product, content, submission, error);
}

void app_streams_add(struct app_streams *streams, const struct consumer *consumer,
		     const char *product, uint64_t content_id, struct byte_span content, bool bare)
{
	struct submission submission = { content_id, content_id, 0 };
	size_t place = count_before(streams, content_id);
	struct ethosu_mon_error error;

	if (is_at(streams, place, content_id) || streams->num_submissions == MAX_SUBMISSIONS)
		return;
	if (add_content(streams, consumer, product, content, bare, &submission, &error) &&
	    !streams->warned) {
		app_warn(consumer, "capture", "a command stream is left out: %s", error.message);
		streams->warned = true;
	}

	must_make_room(streams->submissions, streams->num_submissions);
	memmove(&streams->submissions[place + 1], &streams->submissions[place],
		(streams->num_submissions++ - place) * sizeof(submission));
	streams->submissions[place] = submission;
}

void app_streams_free(struct app_streams *streams)
{
	network_free(&streams->captured);
	free(streams->submissions);
	free(streams->ids);
}
