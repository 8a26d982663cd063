// SPDX-License-Identifier: MIT
#include "demand.h"

#include "array.h"
#include "model/formats/model.h"
#include "peak_rates.h"

#define EITHER_PORT NUM_PORTS

/* Neighbouring blocks of the output each read the pixels that their kernels share. */
static double overlap_factor(uint32_t outputs, uint32_t block, uint32_t kernel, uint32_t stride)
{
	double once = (outputs - 1.0) * stride + kernel;
	uint32_t seams = howmany(outputs, MAX(block, 1)) - 1;

	return kernel > stride && outputs ? 1 + seams * (double)(kernel - stride) / once : 1;
}

static double input_passes(const struct operation *op)
{
	const struct ethosu_mon_operation *shape = &op->public;
	bool reads_again = shape->kind == ETHOSU_MON_OPERATION_CONV && !op->keeps_input;
	uint32_t channel_blocks = reads_again ? howmany(shape->depth, MAX(op->block_depth, 1)) : 1;

	return channel_blocks *
	       overlap_factor(shape->height, op->block_height, shape->kernel_height, op->stride_y) *
	       overlap_factor(shape->width, op->block_width, shape->kernel_width, op->stride_x);
}

double least_bytes(const struct operation *op, enum operand operand)
{
	double bytes = (double)op->operands[operand].bytes;

	if (!bytes)
		return 0;
	if (operand == OPERAND_WEIGHTS || operand == OPERAND_SCALES)
		return bytes * weight_passes(op);
	if (operand == OPERAND_OUTPUT)
		return bytes;
	return bytes * input_passes(op);
}

static void add_flow(struct demand *demand, enum flow flow, const struct operand_access *operand,
		     double bytes)
{
	if (operand->region != REGION_INTERNAL)
		demand->bytes[flow][operand->region] += bytes;
}

void demand_add(struct demand *demand, const struct operation *op)
{
	const struct operand_access *weights = &op->operands[OPERAND_WEIGHTS];
	const struct operation *copy = op->main_copy;
	bool uses_array = op->public.macs;
	const enum flow flows[NUM_OPERANDS] = {
		[OPERAND_INPUT] = uses_array ? FLOW_ARRAY_INPUT : FLOW_ELEMENT_INPUT,
		[OPERAND_INPUT2] = uses_array ? FLOW_ARRAY_INPUT : FLOW_ELEMENT_INPUT,
		[OPERAND_WEIGHTS] = FLOW_WEIGHTS,
		[OPERAND_SCALES] = FLOW_WEIGHTS,
		[OPERAND_OUTPUT] = FLOW_OUTPUT,
	};

	demand->num_ops++;
	demand->num_array_ops += uses_array;
	demand->num_fetching_ops += weights->bytes && weights->region == REGION_WEIGHTS;
	for (enum operand operand = 0; operand < NUM_OPERANDS; operand++)
		add_flow(demand, flows[operand], &op->operands[operand], least_bytes(op, operand));
	if (!copy)
		return;
	add_flow(demand, copy->feeds < OPERAND_WEIGHTS ? FLOW_INPUT_COPY : FLOW_WEIGHT_COPY,
		 &copy->operands[OPERAND_INPUT], (double)op->copied_bytes);
	add_flow(demand, FLOW_COPY_TARGET, &copy->operands[OPERAND_OUTPUT],
		 (double)op->copied_bytes);
}

/* The flows that are moved once take their own size, and the others share what is left. */
static double part_of_port(double moved, unsigned int port, const struct demand *demand,
			   const struct memory_map *map, enum memory memory)
{
	double once[NUM_MEMORIES] = { 0 }, often[NUM_MEMORIES] = { 0 };
	double all_once = 0, all_often = 0, passes;

	for (unsigned int region = 0; region < ETHOSU_MON_NUM_REGIONS; region++) {
		if (port != EITHER_PORT && map->port_of[region] != port)
			continue;
		for (enum flow flow = 0; flow < NUM_FLOWS; flow++) {
			double bytes = demand->bytes[flow][region];

			(flow < FLOW_OUTPUT ? often : once)[map->memory_of[region]] += bytes;
			*(flow < FLOW_OUTPUT ? &all_often : &all_once) += bytes;
		}
	}
	if (once[MEMORY_UNKNOWN] + often[MEMORY_UNKNOWN] > 0)
		return NAN;
	/* With nothing of its own on this port, it saw a little of a neighbour's traffic. */
	if (!(all_once + all_often > 0))
		return memory == MEMORY_DRAM ? moved : 0;
	passes = all_often > 0 ? fmax((moved - all_once) / all_often, 1) : 1;
	return moved * (once[memory] + passes * often[memory]) / (all_once + passes * all_often);
}

double bytes_in_memory(const double port_bytes[NUM_PORTS], const struct demand *demand,
		       const struct memory_map *map, enum memory memory)
{
	double bytes = 0;

	if (!demand->num_ops)
		return NAN;
	if (!map->ports_known)
		return part_of_port(port_bytes[0] + port_bytes[1], EITHER_PORT, demand, map,
				    memory);
	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		/* With no fast scratch, the SRAM's port carries only the commands, from DRAM. */
		enum memory behind = map->behind[port] == MEMORY_SRAM && !map->fast_scratch_bytes ?
					     MEMORY_DRAM :
					     map->behind[port];

		if (behind == memory)
			bytes += port_bytes[port];
		else if (behind == MEMORY_UNKNOWN && port_bytes[port] != 0)
			bytes += part_of_port(port_bytes[port], port, demand, map, memory);
	}
	return bytes;
}
