// SPDX-License-Identifier: MIT
/* Every figure of the layers and their operations, for programs. */
#include "cli/alloc.h"
#include "layer_tables.h"
#include "profile_fields.h"

/* Scripts read these by position, with the events in the middle. Any other figure follows them. */
#define FIRST_COLUMNS "layer,operator,name,fused"
#define LAYER_COLUMNS ",operations,estimate_cycles"
#define OPERATION_COLUMNS ",stream,offset,kind"
#define COST_COLUMNS                                                                     \
	",height,width,depth,time_ns,cycles,cycles_margin,share,share_margin,macs,"      \
	"mac_utilisation,port0_bytes,port0_bytes_margin,port1_bytes,port1_bytes_margin," \
	"stall,stall_share,bound_load"
#define LAST_COLUMNS ",limited_by,utilisation,tops,uncertain,advice,model,pid,comm,problems,caveats"

static const char *const kind_names[] = {
	[ETHOSU_MON_OPERATION_CONV] = "conv",
	[ETHOSU_MON_OPERATION_DEPTHWISE] = "depthwise",
	[ETHOSU_MON_OPERATION_POOL] = "pool",
	[ETHOSU_MON_OPERATION_ELEMENTWISE] = "elementwise",
	[ETHOSU_MON_OPERATION_RESIZE] = "resize",
	[ETHOSU_MON_OPERATION_DMA] = "dma",
};

/* The total keeps all its digits, since its counts can be exact. */
static void put_number(struct result *result, const struct subject *subject, struct field field,
		       struct value value)
{
	if (!subject->layer)
		field.digits = 15;
	result_field(result, &field, value);
}

static void put_figure(struct result *result, const struct subject *subject,
		       const struct layer_figure *figure)
{
	struct field field = figure_field(result, figure);
	struct value value = figure->get(subject);
	char key[64];

	put_number(result, subject, field, value);
	if (!(figure->flags & FIGURE_HAS_MARGIN))
		return;
	snprintf(key, sizeof(key), "%s_margin", figure->key);
	field.key = key;
	field.digits = 3;
	result_field(result, &field, value_estimate(figure->unit, value.margin, NAN));
}

static void put_figures(struct result *result, struct subject subject)
{
	const struct recording *recording = &subject.profile->recording;
	struct field field = layer_field(result, UNIT_COUNT);

	for (const struct layer_figure *figure = layer_figures; figure->key; figure++)
		put_figure(result, &subject, figure);
	put_uncertain_figures(result, &subject, 1);

	result_map(result, "events", NULL);
	for (size_t event = 0; event < recording->num_events; event++) {
		field.key = recording->event_names[event];
		put_number(result, &subject, field, subject_event_count(&subject, event));
	}
	result_end(result);
}

static void put_operation(struct result *result, const struct profile *profile,
			  const struct profile_op *op)
{
	const struct ethosu_mon_operation *decoded = op->decoded;

	result_count(result, "stream", op->stream);
	result_count(result, "offset", decoded->offset);
	put_shape(result, (struct shape){ decoded->height, decoded->width, decoded->depth });
	put_figures(result, subject_of_op(profile, op));
}

static void put_json(struct result *result, const struct model_view *view)
{
	const struct profile *profile = view->profile;
	const struct breakdown *breakdown = &profile->breakdown;

	result_group(result, "total", NULL);
	put_figures(result, subject_of_model(profile));
	result_end(result);

	result_table(result, .key = "layers");
	for (size_t i = 0; i < view->num_rows; i++) {
		const struct profile_layer *row = view->rows[i];

		result_row(result);
		result_count(result, "index", row->index);
		put_layer_identity(result, row->layer);
		result_count(result, "jobs_before", row->ops[0]->stream);
		put_figures(result, subject_of_layer(profile, row));
		result_end(result);
	}
	result_end(result);

	result_table(result, .key = "operations");
	for (const struct profile_op *op = breakdown->ops;
	     op != array_end(breakdown->ops, breakdown->num_ops); op++) {
		if (!view->has_row[op->layer])
			continue;
		result_row(result);
		result_count(result, "layer", op->layer);
		result_text(result, "kind", kind_names[op->decoded->kind]);
		result_text(result, "mode", op->decoded->name);
		put_operation(result, profile, op);
		result_end(result);
	}
	result_end(result);
}

/* For each layer, "id: title; id: title", or NULL. */
static char **list_advice(const struct model_view *view)
{
	char **lists = must_new(view->profile->breakdown.num_layers, sizeof(*lists));

	for (size_t i = 0; i < view->advice.count; i++) {
		const struct advice *item = &view->advice.items[i];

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

static void end_csv_row(struct result *result, const struct profile *profile)
{
	const struct process_name *process = &profile->section->process;

	result_text(result, "model", profile->breakdown.network->model_name);
	result_put(result, "pid", NULL, value_unless_zero(UNIT_COUNT, process->pid));
	result_text(result, "comm", process->comm);
	put_problem_ids(result, &profile, 1);
	result_end(result);
}

/* Of @op, or else of the whole layer. */
static void put_csv_row(struct result *result, const struct profile *profile,
			const struct profile_layer *row, const struct profile_op *op,
			const char *advice)
{
	result_row(result);
	result_count(result, "layer", row->index);
	put_layer_identity(result, row->layer);
	if (op) {
		result_text(result, "kind", op->decoded->name);
		put_operation(result, profile, op);
	} else {
		result_count(result, "operations", row->num_ops);
		put_figures(result, subject_of_layer(profile, row));
	}
	result_text(result, "advice", advice);
	end_csv_row(result, profile);
}

/* Only for a model that never reaches the NPU: elsewhere, scripts expect rows with figures. */
static void put_csv_cpu_operators(struct result *result, const struct profile *profile)
{
	const struct model_facts *facts = &profile->breakdown.network->facts;

	for (size_t i = 0; i < facts->num_cpu_operators; i++) {
		result_row(result);
		result_text(result, "operator", facts->cpu_operators[i].type);
		result_text(result, "name", facts->cpu_operators[i].name);
		result_put(result, "limited_by", NULL, bound_value(BOUND_CPU));
		result_put(result, "time_ns", NULL, cpu_operator_time(profile, i),
			   .is_whole = true);
		end_csv_row(result, profile);
	}
}

static char *list_columns(const struct model_view *view)
{
	const struct recording *recording = &view->profile->recording;
	char *columns;
	size_t size;
	FILE *out = must(open_memstream(&columns, &size));

	fprintf(out, FIRST_COLUMNS "%s" COST_COLUMNS,
		view->options.operations ? OPERATION_COLUMNS : LAYER_COLUMNS);
	for (size_t event = 0; event < recording->num_events; event++)
		fprintf(out, ",%s", recording->event_names[event]);
	fputs(LAST_COLUMNS, out);
	return must(fclose(out) ? NULL : columns);
}

static void put_csv(struct result *result, const struct model_view *view)
{
	const struct profile *profile = view->profile;
	char *columns = list_columns(view), **advice = list_advice(view);

	result_table(result, .csv_columns = columns);
	for (size_t i = 0; i < view->num_rows; i++) {
		const struct profile_layer *row = view->rows[i];

		if (!view->options.operations)
			put_csv_row(result, profile, row, NULL, advice[row->index]);
		for (size_t op = 0; op < row->num_ops && view->options.operations; op++)
			put_csv_row(result, profile, row, row->ops[op], advice[row->index]);
	}
	if (!profile->breakdown.network->num_streams)
		put_csv_cpu_operators(result, profile);
	result_end(result);

	for (size_t i = 0; i < profile->breakdown.num_layers; i++)
		free(advice[i]);
	free(advice);
	free(columns);
}

void put_layer_data(struct result *result, const struct model_view *view)
{
	if (result_format(result) == RESULT_CSV)
		put_csv(result, view);
	else
		put_json(result, view);
}
