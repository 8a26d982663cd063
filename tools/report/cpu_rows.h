/* SPDX-License-Identifier: MIT */
/* CPU operators are timed in runs: all those between the same two jobs, together. */
#ifndef TOOLS_REPORT_CPU_ROWS_H
#define TOOLS_REPORT_CPU_ROWS_H

#include "layers/profile.h"

struct cpu_run {
	size_t first, count; /* in the model's facts */
	size_t jobs_before;
	double ns; /* the median, or NAN if it was not measured */
};

/* The run that starts with operator @first. Its count is 0 past the last operator. */
static inline struct cpu_run cpu_run_at(const struct profile *profile, size_t first)
{
	const struct model_facts *facts = &profile->network->facts;
	struct cpu_run run = { .first = first, .ns = NAN };

	if (first >= facts->num_cpu_operators)
		return run;
	run.jobs_before = facts->cpu_operators[first].jobs_before;
	run.ns = profile_cpu_run_ns(profile, run.jobs_before);
	while (first + run.count < facts->num_cpu_operators &&
	       facts->cpu_operators[first + run.count].jobs_before == run.jobs_before)
		run.count++;
	return run;
}

static inline struct cpu_run cpu_run_after(const struct profile *profile, struct cpu_run run)
{
	return cpu_run_at(profile, run.first + run.count);
}

static inline bool runs_before(struct cpu_run run, const struct profile_layer *layer)
{
	return run.count && run.jobs_before <= layer->ops[0]->stream;
}

#endif /* TOOLS_REPORT_CPU_ROWS_H */
