// SPDX-License-Identifier: MIT
/* Waits for a job, for the stacks' own files. */
#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "error.h"
#include "job.h"

uint64_t ethosu_job_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

int ethosu_job_await(const struct stack *stack, int inference, unsigned int timeout_ms,
		     struct job_report *report, struct ethosu_mon_error *error)
{
	struct timespec left = { timeout_ms / 1000, timeout_ms % 1000 * 1000000L };
	struct pollfd done = { .fd = inference, .events = POLLIN };
	long ready;

	report->state = JOB_AWAITED;
	report->waited_ns = report->submitted_ns;
	ready = TEMP_FAILURE_RETRY(ppoll(&done, 1, &left, NULL));
	report->seen_ns = ethosu_job_now_ns();
	if (!ready)
		return fail(error, ETIMEDOUT, "the NPU did not finish in %u ms: %s", timeout_ms,
			    stack->how_to_recover);
	return ready < 0 ? fail_errno(error, "cannot wait for the NPU") : 0;
}
