/* SPDX-License-Identifier: MIT */
/* Which port and which memory serve each region that a model's commands address. */
#ifndef LIB_LAYERS_BOUND_MEMORY_MAP_H
#define LIB_LAYERS_BOUND_MEMORY_MAP_H

#include "model/network.h"
#include "recording/format.h"
#include "roles.h"

enum memory {
	MEMORY_UNKNOWN,
	MEMORY_SRAM,
	MEMORY_DRAM,
	NUM_MEMORIES,
};

struct memory_map {
	uint64_t sram_bytes; /* of the board, or 0 if that is not known */
	uint64_t fast_scratch_bytes; /* what the model wants of it */
	uint32_t bytes_per_beat;
	bool sram_is_slow; /* it is external memory, so @sram_bytes is 0 */
	bool ports_known; /* the counts agree with @port_of */
	uint8_t port_of[ETHOSU_MON_NUM_REGIONS];
	enum memory memory_of[ETHOSU_MON_NUM_REGIONS];
	enum memory behind[NUM_PORTS]; /* unknown if the port reaches both kinds */
	/* For people: "DRAM" or else "AXI1", and "DRAM (port AXI1)" or else "port AXI1". */
	char labels[NUM_PORTS][8];
	char phrases[NUM_PORTS][24];
};

/*
 * @total is of one frame, and @stream_ran says which of the network's streams are in it.
 * That is NULL if the layers are not known. @regioncfg is NULL if it was not seen.
 */
struct memory_map map_memory(const struct recording_source *npu, const struct network *network,
			     const bool *stream_ran, const uint32_t *regioncfg,
			     const struct role_counts *total);

static inline bool fast_scratch_overflows(const struct memory_map *map)
{
	return map->sram_bytes && map->fast_scratch_bytes > map->sram_bytes;
}

/* What a port read or wrote. @beats is ROLE_READ_BEATS or ROLE_WRITE_BEATS. */
static inline double counted_bytes(const struct memory_map *map, const struct role_counts *counts,
				   enum role beats, unsigned int port)
{
	return counts->of[beats + port].value * map->bytes_per_beat;
}

/* Vela's plan for a frame, or NAN. Flash counts as DRAM, where Linux puts it. */
double bytes_in_plan(const struct build *build, enum memory memory);

/* "sram", "dram" or NULL. */
const char *memory_name(enum memory memory);

#endif /* LIB_LAYERS_BOUND_MEMORY_MAP_H */
