// SPDX-License-Identifier: MIT
/* Costs that Netron and Model Explorer show on the graph of the model before it was compiled. */
#include "cli/alloc.h"
#include "formats.h"
#include "layer_tables.h"
#include "profile_fields.h"

/* Recordings say from this version on which of Vela's compilers made the model. */
#define FIRST_VERSION_WITH_COMPILER 3

/* A node of the graph: by the operator's index if that is sure, or else by its output tensor. */
struct node {
	bool is_tensor;
	char key[LAYER_MAX_TEXT + 1];
};

/* Vela 3 numbers the operators in an order of its own. */
static bool has_file_indexes(const struct profile *profile)
{
	const struct model_facts *facts = &profile->breakdown.network->facts;

	if (facts->kind != MODEL_VELA)
		return facts->kind == MODEL_PLAIN;
	return !facts->build.old_compiler &&
	       profile->recording.version >= FIRST_VERSION_WITH_COMPILER;
}

static bool find_tensor(const char *name, struct node *node)
{
	node->is_tensor = true;
	return snprintf(node->key, sizeof(node->key), "%s", name ?: "") > 0;
}

static bool find_node(const struct profile *profile, const struct layer *layer, struct node *node)
{
	char *suffix;

	if (layer->source_index >= 0 && has_file_indexes(profile)) {
		node->is_tensor = false;
		snprintf(node->key, sizeof(node->key), "%lld", (long long)layer->source_index);
		return true;
	}
	if (!find_tensor(layer->name, node))
		return false;
	/* Vela 3 makes a convolution of one pixel fully connected, and adds this to its name. */
	suffix = strrchr(node->key, '_');
	if (suffix && !strcmp(suffix, "_fc") && layer->shape.height == 1 &&
	    layer->shape.width == 1 && !strcmp(layer->operator_name, "Conv2DBias"))
		*suffix = '\0';
	return true;
}

static int check_model(const struct profile *first)
{
	const struct breakdown *breakdown = &first->breakdown;
	size_t found = 0;
	struct node node;

	for (size_t i = 0; i < breakdown->num_layers; i++)
		found += find_node(first, breakdown->layers[i].layer, &node);
	if (!found)
		return failure(
			"no layer can be placed on the model's graph: run Vela with " VELA_FLAGS
			", and keep its files beside the model");
	if (found < breakdown->num_layers)
		print_warning("%zu of %zu layers cannot be placed on the graph, and are left out",
			      breakdown->num_layers - found, breakdown->num_layers);
	if (first->next)
		print_warning("the file is for %s alone: --model or --pid chooses another",
			      section_name(first->section) ?: "the first model");
	return 0;
}

static void put_metric(struct result *result, const struct node *node, const char *name,
		       struct value value)
{
	if (!value_is_known(value))
		return;
	result_row(result);
	result_text(result, "kind", node->is_tensor ? "value" : "node");
	result_text(result, node->is_tensor ? "target" : "identifier", node->key);
	result_text(result, "name", name);
	/* Netron shows only the value, so any doubt must be a part of it. */
	if (value.quality == QUALITY_UNCERTAIN)
		result_text(result, "value", format_value(value).text);
	else
		result_put(result, "value", NULL, value, .digits = 4);
	result_end(result);
}

static struct value in_us(struct value time)
{
	return value_scaled(time, 1.0 / NS_PER_US, UNIT_NUMBER);
}

static void put_layer_metrics(struct result *result, const struct node *node,
			      struct subject subject)
{
	for (const struct layer_figure *figure = layer_figures; figure->key; figure++) {
		char name[64];

		if (figure->unit == UNIT_NS) {
			snprintf(name, sizeof(name), "%.*s_us",
				 (int)(strlen(figure->key) - strlen("_ns")), figure->key);
			put_metric(result, node, name, in_us(figure->get(&subject)));
		} else if (figure_is_in_table(figure) || !strcmp(figure->key, "cycles")) {
			put_metric(result, node, figure->key, figure->get(&subject));
		}
	}
}

static void put_problems(struct result *result, const struct note_list *notes)
{
	result_table(result, .key = "metadata");
	for (size_t i = 0; i < notes->count; i++) {
		if (notes->items[i].level != NOTE_PROBLEM)
			continue;
		result_row(result);
		result_text(result, "kind", "model");
		result_text(result, "target", "");
		result_text(result, "name", notes->items[i].id);
		result_text(result, "value", notes->items[i].text);
		result_end(result);
	}
	result_end(result);
}

static void put_netron(struct result *result, const struct model_view *view)
{
	const struct profile *profile = view->profile;
	const struct model_facts *facts = &profile->breakdown.network->facts;
	struct node node;

	result_text(result, "signature", "netron:attachment");
	put_problems(result, &profile->note_list);
	result_table(result, .key = "metrics");
	for (size_t i = 0; i < view->num_rows; i++)
		if (find_node(profile, view->rows[i]->layer, &node))
			put_layer_metrics(result, &node, subject_of_layer(profile, view->rows[i]));
	for (size_t i = 0; i < facts->num_cpu_operators; i++) {
		if (!find_tensor(facts->cpu_operators[i].name, &node))
			continue;
		put_metric(result, &node, "time_us", in_us(cpu_operator_time(profile, i)));
		put_metric(result, &node, "limited_by", bound_value(BOUND_CPU));
	}
	result_end(result);
}

static void put_node_value(struct result *result, const char *key, struct value value)
{
	if (!key || !value_is_known(value))
		return;
	result_row(result, .key = key);
	result_put(result, "value", NULL, value, .digits = 4);
	result_end(result);
}

static void put_colour(struct result *result, double stop, const char *colour)
{
	result_row(result);
	result_number(result, "stop", stop);
	result_text(result, "bgColor", colour);
	result_end(result);
}

/* It has one value for each node: the time in microseconds, or cycles if the clock is not known. */
static void put_model_explorer(struct result *result, const struct model_view *view)
{
	const struct profile *profile = view->profile;
	const struct model_facts *facts = &profile->breakdown.network->facts;
	const bool has_times = profile->breakdown.clock_hz;
	struct node node;

	result_table(result, .key = "results", .is_map = true);
	for (size_t i = 0; i < view->num_rows; i++) {
		const struct subject subject = subject_of_layer(profile, view->rows[i]);

		if (find_node(profile, view->rows[i]->layer, &node))
			put_node_value(result, node.key,
				       has_times ? in_us(figure_find("time_ns")->get(&subject)) :
						   figure_find("cycles")->get(&subject));
	}
	for (size_t i = 0; i < facts->num_cpu_operators && has_times; i++)
		put_node_value(result, facts->cpu_operators[i].name,
			       in_us(cpu_operator_time(profile, i)));
	result_end(result);

	result_table(result, .key = "gradient");
	put_colour(result, 0, "white");
	put_colour(result, 1, "red");
	result_end(result);
	put_problem_ids(result, &profile, 1);
}

static int write_graph_data(FILE *out, const struct view *view, const struct profile *first,
			    void (*put)(struct result *result, const struct model_view *view))
{
	int ret = check_model(first);
	struct model_view model;
	struct result *result;

	if (ret)
		return ret;
	model = model_view_of_layers(view, first);
	result = result_open(out, RESULT_JSON);
	put(result, &model);
	result_close(result);
	model_view_free(&model);
	return 0;
}

int write_netron(FILE *out, const struct view *view, const struct profile *first)
{
	return write_graph_data(out, view, first, put_netron);
}

int write_model_explorer(FILE *out, const struct view *view, const struct profile *first)
{
	return write_graph_data(out, view, first, put_model_explorer);
}
