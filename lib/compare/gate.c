// SPDX-License-Identifier: MIT
#include "gate.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

#include "flaws.h"
#include "frames/frame_notes.h"
#include "units.h"

struct judge {
	const struct gate_limits *limits;
	struct text_list *failures;
	const struct profile *subject; /* the model that failures name, or NULL */
	bool out_of_memory;
};

__attribute__((format(printf, 2, 3))) static void refuse(struct judge *judge, const char *format,
							 ...)
{
	char *title = judge->subject ? section_title(judge->subject->section) : NULL, *reason;
	va_list arguments;

	va_start(arguments, format);
	if (vasprintf(&reason, format, arguments) < 0)
		reason = NULL;
	va_end(arguments);
	judge->out_of_memory |= !reason || (judge->subject && !title) ||
				text_list_add(judge->failures, "%s%s%s", title ?: "",
					      title ? ": " : "", reason);
	free(reason);
	free(title);
}

/* Returns whether there was none. */
static bool refuse_flaw(struct judge *judge, const struct profile *profile, const char *flaw)
{
	if (flaw)
		refuse(judge, "%s %s", profile->recording.path, flaw);
	return !flaw;
}

/* Returns whether neither side has a flaw. */
static bool refuse_flaws(struct judge *judge, const struct comparison *comparison,
			 const char *(*find_flaw)(const struct profile *))
{
	const struct profile *a = comparison->pair.profiles[0], *b = comparison->pair.profiles[1];

	return refuse_flaw(judge, a, find_flaw(a)) && refuse_flaw(judge, b, find_flaw(b));
}

static const char *cycles_flaw(const struct profile *profile)
{
	if (!profile->section->jobs_per_frame)
		return "has no job on the NPU";
	return isnan(profile->median_cycles) ? "has no exact npu_active for most frames" : NULL;
}

static const char *latency_flaw(const struct profile *profile)
{
	const struct section *section = profile->section;

	if (!section_knows(section, FRAME_LATENCY))
		return "does not show the latency of frames";
	if (section_latency_is_bound(section))
		return "shows only a lower bound of the latency (`report` says why)";
	return NULL;
}

static const char *p99_flaw(const struct profile *profile)
{
	if (profile->section->frames < MIN_P99_FRAMES)
		return "has under 100 frames, too few for a 99th percentile (record more, or "
		       "run `profile` with --inferences 200)";
	return NULL;
}

static bool misses_cpu_operators(const struct profile *profile)
{
	const struct network *model = profile_model(profile);
	const struct model_facts *facts = &model->facts;

	if (section_has_edges(profile->section))
		return false;
	for (size_t i = 0; i < facts->num_cpu_operators; i++)
		if (isnan(profile_cpu_run_ns(profile, facts->cpu_operators[i].jobs_before)))
			return true;
	return model->num_cpu_operators > facts->num_cpu_operators;
}

static struct summary latency_of(const struct profile *profile)
{
	return section_summarize(profile->section, FRAME_LATENCY, 1);
}

static void check_cycles(struct judge *judge, const struct comparison *comparison)
{
	const char *mismatch = hardware_mismatch(comparison->pair.profiles[0],
						 comparison->pair.profiles[1]);

	if (!refuse_flaws(judge, comparison, cycles_flaw))
		return;
	if (mismatch)
		refuse(judge, "%s", mismatch);
	else if (!(comparison->median_change <= judge->limits->cycles))
		refuse(judge, "the median frame takes %.2f%% more NPU cycles, above %g%%",
		       100 * comparison->median_change, 100 * judge->limits->cycles);
}

static void check_rise(struct judge *judge, const char *what, double a_ns, double b_ns,
		       double limit)
{
	if (!isnan(limit) && !(b_ns <= a_ns * (1 + limit)))
		refuse(judge, "%s rose by %.2f%%, from %s to %s, above %g%%", what,
		       100 * (b_ns / a_ns - 1), format_time(a_ns).text, format_time(b_ns).text,
		       100 * limit);
}

static void check_latency(struct judge *judge, const struct comparison *comparison)
{
	const struct profile *a = comparison->pair.profiles[0], *b = comparison->pair.profiles[1];

	if (!refuse_flaws(judge, comparison, latency_flaw))
		return;
	if (a->section->workload != b->section->workload ||
	    section_has_edges(a->section) != section_has_edges(b->section)) {
		refuse(judge, "the recordings see different parts of a frame: make both in the "
			      "same way");
		return;
	}
	check_rise(judge, "the median latency", latency_of(a).median, latency_of(b).median,
		   judge->limits->latency);
	if (!isnan(judge->limits->p99) && refuse_flaws(judge, comparison, p99_flaw))
		check_rise(judge, "the 99th percentile of the latency", latency_of(a).p99,
			   latency_of(b).p99, judge->limits->p99);
}

/* An operator that moves to the CPU makes the NPU's part look faster. */
static void check_cpu_operators(struct judge *judge, const struct comparison *comparison)
{
	const struct profile *b = comparison->pair.profiles[1];
	const struct network *before = profile_model(comparison->pair.profiles[0]);
	const struct network *after = profile_model(b);
	bool tests_latency = !isnan(judge->limits->latency) || !isnan(judge->limits->p99);

	if (before->model_name && after->num_cpu_operators > before->num_cpu_operators &&
	    (!tests_latency || misses_cpu_operators(b)))
		refuse(judge,
		       "the CPU operators rose from %zu to %zu, and their time is not tested: record "
		       "the application, and give --fail-latency-above",
		       before->num_cpu_operators, after->num_cpu_operators);
}

static void check_budget(struct judge *judge, const struct profile *profile)
{
	double p99_ns = latency_of(profile).p99, budget_ns = (double)judge->limits->budget_ns;

	if (p99_ns > budget_ns)
		refuse(judge, "the 99th percentile of the latency is %s, over the budget of %s",
		       format_time(p99_ns).text, format_time(budget_ns).text);
	else if (misses_cpu_operators(profile))
		refuse_flaw(judge, profile,
			    "lacks the time of some CPU operators, which a budget must include");
	else
		refuse_flaw(judge, profile, latency_flaw(profile));
}

/* A frame that hangs is in no percentile. */
static void check_unfinished(struct judge *judge, const struct profile *profile)
{
	uint64_t lasted_ns = profile->frames->unfinished_ns, budget_ns = judge->limits->budget_ns;

	if (lasted_ns > budget_ns)
		refuse(judge, "%s ends in a frame that had already taken %s, over the budget of %s",
		       profile->recording.path, format_time((double)lasted_ns).text,
		       format_time((double)budget_ns).text);
}

static void check_against_baseline(struct judge *judge, const struct comparison_list *list,
				   const struct comparison *comparison)
{
	const struct profile *a = comparison->pair.profiles[0], *b = comparison->pair.profiles[1];
	const struct gate_limits *limits = judge->limits;

	if (!a || !b) {
		refuse(judge, "%s does not have this model", list->recordings[!b]->recording.path);
		return;
	}
	if (!refuse_flaw(judge, a, section_flaw(a)))
		return;
	if (comparison->pair.unrelated) {
		refuse(judge, "%s",
		       a->breakdown.num_layers && b->breakdown.num_layers ?
			       "the recordings are of different models" :
			       "nothing shows that the recordings are of one model: give --model-a "
			       "and --model-b");
		return;
	}

	/* Beside its main model, an application may run one that never uses the NPU. */
	if (!isnan(limits->cycles) && (comparison == list->models || a->section->jobs_per_frame ||
				       b->section->jobs_per_frame))
		check_cycles(judge, comparison);
	if (!isnan(limits->latency) || !isnan(limits->p99))
		check_latency(judge, comparison);
	check_cpu_operators(judge, comparison);
}

static bool was_judged(const struct comparison_list *list, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (list->models[i].pair.profiles[1] == list->models[index].pair.profiles[1])
			return true;
	return false;
}

int check_gate(const struct comparison_list *list, const struct gate_limits *limits,
	       struct text_list *failures)
{
	struct judge judge = { .limits = limits, .failures = failures };

	if (!has_limits(limits))
		return 0;
	for (size_t side = !needs_baseline(limits); side < 2; side++)
		refuse_flaw(&judge, list->recordings[side], recording_flaw(list->recordings[side]));
	if (limits->budget_ns)
		check_unfinished(&judge, list->recordings[1]);

	for (size_t i = 0; i < list->count; i++) {
		const struct comparison *comparison = &list->models[i];
		const struct profile *b = comparison->pair.profiles[1];

		judge.subject = list->count > 1 ? b ?: comparison->pair.profiles[0] : NULL;
		if (b && !refuse_flaw(&judge, b, section_flaw(b)))
			continue;
		if (needs_baseline(limits))
			check_against_baseline(&judge, list, comparison);
		if (b && limits->budget_ns && !was_judged(list, i))
			check_budget(&judge, b);
	}
	return judge.out_of_memory ? -ENOMEM : 0;
}
