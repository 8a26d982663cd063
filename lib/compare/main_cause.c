// SPDX-License-Identifier: MIT
#include "main_cause.h"

#include <stdlib.h>
#include <string.h>

#include "array.h"
#include "frames/frame_places.h"
#include "partners.h"
#include "text_stream.h"
#include "units.h"

/* Of A's latency. Times outside the NPU vary by this much from one run to the next. */
#define MIN_PART_CHANGE 0.05
#define MIN_TAIL_CHANGE 0.25
#define MIN_WORK_CHANGE 0.05
/* If the parts of a frame changed and its latency by less than this, they cancel out. */
#define MIN_NET_CHANGE 0.01
/* A build with this many times the operations of another has cut its layers into stripes. */
#define MIN_SPLIT 2
/* The group of the layers that have no partner. */
#define UNPAIRED NUM_BOUNDS

static struct summary times_of(const struct comparison *comparison, size_t side,
			       enum frame_time time)
{
	return section_summarize(comparison->pair.profiles[side]->section, time, 1);
}

static bool differ(double a, double b)
{
	return fabs(b - a) > MIN_WORK_CHANGE * fmax(a, b);
}

static bool has_other_clock(const struct comparison *comparison)
{
	const struct profile *a = comparison->pair.profiles[0], *b = comparison->pair.profiles[1];

	return a->breakdown.clock_hz && b->breakdown.clock_hz &&
	       clocks_differ(a->breakdown.clock_hz, b->breakdown.clock_hz);
}

/* One frame shows no spread, so the size of a change must decide. */
static double standard_error(struct summary summary)
{
	return summary.count > 1 ? summary.stddev / sqrt((double)summary.count) : 0;
}

/* By how much a part of the frame changed, or 0 if that may be chance. */
static double change_in_part(const struct comparison *comparison, enum frame_time time)
{
	struct summary a = times_of(comparison, 0, time), b = times_of(comparison, 1, time);
	double size = fabs(b.median - a.median);
	double error = hypot(standard_error(a), standard_error(b));

	if (time == FRAME_NPU &&
	    (is_real_change(&comparison->total) || has_other_clock(comparison)))
		return fmax(size, 1);
	if (size > NOISE_ERRORS * error &&
	    size > MIN_PART_CHANGE * times_of(comparison, 0, FRAME_LATENCY).median)
		return size;
	return 0;
}

/* FRAME_LATENCY if no part changed. */
static enum frame_time find_main_part(const struct comparison *comparison)
{
	enum frame_time found = FRAME_LATENCY;
	double largest = 0;

	for (enum frame_time time = FRAME_NPU; time <= FRAME_CPU; time++) {
		if (change_in_part(comparison, time) > largest) {
			largest = change_in_part(comparison, time);
			found = time;
		}
	}
	return found;
}

static void put_rival(FILE *out, const struct section *section, char side)
{
	const struct process_name *rival = section_rival(section);

	if (rival)
		fprintf(out, " In %c the slowest frames wait behind %s (pid %u).", side,
			rival->comm, rival->pid);
}

static void put_part(FILE *out, const struct comparison *comparison, enum frame_time time)
{
	const struct profile *const *profiles = comparison->pair.profiles;
	double a = times_of(comparison, 0, time).median, b = times_of(comparison, 1, time).median;
	size_t a_jobs = profiles[0]->section->jobs_per_frame;
	size_t b_jobs = profiles[1]->section->jobs_per_frame;

	if ((time == FRAME_QUEUED || time == FRAME_DRIVER) && a_jobs != b_jobs &&
	    (b_jobs > a_jobs) == (b > a))
		fprintf(out,
			"The jobs in a frame went from %zu to %zu, and each job has an overhead. ",
			a_jobs, b_jobs);
	fprintf(out, "B's frames spend %s time %s: %s, against %s in A.", b > a ? "more" : "less",
		frame_place(time), format_time(b).text, format_time(a).text);
	if (time == FRAME_QUEUED)
		put_rival(out, profiles[b > a]->section, b > a ? 'B' : 'A');
}

static void put_cpu_operators(FILE *out, const struct network *a, const struct network *b)
{
	if (a->model_name && b->model_name && a->num_cpu_operators != b->num_cpu_operators)
		fprintf(out, " The number of CPU operators went from %zu to %zu.",
			a->num_cpu_operators, b->num_cpu_operators);
}

/* Returns whether anything changed. */
static bool put_tail_or_nothing(FILE *out, const struct comparison *comparison)
{
	const struct section *section = comparison->pair.profiles[1]->section;
	struct summary a = times_of(comparison, 0, FRAME_LATENCY);
	struct summary b = times_of(comparison, 1, FRAME_LATENCY);

	if (change_in_part(comparison, FRAME_LATENCY) > 0) {
		fprintf(out,
			"The median latency went from %s to %s, but no single part of the frame "
			"explains that.",
			format_time(a.median).text, format_time(b.median).text);
	} else if (MIN(a.count, b.count) >= MIN_P99_FRAMES &&
		   b.p99 > (1 + MIN_TAIL_CHANGE) * a.p99 && section->num_slowest) {
		enum frame_time delay = frame_main_delay(&section->slowest[0]);

		fprintf(out,
			"Most frames take as long as before, but the 99th percentile went from %s to "
			"%s. B's slowest frame lost most time %s.",
			format_time(a.p99).text, format_time(b.p99).text, frame_place(delay));
		if (delay == FRAME_QUEUED)
			put_rival(out, section, 'B');
	} else if (comparison->total.kind == CHANGE_UNRESOLVED) {
		fputs("The NPU's time is not known in both recordings.", out);
	} else {
		fputs("The time of a frame did not change by more than the noise.", out);
		return false;
	}
	return true;
}

/* If it is not known which memory is meant, it is all of them. */
static double bytes_in(const struct cost *cost, enum memory memory)
{
	return memory ? cost->memory_bytes[memory] : cost->bytes[0] + cost->bytes[1];
}

static void put_traffic(FILE *out, const struct comparison *comparison, enum memory memory)
{
	double a = bytes_in(comparison->total.costs[0], memory);
	double b = bytes_in(comparison->total.costs[1], memory);

	/* A change the other way explains nothing. */
	if (differ(a, b) && (b > a) == (comparison->total.difference > 0))
		fprintf(out, " A frame's traffic there went from %s to %s.", format_bytes(a).text,
			format_bytes(b).text);
	else if (!differ(a, b) && !isnan(a + b))
		fputs(" The traffic there is about the same.", out);
}

/* Each layer's change goes to what limits that layer where it is slower. */
static void put_main_group(FILE *out, const struct comparison *comparison)
{
	const size_t slow = comparison->total.difference > 0;
	double shares[UNPAIRED + 1] = { 0 };
	size_t group = 0;

	for (size_t i = 0; i < comparison->layers.count; i++) {
		const struct change *change = &comparison->layers.items[i];
		double cycles = fmax(change->costs[1]->cycles.value, 0) -
				fmax(change->costs[0]->cycles.value, 0);

		shares[change->rows[0] && change->rows[1] ? change->costs[slow]->limit.bound :
							    UNPAIRED] +=
			cycles / comparison->total.difference;
	}
	for (size_t i = 0; i <= UNPAIRED; i++)
		group = shares[i] > shares[group] ? i : group;

	if (group == UNPAIRED)
		fputs(" The largest part of that is in layers that have no match in the other recording.",
		      out);
	else if (group != BOUND_UNKNOWN)
		fprintf(out, " %s of that is in layers that are limited by %s in %c.",
			shares[group] > 0.5 ? "Most" : "The largest part", bound_in_words(group),
			slow ? 'B' : 'A');
	if (is_memory_bound(group))
		put_traffic(out, comparison, group - BOUND_MEMORY);
}

static void put_npu_change(FILE *out, const struct comparison *comparison)
{
	const struct change *total = &comparison->total, *largest = comparison->layers.items;
	const struct cost *a = total->costs[0], *b = total->costs[1];
	size_t a_ops = comparison->pair.profiles[0]->breakdown.num_ops;
	size_t b_ops = comparison->pair.profiles[1]->breakdown.num_ops;

	if (!is_real_change(total)) {
		fputs("The NPU needs about the same number of cycles, but at another clock rate.",
		      out);
		return;
	}
	fprintf(out, "B needs %.1f%% %s NPU cycles than A.",
		100 * fabs(total->difference) / a->cycles.value,
		total->difference > 0 ? "more" : "fewer");
	if (a_ops && b_ops)
		put_main_group(out, comparison);
	if (comparison->layers.count && largest->kind == total->kind)
		fprintf(out, " Layer %zu of B (%.40s) changed most.", largest->rows[1]->index,
			largest->layer->operator_name);
	if (differ(a->macs, b->macs))
		fprintf(out, " The MACs in a frame went from %s to %s.",
			format_count((uint64_t)fmin(a->macs, 1e18)).text,
			format_count((uint64_t)fmin(b->macs, 1e18)).text);
	else if (MIN(a_ops, b_ops) && MAX(a_ops, b_ops) >= MIN_SPLIT * MIN(a_ops, b_ops))
		fprintf(out, " B splits the same work into %zu NPU operations, against %zu in A.",
			b_ops, a_ops);
}

static size_t put_choices(FILE *out, const struct setting_changes *settings)
{
	size_t count = 0;

	for (size_t i = 0; i < settings->count; i++) {
		const struct setting_change *change = &settings->items[i];

		if (change->chosen)
			fprintf(out, "%s %s from %.60s to %.60s",
				count++ ? ";" : "What changed:", change->label, change->values[0],
				change->values[1]);
	}
	if (count)
		fputs(". ", out);
	return count;
}

/* Names the first layer whose output has another shape, since the later ones may only follow. */
static void put_new_shapes(FILE *out, const struct change_list *layers)
{
	const struct change *first = NULL;
	struct shape a, b;
	size_t count = 0;

	for (const struct change *change = layers->items;
	     change != array_end(layers->items, layers->count); change++) {
		const struct profile_layer *const *rows = change->rows;

		if (!rows[0] || !rows[1] || have_same_shape(rows[0]->layer, rows[1]->layer))
			continue;
		count++;
		if (!first || rows[1]->index < first->rows[1]->index)
			first = change;
	}
	if (!first)
		return;
	a = first->rows[0]->layer->shape;
	b = first->rows[1]->layer->shape;
	fprintf(out, "The output of layer %zu went from %ux%ux%u to %ux%ux%u",
		first->rows[1]->index, a.height, a.width, a.depth, b.height, b.width, b.depth);
	if (count > 1)
		fprintf(out, ", and %s changed shape",
			format_counted(count - 1, "later layer").text);
	fputs(". ", out);
}

static void put_different_models(FILE *out, const struct comparison *comparison)
{
	const struct type_change *largest = comparison->types.items;

	if (!comparison->types.count) {
		fputs("Nothing shows that A and B are the same model.", out);
		return;
	}
	fprintf(out,
		"A and B are different models, so they are compared by type of operator. They "
		"differ most in %.40s.",
		largest->name);
}

/* Returns whether there is one. */
static bool put_cause(FILE *out, const struct comparison *comparison)
{
	const struct profile *a = comparison->pair.profiles[0], *b = comparison->pair.profiles[1];
	const bool npu_changed = is_real_change(&comparison->total);
	enum frame_time part = find_main_part(comparison);
	size_t choices;

	if (comparison->pair.unrelated) {
		put_different_models(out, comparison);
		return true;
	}
	if (part == FRAME_LATENCY)
		return put_tail_or_nothing(out, comparison);

	choices = put_choices(out, &comparison->settings);
	if (a->breakdown.network->named || !choices)
		put_new_shapes(out, &comparison->layers);
	/* The total lacks the jobs whose commands or cycles are not known. */
	if (part == FRAME_NPU && !npu_changed && !has_other_clock(comparison)) {
		put_part(out, comparison, part);
		return true;
	}

	if (part != FRAME_NPU)
		put_part(out, comparison, part);
	if (part != FRAME_NPU && npu_changed)
		fputs(" Apart from that, ", out);
	if (part == FRAME_NPU || npu_changed)
		put_npu_change(out, comparison);
	put_cpu_operators(out, profile_model(a), profile_model(b));
	if (!choices && part == FRAME_NPU && ran_same_commands(a, b))
		fputs(" Both ran the same commands, so look at the board: its memory, and what "
		      "else uses it.",
		      out);
	return true;
}

static bool has_whole_latency(const struct profile *profile)
{
	const struct section *section = profile->section;

	return section->workload == WORKLOAD_APPLICATION && section_knows(section, FRAME_LATENCY) &&
	       !section_latency_is_bound(section);
}

/* A lower bound cannot show which is faster, so without whole frames it is about one part. */
static char *describe_answer(const struct comparison *comparison)
{
	const struct profile *const *profiles = comparison->pair.profiles;
	const bool is_whole = has_whole_latency(profiles[0]) && has_whole_latency(profiles[1]);
	const enum frame_time part = find_main_part(comparison);
	const enum frame_time time = is_whole		   ? FRAME_LATENCY :
				     part == FRAME_LATENCY ? FRAME_NPU :
							     part;
	double a = times_of(comparison, 0, time).median, b = times_of(comparison, 1, time).median;
	const char *place = is_whole ? "in all" : frame_place(time);
	const char *way = b > a ? "more" : "less";

	if (isnan(a + b))
		return strdup("The recordings do not show which is faster.");
	if (!(change_in_part(comparison, time) > 0 || part != FRAME_LATENCY) ||
	    !(fabs(b - a) > MIN_NET_CHANGE * a))
		return text_format("B is as fast as A: the median frame takes %s %s.",
				   format_time(b).text, place);
	if (!a)
		return text_format("B is slower: the median frame takes %s %s, against none in A.",
				   format_time(b).text, place);
	return text_format(
		"B is %s: the median frame takes %.1f%% %s time %s (%s, against %s in A).",
		b > a ? "slower" : "faster", 100 * fabs(b - a) / a, way, place, format_time(b).text,
		format_time(a).text);
}

int explain_change(struct comparison *comparison)
{
	size_t size;
	FILE *out = open_memstream(&comparison->cause, &size);

	if (!out)
		return -ENOMEM;
	comparison->has_cause = put_cause(out, comparison);
	comparison->answer = describe_answer(comparison);
	return text_close(out, &comparison->cause) || !comparison->answer ? -ENOMEM : 0;
}
