// SPDX-License-Identifier: MIT
#include "chart.h"

#include <math.h>

#include "report/cells.h"
#include "template.h"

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

double chart_x(const struct chart *chart, double x)
{
	return percent_along(&chart->x, x);
}

double chart_y(const struct chart *chart, double y)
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

void chart_x_label(const struct chart *chart, double x, const char *text)
{
	fprintf(chart->out, "<text class=\"x\" x=\"%.2f%%\" y=\"100%%\" dy=\"16\">%s</text>\n",
		chart_x(chart, x), text);
}

void chart_y_label(const struct chart *chart, double y, const char *text)
{
	fprintf(chart->out, "<text class=\"y\" x=\"-6\" y=\"%.2f%%\" dy=\"4\">%s</text>\n",
		chart_y(chart, y), text);
}

void chart_open(const struct chart *chart, const char *style, const char *label)
{
	const struct axis *x = &chart->x, *y = &chart->y;

	fprintf(chart->out, "<svg class=\"plot %s\" role=\"group\" aria-label=\"%s\">\n", style,
		label);
	for (int i = 0; !isnan(tick_at(y, i)); i++) {
		chart_line(chart, "grid", x->low, tick_at(y, i), x->high, tick_at(y, i));
		chart_y_label(chart, tick_at(y, i), format_tick(tick_at(y, i)).text);
	}
	for (int i = 0; !isnan(tick_at(x, i)); i++) {
		if (x->logarithmic || !y->step)
			chart_line(chart, "grid", tick_at(x, i), y->low, tick_at(x, i), y->high);
		chart_x_label(chart, tick_at(x, i), format_tick(tick_at(x, i)).text);
	}
	fprintf(chart->out,
		"<text x=\"-52\" y=\"-13\">%s</text>"
		"<text class=\"x\" x=\"50%%\" y=\"100%%\" dy=\"34\">%s</text>\n",
		y->title ?: "", x->title);
}

void chart_close(const struct chart *chart)
{
	fputs("</svg>\n", chart->out);
}

void chart_line(const struct chart *chart, const char *style, double x1, double y1, double x2,
		double y2)
{
	fprintf(chart->out,
		"<line class=\"%s\" x1=\"%.3f%%\" y1=\"%.2f%%\" x2=\"%.3f%%\" y2=\"%.2f%%\"/>",
		style, chart_x(chart, x1), chart_y(chart, y1), chart_x(chart, x2),
		chart_y(chart, y2));
}

void chart_box(const struct chart *chart, const char *style, double x1, double y1, double x2,
	       double y2)
{
	double top = chart_y(chart, fmax(y1, y2)), bottom = chart_y(chart, fmin(y1, y2));

	fprintf(chart->out,
		"<rect class=\"%s\" x=\"%.3f%%\" y=\"%.2f%%\" width=\"%.3f%%\" height=\"%.2f%%\"/>",
		style, chart_x(chart, x1), top,
		fmax(chart_x(chart, x2) - chart_x(chart, x1), 0.001), bottom - top);
}

void chart_open_point(const struct chart *chart, const char *style, const char *target, char *tip)
{
	if (target)
		fprintf(chart->out, "<a href=\"#%s\"", target);
	else
		fputs("<g role=\"img\"", chart->out);
	fprintf(chart->out, " class=\"stop %s\" tabindex=\"-1\"><title>", style);
	put_and_free(chart->out, tip);
	fputs("</title>", chart->out);
}

void chart_reach(const struct chart *chart, double x1, double x2)
{
	chart_box(chart, "reach", x1, chart->y.low, x2, chart->y.high);
}

void chart_close_point(const struct chart *chart, const char *target)
{
	fputs(target ? "</a>\n" : "</g>\n", chart->out);
}

void put_key(FILE *out, const char *style, const char *text)
{
	fprintf(out, "<span class=\"key %s\">", style);
	put_html_text(out, text);
	fputs("</span> ", out);
}
