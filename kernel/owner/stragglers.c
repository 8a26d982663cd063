// SPDX-License-Identifier: GPL-2.0-only
/* Waiting for the last callers of a function that others call with no lock. */

#include <linux/delay.h>
#include <linux/pid_namespace.h>
#include <linux/rcupdate.h>
#include <linux/sched/task.h>

#include "stragglers.h"

/* A task that has gone to sleep, or has had this much of a CPU, has left a few instructions. */
#define PROGRESS_NS	(2 * NSEC_PER_MSEC)

static void ethosu_wait_for_progress(struct task_struct *task)
{
	u64 runtime_ns = READ_ONCE(task->se.sum_exec_runtime);
	unsigned long sleeps = READ_ONCE(task->nvcsw);

	while (task != current && task_is_running(task) && READ_ONCE(task->nvcsw) == sleeps &&
	       READ_ONCE(task->se.sum_exec_runtime) - runtime_ns < PROGRESS_NS)
		fsleep(USEC_PER_MSEC);
}

/* Waits for any task that was preempted on its way into the function, or out of it. */
static void ethosu_wait_for_preempted_tasks(void)
{
	if (IS_ENABLED(CONFIG_TASKS_RCU) || !IS_ENABLED(CONFIG_PREEMPTION)) {
		synchronize_rcu_tasks();
		return;
	}

	for (pid_t nr = 1;; nr++) {
		struct task_struct *task;
		struct pid *pid;

		rcu_read_lock();
		pid = find_ge_pid(nr, &init_pid_ns);
		nr = pid_nr(pid);
		task = get_pid_task(pid, PIDTYPE_PID);
		rcu_read_unlock();
		if (!pid)
			return;
		if (!task)
			continue;
		ethosu_wait_for_progress(task);
		put_task_struct(task);
	}
}

void ethosu_wait_for_stragglers(const atomic_t *callers)
{
	ethosu_wait_for_preempted_tasks();
	while (atomic_read(callers))
		fsleep(USEC_PER_MSEC);
	ethosu_wait_for_preempted_tasks();
}
