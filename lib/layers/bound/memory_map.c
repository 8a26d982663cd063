// SPDX-License-Identifier: MIT
#include "memory_map.h"

#include <ctype.h>
#include <stdio.h>

#include "array.h"
#include "model/formats/model.h"
#include "model/operation.h"
#include "pmu/ports.h"

/* What Vela plans for: its fast scratch on the first port, and all else on the second. */
#define USUAL_REGIONCFG 0xaa8a
/* Operands are rounded up to whole bricks, so a port may move less than their size. */
#define LEAST_SHARE_MOVED 0.25

const char *memory_name(enum memory memory)
{
	static const char
		*const names[NUM_MEMORIES] = { [MEMORY_SRAM] = "sram", [MEMORY_DRAM] = "dram" };

	return names[memory];
}

/* Adds up the size of every operand, each taken once. */
static void sum_regions(const struct ethosu_mon_stream *stream,
			double bytes[ETHOSU_MON_NUM_REGIONS])
{
	const struct ethosu_mon_operation *op;

	for (size_t n = 0; (op = ethosu_mon_stream_get_operation(stream, n)); n++) {
		const struct operand_access *operands = operation_of(op)->operands;

		for (size_t k = 0; k < NUM_OPERANDS; k++)
			if (operands[k].region != REGION_INTERNAL)
				bytes[operands[k].region] += (double)operands[k].bytes;
	}
}

/* Under Linux, only the fast scratch is ever put in SRAM. */
static enum memory fast_scratch_memory(const struct memory_map *map,
				       const struct recording_source *npu)
{
	if (!map->sram_bytes)
		return MEMORY_UNKNOWN;
	if (!fast_scratch_overflows(map))
		return MEMORY_SRAM;
	return npu->flags & SOURCE_OWN_WORKLOAD ? MEMORY_DRAM : MEMORY_UNKNOWN;
}

static enum memory memory_behind(const struct memory_map *map, unsigned int port,
				 const double *region_bytes)
{
	enum memory found = MEMORY_UNKNOWN;
	bool used = false;

	for (unsigned int region = 0; region < ETHOSU_MON_NUM_REGIONS; region++) {
		if (map->port_of[region] != port || !(region_bytes[region] > 0))
			continue;
		if (used && found != map->memory_of[region])
			return MEMORY_UNKNOWN;
		found = map->memory_of[region];
		used = true;
	}
	if (!used && map->port_of[REGION_FAST_SCRATCH] == port)
		return map->memory_of[REGION_FAST_SCRATCH];
	return found;
}

/* REGIONCFG may not have been seen, and on U85 it only points to settings that never are. */
static bool counts_contradict(const struct memory_map *map, const struct role_counts *total,
			      const double *region_bytes)
{
	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		double moved = counted_bytes(map, total, ROLE_READ_BEATS, port) +
			       counted_bytes(map, total, ROLE_WRITE_BEATS, port);
		double expected = 0;

		for (unsigned int region = 0; region < ETHOSU_MON_NUM_REGIONS; region++)
			if (map->port_of[region] == port)
				expected += region_bytes[region];
		if (moved < LEAST_SHARE_MOVED * expected)
			return true;
	}
	return false;
}

static unsigned int setting_of(uint32_t regioncfg, unsigned int region)
{
	return regioncfg >> 2 * region & 3;
}

/* Some boards put U85's fast scratch in a slow memory that they call "sram", on the other port. */
static bool leaves_sram_port_idle(const struct memory_map *map, uint32_t regioncfg,
				  const struct role_counts *total, const double *region_bytes)
{
	bool is_like_scratch = setting_of(regioncfg, REGION_FAST_SCRATCH) ==
			       setting_of(regioncfg, REGION_SCRATCH);

	return (is_like_scratch || region_bytes[REGION_FAST_SCRATCH] > 0) &&
	       counted_bytes(map, total, ROLE_READ_BEATS, 0) == 0 &&
	       counted_bytes(map, total, ROLE_READ_BEATS, 1) > 0;
}

static void label_port(struct memory_map *map, unsigned int port, const char *product)
{
	const char *memory = map->behind[port] == MEMORY_SRAM ? "SRAM" : "DRAM";
	char name[sizeof(map->labels[port])];

	snprintf(name, sizeof(name), "%s", ethosu_port_name(product, port));
	for (char *next = name; *next; next++)
		*next = (char)toupper((unsigned char)*next);
	if (map->behind[port])
		snprintf(map->phrases[port], sizeof(map->phrases[port]), "%s (port %s)", memory,
			 name);
	else
		snprintf(map->phrases[port], sizeof(map->phrases[port]), "port %s", name);
	/* Two columns must not have one heading. */
	snprintf(map->labels[port], sizeof(map->labels[port]), "%s",
		 map->behind[port] && map->behind[0] != map->behind[1] ? memory : name);
}

struct memory_map map_memory(const struct recording_source *npu, const struct network *network,
			     const bool *stream_ran, const uint32_t *regioncfg,
			     const struct role_counts *total)
{
	struct memory_map map = { .sram_bytes = npu->sram_bytes,
				  .bytes_per_beat = npu->bytes_per_beat };
	uint32_t settings = regioncfg ? *regioncfg : USUAL_REGIONCFG;
	double region_bytes[ETHOSU_MON_NUM_REGIONS] = { 0 };

	for (size_t i = 0; stream_ran && i < network->num_streams; i++) {
		const struct ethosu_mon_stream *stream = network->streams[i].decoded;

		map.fast_scratch_bytes =
			MAX(map.fast_scratch_bytes,
			    ethosu_mon_stream_get_region_size(stream, REGION_FAST_SCRATCH));
		if (stream_ran[i])
			sum_regions(stream, region_bytes);
	}
	for (unsigned int region = 0; region < ETHOSU_MON_NUM_REGIONS; region++) {
		map.port_of[region] = setting_of(settings, region) >> 1;
		map.memory_of[region] = MEMORY_DRAM;
	}
	map.memory_of[REGION_FAST_SCRATCH] = fast_scratch_memory(&map, npu);
	map.sram_is_slow = !strcmp(npu->product, "u85") &&
			   leaves_sram_port_idle(&map, settings, total, region_bytes);
	if (map.sram_is_slow) {
		memset(map.port_of, 1, sizeof(map.port_of));
		map.memory_of[REGION_FAST_SCRATCH] = MEMORY_DRAM;
		map.sram_bytes = 0;
	}
	map.ports_known = stream_ran && !counts_contradict(&map, total, region_bytes);

	for (unsigned int port = 0; port < NUM_PORTS && map.ports_known; port++)
		map.behind[port] = memory_behind(&map, port, region_bytes);
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		label_port(&map, port, npu->product);
	return map;
}

double bytes_in_plan(const struct build *build, enum memory memory)
{
	double bytes = 0;

	if (!build->has_plan)
		return NAN;
	for (enum plan_memory planned = 0; planned < NUM_PLAN_MEMORIES; planned++)
		if ((planned == PLAN_SRAM) == (memory == MEMORY_SRAM))
			bytes += (double)build->plan[planned].total_bytes;
	return bytes;
}
