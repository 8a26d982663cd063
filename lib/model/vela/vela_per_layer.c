// SPDX-License-Identifier: MIT
/* The per-layer table has no ids, but its rows follow the schedule. */
#include <math.h>

#include "array.h"
#include "error.h"
#include "vela_database.h"
#include "vela_table.h"

/* Ethos-U85-2048, on sparse weights. */
#define MOST_MACS_PER_CYCLE 4096

enum {
	CSV_OPERATOR,
	CSV_NAME,
	CSV_CYCLES,
	CSV_MACS,
	CSV_NPU_CYCLES
};

static const struct column per_layer_columns[] = {
	{ "NNG Operator", COLUMN_TEXT, false }, { "Name", COLUMN_TEXT, false },
	{ "Op Cycles", COLUMN_NUMBER, false },	{ "MAC Count", COLUMN_NUMBER, true },
	{ "NPU", COLUMN_NUMBER, true },
};

/* A row with no operator is a total that a user added. */
static bool is_operator(const struct row *row)
{
	return *row->cells[CSV_OPERATOR].text;
}

/* Catches thousands that pass for a fraction because the table's other numbers have one. */
static int check_cycles(const struct table *csv, const char *path, struct ethosu_mon_error *error)
{
	for (size_t i = 0; i < csv->num_rows; i++) {
		const struct row *row = &csv->rows[i];
		double cycles = row_number(row, CSV_CYCLES);
		double least = fmax(row_number(row, CSV_NPU_CYCLES),
				    row_number(row, CSV_MACS) / MOST_MACS_PER_CYCLE);

		if (is_operator(row) && cycles > 0 && 2 * cycles < least)
			return fail(
				error, EBADMSG,
				"%s: row %zu has %g for 'Op Cycles', but its work takes at least %.0f: "
				"save it with no thousands separators",
				path, i + 1, cycles, least);
	}
	return 0;
}

static bool macs_agree(double listed, double decoded)
{
	return fabs(listed - decoded) <= 0.25 * decoded + 1000;
}

/* For these, Vela counts MACs as we do. So they show a table whose rows have been sorted. */
static bool has_comparable_macs(const char *name)
{
	return !strcasecmp(name, "Conv2DBias") || !strcasecmp(name, "DepthwiseConv2DBias") ||
	       !strcasecmp(name, "FullyConnected");
}

/*
 * Gives each part from @first on its row. Rows for the CPU, for copies and for
 * fused operators have no part. Returns whether all fits.
 */
static bool align_rows(const struct vela_schedule *schedule, const struct table *csv, size_t first,
		       const struct row **rows)
{
	double listed_macs = 0, decoded_macs = 0;
	size_t next = first, skipped = 0;

	for (size_t i = 0; i < csv->num_rows; i++) {
		const struct row *row = &csv->rows[i];
		const struct vela_part *part = &schedule->parts[next];
		const char *name = row->cells[CSV_OPERATOR].text;

		if (next == schedule->num_parts || strcasecmp(name, part->operator_name) != 0) {
			skipped += is_operator(row) && row_number(row, CSV_CYCLES) > 0 &&
				   !strcasestr(name, "mem");
			continue;
		}
		rows[next++] = row;
		if (isnan(row_number(row, CSV_MACS)))
			continue;
		if (has_comparable_macs(name) && !macs_agree(row_number(row, CSV_MACS), part->macs))
			return false;
		listed_macs += row_number(row, CSV_MACS);
		decoded_macs += part->macs;
	}
	return next == schedule->num_parts && !skipped && macs_agree(listed_macs, decoded_macs);
}

static size_t first_part_of_last_stream(const struct vela_schedule *schedule)
{
	size_t first = schedule->num_parts;

	while (first &&
	       schedule->parts[first - 1].stream == schedule->parts[schedule->num_parts - 1].stream)
		first--;
	return first;
}

/* The parts of a layer are named after its output, with a suffix each: keep what they share. */
static int merge_name(struct layer *layer, const char *name)
{
	size_t length = 0;

	while (layer->name && layer->name[length] && layer->name[length] == name[length])
		length++;
	if (!length)
		return layer_set_text(&layer->name, name);
	if (layer->name[length]) {
		while (length > 1 && layer->name[length - 1] == '_')
			length--;
		layer->name[length] = '\0';
	}
	return 0;
}

static int take_rows(struct network *network, struct vela_schedule *schedule,
		     const struct table *csv, size_t first, const struct row **rows)
{
	for (size_t i = first; i < schedule->num_parts; i++) {
		struct layer *layer = &network->layers[schedule->parts[i].layer];

		if (merge_name(layer, rows[i]->cells[CSV_NAME].text))
			return -ENOMEM;
		layer_add_estimate(layer, row_number(rows[i], CSV_CYCLES));
	}
	for (size_t i = 0; i < csv->num_rows && !first; i++)
		if (is_operator(&csv->rows[i]))
			schedule->total_cycles += row_number(&csv->rows[i], CSV_CYCLES);
	schedule->has_estimates = true;
	schedule->num_estimates = csv->num_rows;
	return 0;
}

int vela_read_per_layer(struct network *network, const char *path, struct vela_schedule *schedule,
			struct ethosu_mon_error *error)
{
	const struct row **rows = array_new(schedule->num_parts, sizeof(void *));
	struct table csv = { TABLE("per-layer", per_layer_columns) };
	int ret = rows ? table_read_csv(&csv, path, error) : fail_memory(error);
	size_t first = 0;

	if (!ret)
		ret = check_cycles(&csv, path, error);
	if (ret)
		goto out;

	/* Vela 3.5 writes the file anew for each NPU operator, so it has only the last. */
	if (!align_rows(schedule, &csv, first, rows)) {
		first = first_part_of_last_stream(schedule);
		if (!align_rows(schedule, &csv, first, rows)) {
			ret = fail(
				error, EBADMSG,
				"%s does not match %s: use the files of one run of Vela, and do not sort the rows",
				path, network->model_name ?: "the command streams that ran");
			goto out;
		}
	}
	if (take_rows(network, schedule, &csv, first, rows))
		ret = fail_memory(error);
	else if (first)
		ret = facts_add_warning(
			&network->facts, error,
			"%s covers only the last job, so the other layers have no names or estimates.",
			path);
out:
	table_free(&csv);
	free(rows);
	return ret;
}
