// SPDX-License-Identifier: MIT
#include "view.h"

#include <math.h>
#include <sys/stat.h>

#include "common/alloc.h"

enum sort_key {
	SORT_UNSET,
	SORT_ORDER,
	SORT_TIME,
	SORT_EXCESS,
	SORT_MAC,
	SORT_BYTES,
	SORT_NAME,
	SORT_OPERATOR
};

static const char *const sort_names[] = { "",	 "order", "time", "excess",
					  "mac", "bytes", "name", "operator" };

const char *const view_formats[] = { "table", "csv", "json", "trace", "html", NULL };

/* In the order of the names. */
static const struct {
	int (*write)(FILE *out, const struct view *view);
	bool shows_notes;
} formats[] = {
	{ write_table, true },	{ write_csv, false }, { write_json, true },
	{ write_trace, false }, { write_html, true },
};

const char *option_sort(const char *text, void *target)
{
	for (size_t key = SORT_ORDER; key < ARRAY_SIZE(sort_names); key++) {
		if (!strcasecmp(text, sort_names[key])) {
			*(size_t *)target = key;
			return NULL;
		}
	}
	return "use order, time, excess, mac, bytes, name or operator";
}

/* The worst comes first, and so has the highest rank. */
static double rank(const struct profile_layer *row, enum sort_key key)
{
	const struct cost *cost = &row->cost;
	double value = 0;

	if (key == SORT_TIME)
		value = cost->cycles.value;
	else if (key == SORT_EXCESS)
		value = cost->cycles.value - row->layer->estimate_cycles;
	else if (key == SORT_MAC)
		value = -cost->mac_utilisation;
	else if (key == SORT_BYTES)
		value = cost->bytes[0] + cost->bytes[1];
	return isnan(value) ? -INFINITY : value;
}

static int compare_rows(const void *left, const void *right, void *data)
{
	const struct profile_layer *a = *(const struct profile_layer *const *)left;
	const struct profile_layer *b = *(const struct profile_layer *const *)right;
	enum sort_key key = *(const size_t *)data;
	int order = (rank(a, key) < rank(b, key)) - (rank(a, key) > rank(b, key));

	if (key == SORT_NAME)
		order = strverscmp(a->layer->name ?: "", b->layer->name ?: "");
	else if (key == SORT_OPERATOR)
		order = strcmp(a->layer->operator_name, b->layer->operator_name);
	return order ?: (a->index > b->index) - (a->index < b->index);
}

static bool is_wanted(const struct profile_layer *row, const char *wanted)
{
	const char *digits = wanted + (*wanted == '#');
	char *end;
	unsigned long long number = strtoull(digits, &end, 10);

	if (end != digits && !*end)
		return number == row->index;
	return strcasestr(row->layer->name ?: "", wanted) ||
	       !strcasecmp(row->layer->operator_name, wanted);
}

static int choose_rows(struct view *view)
{
	const struct profile *profile = view->profile;
	size_t key = view->sort == SORT_UNSET && view->top ? SORT_TIME : view->sort;

	view->num_rows = 0;
	for (size_t i = 0; i < profile->num_layers; i++)
		if (!view->layer || is_wanted(&profile->layers[i], view->layer))
			view->rows[view->num_rows++] = &profile->layers[i];
	if (!view->num_rows)
		return usage_error("no layer matches '%s': they are numbered 0 to %zu", view->layer,
				   profile->num_layers - 1);

	qsort_r(view->rows, view->num_rows, sizeof(void *), compare_rows, &key);
	if (view->top)
		view->num_rows = MIN(view->num_rows, view->top);
	view->operations |= !!view->layer;
	return 0;
}

int view_show(struct view *view, struct profile *profile, size_t format, struct output *output)
{
	int ret;

	view->profile = profile;
	view->rows = must_new(profile->num_layers, sizeof(void *));
	ret = choose_rows(view);
	if (!ret && formats[format].write == write_trace)
		ret = prepare_trace(profile);
	ret = ret ?: output_begin(output);
	ret = ret ?: formats[format].write(output->file, view);
	ret = ret ?: output_flush(output);
	for (size_t i = 0; i < profile->notes.count && !ret && !formats[format].shows_notes; i++)
		print_note("%s", profile->notes.lines[i]);
	free(view->rows);
	return ret;
}

int refuse_overwrite(const char *output, const char *input)
{
	struct stat a, b;

	if (output && input && !stat(output, &a) && !stat(input, &b) && S_ISREG(a.st_mode) &&
	    a.st_dev == b.st_dev && a.st_ino == b.st_ino)
		return usage_error("writing to %s would destroy %s", output, input);
	return 0;
}

int protect_model_files(const char *output, const char *model, const struct vela_files *files)
{
	const char *const inputs[] = { model, files->database, files->per_layer };
	int ret = 0;

	for (size_t i = 0; i < ARRAY_SIZE(inputs) && !ret; i++)
		ret = refuse_overwrite(output, inputs[i]);
	return ret;
}
