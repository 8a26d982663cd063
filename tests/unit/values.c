// SPDX-License-Identifier: MIT
/* Reading quantities, and writing text so that it stays text. */
#include <kselftest_harness.h>

#include "cli/text.h"
#include "units.h"

TEST(times_are_read_as_people_write_them)
{
	static const struct {
		const char *text;
		uint64_t ns;
	} cases[] = {
		{ "250us", 250000 },
		{ "1.5ms", 1500000 },
		{ "2s", 2000000000 },
		{ "8h", 28800000000000 },
		{ "10 \u00b5s", 10000 },
		{ " .1S\r\n", 100000000 },
		{ "5", 5000000 },
		{ "0.29", 290000 },
		{ "2min", 120000000000 },
		{ "010ms", 10000000 },
		{ "365d", 31536000000000000 },
	};
	uint64_t ns;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_EQ(NULL, parse_time(cases[i].text, NS_PER_MS, &ns));
		EXPECT_EQ(cases[i].ns, ns);
	}
}

TEST(what_is_no_time_is_refused)
{
	static const char *const cases[] = {
		"",	"5",	 "ms",	".s",	 "-1s", "1,5ms",
		"1e3s", "0x10s", "nan", "1s 2s", "1sx", "999999d",
	};
	uint64_t ns;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_NE(NULL, parse_time(cases[i], 0, &ns)) TH_LOG("%s", cases[i]);
	}
}

TEST(other_quantities_are_read_and_written)
{
	uint64_t value;

	ASSERT_EQ(NULL, parse_frequency("0.8 ghz", &value));
	EXPECT_EQ(800000000U, value);
	EXPECT_NE(NULL, parse_frequency("800", &value));
	ASSERT_EQ(NULL, parse_size("1.5M", &value));
	EXPECT_EQ(1572864U, value);
	EXPECT_NE(NULL, parse_count("1.5", &value));

	EXPECT_EQ(0, strcmp("1 ms", format_time(999999).text));
	EXPECT_EQ(0, strcmp("86400 s", format_time(86400e9).text));
	EXPECT_EQ(0, strcmp("18,446,744,073,709,551,615", format_count(UINT64_MAX).text));
}

static void put_terminal(FILE *out, const char *text)
{
	put_terminal_text(out, text);
}

TEST(text_stays_text)
{
	static const struct {
		void (*put)(FILE *out, const char *text);
		const char *text, *expected;
	} cases[] = {
		{ put_terminal, "\033[2J\r\u00e9", "\\x1b[2J\\x0d\u00e9" },
		{ put_terminal, "\xc2\x9b\x9b\xe2\x82", "\\xc2\\x9b\\x9b\\xe2\\x82" },
		{ put_csv_text, "=1+2", "'=1+2" },
		{ put_csv_text, " @a,\"b\"\n", "\"' @a,\"\"b\"\"\\x0a\"" },
		{ put_csv_text, "", "" },
		{ put_json_text, "\"\\\n\U0001f600", "\"\\\"\\\\\\n\U0001f600\"" },
		{ put_json_text, "\xc0\xaf\xed\xa0\x80", "\"\ufffd\ufffd\ufffd\ufffd\ufffd\"" },
		{ put_label_text, "\"\\\n", "\"\\\"\\\\\\\\x0a\"" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char written[64] = "";
		FILE *out = fmemopen(written, sizeof(written), "w");

		ASSERT_NE(NULL, out);
		cases[i].put(out, cases[i].text);
		fclose(out);
		EXPECT_STREQ(cases[i].expected, written);
	}
}

TEST_HARNESS_MAIN
