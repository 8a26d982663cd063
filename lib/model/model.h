/* SPDX-License-Identifier: MIT */
/* What the model reader, the stream decoder and jobs share. */
#ifndef LIB_MODEL_MODEL_H
#define LIB_MODEL_MODEL_H

#include <endian.h>
#include <string.h>

#include <ethosu-mon/model.h>

#define REGION_WEIGHTS 0
#define REGION_FAST_SCRATCH 2

struct byte_span {
	const uint8_t *data;
	size_t size;
};

struct ethosu_mon_stream {
	uint8_t *commands;
	size_t size;
	struct ethosu_mon_operation *operations;
	size_t num_operations;
	uint64_t region_size[ETHOSU_MON_NUM_REGIONS];
	unsigned int written_regions; /* a bit for each */
	struct byte_span weights; /* the content of region 0, inside the model's file */
};

static inline uint32_t load_le32(const uint8_t *bytes)
{
	uint32_t word;

	memcpy(&word, bytes, sizeof(word));
	return le32toh(word);
}

/* From a word laid out as the CONFIG register. The product is NULL if unknown. */
const char *ethosu_config_product(uint32_t config);
unsigned int ethosu_config_macs(uint32_t config);

/* Finds the commands, and the CONFIG that they need, in an operator's payload. */
int ethosu_payload_parse(struct byte_span payload, uint32_t *config, struct byte_span *commands,
			 struct ethosu_mon_error *error);

#endif /* LIB_MODEL_MODEL_H */
