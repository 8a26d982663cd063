// SPDX-License-Identifier: MIT
/* The two wrappers, COP1 and COP2, that Vela puts around a command stream. */
#include <errno.h>
#include <stdbool.h>

#include "error.h"
#include "model.h"
#include "model/stream/stream_commands.h"

enum {
	COP1_CONFIG = 1,
	COP1_STREAM = 2,
	COP1_NOP = 5
};

#define COP2_MAJOR 1
#define COP2_ENTRY_STREAM 1
#define COP2_METADATA_CONFIG 12

struct cursor {
	struct byte_span rest;
	bool overrun;
};

const char *ethosu_config_product(uint32_t config)
{
	static const char *const products[16] = { "u55", "u65", "u85" };

	return products[config >> 28];
}

unsigned int ethosu_config_macs(uint32_t config)
{
	return 1U << (config & 0xf);
}

static struct byte_span take(struct cursor *cursor, size_t size)
{
	struct byte_span taken = { cursor->rest.data, size };

	if (size > cursor->rest.size) {
		cursor->overrun = true;
		taken.size = 0;
	}
	cursor->rest.data += taken.size;
	cursor->rest.size -= taken.size;
	return taken;
}

static uint32_t take_word(struct cursor *cursor)
{
	struct byte_span word = take(cursor, 4);

	return word.size ? load_le32(word.data) : 0;
}

static bool parse_cop1(struct cursor *cursor, uint32_t *config, struct byte_span *commands)
{
	bool configured = false;

	for (;;) {
		uint32_t action = take_word(cursor);

		switch (action & 0xff) {
		case COP1_CONFIG:
			*config = take_word(cursor);
			take_word(cursor);
			configured = true;
			break;
		case COP1_STREAM:
			*commands = take(cursor, ((action & 0xff00) << 8 | action >> 16) * 4UL);
			return configured && !cursor->overrun;
		case COP1_NOP:
			break;
		default:
			return false;
		}
	}
}

static bool parse_cop2(struct cursor *cursor, uint32_t *config, struct byte_span *commands)
{
	take(cursor, sizeof(uint64_t));
	while (!cursor->overrun) {
		uint32_t type = take_word(cursor);
		struct cursor entry = { .rest = take(cursor, take_word(cursor)) };
		struct byte_span metadata;

		if (type != COP2_ENTRY_STREAM)
			continue;
		metadata = take(&entry, take_word(&entry));
		if (metadata.size < COP2_METADATA_CONFIG + 4 ||
		    memcmp(metadata.data, "VEUM", 4) != 0)
			return false;
		*config = load_le32(metadata.data + COP2_METADATA_CONFIG);
		*commands = entry.rest;
		return true;
	}
	return false;
}

/* Up to version 3.1, Vela marks U65 as product 0. Only U65's streams begin with this command. */
static void correct_old_product(uint32_t *config, struct byte_span commands)
{
	if (!(*config >> 28) && commands.size >= 4 &&
	    (uint16_t)load_le32(commands.data) == SET_PARALLEL_MODE)
		*config |= 1U << 28;
}

int ethosu_payload_parse(struct byte_span payload, uint32_t *config, struct byte_span *commands,
			 struct ethosu_mon_error *error)
{
	struct cursor cursor = { .rest = payload };
	struct byte_span magic = take(&cursor, 4);
	bool parsed;

	if (magic.size && !memcmp(magic.data, "COP1", 4)) {
		parsed = parse_cop1(&cursor, config, commands);
	} else if (magic.size && !memcmp(magic.data, "COP2", 4)) {
		uint32_t major = take_word(&cursor) & 0xffff;

		if (major > COP2_MAJOR)
			return fail(error, ENOTSUP,
				    "the model has COP2 version %u, and only version %d is known",
				    major, COP2_MAJOR);
		parsed = parse_cop2(&cursor, config, commands);
	} else {
		return fail(error, EBADMSG,
			    "the model is corrupt: an NPU operator is neither COP1 nor COP2");
	}

	if (!parsed)
		return fail(error, EBADMSG,
			    "the model is corrupt: an NPU operator has no whole command stream");
	correct_old_product(config, *commands);
	if (!ethosu_config_product(*config))
		return fail(error, ENOTSUP, "the model is for an unknown NPU (product %u)",
			    *config >> 28);
	return 0;
}
