/* SPDX-License-Identifier: MIT */
/* The command streams that COMMAND has given to the NPU's driver. */
#ifndef TOOLS_MEASURE_CAPTURE_APP_STREAMS_H
#define TOOLS_MEASURE_CAPTURE_APP_STREAMS_H

#include "app_records.h"
#include "model/span.h"

/* Something that the application submits as one job. */
struct submission {
	uint64_t content_id; /* as the shim names it */
	uint64_t stream_id; /* @content_id, unless it is one stream */
	uint32_t length; /* of that stream, or 0 */
};

/* It starts as zeroes. */
struct app_streams {
	struct network captured;
	uint64_t *ids; /* of those streams */
	struct submission *submissions; /* by rising @content_id */
	size_t num_submissions;
	bool warned;
};

/* @content is bare commands, or else a driver's network: a payload or a whole model. */
void app_streams_add(struct app_streams *streams, const struct consumer *consumer,
		     const char *product, uint64_t content_id, struct byte_span content, bool bare);
/* One that is not known has no length. */
struct submission app_streams_find(const struct app_streams *streams, uint64_t content_id);
void app_streams_free(struct app_streams *streams);

#endif /* TOOLS_MEASURE_CAPTURE_APP_STREAMS_H */
