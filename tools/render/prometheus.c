// SPDX-License-Identifier: MIT
#include "prometheus.h"

#include <inttypes.h>

#include "cli/alloc.h"
#include "cli/text.h"
#include "units.h"

struct prometheus {
	FILE *out;
	bool is_openmetrics;
	struct label common;

	char *family;
	char *header; /* until the family's first sample */
	bool is_counter;

	FILE *caveats; /* they are one family, so they wait for the end */
	char *caveat_lines;
	size_t caveat_size;
};

struct prometheus *prometheus_open(FILE *out, bool is_openmetrics, struct label common)
{
	struct prometheus *to = must_new(1, sizeof(*to));

	*to = (struct prometheus){ out, is_openmetrics, .common = common };
	to->caveats = must(open_memstream(&to->caveat_lines, &to->caveat_size));
	return to;
}

void prometheus_family(struct prometheus *to, const char *name, const char *type, const char *help)
{
	const char *suffix;

	free(to->family);
	free(to->header);
	to->is_counter = !strcmp(type, "counter");
	suffix = to->is_counter && !to->is_openmetrics ? "_total" : "";
	to->family = text_printf("ethosu_%s", name);
	to->header = text_printf("# TYPE %s%s %s\n# HELP %s%s %s\n", to->family, suffix, type,
				 to->family, suffix, help);
}

/* All but the closing brace. */
static void put_labels(FILE *out, struct label common, const struct label *labels)
{
	fprintf(out, "{%s=", common.name);
	put_label_text(out, common.text);
	for (; labels && labels->name; labels++) {
		fprintf(out, ",%s=", labels->name);
		put_label_text(out, labels->text);
	}
}

void prometheus_sample(struct prometheus *to, const char *suffix, const struct label *labels,
		       struct value value)
{
	if (!value_is_known(value))
		return;
	fputs(to->header ?: "", to->out);
	free(to->header);
	to->header = NULL;

	suffix = to->is_counter ? "_total" : suffix;
	fprintf(to->out, "%s%s", to->family, suffix);
	put_labels(to->out, to->common, labels);
	if (value.unit == UNIT_NS)
		fprintf(to->out, "} %.15g\n", value.number / NS_PER_S);
	else if (value.has_count)
		fprintf(to->out, "} %" PRIu64 "\n", value.count);
	else
		fprintf(to->out, "} %.15g\n", value.number);

	if (value.quality == QUALITY_EXACT)
		return;
	fputs("ethosu_caveat", to->caveats);
	put_labels(to->caveats, to->common, labels);
	fprintf(to->caveats, ",of=\"%s%s\",quality=\"%s\"} 1\n", to->family, suffix,
		quality_name(value.quality));
}

void prometheus_close(struct prometheus *to)
{
	must_succeed(fclose(to->caveats));
	prometheus_family(to, "caveat", "gauge", "1 for each sample that is not exact");
	if (to->caveat_size)
		fprintf(to->out, "%s%s", to->header, to->caveat_lines);
	if (to->is_openmetrics)
		fputs("# EOF\n", to->out);
	free(to->caveat_lines);
	free(to->family);
	free(to->header);
	free(to);
}
