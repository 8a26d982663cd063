// SPDX-License-Identifier: MIT
#include "profile_fields.h"

#include "cli/alloc.h"
#include "pmu/ports.h"

/* No layer is sampled more precisely, and more digits would be much of a large file. */
#define LAYER_DIGITS 6

struct field layer_field(const struct result *result, enum value_unit unit)
{
	struct field field = { .digits = LAYER_DIGITS, .is_listed = true };

	if (unit == UNIT_NS || unit == UNIT_BYTES) {
		field.shown_per = 1000;
		field.decimals = 1;
		field.shown_unit = unit == UNIT_NS ? "us" : "kB";
	} else if (unit == UNIT_TOPS) {
		field.shown_per = 1;
		field.decimals = 3;
	}
	field.is_whole = result_format(result) == RESULT_CSV &&
			 (unit == UNIT_NS || unit == UNIT_BYTES || unit == UNIT_CYCLES ||
			  unit == UNIT_COUNT);
	return field;
}

struct field figure_field(const struct result *result, const struct layer_figure *figure)
{
	struct field field = layer_field(result, figure->unit);

	field.key = figure->key;
	field.heading = figure->heading;
	field.help = figure->help;
	return field;
}

static bool has_uncertain_event(const struct subject *subject)
{
	for (size_t event = 0; event < subject->profile->breakdown.num_events; event++)
		if (subject_event_count(subject, event).quality == QUALITY_UNCERTAIN)
			return true;
	return false;
}

static bool is_group_name(const char *key)
{
	for (enum figure group = 0; group < NUM_FIGURES; group++)
		if (!strcmp(key, figure_name(group)))
			return true;
	return false;
}

void put_uncertain_figures(struct result *result, const struct subject *subjects, size_t count)
{
	const struct subject *first = subjects, *last = &subjects[count - 1];

	result_list(result, "uncertain");
	/* Some names stand for a group of figures, such as "time". */
	for (enum figure group = 0; group < NUM_FIGURES; group++)
		if (is_uncertain(first->cost, group) || is_uncertain(last->cost, group))
			result_text(result, NULL, figure_name(group));
	for (const struct layer_figure *figure = layer_figures; figure->key; figure++)
		if ((figure->get(first).quality == QUALITY_UNCERTAIN ||
		     (count > 1 && figure->get(last).quality == QUALITY_UNCERTAIN)) &&
		    !is_group_name(figure->key))
			result_text(result, NULL, figure->key);
	if (has_uncertain_event(first) || has_uncertain_event(last))
		result_text(result, NULL, "events");
	result_end(result);
}

struct quantity format_shape(struct shape shape)
{
	struct quantity result;

	snprintf(result.text, sizeof(result.text), "%ux%ux%u", MIN(shape.height, 999999999U),
		 MIN(shape.width, 999999999U), MIN(shape.depth, 999999999U));
	return result;
}

void put_shape(struct result *result, struct shape shape)
{
	static const char *const columns[] = { "height", "width", "depth" };
	const uint32_t sizes[] = { shape.height, shape.width, shape.depth };
	const bool is_flat = result_format(result) == RESULT_CSV;

	if (!is_flat)
		result_list(result, "shape");
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		result_count(result, columns[i], sizes[i]);
	if (!is_flat)
		result_end(result);
}

void put_layer_identity(struct result *result, const struct layer *layer)
{
	result_text(result, "operator", layer->operator_name);
	result_text(result, "name", layer->name);
	result_text(result, "fused", layer->fused);
	result_number(result, "source_index",
		      layer->source_index < 0 ? NAN : (double)layer->source_index);
	put_shape(result, layer->shape);
}

char *short_name(const char *name)
{
	name = name ?: "";
	return must(strndup(name, strcspn(name, ";") ?: strlen(name)));
}

void put_layer_names(struct result *result, const struct layer *layer)
{
	char *type = text_printf("%s%s%s", layer->operator_name, layer->fused ? "+" : "",
				 layer->fused ?: "");
	char *name = short_name(layer->name ?: format_shape(layer->shape).text);

	result_put(result, NULL, "Operator", value_text(type), .is_type = true, .is_name = true,
		   .help = "The type of operator. Choose it to see more about the layer");
	result_put(result, NULL, "Name", value_text(name), .is_name = true,
		   .help = "The layer's name, or else the shape of its output");
	free(name);
	free(type);
}

char *describe_whole_layer(const struct layer *layer)
{
	return text_printf("%s, with an output of %s", layer->name ?: layer->operator_name,
			   format_shape(layer->shape).text);
}

char *describe_npu(const struct profile *profile)
{
	const struct recording_source *npu = profile->breakdown.npu;
	const uint64_t clock_hz = profile->breakdown.clock_hz;
	char size[16] = "";

	if (npu->macs_per_cycle)
		snprintf(size, sizeof(size), "-%u", npu->macs_per_cycle);
	return text_printf("ethos-%s%s%s%s", npu->product, size, clock_hz ? " at " : "",
			   clock_hz ? format_frequency((double)clock_hz).text : "");
}

static void put_known(struct result *result, const char *key, uint64_t count)
{
	result_put(result, key, NULL, value_unless_zero(UNIT_COUNT, count));
}

static void put_npu(struct result *result, const struct profile *profile)
{
	const struct recording_source *npu = profile->breakdown.npu;

	result_group(result, "npu", NULL);
	result_text(result, "product", npu->product);
	put_known(result, "macs_per_cycle", npu->macs_per_cycle);
	put_known(result, "clock_hz", profile->breakdown.clock_hz);
	result_text(result, "owner", npu->owner);
	result_put(result, "regioncfg", NULL,
		   profile->fold.has_regioncfg ? value_count(UNIT_COUNT, profile->fold.regioncfg) :
						 value_unknown(UNIT_COUNT, NULL));
	result_list(result, "ports");
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		result_text(result, NULL, ethosu_port_name(npu->product, port));
	result_end(result);
	result_list(result, "memories");
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		result_text(result, NULL, memory_name(profile->memory.behind[port]));
	result_end(result);
	put_known(result, "sram_bytes", npu->sram_bytes);
	result_end(result);
}

void put_profile_summary(struct result *result, const struct profile *profile)
{
	const struct recording *recording = &profile->recording;

	result_text(result, "model", profile->breakdown.network->model_name);
	put_npu(result, profile);
	result_count(result, "inferences", profile->breakdown.frames);
	result_count(result, "samples", profile->fold.samples);
	put_known(result, "interval_ns", recording->interval_ns);
	result_text(result, "boundaries",
		    recording->source.flags & SOURCE_EXACT_BOUNDARIES ? "exact" : "approximate");
	result_count(result, "gaps", recording->gaps);
	result_count(result, "lost_samples", recording->lost_samples);
	result_count(result, "lost_jobs", recording->lost_inferences);
	result_count(result, "damaged_bytes", recording->damaged_bytes);
	result_count(result, "failed_runs", profile->fold.failed);
	result_count(result, "unmatched_runs", profile->fold.unmatched);
	result_count(result, "inexact_runs", profile->fold.inexact);
	result_bool(result, "cut_short", !recording->stopped);
	result_number(result, "median_cycles", profile->median_cycles);
	result_notes(result, &profile->note_list);
}

void put_problem_ids(struct result *result, const struct profile *const *profiles, size_t count)
{
	result_list(result, "problems");
	for (size_t i = 0; i < count; i++) {
		const struct note_list *notes = &profiles[i]->note_list;

		for (const struct note *note = notes->items;
		     note != array_end(notes->items, notes->count); note++)
			if (note->level == NOTE_PROBLEM && note == note_find(notes, note->id) &&
			    !(i && note_find(&profiles[0]->note_list, note->id)))
				result_text(result, NULL, note->id);
	}
	result_end(result);
}
