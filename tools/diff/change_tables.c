// SPDX-License-Identifier: MIT
/* How each layer changed, and each type of operator. */
#include "changes.h"
#include "cli/alloc.h"
#include "layers/figures.h"
#include "tables/profile_fields.h"

#define LAYERS_SHOWN 10
#define TYPES_SHOWN 20

/* Scripts read these by position. Any other figure follows them. */
#define CSV_COLUMNS                                                                              \
	"operator,name,change,a_index,b_index,a_cycles,b_cycles,difference_cycles,noise_cycles," \
	"a_port0_bytes,b_port0_bytes,a_port1_bytes,b_port1_bytes,a_limited_by,b_limited_by,"     \
	"uncertain,model,pid,problems,caveats"

static const char *const side_names[] = { "A", "B" };

struct quantity change_target(const struct comparison *comparison, size_t model,
			      const struct change *change)
{
	struct quantity id;

	snprintf(id.text, sizeof(id.text), "m%u-row%u", (unsigned int)model,
		 (unsigned int)(change - comparison->layers.items));
	return id;
}

/* Returns whether that side has it. */
static bool find_subject(const struct comparison *comparison, const struct change *change,
			 size_t side, struct subject *subject)
{
	const struct profile *profile = comparison->pair.profiles[side];

	*subject = change->rows[side] ? subject_of_layer(profile, change->rows[side]) :
					subject_of_model(profile);
	return change->rows[side] || change == &comparison->total;
}

static struct value figure_in(const struct comparison *comparison, const struct change *change,
			      size_t side, const struct layer_figure *figure)
{
	struct subject subject;

	return find_subject(comparison, change, side, &subject) ? figure->get(&subject) :
								  value_unknown(figure->unit, NULL);
}

static struct value index_in(const struct change *change, size_t side)
{
	return change->rows[side] ? value_count(UNIT_COUNT, change->rows[side]->index) :
				    value_unknown(UNIT_COUNT, NULL);
}

static bool is_compared(const struct layer_figure *figure)
{
	return figure->flags & (FIGURE_HAS_MARGIN | FIGURE_IN_SUMMARY);
}

static struct value difference_of(const struct change *change)
{
	return value_estimate(UNIT_CYCLES, change->difference,
			      hypot(margin_of(change->costs[0]->cycles),
				    margin_of(change->costs[1]->cycles)));
}

static void put_data(struct result *result, const struct comparison *comparison,
		     const struct change *change)
{
	struct subject subjects[2];
	size_t count = 0;

	result_text(result, "change", change_name(change->kind));
	for (const struct layer_figure *figure = layer_figures; figure->key; figure++) {
		for (size_t side = 0; side < 2 && is_compared(figure); side++) {
			struct field field = figure_field(result, figure);
			char key[64];

			snprintf(key, sizeof(key), "%c_%s", "ab"[side], figure -> key);
			field.key = key;
			result_field(result, &field, figure_in(comparison, change, side, figure));
		}
	}
	result_put(result, "difference_cycles", NULL, difference_of(change), .is_whole = true);
	result_put(result, "noise_cycles", NULL, value_exact(UNIT_CYCLES, change->noise),
		   .is_whole = true);
	for (size_t side = 0; side < 2; side++)
		count += find_subject(comparison, change, side, &subjects[count]);
	put_uncertain_figures(result, subjects, count);
}

static void put_data_row(struct result *result, const struct comparison *comparison,
			 const struct change *change)
{
	result_row(result);
	put_layer_identity(result, change->layer);
	result_put(result, "a_index", NULL, index_in(change, 0));
	result_put(result, "b_index", NULL, index_in(change, 1));
	put_data(result, comparison, change);
	if (result_format(result) == RESULT_CSV) {
		const struct section *section = comparison->pair.profiles[1]->section;

		result_text(result, "model", section_name(section));
		result_put(result, "pid", NULL,
			   value_unless_zero(UNIT_COUNT, section->process.pid));
		put_problem_ids(result, comparison->pair.profiles, 2);
	}
	result_end(result);
}

static struct value describe_change(const struct comparison *comparison,
				    const struct change *change, struct quantity *buffer)
{
	static const char *const words[CHANGE_UNRESOLVED + 1] = { [CHANGE_NOISE] = "noise",
								  [CHANGE_ONLY_A] = "only in A",
								  [CHANGE_ONLY_B] = "only in B" };
	const struct layer_figure *cycles = figure_find("cycles");
	struct value value;

	if (!is_real_change(change))
		return value_text(words[change->kind]);
	value = change_in_words(figure_in(comparison, change, 0, cycles),
				figure_in(comparison, change, 1, cycles), "slower", "faster",
				buffer);
	return value_is_known(value) ? value : value_text(change_name(change->kind));
}

static void put_both_sides(struct result *result, const struct comparison *comparison,
			   const struct change *change, const struct layer_figure *figure)
{
	for (size_t side = 0; side < 2; side++) {
		struct field field = figure_field(result, figure);
		char heading[48];

		snprintf(heading, sizeof(heading), "%s %s", figure->heading, side_names[side]);
		field.heading = heading;
		result_field(result, &field, figure_in(comparison, change, side, figure));
	}
}

/* Its margin stands beside it, in place of a mark. */
static void put_difference(struct result *result, const struct change *change)
{
	const struct value difference = difference_of(change);

	result_put(result, NULL, "B - A", value_exact(UNIT_CYCLES, round(difference.number)),
		   .is_change = true, .help = "In cycles. Above 0, the layer is slower in B");
	result_put(result, NULL, "+/-", value_exact(UNIT_CYCLES, ceil(difference.margin)),
		   .help = "The 95% margin of that difference");
}

static void put_row(struct result *result, const struct comparison *comparison, size_t model,
		    const struct change *change)
{
	const bool is_page = result_format(result) == RESULT_HTML;
	const struct layer_figure *bound = figure_find("limited_by");
	const struct quantity target = change_target(comparison, model, change);
	char *more = describe_whole_layer(change->layer);
	struct quantity words;

	result_row(result, .id = target.text, .more = more);
	for (size_t side = 0; side < 2; side++)
		result_put(result, NULL, side ? "#B" : "#A", index_in(change, side), .shown_per = 1,
			   .is_index = true,
			   .help = "The layer's number in that recording's report");
	put_layer_names(result, change->layer);
	put_both_sides(result, comparison, change, figure_find("cycles"));
	if (is_page)
		put_difference(result, change);
	result_put(result, NULL, "Change", describe_change(comparison, change, &words),
		   .help = "A change is noise unless it is over four standard errors, and over 1%");
	for (const struct layer_figure *figure = layer_figures; figure->key; figure++)
		if (figure == bound ||
		    (is_page && figure->unit == UNIT_BYTES && figure->flags & FIGURE_IN_SUMMARY))
			put_both_sides(result, comparison, change, figure);
	result_end(result);
	free(more);
}

static bool has_changed(const struct change *change)
{
	return change->kind != CHANGE_NOISE && change->kind != CHANGE_UNRESOLVED;
}

static void put_for_people(struct result *result, const struct comparison *comparison, size_t model,
			   bool shows_all)
{
	const struct change_list *layers = &comparison->layers;
	size_t changed = 0, shown = 0;

	for (size_t i = 0; i < layers->count; i++)
		changed += has_changed(&layers->items[i]);
	if (!layers->count || (!changed && !shows_all))
		return;

	result_say(result, SAY_HEADING, "%s of %s changed", format_count(changed).text,
		   format_counted(layers->count, "layer").text);
	result_table(result, .key = "layers", .is_sortable = true, .has_filter = true);
	for (size_t i = 0; i < layers->count; i++)
		if (shows_all || (has_changed(&layers->items[i]) && shown++ < LAYERS_SHOWN))
			put_row(result, comparison, model, &layers->items[i]);
	result_end(result);
	if (shown > LAYERS_SHOWN)
		result_say(result, SAY_MORE, "These %d changed most. --all shows every layer.",
			   LAYERS_SHOWN);
}

void put_layer_changes(struct result *result, const struct comparison *comparison, size_t model,
		       bool shows_all)
{
	if (result_is_for_people(result)) {
		put_for_people(result, comparison, model, shows_all);
		return;
	}

	if (has_both_sides(comparison)) {
		result_group(result, "total", NULL);
		put_data(result, comparison, &comparison->total);
		result_end(result);
	} else {
		result_null(result, "total");
	}
	result_table(result, .key = "layers", .csv_columns = CSV_COLUMNS);
	for (size_t i = 0; i < comparison->layers.count; i++)
		put_data_row(result, comparison, &comparison->layers.items[i]);
	result_end(result);
}

static void put_type(struct result *result, const struct type_change *type)
{
	struct value cycles[2];
	struct quantity words;

	for (size_t side = 0; side < 2; side++)
		cycles[side] = value_estimate(UNIT_CYCLES, type->cycles[side].value,
					      margin_of(type->cycles[side]));
	result_row(result);
	result_put(result, "operator", "Operator", value_text(type->name), .is_name = true,
		   .help = "The type of operator");
	for (size_t side = 0; side < 2; side++)
		result_put(result, side ? "b_layers" : "a_layers", side ? "Layers B" : "Layers A",
			   value_count(UNIT_COUNT, type->num_layers[side]),
			   .help = "How many layers are of this type");
	for (size_t side = 0; side < 2; side++)
		result_put(result, side ? "b_cycles" : "a_cycles", side ? "Cycles B" : "Cycles A",
			   cycles[side], .is_whole = true, .help = "Their NPU cycles in a frame");
	result_put(result, NULL, "Change",
		   type->num_layers[0] && type->num_layers[1] ?
			   change_in_words(cycles[0], cycles[1], "more", "less", &words) :
			   value_text(type->num_layers[0] ? "only in A" : "only in B"),
		   .help = "From A to B");
	result_end(result);
}

void put_type_changes(struct result *result, const struct comparison *comparison)
{
	const struct type_changes *types = &comparison->types;
	size_t count = result_is_for_people(result) ? MIN(types->count, TYPES_SHOWN) : types->count;

	result_table(result, .key = "operators");
	for (size_t i = 0; i < count; i++)
		put_type(result, &types->items[i]);
	result_end(result);
}
