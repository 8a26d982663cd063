// SPDX-License-Identifier: MIT
/* A profile for a terminal of 100 columns. */
#include <math.h>

#include "common/alloc.h"
#include "cells.h"
#include "view.h"

#define OPERATOR_WIDTH 12
#define NAME_WIDTH 17
#define SHAPE_WIDTH 11
/* Bytes with a wider margin than this are marked. */
#define ROUGH_BYTES 0.1

static void put_bytes(FILE *out, double bytes, double margin)
{
	bool rough = margin > ROUGH_BYTES * bytes && margin >= 50;
	char text[40];

	snprintf(text, sizeof(text), "%s%s", rough ? "~" : "",
		 format_fixed(bytes / 1000, 1, 6 - rough).text);
	fprintf(out, " %6s", text);
}

static void put_figures(FILE *out, const struct profile *profile, const struct cost *cost,
			double estimate_cycles)
{
	fprintf(out, " %7s %6s %5s %4s %4s",
		format_fixed(table_time(profile, cost->cycles.value), 1, 7).text,
		format_fixed(table_time(profile, estimate_cycles), 1, 6).text,
		format_fixed(100 * cost->share, 1, 5).text,
		format_fixed(ceil(1000 * cost->share_margin) / 10, 1, 4).text,
		format_fixed(100 * cost->mac_utilisation, 0, 4).text);
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		put_bytes(out, cost->bytes[port], cost->bytes_margin[port]);
	fprintf(out, " %s\n", cost->stall ?: "-");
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

static void put_heading(FILE *out, const struct profile *profile)
{
	static const char format[] = " %7s %6s %5s %4s %4s %6s %6s%s\n";
	const char *product = profile->recording.source.product, *unit = table_time_unit(profile);

	put_labels(out, "#", "Operator", "Name", "Output");
	fprintf(out, format, "Time", "Vela", "Share", "+/-", "MAC", port_name(0, product),
		port_name(1, product), " Stall");
	put_labels(out, "", "", "", "HxWxC");
	fprintf(out, format, unit, unit, "%", "%", "%", "kB", "kB", "");
}

static void put_operation(FILE *out, const struct profile *profile, const struct profile_op *op)
{
	const struct ethosu_mon_operation *decoded = op->decoded;
	char name[40], place[40];

	snprintf(name, sizeof(name), " %s", decoded->name);
	snprintf(place, sizeof(place), "%zu:0x%04x k%ux%u", op->stream, decoded->offset,
		 decoded->kernel_height, decoded->kernel_width);
	put_labels(out, "", name, place,
		   format_shape((struct shape){ decoded->height, decoded->width, decoded->depth })
			   .text);
	put_figures(out, profile, &op->cost, NAN);
}

static void put_layer(FILE *out, const struct view *view, const struct profile_layer *row)
{
	char *operator_name = full_operator(row->layer), *name = short_name(row->layer);

	if (!*name && row->num_ops == 1) {
		free(name);
		name = text_printf("%zu:0x%04x", row->ops[0]->stream, row->ops[0]->decoded->offset);
	}
	put_labels(out, format_fixed((double)row->index, 0, 7).text, operator_name, name,
		   format_shape(row->layer->shape).text);
	put_figures(out, view->profile, &row->cost, row->layer->estimate_cycles);
	for (size_t i = 0; i < row->num_ops && view->operations; i++)
		put_operation(out, view->profile, row->ops[i]);
	if (view->layer && row->layer->name)
		put_paragraph(out, "    Name: ", row->layer->name);
	free(operator_name);
	free(name);
}

static void put_owned_paragraph(FILE *out, char *text)
{
	put_paragraph(out, "", text);
	free(text);
}

int write_table(FILE *out, const struct view *view)
{
	const struct profile *profile = view->profile;

	put_paragraph(out, "", profile->verdict.text);
	put_owned_paragraph(out, describe_costliest(profile));
	putc('\n', out);
	put_owned_paragraph(out, describe_target(profile));
	put_owned_paragraph(out, describe_totals(profile));
	putc('\n', out);

	put_heading(out, profile);
	for (size_t i = 0; i < view->num_rows; i++)
		put_layer(out, view, view->rows[i]);
	put_labels(out, "", "Total", "", "");
	put_figures(out, profile, &profile->total, profile->estimate_cycles);

	putc('\n', out);
	for (size_t i = 0; i < profile->notes.count; i++)
		put_paragraph(out, "- ", profile->notes.lines[i]);
	return 0;
}
