// SPDX-License-Identifier: MIT
#include "series.h"

#include <errno.h>
#include <math.h>

#include "array.h"

/* 8 MB, and still tens of thousands of points for each event of a large stream. */
#define MAX_POINTS (1 << 20)
/* How many points on each side of an edge show the slope there. */
#define SLOPE_POINTS 4

double moments_mean(const struct moments *moments)
{
	return moments->count > 0 ? moments->sum / moments->count : NAN;
}

double moments_variance_of_mean(const struct moments *moments)
{
	double freedom = moments->count - 1, widening;

	if (freedom < 1)
		return 0;
	/* A few values understate their spread. This is close to Student's t at 95%, over 2. */
	widening = 1 + 1.2 / freedom + 4 / (freedom * freedom * freedom);
	return fmax(moments->sum_of_squares - moments->sum * moments->sum / moments->count, 0) /
	       (moments->count * freedom) * widening * widening;
}

static uint32_t next_random(struct series_pool *pool)
{
	pool->random = pool->random * 6364136223846793005ULL + 1442695040888963407ULL;
	return pool->random >> 32;
}

struct series *series_new(struct series_pool *pool)
{
	struct series *series = array_new(1, sizeof(*series));

	if (!series)
		return NULL;
	series->next = pool->first;
	pool->first = series;
	pool->num_series++;
	return series;
}

static int resize(struct series *series, size_t capacity)
{
	struct point *points = reallocarray(series->points, capacity, sizeof(*points));

	if (!points)
		return -ENOMEM;
	series->points = points;
	series->capacity = capacity;
	return 0;
}

/* At random, because a regular choice could fall into step with the samples. */
static void thin(struct series_pool *pool)
{
	size_t threshold = pool->num_points / pool->num_series / 2;

	for (struct series *series = pool->first; series; series = series->next) {
		size_t kept = 0;

		if (series->count <= threshold)
			continue;
		for (size_t i = 0; i < series->count; i++)
			if (next_random(pool) >> 31)
				series->points[kept++] = series->points[i];
		pool->num_points -= series->count - kept;
		series->count = kept;
		series->skip_mask = series->skip_mask >> 1 | 1U << 31;
		resize(series, kept + 1);
	}
}

void series_pool_draw(struct series_pool *pool)
{
	pool->draw = next_random(pool);
}

int series_add(struct series_pool *pool, struct series *series, float value, uint32_t op)
{
	if (series->count == series->capacity &&
	    resize(series, series->capacity + series->capacity / 2 + 4))
		return -ENOMEM;
	series->points[series->count++] = (struct point){ value, op };
	if (++pool->num_points > MAX_POINTS)
		thin(pool);
	return 0;
}

void series_pool_free(struct series_pool *pool)
{
	while (pool->first) {
		struct series *series = pool->first;

		pool->first = series->next;
		free(series->points);
		free(series);
	}
}

/* A byte of a number that rises with the value, which is not negative, and then with the operation. */
static size_t digit_of(struct point point, unsigned int shift)
{
	uint32_t bits;

	memcpy(&bits, &point.value, sizeof(bits));
	return ((uint64_t)bits << 32 | point.op) >> shift & UINT8_MAX;
}

static void sort_by_digit(struct point *to, const struct point *from, size_t count,
			  unsigned int shift)
{
	uint32_t starts[UINT8_MAX + 2] = { 0 };

	for (size_t i = 0; i < count; i++)
		starts[digit_of(from[i], shift) + 1]++;
	for (size_t digit = 1; digit <= UINT8_MAX; digit++)
		starts[digit] += starts[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[starts[digit_of(from[i], shift)]++] = from[i];
}

/* A radix sort, as qsort() would take longer than reading a million samples does. */
int series_pool_sort(struct series_pool *pool)
{
	for (struct series *series = pool->first; series; series = series->next) {
		struct point *spare = array_new(series->count, sizeof(*spare));

		if (!spare)
			return -ENOMEM;
		for (unsigned int shift = 0; shift < 64; shift += 16) {
			sort_by_digit(spare, series->points, series->count, shift);
			sort_by_digit(series->points, spare, series->count, shift + 8);
		}
		free(spare);
	}
	return 0;
}

double series_quantile(const struct series *series, double fraction)
{
	double rank = fraction * ((double)series->count - 1), low, high;

	if (!series->count)
		return NAN;
	low = series->points[(size_t)floor(rank)].value;
	high = series->points[(size_t)ceil(rank)].value;
	return low + (high - low) * (rank - floor(rank));
}

static double value_at(const struct series *series, ptrdiff_t rank)
{
	if (rank < 0)
		return 0;
	return (size_t)rank < series->count ? series->points[rank].value : 1;
}

/*
 * @below points are before the edge. About @crossed of them belong to an operation
 * after it, because the edge moves from one inference to the next. Edges with no
 * point between them share a gap: @even is this one's place if they divide it evenly.
 */
static struct edge estimate_edge(const struct series *series, ptrdiff_t below, double crossed,
				 double even, bool alone)
{
	ptrdiff_t reach = MAX(SLOPE_POINTS, (ptrdiff_t)crossed);
	double before = (double)MIN(reach, below);
	double after = (double)MIN(reach, (ptrdiff_t)series->count - below);
	double low = value_at(series, below - 1), high = value_at(series, below), gap = high - low;
	double rise_before = low - value_at(series, below - 1 - reach);
	double rise_after = value_at(series, below + reach) - high;
	double spacing = (rise_before + rise_after) / fmax(before + after, 1);
	double movement = 2.5 * crossed * spacing, place = even;

	/* A count that stood still on one side has all its rise on the other. */
	if (alone && before > 0 && after > 0 && spacing > 0)
		place = rise_before / before / (rise_before / before + rise_after / after);
	return (struct edge){
		.value = low + gap * place,
		/* Its place in the gap, the luck of the points near it, and that of the inferences. */
		.variance = gap * gap * fmax(1.0 / 6, pow(fmax(place, 1 - place) / 2, 2)) +
			    (0.5 + 1.5 * crossed) * spacing * spacing +
			    movement * movement / series->totals.count,
	};
}

/* Few points cross any one edge, so its neighbours say as much about how far it moves. */
static double expected_crossings(const ptrdiff_t *crossed, size_t num_ops, size_t op)
{
	size_t first = op > 2 ? op - 2 : 1, last = MIN(op + 2, num_ops - 1);
	double sum = 0;

	for (size_t i = first; i <= last; i++)
		sum += (double)crossed[i];
	return fmax((double)crossed[op], sum / (double)(last - first + 1));
}

int series_find_edges(const struct series *series, size_t num_ops, struct edge *edges)
{
	ptrdiff_t *below = array_new(2 * (num_ops + 1), sizeof(*below)), *crossings;

	if (!below)
		return -ENOMEM;
	crossings = below + num_ops + 1;

	for (size_t i = 0; i < series->count; i++)
		below[series->points[i].op + 1]++;
	for (size_t op = 0; op < num_ops; op++) {
		below[op + 1] += below[op];
		for (ptrdiff_t i = below[op]; i < below[op + 1]; i++) {
			if (series->points[i].op > op) {
				crossings[op + 1]++;
				crossings[series->points[i].op + 1]--;
			}
		}
	}

	for (size_t op = 1; op < num_ops; op++)
		crossings[op] += crossings[op - 1];

	edges[0] = (struct edge){ 0, 0 };
	for (size_t op = 1, first = 1, end = 1; op < num_ops; op++) {
		if (op == end)
			first = op;
		while (end < num_ops && below[end] == below[op])
			end++;
		edges[op] = estimate_edge(series, below[op],
					  expected_crossings(crossings, num_ops, op),
					  (double)(op - first + 1) / (double)(end - first + 1),
					  end - first == 1);
	}
	edges[num_ops] = (struct edge){ 1, 0 };
	free(below);
	return 0;
}
