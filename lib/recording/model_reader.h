/* SPDX-License-Identifier: MIT */
/* Puts together the models of a recording, each from a run of records. */
#ifndef LIB_RECORDING_MODEL_READER_H
#define LIB_RECORDING_MODEL_READER_H

#include "fields.h"
#include "model/network.h"

/* It starts as zeroes. */
struct recorded_models {
	/* By number. One whose records were lost has no name and no stream. */
	struct network **items;
	size_t count;

	struct network *unfinished;
	uint64_t promised_streams; /* plus 1, or 0 in version 1 */
};

int recorded_models_read(struct recorded_models *models, int tag, struct field_reader *fields,
			 const char *product, struct ethosu_mon_error *error);
/* Call it when anything else follows a model's records. It is then among the @items. */
void recorded_models_finish(struct recorded_models *models);
void recorded_models_free(struct recorded_models *models);

#endif /* LIB_RECORDING_MODEL_READER_H */
