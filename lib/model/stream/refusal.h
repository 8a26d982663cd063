/* SPDX-License-Identifier: MIT */
/* Finds the likely reason why accel/ethosu refused a command stream. */
#ifndef LIB_MODEL_STREAM_REFUSAL_H
#define LIB_MODEL_STREAM_REFUSAL_H

#include <ethosu-mon/model.h>

struct stream_refusal {
	const struct ethosu_mon_operation *operation; /* NULL if no operation is the cause */
	/* A whole clause that names the operation, its shape and its offset, and then the cause. */
	char text[192];
};

/* Always fills @refusal: if no known rule is broken, the text says so. */
void ethosu_stream_explain_refusal(const struct ethosu_mon_stream *stream,
				   struct stream_refusal *refusal);

#endif /* LIB_MODEL_STREAM_REFUSAL_H */
