// SPDX-License-Identifier: MIT
#include "traffic.h"

#include "array.h"
#include "demand.h"

#define NO_PORT NUM_PORTS
/* The NPU has up to two unfinished operations, and starts the copies that follow either. */
#define OPERATIONS_AHEAD 2

/* The copies of one stream, which finish in order. */
struct copy_queue {
	const struct memory_map *map;
	const struct ethosu_mon_stream *stream;
	size_t next; /* in the stream's operations */
	double done; /* the bytes of that copy that have moved */
	double read[NUM_PORTS + 1], written[NUM_PORTS + 1]; /* during the present operation */
};

static unsigned int port_of(const struct memory_map *map, const struct operand_access *operand)
{
	if (!operand->bytes || operand->region == REGION_INTERNAL)
		return NO_PORT;
	return map->port_of[operand->region];
}

static void charge(struct op_traffic *op, unsigned int port, double bytes)
{
	if (port != NO_PORT)
		op->caused[port] += bytes;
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
	queue->read[port_of(queue->map, &copy->operands[OPERAND_INPUT])] += bytes;
	queue->written[port_of(queue->map, &copy->operands[OPERAND_OUTPUT])] += bytes;
	queue->done += bytes;
	if (bytes < left)
		return false;
	queue->next++;
	queue->done = 0;
	return true;
}

static double least_reads(const struct memory_map *map, const struct operation *op,
			  unsigned int port)
{
	double bytes = 0;

	for (enum operand operand = 0; operand < OPERAND_OUTPUT; operand++)
		if (port_of(map, &op->operands[operand]) == port)
			bytes += least_bytes(op, operand);
	return bytes;
}

/*
 * The bytes that only @copy can explain. How often an operation reads its inputs is
 * not known, so if it shares the copy's source, the writes tell: its output is written once.
 */
static double unexplained_bytes(const struct copy_queue *queue, const struct operation *op,
				const struct op_traffic *counted, const struct operation *copy)
{
	unsigned int source = port_of(queue->map, &copy->operands[OPERAND_INPUT]);
	unsigned int target = port_of(queue->map, &copy->operands[OPERAND_OUTPUT]);
	bool shares_target = port_of(queue->map, &op->operands[OPERAND_OUTPUT]) == target;

	if (source != NO_PORT && !least_reads(queue->map, op, source))
		return counted->read[source] - queue->read[source];
	if (target == NO_PORT)
		return 0;
	return counted->written[target] - queue->written[target] -
	       (shares_target ? least_bytes(op, OPERAND_OUTPUT) : 0);
}

/* Takes from an operation the copies that moved while it ran. */
static void discharge(struct copy_queue *queue, const struct network_stream *stream, size_t index,
		      struct op_traffic *traffic)
{
	size_t ahead = index + OPERATIONS_AHEAD;
	uint32_t waited_for = index + 1 < stream->num_ops ? stream->ops[index]->offset :
							    stream->size;
	uint32_t started = ahead < stream->num_ops ? stream->ops[ahead]->offset : stream->size;
	const struct operation *op = operation_of(stream->ops[index]), *copy;

	memset(queue->read, 0, sizeof(queue->read));
	memset(queue->written, 0, sizeof(queue->written));
	while ((copy = next_copy(queue, waited_for)))
		advance(queue, copy, INFINITY);
	while ((copy = next_copy(queue, started)))
		if (!advance(queue, copy, unexplained_bytes(queue, op, traffic, copy)))
			break;
	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		traffic->caused[port] -= queue->read[port] + queue->written[port];
		traffic->own_reads[port] = traffic->read[port] - queue->read[port];
		traffic->own_writes[port] = traffic->written[port] - queue->written[port];
	}
}

/*
 * What an operation must move, and did not while it ran, was moved earlier. So was a copy
 * that has been taken from it, but for which it read too little.
 */
static void return_early_bytes(const struct network_stream *stream, const struct memory_map *map,
			       struct op_traffic *ops, unsigned int port)
{
	double read = 0, written = 0;

	for (size_t i = stream->num_ops - 1; i > 0; i--) {
		const struct operation *op = operation_of(stream->ops[i]);
		bool writes = port_of(map, &op->operands[OPERAND_OUTPUT]) == port;
		double least_writes = writes ? least_bytes(op, OPERAND_OUTPUT) : 0;

		read = fmax(least_reads(map, op, port) - (ops[i].own_reads[port] - read), 0);
		written = fmax(least_writes - (ops[i].own_writes[port] - written), 0);
		ops[i].caused[port] += read + written;
		ops[i - 1].caused[port] -= read + written;
	}
}

void charge_traffic(const struct network_stream *stream, const struct memory_map *map,
		    struct op_traffic *ops)
{
	struct copy_queue queue = { .map = map, .stream = stream->decoded }, all = queue;
	const struct operation *copy;

	for (size_t i = 0; i < stream->num_ops; i++)
		for (unsigned int port = 0; port < NUM_PORTS; port++)
			ops[i].caused[port] = ops[i].read[port] + ops[i].written[port];
	if (!map->ports_known)
		return;

	for (size_t i = 0; i < stream->num_ops; i++)
		discharge(&queue, stream, i, &ops[i]);
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		return_early_bytes(stream, map, ops, port);
	for (; (copy = next_copy(&all, stream->size)); all.next++) {
		struct op_traffic *op =
			&ops[network_op_at(stream, (copy->consumer ?: copy)->public.offset)];

		charge(op, port_of(map, &copy->operands[OPERAND_INPUT]),
		       (double)copy->public.bytes);
		charge(op, port_of(map, &copy->operands[OPERAND_OUTPUT]),
		       (double)copy->public.bytes);
	}
}
