// SPDX-License-Identifier: MIT
#include "traffic.h"

#include <errno.h>

#include "array.h"
#include "layers/counts.h"
#include "peak_rates.h"

#define NO_PORT NUM_PORTS
/* The NPU has up to two unfinished operations, and starts the copies that follow either. */
#define OPERATIONS_AHEAD 2

/* The copies of one stream, which finish in order. */
struct copy_queue {
	struct profile *profile;
	const struct ethosu_mon_stream *stream;
	size_t next; /* in the stream's operations */
	double done; /* the bytes of that copy that have moved */
	double read[NUM_PORTS + 1], written[NUM_PORTS + 1]; /* during the present operation */
};

/* What was read while an operation ran, but for copies. */
struct reads {
	double bytes[NUM_PORTS];
};

static unsigned int port_of(const struct profile *profile, const struct operand_access *operand)
{
	if (!operand->bytes || operand->region == REGION_INTERNAL)
		return NO_PORT;
	return profile->memory.port_of[operand->region];
}

static void charge(struct profile *profile, struct profile_op *op, unsigned int port, double bytes)
{
	if (port == NO_PORT)
		return;
	op->cost.bytes[port] += bytes;
	profile->layers[op->layer].cost.bytes[port] += bytes;
}

/* The first unfinished copy, if it is before @offset. */
static const struct operation *next_copy(struct copy_queue *queue, uint32_t offset)
{
	const struct ethosu_mon_operation *op;

	for (; (op = ethosu_mon_stream_get_operation(queue->stream, queue->next)); queue->next++)
		if (op->kind == ETHOSU_MON_OPERATION_DMA || op->offset >= offset)
			return op->offset < offset ? operation_of(op) : NULL;
	return NULL;
}

/* Returns true if that finished the copy. */
static bool advance(struct copy_queue *queue, const struct operation *copy, double bytes)
{
	double left = (double)copy->public.bytes - queue->done;

	bytes = fmin(fmax(bytes, 0), left);
	queue->read[port_of(queue->profile, &copy->operands[OPERAND_INPUT])] += bytes;
	queue->written[port_of(queue->profile, &copy->operands[OPERAND_OUTPUT])] += bytes;
	queue->done += bytes;
	if (bytes < left)
		return false;
	queue->next++;
	queue->done = 0;
	return true;
}

/* What an operation must move of an operand. It need not move the channels that fill a brick. */
static double least_bytes(const struct operation *op, enum operand operand)
{
	const struct ethosu_mon_operation *shape = &op->public;
	double bytes = (double)op->operands[operand].bytes;
	double rows = (shape->height - 1.0) * op->stride_y + shape->kernel_height;
	double columns = (shape->width - 1.0) * op->stride_x + shape->kernel_width;

	if (operand == OPERAND_WEIGHTS)
		return bytes * weight_passes(op);
	if (operand == OPERAND_SCALES)
		return bytes;
	if (operand == OPERAND_OUTPUT)
		return (double)shape->height * shape->width * shape->depth * op->output_bits / 8;
	return fmin(bytes, rows * columns * shape->input_depth * op->input_bits / 8);
}

static bool reads_port(const struct profile *profile, const struct profile_op *op,
		       unsigned int port)
{
	for (enum operand operand = 0; operand < OPERAND_OUTPUT; operand++)
		if (port_of(profile, &operation_of(op->decoded)->operands[operand]) == port)
			return true;
	return false;
}

/*
 * The bytes that only @copy can explain. How often an operation reads its inputs is
 * not known, so if it shares the copy's source, the writes tell: its output is written once.
 */
static double unexplained_bytes(const struct copy_queue *queue, const struct profile_op *op,
				const struct operation *copy)
{
	const struct profile *profile = queue->profile;
	const struct operation *decoded = operation_of(op->decoded);
	unsigned int source = port_of(profile, &copy->operands[OPERAND_INPUT]);
	unsigned int target = port_of(profile, &copy->operands[OPERAND_OUTPUT]);

	if (source != NO_PORT && !reads_port(profile, op, source))
		return moved_bytes(profile, &op->cost, ROLE_READ_BEATS, source) -
		       queue->read[source];
	if (target == NO_PORT)
		return 0;
	return moved_bytes(profile, &op->cost, ROLE_WRITE_BEATS, target) - queue->written[target] -
	       (port_of(profile, &decoded->operands[OPERAND_OUTPUT]) == target ?
			least_bytes(decoded, OPERAND_OUTPUT) :
			0);
}

/* Takes from @op the copies that moved while it ran. Those before @certain were waited for. */
static void discharge(struct copy_queue *queue, struct profile_op *op, uint32_t certain,
		      uint32_t possible)
{
	const struct operation *copy;

	memset(queue->read, 0, sizeof(queue->read));
	memset(queue->written, 0, sizeof(queue->written));
	while ((copy = next_copy(queue, certain)))
		advance(queue, copy, INFINITY);
	while ((copy = next_copy(queue, possible)))
		if (!advance(queue, copy, unexplained_bytes(queue, op, copy)))
			break;
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		charge(queue->profile, op, port, -queue->read[port] - queue->written[port]);
}

static double least_reads(const struct profile *profile, const struct profile_op *op,
			  unsigned int port)
{
	const struct operation *decoded = operation_of(op->decoded);
	double bytes = 0;

	for (enum operand operand = 0; operand < OPERAND_OUTPUT; operand++)
		if (port_of(profile, &decoded->operands[operand]) == port)
			bytes += least_bytes(decoded, operand);
	return bytes;
}

/*
 * What an operation must read, and did not while it ran, was read earlier. So was a copy
 * that has been taken from it, but for which it read too little.
 */
static void return_early_reads(struct profile *profile, struct profile_op *ops, size_t num_ops,
			       const struct reads *reads, unsigned int port)
{
	double early = 0;

	for (size_t i = num_ops - 1; i > 0; i--) {
		double least = least_reads(profile, &ops[i], port);

		early = fmax(least - (reads[i].bytes[port] - early), 0);
		charge(profile, &ops[i], port, early);
		charge(profile, &ops[i - 1], port, -early);
	}
}

static void charge_stream(struct profile *profile, size_t index, struct reads *reads)
{
	const struct network_stream *stream = &profile->network->streams[index];
	struct profile_op *ops = &profile->ops[profile->streams[index].first_op];
	struct copy_queue queue = { .profile = profile, .stream = stream->decoded };
	struct copy_queue all = queue;
	const struct operation *copy;

	for (size_t i = 0; i < stream->num_ops; i++) {
		size_t ahead = i + OPERATIONS_AHEAD;

		discharge(&queue, &ops[i],
			  i + 1 < stream->num_ops ? stream->ops[i]->offset : stream->size,
			  ahead < stream->num_ops ? stream->ops[ahead]->offset : stream->size);
		for (unsigned int port = 0; port < NUM_PORTS; port++)
			reads[i].bytes[port] = moved_bytes(profile, &ops[i].cost, ROLE_READ_BEATS,
							   port) -
					       queue.read[port];
	}
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		return_early_reads(profile, ops, stream->num_ops, reads, port);
	for (; (copy = next_copy(&all, stream->size)); all.next++) {
		struct profile_op *op =
			&ops[network_op_at(stream, (copy->consumer ?: copy)->public.offset)];

		charge(profile, op, port_of(profile, &copy->operands[OPERAND_INPUT]),
		       (double)copy->public.bytes);
		charge(profile, op, port_of(profile, &copy->operands[OPERAND_OUTPUT]),
		       (double)copy->public.bytes);
	}
}

int profile_charge_traffic(struct profile *profile)
{
	struct reads *reads;

	if (!profile->memory.ports_known)
		return 0;
	reads = array_new(profile->num_ops, sizeof(*reads));
	if (!reads)
		return -ENOMEM;
	for (size_t i = 0; i < profile->network->num_streams; i++)
		if (!isnan(profile->streams[i].cycles))
			charge_stream(profile, i, reads);
	free(reads);
	return 0;
}
