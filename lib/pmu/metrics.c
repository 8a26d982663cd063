// SPDX-License-Identifier: MIT
#include "metrics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "units.h"

#define SEPARATORS ", \t\r\n{}"
#define ACTIVE "npu_active"

/* clang-format off */
#define PORT_METRIC(name, formula, port, u85_port, event, base, description) \
	{ port "_" name, formula, port "_" event, u85_port "_" event, base, description }

#define TRAFFIC_METRICS(port, u85_port, way, event, verb) \
	PORT_METRIC(way "_bytes", METRIC_BYTES, port, u85_port, event, NULL, \
		    "Bytes " verb " through the port, in whole beats"), \
	PORT_METRIC(way "_bytes_per_inference", METRIC_BYTES_EACH, port, u85_port, event, NULL, \
		    "Mean bytes " verb " by one inference"), \
	PORT_METRIC(way "_bytes_per_s", METRIC_BANDWIDTH, port, u85_port, event, NULL, \
		    "Bytes " verb " in a second of wall time")

#define PORT_METRICS(port, u85_port) \
	TRAFFIC_METRICS(port, u85_port, "read", "rd_data_beat_received", "read"), \
	TRAFFIC_METRICS(port, u85_port, "write", "wr_data_beat_written", "written"), \
	PORT_METRIC("read_stall", METRIC_SHARE, port, u85_port, "rd_tran_req_stalled", ACTIVE, \
		    "Share of active cycles in which a read waits for memory"), \
	PORT_METRIC("write_stall", METRIC_SHARE, port, u85_port, "wr_data_beat_stalled", ACTIVE, \
		    "Share of active cycles in which a write waits for memory")

#define ACTIVE_SHARE(name, event, u85_event, what) \
	{ name, METRIC_SHARE, event, u85_event, ACTIVE, "Share of active cycles in which " what }

#define LATENCY_SHARE(cycles) \
	{ "read_latency_" #cycles, METRIC_SHARE, "axi_latency_" #cycles, NULL, "axi_latency_any", \
	  "Share of a channel's bursts that took " #cycles " cycles or more" }

const struct metric metrics[] = {
	{ "npu_load", METRIC_LOAD, ACTIVE, NULL, "cycle", "Share of wall time with a job running" },
	{ "inferences_per_s", METRIC_RATE, NULL, NULL, NULL, "Inferences in a second of wall time" },
	{ "inference_ms", METRIC_INFERENCE_TIME, ACTIVE, NULL, NULL,
	  "Mean time for which an inference keeps the NPU active" },
	{ "queued_ms", METRIC_QUEUED_TIME, NULL, NULL, NULL,
	  "Mean time from submitting an inference to its start" },
	ACTIVE_SHARE("mac_activity", "mac_active", NULL, "the multiplier array advances"),
	ACTIVE_SHARE("output_activity", "ao_active", NULL, "the output unit advances"),
	ACTIVE_SHARE("weight_decoder_activity", "wd_active", NULL, "weights are unpacked"),
	ACTIVE_SHARE("mac_weight_stall", "mac_stalled_by_wd", "mac_stalled_by_w",
		     "the array waits for weights"),
	ACTIVE_SHARE("mac_input_stall", "mac_stalled_by_ib", NULL, "the array waits for input"),
	ACTIVE_SHARE("mac_accumulator_stall", "mac_stalled_by_acc", NULL,
		     "the array waits for accumulators"),
	ACTIVE_SHARE("output_stall", "ao_stalled_by_ob", NULL, "the output unit waits for space"),
	ACTIVE_SHARE("weight_decoder_stall", "wd_stalled", NULL, "the weight decoder waits"),
	ACTIVE_SHARE("block_dependency_stall", "cc_stalled_on_blockdep", NULL,
		     "a block waits for an earlier one"),
	PORT_METRICS("axi0", "sram"),
	PORT_METRICS("axi1", "ext"),
	LATENCY_SHARE(32),
	LATENCY_SHARE(64),
	LATENCY_SHARE(128),
	LATENCY_SHARE(256),
	LATENCY_SHARE(512),
	LATENCY_SHARE(1024),
	{ 0 },
};
/* clang-format on */

const struct preset presets[] = {
	{ "compute", "npu_load,mac_activity,output_activity,weight_decoder_activity",
	  "How busy each unit is" },
	{ "memory", "cycle,axi0_read_bytes,axi0_write_bytes,axi1_read_bytes,axi1_write_bytes",
	  "Bytes and bandwidth on each port" },
	{ "stalls",
	  "npu_load,mac_weight_stall,mac_input_stall,mac_accumulator_stall,output_stall,"
	  "weight_decoder_stall,block_dependency_stall,axi0_read_stall,axi0_write_stall,"
	  "axi1_read_stall,axi1_write_stall",
	  "What the NPU waits for" },
	{ "latency",
	  "read_latency_32,read_latency_64,read_latency_128,read_latency_256,read_latency_512,"
	  "read_latency_1024",
	  "How long reads take: of commands, or as in latency/axi_channel=2,axi_port=1/" },
	{ 0 },
};

const struct metric *metric_find(const char *name)
{
	for (const struct metric *metric = metrics; metric->name; metric++) {
		if (!strcasecmp(name, metric->name))
			return metric;
	}
	return NULL;
}

const char *metric_event(const struct metric *metric, const char *product)
{
	return metric->u85_event && !strcasecmp(product, "u85") ? metric->u85_event : metric->event;
}

int find_event(const struct ethosu_mon_events *events, const char *name)
{
	const struct ethosu_mon_event *event;

	for (int i = 0; name && (event = ethosu_mon_events_get(events, i)); i++) {
		if (!strcmp(event->name, name))
			return i;
	}
	return -1;
}

struct metric_sources metric_find_sources(const struct metric *metric, const char *product,
					  const struct ethosu_mon_events *events)
{
	const char *name = metric_event(metric, product);
	const struct ethosu_mon_event *event;

	/* Latency is always that of one channel, so any will do if the base has the same. */
	if (metric->base && !strcmp(metric->base, "axi_latency_any")) {
		size_t length = strlen(name);
		char base[128];

		for (int i = 0; (event = ethosu_mon_events_get(events, i)); i++) {
			if (strncmp(event->name, name, length) != 0)
				continue;
			snprintf(base, sizeof(base), "%s%s", metric->base, event->name + length);
			if (find_event(events, base) >= 0)
				return (struct metric_sources){ i, find_event(events, base) };
		}
	}
	return (struct metric_sources){ find_event(events, name),
					find_event(events, metric->base) };
}

static double value_at(const double *values, int index)
{
	return values && index >= 0 ? values[index] : NAN;
}

static double ratio(double value, double base)
{
	return base > 0 ? value / base : NAN;
}

double metric_value(const struct metric *metric, const struct metric_inputs *inputs)
{
	struct metric_sources at = metric_find_sources(metric, inputs->product, inputs->events);
	double total = value_at(inputs->totals, at.event), base = value_at(inputs->totals, at.base);
	double seconds = inputs->elapsed_ns / NS_PER_S;

	switch (metric->formula) {
	case METRIC_SHARE:
		return ratio(total, base);
	case METRIC_BYTES:
		return total * inputs->bytes_per_beat;
	case METRIC_BANDWIDTH:
		return ratio(total * inputs->bytes_per_beat, seconds);
	case METRIC_BYTES_EACH:
		return value_at(inputs->means, at.event) * inputs->bytes_per_beat;
	case METRIC_LOAD:
		/* The cycle counter may pause with an idle NPU, so time is the better base. */
		return isnan(inputs->busy_ns) ? ratio(total, base) :
						ratio(inputs->busy_ns, inputs->elapsed_ns);
	case METRIC_RATE:
		return ratio(inputs->inferences, seconds);
	case METRIC_INFERENCE_TIME:
		return inputs->inference_ns / NS_PER_MS;
	case METRIC_QUEUED_TIME:
		return inputs->queued_ns / NS_PER_MS;
	}
	return NAN;
}

/* A list with a comma before and after each item. */
struct expansion {
	const char *product;
	FILE *out;
	char *text;
	size_t size;
	bool out_of_memory;
};

static void add_if_new(struct expansion *expansion, const char *name, const char *terms)
{
	char *item;

	if (!name)
		return;
	if (fflush(expansion->out) || asprintf(&item, ",%s%s,", name, terms) < 0) {
		expansion->out_of_memory = true;
		return;
	}
	if (!strcasestr(expansion->text, item))
		expansion->out_of_memory |= fputs(item + 1, expansion->out) < 0;
	free(item);
}

/* Returns false if @name is not a metric. */
static bool add_metric(struct expansion *expansion, const char *name, const char *terms)
{
	const struct metric *metric = metric_find(name);

	if (!metric)
		return false;

	/* Terms are for ports and latencies, never for the cycles that they are a share of. */
	add_if_new(expansion, metric->base,
		   metric->base && strstr(metric->base, "axi") ? terms : "");
	add_if_new(expansion, metric_event(metric, expansion->product) ?: "cycle", terms);
	return true;
}

/* Returns false if @name is not a preset. */
static bool add_preset(struct expansion *expansion, const char *name, const char *terms)
{
	const struct preset *preset = presets;
	char *members, *rest, *member;

	while (preset->name && strcasecmp(name, preset->name) != 0)
		preset++;
	if (!preset->name)
		return false;

	members = strdup(preset->events);
	expansion->out_of_memory |= !members;
	rest = members;
	while ((member = strsep(&rest, ","))) {
		if (!add_metric(expansion, member, terms))
			add_if_new(expansion, member, "");
	}
	free(members);
	return true;
}

char *expand_events(const char *product, const char *list)
{
	struct expansion expansion = { .product = product };

	expansion.out = open_memstream(&expansion.text, &expansion.size);
	if (!expansion.out)
		return NULL;
	fputc(',', expansion.out);
	while (*(list += strspn(list, SEPARATORS))) {
		const char *slash = list + strcspn(list, SEPARATORS "/"), *end = slash;
		char *name = strndup(list, slash - list), *terms;

		if (*slash == '/')
			end = strchrnul(slash + 1, '/');
		end += strcspn(end, SEPARATORS);
		terms = strndup(slash, end - slash);

		if (!name || !terms)
			expansion.out_of_memory = true;
		else if (!add_preset(&expansion, name, terms) &&
			 !add_metric(&expansion, name, terms))
			expansion.out_of_memory |= fprintf(expansion.out, "%s%s,", name, terms) < 0;
		free(name);
		free(terms);
		list = end;
	}
	if (fclose(expansion.out) || !expansion.text || expansion.out_of_memory) {
		free(expansion.text);
		return NULL;
	}

	/* Without the outer commas. */
	expansion.text[expansion.size - 1] = '\0';
	return memmove(expansion.text, expansion.text + 1, expansion.size - 1);
}

int resolve_events(const char *product, const char *list, struct ethosu_mon_events **events,
		   struct ethosu_mon_error *error)
{
	char *expanded = expand_events(product, list);
	int ret;

	if (!expanded)
		return fail_memory(error);
	ret = ethosu_mon_events_parse(product, expanded, events, error);
	free(expanded);
	return ret;
}
