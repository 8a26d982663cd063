// SPDX-License-Identifier: MIT
/* One result in each format. */
#include <stdlib.h>
#include <string.h>

#include "cli/encode.h"
#include "render/result.h"

#include "common/expect_text.h"

#define SKIP_WITHOUT(needs)                                             \
	do {                                                            \
		if (encoder_missing_for(needs))                         \
			SKIP(return, "%s", encoder_missing_for(needs)); \
	} while (0)

/* Valid until the next call. */
static const char *render(enum result_format format, void (*build)(struct result *result))
{
	static char text[4096];
	FILE *out = fmemopen(text, sizeof(text), "w");
	struct result *result = result_open(out, format);

	build(result);
	result_close(result);
	fclose(out);
	return text;
}

static void add_build(struct result *result, const char *path, struct value time)
{
	result_row(result);
	result_put(result, "time_ms", "Time", time, .per = NS_PER_MS);
	result_put(result, "path", "Build", value_text(path), .is_name = true);
	result_put(result, "unknown", "Unknown", value_unknown(UNIT_COUNT, NULL));
	result_end(result);
}

static void qualities(struct result *result)
{
	result_say(result, SAY_ANSWER, "a is fastest.");
	result_table(result, .key = "builds", .csv_columns = "path,absent");
	add_build(result, "a", value_count(UNIT_NS, 1250000));
	add_build(result, "b", value_estimate(UNIT_NS, 2e6, 1e3));
	add_build(result, "c", value_estimate(UNIT_NS, 3e6, 1e6));
	add_build(result, "d", value_at_least(UNIT_NS, 4e6, "no_edges"));
	add_build(result, "e", value_unknown(UNIT_NS, NULL));
	result_end(result);
}

TEST(a_terminal_marks_each_value_where_it_stands)
{
	EXPECT_STREQ("a is fastest.\n\n"
		     "     Time  Build\n"
		     "  1.25 ms  a\n"
		     "     2 ms  b\n"
		     "    ~3 ms  c\n"
		     "   >=4 ms  d\n"
		     "        -  e\n\n"
		     "~ marks an uncertain figure. >= marks a lower bound.\n",
		     render(RESULT_TEXT, qualities));
}

TEST(so_does_markdown)
{
	EXPECT_PART(render(RESULT_MARKDOWN, qualities),
		    "**a is fastest.**\n\n| Time | Build |\n|--:|---|\n| 1.25 ms | a |\n"
		    "| 2 ms | b |\n| \\~3 ms | c |\n| \\>=4 ms | d |\n| - | e |\n");
}

TEST(so_does_csv_whose_fixed_columns_come_first)
{
	EXPECT_STREQ(
		"path,absent,time_ms,unknown,caveats\n"
		"a,,1.250000,,\nb,,2,,\nc,,3,,time_ms:uncertain\nd,,4,,time_ms:at_least\ne,,,,\n",
		render(RESULT_CSV, qualities));
}

TEST(so_does_json)
{
	const char *json = render(RESULT_JSON, qualities);

	EXPECT_PART(json, "{\n  \"schema_version\": 1,\n  \"builds\": [\n"
			  "    {\"time_ms\": 1.25, \"path\": \"a\", \"unknown\": null},\n");
	EXPECT_PART(json,
		    "\"path\": \"d\", \"unknown\": null, \"caveats\": "
		    "{\"time_ms\": {\"quality\": \"at_least\", \"reason\": \"no_edges\"}}},\n");
}

static void nesting(struct result *result)
{
	result_map(result, "events", "Totals");
	result_put(result, "cycle", "cycle", value_count(UNIT_COUNT, UINT64_MAX));
	result_put(result, "stall", "stall", value_estimate(UNIT_COUNT, 7, 1));
	result_end(result);
	result_group(result, NULL, "Nothing is under this");
	result_table(result, .heading = "Time");
	result_row(result, .key = "npu_ms");
	result_number(result, "median", 0.5);
	result_end(result);
	result_end(result);
	result_end(result);
	result_list(result, "shape");
	result_count(result, NULL, 3);
	result_bool(result, NULL, true);
	result_end(result);
}

TEST(a_map_holds_only_its_data)
{
	EXPECT_STREQ("{\"schema_version\": 1, \"events\": {\"cycle\": 18446744073709551615, "
		     "\"stall\": 7}, \"npu_ms\": {\"median\": 0.5}, \"shape\": [3, true], "
		     "\"caveats\": {\"events.stall\": {\"quality\": \"uncertain\"}}}\n",
		     render(RESULT_JSON_LINE, nesting));
}

TEST(people_get_only_what_has_a_heading)
{
	EXPECT_STREQ("Totals\n  cycle  18,446,744,073,709,551,615\n"
		     "  stall                          ~7\n\n"
		     "~ marks an uncertain figure.\n",
		     render(RESULT_TEXT, nesting));
}

static void long_name(struct result *result)
{
	char name[200];

	snprintf(name, sizeof(name), "%0150d/block_10_expand_relu", 0);
	result_table(result);
	add_build(result, name, value_count(UNIT_NS, 1));
	result_end(result);
}

TEST(a_long_name_loses_its_start)
{
	const char *line = strchr(render(RESULT_TEXT, long_name), '\n') + 1;

	EXPECT_EQ(100U, strcspn(line, "\n"));
	EXPECT_PART(line, "1 ns ..000");
	EXPECT_PART(line, "0/block_10_expand_relu\n");
}

static void odd_name(struct result *result)
{
	result_table(result, .key = "builds", .csv_columns = "path", .csv_separator = "|");
	add_build(result, "=a|\033[2J", value_count(UNIT_NS, 1));
	result_end(result);
}

TEST(a_name_stays_text)
{
	EXPECT_PART(render(RESULT_TEXT, odd_name), "=a|\\x1b[2J\n");
	EXPECT_PART(render(RESULT_MARKDOWN, odd_name), "| =a\\|\\\\x1b\\[2J |\n");
	EXPECT_PART(render(RESULT_CSV, odd_name), "\n\"'=a|\\x1b[2J\"|0.000001||\n");
	SKIP_WITHOUT(NEEDS_JSON);
	EXPECT_PART(render(RESULT_JSON, odd_name), "\"=a|\\u001b[2J\"");
}

static void stream(struct result *result)
{
	result_table(result, .streams = true);
	for (int i = 0; i < 2; i++) {
		result_row(result);
		result_put(result, NULL, "gap", value_text(NULL), .width = -5);
		result_put(result, NULL, "load%", value_estimate(UNIT_SHARE, 0.5 * i, 1),
			   .shown_per = 0.01, .decimals = 1, .width = 6);
		result_end(result);
	}
}

TEST(a_table_that_streams_keeps_its_columns)
{
	EXPECT_STREQ("gap    load%\n-       ~0.0\n-      ~50.0\n", render(RESULT_TEXT, stream));
}

TEST_HARNESS_MAIN
