// SPDX-License-Identifier: MIT
/* Event names, presets, and how lists are split into groups. */
#include <errno.h>
#include <kselftest_harness.h>

#include "pmu/event_list.h"
#include "pmu/metrics.h"
#include "pmu/ports.h"
#include "pmu/rotation.h"

static const char *const products[] = { "u55", "u65", "u85" };

/* The names that @list resolves to, each followed by a space, or the error. */
static const char *resolve_on(struct ethosu_mon_npu_info info, const char *list)
{
	static struct ethosu_mon_error text;
	const struct ethosu_mon_event *event;
	struct ethosu_mon_events *events;
	char *end = text.message;

	if (!event_list_resolve(&info, list, &events, &text)) {
		for (size_t i = 0; i < 8 && (event = ethosu_mon_events_get(events, i)); i++)
			end += sprintf(end, "%s ", event->name);
		ethosu_mon_events_free(events);
	}
	return text.message;
}

static const char *resolve(const char *product, const char *list)
{
	return resolve_on(event_list_ideal_npu(product), list);
}

TEST(every_spelling_names_the_same_event)
{
	static const char *const spellings[] = {
		"npu_active",	"NPU_ACTIVE", "ETHOSU_PMU_NPU_ACTIVE", "ethosu_0/npu_active/",
		"0x23",		"0X023",      "ethosu/npu_active/",    "ethosu_0/event=0x23/",
		"enum:5",	"ENUM:05",    " npu_active ,\r\n",     "ethosu_0/event=35/",
		"{npu_active}", "npu_a*",
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		EXPECT_STREQ("npu_active ", resolve("u65", spellings[i]));
	EXPECT_STREQ("npu_active mac_active ", resolve("U85", "enum:4 enum:5"));
}

TEST(terms_reach_the_config)
{
	struct ethosu_mon_events *events;

	ASSERT_EQ(0, ethosu_mon_events_parse("u85",
					     "ethosu_0/axi_latency_32, axi_port=1,axi_channel=2/,"
					     "ext_rd_data_beat_received/axi_channel=0/,"
					     "sram_enabled_cycles/exclude_ports=0xa/",
					     &events, NULL));
	EXPECT_STREQ("axi_latency_32/axi_channel=2,axi_port=1/",
		     ethosu_mon_events_get(events, 0)->name);
	EXPECT_EQ(0x1200a1U, ethosu_mon_events_get(events, 0)->config);
	EXPECT_EQ(0x400182U, ethosu_mon_events_get(events, 1)->config);
	EXPECT_EQ(0x00a08cU, ethosu_mon_events_get(events, 2)->config);
	EXPECT_EQ(NULL, ethosu_mon_events_get(events, 3));
	ethosu_mon_events_free(events);
}

TEST(a_wrong_event_gets_advice)
{
	static const char *const cases[][3] = {
		{ "u65", "5", "enum:5 for Arm's ordinal (npu_active), or 0x5" },
		{ "u65", "35", "0x23 for the hardware code (npu_active)" },
		{ "u65", "npu_actve", "the nearest is 'npu_active'" },
		{ "u65", "cycel", "the nearest is 'cycle'" },
		{ "u65", "ethosu_0/jobs/", "only perf needs it" },
		{ "u65", "sram_rd_data_beat_received",
		  "equivalent is 'axi0_rd_data_beat_received'" },
		{ "u65", "ext1_wr_stall_limit", "equivalent is 'axi1_wr_stall_limit'" },
		{ "u85", "mac_stalled_by_wd", "equivalent is 'mac_stalled_by_w'" },
		{ "u85", "wd_parse_active", "the nearest is 'wd_parse_active_sc0'" },
		{ "u65", "0x200", "u65 has no event 0x200" },
		{ "u65", "0x10023", "no event" },
		{ "u65", "enum:0", "no event" },
		{ "u65", "enum:99999999999999999999", "no event" },
		{ "u65", "zz*", "matches" },
		{ "u65", " , ", "empty" },
		{ "u65", "ethosu_0/npu_active", "closing" },
		{ "u65", "ethosu_0/npu_active/u", "cannot follow" },
		{ "u65", "ethosu_0//", "no event is named" },
		{ "u65", "ethosu_0/cycle/,ethosu_1/cycle/", "both" },
		{ "u65", "npu_active/axi_channel=1/", "no such term" },
		{ "u65", "axi_latency_32/axi_channel=5/", "only one of 0 1 2 3 4 8 9" },
		{ "u65", "axi_latency_32/axi_channel=x/", "needs a number" },
		{ "u65", "axi_latency_32/channel=1/", "not a term" },
		{ "u65", "axi0_rd_stall_limit/exclude_ports=1/", "cannot be 1 on u65" },
		{ "u85", "all,all,all,all", "at most 512" },
		{ "u75", "cycle", "not a product" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *message = resolve(cases[i][0], cases[i][1]);

		EXPECT_NE(NULL, strstr(message, cases[i][2])) TH_LOG("%s", message);
	}
}

TEST(any_text_is_resolved_or_refused)
{
	static const char *const pieces[] = {
		"/",	 ",", "=", "ethosu_0",	     "axi_port", "event", "0x",	  "1",
		"enum:", "[", "*", "axi_latency_32", "latency",	 " ",	  "\xff", "-",
	};
	unsigned int seed = 1;

	for (int round = 0; round < 3000; round++) {
		char list[512] = "", *end = list;

		for (int count = rand_r(&seed) % (round % 50 ? 8 : 35); count; count--)
			end = stpcpy(end, pieces[rand_r(&seed) % ARRAY_SIZE(pieces)]);
		ASSERT_NE('\0', *resolve("u85", list));
	}
}

TEST(presets_and_metrics_exist_on_every_product)
{
	struct ethosu_mon_events *events;

	for (size_t i = 0; i < ARRAY_SIZE(products); i++) {
		const struct ethosu_mon_npu_info info = event_list_ideal_npu(products[i]);

		for (const struct metric *metric = metrics; metric->name; metric++) {
			ASSERT_EQ(0, event_list_resolve(&info, metric->name, &events, NULL));
			EXPECT_EQ(!metric->event,
				  metric_find_sources(metric, products[i], events).event < 0);
			ethosu_mon_events_free(events);
		}
		for (const struct preset *preset = presets; preset->name; preset++) {
			ASSERT_EQ(0, event_list_resolve(&info, preset->name, &events, NULL));
			ethosu_mon_events_free(events);
		}
	}
	EXPECT_STREQ("npu_active mac_active ", resolve("u65", "npu_active,MAC_ACTIVITY"));
	EXPECT_STREQ("axi_latency_any/axi_channel=2/ axi_latency_64/axi_channel=2/ ",
		     resolve("u65", "read_latency_64/axi_channel=2/"));
}

/* The number of groups that take turns, or a negative errno. */
static int count_turns(const char *list, bool may_rotate)
{
	static const struct ethosu_pmu pmu = { .product = "u65", .can = { 4, true, true, false } };
	struct ethosu_rotation rotation = { 0 };
	struct ethosu_mon_events *events;
	int ret;

	if (ethosu_events_resolve(&pmu, list, &events, NULL))
		return -EINVAL;
	ret = ethosu_rotation_plan(&rotation, events, &pmu, may_rotate, NULL);
	if (!ret)
		ret = (int)rotation.num_groups;
	ethosu_rotation_close(&rotation);
	ethosu_mon_events_free(events);
	return ret;
}

TEST(groups_respect_counters_and_the_one_filter)
{
	EXPECT_EQ(0, count_turns("cycle,mac_active*,mac_active", false));
	EXPECT_EQ(-ENOSPC, count_turns("mac_active*,npu_active", false));
	EXPECT_EQ(2, count_turns("mac_active*,npu_active", true));
	EXPECT_EQ(3, count_turns("mac_active*,npu_active,npu_idle", true));
	EXPECT_EQ(24, count_turns("all", true));
	EXPECT_EQ(-ENOSPC, count_turns("axi_latency_32,axi_latency_32/axi_channel=1/", false));
	EXPECT_EQ(2, count_turns("axi0_rd_stall_limit,axi1_rd_stall_limit/axi_channel=1/", true));
	EXPECT_EQ(0, count_turns("axi0_rd_stall_limit,axi_latency_32/axi_channel=1/", true));
	EXPECT_EQ(-EINVAL, count_turns("ethosu_1/cycle/", true));
}

static const struct ethosu_mon_npu_info nxp = { .product = "u65", .num_counters = 4 };
static const struct ethosu_mon_npu_info direct = { .product = "u65",
						   .num_counters = 2,
						   .free_active = true,
						   .channel_filters = true };

TEST(what_a_board_cannot_count_is_refused_by_name)
{
	static const char *const refused[] = { "npu_idle",
					       "0x20",
					       "*_enabled_cycles",
					       "axi_latency_32",
					       "latency",
					       "read_latency_64",
					       "axi0_rd_trans_accepted/axi_channel=2/",
					       "memory/axi_channel=2/" };

	for (size_t i = 0; i < ARRAY_SIZE(refused); i++) {
		EXPECT_TRUE(strstr(resolve_on(nxp, refused[i]), "this board cannot count"));
		EXPECT_FALSE(strstr(resolve("u65", refused[i]), "cannot"));
	}
	EXPECT_STREQ("cycle ", resolve_on(nxp, "cycle"));
}

TEST(patterns_and_presets_mean_what_the_board_can_count)
{
	const struct ethosu_mon_event *event;
	struct ethosu_mon_events *events;

	EXPECT_STREQ("npu_active ", resolve_on(nxp, "npu_*"));
	EXPECT_STREQ("cycle npu_active ", resolve_on(nxp, "npu_load,inferences_per_s"));
	EXPECT_STREQ("cycle npu_active mac_active ao_active wd_active ",
		     resolve_on(nxp, "compute"));

	ASSERT_EQ(0, event_list_resolve(&nxp, "all", &events, NULL));
	/* All 73 but npu_idle, two enabled_cycles and seven latencies. */
	EXPECT_EQ(63U, ethosu_mon_events_get_count(events));
	EXPECT_STREQ("cycle", ethosu_mon_events_get(events, 0)->name);
	for (size_t i = 1; (event = ethosu_mon_events_get(events, i)); i++)
		EXPECT_EQ(0U, event->flags);
	ethosu_mon_events_free(events);
}

TEST(defaults_are_the_wishes_that_can_be_met)
{
	static const char wishes[] =
		"cycle,npu_idle,npu_active,mac_activity,ao_active,wd_active,wd_stalled";
	const struct {
		const struct ethosu_mon_npu_info *info;
		enum event_choice choice;
		const char *list;
	} cases[] = {
		{ &nxp, CHOOSE_TOGETHER, "cycle,npu_active,mac_active,ao_active,wd_active" },
		{ &direct, CHOOSE_TOGETHER, "cycle,npu_active,mac_active,ao_active" },
		{ &direct, CHOOSE_COUNTABLE,
		  "cycle,npu_active,mac_active,ao_active,wd_active,wd_stalled" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *list = event_list_choose(cases[i].info, wishes, cases[i].choice);

		EXPECT_STREQ(cases[i].list, list);
		free(list);
	}
}

TEST(a_list_can_name_its_npu)
{
	char name[32];

	ASSERT_TRUE(event_list_names_npu("cycle, ETHOSU_12/npu_active/", name));
	EXPECT_STREQ("ethosu_12", name);
	EXPECT_FALSE(event_list_names_npu("ETHOSU_PMU_CYCLE,ethosu/npu_active/,ethosu_1", name));
	EXPECT_FALSE(event_list_names_npu(NULL, name));
}

TEST(each_product_has_its_own_names)
{
	EXPECT_STREQ("ext", ethosu_port_name("u85", 1));
	EXPECT_STREQ("axi0", ethosu_port_name("u55", 0));
	EXPECT_STREQ("ext_rd_stall_limit", ethosu_event_name_on("u85", "axi1_rd_stall_limit"));
	EXPECT_STREQ("mac_stalled_by_w", ethosu_event_name_on("u85", "mac_stalled_by_wd"));
	EXPECT_STREQ("mac_stalled_by_wd", ethosu_event_name_on("u65", "mac_stalled_by_wd"));
}

TEST_HARNESS_MAIN
