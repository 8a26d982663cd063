// SPDX-License-Identifier: MIT
#include "format_json.h"

#include <math.h>

#include "cli/alloc.h"
#include "frames_output.h"
#include "json_judgement.h"
#include "pmu/ports.h"
#include "view.h"

static const char *const kind_names[] = {
	[ETHOSU_MON_OPERATION_CONV] = "conv",
	[ETHOSU_MON_OPERATION_DEPTHWISE] = "depthwise",
	[ETHOSU_MON_OPERATION_POOL] = "pool",
	[ETHOSU_MON_OPERATION_ELEMENTWISE] = "elementwise",
	[ETHOSU_MON_OPERATION_RESIZE] = "resize",
	[ETHOSU_MON_OPERATION_DMA] = "dma",
};

static void put_known(struct json *json, const char *key, uint64_t value)
{
	if (value)
		json_count(json, key, value);
	else
		json_null(json, key);
}

static void put_shape(struct json *json, struct shape shape)
{
	json_open_array(json, "shape");
	json_count(json, NULL, shape.height);
	json_count(json, NULL, shape.width);
	json_count(json, NULL, shape.depth);
	json_close_array(json);
}

static void put_cost(struct json *json, const struct profile *profile, const struct cost *cost)
{
	json_number(json, "share", cost->share);
	json_number(json, "share_margin", cost->share_margin);
	json_number(json, "cycles", cost->cycles.value);
	json_number(json, "cycles_margin", margin_of(cost->cycles));
	json_number(json, "time_ns", profile_ns(profile, cost->cycles.value));
	json_number(json, "macs", cost->macs);
	json_number(json, "mac_utilisation", cost->mac_utilisation);
	json_number(json, "port0_bytes", cost->bytes[0]);
	json_number(json, "port0_bytes_margin", cost->bytes_margin[0]);
	json_number(json, "port1_bytes", cost->bytes[1]);
	json_number(json, "port1_bytes_margin", cost->bytes_margin[1]);
	json_text(json, "stall", cost->stall);
	json_number(json, "stall_share", cost->stall_share);
	json_text(json, "bound", bound_name(profile, cost->bound));
	json_number(json, "bound_load", cost->bound_load);
	json_text(json, "limited_by", bound_id(profile, cost->bound));
	json_number(json, "utilisation", cost->utilisation);
	json_number(json, "tops", cost->tops);
	json_open_array(json, "uncertain");
	for (enum figure figure = 0; figure < NUM_FIGURES; figure++)
		if (is_uncertain(cost, figure))
			json_text(json, NULL, figure_name(figure));
	json_close_array(json);

	json_open_object(json, "events");
	for (size_t event = 0; event < profile->recording.num_events; event++)
		json_number(json, profile->recording.event_names[event], cost->counts[event].value);
	json_close_object(json);
}

void json_layer_identity(struct json *json, const struct layer *layer)
{
	json_text(json, "operator", layer->operator_name);
	json_text(json, "name", layer->name);
	json_text(json, "fused", layer->fused);
	json_number(json, "source_index",
		    layer->source_index < 0 ? NAN : (double)layer->source_index);
	put_shape(json, layer->shape);
}

static void put_npu(struct json *json, const struct profile *profile)
{
	const struct recording_source *source = &profile->recording.source;

	json_open_object(json, "npu");
	json_text(json, "product", source->product);
	put_known(json, "macs_per_cycle", source->macs_per_cycle);
	put_known(json, "clock_hz", profile->clock_hz);
	json_text(json, "owner", source->owner);
	put_known(json, "regioncfg", profile->fold.regioncfg);
	json_open_array(json, "ports");
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		json_text(json, NULL, ethosu_port_name(source->product, port));
	json_close_array(json);
	json_open_array(json, "memories");
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		json_text(json, NULL, memory_name(profile->memory.behind[port]));
	json_close_array(json);
	put_known(json, "sram_bytes", source->sram_bytes);
	json_close_object(json);
}

void json_profile_summary(struct json *json, const struct profile *profile)
{
	const struct recording *recording = &profile->recording;

	json_text(json, "model", profile->network ? profile->network->model_name : NULL);
	put_npu(json, profile);
	json_count(json, "inferences", profile->inferences);
	json_count(json, "samples", profile->fold.samples);
	put_known(json, "interval_ns", recording->interval_ns);
	json_text(json, "boundaries",
		  recording->source.flags & SOURCE_EXACT_BOUNDARIES ? "exact" : "approximate");
	json_count(json, "gaps", recording->gaps);
	json_count(json, "lost_samples", recording->lost_samples);
	json_count(json, "failed_runs", profile->fold.failed);
	json_count(json, "unmatched_runs", profile->fold.unmatched);
	json_count(json, "inexact_runs", profile->fold.inexact);
	json_bool(json, "cut_short", !recording->stopped);
	json_number(json, "median_cycles", profile->median_cycles);

	json_open_array(json, "notes");
	for (size_t i = 0; i < profile->notes.count; i++)
		json_text(json, NULL, profile->notes.lines[i]);
	json_close_array(json);
}

static void put_operation(struct json *json, const struct profile *profile,
			  const struct profile_op *op)
{
	const struct ethosu_mon_operation *decoded = op->decoded;

	json_open_object(json, NULL);
	json_count(json, "stream", op->stream);
	json_count(json, "offset", decoded->offset);
	json_text(json, "kind", kind_names[decoded->kind]);
	json_text(json, "mode", decoded->name);
	json_count(json, "layer", op->layer);
	put_shape(json, (struct shape){ decoded->height, decoded->width, decoded->depth });
	put_cost(json, profile, &op->cost);
	json_close_object(json);
}

static void put_layers(struct json *json, const struct view *view)
{
	const struct profile *profile = view->profile;
	bool *shown = must_new(profile->num_layers, sizeof(*shown));

	json_open_array(json, "layers");
	for (size_t i = 0; i < view->num_rows; i++) {
		const struct profile_layer *row = view->rows[i];

		shown[row->index] = true;
		json_open_object(json, NULL);
		json_count(json, "index", row->index);
		json_layer_identity(json, row->layer);
		json_count(json, "jobs_before", row->ops[0]->stream);
		json_number(json, "estimate_cycles", row->layer->estimate_cycles);
		put_cost(json, profile, &row->cost);
		json_close_object(json);
	}
	json_close_array(json);

	json_open_array(json, "operations");
	for (size_t i = 0; i < profile->num_ops; i++)
		if (shown[profile->ops[i].layer])
			put_operation(json, profile, &profile->ops[i]);
	json_close_array(json);
	free(shown);
}

static void put_section(struct json *json, const struct view *view, struct profile *profile)
{
	struct view section = view_for(view, profile);

	if (profile->section->index < profile->frames->num_sections)
		json_count(json, "model_index", profile->section->index);
	else
		json_null(json, "model_index");
	json_judgement(json, profile);
	json_profile_summary(json, profile);
	json_open_object(json, "total");
	json_number(json, "estimate_cycles", profile->estimate_cycles);
	put_cost(json, profile, &profile->total);
	json_close_object(json);
	put_layers(json, &section);
	view_free(&section);
}

int write_json(FILE *out, const struct view *view)
{
	struct json json = { .out = out };

	json_open_object(&json, NULL);
	json_count(&json, "schema_version", JSON_SCHEMA_VERSION);
	frames_put_json(&json, view->profile->frames);
	put_section(&json, view, view->profile);
	json_open_array(&json, "other_profiles");
	for (struct profile *other = view->profile->next; other; other = other->next) {
		json_open_object(&json, NULL);
		put_section(&json, view, other);
		json_close_object(&json);
	}
	json_close_array(&json);
	json_close_object(&json);
	return 0;
}
