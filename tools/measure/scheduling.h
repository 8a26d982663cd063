/* SPDX-License-Identifier: MIT */
#ifndef TOOLS_MEASURE_SCHEDULING_H
#define TOOLS_MEASURE_SCHEDULING_H

/*
 * Has this process wait for the CPU behind others that wake up, such as the application
 * when its job ends. Children inherit this, so call it after the last fork().
 */
void scheduling_give_way(void);

#endif /* TOOLS_MEASURE_SCHEDULING_H */
