// SPDX-License-Identifier: MIT
#include "repetition.h"

#include <errno.h>

#include "array.h"

/*
 * A track that runs several times in each round may be streams of equal length, or
 * a faster model. With this many that run once, the first is far the more likely.
 */
#define MIN_SINGLES 3

/* A round lasts from one run of the leading track to its next. */
struct candidate {
	const struct track *track;
	size_t runs, runs_in_rounds;
	size_t per_round; /* 0 unless it is part of the model */
	size_t round, runs_in_round, usual_rounds;
};

struct finder {
	const struct repetition_search *search;
	struct candidate *candidates; /* by track */
	const struct track *leader;
	const struct job *first, *last; /* the leader's */
	size_t rounds;
	size_t length; /* of the pattern */
};

static struct candidate *candidate_of(const struct finder *finder, const struct job *job)
{
	const struct track *track = job->track;

	if (!track || track->section || (finder->leader && track->pid != finder->leader->pid))
		return NULL;
	return &finder->candidates[track->index];
}

static bool is_member(const struct finder *finder, const struct job *job)
{
	const struct candidate *candidate = candidate_of(finder, job);

	return candidate && candidate->per_round;
}

/* The longest stream, as polling is least likely to miss it. */
static void choose_leader(struct finder *finder)
{
	const struct repetition_search *search = finder->search;
	const struct job *end = search->jobs + search->num_jobs;
	const struct track *leader = NULL;

	for (const struct job *job = search->jobs; job < end; job++) {
		struct candidate *candidate = candidate_of(finder, job);

		if (!candidate)
			continue;
		candidate->track = job->track;
		if (++candidate->runs >= search->min_runs &&
		    (!leader || job->track->length > leader->length))
			leader = job->track;
	}

	finder->leader = leader;
	for (const struct job *job = search->jobs; leader && job < end; job++) {
		if (job->track != leader)
			continue;
		finder->rounds += !!finder->first;
		finder->first = finder->first ?: job;
		finder->last = job;
	}
}

static void count_rounds(struct finder *finder)
{
	struct candidate *candidate;
	size_t round = 0;

	for (const struct job *job = finder->first; job < finder->last; job++) {
		candidate = candidate_of(finder, job);
		if (candidate)
			candidate->runs_in_rounds++;
	}

	for (const struct job *job = finder->first; job < finder->last; job++) {
		candidate = candidate_of(finder, job);
		if (!candidate)
			continue;
		candidate->per_round = (candidate->runs_in_rounds + finder->rounds / 2) /
				       finder->rounds;
		round += job->track == finder->leader;
		if (candidate->round != round)
			candidate->runs_in_round = 0;
		candidate->round = round;
		candidate->runs_in_round++;
		if (candidate->runs_in_round == candidate->per_round)
			candidate->usual_rounds++;
		else if (candidate->per_round &&
			 candidate->runs_in_round == candidate->per_round + 1)
			candidate->usual_rounds--;
	}
}

static bool keeps_step(const struct finder *finder, const struct candidate *candidate)
{
	/* Jobs are lost and fail, and polling also misses some. */
	size_t odd_rounds = finder->rounds / (candidate->track->address ? 8 : 3);

	return candidate->usual_rounds + odd_rounds >= finder->rounds &&
	       candidate->runs <= candidate->per_round * (finder->rounds + 2) + odd_rounds;
}

static void choose_members(struct finder *finder)
{
	struct candidate *end = finder->candidates + finder->search->num_tracks;
	size_t singles = 0;

	if (finder->rounds)
		count_rounds(finder);
	for (struct candidate *candidate = finder->candidates; candidate < end; candidate++) {
		if (!candidate->track || candidate->track->pid != finder->leader->pid)
			continue;
		if (!finder->rounds)
			candidate->per_round = candidate->runs;
		else if (!keeps_step(finder, candidate))
			candidate->per_round = 0;
		singles += candidate->per_round == 1;
	}
	for (struct candidate *candidate = finder->candidates; candidate < end; candidate++) {
		if (candidate->per_round > 1 && singles < MIN_SINGLES)
			candidate->per_round = 0;
		finder->length += candidate->per_round;
	}
}

static uint64_t submitted_ns(const struct job *job)
{
	return job->submit_ns ?: job->begin_ns;
}

/* Lists the members from @from on, up to the pattern's length. Returns how many there are. */
static size_t list_members(const struct finder *finder, const struct job *from,
			   const struct job *to, struct track **members, uint64_t *pauses_ns)
{
	size_t count = 0;
	uint64_t end_ns = 0;

	for (const struct job *job = from; job <= to; job++) {
		if (!is_member(finder, job))
			continue;
		if (pauses_ns && count)
			pauses_ns[count < finder->length ? count : 0] +=
				submitted_ns(job) - MIN(end_ns, submitted_ns(job));
		if (members && count < finder->length && job < to)
			members[count] = job->track;
		end_ns = job->end_ns;
		count += job < to;
	}
	return count;
}

/* Lists the round that best shows the pattern, and adds up the pause before each of its jobs. */
static size_t list_best_round(const struct finder *finder, struct track **members,
			      uint64_t *pauses_ns)
{
	const struct job *from = finder->first;
	size_t best = 0;

	for (const struct job *to = from + 1; to <= finder->last; to++) {
		size_t count;

		if (to->track != finder->leader)
			continue;
		count = list_members(finder, from, to, NULL, NULL);
		if (count == finder->length)
			list_members(finder, from, to, NULL, pauses_ns);
		if (MIN(count, finder->length) > best || count == finder->length) {
			best = MIN(count, finder->length);
			list_members(finder, from, to, members, NULL);
		}
		from = to;
	}
	return best;
}

/* Where in a round the frame starts. */
static size_t find_start(const struct finder *finder, const uint64_t *pauses_ns, size_t length)
{
	const struct repetition_search *search = finder->search;
	uint64_t period_ns = (finder->last->end_ns - finder->first->end_ns) / finder->rounds;
	const struct job *earliest = search->jobs;
	size_t longest = 0;

	while (!is_member(finder, earliest))
		earliest++;
	if (search->saw_start || earliest->begin_ns > search->start_ns + period_ns)
		return (length -
			list_members(finder, earliest, finder->first, NULL, NULL) % length) %
		       length;

	for (size_t i = 1; i < length; i++)
		if (pauses_ns[i] > pauses_ns[longest])
			longest = i;
	return longest;
}

static int write_pattern(const struct finder *finder, struct track **pattern)
{
	const struct repetition_search *search = finder->search;
	struct track **round = array_new(finder->length, sizeof(void *));
	uint64_t *pauses_ns = array_new(finder->length, sizeof(*pauses_ns));
	size_t length = 0, start;

	if (round && pauses_ns && finder->rounds) {
		length = list_best_round(finder, round, pauses_ns);
		start = length ? find_start(finder, pauses_ns, length) : 0;
		for (size_t i = 0; i < length; i++)
			pattern[i] = round[(start + i) % length];
	} else if (round && pauses_ns) {
		for (size_t i = 0; i < search->num_jobs; i++)
			if (is_member(finder, &search->jobs[i]))
				pattern[length++] = search->jobs[i].track;
	}
	free(round);
	free(pauses_ns);
	return length ? (int)length : -ENOMEM;
}

int find_repetition(const struct repetition_search *search, struct track ***pattern)
{
	struct finder finder = { .search = search };
	int ret = 0;

	*pattern = NULL;
	finder.candidates = array_new(search->num_tracks, sizeof(*finder.candidates));
	if (!finder.candidates)
		return -ENOMEM;

	choose_leader(&finder);
	if (finder.leader)
		choose_members(&finder);
	if (finder.length) {
		*pattern = array_new(finder.length, sizeof(void *));
		ret = *pattern ? write_pattern(&finder, *pattern) : -ENOMEM;
	}
	free(finder.candidates);
	return ret;
}
