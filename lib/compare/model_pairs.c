// SPDX-License-Identifier: MIT
#include "model_pairs.h"

#include "array.h"
#include "error.h"
#include "partners.h"

#define CLOCK_TOLERANCE 0.01
/* Two builds of one model do the same arithmetic, however they split it into operations. */
#define MACS_TOLERANCE 0.01
/* Of their work, which must be in layers that both have. */
#define MIN_LIKENESS 0.5
/* A layer whose shape has changed counts for less, so that an unchanged model is preferred. */
#define RESHAPED_WEIGHT 0.75

struct side {
	const struct profile **profiles;
	const struct profile **partners;
	size_t count;
};

bool clocks_differ(uint64_t a_hz, uint64_t b_hz)
{
	return fabs((double)a_hz - (double)b_hz) > CLOCK_TOLERANCE * (double)MAX(a_hz, b_hz);
}

/* A profile has the mean rate of its jobs, and its recording the last rate. */
static bool clock_moved(const struct profile *profile)
{
	return profile->fold.clock_varies &&
	       clocks_differ(profile->breakdown.clock_hz, profile->recording.clock_hz);
}

const char *hardware_mismatch(const struct profile *a, const struct profile *b)
{
	if (strcmp(a->recording.source.product, b->recording.source.product) != 0 ||
	    a->recording.source.macs_per_cycle != b->recording.source.macs_per_cycle)
		return "the recordings are of different NPUs";
	if (clock_moved(a) || clock_moved(b))
		return "the clock rate changed during a recording";
	if (clocks_differ(a->breakdown.clock_hz, b->breakdown.clock_hz))
		return "the recordings have different clock rates";
	return NULL;
}

bool ran_same_commands(const struct profile *a, const struct profile *b)
{
	bool same = a->breakdown.network->num_streams &&
		    a->breakdown.network->num_streams == b->breakdown.network->num_streams;

	for (size_t i = 0; i < a->breakdown.network->num_streams && same; i++)
		same = network_streams_equal(&a->breakdown.network->streams[i],
					     &b->breakdown.network->streams[i]);
	return same;
}

static bool have_same_name(const struct profile *a, const struct profile *b)
{
	const char *a_name = section_name(a->section), *b_name = section_name(b->section);

	return a_name && b_name && !strcmp(a_name, b_name);
}

static bool have_same_lengths(const struct section *a, const struct section *b)
{
	bool same = a->num_tracks && a->num_tracks == b->num_tracks;

	for (size_t i = 0; i < a->num_tracks && same; i++)
		same = a->tracks[i]->length && a->tracks[i]->length == b->tracks[i]->length;
	return same;
}

/* By MACs, since unrelated models share many small layers, such as the parts of a softmax. */
static double work_of(const struct profile_layer *row)
{
	return 1 + fmax(row->cost.macs, 0);
}

static double total_work(const struct profile *profile)
{
	double work = 0;

	for (size_t i = 0; i < profile->breakdown.num_layers; i++)
		work += work_of(&profile->breakdown.layers[i]);
	return work;
}

static int measure_shared_work(const struct profile *a, const struct profile *b, double *share,
			       struct ethosu_mon_error *error)
{
	const struct profile_layer **partners = array_new(a->breakdown.num_layers, sizeof(void *));
	int ret = partners ? find_partners(&a->breakdown, &b->breakdown, partners, error) :
			     fail_memory(error);
	double in_a = 0, in_b = 0;

	for (size_t i = 0; i < a->breakdown.num_layers && !ret; i++) {
		const struct profile_layer *row = &a->breakdown.layers[i];
		double weight;

		if (!partners[i])
			continue;
		weight = have_same_shape(row->layer, partners[i]->layer) ? 1 : RESHAPED_WEIGHT;
		in_a += weight * work_of(row);
		in_b += weight * work_of(partners[i]);
	}
	*share = fmin(in_a / total_work(a), in_b / total_work(b));
	free(partners);
	return ret;
}

/* From 0 to 1. A file's name proves nothing where the layers can be compared. */
static int measure_likeness(const struct profile *a, const struct profile *b, double *likeness,
			    struct ethosu_mon_error *error)
{
	int ret;

	*likeness = 1;
	if (ran_same_commands(a, b))
		return 0;
	if (!a->breakdown.num_layers || !b->breakdown.num_layers) {
		if (!have_same_name(a, b) && !have_same_lengths(a->section, b->section))
			*likeness = 0;
		return 0;
	}

	ret = measure_shared_work(a, b, likeness, error);
	if (!(a->breakdown.network->named && b->breakdown.network->named) &&
	    fabs(a->breakdown.total.macs - b->breakdown.total.macs) <
		    MACS_TOLERANCE * a->breakdown.total.macs)
		*likeness = fmax(*likeness, MIN_LIKENESS);
	return ret;
}

/* 0 for different models. Among models that are alike, the file decides, and then the rest. */
static int score_pair(const struct profile *a, const struct profile *b, double *score,
		      struct ethosu_mon_error *error)
{
	bool same_process = !strcmp(a->section->process.comm, b->section->process.comm);
	int ret = measure_likeness(a, b, score, error);

	if (*score < MIN_LIKENESS)
		*score = 0;
	else
		*score += 4 * have_same_name(a, b) + 2 * ran_same_commands(a, b) + same_process;
	return ret;
}

/* Unlike the order of the profiles, this does not depend on how often each model ran. */
static bool started_before(const struct side *side, size_t one, size_t other)
{
	const struct section *a = side->profiles[one]->section, *b = side->profiles[other]->section;

	if (a->num_tracks && b->num_tracks)
		return a->tracks[0]->index < b->tracks[0]->index;
	return a->index < b->index;
}

/* Among pairs that score the same, it takes the models that started first. */
static bool pair_best(struct side sides[2], const double *scores)
{
	size_t best_a = 0, best_b = 0;
	double best = 0;

	for (size_t a = 0; a < sides[0].count; a++) {
		for (size_t b = 0; b < sides[1].count && !sides[0].partners[a]; b++) {
			double score = scores[a * sides[1].count + b];

			if (sides[1].partners[b] || score < best)
				continue;
			if (score > best || started_before(&sides[0], a, best_a) ||
			    (a == best_a && started_before(&sides[1], b, best_b))) {
				best = score;
				best_a = a;
				best_b = b;
			}
		}
	}
	if (best > 0) {
		sides[0].partners[best_a] = sides[1].profiles[best_b];
		sides[1].partners[best_b] = sides[0].profiles[best_a];
	}
	return best > 0;
}

static int pair_one_to_one(struct side sides[2], struct ethosu_mon_error *error)
{
	size_t count = sides[0].count * sides[1].count;
	double *scores = array_new(count, sizeof(*scores));
	int ret = scores ? 0 : fail_memory(error);

	for (size_t i = 0; i < count && !ret; i++)
		ret = score_pair(sides[0].profiles[i / sides[1].count],
				 sides[1].profiles[i % sides[1].count], &scores[i], error);
	while (!ret && pair_best(sides, scores))
		;
	free(scores);
	return ret;
}

/* The partner of another process that ran the same model, or NULL. The nearest in cycles wins. */
static const struct profile *partner_of_twin(const struct side *side, const struct profile *profile)
{
	const struct profile *found = NULL;
	double nearest = INFINITY;

	for (size_t i = 0; i < side->count; i++) {
		const struct profile *twin = side->profiles[i];
		bool both_named = section_name(twin->section) && section_name(profile->section);
		bool same_jobs = profile->breakdown.num_layers ?
					 ran_same_commands(twin, profile) :
					 have_same_lengths(twin->section, profile->section);
		double distance = fabs(twin->median_cycles - profile->median_cycles);

		if (!side->partners[i] || !same_jobs ||
		    (both_named && !have_same_name(twin, profile)))
			continue;
		if (!found || distance < nearest) {
			found = side->partners[i];
			nearest = fmin(distance, nearest);
		}
	}
	return found;
}

static bool ran_only_in_warmup(const struct section *section)
{
	return section->warmup_frames && !section->frames && !section->partial_frames &&
	       !section->failed_frames;
}

static int list_side(struct side *side, const struct profile *first)
{
	size_t count = 1;

	for (const struct profile *profile = first->next; profile; profile = profile->next)
		count++;
	side->profiles = array_new(count, sizeof(void *));
	side->partners = array_new(count, sizeof(void *));
	if (!side->profiles || !side->partners)
		return -ENOMEM;

	side->profiles[side->count++] = first;
	for (const struct profile *profile = first->next; profile; profile = profile->next)
		if (!ran_only_in_warmup(profile->section))
			side->profiles[side->count++] = profile;
	return 0;
}

static size_t list_pairs(const struct side sides[2], struct model_pair *pairs)
{
	size_t count = 0, first = 0;

	for (size_t i = 0; i < sides[1].count; i++)
		if (sides[1].partners[i])
			pairs[count++] = (struct model_pair){
				.profiles = { sides[1].partners[i], sides[1].profiles[i] }
			};
	if (!count) {
		pairs[count++] = (struct model_pair){
			.profiles = { sides[0].profiles[0], sides[1].profiles[0] },
			.unrelated = true,
		};
		first = 1;
	}

	for (size_t side = 0; side < 2; side++) {
		for (size_t i = first; i < sides[side].count; i++) {
			const struct profile *profile = sides[side].profiles[i];

			if (sides[side].partners[i])
				continue;
			pairs[count].profiles[side] = profile;
			pairs[count++].profiles[!side] = partner_of_twin(&sides[side], profile);
		}
	}
	return count;
}

int pair_models(const struct profile *a, const struct profile *b, struct model_pair **pairs,
		size_t *count, struct ethosu_mon_error *error)
{
	struct side sides[2] = { 0 };
	int ret;

	if (list_side(&sides[0], a) || list_side(&sides[1], b)) {
		ret = fail_memory(error);
		goto out;
	}
	ret = pair_one_to_one(sides, error);
	if (ret)
		goto out;
	*pairs = array_new(sides[0].count + sides[1].count, sizeof(**pairs));
	if (*pairs)
		*count = list_pairs(sides, *pairs);
	else
		ret = fail_memory(error);
out:
	for (size_t side = 0; side < 2; side++) {
		free(sides[side].profiles);
		free(sides[side].partners);
	}
	return ret;
}
