/* SPDX-License-Identifier: MIT */
/*
 * The folded samples of one event in one stream.
 *
 * A point is how far the event's count had got, as a fraction of that inference's
 * total, and the operation that was running. Both only rise during an inference.
 * So if n points fell in the first k operations, the count at the end of operation
 * k lies between the nth and the next point in order of value, whichever
 * inferences they came from. That resolves layers far shorter than the interval,
 * and needs to know neither when the NPU started nor when a sample was taken.
 */
#ifndef LIB_LAYERS_SERIES_H
#define LIB_LAYERS_SERIES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct point {
	float value;
	uint32_t op;
};

/* The mean of some values, and how well it is known. */
struct moments {
	double count, sum, sum_of_squares;
};

struct series {
	struct series *next;
	struct point *points;
	size_t count, capacity;
	uint32_t skip_mask; /* a job is kept if these bits of its draw are 0 */
	struct moments totals; /* of each inference */
};

/* Owns series, and bounds their memory by thinning the longest. It starts as zeroes. */
struct series_pool {
	struct series *first;
	size_t num_series, num_points;
	uint64_t random;
	uint32_t draw; /* for the job that is being added */
};

static inline void moments_add(struct moments *moments, double value)
{
	moments->count++;
	moments->sum += value;
	moments->sum_of_squares += value * value;
}

double moments_mean(const struct moments *moments); /* NAN if it is empty */
/* Two of its roots are a 95% margin, also for a few values. 0 for a single one. */
double moments_variance_of_mean(const struct moments *moments);

/* Call it for each job. A series that has been thinned then takes only some of the jobs. */
void series_pool_draw(struct series_pool *pool);

static inline bool series_takes_job(const struct series_pool *pool, const struct series *series)
{
	return !series || !(pool->draw & series->skip_mask);
}

/* NULL or -ENOMEM if memory has run out, here and in series_find_edges(). */
struct series *series_new(struct series_pool *pool);
int series_add(struct series_pool *pool, struct series *series, float value, uint32_t op);
/* After the last point, and before the calls below. */
int series_pool_sort(struct series_pool *pool);
void series_pool_free(struct series_pool *pool);

/* The value with this fraction of the points below it, or NAN if there are none. */
double series_quantile(const struct series *series, double fraction);

struct edge {
	double value; /* from 0 to 1 */
	double variance;
};

/* Fills @num_ops + 1 edges: the fraction of the count that is done as each operation starts. */
int series_find_edges(const struct series *series, size_t num_ops, struct edge *edges);

#endif /* LIB_LAYERS_SERIES_H */
