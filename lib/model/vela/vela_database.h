/* SPDX-License-Identifier: MIT */
/* Layers, names and estimates from Vela's debug database and its per-layer table. */
#ifndef LIB_MODEL_VELA_VELA_DATABASE_H
#define LIB_MODEL_VELA_VELA_DATABASE_H

#include "model/network.h"

/* An operator as Vela runs it: a part of a layer, and a row of the per-layer table. */
struct vela_part {
	char *operator_name;
	uint32_t layer;
	size_t stream;
	double macs;
};

/* It starts as zeroes. */
struct vela_schedule {
	size_t num_parts;
	struct vela_part *parts; /* in the order of their first operations */
	bool has_estimates;
	/* The sum of the estimates, as the summary has it; 0 unless they cover the whole model. */
	double total_cycles;
	size_t num_estimates;
};

/* Replaces the network's layers. After a failure, clear them. */
int vela_read_database(struct network *network, const char *path, struct vela_schedule *schedule,
		       struct ethosu_mon_error *error);

/* Adds names and estimates, which Vela 3 keeps out of its database. A failure changes no layer. */
int vela_read_per_layer(struct network *network, const char *path, struct vela_schedule *schedule,
			struct ethosu_mon_error *error);

int vela_fail_mismatch(const struct network *network, const char *path,
		       struct ethosu_mon_error *error);
void layer_add_estimate(struct layer *layer, double cycles);
void vela_schedule_free(struct vela_schedule *schedule);

#endif /* LIB_MODEL_VELA_VELA_DATABASE_H */
