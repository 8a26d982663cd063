// SPDX-License-Identifier: MIT
#include "memory_map.h"

#include <ctype.h>
#include <stdio.h>

#include "array.h"
#include "layers/counts.h"
#include "model/formats/model.h"
#include "model/operation.h"
#include "pmu/ports.h"

/* What Vela plans for: its fast scratch on the first port, and all else on the second. */
#define USUAL_REGIONCFG 0xaa8a
/* Operands are rounded up to whole bricks, so a port may move less than their size. */
#define LEAST_SHARE_MOVED 0.25

const char *memory_name(enum memory memory)
{
	static const char *const names[] = { [MEMORY_SRAM] = "sram", [MEMORY_DRAM] = "dram" };

	return names[memory];
}

/* Adds up the size of every operand, each taken once, for the streams that have a time. */
static void sum_regions(const struct profile *profile, double bytes[ETHOSU_MON_NUM_REGIONS],
			uint64_t *fast_scratch_bytes)
{
	for (size_t i = 0; profile->num_layers && i < profile->network->num_streams; i++) {
		const struct ethosu_mon_stream *stream = profile->network->streams[i].decoded;
		const struct ethosu_mon_operation *op;

		*fast_scratch_bytes =
			MAX(*fast_scratch_bytes,
			    ethosu_mon_stream_get_region_size(stream, REGION_FAST_SCRATCH));
		if (isnan(profile->streams[i].cycles))
			continue;
		for (size_t n = 0; (op = ethosu_mon_stream_get_operation(stream, n)); n++) {
			const struct operand_access *operands = operation_of(op)->operands;

			for (size_t k = 0; k < NUM_OPERANDS; k++)
				if (operands[k].region != REGION_INTERNAL)
					bytes[operands[k].region] += (double)operands[k].bytes;
		}
	}
}

/* Under Linux, only the fast scratch is ever put in SRAM. */
static enum memory fast_scratch_memory(const struct profile *profile)
{
	if (!profile->memory.sram_bytes)
		return MEMORY_UNKNOWN;
	if (!fast_scratch_overflows(&profile->memory))
		return MEMORY_SRAM;
	return profile->recording.source.flags & SOURCE_OWN_WORKLOAD ? MEMORY_DRAM : MEMORY_UNKNOWN;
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
static bool counts_contradict(const struct profile *profile, const double *region_bytes)
{
	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		double moved = moved_bytes(profile, &profile->total, ROLE_READ_BEATS, port) +
			       moved_bytes(profile, &profile->total, ROLE_WRITE_BEATS, port);
		double expected = 0;

		for (unsigned int region = 0; region < ETHOSU_MON_NUM_REGIONS; region++)
			if (profile->memory.port_of[region] == port)
				expected += region_bytes[region];
		if (moved < LEAST_SHARE_MOVED * expected)
			return true;
	}
	return false;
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

void profile_map_memory(struct profile *profile)
{
	struct memory_map *map = &profile->memory;
	uint32_t regioncfg = profile->fold.regioncfg ?: USUAL_REGIONCFG;
	double region_bytes[ETHOSU_MON_NUM_REGIONS] = { 0 };

	map->sram_bytes = profile->recording.source.sram_bytes;
	sum_regions(profile, region_bytes, &map->fast_scratch_bytes);
	for (unsigned int region = 0; region < ETHOSU_MON_NUM_REGIONS; region++) {
		map->port_of[region] = regioncfg >> (2 * region + 1) & 1;
		map->memory_of[region] = MEMORY_DRAM;
	}
	map->memory_of[REGION_FAST_SCRATCH] = fast_scratch_memory(profile);
	map->ports_known = profile->num_layers && !counts_contradict(profile, region_bytes);

	for (unsigned int port = 0; port < NUM_PORTS && map->ports_known; port++)
		map->behind[port] = memory_behind(map, port, region_bytes);
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		label_port(map, port, profile->recording.source.product);
}

double measured_bytes(const struct profile *profile, enum memory memory)
{
	double bytes = 0;

	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		enum memory behind = profile->memory.behind[port];

		if (behind == memory)
			bytes += profile->total.bytes[port];
		else if (behind == MEMORY_UNKNOWN && profile->total.bytes[port] != 0)
			return NAN;
	}
	return bytes;
}

double planned_bytes(const struct profile *profile, enum memory memory)
{
	const struct build *build = &profile->network->facts.build;
	double bytes = 0;

	if (!build->has_plan)
		return NAN;
	for (enum plan_memory planned = 0; planned < NUM_PLAN_MEMORIES; planned++)
		if ((planned == PLAN_SRAM) == (memory == MEMORY_SRAM))
			bytes += (double)build->plan[planned].total_bytes;
	return bytes;
}
