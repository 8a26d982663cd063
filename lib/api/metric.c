// SPDX-License-Identifier: MIT
/* The figures of a layer or a whole model, by name. */
#include "array.h"
#include "error.h"
#include "handles.h"
#include "pmu/metrics.h"

struct subject {
	const struct profile *profile;
	const struct cost *cost;
	double estimate_cycles;
};

struct reading {
	double value;
	bool uncertain;
};

static bool read_figure(const struct subject *subject, const char *name, struct reading *reading)
{
	const struct cost *cost = subject->cost;
	bool rough_time = is_uncertain(cost, FIGURE_TIME);
	bool rough_rate = is_uncertain(cost, FIGURE_UTILISATION);
	const struct {
		const char *name;
		struct reading reading;
	} figures[] = {
		{ "cycles", { cost->cycles.value, rough_time } },
		{ "time_ns", { profile_ns(subject->profile, cost->cycles.value), rough_time } },
		{ "share", { cost->share, rough_time } },
		{ "estimate_cycles", { subject->estimate_cycles, false } },
		{ "macs", { cost->macs, false } },
		{ "utilisation", { cost->utilisation, rough_rate } },
		{ "tops", { cost->tops, rough_rate } },
		{ "port0_bytes", { cost->bytes[0], is_uncertain(cost, FIGURE_BYTES) } },
		{ "port1_bytes", { cost->bytes[1], is_uncertain(cost, FIGURE_BYTES + 1) } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		if (!strcasecmp(name, figures[i].name)) {
			*reading = figures[i].reading;
			return true;
		}
	}
	return false;
}

static bool read_count(const struct subject *subject, const char *event, struct reading *reading)
{
	const struct recording *recording = &subject->profile->recording;

	for (size_t i = 0; i < recording->num_events && subject->cost->counts; i++) {
		struct estimate count = subject->cost->counts[i];

		if (!strcasecmp(event, recording->event_names[i])) {
			reading->value = count.value;
			reading->uncertain = margin_of(count) > UNCERTAIN_ABOVE * count.value;
			return true;
		}
	}
	return false;
}

static bool read_active_share(const struct subject *subject, const char *name,
			      struct reading *reading)
{
	const char *product = subject->profile->recording.source.product;
	const struct metric *metric = metric_find(name);

	if (!metric || metric->formula != METRIC_SHARE ||
	    strcmp(metric->base, role_event(ROLE_ACTIVE, product)) != 0)
		return false;
	read_count(subject, metric_event(metric, product), reading);
	reading->value /= subject->cost->cycles.value;
	reading->uncertain |= is_uncertain(subject->cost, FIGURE_TIME);
	return true;
}

/* An event has many spellings, and a recording holds only one of them. */
static int read_event(const struct subject *subject, const char *name, struct reading *reading,
		      struct ethosu_mon_error *error)
{
	struct ethosu_mon_events *events;
	int ret = ethosu_mon_events_parse(subject->profile->recording.source.product, name, &events,
					  NULL);
	bool is_one_event = !ret && ethosu_mon_events_get_count(events) == 1;

	if (ret == -ENOMEM)
		return fail_memory(error);
	if (is_one_event)
		read_count(subject, ethosu_mon_events_get(events, 0)->name, reading);
	if (!ret)
		ethosu_mon_events_free(events);
	if (!is_one_event)
		return fail(error, EINVAL, "'%s' is neither a metric of a profile nor an event",
			    name);
	return 0;
}

static int get_metric(const struct subject *subject, const char *name, double *value,
		      struct ethosu_mon_error *error)
{
	struct reading reading = { NAN, false };

	*value = NAN;
	if (!read_figure(subject, name, &reading) && !read_count(subject, name, &reading) &&
	    !read_active_share(subject, name, &reading)) {
		int ret = read_event(subject, name, &reading, error);

		if (ret)
			return ret;
	}
	if (!isfinite(reading.value))
		return fail(error, ENODATA, "%s does not give %s here",
			    subject->profile->recording.path, name);
	*value = reading.value;
	return reading.uncertain;
}

int ethosu_mon_profile_get_metric(const struct ethosu_mon_profile *profile, const char *name,
				  double *value, struct ethosu_mon_error *error)
{
	const struct profile *whole = profile->profile;
	const struct subject subject = { whole, &whole->total,
					 whole->num_layers ? whole->estimate_cycles : NAN };

	return get_metric(&subject, name, value, error);
}

int ethosu_mon_layer_get_metric(const struct ethosu_mon_layer *layer, const char *name,
				double *value, struct ethosu_mon_error *error)
{
	const struct subject subject = { layer->profile, &layer->row->cost,
					 layer->row->layer->estimate_cycles };

	return get_metric(&subject, name, value, error);
}
