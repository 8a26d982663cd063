// SPDX-License-Identifier: MIT
/* NXP's driver: reports its networks and jobs, and has the firmware count without the application seeing. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "channel.h"
#include "inferences.h"
#include "interpose.h"
#include "nxp_trace.h"

struct nxp_followed {
	struct inference base; /* first */
	struct network network; /* a copy, as its descriptor may be closed */
	bool cached; /* the new ABI: only the application's poll() makes a trace readable */
	bool polled; /* poll() on its descriptor showed the end of the last run */
	bool tracing; /* else our trace is short, and only shows the cycle counter */

	struct trace_buffer *trace; /* ours, or NULL */
	int own_trace; /* the application's, or -1 */
	uint32_t own_trace_start;

	/*
	 * The new ABI fixes what is counted when an inference is created. So each turn has an
	 * inference of its own, and the application's descriptor is made to refer to one after
	 * the other. The first of them is there to start the cycle counter.
	 */
	unsigned int num_copies, next_turn;
	struct {
		int fd;
		struct job_counting counting;
	} copies[];
};

static struct cycle_counter counter;

static void begin_run(struct nxp_followed *inference, struct network *network)
{
	struct nxp_extent extent = { 0 };

	if (inference->trace)
		raw_ioctl(inference->trace->fd, NXP_BUFFER_SET, &extent);
	if (inference->own_trace >= 0 && !raw_ioctl(inference->own_trace, NXP_BUFFER_GET, &extent))
		inference->own_trace_start = extent.offset + extent.size;
	inference->base.awaited = false;
	network_submit(network, &inference->base.report);
}

static void report_own_trace(struct nxp_followed *inference)
{
	struct job_report *report = &inference->base.report;
	uint32_t start = inference->own_trace_start, end = 0;
	const struct trace_slot *slots = NULL;
	struct nxp_extent extent;
	uint8_t *memory = MAP_FAILED;
	size_t size = 0;

	if (!raw_ioctl(inference->own_trace, NXP_BUFFER_GET, &extent))
		end = extent.offset + extent.size;
	if (end > start && start % sizeof(uint64_t) == 0 &&
	    (end - start) / sizeof(*slots) <= UINT16_MAX) {
		size = end + sizeof(*slots);
		memory = mmap(NULL, size, PROT_READ, MAP_SHARED, inference->own_trace, 0);
	}
	if (memory != MAP_FAILED) {
		slots = (const struct trace_slot *)(memory + start) + 1;
		report->trace_length = (end - start) / sizeof(*slots);
	}
	channel_put_job(inference->base.network, report, slots);
	if (memory != MAP_FAILED)
		munmap(memory, size);
}

static void report_our_trace(struct nxp_followed *inference)
{
	const struct trace_buffer *trace = inference->trace;
	struct job_report *report = &inference->base.report;
	struct nxp_extent returned;

	if (trace && (inference->polled || !inference->cached)) {
		report->start_cycles = trace->slots[1].cycles;
		cycle_counter_follow(&counter, report);
		if (inference->tracing && !raw_ioctl(trace->fd, NXP_BUFFER_GET, &returned))
			report->trace_length = nxp_trace_length(returned.size, trace->capacity);
	}
	channel_put_job(inference->base.network, report, trace ? trace->slots + 1 : NULL);
}

/*
 * Reports the run if it is over. The shim must never poll the inference itself:
 * that discards the CPU's cache for the outputs, to which the application may have written.
 */
static void end_run(struct inference *base, uint64_t since_ns)
{
	struct nxp_followed *inference = (struct nxp_followed *)base;
	struct nxp_status status;

	if (!base->running)
		return;
	inference_seen_ending(base, since_ns);
	if (TEMP_FAILURE_RETRY(raw_ioctl(base->fd, NXP_INFERENCE_STATUS, &status)) ||
	    status.status == NXP_STATUS_RUNNING || status.status == NXP_STATUS_ABORTING)
		return;
	base->running = false;
	inference->polled = since_ns;
	nxp_fill_report(&base->report, &status);
	base->report.start_cycles = 0;
	base->report.trace_length = 0;

	if (inference->own_trace >= 0 && inference->polled)
		report_own_trace(inference);
	else
		report_our_trace(inference);
}

static void free_inference(struct inference *base, bool gone)
{
	struct nxp_followed *inference = (struct nxp_followed *)base;

	if (!gone)
		end_run(base, 0);
	if (inference->trace)
		trace_give_back(inference->trace, !base->running && !base->forked);
	inference_abandon(base);
	hidden_close(inference->own_trace);
	for (unsigned int i = 0; i < inference->num_copies; i++)
		hidden_close(inference->copies[i].fd);
	free(inference);
}

/* Adds a trace, where the application cannot notice. Returns whether it may count cycles too. */
static bool add_trace(struct nxp_followed *inference, struct nxp_inference *edited)
{
	if (inference->base.report.whole_model)
		return true;
	/* The delegate prints its own trace's cycles, whether or not it asked for them. */
	if (edited->outputs.count) {
		if (inference->tracing && edited->outputs.count == 1)
			inference->own_trace = hidden_copy((int)edited->outputs.fds[0]);
		return false;
	}
	inference->trace = trace_take(inference->tracing ?
					      nxp_trace_capacity(inference->network.size) :
					      SHORT_TRACE_CAPACITY);
	if (inference->trace)
		edited->outputs = (struct nxp_buffers){ 1, { inference->trace->fd } };
	return true;
}

/* Whether a job's time and the clock's rate can be had with no count of cycles. */
static bool can_do_without_cycles(const struct nxp_followed *inference,
				  const struct job_counting *counting,
				  const struct job_request *jobs)
{
	return inference->trace && job_find_counter(counting, jobs->active) >= 0;
}

static bool keep_copy(struct nxp_followed *inference, int fd, const struct job_counting *counting)
{
	int copy = fd > 0 ? hidden_copy(fd) : -1;

	if (copy < 0)
		return false;
	inference->copies[inference->num_copies].fd = copy;
	inference->copies[inference->num_copies++].counting = *counting;
	return true;
}

/* With too few descriptors there are fewer turns, and some events are not counted. */
static void create_copies(struct nxp_followed *inference, int network_fd,
			  struct nxp_inference *edited, const struct job_request *jobs,
			  unsigned int first_turn)
{
	const struct job_report *first = &inference->base.report;
	bool spares_cycles = can_do_without_cycles(inference, &first->counting, jobs) &&
			     !inference->base.own.count_cycles;
	bool kept = (spares_cycles || first->num_turns > 1) &&
		    keep_copy(inference, inference->base.fd, &first->counting);

	for (unsigned int turn = 1; kept && turn <= first->num_turns; turn++) {
		struct job_counting counting = inference->base.own;
		int created;

		job_fill_turn(&counting, jobs, first_turn + turn);
		counting.count_cycles = spares_cycles ? 0 : first->counting.count_cycles;
		edited->new.counting = nxp_counting_from(&counting);
		created = raw_ioctl(network_fd, NXP_NEW_INFERENCE_CREATE, edited);
		kept = keep_copy(inference, created, &counting);
		if (created > 0)
			raw_close(created);
	}
}

static void edit_request(struct nxp_followed *inference, struct nxp_inference *edited,
			 struct nxp_settings *settings, const struct job_request *jobs)
{
	struct job_counting *counting = &inference->base.report.counting;

	if (add_trace(inference, edited) && !counting->count_cycles)
		counting->count_cycles = inference->cached || !counter.runs ||
					 !can_do_without_cycles(inference, counting, jobs);
	settings->counting = nxp_counting_from(counting);
}

static int create_inference(int network_fd, uint32_t request, void *argument, ioctl_function real)
{
	static const struct inference_ops ops = { end_run, free_inference };
	const struct shim_config *config = channel_config();
	struct network *network = network_at(network_fd);
	struct nxp_inference edited = { 0 };
	struct nxp_settings *settings = nxp_settings_of(&edited, request);
	struct inference base = { .ops = &ops, .report.num_turns = 1 };
	struct nxp_followed *inference;
	unsigned int turn;

	if (!config || !network)
		return real(network_fd, request, argument);
	memcpy(&edited, argument, nxp_inference_size(request));
	turn = network->next_turn++;
	base.network = network->id;
	base.counted = config->jobs.mode != JOBS_WATCH;
	base.own = nxp_counting_to(&settings->counting);
	base.report.counting = base.own;
	base.report.whole_model = settings->type != NXP_TYPE_OPERATOR;
	if (base.counted)
		base.report.num_turns = job_fill_turn(&base.report.counting, &config->jobs, turn);
	inference = malloc(sizeof(*inference) +
			   (base.report.num_turns + 1) * sizeof(*inference->copies));
	if (!inference) {
		channel_lose_job();
		return real(network_fd, request, argument);
	}

	*inference = (struct nxp_followed){ .base = base,
					    .network = *network,
					    .cached = request == NXP_NEW_INFERENCE_CREATE,
					    .tracing = config->jobs.mode == JOBS_TRACE,
					    .own_trace = -1 };
	if (base.counted)
		edit_request(inference, &edited, settings, &config->jobs);
	if (!inference->cached && edited.inputs.count <= NXP_MAX_BUFFERS)
		begin_run(inference, network);

	base.fd = real(network_fd, request, &edited);
	if (base.fd <= 0) {
		int code = errno;

		free_inference(&inference->base, true);
		errno = code;
		return base.fd;
	}
	network->used = true;
	inference->base.fd = base.fd;
	inference->base.running = base.counted && !inference->cached;
	if (base.counted && inference->cached)
		create_copies(inference, network_fd, &edited, &config->jobs, turn);
	inference_follow(&inference->base);
	return base.fd;
}

/* An application that waits in another way, such as epoll, would go on watching the old one. */
static void take_next_turn(struct nxp_followed *inference)
{
	unsigned int next;

	if (!inference->polled || inference->num_copies < 2)
		return;
	next = 1 + inference->next_turn++ % (inference->num_copies - 1);
	/* Never twice in a row: firmware that writes no trace never shows that the counter runs. */
	if (!counter.runs && inference->copies[0].counting.count_cycles &&
	    !inference->base.report.counting.count_cycles)
		next = 0;
	if (memcmp(&inference->copies[next].counting, &inference->base.report.counting,
		   sizeof(struct job_counting)) != 0 &&
	    dup3(inference->copies[next].fd, inference->base.fd, O_CLOEXEC) >= 0)
		inference->base.report.counting = inference->copies[next].counting;
	inference->next_turn -= !next;
}

static int invoke(struct nxp_followed *inference, void *argument, ioctl_function real)
{
	struct inference *base = &inference->base;
	int ret;

	end_run(base, 0);
	inference_abandon(base);
	take_next_turn(inference);
	inference->polled = false;
	begin_run(inference, &inference->network);
	ret = real(base->fd, NXP_INFERENCE_INVOKE, argument);
	base->running = base->counted && inference->cached && !ret;
	return ret;
}

static int get_status(struct nxp_followed *inference, struct nxp_status *status,
		      ioctl_function real)
{
	struct inference *base = &inference->base;
	int ret = real(base->fd, NXP_INFERENCE_STATUS, status);

	if (ret || !base->counted)
		return ret;
	for (size_t i = 0; i < NXP_COUNTERS; i++) {
		if (!base->own.events[i]) {
			status->counting.events[i] = 0;
			status->counts[i] = 0;
		}
	}
	if (!base->own.count_cycles) {
		status->counting.count_cycles = 0;
		status->cycles = 0;
	}
	/* Under the new ABI the application has yet to poll for its outputs. */
	if (!inference->cached && status->status != NXP_STATUS_RUNNING)
		end_run(base, 0);
	return 0;
}

/* The buffer may be closed later, so its content is taken now. */
static uint64_t send_network(int buffer, struct nxp_extent extent)
{
	size_t size = (size_t)extent.offset + extent.size;
	uint8_t *memory = mmap(NULL, size, PROT_READ, MAP_SHARED, buffer, 0);
	uint64_t id;

	if (memory == MAP_FAILED)
		return 0;
	id = channel_send_content(SHIM_NOTICE_NETWORK, memory + extent.offset, extent.size);
	munmap(memory, size);
	return id;
}

static int create_network(int device, struct nxp_network *request, ioctl_function real)
{
	int fd = real(device, NXP_NETWORK_CREATE, request);
	struct nxp_extent extent = { 0 };
	uint64_t id;

	if (fd <= 0 || !channel_config() || request->type != NXP_NETWORK_IN_BUFFER ||
	    raw_ioctl((int)request->buffer_fd, NXP_BUFFER_GET, &extent))
		return fd;
	id = send_network((int)request->buffer_fd, extent);
	inferences_lock();
	network_follow(fd, id, extent.size);
	trace_set_device(device);
	inferences_unlock();
	return fd;
}

static bool nxp_handles(uint32_t request)
{
	return request == NXP_NETWORK_CREATE || request == NXP_OLD_INFERENCE_CREATE ||
	       request == NXP_NEW_INFERENCE_CREATE || request == NXP_INFERENCE_INVOKE ||
	       request == NXP_INFERENCE_STATUS;
}

static int nxp_ioctl(int fd, uint32_t request, void *argument, ioctl_function real)
{
	struct nxp_followed *inference;
	int ret;

	if (request == NXP_NETWORK_CREATE)
		return create_network(fd, argument, real);
	inferences_lock();
	inference = (struct nxp_followed *)inference_at(fd);
	if (request == NXP_OLD_INFERENCE_CREATE || request == NXP_NEW_INFERENCE_CREATE)
		ret = create_inference(fd, request, argument, real);
	else if (!inference)
		ret = real(fd, request, argument);
	else if (request == NXP_INFERENCE_INVOKE)
		ret = invoke(inference, argument, real);
	else
		ret = get_status(inference, argument, real);
	inferences_unlock();
	return ret;
}

const struct shim_stack nxp_stack = { nxp_handles, nxp_ioctl };
