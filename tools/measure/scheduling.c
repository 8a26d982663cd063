// SPDX-License-Identifier: MIT
#include "scheduling.h"

/* Not <sched.h>: only the newest C libraries have these calls, and their types would clash. */
#include <linux/sched.h>
#include <linux/sched/types.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Beside a busy process, this still leaves a tenth of the CPU. */
#define NICER_BY 10
/* Linux 6.12 and later let a task with a shorter slice go first. Older ones ignore this. */
#define SLICE_NS 100000000

/* Its size is 0 unless we are giving way. */
static struct sched_attr before;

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

void scheduling_resume(void)
{
	if (before.size)
		syscall(SYS_sched_setattr, 0, &before, 0);
	before.size = 0;
}
