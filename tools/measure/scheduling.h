/* SPDX-License-Identifier: MIT */
#ifndef TOOLS_MEASURE_SCHEDULING_H
#define TOOLS_MEASURE_SCHEDULING_H

#include <stdbool.h>

/*
 * Has this process wait for the CPU behind others that wake up, such as the application
 * when its job ends. Children inherit this. If one @will_fork later, it takes only the
 * steps that scheduling_resume() can undo.
 */
void scheduling_give_way(bool will_fork);
/* While we give way, these two cut a batch of records into pieces, between which others can run. */
void scheduling_begin_batch(void);
void scheduling_count_record(void);
void scheduling_resume(void);

#endif /* TOOLS_MEASURE_SCHEDULING_H */
