/* SPDX-License-Identifier: MIT */
/* Follows the descriptors of a driver that has one for each network and each inference. */
#ifndef PRELOAD_INFERENCES_H
#define PRELOAD_INFERENCES_H

#include <poll.h>

#include "devices.h"

struct network {
	uint64_t id;
	size_t size;
	unsigned int next_turn;
	bool used;
};

/* A stack's own struct starts with it. */
struct inference {
	const struct inference_ops *ops;
	int fd;
	uint64_t network;
	bool counted; /* else its requests are left as they are */
	struct job_counting own; /* what the application asked for */
	bool running; /* a run is counted, and its end has not been reported */
	bool awaited; /* and the application has begun to wait for that */
	bool forked; /* another process has it too */
	struct job_report report;
};

struct inference_ops {
	/* The application's poll(), which began at @since_ns, has found it done. */
	void (*polled)(struct inference *inference, uint64_t since_ns);
	/* Its descriptor is still open, unless it is @gone. */
	void (*free)(struct inference *inference, bool gone);
};

/* These take the lock themselves, and leave errno alone. */

/* Returns the time, or 0 if the poll() concerns no inference. */
uint64_t inferences_before_poll(const struct pollfd *fds, nfds_t count);
void inferences_after_poll(const struct pollfd *fds, nfds_t count, uint64_t since_ns);
/* Before any close(). */
void inferences_closing(int fd);

/* Neither needs the lock to tell that there is none. */
struct network *network_at(int fd);
struct inference *inference_at(int fd);

void inferences_lock(void);
void inferences_unlock(void);

/* The rest need the lock. */

/* @id is that of its content. */
void network_follow(int fd, uint64_t id, size_t size);
/* Takes over @inference, which has its descriptor. */
void inference_follow(struct inference *inference);
/* Just before a job of @network is handed to the driver. Sets the time in @report. */
void network_submit(struct network *network, struct job_report *report);
/* Sets the times in the report. @since_ns is 0 if no poll() showed the end. */
void inference_seen_ending(struct inference *inference, uint64_t since_ns);
/* Its run goes on, but will never be looked at. */
void inference_abandon(struct inference *inference);

/*
 * Returns a copy of @fd, far above the application's own numbers. It returns -1
 * rather than use more than a quarter of the descriptors that the process may have.
 */
int hidden_copy(int fd);
void hidden_close(int fd);

#endif /* PRELOAD_INFERENCES_H */
