// SPDX-License-Identifier: MIT
#include "layer_table.h"

#include "cells.h"
#include "cli/alloc.h"
#include "cpu_rows.h"
#include "labels.h"

#define OPERATOR_WIDTH 12
#define NAME_WIDTH 17
#define SHAPE_WIDTH 11
#define TIME_WIDTH 7
/* Where a CPU operator's reason starts: after the labels and the time. */
#define REASON_COLUMN (4 + OPERATOR_WIDTH + 1 + NAME_WIDTH + 1 + SHAPE_WIDTH + 1 + TIME_WIDTH + 2)

struct table {
	FILE *out;
	const struct view *view;
	const struct profile *profile;
	char **labels;
	bool has_shared_time;
};

static void put_figure(FILE *out, double number, int decimals, int width, bool uncertain)
{
	bool marked = uncertain && !isnan(number);
	char text[40];

	snprintf(text, sizeof(text), "%s%s", marked ? "~" : "",
		 format_fixed(number, decimals, width - marked).text);
	fprintf(out, " %*s", width, text);
}

static double rounded_up(double margin)
{
	return ceil(1000 * margin) / 10;
}

static void put_figures(const struct table *table, const struct cost *cost, double estimate_cycles)
{
	const struct profile *profile = table->profile;
	FILE *out = table->out;

	put_figure(out, table_time(profile, cost->cycles.value), 1, TIME_WIDTH,
		   is_uncertain(cost, FIGURE_TIME));
	put_figure(out, table_time(profile, estimate_cycles), 1, 6, false);
	put_figure(out, 100 * cost->share, 1, 5, is_uncertain(cost, FIGURE_TIME));
	put_figure(out, rounded_up(cost->share_margin), 1, 4, false);
	put_figure(out, 100 * cost->utilisation, 0, 4, is_uncertain(cost, FIGURE_UTILISATION));
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		put_figure(out, cost->bytes[port] / 1000, 1, 6,
			   is_uncertain(cost, FIGURE_BYTES + port));
}

static void put_bound(const struct table *table, enum bound bound, bool uncertain)
{
	fprintf(table->out, " %s%s\n", uncertain ? "~" : "",
		bound_label(table->profile, bound) ?: "-");
}

static void put_labels(FILE *out, const char *number, const char *operator_name, const char *name,
		       const char *shape)
{
	/* A long number takes its room from the operator. */
	int used = fprintf(out, "%3s ", number);

	put_cell(out, operator_name, OPERATOR_WIDTH + 4 - used, false);
	putc(' ', out);
	put_cell(out, name, NAME_WIDTH, true);
	putc(' ', out);
	put_cell(out, shape, SHAPE_WIDTH, false);
}

static void put_heading(const struct table *table)
{
	static const char format[] = " %7s %6s %5s %4s %4s %6s %6s%s\n";
	const struct memory_map *memory = &table->profile->memory;
	const char *unit = table_time_unit(table->profile);

	put_labels(table->out, "#", "Operator", "Name", "Output");
	if (!table->profile->num_layers) {
		fprintf(table->out, " %7s  Likely reason\n", "Time us");
		return;
	}
	fprintf(table->out, format, "Time", "Vela", "Share", "+/-", "Util", memory->labels[0],
		memory->labels[1], " Bound");
	put_labels(table->out, "", "", "", "HxWxC");
	fprintf(table->out, format, unit, unit, "%", "%", "%", "kB", "kB", "");
}

static void put_operation(const struct table *table, const struct profile_op *op)
{
	const struct ethosu_mon_operation *decoded = op->decoded;
	struct shape shape = { decoded->height, decoded->width, decoded->depth };
	char name[40], place[40];

	snprintf(name, sizeof(name), " %s", decoded->name);
	snprintf(place, sizeof(place), "%zu:0x%04x k%ux%u", op->stream, decoded->offset,
		 decoded->kernel_height, decoded->kernel_width);
	put_labels(table->out, "", name, place, format_shape(shape).text);
	put_figures(table, &op->cost, NAN);
	put_bound(table, op->cost.bound, is_uncertain(&op->cost, FIGURE_BOUND));
}

static void put_details(FILE *out, const struct profile_layer *row)
{
	if (row->layer->name)
		put_paragraph(out, "    Name: ", row->layer->name);
	if (row->cost.stall)
		fprintf(out, "    Waits most for: %s%s (%.0f%% of its time)\n",
			is_uncertain(&row->cost, FIGURE_STALL) ? "~" : "", row->cost.stall,
			100 * row->cost.stall_share);
}

static void put_layer(const struct table *table, const struct profile_layer *row)
{
	char *operator_name = full_operator(row->layer), place[40];
	const char *name = table->labels[row->index];

	if (!*name && row->num_ops == 1) {
		snprintf(place, sizeof(place), "%zu:0x%04x", row->ops[0]->stream,
			 row->ops[0]->decoded->offset);
		name = place;
	}
	put_labels(table->out, format_fixed((double)row->index, 0, 7).text, operator_name, name,
		   format_shape(row->layer->shape).text);
	put_figures(table, &row->cost, row->layer->estimate_cycles);
	put_bound(table, row->cost.bound, is_uncertain(&row->cost, FIGURE_BOUND));
	for (size_t i = 0; i < row->num_ops && table->view->operations; i++)
		put_operation(table, row->ops[i]);
	if (table->view->layer)
		put_details(table->out, row);
	free(operator_name);
}

/* In the unit of the Time column, which is cycles only if the clock is not known. */
static void put_cpu_time(const struct table *table, double ns)
{
	bool in_cycles = table->profile->num_layers && !table->profile->clock_hz;

	put_figure(table->out, in_cycles ? NAN : ns / 1000, 1, TIME_WIDTH, false);
}

/* ExecuTorch's kernels have names such as "quantized_decomposed::quantize_per_tensor". */
static const char *without_namespace(const char *type)
{
	const char *colon = strrchr(type, ':');

	return colon && colon[1] ? colon + 1 : type;
}

static void put_cpu_run(struct table *table, struct cpu_run run)
{
	const struct profile *profile = table->profile;
	FILE *out = table->out;

	table->has_shared_time |= run.count > 1 && !isnan(run.ns);
	for (size_t i = run.first; i < run.first + run.count; i++) {
		const struct cpu_operator *op = &profile->network->facts.cpu_operators[i];
		const char *reason = cpu_reason_text(op->reason);

		put_labels(out, "CPU", without_namespace(op->type),
			   table->labels[profile->num_layers + i], op->shape ?: "");
		if (i == run.first || isnan(run.ns))
			put_cpu_time(table, run.ns);
		else
			fprintf(out, " %*s", TIME_WIDTH, "^");
		if (reason) {
			fputs("  ", out);
			put_wrapped(out, reason, REASON_COLUMN);
		} else {
			putc('\n', out);
		}
	}
}

void put_layer_table(FILE *out, const struct view *view)
{
	const struct profile *profile = view->profile;
	struct table table = { out, view, profile, layer_labels(profile, NAME_WIDTH), false };
	struct cpu_run run = cpu_run_at(profile, 0);

	if (profile->num_layers && (view->layer || view->top))
		run.count = 0;
	put_heading(&table);
	for (size_t i = 0; i < view->num_rows; i++) {
		for (; view_is_in_order(view) && runs_before(run, view->rows[i]);
		     run = cpu_run_after(profile, run))
			put_cpu_run(&table, run);
		put_layer(&table, view->rows[i]);
	}
	for (; run.count; run = cpu_run_after(profile, run))
		put_cpu_run(&table, run);

	if (profile->num_layers) {
		put_labels(out, "", "NPU total", "", "");
		put_figures(&table, &profile->total, profile->estimate_cycles);
		put_bound(&table, profile->verdict.npu_bound, false);
	}
	if (table.has_shared_time)
		fputs("    ^ The operator's time is included in the figure above it.\n", out);
	free_labels(table.labels);
}

void put_operator_table(FILE *out, const struct profile *profile)
{
	static const char format[] = "%-28s %6s %7s %5s %4s %4s %8s\n";

	fprintf(out, format, "Operator", "Layers", "Time", "Share", "+/-", "Util", "Traffic");
	fprintf(out, format, "", "", table_time_unit(profile), "%", "%", "%", "kB");
	for (size_t i = 0; i < profile->operators.count; i++) {
		const struct operator_total *total = &profile->operators.items[i];

		put_cell(out, total->name, 28, false);
		fprintf(out, " %6zu", total->num_layers);
		put_figure(out, table_time(profile, total->cycles.value), 1, 7, total->uncertain);
		put_figure(out, 100 * total->share, 1, 5, total->uncertain);
		put_figure(out, rounded_up(total->share_margin), 1, 4, false);
		put_figure(out, 100 * total->utilisation, 0, 4, total->uncertain);
		put_figure(out, total->bytes / 1000, 1, 8, total->uncertain_bytes);
		putc('\n', out);
	}
}
