// SPDX-License-Identifier: MIT
#include "scheduling.h"

/* Not <sched.h>: only the newest C libraries have these calls, and their types would clash. */
#include <linux/sched.h>
#include <linux/sched/types.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "units.h"

/* Beside a busy process, this still leaves a tenth of the CPU. */
#define NICER_BY 10
/*
 * Linux 6.12 and later let a task with a shorter slice go first, and the usual one is at most
 * 3 ms. Older ones ignore this. It is no longer than that needs, since a yield can forfeit it.
 */
#define SLICE_NS (4 * NS_PER_MS)
/* About 30 us of work. */
#define RECORDS_PER_PIECE 16
/* On a CPU that is always busy, we must take our share, or the rings fill up. */
#define PATIENCE_NS (5 * NS_PER_MS)

/* Its size is 0 unless we are giving way. */
static struct sched_attr before;

static struct batch {
	unsigned int records;
	uint64_t waited_ns;
} batch;

void scheduling_give_way(bool will_fork)
{
	struct sched_attr attr = { 0 };

	if (syscall(SYS_sched_getattr, 0, &attr, sizeof(attr), 0) ||
	    attr.sched_policy != SCHED_NORMAL)
		return;
	before = attr;
	attr.sched_runtime = SLICE_NS;
	/* Only root can raise its priority again. */
	if (!will_fork || !geteuid())
		attr.sched_nice += NICER_BY;
	syscall(SYS_sched_setattr, 0, &attr, 0);
}

void scheduling_begin_batch(void)
{
	batch = (struct batch){ 0 };
}

/*
 * Even at a low priority, the scheduler sometimes picks us while the application is ready to
 * submit a job. Nothing would then stop us before the next tick, which is milliseconds away.
 */
void scheduling_count_record(void)
{
	uint64_t start_ns;

	if (++batch.records % RECORDS_PER_PIECE || !before.size || batch.waited_ns > PATIENCE_NS)
		return;
	start_ns = monotonic_ns();
	syscall(SYS_sched_yield);
	batch.waited_ns += monotonic_ns() - start_ns;
}

void scheduling_resume(void)
{
	if (before.size)
		syscall(SYS_sched_setattr, 0, &before, 0);
	before.size = 0;
}
