// SPDX-License-Identifier: MIT
#include "stream_matcher.h"

#include <errno.h>

#include "array.h"

static size_t count_shorter(const struct stream_matcher *matcher, uint64_t size)
{
	size_t low = 0, high = matcher->num_streams;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (matcher->by_size[middle].size < size)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

int stream_matcher_learn(struct stream_matcher *matcher, const struct network *network)
{
	for (size_t index = matcher->num_streams; index < network->num_streams; index++) {
		struct matcher_stream stream = { .size = network->streams[index].size,
						 .index = index };
		size_t place = count_shorter(matcher, stream.size + 1ULL);

		if (!array_make_room(matcher->by_size, index))
			return -ENOMEM;
		memmove(&matcher->by_size[place + 1], &matcher->by_size[place],
			(index - place) * sizeof(stream));
		matcher->by_size[place] = stream;
		matcher->num_streams++;
	}
	return 0;
}

static bool has_unique_length(const struct stream_matcher *matcher)
{
	const struct matcher_stream *streams = matcher->by_size;

	for (size_t i = 0; i < matcher->num_streams; i++)
		if ((!i || streams[i - 1].size != streams[i].size) &&
		    (i + 1 == matcher->num_streams || streams[i + 1].size != streams[i].size))
			return true;
	return false;
}

/* A model runs its streams in order, so take the first that follows the process's last. */
static size_t choose_among_equals(struct stream_matcher *matcher, struct matcher_stream *equals,
				  size_t count, const struct recording *recording,
				  const struct matcher_process *process)
{
	uint64_t qbase = recording->inference.qbase;
	bool saw_start = recording->captured.num_streams ||
			 recording->source.flags & SOURCE_OWN_WORKLOAD;
	struct matcher_stream *chosen = equals;

	for (size_t i = 0; i < count && qbase; i++)
		if (equals[i].qbase == qbase && equals[i].pid == recording->pid)
			return equals[i].index;
	/* The recording may have begun in the middle of a model: wait for a stream that is certain. */
	if (!saw_start && !process->anchored && has_unique_length(matcher))
		return NO_STREAM;

	for (size_t i = count; i > 0 && equals[i - 1].index >= process->next; i--)
		chosen = &equals[i - 1];
	chosen->pid = recording->pid;
	chosen->qbase = qbase;
	matcher->used_order = true;
	return chosen->index;
}

/* The end was not seen, so all that is known is how far QREAD got. */
static size_t choose_by_reach(const struct stream_matcher *matcher, const struct network *network,
			      const struct recording *recording, size_t first)
{
	const struct network_stream *stream = &network->streams[matcher->by_size[first].index];
	size_t reached = network_op_at(stream, recording->inference.length) + 1;

	/* A log follows QREAD closely, so it must have come near the end. */
	if (recording->source.flags & SOURCE_QREAD_LOG)
		return reached + 1 + stream->num_ops / 10 >= stream->num_ops ? stream->size : 0;
	return first + 1 == matcher->num_streams ? stream->size : 0;
}

size_t stream_matcher_find(struct stream_matcher *matcher, const struct network *network,
			   const struct recording *recording)
{
	struct matcher_process *process = &matcher->processes[recording->pid % MATCHER_PROCESSES];
	uint64_t size = recording->inference.length;
	size_t first, count, index;

	first = count_shorter(matcher, size);
	if (first == matcher->num_streams)
		return NO_STREAM;
	if (matcher->by_size[first].size != size &&
	    recording->inference.flags & ETHOSU_MON_INFERENCE_UNSEPARATED)
		size = choose_by_reach(matcher, network, recording, first);
	if (matcher->by_size[first].size != size)
		return NO_STREAM;

	if (process->pid != recording->pid)
		*process = (struct matcher_process){ .pid = recording->pid };
	count = count_shorter(matcher, size + 1) - first;
	index = count == 1 ? matcher->by_size[first].index :
			     choose_among_equals(matcher, &matcher->by_size[first], count,
						 recording, process);
	process->anchored |= count == 1;
	if (index != NO_STREAM)
		process->next = index + 1;
	return index;
}

bool stream_matcher_has_length(const struct stream_matcher *matcher, uint32_t length)
{
	return count_shorter(matcher, length + 1ULL) > count_shorter(matcher, length);
}

void stream_matcher_free(struct stream_matcher *matcher)
{
	free(matcher->by_size);
}
