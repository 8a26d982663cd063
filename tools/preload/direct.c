// SPDX-License-Identifier: MIT
/* Arm's direct driver: reports its networks and jobs, and has it count without the application seeing. */
#include <errno.h>
#include <stdlib.h>

#include "channel.h"
#include "inferences.h"
#include "interpose.h"
#include "stack/direct/direct_abi.h"

/* Reports the run if it is over, or if it is @closing: the driver then ends it. */
static void end_run(struct inference *inference, uint64_t since_ns, bool closing)
{
	struct direct_status status;

	if (!inference->running)
		return;
	inference_seen_ending(inference, since_ns);
	if (TEMP_FAILURE_RETRY(raw_ioctl(inference->fd, DIRECT_INFERENCE_STATUS, &status)) ||
	    (!closing && !direct_has_ended(&status)))
		return;
	inference->running = false;
	direct_fill_report(&inference->report, &status);
	channel_put_job(inference->network, &inference->report, NULL);
}

static void polled(struct inference *inference, uint64_t since_ns)
{
	end_run(inference, since_ns, false);
}

static void free_inference(struct inference *inference, bool gone)
{
	if (!gone)
		end_run(inference, 0, true);
	inference_abandon(inference);
	free(inference);
}

static int create_inference(int network_fd, const struct direct_inference *request,
			    ioctl_function real)
{
	static const struct inference_ops ops = { polled, free_inference };
	const struct shim_config *config = channel_config();
	struct network *network = network_at(network_fd);
	struct direct_inference edited = *request;
	struct inference *inference = NULL;
	struct job_report report = { 0 };
	int fd;

	if (config && network && config->jobs.mode != JOBS_WATCH) {
		inference = malloc(sizeof(*inference));
		if (!inference)
			channel_lose_job();
	}
	if (inference) {
		report.num_turns = job_fill_turn(&edited.counting, &config->jobs,
						 network->next_turn++);
		edited.counting.count_cycles = true;
		report.counting = edited.counting;
	}
	if (config && network)
		network_submit(network, &report);

	fd = real(network_fd, DIRECT_INFERENCE_CREATE, &edited);
	if (fd < 0 || !inference) {
		int code = errno;

		free(inference);
		errno = code;
		return fd;
	}
	*inference = (struct inference){ .ops = &ops,
					 .fd = fd,
					 .network = network->id,
					 .own = request->counting,
					 .running = true,
					 .report = report };
	inference_follow(inference);
	return fd;
}

static int get_status(int fd, struct direct_status *status, ioctl_function real)
{
	struct inference *inference = inference_at(fd);
	int ret = real(fd, DIRECT_INFERENCE_STATUS, status);

	if (ret || !inference)
		return ret;
	for (size_t i = 0; i < JOB_COUNTERS; i++) {
		if (!inference->own.events[i]) {
			status->counting.events[i] = 0;
			status->counts[i] = 0;
		}
	}
	if (!inference->own.count_cycles) {
		status->counting.count_cycles = 0;
		status->cycles = 0;
	}
	if (direct_has_ended(status))
		end_run(inference, 0, false);
	return 0;
}

static int create_network(int device, struct direct_network *request, ioctl_function real)
{
	int fd = real(device, DIRECT_NETWORK_CREATE, request);

	if (fd >= 0 && request->type == DIRECT_NETWORK_IN_MEMORY && channel_config())
		network_follow(fd,
			       channel_send_content(SHIM_NOTICE_NETWORK,
						    user_pointer(request->payload), request->size),
			       request->size);
	return fd;
}

static bool direct_handles(uint32_t request)
{
	return request == DIRECT_NETWORK_CREATE || request == DIRECT_INFERENCE_CREATE ||
	       request == DIRECT_INFERENCE_STATUS;
}

static int direct_ioctl(int fd, uint32_t request, void *argument, ioctl_function real)
{
	int ret;

	inferences_lock();
	if (request == DIRECT_NETWORK_CREATE)
		ret = create_network(fd, argument, real);
	else if (request == DIRECT_INFERENCE_CREATE)
		ret = create_inference(fd, argument, real);
	else
		ret = get_status(fd, argument, real);
	inferences_unlock();
	return ret;
}

const struct shim_stack direct_stack = { direct_handles, direct_ioctl };
