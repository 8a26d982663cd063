/* SPDX-License-Identifier: MIT */
/* Our end of preload/protocol.h. It trusts no size that COMMAND gives it. */
#ifndef TOOLS_MEASURE_CAPTURE_RECEIVER_H
#define TOOLS_MEASURE_CAPTURE_RECEIVER_H

#include <ethosu-mon/error.h>

#include "model/span.h"
#include "preload/protocol.h"

/* What they are given is valid until they return. */
struct receiver_hooks {
	/* @content is the memfd's or the path, which ends with a NUL; otherwise it is empty. */
	void (*notice)(const struct ucred *sender, const struct shim_notice *notice,
		       struct byte_span content, void *data);
	/* Its thread is given in our PID namespace, or as 0. */
	void (*message)(pid_t pid, const char *comm, const struct shim_message *message,
			const void *body, void *data);
	void (*lost)(uint32_t jobs, uint32_t events, void *data);
};

struct receiver;

/* Fills in the address and the key of @config. Returns 0 or a negative errno. */
int receiver_open(struct shim_config *config, const struct receiver_hooks *hooks, void *data,
		  struct receiver **result, struct ethosu_mon_error *error);
/* It polls readable when a notice waits. Rings give no sign of a few new messages. */
int receiver_fd(const struct receiver *receiver);
/* Delivers all that was sent before the call. The messages of all rings come in order of time. */
void receiver_drain(struct receiver *receiver);
/* The shims then leave their applications alone. It accepts NULL. */
void receiver_close(struct receiver *receiver);

#endif /* TOOLS_MEASURE_CAPTURE_RECEIVER_H */
