/* SPDX-License-Identifier: MIT */
/* What the model readers, the stream decoder and jobs share. */
#ifndef LIB_MODEL_FORMATS_MODEL_H
#define LIB_MODEL_FORMATS_MODEL_H

#include <ethosu-mon/model.h>

#include "model/operation.h"
#include "model/span.h"

#define REGION_WEIGHTS 0
#define REGION_SCRATCH 1
#define REGION_FAST_SCRATCH 2

#define MODEL_MAX_OPERATORS 1000000

struct ethosu_mon_stream {
	uint8_t *commands;
	size_t size;
	bool u85;
	struct operation *operations;
	size_t num_operations;
	uint64_t region_size[ETHOSU_MON_NUM_REGIONS];
	unsigned int written_regions; /* a bit for each */
	struct byte_span weights; /* the content of region 0, inside the model's file */
	uint64_t place_in_file; /* it grows with that of its operator */
};

struct ethosu_mon_model {
	struct byte_span file;
	void *owned_file; /* NULL if the caller owns it */
	uint32_t config;
	bool cop2;
	size_t num_cpu_operators;
	size_t num_streams;
	struct ethosu_mon_stream **streams;
	size_t payload_bytes;
};

/* As ethosu_mon_model_open(), but a model with no NPU operator is no error. */
int ethosu_model_open_any(const char *path, struct ethosu_mon_model **model,
			  struct ethosu_mon_error *error);

/* From a word laid out as the CONFIG register. The product is NULL if unknown. */
const char *ethosu_config_product(uint32_t config);
unsigned int ethosu_config_macs(uint32_t config);

/* Finds the commands, and the CONFIG that they need, in an operator's payload. */
int ethosu_payload_parse(struct byte_span payload, uint32_t *config, struct byte_span *commands,
			 struct ethosu_mon_error *error);

#endif /* LIB_MODEL_FORMATS_MODEL_H */
