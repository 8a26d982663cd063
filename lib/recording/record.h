/* SPDX-License-Identifier: MIT */
/*
 * The one stream of records. A live measurement and a recording give the same records,
 * and the frame analysis and the writer of recordings both take them.
 */
#ifndef LIB_RECORDING_RECORD_H
#define LIB_RECORDING_RECORD_H

#include "app_event.h"
#include "format.h"
#include "model/network.h"

enum record_kind {
	/* These have a @monitor and a @status. A sample's status may lag in a recording. */
	RECORD_SAMPLE = ETHOSU_MON_RECORD_SAMPLE,
	RECORD_BEGIN = ETHOSU_MON_RECORD_BEGIN,
	RECORD_END = ETHOSU_MON_RECORD_END,
	RECORD_GAP = ETHOSU_MON_RECORD_GAP,
	RECORD_LOST = ETHOSU_MON_RECORD_LOST,
	RECORD_CHANGE = ETHOSU_MON_RECORD_CHANGE,

	RECORD_MODEL, /* @network. Models count from 0, and those that the user named come first */
	RECORD_STREAM, /* @network, the same each time, has gained a stream that COMMAND created */
	RECORD_APP, /* @app */
	RECORD_NOTE, /* @note_id and @note_text */
	RECORD_STOP, /* the last: @ending, and the final @status */

	/* Only a recording has these. */
	RECORD_DAMAGE, /* records are missing here */
	RECORD_RESUME, /* it holds only the last stretch of its measurement, which starts here */
};

/* A @network stays valid to the end of the stream, and all else until the next record. */
struct record {
	enum record_kind kind;
	const struct ethosu_mon_record *monitor;
	const struct ethosu_mon_status *status;
	const struct network *network;
	const struct app_event *app;
	const struct recording_ending *ending;
	const char *note_id, *note_text;
	/* Of a recording's RECORD_LOST: the time of the last sample that it left out, or 0. */
	uint64_t dropped_sample_ns;
};

static inline struct record monitor_record(const struct ethosu_mon_record *monitor,
					   const struct ethosu_mon_status *status)
{
	return (struct record){ .kind = (enum record_kind)monitor->type,
				.monitor = monitor,
				.status = status };
}

#endif /* LIB_RECORDING_RECORD_H */
