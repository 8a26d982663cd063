// SPDX-License-Identifier: MIT
/* The totals by type of operator, and the operators on the CPU. */
#include "cli/alloc.h"
#include "layer_tables.h"
#include "profile_fields.h"

/* A run is all the CPU operators between the same two jobs. */
struct cpu_row {
	size_t index;
	size_t run_operators;
	struct value time, run_time;
};

static struct value as_sure_as(struct value value, bool is_uncertain)
{
	if (value_is_known(value))
		value.quality = is_uncertain ? QUALITY_UNCERTAIN : QUALITY_ESTIMATE;
	return value;
}

static void put_column(struct result *result, const char *key, const char *heading,
		       struct value value, const char *help)
{
	struct field field = layer_field(result, value.unit);

	field.key = key;
	field.heading = heading;
	field.help = help;
	field.is_listed = false;
	result_field(result, &field, value);
}

static void put_type(struct result *result, const struct breakdown *breakdown,
		     const struct operator_total *total)
{
	const struct value cycles = as_sure_as(value_exact(UNIT_CYCLES, total->cycles.value),
					       total->uncertain);

	result_row(result);
	result_put(result, "operator", "Operator", value_text(total->name), .is_name = true,
		   .is_type = true, .help = "Choose a type to see only its layers");
	put_column(result, "layers", "Layers", value_count(UNIT_COUNT, total->num_layers),
		   "How many layers are of this type");
	put_column(result, "time_ns", "Time",
		   value_scaled(cycles, breakdown_ns(breakdown, 1), UNIT_NS),
		   "Their time on the NPU in one frame");
	put_column(result, "cycles", breakdown->clock_hz ? NULL : "Cycles", cycles,
		   "Their cycles on the NPU in one frame");
	put_column(result, "share", "Share",
		   as_sure_as(value_exact(UNIT_SHARE, total->share), total->uncertain),
		   "Their share of the NPU's time");
	result_number(result, "share_margin", total->share_margin);
	result_number(result, "macs", total->macs);
	put_column(result, "utilisation", "Util",
		   as_sure_as(value_exact(UNIT_SHARE, total->utilisation), total->uncertain),
		   "Their rate of MACs, as a share of the best rate that such layers can reach");
	put_column(result, "bytes", "Traffic",
		   as_sure_as(value_exact(UNIT_BYTES, total->bytes), total->uncertain_bytes),
		   "The bytes that they read and write");
	result_list(result, "uncertain");
	if (total->uncertain)
		result_text(result, NULL, figure_name(FIGURE_TIME));
	if (total->uncertain_bytes)
		result_text(result, NULL, "bytes");
	result_end(result);
	result_end(result);
}

void put_operator_types(struct result *result, const struct profile *profile)
{
	result_table(result, .key = "operators", .is_sortable = true);
	for (size_t i = 0; i < profile->operators.count; i++)
		put_type(result, &profile->breakdown, &profile->operators.items[i]);
	result_end(result);
}

struct value cpu_operator_time(const struct profile *profile, size_t index)
{
	return section_operator_ns(profile->section,
				   &profile->breakdown.network->facts.cpu_operators[index]);
}

static struct cpu_row *list_cpu_rows(const struct profile *profile)
{
	const struct model_facts *facts = &profile->breakdown.network->facts;
	const struct cpu_operator *ops = facts->cpu_operators;
	struct cpu_row *rows = must_new(facts->num_cpu_operators, sizeof(*rows));
	size_t end;

	for (size_t first = 0; first < facts->num_cpu_operators; first = end) {
		struct value run_time =
			value_exact(UNIT_NS, profile_cpu_run_ns(profile, ops[first].jobs_before));

		for (end = first + 1; end < facts->num_cpu_operators &&
				      ops[end].jobs_before == ops[first].jobs_before;)
			end++;
		for (size_t i = first; i < end; i++)
			rows[i] = (struct cpu_row){ i, end - first, cpu_operator_time(profile, i),
						    run_time };
	}
	return rows;
}

static double cost_of(const struct cpu_row *row)
{
	return fmax(value_is_known(row->time) ? row->time.number : row->run_time.number, 0);
}

static int costliest_first(const void *left, const void *right)
{
	const struct cpu_row *a = left, *b = right;
	int order = (cost_of(a) < cost_of(b)) - (cost_of(a) > cost_of(b));

	return order ?: (a->index > b->index) - (a->index < b->index);
}

/* ExecuTorch's kernels have names such as "quantized_decomposed::quantize_per_tensor". */
static const char *without_namespace(const char *type)
{
	const char *colon = strrchr(type, ':');

	return colon && colon[1] ? colon + 1 : type;
}

static void put_cpu_row(struct result *result, const struct cpu_operator *op,
			const struct cpu_row *row, bool is_short)
{
	char *name = short_name(op->name);

	result_row(result);
	result_put(result, "jobs_before", "After job", value_count(UNIT_COUNT, op->jobs_before),
		   .is_index = true, .help = "How many of the frame's jobs run before it");
	result_put(result, "operator", "Operator",
		   value_word(op->type, without_namespace(op->type)), .is_name = true,
		   .help = "The type of operator");
	result_put(result, "name", "Name", value_word(op->name, op->name ? name : NULL),
		   .is_name = true, .help = "The name of its output");
	result_put(result, "output", is_short ? NULL : "Output", value_text(op->shape),
		   .help = "The shape of its output");
	put_column(result, "time_ns", "Time", row->time, "Its own median time");
	put_column(result, "run_time_ns", value_is_known(row->time) ? NULL : "Together",
		   row->run_time, "The median time of all the operators after that job");
	result_count(result, "run_operators", row->run_operators);
	result_text(result, "reason", cpu_reason_id(op->reason));
	result_put(result, "reason_text", "Likely reason", value_text(cpu_reason_text(op->reason)),
		   .help = "Why the compiler probably left it on the CPU");
	result_end(result);
	free(name);
}

void put_cpu_operators(struct result *result, const struct profile *profile, size_t max)
{
	const struct model_facts *facts = &profile->breakdown.network->facts;
	struct cpu_row *rows = list_cpu_rows(profile);

	if (facts->num_cpu_operators > max)
		qsort(rows, facts->num_cpu_operators, sizeof(*rows), costliest_first);
	result_table(result, .key = "cpu_operators", .is_sortable = true);
	for (size_t i = 0; i < MIN(facts->num_cpu_operators, max); i++)
		put_cpu_row(result, &facts->cpu_operators[rows[i].index], &rows[i], max < SIZE_MAX);
	result_end(result);
	free(rows);
}
