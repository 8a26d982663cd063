// SPDX-License-Identifier: MIT
#include "known_streams.h"

#include <errno.h>

#include "array.h"
#include "recording/app_event.h"

struct known_length {
	uint64_t id;
	uint32_t length;
};

size_t longest_stream(const struct network *network)
{
	size_t longest = 0;

	for (size_t i = 0; i < network->num_streams; i++)
		if (network->streams[i].size > network->streams[longest].size)
			longest = i;
	return longest;
}

size_t known_streams_from(const struct known_streams *known, uint64_t length)
{
	size_t low = 0, high = known->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (known->items[middle].length < length)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct equals find_equals(const struct known_streams *known, uint32_t length)
{
	if (!known->count)
		return (struct equals){ 0 };
	return (struct equals){ known->items + known_streams_from(known, length),
				known->items + known_streams_from(known, length + 1ULL) };
}

static size_t find_original(const struct known_streams *known, uint32_t length, uint64_t id)
{
	struct equals equals = find_equals(known, length);

	for (const struct known_stream *other = equals.first; other != equals.end; other++)
		if (other->id == id)
			return other->serial;
	return known->count;
}

/* The position of the first whose id is not below @id. */
static size_t find_id(const struct known_streams *known, uint64_t id)
{
	size_t first = 0, count = known->count;

	for (; count > 1; count -= count / 2)
		first += known->by_id[first + count / 2 - 1].id < id ? count / 2 : 0;
	return first + (count && known->by_id[first].id < id);
}

uint32_t known_streams_length(const struct known_streams *known, uint64_t id)
{
	size_t place = find_id(known, id);

	return place < known->count && known->by_id[place].id == id ? known->by_id[place].length :
								      0;
}

static bool add_id(struct known_streams *known, uint64_t id, uint32_t length)
{
	size_t place = find_id(known, id);

	if (!array_make_room(known->by_id, known->count))
		return false;
	memmove(&known->by_id[place + 1], &known->by_id[place],
		(known->count - place) * sizeof(*known->by_id));
	known->by_id[place] = (struct known_length){ id, length };
	return true;
}

int known_streams_add(struct known_streams *known, const struct network *network, size_t first,
		      size_t model)
{
	size_t longest = model == NO_MODEL ? 0 : longest_stream(network);

	for (size_t i = first; i < network->num_streams; i++) {
		const struct network_stream *stream = &network->streams[i];
		const void *commands = ethosu_mon_stream_get_commands(stream->decoded);
		size_t place = known_streams_from(known, stream->size + 1ULL);
		uint64_t id = stream_id(commands, stream->size);
		size_t original = find_original(known, stream->size, id);

		if (!array_make_room(known->items, known->count) ||
		    !add_id(known, id, stream->size))
			return -ENOMEM;
		memmove(&known->items[place + 1], &known->items[place],
			(known->count - place) * sizeof(*known->items));
		known->items[place] = (struct known_stream){
			.length = stream->size,
			.id = id,
			.network = network,
			.stream = i,
			.longest = longest,
			.model = model,
			.original = original,
			.serial = known->count++,
		};
	}
	return 0;
}

void known_streams_free(struct known_streams *known)
{
	free(known->items);
	free(known->by_id);
}
