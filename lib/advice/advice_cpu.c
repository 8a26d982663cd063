// SPDX-License-Identifier: MIT
/* The rule about operators on the CPU. Each costs its own time, and may split the NPU's work. */
#include "advice_rule.h"
#include "array.h"
#include "units.h"

#define GROUPS_NAMED 3
/* A model with more kinds of CPU operator has the first of them ranked. */
#define MAX_GROUPS 64

/* The operators of one type that are on the CPU for one reason. */
struct group {
	const struct cpu_operator *first;
	size_t count;
	size_t between_jobs; /* those of them that run between two jobs */
	double ns; /* their own time, or NAN */
	double cost_ns; /* with their part of the extra jobs */
};

bool has_cpu_operators(const struct evidence *evidence)
{
	if (evidence->facts->kind == MODEL_PLAIN && !is_built_by_mesa(evidence))
		return false;
	return evidence->facts->num_cpu_operators ||
	       evidence->breakdown->network->num_cpu_operators;
}

static size_t extra_jobs(const struct evidence *evidence)
{
	return MAX(evidence->breakdown->network->num_streams, 1) - 1;
}

/* What the driver adds to each job, or NAN. */
static double job_ns(const struct evidence *evidence)
{
	return section_median(evidence->profile->section, FRAME_DRIVER).number /
	       (double)(extra_jobs(evidence) + 1);
}

static double operator_ns(const struct evidence *evidence, const struct cpu_operator *op)
{
	return section_operator_ns(evidence->profile->section, op).number;
}

/* The share of a frame that the operators themselves take, or NAN. */
static double own_share(const struct evidence *evidence)
{
	const struct section *section = evidence->profile->section;
	double ns = evidence->facts->num_cpu_operators ? 0 : NAN;

	if (section->workload != WORKLOAD_APPLICATION)
		return NAN;
	for (size_t i = 0; i < evidence->facts->num_cpu_operators; i++)
		ns += operator_ns(evidence, &evidence->facts->cpu_operators[i]);
	/* The second also holds the delegate's own work. */
	return isnan(ns) ? section_operators_share(section) :
			   ns / section_median(section, FRAME_LATENCY).number;
}

double cpu_operators_share(const struct evidence *evidence)
{
	const struct section *section = evidence->profile->section;
	double own = own_share(evidence), jobs;

	if (!evidence->breakdown->network->num_streams)
		return 1;
	jobs = (double)extra_jobs(evidence) * job_ns(evidence) /
	       (section_median(section, FRAME_NPU).number +
		section_median(section, FRAME_DRIVER).number);
	jobs = fmax(jobs, 0) * (1 - fmax(own, 0));
	if (section_has_edges(section) && !isnan(own))
		return fmin(own + jobs, 1);
	/* Some of their time was not seen, so a small share does not show that they are cheap. */
	return fmax(own, 0) + jobs >= EASY ? fmin(fmax(own, 0) + jobs, 1) : NAN;
}

static int compare_groups(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	if (a->cost_ns != b->cost_ns)
		return a->cost_ns > b->cost_ns ? -1 : 1;
	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return a->first < b->first ? -1 : 1;
}

/* Returns their number. The costliest is first. */
static size_t rank_groups(const struct evidence *evidence, struct group groups[MAX_GROUPS])
{
	const struct model_facts *facts = evidence->facts;
	/* If the cost of a job is not known, the jobs still decide between equal times. */
	double jobs_ns = (double)extra_jobs(evidence) * fmax(job_ns(evidence), 1);
	size_t count = 0, between_jobs = 0;

	for (size_t i = 0; i < facts->num_cpu_operators; i++) {
		const struct cpu_operator *op = &facts->cpu_operators[i];
		bool splits = op->jobs_before && op->jobs_before <= extra_jobs(evidence);
		struct group *group = groups;

		while (group < groups + count && (group->first->reason != op->reason ||
						  strcmp(group->first->type, op->type) != 0))
			group++;
		if (group == groups + MAX_GROUPS)
			continue;
		if (group == groups + count)
			groups[count++] = (struct group){ .first = op };
		group->count++;
		group->between_jobs += splits;
		group->ns += operator_ns(evidence, op);
		between_jobs += splits;
	}
	for (struct group *group = groups; group < groups + count; group++)
		group->cost_ns = fmax(group->ns, 0) + jobs_ns * (double)group->between_jobs /
							      (double)MAX(between_jobs, 1);
	qsort(groups, count, sizeof(*groups), compare_groups);
	return count;
}

static void put_group(FILE *out, const struct group *group)
{
	const char *reason = cpu_reason_text(group->first->reason);

	fprintf(out, " %.64s", group->first->type);
	if (group->count > 1)
		fprintf(out, ", %zu times", group->count);
	if (!isnan(group->ns))
		fprintf(out, " (%s)", format_time(group->ns).text);
	fprintf(out, ": %s.", reason ?: "Vela's warnings give the reason");
}

void explain_cpu_operators(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	const struct network *network = evidence->breakdown->network;
	size_t count = MAX(evidence->facts->num_cpu_operators, network->num_cpu_operators);
	struct group groups[MAX_GROUPS];
	size_t num_groups = rank_groups(evidence, groups);
	bool has_floats = false;

	(void)item;
	fprintf(out, "%zu operator%s on the CPU", count, count == 1 ? " runs" : "s run");
	if (!network->num_streams)
		fputs(", and none on the NPU", out);
	else if (own_share(evidence) >= EASY)
		fprintf(out, ", for %s%.0f%% of a frame",
			section_has_edges(evidence->profile->section) ? "" : "at least ",
			100 * own_share(evidence));
	fputc('.', out);
	if (extra_jobs(evidence)) {
		fprintf(out, " That splits the NPU's work into %zu jobs", network->num_streams);
		if (job_ns(evidence) > 0)
			fprintf(out, ", and the driver needs %s for each",
				format_time(job_ns(evidence)).text);
		fputc('.', out);
	}
	for (size_t i = 0; i < MIN(num_groups, GROUPS_NAMED); i++) {
		put_group(out, &groups[i]);
		has_floats |= groups[i].first->reason == CPU_REASON_FLOAT ||
			      groups[i].first->reason == CPU_REASON_CONVERSION;
	}
	if (has_floats)
		fputs(" Quantise the whole model, with its inputs and outputs.", out);
}
