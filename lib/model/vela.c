// SPDX-License-Identifier: MIT
/* Joins queue to optimised to source in Vela's database, and adds names and estimates. */
#include "vela.h"

#include <limits.h>
#include <math.h>
#include <unistd.h>

#include "array.h"
#include "error.h"
#include "vela_table.h"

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
enum {
	CSV_OPERATOR,
	CSV_NAME,
	CSV_CYCLES,
	CSV_MACS
};

#define OP_COLUMNS                                                                    \
	{ "id", COLUMN_ID, false }, { "operator", COLUMN_TEXT, false },               \
		{ "ofm_h", COLUMN_NUMBER, false }, { "ofm_w", COLUMN_NUMBER, false }, \
	{                                                                             \
		"ofm_d", COLUMN_NUMBER, false                                         \
	}

static const struct table database_tables[NUM_TABLES] = {
	[QUEUE] = { .name = "queue",
		    .columns = { { "cmdstream_id", COLUMN_ID, false },
				 { "offset", COLUMN_ID, false },
				 { "optimised_id", COLUMN_ID, false } } },
	[OPTIMISED] = { .name = "optimised",
			.columns = { OP_COLUMNS, { "source_id", COLUMN_ID, false } } },
	[SOURCE] = { .name = "source", .columns = { OP_COLUMNS, { "ext_key", COLUMN_ID, true } } },
	[PERF] = { .name = "perf",
		   .columns = { { "id", COLUMN_ID, false },
				{ "source_id", COLUMN_ID, false },
				{ "name", COLUMN_TEXT, false },
				{ "op_cycles", COLUMN_NUMBER, false } } },
	[GROUP] = { .name = "group",
		    .columns = { { "id", COLUMN_ID, false }, { "group_id", COLUMN_ID, false } } },
};

static const struct table per_layer_table = {
	.name = "per-layer",
	.columns = { { "NNG Operator", COLUMN_TEXT, false },
		     { "Name", COLUMN_TEXT, false },
		     { "Op Cycles", COLUMN_NUMBER, false },
		     { "MAC Count", COLUMN_NUMBER, true } },
};

/* An optimised operator, in the order of its first operation: a row of the CSV. */
struct step {
	const char *operator_name;
	uint32_t layer;
	size_t stream;
	double macs;
};

struct join {
	struct network *network;
	const char *path;
	struct table tables[NUM_TABLES];
	uint32_t *source_layer; /* by a row's order; 1 + the layer, or 0 */
	size_t *optimised_step; /* likewise */
	struct step *steps;
	size_t num_steps;
	size_t next_stream;
	struct ethosu_mon_error *error;
};

static double number(const struct row *row, size_t column)
{
	return row->cells[column].number;
}

static uint32_t add_layer(struct join *join, const struct row *row, bool is_source)
{
	/* Vela 3 has no ext_key, and numbers its source operators from 0. */
	double index = isnan(number(row, OP_LINK)) ? number(row, OP_ID) : number(row, OP_LINK);
	struct layer layer = {
		.operator_name = row->cells[OP_OPERATOR].text,
		.source_index = is_source && index >= 0 ? (int64_t)index : -1,
		.shape = { (uint32_t)fmin(number(row, OP_HEIGHT), UINT32_MAX),
			   (uint32_t)fmin(number(row, OP_WIDTH), UINT32_MAX),
			   (uint32_t)fmin(number(row, OP_DEPTH), UINT32_MAX) },
		.estimate_cycles = NAN,
	};

	return network_add_layer(join->network, &layer);
}

/* NULL if memory has run out. */
static struct step *find_step(struct join *join, const struct row *optimised, size_t stream)
{
	const struct row *source = table_find(&join->tables[SOURCE], number(optimised, OP_LINK));
	struct step *step = &join->steps[join->num_steps];

	if (join->optimised_step[optimised->order])
		return &join->steps[join->optimised_step[optimised->order] - 1];

	if (source && join->source_layer[source->order])
		step->layer = join->source_layer[source->order] - 1;
	else
		step->layer = add_layer(join, source ?: optimised, source);
	if (step->layer == NO_LAYER)
		return NULL;

	if (source)
		join->source_layer[source->order] = 1 + step->layer;
	step->operator_name = optimised->cells[OP_OPERATOR].text;
	step->stream = stream;
	join->optimised_step[optimised->order] = ++join->num_steps;
	return step;
}

/* Vela 5 gives the offset of an operation's word, and Vela 3 the one after it. */
static bool rows_fit(const struct row *rows, size_t count, const struct network_stream *stream)
{
	double skew = number(rows, QUEUE_OFFSET) - stream->ops[0]->offset;

	if (count != stream->num_ops || stream->layer_of[0] != NO_LAYER || (skew != 0 && skew != 4))
		return false;
	for (size_t i = 0; i < count; i++)
		if (number(&rows[i], QUEUE_OFFSET) != stream->ops[i]->offset + skew)
			return false;
	return true;
}

static int fail_mismatch(const struct join *join, const char *path)
{
	return fail(join->error, EBADMSG,
		    "%s does not match %s: use the files of one run of Vela, or --no-names", path,
		    join->network->model_name ?: "the command streams that ran");
}

static int join_stream(struct join *join, const struct row *rows, size_t count)
{
	struct network *network = join->network;
	struct network_stream *stream = NULL;
	size_t index = 0;

	for (size_t tries = 0; tries < network->num_streams && !stream; tries++) {
		index = (join->next_stream + tries) % network->num_streams;
		if (rows_fit(rows, count, &network->streams[index]))
			stream = &network->streams[index];
	}
	if (!stream)
		return fail_mismatch(join, join->path);
	join->next_stream = index + 1;

	for (size_t i = 0; i < count; i++) {
		const struct row *optimised = table_find(&join->tables[OPTIMISED],
							 number(&rows[i], QUEUE_OPTIMISED));
		struct step *step;

		if (!optimised)
			return fail(join->error, EBADMSG,
				    "%s is corrupt: its queue names operator %.0f, which it lacks",
				    join->path, number(&rows[i], QUEUE_OPTIMISED));
		step = find_step(join, optimised, index);
		if (!step)
			return fail_memory(join->error);
		step->macs += (double)stream->ops[i]->macs;
		stream->layer_of[i] = step->layer;
	}
	return 0;
}

static int join_queue(struct join *join)
{
	const struct table *queue = &join->tables[QUEUE];
	const struct network *network = join->network;
	int ret = 0;

	for (size_t first = 0, end = 0; first < queue->num_rows && !ret; first = end) {
		while (end < queue->num_rows && number(&queue->rows[end], QUEUE_STREAM) ==
							number(&queue->rows[first], QUEUE_STREAM))
			end++;
		ret = join_stream(join, &queue->rows[first], end - first);
	}

	for (size_t i = 0; i < network->num_streams && network->model_name && !ret; i++)
		if (network->streams[i].layer_of[0] == NO_LAYER &&
		    network->streams[i].ops[0]->kind != ETHOSU_MON_OPERATION_DMA)
			ret = fail_mismatch(join, join->path);
	return ret;
}

static void add_estimate(struct layer *layer, double cycles)
{
	layer->estimate_cycles = cycles +
				 (isnan(layer->estimate_cycles) ? 0 : layer->estimate_cycles);
}

static int set_text(char **target, const char *text)
{
	char *copy = NULL;

	if (text && *text) {
		copy = strndup(text, LAYER_MAX_TEXT);
		if (!copy)
			return -ENOMEM;
	}
	free(*target);
	*target = copy;
	return 0;
}

static struct layer *perf_layer(const struct join *join, const struct row *perf)
{
	const struct row *source =
		perf ? table_find(&join->tables[SOURCE], number(perf, PERF_SOURCE)) : NULL;

	if (!source || !join->source_layer[source->order])
		return NULL;
	return &join->network->layers[join->source_layer[source->order] - 1];
}

/* A source operator with no operation of its own is named on the layer that absorbed it. */
static int note_fusion(const struct join *join, const struct row *perf)
{
	const struct row *source = table_find(&join->tables[SOURCE], number(perf, PERF_SOURCE));
	const struct row *group = table_find(&join->tables[GROUP], number(perf, PERF_ID));
	struct layer *host;
	char *fused;
	int ret;

	if (!source || !group)
		return 0;
	host = perf_layer(join, table_find(&join->tables[PERF], number(group, GROUP_LEADER)));
	if (!host)
		return 0;
	fused = text_format("%s%s%s", host->fused ?: "", host->fused ? "+" : "",
			    source->cells[OP_OPERATOR].text);
	ret = fused ? set_text(&host->fused, fused) : -ENOMEM;
	free(fused);
	return ret;
}

static int name_from_database(const struct join *join)
{
	const struct table *perf = &join->tables[PERF];

	for (size_t i = 0; i < perf->num_rows; i++) {
		const struct row *row = &perf->rows[i];
		struct layer *layer = perf_layer(join, row);

		if (!layer) {
			if (note_fusion(join, row))
				return fail_memory(join->error);
			continue;
		}
		/* A layer is known by its output, which is that of its last part. */
		if (set_text(&layer->name, row->cells[PERF_NAME].text))
			return fail_memory(join->error);
		add_estimate(layer, number(row, PERF_CYCLES));
	}
	return 0;
}

/* The parts of a layer are named after its output, with a suffix each: keep what they share. */
static int merge_name(struct layer *layer, const char *name)
{
	size_t length = 0;

	while (layer->name && layer->name[length] && layer->name[length] == name[length])
		length++;
	if (!length)
		return set_text(&layer->name, name);
	if (layer->name[length]) {
		while (length > 1 && layer->name[length - 1] == '_')
			length--;
		layer->name[length] = '\0';
	}
	return 0;
}

/*
 * The CSV has no ids, but follows the schedule. Rows for the CPU, for copies and
 * for fused operators have no operation, nor has a total that a user added.
 * Returns whether every step got a row, or -ENOMEM.
 */
static int align_rows(const struct join *join, const struct table *csv, size_t first, bool apply)
{
	double listed_macs = 0, decoded_macs = 0;
	size_t next = first, skipped = 0;

	for (size_t i = 0; i < csv->num_rows; i++) {
		const struct row *row = &csv->rows[i];
		const struct step *step = &join->steps[next];
		const char *name = row->cells[CSV_OPERATOR].text;

		if (next == join->num_steps || strcasecmp(name, step->operator_name) != 0) {
			skipped += *name && number(row, CSV_CYCLES) > 0 && !strcasestr(name, "mem");
			continue;
		}
		next++;
		if (!isnan(number(row, CSV_MACS))) {
			listed_macs += number(row, CSV_MACS);
			decoded_macs += step->macs;
		}
		if (apply) {
			if (merge_name(&join->network->layers[step->layer],
				       row->cells[CSV_NAME].text))
				return -ENOMEM;
			add_estimate(&join->network->layers[step->layer], number(row, CSV_CYCLES));
		}
	}
	return next == join->num_steps && !skipped &&
	       fabs(listed_macs - decoded_macs) <= 0.25 * decoded_macs + 1000;
}

static int apply_csv(const struct join *join, const struct table *csv, const char *path)
{
	size_t first = 0;
	int aligned;

	/* With several NPU operators, the file may cover only the last. */
	if (!align_rows(join, csv, 0, false))
		while (join->steps[first].stream != join->steps[join->num_steps - 1].stream)
			first++;
	aligned = align_rows(join, csv, first, true);
	if (aligned < 0)
		return fail_memory(join->error);
	return aligned ? 0 : fail_mismatch(join, path);
}

static int name_from_csv(const struct join *join, const char *path)
{
	struct table csv = per_layer_table;
	int ret = table_read_csv(&csv, path, join->error);

	if (!ret)
		ret = apply_csv(join, &csv, path);
	table_free(&csv);
	return ret;
}

static int join_tables(struct join *join, const char *per_layer)
{
	size_t num_optimised = join->tables[OPTIMISED].num_rows;
	int ret;

	for (size_t i = 0; i < NUM_TABLES; i++) {
		if (i <= SOURCE && !join->tables[i].num_rows)
			return fail(join->error, EBADMSG,
				    "%s is not a debug database of Vela: it has no %s table",
				    join->path, join->tables[i].name);
		table_sort(&join->tables[i]);
	}
	join->source_layer = array_new(join->tables[SOURCE].num_rows, sizeof(*join->source_layer));
	join->optimised_step = array_new(num_optimised, sizeof(*join->optimised_step));
	join->steps = array_new(num_optimised + 1, sizeof(*join->steps));
	if (!join->source_layer || !join->optimised_step || !join->steps)
		return fail_memory(join->error);

	network_clear_layers(join->network);
	ret = join_queue(join);
	if (ret)
		return ret;
	join->network->named = true;
	if (join->tables[PERF].num_rows)
		return name_from_database(join);
	if (per_layer)
		return name_from_csv(join, per_layer);
	return 0;
}

/* Unless @found is set: the file NAME@suffix beside @path, which is NAME@old_suffix. */
static void find_beside(const char *path, const char *old_suffix, const char *suffix,
			char found[PATH_MAX])
{
	size_t length = path ? strlen(path) : 0, cut = strlen(old_suffix);

	if (*found || length < cut || strcasecmp(path + length - cut, old_suffix) != 0)
		return;
	if (snprintf(found, PATH_MAX, "%.*s%s", (int)(length - cut), path, suffix) >= PATH_MAX ||
	    access(found, F_OK))
		*found = '\0';
}

static const char *find_beside_model(const char *model, const char *suffix, char found[PATH_MAX])
{
	find_beside(model, "_vela.tflite", suffix, found);
	find_beside(model, ".tflite", suffix, found);
	return *found ? found : NULL;
}

int vela_name_layers(struct network *network, const char *model_path,
		     const struct vela_files *files, struct text_list *warnings,
		     struct ethosu_mon_error *error)
{
	struct join join = { .network = network, .error = error };
	char found_database[PATH_MAX] = "", found_per_layer[PATH_MAX] = "";
	const char *database, *per_layer;
	int ret;

	if (files->ignore)
		return 0;
	database = files->database ?: find_beside_model(model_path, "_debug.xml", found_database);
	if (!database && files->per_layer)
		return fail(
			error, EINVAL,
			"--per-layer needs --debug-db: only the database ties layers to commands");
	if (!database)
		return 0;
	find_beside(database, "_debug.xml", "_per-layer.csv", found_per_layer);
	per_layer = files->per_layer ?:
			    find_beside_model(model_path, "_per-layer.csv", found_per_layer);

	join.path = database;
	memcpy(join.tables, database_tables, sizeof(join.tables));
	ret = table_read_database(join.tables, NUM_TABLES, database, error);
	if (!ret)
		ret = join_tables(&join, per_layer);
	if (!ret && files->per_layer && join.tables[PERF].num_rows &&
	    text_list_add(warnings, "%s is not read: %s has the names and estimates", per_layer,
			  database))
		ret = fail_memory(error);

	for (size_t i = 0; i < NUM_TABLES; i++)
		table_free(&join.tables[i]);
	free(join.source_layer);
	free(join.optimised_step);
	free(join.steps);
	return ret;
}

int vela_load(const char *path, const struct vela_files *files, struct ethosu_mon_model **model,
	      struct network *network, struct text_list *warnings, struct ethosu_mon_error *error)
{
	int ret = ethosu_mon_model_open(path, model, error);

	if (ret)
		return ret == -EINVAL ? -EBADMSG : ret;
	ret = network_add_model(network, *model, path, error);
	if (ret)
		return ret;
	return vela_name_layers(network, path, files, warnings, error);
}

int vela_check_target(const struct ethosu_mon_model *model, const char *path, const char *product,
		      unsigned int macs_per_cycle, struct ethosu_mon_error *error)
{
	const char *target = ethosu_mon_model_get_product(model);
	unsigned int target_macs = ethosu_mon_model_get_macs_per_cycle(model);

	/* Under NXP's firmware the size is not known until the NPU has run. */
	if (!strcmp(target, product) && (!macs_per_cycle || target_macs == macs_per_cycle))
		return 0;
	return fail(error, ENOEXEC,
		    "%s is for an ethos-%s-%u, but the NPU is an ethos-%s-%u: compile it with "
		    "--accelerator-config ethos-%s-%u",
		    path, target, target_macs, product, macs_per_cycle ?: target_macs, product,
		    macs_per_cycle ?: target_macs);
}
