// SPDX-License-Identifier: MIT
/* A row for each layer or, with --operations or --layer, for each of their operations. */
#include "cells.h"
#include "common/text.h"
#include "view.h"

static void put_text(FILE *out, const char *text)
{
	putc(',', out);
	put_csv_text(out, text ?: "");
}

static void put_header(FILE *out, const struct view *view)
{
	const struct recording *recording = &view->profile->recording;

	fputs("layer,operator,name,fused", out);
	fputs(view->operations ? ",stream,offset,kind" : ",operations,estimate_cycles", out);
	fputs(",height,width,depth,time_ns,cycles,cycles_margin,share,share_margin,macs,"
	      "mac_utilisation,port0_bytes,port0_bytes_margin,port1_bytes,port1_bytes_margin,"
	      "stall,stall_share,bound",
	      out);
	for (size_t event = 0; event < recording->num_events; event++)
		put_text(out, recording->event_names[event]);
	putc('\n', out);
}

static void put_names(FILE *out, const struct profile_layer *row)
{
	fprintf(out, "%zu", row->index);
	put_text(out, row->layer->operator_name);
	put_text(out, row->layer->name);
	put_text(out, row->layer->fused);
}

static void put_cost(FILE *out, const struct profile *profile, struct shape shape,
		     const struct cost *cost)
{
	fprintf(out, ",%u,%u,%u", shape.height, shape.width, shape.depth);
	put_csv_number(out, profile_ns(profile, cost->cycles.value), 0);
	put_csv_number(out, cost->cycles.value, 0);
	put_csv_number(out, margin_of(cost->cycles), 0);
	put_csv_number(out, cost->share, 6);
	put_csv_number(out, cost->share_margin, 6);
	put_csv_number(out, cost->macs, 0);
	put_csv_number(out, cost->mac_utilisation, 4);
	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		put_csv_number(out, cost->bytes[port], 0);
		put_csv_number(out, cost->bytes_margin[port], 0);
	}
	put_text(out, cost->stall);
	put_csv_number(out, cost->stall_share, 4);
	put_text(out, bound_name(profile, cost->bound));
	for (size_t event = 0; event < profile->recording.num_events; event++)
		put_csv_number(out, cost->counts[event].value, 0);
	putc('\n', out);
}

static void put_operation(FILE *out, const struct profile *profile, const struct profile_op *op)
{
	const struct ethosu_mon_operation *decoded = op->decoded;

	put_names(out, &profile->layers[op->layer]);
	fprintf(out, ",%zu,%u,%s", op->stream, decoded->offset, decoded->name);
	put_cost(out, profile, (struct shape){ decoded->height, decoded->width, decoded->depth },
		 &op->cost);
}

int write_csv(FILE *out, const struct view *view)
{
	put_header(out, view);
	for (size_t i = 0; i < view->num_rows; i++) {
		const struct profile_layer *row = view->rows[i];

		for (size_t op = 0; op < row->num_ops && view->operations; op++)
			put_operation(out, view->profile, row->ops[op]);
		if (view->operations)
			continue;
		put_names(out, row);
		fprintf(out, ",%zu", row->num_ops);
		put_csv_number(out, row->layer->estimate_cycles, 0);
		put_cost(out, view->profile, row->layer->shape, &row->cost);
	}
	return 0;
}
