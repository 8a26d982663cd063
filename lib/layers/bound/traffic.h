/* SPDX-License-Identifier: MIT */
/*
 * The counters show some of an operation's bytes too early. Its weights are copied
 * while the operation before it runs, and it starts to read before that one ends.
 * The commands say what each copy and each operation must move at least, and the
 * counts say how much of that had moved when each operation ended.
 */
#ifndef LIB_LAYERS_BOUND_TRAFFIC_H
#define LIB_LAYERS_BOUND_TRAFFIC_H

struct profile;

/* Moves bytes from where they were counted to the costs that caused them. Returns 0 or -ENOMEM. */
int profile_charge_traffic(struct profile *profile);

#endif /* LIB_LAYERS_BOUND_TRAFFIC_H */
