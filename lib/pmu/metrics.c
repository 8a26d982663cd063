// SPDX-License-Identifier: MIT
#include "metrics.h"

#include <string.h>

#include "ports.h"

#define ACTIVE "npu_active"

/* clang-format off */
#define PORT_METRIC(name, formula, port, event, base, description) \
	{ port "_" name, formula, port "_" event, base, description }

#define TRAFFIC_METRICS(port, way, event, verb) \
	PORT_METRIC(way "_bytes", METRIC_BYTES, port, event, NULL, \
		    "Bytes " verb " through the port, in whole beats"), \
	PORT_METRIC(way "_bytes_per_inference", METRIC_BYTES_EACH, port, event, NULL, \
		    "Mean bytes " verb " by one job"), \
	PORT_METRIC(way "_bytes_per_s", METRIC_BANDWIDTH, port, event, NULL, \
		    "Bytes " verb " in a second of wall time")

#define PORT_METRICS(port) \
	TRAFFIC_METRICS(port, "read", "rd_data_beat_received", "read"), \
	TRAFFIC_METRICS(port, "write", "wr_data_beat_written", "written"), \
	PORT_METRIC("read_stall", METRIC_SHARE, port, "rd_tran_req_stalled", ACTIVE, \
		    "Share of active cycles in which a read waits for memory"), \
	PORT_METRIC("write_stall", METRIC_SHARE, port, "wr_data_beat_stalled", ACTIVE, \
		    "Share of active cycles in which a write waits for memory")

#define ACTIVE_SHARE(name, event, what) \
	{ name, METRIC_SHARE, event, ACTIVE, "Share of active cycles in which " what }

#define LATENCY_SHARE(cycles) \
	{ "read_latency_" #cycles, METRIC_SHARE, "axi_latency_" #cycles, "axi_latency_any", \
	  "Share of a channel's bursts that took " #cycles " cycles or more" }

const struct metric metrics[] = {
	{ "npu_load", METRIC_LOAD, ACTIVE, "cycle", "Share of wall time with a job running" },
	{ "inferences_per_s", METRIC_RATE, NULL, NULL, "Jobs in a second of wall time" },
	{ "inference_ms", METRIC_INFERENCE_TIME, ACTIVE, NULL,
	  "Mean time for which a job keeps the NPU active" },
	{ "queued_ms", METRIC_QUEUED_TIME, NULL, NULL,
	  "Mean time from submitting a job to its start" },
	ACTIVE_SHARE("mac_activity", "mac_active", "the multiplier array advances"),
	ACTIVE_SHARE("output_activity", "ao_active", "the output unit advances"),
	ACTIVE_SHARE("weight_decoder_activity", "wd_active", "weights are unpacked"),
	ACTIVE_SHARE("mac_weight_stall", "mac_stalled_by_wd",
		     "the array waits for weights"),
	ACTIVE_SHARE("mac_input_stall", "mac_stalled_by_ib", "the array waits for input"),
	ACTIVE_SHARE("mac_accumulator_stall", "mac_stalled_by_acc",
		     "the array waits for accumulators"),
	ACTIVE_SHARE("output_stall", "ao_stalled_by_ob", "the output unit waits for space"),
	ACTIVE_SHARE("weight_decoder_stall", "wd_stalled", "the weight decoder waits"),
	ACTIVE_SHARE("block_dependency_stall", "cc_stalled_on_blockdep",
		     "a block waits for an earlier one"),
	PORT_METRICS("axi0"),
	PORT_METRICS("axi1"),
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
	{ "compute",
	  { "npu_load", "mac_activity", "output_activity", "weight_decoder_activity" },
	  "How busy each unit is" },
	{ "memory",
	  { "cycle", "axi0_read_bytes", "axi0_write_bytes", "axi1_read_bytes", "axi1_write_bytes" },
	  "Bytes and bandwidth on each port" },
	{ "stalls",
	  { "npu_load", "mac_weight_stall", "mac_input_stall", "mac_accumulator_stall",
	    "output_stall", "weight_decoder_stall", "block_dependency_stall", "axi0_read_stall",
	    "axi0_write_stall", "axi1_read_stall", "axi1_write_stall" },
	  "What the NPU waits for" },
	{ "latency",
	  { "read_latency_32", "read_latency_64", "read_latency_128", "read_latency_256",
	    "read_latency_512", "read_latency_1024" },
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
	return ethosu_event_name_on(product, metric->event);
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
