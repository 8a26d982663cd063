// SPDX-License-Identifier: MIT
/* Inferences through the stand-in for Arm's direct driver. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "error.h"
#include "npu_owner.h"

struct direct {
	size_t num_counters;
	size_t num_fds;
	int *stream_fds;
};

static int direct_open(struct npu_workload *workload, const struct npu_model *model,
		       struct ethosu_mon_error *error)
{
	struct direct *state = workload->state;

	state->num_counters = npu_truth(workload->npu, "counters");
	state->stream_fds = calloc(workload->num_streams, sizeof(*state->stream_fds));
	if (!state->stream_fds)
		return fail_memory(error);
	for (size_t i = 0; i < workload->num_streams; i++) {
		const struct ethosu_mon_stream *stream = ethosu_mon_model_get_stream(model->parsed,
										     i);
		struct npu_board_stream commands = {
			.commands = (uintptr_t)ethosu_mon_stream_get_commands(stream),
			.bytes = ethosu_mon_stream_get_size(stream),
		};
		int fd = npu_open(workload->npu);

		if (fd >= 0)
			state->stream_fds[state->num_fds++] = fd;
		if (fd < 0 || ioctl(fd, NPU_BOARD_LOAD, &commands))
			return fail_errno(error, "cannot load stream %zu", i);
	}
	return 0;
}

static void direct_close(struct npu_workload *workload)
{
	struct direct *state = workload->state;

	for (size_t i = 0; i < state->num_fds; i++)
		close(state->stream_fds[i]);
	free(state->stream_fds);
}

static int direct_run_stream(struct npu_workload *workload, size_t stream,
			     struct ethosu_mon_error *error)
{
	struct npu_board_counting counting = { .count_cycles = workload->application.count_cycles };
	const struct direct *state = workload->state;

	memcpy(counting.events, workload->codes, sizeof(counting.events));
	if (ioctl(state->stream_fds[stream], NPU_BOARD_INFER, &counting))
		return fail_errno(error, errno == ENODEV ? "the stand-in owner is not bound" :
							   "the inference failed");
	npu_add_counts(workload, counting.counts, state->num_counters, counting.cycles, "PMUs",
		       "Cycle counter");
	return 0;
}

const struct npu_owner npu_direct = {
	.state_size = sizeof(struct direct),
	.open = direct_open,
	.close = direct_close,
	.run_stream = direct_run_stream,
};
