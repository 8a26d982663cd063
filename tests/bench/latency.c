// SPDX-License-Identifier: MIT
/*
 * Usage: latency MODEL FRAMES PAUSE [realtime]
 * Prints the mean, the median and the longest time of a frame, and the NPU's mean part, in ns.
 */

#include <err.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "common/npu.h"
#include "common/npu_arguments.h"
#include "common/timing.h"

/* In these, a tool that measures us loads the model. */
#define WARMUP_FRAMES 5
#define WARMUP_PAUSE_NS 10000000

static int compare_times(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static uint64_t time_frame(struct npu_workload *workload, uint64_t pause_ns)
{
	struct ethosu_mon_error error;
	uint64_t start_ns;

	timing_pause(pause_ns);
	start_ns = timing_now_ns();
	if (npu_workload_run(workload, &error))
		errx(1, "%s", error.message);
	return timing_now_ns() - start_ns;
}

int main(int argc, char **argv)
{
	uint64_t frames, pause_ns, cycles, sum_ns = 0, *times_ns;
	struct npu_workload *workload;
	struct ethosu_mon_error error;

	if (argc < 4)
		errx(2, "usage: latency MODEL FRAMES PAUSE [realtime]");
	frames = npu_number_argument(argv[2], UINT32_MAX) ?: 1;
	pause_ns = npu_time_argument(argv[3]);
	times_ns = calloc(frames, sizeof(*times_ns));
	if (!times_ns || prctl(PR_SET_TIMERSLACK, 1) ||
	    (argc > 4 && sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 })))
		err(1, "cannot start");
	if (npu_workload_open(0, argv[1], &workload, &error))
		errx(1, "%s", error.message);

	for (int i = 0; i < WARMUP_FRAMES; i++)
		time_frame(workload, WARMUP_PAUSE_NS);
	cycles = npu_truth(0, "npu_active");
	for (uint64_t i = 0; i < frames; i++) {
		times_ns[i] = time_frame(workload, pause_ns);
		sum_ns += times_ns[i];
	}
	cycles = npu_truth(0, "npu_active") - cycles;

	qsort(times_ns, frames, sizeof(*times_ns), compare_times);
	printf("%" PRIu64 " %" PRIu64 " %" PRIu64 " %.0f\n", sum_ns / frames, times_ns[frames / 2],
	       times_ns[frames - 1],
	       1e9 * (double)cycles / (double)npu_truth(0, "clock_hz") / (double)frames);
	npu_workload_close(workload);
	free(times_ns);
	return 0;
}
