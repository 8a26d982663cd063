// SPDX-License-Identifier: MIT
/* The figures of a layer or a whole model, by name. */
#include "array.h"
#include "error.h"
#include "handles.h"
#include "layers/figures.h"
#include "pmu/metrics.h"

static bool read_figure(const struct subject *subject, const char *name, struct value *value)
{
	const struct layer_figure *figure = figure_find(name);

	if (!figure || figure->unit == UNIT_TEXT || strcasecmp(figure->key, name) != 0)
		return false;
	*value = figure->get(subject);
	return true;
}

static bool read_count(const struct subject *subject, const char *event, struct value *value)
{
	const struct recording *recording = &subject->profile->recording;

	for (size_t i = 0; i < recording->num_events; i++) {
		if (!strcasecmp(event, recording->event_names[i])) {
			*value = subject_event_count(subject, i);
			return true;
		}
	}
	return false;
}

static bool read_active_share(const struct subject *subject, const char *name, struct value *value)
{
	const char *product = subject->profile->recording.source.product;
	const struct metric *metric = metric_find(name);
	struct value cycles = figure_find("cycles")->get(subject);

	if (!metric || metric->formula != METRIC_SHARE ||
	    strcmp(metric->base, role_event(ROLE_ACTIVE, product)) != 0)
		return false;
	read_count(subject, metric_event(metric, product), value);
	*value = value_resting_on(value_scaled(*value, 1 / cycles.number, UNIT_SHARE), cycles);
	return true;
}

/* An event has many spellings, and a recording holds only one of them. */
static int read_event(const struct subject *subject, const char *name, struct value *value,
		      struct ethosu_mon_error *error)
{
	struct ethosu_mon_events *events;
	int ret = ethosu_mon_events_parse(subject->profile->recording.source.product, name, &events,
					  NULL);
	bool is_one_event = !ret && ethosu_mon_events_get_count(events) == 1;

	if (ret == -ENOMEM)
		return fail_memory(error);
	if (is_one_event)
		read_count(subject, ethosu_mon_events_get(events, 0)->name, value);
	if (!ret)
		ethosu_mon_events_free(events);
	if (!is_one_event)
		return fail(error, EINVAL, "'%s' is neither a metric of a profile nor an event",
			    name);
	return 0;
}

static int get_metric(struct subject subject, const char *name, double *number,
		      struct ethosu_mon_error *error)
{
	struct value value = value_unknown(UNIT_NUMBER, NULL);

	*number = NAN;
	if (!read_figure(&subject, name, &value) && !read_count(&subject, name, &value) &&
	    !read_active_share(&subject, name, &value)) {
		int ret = read_event(&subject, name, &value, error);

		if (ret)
			return ret;
	}
	if (!value_is_known(value))
		return fail(error, ENODATA, "%s does not give %s here",
			    subject.profile->recording.path, name);
	*number = value.number;
	return value.quality < QUALITY_ESTIMATE;
}

int ethosu_mon_profile_get_metric(const struct ethosu_mon_profile *profile, const char *name,
				  double *value, struct ethosu_mon_error *error)
{
	return get_metric(subject_of_model(profile->profile), name, value, error);
}

int ethosu_mon_layer_get_metric(const struct ethosu_mon_layer *layer, const char *name,
				double *value, struct ethosu_mon_error *error)
{
	return get_metric(subject_of_layer(layer->profile, layer->row), name, value, error);
}
