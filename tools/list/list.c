// SPDX-License-Identifier: MIT
/* ethosu-mon list: the NPUs, and what can be measured on them. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "cli/message.h"
#include "cli/options.h"
#include "cli/output.h"
#include "commands.h"
#include "pmu/event_list.h"
#include "pmu/metrics.h"
#include "render/result.h"
#include "units.h"

enum {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_NAMES
};

static const struct format {
	struct format_spec spec;
	enum result_format result;
} formats[] = {
	[FORMAT_TEXT] = { { "text", NEEDS_NOTHING }, RESULT_TEXT },
	[FORMAT_JSON] = { { "json", NEEDS_JSON }, RESULT_JSON },
	[FORMAT_NAMES] = { { "names", NEEDS_NOTHING }, RESULT_TEXT },
};

struct listing {
	struct result *result;
	bool only_names;
	const char *pattern;
	const struct ethosu_mon_npu_info *info; /* NULL for a product alone */
	const char *product;
	size_t matches;
	struct ethosu_mon_error refusal; /* of the first match that the board cannot count */
};

static void say_npu(struct result *result, const struct ethosu_mon_npu_info *info)
{
	result_say(result, SAY_TITLE,
		   "%s: Ethos-U%s, %u MACs per cycle, %u counters beside cycle%s, clock %s",
		   info->name, info->product + 1, info->macs_per_cycle, info->num_counters,
		   info->free_active ? " and npu_active" : "",
		   info->clock_hz ? format_frequency((double)info->clock_hz).text : "unknown");
	result_say(result, SAY_MORE, "owner %s, counters %s, %s job boundaries", info->owner,
		   info->state, info->exact_boundaries ? "exact" : "approximate");
	if (!info->idle_cycles)
		result_say(
			result, SAY_MORE,
			"It counts only during jobs, so events that move between jobs are left out.");
	if (!info->channel_filters)
		result_say(result, SAY_MORE,
			   "It has no channel filter, so latency events are left out.");
}

static void put_known(struct result *result, const char *key, uint64_t count)
{
	result_number(result, key, count ? (double)count : NAN);
}

static void put_capabilities(struct result *result, const struct ethosu_mon_npu_info *info)
{
	result_group(result, "capabilities", NULL);
	result_bool(result, "sampler", info->sampler_version);
	result_bool(result, "idle_cycles", info->idle_cycles);
	result_bool(result, "samples_in_jobs", info->samples_in_jobs);
	result_bool(result, "processes", info->processes);
	result_bool(result, "channel_filters", info->channel_filters);
	result_bool(result, "free_active", info->free_active);
	result_bool(result, "firmware_trace", info->firmware_trace);
	result_end(result);
}

static void put_npu(const struct listing *listing)
{
	static const struct ethosu_mon_npu_info unknown;
	const struct ethosu_mon_npu_info *info = listing->info ?: &unknown;
	const char *boundaries = info->exact_boundaries ? "exact" : "approximate";
	struct result *result = listing->result;

	result_text(result, "name", info->name);
	result_text(result, "product", listing->product);
	result_text(result, "owner", info->owner);
	result_text(result, "state", info->state);
	result_text(result, "boundaries", listing->info ? boundaries : NULL);
	put_known(result, "macs_per_cycle", info->macs_per_cycle);
	put_known(result, "counters", info->num_counters);
	put_known(result, "bytes_per_beat", info->bytes_per_beat);
	put_known(result, "clock_hz", info->clock_hz);
	put_known(result, "sram_bytes", info->sram_bytes);
	if (listing->info) {
		put_capabilities(result, info);
		say_npu(result, info);
	} else {
		result_null(result, "capabilities");
		result_say(result, SAY_TITLE, "Ethos-U%s", listing->product + 1);
	}
}

static void put_event(const struct listing *listing, const struct ethosu_mon_event *event)
{
	struct result *result = listing->result;
	char perf[128], code[16];

	snprintf(perf, sizeof(perf), "%s/%s/", listing->info ? listing->info->name : "ethosu_0",
		 event->name);
	snprintf(code, sizeof(code), "0x%03x", event->code);
	result_put(result, "perf", "Event", value_text(perf));
	result_put(result, NULL, "Code", value_text(code));
	result_count(result, "code", event->code);
	result_put(result, "ordinal", "Enum", value_count(UNIT_COUNT, event->ordinal));
}

static bool can_count(struct listing *listing, const char *name)
{
	struct ethosu_mon_events *events;

	if (!listing->info)
		return true;
	if (event_list_resolve(listing->info, name, &events,
			       *listing->refusal.message ? NULL : &listing->refusal))
		return false;
	ethosu_mon_events_free(events);
	return true;
}

/* @heading is that of the names. An @event has columns of its own in place of that. */
static void offer(struct listing *listing, const char *heading, const char *name,
		  const char *description, const struct ethosu_mon_event *event)
{
	const char *pattern = listing->pattern;
	struct result *result = listing->result;

	if ((pattern && !strcasestr(name, pattern) && fnmatch(pattern, name, FNM_CASEFOLD)) ||
	    !can_count(listing, name))
		return;

	listing->matches++;
	result_row(result);
	result_put(result, "name", listing->only_names ? "" : heading, value_text(name));
	if (event && !listing->only_names)
		put_event(listing, event);
	if (!listing->only_names)
		result_put(result, "description", "Meaning", value_text(description));
	result_end(result);
}

static void start_table(const struct listing *listing, const char *key)
{
	result_table(listing->result, .key = key, .streams = listing->only_names,
		     .continues = listing->only_names);
}

static int list_product(struct listing *listing)
{
	struct result *result = listing->result;
	const struct ethosu_mon_event *event;
	struct ethosu_mon_events *events;
	struct ethosu_mon_error error;

	if (ethosu_mon_events_parse(listing->product, "all", &events, &error))
		return failure("%s", error.message);

	result_group(result, NULL, NULL);
	if (!listing->only_names)
		put_npu(listing);

	start_table(listing, "events");
	for (size_t i = 0; (event = ethosu_mon_events_get(events, i)); i++)
		offer(listing, NULL, event->name, event->description, event);
	result_end(result);

	start_table(listing, "presets");
	for (const struct preset *preset = presets; preset->name; preset++)
		offer(listing, "Preset", preset->name, preset->description, NULL);
	offer(listing, "Preset", "all", "Every event, for stat", NULL);
	result_end(result);

	start_table(listing, "metrics");
	for (const struct metric *metric = metrics; metric->name; metric++)
		offer(listing, "Metric", metric->name, metric->description, NULL);
	result_end(result);

	result_end(result);
	ethosu_mon_events_free(events);
	return 0;
}

static int list_npu(struct listing *listing, struct ethosu_mon_npu *npu)
{
	int ret;

	listing->info = ethosu_mon_npu_get_info(npu);
	listing->product = listing->info->product;
	ret = list_product(listing);
	ethosu_mon_npu_close(npu);
	return ret;
}

static const char *as_product(const char *device)
{
	static const char *const products[] = { "u55", "u65", "u85" };

	if (device && !strncasecmp(device, "ethos-", strlen("ethos-")))
		device += strlen("ethos-");
	for (size_t i = 0; device && i < ARRAY_SIZE(products); i++) {
		if (!strcasecmp(device, products[i]))
			return products[i];
	}
	return NULL;
}

static int list_all(struct listing *listing, const struct options *options)
{
	struct ethosu_mon_error error;
	struct ethosu_mon_npu *npu = NULL;
	int ret;

	listing->product = as_product(options->device);
	if (!listing->product && ethosu_mon_npu_open(options->device, &npu, &error))
		return failure("%s. 'ethosu-mon list -d u65' needs no NPU", error.message);

	listing->only_names = options->format == FORMAT_NAMES;
	listing->result = result_open(stdout, formats[options->format].result);
	result_list(listing->result, "npus");
	ret = npu ? list_npu(listing, npu) : list_product(listing);
	for (size_t i = 1; !ret && !options->device; i++) {
		int opened = ethosu_mon_npu_open_index(i, &npu, &error);

		if (opened == -ENODEV)
			break;
		ret = opened ? failure("%s", error.message) : list_npu(listing, npu);
	}

	result_close(listing->result);
	return ret;
}

int cmd_list(int argc, char **argv)
{
	static const struct syntax syntax = {
		.usage = "list [OPTIONS] [PATTERN]",
		.about =
			"Lists the NPUs with their events, presets and metrics, or those whose names\n"
			"match PATTERN. With -d u55, u65 or u85 it needs no NPU. Events are written as perf\n"
			"takes them; ethosu-mon also takes the name alone.\n",
		.examples = "  ethosu-mon list stall\n"
			    "  ethosu-mon list -d u85 'sram_*'\n",
		.takes = TAKES_DEVICE,
		.format_table = FORMAT_TABLE(formats),
		.max_operands = 1,
	};
	struct listing listing = { 0 };
	struct options options = { 0 };
	struct output output;
	int ret;

	options_parse(&syntax, argc, argv, &options);
	listing.pattern = options.num_operands ? options.operands[0] : NULL;

	ret = output_open(&output, NULL);
	if (ret)
		return ret;
	ret = output_finish(&output, list_all(&listing, &options));
	if (!ret && !listing.matches && *listing.refusal.message)
		return failure("%s", listing.refusal.message);
	if (!ret && !listing.matches)
		return failure("no event, preset or metric matches '%s'", listing.pattern);
	return ret;
}
