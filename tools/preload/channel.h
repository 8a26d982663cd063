/* SPDX-License-Identifier: MIT */
/* The shim's end of protocol.h. Any thread may call these. They may change errno. */
#ifndef PRELOAD_CHANNEL_H
#define PRELOAD_CHANNEL_H

#include <sys/uio.h>

#include "protocol.h"

/* NULL if nobody is measuring, or no longer. */
const struct shim_config *channel_config(void);
/* SHIM_VARIABLE=... as this process was given it. */
char *channel_variable(void);

/* Sends a stream or a network unless it has been sent, and returns its id; 0 if that failed. */
uint64_t channel_send_content(enum shim_notice_type type, const void *content, size_t size);
void channel_send_model(const char *path, uint64_t stamp);
void channel_send_puzzle(enum shim_puzzle puzzle);

/* Never 0. When it changes, after a loss or a fork(), earlier messages may not be known. */
uint32_t channel_epoch(void);
/* It fills in the time and the thread. */
void channel_put(struct shim_message message, const void *body);
void channel_put_event(enum app_event_type type, uint64_t id);
void channel_put_job(uint64_t network, const struct job_report *job,
		     const struct trace_slot *trace);
/* A job has run that cannot be reported. */
void channel_lose_job(void);

/* A part of the shim that calls the channel with its own lock held must be ready for fork(). */
void channel_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

#endif /* PRELOAD_CHANNEL_H */
