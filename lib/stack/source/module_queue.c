// SPDX-License-Identifier: MIT
#include "module_queue.h"

#include <stdlib.h>
#include <sys/param.h>

#define MAX_JOBS 4096

struct queued_job {
	uint64_t queued_ns, wait_ns;
	uint32_t pid;
};

struct module_queue {
	struct ethosu_mon_monitor *monitor;
	uint64_t first, end;
	struct queued_job jobs[MAX_JOBS];
};

static int on_end(const struct ethosu_mon_record *record, void *data)
{
	const struct ethosu_mon_inference *job = record->inference;
	struct module_queue *queue = data;

	queue->jobs[queue->end++ % MAX_JOBS] = (struct queued_job){
		job->queued_ns, job->begin_ns - MIN(job->queued_ns, job->begin_ns), job->pid
	};
	queue->first += queue->end - queue->first > MAX_JOBS;
	return 0;
}

struct module_queue *module_queue_open(const struct ethosu_mon_npu *npu)
{
	struct module_queue *queue = npu ? calloc(1, sizeof(*queue)) : NULL;

	/* This event takes none of the counters that the jobs' own requests need. */
	if (!queue || (!ethosu_mon_monitor_create(npu, ETHOSU_MON_BACKEND_CALLBACK, NULL, NULL, 0,
						  &queue->monitor, NULL) &&
		       !ethosu_mon_monitor_set_callback(queue->monitor, ETHOSU_MON_RECORD_END,
							on_end, queue, NULL) &&
		       !ethosu_mon_monitor_configure(queue->monitor, "cycle", NULL)))
		return queue;
	module_queue_close(queue);
	return NULL;
}

void module_queue_close(struct module_queue *queue)
{
	if (queue)
		ethosu_mon_monitor_free(queue->monitor);
	free(queue);
}

void module_queue_update(struct module_queue *queue)
{
	/* A sample makes the module hand over all its records now. */
	if (queue)
		ethosu_mon_monitor_sample(queue->monitor, NULL);
}

uint64_t module_queue_wait_ns(struct module_queue *queue, uint32_t pid,
			      const struct job_report *report)
{
	const struct queued_job *earliest = NULL;

	while (queue && queue->first < queue->end &&
	       queue->jobs[queue->first % MAX_JOBS].queued_ns < report->submitted_ns)
		queue->first++;
	for (uint64_t i = queue ? queue->first : 0; queue && i < queue->end; i++) {
		const struct queued_job *job = &queue->jobs[i % MAX_JOBS];

		if (job->queued_ns > report->seen_ns)
			break;
		if (job->pid == pid)
			return job->wait_ns;
		earliest = earliest ?: job;
	}
	/* In a container the module may know the process by another number. */
	return earliest ? earliest->wait_ns : 0;
}
