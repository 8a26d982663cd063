/* SPDX-License-Identifier: MIT */
/* Hands on what is seen inside the application. The consumer remembers if it wants to stop. */
#ifndef TOOLS_MEASURE_CAPTURE_APP_RECORDS_H
#define TOOLS_MEASURE_CAPTURE_APP_RECORDS_H

#include "cli/message.h"
#include "measure/consumer.h"

void app_put_event(const struct consumer *consumer, const struct app_event *event);
/* A RECORD_MODEL or a RECORD_STREAM. */
void app_put_network(const struct consumer *consumer, enum record_kind kind,
		     const struct network *network);
/* Says why the results are incomplete, as a warning and as a note. */
void app_warn(const struct consumer *consumer, const char *id, const char *format, ...)
	PRINTF_LIKE(3);

#endif /* TOOLS_MEASURE_CAPTURE_APP_RECORDS_H */
