/* SPDX-License-Identifier: MIT */
/* Where a measurement's records go. */
#ifndef TOOLS_MEASURE_CONSUMER_H
#define TOOLS_MEASURE_CONSUMER_H

#include "recording/record.h"

struct consumer {
	/* Anything but 0 ends the measurement. The last sample and RECORD_STOP still follow. */
	int (*take)(const struct record *record, void *data);
	void *data;
};

static inline int consumer_take(const struct consumer *consumer, const struct record *record)
{
	return consumer->take(record, consumer->data);
}

#endif /* TOOLS_MEASURE_CONSUMER_H */
