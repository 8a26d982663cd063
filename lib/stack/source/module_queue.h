/* SPDX-License-Identifier: MIT */
/* How long jobs waited for their turn. Only the module knows, as it sees every process's jobs. */
#ifndef LIB_STACK_SOURCE_MODULE_QUEUE_H
#define LIB_STACK_SOURCE_MODULE_QUEUE_H

#include <ethosu-mon.h>

#include "stack/counting.h"

struct module_queue;

/* NULL if the module cannot be used, as without privilege. The other calls accept that. */
struct module_queue *module_queue_open(const struct ethosu_mon_npu *npu);
void module_queue_close(struct module_queue *queue);
/* Learns of the jobs that have ended. */
void module_queue_update(struct module_queue *queue);
/* For jobs in the order of their submission. 0 if it is not known. */
uint64_t module_queue_wait_ns(struct module_queue *queue, uint32_t pid,
			      const struct job_report *report);

#endif /* LIB_STACK_SOURCE_MODULE_QUEUE_H */
