// SPDX-License-Identifier: MIT
#include "inferences.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "channel.h"
#include "interpose.h"

#define MAX_FD 65536
/* The kernel's table grows to the highest number in use. */
#define MAX_FIRST_HIDDEN 4096

/* By descriptor. The tests for NULL need no lock, so all other descriptors cost next to nothing. */
static _Atomic(struct network *) networks[MAX_FD];
static _Atomic(struct inference *) inferences[MAX_FD];
static _Atomic int num_inferences;
static int highest_inference;
static size_t num_hidden;
static pid_t owner;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void inferences_lock(void)
{
	pthread_mutex_lock(&lock);
}

void inferences_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

/* A run that is under way is the parent's to report. */
static void start_child(void)
{
	owner = getpid();
	for (int fd = 0; fd <= highest_inference; fd++) {
		struct inference *inference = inferences[fd];

		if (inference) {
			inference->running = false;
			inference->forked = true;
		}
	}
	inferences_unlock();
}

static __attribute__((constructor)) void prepare_for_fork(void)
{
	owner = getpid();
	channel_at_fork(inferences_lock, inferences_unlock, start_child);
}

struct network *network_at(int fd)
{
	return fd >= 0 && fd < MAX_FD ? networks[fd] : NULL;
}

struct inference *inference_at(int fd)
{
	return fd >= 0 && fd < MAX_FD ? inferences[fd] : NULL;
}

static void forget(int fd, bool gone)
{
	struct inference *inference = inferences[fd];

	free(networks[fd]);
	networks[fd] = NULL;
	inferences[fd] = NULL;
	if (!inference)
		return;
	num_inferences--;
	inference->ops->free(inference, gone);
}

void network_follow(int fd, uint64_t id, size_t size)
{
	struct network *network = fd < MAX_FD ? malloc(sizeof(*network)) : NULL;

	if (!network)
		return;
	/* The turn is at random, so that networks which run only once still meet every event. */
	*network = (struct network){ id, size, now_ns() * 0x9e3779b97f4a7c15ULL >> 48, false };
	forget(fd, true);
	networks[fd] = network;
}

void inference_follow(struct inference *inference)
{
	if (inference->fd >= MAX_FD) {
		inference->ops->free(inference, true);
		return;
	}
	forget(inference->fd, true);
	inferences[inference->fd] = inference;
	num_inferences++;
	highest_inference = MAX(highest_inference, inference->fd);
}

void network_submit(struct network *network, struct job_report *report)
{
	const struct shim_config *config = channel_config();

	if (!network->used)
		channel_put_event(APP_STREAM_USE, network->id);
	network->used = true;
	/* The module counts, but may not see which stream a job runs, or whose it is. */
	if (config && config->jobs.mode == JOBS_WATCH)
		channel_put_event(APP_JOB_SUBMIT, network->id);
	report->submitted_ns = now_ns();
}

void inference_seen_ending(struct inference *inference, uint64_t since_ns)
{
	inference->report.seen_ns = now_ns();
	inference->report.waited_ns = since_ns ?: inference->report.seen_ns;
}

/* One that was awaited has been reported as begun, and stays so. */
void inference_abandon(struct inference *inference)
{
	if (inference->running && !inference->awaited)
		channel_lose_job();
	inference->running = false;
	inference->awaited = false;
}

/* If the job hangs, this is the last chance to tell of it. */
static void report_wait(struct inference *inference)
{
	if (!inference || !inference->running || inference->awaited)
		return;
	inference->awaited = true;
	inference->report.state = JOB_AWAITED;
	inference->report.trace_length = 0;
	channel_put_job(inference->network, &inference->report, NULL);
}

uint64_t inferences_before_poll(const struct pollfd *fds, nfds_t count)
{
	uint64_t since_ns = 0;
	int saved = errno;

	for (nfds_t i = 0; num_inferences && i < count; i++) {
		if (!inference_at(fds[i].fd))
			continue;
		since_ns = since_ns ?: now_ns();
		inferences_lock();
		report_wait(inference_at(fds[i].fd));
		inferences_unlock();
	}
	errno = saved;
	return since_ns;
}

void inferences_after_poll(const struct pollfd *fds, nfds_t count, uint64_t since_ns)
{
	int saved = errno;

	for (nfds_t i = 0; i < count; i++) {
		struct inference *inference;

		if (!(fds[i].revents & POLLIN) || !inference_at(fds[i].fd))
			continue;
		inferences_lock();
		inference = inference_at(fds[i].fd);
		if (inference)
			inference->ops->polled(inference, since_ns);
		inferences_unlock();
	}
	errno = saved;
}

void inferences_closing(int fd)
{
	int saved = errno;

	/* A child of vfork() closes its own descriptors, but has its parent's memory. */
	if ((!network_at(fd) && !inference_at(fd)) || getpid() != owner)
		return;
	inferences_lock();
	forget(fd, false);
	inferences_unlock();
	errno = saved;
}

int hidden_copy(int fd)
{
	struct rlimit limit;
	int copy;

	if (getrlimit(RLIMIT_NOFILE, &limit) || num_hidden >= limit.rlim_cur / 4)
		return -1;
	copy = fcntl(fd, F_DUPFD_CLOEXEC, (int)MIN(limit.rlim_cur / 2, MAX_FIRST_HIDDEN));
	num_hidden += copy >= 0;
	return copy;
}

void hidden_close(int fd)
{
	if (fd < 0)
		return;
	raw_close(fd);
	num_hidden--;
}
