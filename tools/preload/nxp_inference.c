// SPDX-License-Identifier: MIT
#include "nxp_inference.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "channel.h"
#include "interpose.h"
#include "nxp_buffers.h"

struct inference {
	int fd;
	uint64_t network;
	bool announce; /* its next run is the network's first */
	bool counted; /* else its requests are left as they are */
	bool cached; /* the new ABI: only the application's poll() makes a trace readable */
	bool whole_model;
	bool forked; /* another process has its trace buffer too */
	struct nxp_counting own; /* what the application asked for */

	struct trace_buffer *trace; /* ours, or NULL */
	int own_trace; /* the application's, or -1 */
	uint32_t own_trace_start;

	bool running;
	bool polled; /* poll() on @fd showed the end of the last run */
	uint64_t submitted_ns;

	/*
	 * The new ABI fixes the events when an inference is created. So each turn has
	 * an inference of its own, and @fd is made to refer to one after the other.
	 */
	unsigned int num_turns, num_copies, current;
	int copies[];
};

static void begin_run(struct inference *inference)
{
	struct nxp_extent extent = { 0 };

	if (inference->announce)
		channel_put_event(APP_STREAM_USE, inference->network);
	inference->announce = false;
	if (inference->trace)
		raw_ioctl(inference->trace->fd, NXP_BUFFER_SET, &extent);
	if (inference->own_trace >= 0 && !raw_ioctl(inference->own_trace, NXP_BUFFER_GET, &extent))
		inference->own_trace_start = extent.offset + extent.size;
	inference->submitted_ns = now_ns();
}

static void report_own_trace(const struct inference *inference, struct shim_job *job)
{
	uint32_t start = inference->own_trace_start, end = 0;
	struct nxp_extent extent;
	uint8_t *memory = MAP_FAILED;
	size_t size = 0;

	if (!raw_ioctl(inference->own_trace, NXP_BUFFER_GET, &extent))
		end = extent.offset + extent.size;
	if (end > start && start % sizeof(uint64_t) == 0 &&
	    (end - start) / sizeof(struct nxp_slot) <= UINT16_MAX) {
		size = end + sizeof(struct nxp_slot);
		memory = mmap(NULL, size, PROT_READ, MAP_SHARED, inference->own_trace, 0);
	}
	if (memory == MAP_FAILED) {
		channel_put_job(inference->network, inference->submitted_ns, job, NULL);
		return;
	}
	job->trace_length = (end - start) / sizeof(struct nxp_slot);
	channel_put_job(inference->network, inference->submitted_ns, job,
			(const struct nxp_slot *)(memory + start) + 1);
	munmap(memory, size);
}

/*
 * Reports the run if it is over. The shim must never poll the inference itself:
 * that discards the CPU's cache for the outputs, to which the application may have written.
 */
static void end_run(struct inference *inference, uint64_t polled_since_ns)
{
	struct shim_job job = { .num_turns = inference->num_turns,
				.whole_model = inference->whole_model };
	const struct trace_buffer *trace = inference->trace;
	struct nxp_extent returned;

	if (!inference->running)
		return;
	job.seen_ns = now_ns();
	job.waited_ns = polled_since_ns ?: job.seen_ns;
	if (TEMP_FAILURE_RETRY(raw_ioctl(inference->fd, NXP_INFERENCE_STATUS, &job.status)) ||
	    job.status.status == NXP_STATUS_RUNNING || job.status.status == NXP_STATUS_ABORTING)
		return;
	inference->running = false;
	inference->polled = polled_since_ns;

	if (inference->own_trace >= 0 && inference->polled) {
		report_own_trace(inference, &job);
		return;
	}
	if (trace && (inference->polled || !inference->cached) &&
	    !raw_ioctl(trace->fd, NXP_BUFFER_GET, &returned))
		job.trace_length = nxp_trace_length(returned.size, trace->capacity);
	channel_put_job(inference->network, inference->submitted_ns, &job,
			trace ? trace->slots + 1 : NULL);
}

static void abandon_run(struct inference *inference)
{
	if (inference->running)
		channel_lose_job();
	inference->running = false;
}

/* Adds the cycles and the trace, where the application cannot notice. */
static void edit_request(struct inference *inference, struct nxp_inference *edited,
			 struct nxp_settings *settings, size_t network_size)
{
	bool tracing = channel_config() && channel_config()->nxp_mode == SHIM_NXP_TRACE;

	/* The delegate prints its own trace's cycles, whether or not it asked for them. */
	if (!inference->whole_model && edited->outputs.count) {
		if (tracing && edited->outputs.count == 1)
			inference->own_trace = hidden_copy((int)edited->outputs.fds[0]);
		return;
	}
	settings->counting.count_cycles = inference->own.count_cycles ?: 1;
	if (tracing && !inference->whole_model)
		inference->trace = trace_take(network_size);
	if (inference->trace)
		edited->outputs = (struct nxp_buffers){ 1, { inference->trace->fd } };
}

/* With too few descriptors there are fewer turns, and some events are not counted. */
static void create_copies(struct inference *inference, int network_fd, struct nxp_inference *edited,
			  const struct nxp_wanted *wanted, unsigned int first_turn)
{
	struct nxp_counting *counting = &edited->new.counting;

	while (inference->num_copies < inference->num_turns) {
		int created = inference->fd, copy;

		memcpy(counting->events, inference->own.events, sizeof(counting->events));
		nxp_fill_turn(counting, wanted, first_turn + inference->num_copies);
		if (inference->num_copies)
			created = raw_ioctl(network_fd, NXP_NEW_INFERENCE_CREATE, edited);
		if (created <= 0)
			return;
		copy = hidden_copy(created);
		if (created != inference->fd)
			raw_close(created);
		if (copy < 0)
			return;
		inference->copies[inference->num_copies++] = copy;
	}
}

int inference_create(struct network *network, int network_fd, uint32_t request, void *argument,
		     ioctl_function real, struct inference **result)
{
	const struct shim_config *config = channel_config();
	struct nxp_inference edited = { 0 };
	struct nxp_settings *settings = nxp_settings_of(&edited, request);
	unsigned int turn = network->next_turn++, num_turns = 1;
	struct nxp_counting own;
	struct inference *inference;
	int fd;

	if (!config)
		return real(network_fd, request, argument);
	memcpy(&edited, argument, nxp_inference_size(request));
	own = settings->counting;
	if (config->nxp_mode >= SHIM_NXP_COUNT)
		num_turns = nxp_fill_turn(&settings->counting, &config->wanted, turn);
	inference = malloc(sizeof(*inference) + num_turns * sizeof(*inference->copies));
	if (!inference) {
		channel_lose_job();
		return real(network_fd, request, argument);
	}

	*inference = (struct inference){
		.network = network->id,
		.announce = !network->used,
		.counted = config->nxp_mode >= SHIM_NXP_COUNT,
		.cached = request == NXP_NEW_INFERENCE_CREATE,
		.whole_model = settings->type != NXP_TYPE_OPERATOR,
		.own = own,
		.own_trace = -1,
		.num_turns = num_turns,
	};
	if (inference->counted)
		edit_request(inference, &edited, settings, network->size);
	if (request == NXP_OLD_INFERENCE_CREATE && edited.inputs.count <= NXP_MAX_BUFFERS)
		begin_run(inference);

	fd = real(network_fd, request, &edited);
	if (fd <= 0) {
		int code = errno;

		inference_free(inference, true);
		errno = code;
		return fd;
	}
	network->used = true;
	inference->fd = fd;
	inference->running = inference->counted && request == NXP_OLD_INFERENCE_CREATE;
	if (request == NXP_NEW_INFERENCE_CREATE && num_turns > 1)
		create_copies(inference, network_fd, &edited, &config->wanted, turn);
	*result = inference;
	return fd;
}

/* An application that waits in another way, such as epoll, would go on watching the old one. */
static void take_next_turn(struct inference *inference)
{
	unsigned int next;

	if (!inference->polled || inference->num_copies < 2)
		return;
	next = (inference->current + 1) % inference->num_copies;
	if (dup3(inference->copies[next], inference->fd, O_CLOEXEC) >= 0)
		inference->current = next;
}

int inference_invoke(struct inference *inference, void *argument, ioctl_function real)
{
	int ret;

	end_run(inference, 0);
	abandon_run(inference);
	take_next_turn(inference);
	inference->polled = false;
	begin_run(inference);
	ret = real(inference->fd, NXP_INFERENCE_INVOKE, argument);
	inference->running = inference->counted && inference->cached && !ret;
	return ret;
}

int inference_status(struct inference *inference, struct nxp_status *status, ioctl_function real)
{
	int ret = real(inference->fd, NXP_INFERENCE_STATUS, status);

	if (ret || !inference->counted)
		return ret;
	for (size_t i = 0; i < NXP_COUNTERS; i++) {
		if (!inference->own.events[i]) {
			status->counting.events[i] = 0;
			status->counts[i] = 0;
		}
	}
	if (!inference->own.count_cycles) {
		status->counting.count_cycles = 0;
		status->cycles = 0;
	}
	/* Under the new ABI the application has yet to poll for its outputs. */
	if (!inference->cached && status->status != NXP_STATUS_RUNNING)
		end_run(inference, 0);
	return 0;
}

void inference_polled(struct inference *inference, uint64_t since_ns)
{
	end_run(inference, since_ns);
}

void inference_forked(struct inference *inference)
{
	inference->running = false;
	inference->forked = true;
}

void inference_free(struct inference *inference, bool gone)
{
	if (!gone)
		end_run(inference, 0);
	if (inference->trace)
		trace_give_back(inference->trace, !inference->running && !inference->forked);
	abandon_run(inference);
	hidden_close(inference->own_trace);
	for (unsigned int i = 0; i < inference->num_copies; i++)
		hidden_close(inference->copies[i]);
	free(inference);
}
