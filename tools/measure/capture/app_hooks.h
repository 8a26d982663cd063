/* SPDX-License-Identifier: MIT */
/* Where that which is seen inside COMMAND goes. */
#ifndef TOOLS_MEASURE_CAPTURE_APP_HOOKS_H
#define TOOLS_MEASURE_CAPTURE_APP_HOOKS_H

#include "cli/message.h"
#include "model/network.h"
#include "recording/app_event.h"

/* All are optional. The networks stay valid until the measurement is closed. */
struct app_hooks {
	void (*on_app_event)(const struct app_event *event, void *data);
	/* @captured has gained its last stream. */
	void (*on_stream)(const struct network *captured, void *data);
	/* The next model by number. Without this hook, no model is loaded. */
	void (*on_model)(const struct network *model, void *data);
	/* Why the results are incomplete. It has been printed as a warning. */
	void (*on_note)(const char *id, const char *text, void *data);
	void *data;
};

void app_put_event(const struct app_hooks *hooks, const struct app_event *event);
void app_warn(const struct app_hooks *hooks, const char *id, const char *format, ...)
	PRINTF_LIKE(3);

#endif /* TOOLS_MEASURE_CAPTURE_APP_HOOKS_H */
