// SPDX-License-Identifier: MIT
#include "torch_names.h"

#include "error.h"

#ifdef HAVE_JSONC
#include <json-c/json.h>
#include <stdio.h>

#include "array.h"
#include "file.h"
#include "flatbuffer.h"
#include "model/pairing.h"

#define MAX_GRAPH_MIB 1024
#define MAX_RECORDS_MIB 64
#define MAX_LOCATION_SIZE 65536

/* Field numbers and values in TOSA's schema. */
enum {
	GRAPH_REGIONS = 1
};
enum {
	REGION_BLOCKS = 1
};
enum {
	BLOCK_OPERATORS = 1
};
enum {
	OPERATOR_TYPE = 0,
	OPERATOR_OUTPUTS = 4,
	OPERATOR_LOCATION = 5
};
enum {
	LOCATION_TEXT = 0
};

struct sources {
	struct flatbuffer graph;
	struct fb_vector operators;
	json_object *records; /* by the name of their TOSA operator's output */
};

static json_object *member(json_object *object, const char *outer, const char *inner)
{
	return json_object_object_get(json_object_object_get(object, outer), inner);
}

static const char *text_of(json_object *object)
{
	return json_object_is_type(object, json_type_string) ? json_object_get_string(object) : "";
}

/* The stack runs from the model inwards. Each entry is a module's path and its class. */
static const char *innermost_module(json_object *stack)
{
	const char *path = "";

	if (!json_object_is_type(stack, json_type_object))
		return path;
	for (struct lh_entry *entry = lh_table_head(json_object_get_object(stack)); entry;
	     entry = lh_entry_next(entry))
		if (json_object_is_type(lh_entry_v(entry), json_type_array))
			path = text_of(json_object_array_get_idx(lh_entry_v(entry), 0));
	return path;
}

/* The innermost line of the traceback that is not PyTorch's own: " (model.py:42)". */
static void find_source_line(json_object *trace, char *place, size_t size)
{
	size_t count = json_object_is_type(trace, json_type_array) ?
			       json_object_array_length(trace) :
			       0;

	for (size_t i = 0; i < count; i++) {
		char file[1024], line[10];

		if (sscanf(text_of(json_object_array_get_idx(trace, i)),
			   " File \"%1023[^\"]\", line %9[0-9]", file, line) == 2 &&
		    !strstr(file, "/torch/") && !strstr(file, "/executorch/backends/"))
			snprintf(place, size, " (%.200s:%s)", basename(file), line);
	}
}

static int name_from_record(struct layer *layer, json_object *record)
{
	const char *module = innermost_module(member(record, "torch_info", "nn_module_stack"));
	const char *node = text_of(member(record, "aten_info", "node_name"));
	char name[LAYER_MAX_TEXT], place[256] = "";

	if (!*node)
		return 0;
	find_source_line(member(record, "torch_info", "stack_trace"), place, sizeof(place));
	snprintf(name, sizeof(name), "%s%s%s%s", module, *module ? "/" : "", node, place);
	return layer_set_text(&layer->name, name);
}

static char *copy_span(struct byte_span span)
{
	return strndup((const char *)span.data, MIN(span.size, MAX_LOCATION_SIZE));
}

/* Vela gives the operator's index. Its record is in its location, or goes by its output's name. */
static int name_from_graph(struct layer *layer, struct sources *sources)
{
	struct flatbuffer *fb = &sources->graph;
	uint64_t op = fb_table_at(fb, sources->operators, layer->source_index);
	struct fb_vector outputs = fb_vector(fb, op, OPERATOR_OUTPUTS);
	char *location =
		copy_span(fb_bytes(fb, fb_table(fb, op, OPERATOR_LOCATION), LOCATION_TEXT));
	char *output = copy_span(fb_string_at(fb, outputs, 0));
	json_object *own = location ? json_tokener_parse(location) : NULL;
	int ret = location && output ? 0 : -ENOMEM;

	if (!ret && !layer->name)
		ret = layer_set_text(&layer->name, output);
	if (!ret)
		ret = name_from_record(layer,
				       own ?: json_object_object_get(sources->records, output));
	json_object_put(own);
	free(location);
	free(output);
	return ret;
}

static int index_records(struct sources *sources, json_object *list)
{
	sources->records = json_object_new_object();
	if (!sources->records)
		return -ENOMEM;
	for (size_t i = 0; i < json_object_array_length(list); i++) {
		json_object *record = json_object_array_get_idx(list, i);
		const char *output = text_of(member(record, "tosa_info", "node_name"));

		if (*output &&
		    json_object_object_add(sources->records, output, json_object_get(record))) {
			json_object_put(record);
			return -ENOMEM;
		}
	}
	return 0;
}

static int read_records(struct sources *sources, const char *path, struct ethosu_mon_error *error)
{
	enum json_tokener_error cause;
	json_object *list;
	size_t size;
	char *text;
	int ret = ethosu_read_file(path, MAX_RECORDS_MIB, &text, &size, error);

	if (ret)
		return ret;
	errno = 0;
	list = json_tokener_parse_verbose(text, &cause);
	if (!list && errno == ENOMEM)
		ret = fail_memory(error);
	else if (!json_object_is_type(list, json_type_array))
		ret = fail(error, EBADMSG, "%s is not a list of ExecuTorch's debug records: %s",
			   path, cause ? json_tokener_error_desc(cause) : "it is other JSON");
	else if (index_records(sources, list))
		ret = fail_memory(error);
	json_object_put(list);
	free(text);
	return ret;
}

/* A graph of another model would give wrong names, so each convolution must be in its place. */
static bool graph_fits(const struct network *network, struct sources *sources)
{
	static const char *const convolutions[] = { [3] = "conv2d", [5] = "depthwiseconv2d" };
	struct flatbuffer *fb = &sources->graph;

	for (size_t i = 0; i < network->num_layers; i++) {
		const struct layer *layer = &network->layers[i];
		char key[OPERATOR_KEY_SIZE];
		uint64_t op;

		if (layer->source_index < 0)
			continue;
		if (layer->source_index >= sources->operators.length)
			return false;
		op = fb_table_at(fb, sources->operators, layer->source_index);
		operator_key(layer->operator_name, key);
		for (uint32_t type = 0; type < ARRAY_SIZE(convolutions); type++)
			if (convolutions[type] && !strcmp(key, convolutions[type]) &&
			    fb_u32(fb, op, OPERATOR_TYPE) != type)
				return false;
	}
	return !fb->corrupt;
}

static int read_graph(const struct network *network, struct sources *sources, const char *path,
		      char **content, struct ethosu_mon_error *error)
{
	struct flatbuffer *fb = &sources->graph;
	uint64_t region, block;
	size_t size;
	int ret = ethosu_read_file(path, MAX_GRAPH_MIB, content, &size, error);

	if (ret)
		return ret;
	fb->file = (struct byte_span){ (uint8_t *)*content, size };
	region = fb_table_at(fb, fb_vector(fb, fb_follow(fb, 0), GRAPH_REGIONS), 0);
	block = fb_table_at(fb, fb_vector(fb, region, REGION_BLOCKS), 0);
	sources->operators = fb_vector(fb, block, BLOCK_OPERATORS);
	if (!fb_has_identifier(fb->file, "TOSA") || fb->corrupt)
		return fail(error, EBADMSG, "%s is not a whole TOSA graph", path);
	if (!graph_fits(network, sources))
		return fail(error, EBADMSG, "%s is not the graph of Vela's database", path);
	return 0;
}

static int name_layer(struct layer *layer, struct sources *sources)
{
	if (sources->operators.length && layer->source_index >= 0)
		return name_from_graph(layer, sources);
	if (layer->name)
		return name_from_record(layer,
					json_object_object_get(sources->records, layer->name));
	return 0;
}

int torch_name_layers(struct network *network, const char *graph, const char *records,
		      struct ethosu_mon_error *error)
{
	struct sources sources = { 0 };
	char *content = NULL;
	int ret = graph ? read_graph(network, &sources, graph, &content, error) : 0;

	if (!ret && records)
		ret = read_records(&sources, records, error);
	for (size_t i = 0; i < network->num_layers && !ret; i++)
		if (name_layer(&network->layers[i], &sources))
			ret = fail_memory(error);
	json_object_put(sources.records);
	free(content);
	return ret;
}

#else

int torch_name_layers(struct network *network, const char *graph, const char *records,
		      struct ethosu_mon_error *error)
{
	(void)network;
	return fail(
		error, ENOTSUP,
		"%s: this ethosu-mon was built without json-c, which it needs to read ExecuTorch's debug files",
		graph ?: records);
}

#endif
