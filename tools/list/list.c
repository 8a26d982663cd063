// SPDX-License-Identifier: MIT
/* ethosu-mon list: the NPUs, and what can be measured on them. */
#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "cli/message.h"
#include "cli/options.h"
#include "cli/output.h"
#include "commands.h"
#include "pmu/event_list.h"
#include "pmu/metrics.h"
#include "render/json.h"
#include "units.h"

struct listing {
	FILE *out;
	struct json json;
	const char *pattern;
	const struct ethosu_mon_npu_info *info; /* NULL for a product alone */
	const char *product;
	const char *section;
	size_t matches;
	struct ethosu_mon_error refusal; /* of the first match that the board cannot count */
};

struct entry {
	const char *section; /* as a JSON key */
	const char *name;
	const char *description;
	const struct ethosu_mon_event *event;
};

static struct quantity clock_text(uint64_t hz)
{
	return hz ? format_frequency((double)hz) : (struct quantity){ "unknown" };
}

static void text_start(struct listing *listing)
{
	const struct ethosu_mon_npu_info *info = listing->info;

	if (!info) {
		fprintf(listing->out, "Ethos-U%s\n", listing->product + 1);
		return;
	}
	fprintf(listing->out,
		"%s: Ethos-U%s, %u MACs per cycle, %u counters beside cycle%s, clock %s\n"
		"  owner %s, counters %s, %s job boundaries\n",
		info->name, info->product + 1, info->macs_per_cycle, info->num_counters,
		info->free_active ? " and npu_active" : "", clock_text(info->clock_hz).text,
		info->owner, info->state, info->exact_boundaries ? "exact" : "approximate");
	if (!info->idle_cycles)
		fputs("  It counts only during jobs, so events that move between jobs are left out.\n",
		      listing->out);
	if (!info->channel_filters)
		fputs("  It has no channel filter, so latency events are left out.\n",
		      listing->out);
}

static const char *pmu_name(const struct listing *listing)
{
	return listing->info ? listing->info->name : "ethosu_0";
}

static void text_entry(struct listing *listing, const struct entry *entry)
{
	FILE *out = listing->out;
	int width;

	if (listing->section != entry->section)
		fprintf(out, "\n%c%s%s:\n", entry->section[0] - 'a' + 'A', entry->section + 1,
			entry->event ?
				", as perf takes them; ethosu-mon also takes the name alone" :
				"");
	listing->section = entry->section;

	if (!entry->event) {
		fprintf(out, "  %-31s %s\n", entry->name, entry->description);
		return;
	}
	width = fprintf(out, "  %s/%s/", pmu_name(listing), entry->name);
	fprintf(out, "%*s 0x%03x enum:%-3u  %s\n", width < 40 ? 40 - width : 0, "",
		entry->event->code, entry->event->ordinal, entry->description);
}

static void text_end(struct listing *listing)
{
	fputc('\n', listing->out);
}

static void json_start(struct listing *listing)
{
	const struct ethosu_mon_npu_info *info = listing->info;
	struct json *json = &listing->json;

	json_open_object(json, NULL);
	json_text(json, "name", info ? info->name : NULL);
	json_text(json, "product", listing->product);
	json_text(json, "owner", info ? info->owner : NULL);
	json_text(json, "state", info ? info->state : NULL);
	json_text(json, "boundaries",
		  !info			 ? NULL :
		  info->exact_boundaries ? "exact" :
					   "approximate");
	json_number(json, "macs_per_cycle", info ? (double)info->macs_per_cycle : NAN);
	json_number(json, "counters", info ? (double)info->num_counters : NAN);
	json_number(json, "bytes_per_beat", info ? (double)info->bytes_per_beat : NAN);
	json_number(json, "clock_hz", info && info->clock_hz ? (double)info->clock_hz : NAN);
	json_number(json, "sram_bytes", info && info->sram_bytes ? (double)info->sram_bytes : NAN);
	if (!info) {
		json_null(json, "capabilities");
		return;
	}

	json_open_object(json, "capabilities");
	json_bool(json, "sampler", info->sampler_version);
	json_bool(json, "idle_cycles", info->idle_cycles);
	json_bool(json, "samples_in_jobs", info->samples_in_jobs);
	json_bool(json, "processes", info->processes);
	json_bool(json, "channel_filters", info->channel_filters);
	json_bool(json, "free_active", info->free_active);
	json_bool(json, "firmware_trace", info->firmware_trace);
	json_close_object(json);
}

static void json_entry(struct listing *listing, const struct entry *entry)
{
	struct json *json = &listing->json;
	char perf[128];

	json_open_object(json, NULL);
	json_text(json, "name", entry->name);
	json_text(json, "description", entry->description);
	if (entry->event) {
		snprintf(perf, sizeof(perf), "%s/%s/", pmu_name(listing), entry->name);
		json_text(json, "perf", perf);
		json_count(json, "code", entry->event->code);
		json_count(json, "ordinal", entry->event->ordinal);
	}
	json_close_object(json);
}

static void json_end(struct listing *listing)
{
	json_close_object(&listing->json);
}

static void names_entry(struct listing *listing, const struct entry *entry)
{
	fprintf(listing->out, "%s\n", entry->name);
}

static const struct format {
	struct format_spec spec;
	void (*entry)(struct listing *listing, const struct entry *entry);
	void (*start)(struct listing *listing);
	void (*end)(struct listing *listing);
} formats[] = {
	{ { "text", NEEDS_NOTHING }, text_entry, text_start, text_end },
	{ { "json", NEEDS_JSON }, json_entry, json_start, json_end },
	{ { "names", NEEDS_NOTHING }, names_entry, NULL, NULL },
};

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

static void offer(struct listing *listing, const struct format *format, struct entry entry)
{
	const char *pattern = listing->pattern;

	if (pattern && !strcasestr(entry.name, pattern) &&
	    fnmatch(pattern, entry.name, FNM_CASEFOLD))
		return;
	if (!can_count(listing, entry.name))
		return;

	listing->matches++;
	format->entry(listing, &entry);
}

static void open_section(struct listing *listing, const char *key)
{
	if (listing->json.out)
		json_open_array(&listing->json, key);
}

static void close_section(struct listing *listing)
{
	if (listing->json.out)
		json_close_array(&listing->json);
}

static int list_product(struct listing *listing, const struct format *format)
{
	const struct ethosu_mon_event *event;
	struct ethosu_mon_events *events;
	struct ethosu_mon_error error;

	if (ethosu_mon_events_parse(listing->product, "all", &events, &error))
		return failure("%s", error.message);

	listing->section = NULL;
	if (format->start)
		format->start(listing);

	open_section(listing, "events");
	for (size_t i = 0; (event = ethosu_mon_events_get(events, i)); i++)
		offer(listing, format,
		      (struct entry){ "events", event->name, event->description, event });
	close_section(listing);

	open_section(listing, "presets");
	for (const struct preset *preset = presets; preset->name; preset++)
		offer(listing, format,
		      (struct entry){ "presets", preset->name, preset->description, NULL });
	offer(listing, format, (struct entry){ "presets", "all", "Every event, for stat", NULL });
	close_section(listing);

	open_section(listing, "metrics");
	for (const struct metric *metric = metrics; metric->name; metric++)
		offer(listing, format,
		      (struct entry){ "metrics", metric->name, metric->description, NULL });
	close_section(listing);

	if (format->end)
		format->end(listing);
	ethosu_mon_events_free(events);
	return 0;
}

static int list_npu(struct listing *listing, const struct format *format,
		    struct ethosu_mon_npu *npu)
{
	int ret;

	listing->info = ethosu_mon_npu_get_info(npu);
	listing->product = listing->info->product;
	ret = list_product(listing, format);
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
	const struct format *format = &formats[options->format];
	struct ethosu_mon_error error;
	struct ethosu_mon_npu *npu = NULL;
	int ret;

	listing->product = as_product(options->device);
	if (!listing->product && ethosu_mon_npu_open(options->device, &npu, &error))
		return failure("%s. 'ethosu-mon list -d u65' needs no NPU", error.message);

	if (format->spec.needs == NEEDS_JSON) {
		listing->json.out = listing->out;
		json_open_object(&listing->json, NULL);
		json_count(&listing->json, "schema_version", JSON_SCHEMA_VERSION);
	}
	open_section(listing, "npus");

	ret = npu ? list_npu(listing, format, npu) : list_product(listing, format);
	for (size_t i = 1; !ret && !options->device; i++) {
		int opened = ethosu_mon_npu_open_index(i, &npu, &error);

		if (opened == -ENODEV)
			break;
		ret = opened ? failure("%s", error.message) : list_npu(listing, format, npu);
	}

	close_section(listing);
	if (format->spec.needs == NEEDS_JSON)
		json_close_object(&listing->json);
	return ret;
}

int cmd_list(int argc, char **argv)
{
	static const struct syntax syntax = {
		.usage = "list [OPTIONS] [PATTERN]",
		.about =
			"Lists the NPUs with their events, presets and metrics, or those whose names\n"
			"match PATTERN. With -d u55, u65 or u85 it needs no NPU.\n",
		.examples = "  ethosu-mon list stall\n"
			    "  ethosu-mon list -d u85 'sram_*'\n",
		.takes = TAKES_DEVICE,
		.format_table = FORMAT_TABLE(formats),
		.max_operands = 1,
	};
	struct listing listing = { .out = stdout };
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
