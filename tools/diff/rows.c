// SPDX-License-Identifier: MIT
#include "rows.h"

#include "cli/alloc.h"
#include "frames/frame_notes.h"
#include "pmu/ports.h"
#include "report/cells.h"
#include "report/labels.h"

#define NUMBER_WIDTH 9

struct summary_writer {
	FILE *out;
	void (*put)(FILE *out, const struct summary_row *row);
};

char *comparison_title(const struct comparison *comparison)
{
	const struct profile *const *profiles = comparison->pair.profiles;

	return must(section_title((profiles[1] ?: profiles[0])->section));
}

const char *comparison_conclusion(const struct comparison *comparison)
{
	if (has_both_sides(comparison))
		return comparison->cause;
	return comparison->pair.profiles[0] ? "Only A has this model." : "Only B has this model.";
}

const char *port_label(const struct comparison *comparison, unsigned int port)
{
	const struct profile *a = comparison->pair.profiles[0], *b = comparison->pair.profiles[1];

	if (!strcmp(a->memory.labels[port], b->memory.labels[port]) &&
	    strcmp(b->memory.labels[port], b->memory.labels[!port]) != 0)
		return b->memory.labels[port];
	return ethosu_port_name(b->recording.source.product, port);
}

static struct quantity marked(const char *sign, const char *text, bool uncertain)
{
	struct quantity result;

	snprintf(result.text, sizeof(result.text), "%s%s%.29s",
		 uncertain && strcmp(text, "-") != 0 ? "~" : "", sign, text);
	return result;
}

static struct quantity format_signed(double number, int decimals, int width, bool uncertain)
{
	if (fabs(number) < pow(10, -decimals) / 2)
		number = 0;
	return marked(number > 0 ? "+" : "",
		      format_fixed(number, decimals, width - uncertain - (number > 0)).text,
		      uncertain);
}

static struct quantity format_whole(double number)
{
	return format_count((uint64_t)fmin(round(number), 1e18));
}

static void put_figure(const struct summary_writer *writer, const char *label,
		       struct quantity (*format)(double), const double values[2],
		       const bool uncertain[2])
{
	struct quantity texts[2];
	char change[40] = "";

	if (isnan(values[0]) && isnan(values[1]))
		return;
	for (size_t side = 0; side < 2; side++)
		texts[side] = marked("", isnan(values[side]) ? "-" : format(values[side]).text,
				     uncertain && uncertain[side]);
	if (values[0] > 0 && !isnan(values[1]))
		snprintf(change, sizeof(change), "%s%%",
			 format_signed(100 * (values[1] / values[0] - 1), 1, NUMBER_WIDTH,
				       uncertain && (uncertain[0] || uncertain[1]))
				 .text);
	writer->put(writer->out,
		    &(struct summary_row){ label, { texts[0].text, texts[1].text }, change });
}

static void put_words(const struct summary_writer *writer, const char *label, const char *a,
		      const char *b)
{
	if (a || b)
		writer->put(writer->out,
			    &(struct summary_row){ label, { a ?: "-", b ?: "-" }, "" });
}

static void put_times(const struct summary_writer *writer, const struct section *a,
		      const struct section *b)
{
	static const char *const labels[] = {
		[FRAME_LATENCY] = "Latency, median", [FRAME_NPU] = "NPU time, median",
		[FRAME_QUEUED] = "Queued, median",   [FRAME_DRIVER] = "Driver, median",
		[FRAME_CPU] = "CPU time, median",
	};

	for (enum frame_time time = 0; time < ARRAY_SIZE(labels); time++) {
		struct summary in_a = section_summarize(a, time, 1);
		struct summary in_b = section_summarize(b, time, 1);

		put_figure(writer, labels[time], format_time,
			   (double[]){ in_a.median, in_b.median }, NULL);
		if (time == FRAME_LATENCY)
			put_figure(writer, "Latency, p99", format_time,
				   (double[]){ in_a.p99, in_b.p99 }, NULL);
	}
}

static void put_traffic(const struct summary_writer *writer, const struct comparison *comparison,
			unsigned int port)
{
	const struct profile *a = comparison->pair.profiles[0], *b = comparison->pair.profiles[1];
	char label[32];

	snprintf(label, sizeof(label), "Traffic, %s", port_label(comparison, port));
	put_figure(writer, label, format_bytes,
		   (double[]){ a->total.bytes[port], b->total.bytes[port] },
		   (bool[]){ is_uncertain(&a->total, FIGURE_BYTES + port),
			     is_uncertain(&b->total, FIGURE_BYTES + port) });
	snprintf(label, sizeof(label), "Memory behind %s", port_label(comparison, port));
	if (a->memory.behind[port] && b->memory.behind[port] &&
	    a->memory.behind[port] != b->memory.behind[port])
		put_words(writer, label, a->memory.labels[port], b->memory.labels[port]);
}

void put_summary_rows(FILE *out, const struct comparison *comparison,
		      void (*put)(FILE *out, const struct summary_row *row))
{
	const struct profile *a = comparison->pair.profiles[0], *b = comparison->pair.profiles[1];
	const struct summary_writer writer = { out, put };

	if (strcmp(section_name(a->section) ?: "", section_name(b->section) ?: "") != 0)
		put_words(&writer, "Model", section_name(a->section), section_name(b->section));
	put_words(&writer, "Frames", format_count(a->section->frames).text,
		  format_count(b->section->frames).text);
	put_times(&writer, a->section, b->section);
	put_figure(&writer, "NPU cycles, median", format_whole,
		   (double[]){ a->median_cycles, b->median_cycles }, NULL);
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		put_traffic(&writer, comparison, port);
	put_words(&writer, "Limited by", bound_label(a, a->verdict.bound),
		  bound_label(b, b->verdict.bound));

	for (size_t i = 0; i < comparison->settings.count; i++) {
		const struct setting_change *setting = &comparison->settings.items[i];

		put_words(&writer, setting->label, setting->values[0], setting->values[1]);
	}
}

enum bound change_bound(const struct comparison *comparison, const struct change *change,
			size_t side)
{
	if (change == &comparison->total)
		return comparison->pair.profiles[side]->verdict.npu_bound;
	return change->costs[side]->bound;
}

static struct quantity format_bounds(const struct comparison *comparison,
				     const struct change *change)
{
	const char *a = bound_label(comparison->pair.profiles[0],
				    change_bound(comparison, change, 0));
	const char *b = bound_label(comparison->pair.profiles[1],
				    change_bound(comparison, change, 1));
	char both[24];

	if (a && b && strcmp(a, b) != 0)
		snprintf(both, sizeof(both), "%s>%s", a, b);
	else
		snprintf(both, sizeof(both), "%s", a ?: b ?: "-");
	return marked("", both,
		      change != &comparison->total && is_either_uncertain(change, FIGURE_BOUND));
}

/* A small difference between two sure figures can still be uncertain. */
static bool is_rough(double difference, double a_margin, double b_margin)
{
	return hypot(a_margin, b_margin) > UNCERTAIN_ABOVE * fabs(difference);
}

struct layer_row layer_row_of(const struct comparison *comparison, const struct change *change)
{
	const struct cost *a = change->costs[0], *b = change->costs[1];
	bool rough = is_rough(change->difference, margin_of(a->cycles), margin_of(b->cycles));
	struct layer_row row = {
		.difference = format_signed(change->difference, 0, NUMBER_WIDTH, rough),
		.percent = format_signed(
			a->cycles.value > 0 ? 100 * change->difference / a->cycles.value : NAN, 1,
			6, rough),
		.noise = format_fixed(change->noise, 0, NUMBER_WIDTH),
		.bound = format_bounds(comparison, change),
	};

	for (size_t side = 0; side < 2; side++) {
		const struct cost *cost = change->costs[side];
		bool uncertain = is_uncertain(cost, FIGURE_TIME);

		row.indexes[side] =
			format_fixed(change->rows[side] ? (double)change->rows[side]->index : NAN,
				     0, NUMBER_WIDTH);
		row.cycles[side] =
			marked("",
			       format_fixed(cost->cycles.value, 0, NUMBER_WIDTH - uncertain).text,
			       uncertain);
	}
	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		double bytes = b->bytes[port] - a->bytes[port];

		row.kilobytes[port] = format_signed(bytes / 1000, 1, 7,
						    is_rough(bytes, a->bytes_margin[port],
							     b->bytes_margin[port]));
	}
	return row;
}

char **change_labels(const struct comparison *comparison, size_t width)
{
	const struct change_list *layers = &comparison->layers;
	const char **names = must_new(layers->count, sizeof(*names));
	struct quantity *shapes = must_new(layers->count, sizeof(*shapes));
	char **labels;

	for (size_t i = 0; i < layers->count; i++) {
		shapes[i] = format_shape(layers->items[i].layer->shape);
		names[i] = layers->items[i].layer->name ?: shapes[i].text;
	}
	labels = shorten_names(names, layers->count, width);
	free(shapes);
	free(names);
	return labels;
}
