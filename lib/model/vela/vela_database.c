// SPDX-License-Identifier: MIT
/* Joins queue to optimised to source in Vela's database. */
#include "vela_database.h"

#include <math.h>

#include "array.h"
#include "error.h"
#include "model/operation.h"
#include "text_list.h"
#include "vela_table.h"

/* In operations. The limit keeps the search linear. */
#define MAX_LOOK_BACK 64

enum {
	QUEUE,
	OPTIMISED,
	SOURCE,
	PERF,
	GROUP,
	NUM_TABLES
};
enum {
	QUEUE_STREAM,
	QUEUE_OFFSET,
	QUEUE_OPTIMISED
};
/* Of both source and optimised. */
enum {
	OP_ID,
	OP_OPERATOR,
	OP_HEIGHT,
	OP_WIDTH,
	OP_DEPTH,
	OP_LINK
};
enum {
	PERF_ID,
	PERF_SOURCE,
	PERF_NAME,
	PERF_CYCLES
};
enum {
	GROUP_MEMBER,
	GROUP_LEADER
};

static const struct column queue_columns[] = {
	{ "cmdstream_id", COLUMN_ID, false },
	{ "offset", COLUMN_ID, false },
	{ "optimised_id", COLUMN_ID, false },
};

static const struct column optimised_columns[] = {
	{ "id", COLUMN_ID, false },	   { "operator", COLUMN_TEXT, false },
	{ "ofm_h", COLUMN_NUMBER, false }, { "ofm_w", COLUMN_NUMBER, false },
	{ "ofm_d", COLUMN_NUMBER, false }, { "source_id", COLUMN_ID, false },
};

static const struct column source_columns[] = {
	{ "id", COLUMN_ID, false },	   { "operator", COLUMN_TEXT, false },
	{ "ofm_h", COLUMN_NUMBER, false }, { "ofm_w", COLUMN_NUMBER, false },
	{ "ofm_d", COLUMN_NUMBER, false }, { "ext_key", COLUMN_ID, true },
};

static const struct column perf_columns[] = {
	{ "id", COLUMN_ID, false },
	{ "source_id", COLUMN_ID, false },
	{ "name", COLUMN_TEXT, false },
	{ "op_cycles", COLUMN_NUMBER, false },
};

static const struct column group_columns[] = {
	{ "id", COLUMN_ID, false },
	{ "group_id", COLUMN_ID, false },
};

struct join {
	struct network *network;
	const char *path;
	struct table tables[NUM_TABLES];
	uint32_t *source_layer; /* by a row's order; 1 + the layer, or 0 */
	size_t *optimised_part; /* likewise */
	struct vela_schedule *schedule;
	bool covers_model;
	struct ethosu_mon_error *error;
};

/* Vela 3 has no ext_key. It numbers operators as it meets them, and up to 3.5 the inputs too. */
static void number_sources(struct table *sources)
{
	double inputs = 0;

	for (size_t i = 0; i < sources->num_rows; i++) {
		struct cell *cells = sources->rows[i].cells;

		inputs += !strcasecmp(cells[OP_OPERATOR].text, "Placeholder");
		if (isnan(cells[OP_LINK].number))
			cells[OP_LINK].number = cells[OP_ID].number - inputs;
	}
}

static uint32_t add_layer(struct join *join, const struct row *row, bool is_source)
{
	double index = is_source ? row_number(row, OP_LINK) : -1;
	struct layer layer = {
		.operator_name = row->cells[OP_OPERATOR].text,
		.source_index = (int64_t)fmax(index, -1),
		.shape = { (uint32_t)fmin(row_number(row, OP_HEIGHT), UINT32_MAX),
			   (uint32_t)fmin(row_number(row, OP_WIDTH), UINT32_MAX),
			   (uint32_t)fmin(row_number(row, OP_DEPTH), UINT32_MAX) },
		.estimate_cycles = NAN,
	};

	return network_add_layer(join->network, &layer);
}

/* The layer of the nearest earlier operation whose output this one reads, or NO_LAYER. */
static uint32_t layer_before(const struct network_stream *stream, size_t index)
{
	const struct operand_access *input =
		&operation_of(stream->ops[index])->operands[OPERAND_INPUT];

	for (size_t i = index; i-- > index - MIN(index, MAX_LOOK_BACK);)
		if (operands_overlap(input,
				     &operation_of(stream->ops[i])->operands[OPERAND_OUTPUT]))
			return stream->layer_of[i];
	return NO_LAYER;
}

/*
 * An operator with no source is one that Vela added, such as the Add that ends each
 * concatenation in NXP's. It is a part of the layer before. Returns NULL if memory ran out.
 */
static struct vela_part *find_part(struct join *join, const struct row *optimised,
				   const struct network_stream *stream, size_t index)
{
	const struct row *source = table_find(&join->tables[SOURCE],
					      row_number(optimised, OP_LINK));
	struct vela_schedule *schedule = join->schedule;
	struct vela_part *part = &schedule->parts[schedule->num_parts];

	if (join->optimised_part[optimised->order])
		return &schedule->parts[join->optimised_part[optimised->order] - 1];

	part->layer = source ? join->source_layer[source->order] - 1 : layer_before(stream, index);
	if (part->layer == NO_LAYER)
		part->layer = add_layer(join, source ?: optimised, source);
	if (part->layer == NO_LAYER ||
	    !(part->operator_name = strdup(optimised->cells[OP_OPERATOR].text)))
		return NULL;
	if (source)
		join->source_layer[source->order] = part->layer + 1;
	part->stream = stream - join->network->streams;
	join->optimised_part[optimised->order] = ++schedule->num_parts;
	return part;
}

/*
 * Each row is at an operation, @skew bytes on. Vela 5 makes many operations of one
 * transposition, and gives only the last a row. Those have no weights.
 */
static bool rows_fit_with(const struct row *rows, size_t count, const struct network_stream *stream,
			  double skew)
{
	const struct ethosu_mon_operation *op;
	size_t row = 0;

	for (size_t i = 0; (op = ethosu_mon_stream_get_operation(stream->decoded, i)); i++) {
		if (row < count && row_number(&rows[row], QUEUE_OFFSET) == op->offset + skew)
			row++;
		else if (op->kind != ETHOSU_MON_OPERATION_DMA &&
			 (row == count || skew || op->bytes ||
			  row_number(&rows[row], QUEUE_OFFSET) < op->offset))
			return false;
	}
	return row == count;
}

/* Vela 5 gives the offset of an operation's word, and Vela 3 the one after it. */
static bool rows_fit(const struct row *rows, size_t count, const struct network_stream *stream)
{
	return stream->layer_of[0] == NO_LAYER &&
	       (rows_fit_with(rows, count, stream, 0) || rows_fit_with(rows, count, stream, 4));
}

int vela_fail_mismatch(const struct network *network, const char *path,
		       struct ethosu_mon_error *error)
{
	return fail(error, EBADMSG, "%s does not match %s: use the files of one run of Vela", path,
		    network->model_name ?: "the command streams that ran");
}

/*
 * The database lists streams in the file's order, so it takes the first that fits. ExecuTorch
 * runs Vela once for each, and keeps only the last one's database, so there it takes the last.
 */
static struct network_stream *find_stream(struct join *join, const struct row *rows, size_t count)
{
	struct network *network = join->network;
	struct network_stream *found = NULL;
	size_t total = network->num_streams;

	for (size_t i = 0; i < total; i++) {
		size_t index = network->facts.kind == MODEL_EXECUTORCH ? total - 1 - i : i;
		struct network_stream *stream = &network->streams[index];

		if ((!found || stream->place_in_file < found->place_in_file) &&
		    rows_fit(rows, count, stream))
			found = stream;
	}
	return found;
}

static int join_stream(struct join *join, const struct row *rows, size_t count)
{
	struct network_stream *stream = find_stream(join, rows, count);

	if (!stream)
		return vela_fail_mismatch(join->network, join->path, join->error);
	for (size_t i = 0, row = 0; i < stream->num_ops; i++) {
		const struct row *optimised;
		struct vela_part *part;
		double id;

		/* In Vela 3, the row of the operation before can be at this one's offset. */
		if (count == stream->num_ops)
			row = i;
		while (row + 1 < count &&
		       row_number(&rows[row], QUEUE_OFFSET) < stream->ops[i]->offset)
			row++;
		id = row_number(&rows[row], QUEUE_OPTIMISED);
		optimised = table_find(&join->tables[OPTIMISED], id);
		if (!optimised)
			return fail(join->error, EBADMSG,
				    "%s is corrupt: its queue names operator %.0f, which it lacks",
				    join->path, id);
		part = find_part(join, optimised, stream, i);
		if (!part)
			return fail_memory(join->error);
		part->macs += (double)stream->ops[i]->macs;
		stream->layer_of[i] = part->layer;
	}
	return 0;
}

static int join_queue(struct join *join)
{
	const struct table *queue = &join->tables[QUEUE];
	const struct network *network = join->network;

	for (size_t first = 0, end = 0; first < queue->num_rows; first = end) {
		double id = row_number(&queue->rows[first], QUEUE_STREAM);
		int ret;

		while (end < queue->num_rows && row_number(&queue->rows[end], QUEUE_STREAM) == id)
			end++;
		ret = join_stream(join, &queue->rows[first], end - first);
		if (ret)
			return ret;
	}

	join->covers_model = true;
	for (size_t i = 0; i < network->num_streams; i++)
		join->covers_model &= network->streams[i].layer_of[0] != NO_LAYER ||
				      network->streams[i].ops[0]->kind == ETHOSU_MON_OPERATION_DMA;
	if (!join->covers_model &&
	    (!queue->num_rows || (network->model_name && network->facts.kind != MODEL_EXECUTORCH)))
		return vela_fail_mismatch(network, join->path, join->error);
	return 0;
}

void layer_add_estimate(struct layer *layer, double cycles)
{
	layer->estimate_cycles = cycles +
				 (isnan(layer->estimate_cycles) ? 0 : layer->estimate_cycles);
}

static struct layer *perf_layer(const struct join *join, const struct row *perf)
{
	const struct row *source =
		perf ? table_find(&join->tables[SOURCE], row_number(perf, PERF_SOURCE)) : NULL;

	if (!source || !join->source_layer[source->order])
		return NULL;
	return &join->network->layers[join->source_layer[source->order] - 1];
}

/* A source operator with no operation of its own is named on the layer that absorbed it. */
static int note_fusion(const struct join *join, const struct row *perf)
{
	const struct row *source = table_find(&join->tables[SOURCE], row_number(perf, PERF_SOURCE));
	const struct row *group = table_find(&join->tables[GROUP], row_number(perf, PERF_ID));
	struct layer *host;
	char *fused;
	int ret;

	if (!source || !group)
		return 0;
	host = perf_layer(join, table_find(&join->tables[PERF], row_number(group, GROUP_LEADER)));
	if (!host)
		return 0;
	fused = text_format("%s%s%s", host->fused ?: "", host->fused ? "+" : "",
			    source->cells[OP_OPERATOR].text);
	ret = fused ? layer_set_text(&host->fused, fused) : -ENOMEM;
	free(fused);
	return ret;
}

static int take_estimates(const struct join *join)
{
	const struct table *perf = &join->tables[PERF];
	struct vela_schedule *schedule = join->schedule;

	for (size_t i = 0; i < perf->num_rows; i++) {
		const struct row *row = &perf->rows[i];
		struct layer *layer = perf_layer(join, row);

		/* A layer is known by its output, which is that of its last part. */
		if (layer ? layer_set_text(&layer->name, row->cells[PERF_NAME].text) :
			    note_fusion(join, row))
			return fail_memory(join->error);
		if (layer)
			layer_add_estimate(layer, row_number(row, PERF_CYCLES));
		if (join->covers_model)
			schedule->total_cycles += row_number(row, PERF_CYCLES);
	}
	schedule->has_estimates = perf->num_rows;
	schedule->num_estimates = perf->num_rows;
	return 0;
}

static int join_tables(struct join *join)
{
	size_t num_optimised = join->tables[OPTIMISED].num_rows;
	int ret;

	for (size_t i = 0; i < NUM_TABLES; i++) {
		if (i <= SOURCE && !join->tables[i].found)
			return fail(join->error, EBADMSG,
				    "%s is not a debug database of Vela: it has no %s table",
				    join->path, join->tables[i].name);
		table_sort(&join->tables[i]);
	}
	number_sources(&join->tables[SOURCE]);
	join->source_layer = array_new(join->tables[SOURCE].num_rows, sizeof(*join->source_layer));
	join->optimised_part = array_new(num_optimised, sizeof(*join->optimised_part));
	join->schedule->parts = array_new(num_optimised + 1, sizeof(*join->schedule->parts));
	if (!join->source_layer || !join->optimised_part || !join->schedule->parts)
		return fail_memory(join->error);

	network_clear_layers(join->network);
	ret = join_queue(join);
	if (ret)
		return ret;
	join->network->named = true;
	return take_estimates(join);
}

int vela_read_database(struct network *network, const char *path, struct vela_schedule *schedule,
		       struct ethosu_mon_error *error)
{
	struct join join = {
		.network = network,
		.path = path,
		.tables = {
			[QUEUE] = { TABLE("queue", queue_columns) },
			[OPTIMISED] = { TABLE("optimised", optimised_columns) },
			[SOURCE] = { TABLE("source", source_columns) },
			[PERF] = { TABLE("perf", perf_columns) },
			[GROUP] = { TABLE("group", group_columns) },
		},
		.schedule = schedule,
		.error = error,
	};
	int ret = table_read_database(join.tables, NUM_TABLES, path, error);

	if (!ret)
		ret = join_tables(&join);
	for (size_t i = 0; i < NUM_TABLES; i++)
		table_free(&join.tables[i]);
	free(join.source_layer);
	free(join.optimised_part);
	return ret;
}

void vela_schedule_free(struct vela_schedule *schedule)
{
	for (size_t i = 0; i < schedule->num_parts; i++)
		free(schedule->parts[i].operator_name);
	free(schedule->parts);
}
