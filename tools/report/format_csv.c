// SPDX-License-Identifier: MIT
/* A row for each layer or, with --operations or --layer, for each of their operations. */
#include "cells.h"
#include "cli/alloc.h"
#include "cli/text.h"
#include "view.h"

/* Scripts read columns by position, so new ones go at the end, after the events. */
#define LAYER_COLUMNS ",operations,estimate_cycles"
#define OPERATION_COLUMNS ",stream,offset,kind"
#define COST_COLUMNS                                                                     \
	",height,width,depth,time_ns,cycles,cycles_margin,share,share_margin,macs,"      \
	"mac_utilisation,port0_bytes,port0_bytes_margin,port1_bytes,port1_bytes_margin," \
	"stall,stall_share,bound"
#define JUDGEMENT_COLUMNS ",limited_by,utilisation,tops,uncertain,advice"
#define SECTION_COLUMNS ",model,pid,comm"

static void put_text(FILE *out, const char *text)
{
	putc(',', out);
	put_csv_text(out, text ?: "");
}

static void put_empty(FILE *out, const char *columns)
{
	for (; *columns; columns++)
		if (*columns == ',')
			putc(',', out);
}

static void put_header(FILE *out, const struct view *view)
{
	const struct recording *recording = &view->profile->recording;

	fputs("layer,operator,name,fused", out);
	fputs(view->operations ? OPERATION_COLUMNS : LAYER_COLUMNS, out);
	fputs(COST_COLUMNS, out);
	for (size_t event = 0; event < recording->num_events; event++)
		put_text(out, recording->event_names[event]);
	fputs(JUDGEMENT_COLUMNS SECTION_COLUMNS "\n", out);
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
	const char *separator = "";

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

	put_text(out, bound_id(profile, cost->bound));
	put_csv_number(out, cost->utilisation, 4);
	put_csv_number(out, cost->tops, 4);
	putc(',', out);
	for (enum figure figure = 0; figure < NUM_FIGURES; figure++) {
		if (is_uncertain(cost, figure)) {
			fprintf(out, "%s%s", separator, figure_name(figure));
			separator = " ";
		}
	}
}

/* For each layer, "id: title; id: title", or NULL. */
static char **list_advice(const struct profile *profile)
{
	char **lists = must_new(profile->num_layers, sizeof(*lists));

	for (size_t i = 0; i < profile->advice.count; i++) {
		const struct advice *item = &profile->advice.items[i];

		for (size_t k = 0; k < item->num_layers; k++) {
			char *old = lists[item->layers[k]];

			lists[item->layers[k]] = text_printf("%s%s%s: %s", old ?: "",
							     old ? "; " : "", item->id,
							     item->title);
			free(old);
		}
	}
	return lists;
}

static void end_row(FILE *out, const struct profile *profile)
{
	const struct process_name *process = &profile->section->process;

	put_text(out, profile->network->model_name);
	put_csv_number(out, process->pid ? (double)process->pid : NAN, 0);
	put_text(out, process->comm);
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

static void put_layer(FILE *out, const struct profile *profile, const struct profile_layer *row)
{
	put_names(out, row);
	fprintf(out, ",%zu", row->num_ops);
	put_csv_number(out, row->layer->estimate_cycles, 0);
	put_cost(out, profile, row->layer->shape, &row->cost);
}

static void put_layers(FILE *out, const struct view *view)
{
	const struct profile *profile = view->profile;
	char **advice = list_advice(profile);

	for (size_t i = 0; i < view->num_rows; i++) {
		const struct profile_layer *row = view->rows[i];

		for (size_t op = 0; op < (view->operations ? row->num_ops : 1); op++) {
			if (view->operations)
				put_operation(out, profile, row->ops[op]);
			else
				put_layer(out, profile, row);
			put_text(out, advice[row->index]);
			end_row(out, profile);
		}
	}
	for (size_t i = 0; i < profile->num_layers; i++)
		free(advice[i]);
	free(advice);
}

/* Only for a model that never reaches the NPU: elsewhere, scripts expect rows with figures. */
static void put_cpu_operators(FILE *out, const struct view *view)
{
	const struct profile *profile = view->profile;
	const struct model_facts *facts = &profile->network->facts;

	for (size_t i = 0; i < facts->num_cpu_operators; i++) {
		put_text(out, facts->cpu_operators[i].type);
		put_text(out, facts->cpu_operators[i].name);
		put_text(out, NULL);
		put_empty(out, view->operations ? OPERATION_COLUMNS : LAYER_COLUMNS);
		put_empty(out, COST_COLUMNS);
		for (size_t event = 0; event < profile->recording.num_events; event++)
			putc(',', out);
		put_text(out, bound_id(profile, BOUND_CPU));
		put_empty(out, &JUDGEMENT_COLUMNS[1]);
		end_row(out, profile);
	}
}

int write_csv(FILE *out, const struct view *view)
{
	put_header(out, view);
	for (struct profile *profile = view->profile; profile; profile = profile->next) {
		struct view section = view_for(view, profile);

		if (profile->network->num_streams)
			put_layers(out, &section);
		else
			put_cpu_operators(out, &section);
		view_free(&section);
	}
	return 0;
}
