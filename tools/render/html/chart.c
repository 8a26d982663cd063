// SPDX-License-Identifier: MIT
#include "chart.h"

#include <math.h>

#include "cli/alloc.h"
#include "page.h"

/* So few that their labels stay apart on a phone. */
#define MAX_STEPS 5
#define MAX_TICKS 12
#define SMALLEST_RANGE 1e-6

/* The smallest of 1, 2 or 5 times a power of ten that covers @range in MAX_STEPS. */
static double tick_step(double range)
{
	double least = fmax(range, SMALLEST_RANGE) / MAX_STEPS;
	double power = pow(10, floor(log10(least)));

	return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

struct axis axis_up_to(double high, const char *title)
{
	return (struct axis){ 0, fmax(high, SMALLEST_RANGE), tick_step(high), false, title };
}

struct axis axis_around(double low, double high, const char *title)
{
	double step;

	low = fmin(low, 0);
	high = fmax(high, 0);
	if (low == high)
		high = 1;
	step = tick_step(high - low);
	return (struct axis){ floor(low / step) * step, ceil(high / step) * step, step, false,
			      title };
}

struct axis axis_of_powers(double low, double high, const char *title)
{
	double first = floor(log10(low)), last = fmax(ceil(log10(high)), first + 1);

	return (struct axis){ pow(10, first), pow(10, last), last - first > MAX_STEPS ? 100 : 10,
			      true, title };
}

struct axis axis_of_items(size_t count, const char *title)
{
	return (struct axis){ -0.5, (double)count - 0.5, fmax(tick_step((double)count), 1), false,
			      title };
}

static double percent_along(const struct axis *axis, double value)
{
	double share = axis->logarithmic ? log(value / axis->low) / log(axis->high / axis->low) :
					   (value - axis->low) / (axis->high - axis->low);

	return 100 * fmin(fmax(share, 0), 1);
}

static double chart_x(const struct chart *chart, double x)
{
	return percent_along(&chart->x, x);
}

static double chart_y(const struct chart *chart, double y)
{
	return 100 - percent_along(&chart->y, y);
}

/* NAN past the last. */
static double tick_at(const struct axis *axis, int number)
{
	double tick = axis->logarithmic ?
			      axis->low * pow(axis->step, number) :
			      (ceil(axis->low / axis->step - 1e-9) + number) * axis->step;

	return axis->step && number < MAX_TICKS && tick <= axis->high + 1e-9 * fabs(tick) ? tick :
											    NAN;
}

static struct quantity format_tick(double value)
{
	const bool millions = fabs(value) >= 1e6, thousands = fabs(value) >= 1e4;
	struct quantity tick;

	snprintf(tick.text, sizeof(tick.text), "%g%s",
		 value / (millions  ? 1e6 :
			  thousands ? 1e3 :
				      1),
		 millions  ? "M" :
		 thousands ? "k" :
			     "");
	return tick;
}

static struct quantity place(double percent)
{
	struct quantity text;

	snprintf(text.text, sizeof(text.text), "%.3f", percent);
	return text;
}

static struct quantity x_place(const struct chart *chart, double x)
{
	return place(chart_x(chart, x));
}

static struct quantity y_place(const struct chart *chart, double y)
{
	return place(chart_y(chart, y));
}

void chart_x_label(const struct chart *chart, double x, const char *text)
{
	put_part(chart->out, "x_label", x_place(chart, x).text, text);
}

void chart_y_label(const struct chart *chart, double y, const char *text)
{
	put_part(chart->out, "y_label", y_place(chart, y).text, text);
}

void chart_label(const struct chart *chart, double x, double y, const char *text)
{
	put_part(chart->out, "chart_label", chart_x(chart, x) > 50 ? "y" : "",
		 x_place(chart, x).text, y_place(chart, y).text, text);
}

void chart_open(const struct chart *chart, const char *style, const char *label)
{
	const struct axis *x = &chart->x, *y = &chart->y;

	put_part(chart->out, "chart", style, label);
	for (int i = 0; !isnan(tick_at(y, i)); i++) {
		chart_line(chart, "grid", x->low, tick_at(y, i), x->high, tick_at(y, i));
		chart_y_label(chart, tick_at(y, i), format_tick(tick_at(y, i)).text);
	}
	for (int i = 0; !isnan(tick_at(x, i)); i++) {
		if (x->logarithmic || !y->step)
			chart_line(chart, "grid", tick_at(x, i), y->low, tick_at(x, i), y->high);
		chart_x_label(chart, tick_at(x, i), format_tick(tick_at(x, i)).text);
	}
	put_part(chart->out, "chart_titles", y->title ?: "", x->title);
}

void chart_close(const struct chart *chart)
{
	put_part(chart->out, "chart_end");
}

void chart_line(const struct chart *chart, const char *style, double x1, double y1, double x2,
		double y2)
{
	put_part(chart->out, "chart_line", style, x_place(chart, x1).text, y_place(chart, y1).text,
		 x_place(chart, x2).text, y_place(chart, y2).text);
}

void chart_box(const struct chart *chart, const char *style, double x1, double y1, double x2,
	       double y2)
{
	double top = chart_y(chart, fmax(y1, y2)), bottom = chart_y(chart, fmin(y1, y2));

	put_part(chart->out, "chart_box", style, x_place(chart, x1).text, place(top).text,
		 place(fmax(chart_x(chart, x2) - chart_x(chart, x1), 0.001)).text,
		 place(bottom - top).text);
}

void chart_circle(const struct chart *chart, const char *style, double x, double y, double pixels)
{
	put_part(chart->out, "chart_circle", style, x_place(chart, x).text, y_place(chart, y).text,
		 place(pixels).text);
}

void chart_arrow(const struct chart *chart, double x)
{
	put_part(chart->out, "chart_arrow", x_place(chart, x).text);
}

void chart_steps(const struct chart *chart, const char *style, const double *heights, size_t count)
{
	char *path, width[24];
	size_t size;
	FILE *out = must(open_memstream(&path, &size));

	for (size_t i = 0; i < count; i++)
		fprintf(out, "V%.1fh1", chart_y(chart, heights[i]));
	must_succeed(fclose(out));
	snprintf(width, sizeof(width), "%zu", count);
	put_part(chart->out, "chart_steps", width, style, path);
	free(path);
}

void chart_open_point(const struct chart *chart, const char *style, const char *target, char *tip)
{
	put_part(chart->out, target ? "linked_point" : "point", style, tip, target);
	free(tip);
}

void chart_reach(const struct chart *chart, double x1, double x2)
{
	chart_box(chart, "reach", x1, chart->y.low, x2, chart->y.high);
}

void chart_close_point(const struct chart *chart, const char *target)
{
	put_part(chart->out, target ? "linked_point_end" : "point_end");
}
