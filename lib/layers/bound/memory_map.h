/* SPDX-License-Identifier: MIT */
/* Which port and which memory serve each region that a model's commands address. */
#ifndef LIB_LAYERS_BOUND_MEMORY_MAP_H
#define LIB_LAYERS_BOUND_MEMORY_MAP_H

#include <ethosu-mon/model.h>
#include <stdbool.h>

#include "roles.h"

struct profile;

enum memory {
	MEMORY_UNKNOWN,
	MEMORY_SRAM,
	MEMORY_DRAM,
};

struct memory_map {
	uint64_t sram_bytes; /* of the board, or 0 if that is not known */
	uint64_t fast_scratch_bytes; /* what the model wants of it */
	bool ports_known; /* the counts agree with @port_of */
	uint8_t port_of[ETHOSU_MON_NUM_REGIONS];
	enum memory memory_of[ETHOSU_MON_NUM_REGIONS];
	enum memory behind[NUM_PORTS]; /* unknown if the port reaches both kinds */
	/* For people: "DRAM" or else "AXI1", and "DRAM (port AXI1)" or else "port AXI1". */
	char labels[NUM_PORTS][8];
	char phrases[NUM_PORTS][24];
};

void profile_map_memory(struct profile *profile);

static inline bool fast_scratch_overflows(const struct memory_map *map)
{
	return map->sram_bytes && map->fast_scratch_bytes > map->sram_bytes;
}

/* The traffic of a frame, or NAN. Vela's plan for flash counts as DRAM, where Linux puts it. */
double measured_bytes(const struct profile *profile, enum memory memory);
double planned_bytes(const struct profile *profile, enum memory memory);

/* "sram", "dram" or NULL. */
const char *memory_name(enum memory memory);

#endif /* LIB_LAYERS_BOUND_MEMORY_MAP_H */
