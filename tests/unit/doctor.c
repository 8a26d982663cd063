// SPDX-License-Identifier: MIT
/* The self-check's verdicts on NPUs that the virtual board does not imitate. */
#include "doctor/trial.h"
#include "kselftest_harness.h"
#include "pmu/metrics.h"

FIXTURE(npu)
{
	struct ethosu_mon_npu_info info;
	struct ethosu_mon_events *events;
	struct trial trial;
	char report[8192];
};

static void set_counts(struct trial *trial, const char *event, uint64_t first, uint64_t second)
{
	trial->seen[find_event(trial->events, event)] = (struct trial_event){ 2, first + second,
									      first, second };
}

FIXTURE_SETUP(npu)
{
	self->info = (struct ethosu_mon_npu_info){ .path = "/nonexistent",
						   .product = "u65",
						   .owner = "mainline",
						   .macs_per_cycle = 512,
						   .samples_in_jobs = true };
	ASSERT_EQ(0, ethosu_mon_events_parse("u65", "all", &self->events, NULL));
	self->trial = (struct trial){
		.info = &self->info,
		.events = self->events,
		.clock_hz = 800000000,
		.inferences = 2,
		.running = { .ns = 1000000, .cycles = 800000 },
		.split_cycles = 3000,
		.split_active = 2000,
		.split_idle = 1000,
	};
	set_counts(&self->trial, "npu_active", 1000, 1010);
	set_counts(&self->trial, "axi0_rd_data_beat_received", 500, 500);
}

FIXTURE_TEARDOWN(npu)
{
	ethosu_mon_events_free(self->events);
}

static bool says(FIXTURE_DATA(npu) * self, const char *text)
{
	struct doctor doctor = { .out = must(fmemopen(self->report, sizeof(self->report), "w")) };

	trial_judge(&doctor, &self->trial);
	trial_describe(&doctor, &self->trial);
	fclose(doctor.out);
	return strstr(self->report, text);
}

TEST_F(npu, a_sound_one_passes)
{
	EXPECT_FALSE(says(self, "FAIL"));
	EXPECT_FALSE(says(self, "WARN"));
}

TEST_F(npu, missing_idle_cycles_fail)
{
	self->trial.split_idle = 900;
	EXPECT_TRUE(says(self, "FAIL active + idle"));
}

TEST_F(npu, traffic_that_varies_fails)
{
	set_counts(&self->trial, "axi1_wr_data_beat_written", 400, 500);
	EXPECT_TRUE(says(self, "FAIL counts repeat"));
	EXPECT_TRUE(says(self, "(axi1_wr_data_beat_written)"));
}

TEST_F(npu, time_that_varies_only_warns)
{
	set_counts(&self->trial, "npu_active", 1000, 2000);
	EXPECT_TRUE(says(self, "WARN time repeats"));
}

TEST_F(npu, a_program_that_has_the_counters_is_no_fault_of_the_board)
{
	memset(self->trial.seen, 0, sizeof(self->trial.seen));
	self->trial.gap_cause = ETHOSU_MON_GAP_OWNER;
	EXPECT_TRUE(says(self, "own PMU options off"));
	EXPECT_FALSE(says(self, "FAIL"));
}

TEST_F(npu, an_unknown_clock_is_measured)
{
	self->trial.clock_hz = 0;
	EXPECT_TRUE(says(self, "--clock 800MHz"));
}

TEST_F(npu, cores_are_summed_only_if_the_counts_prove_it)
{
	set_counts(&self->trial, "mac_active", 900, 900);
	EXPECT_TRUE(says(self, "two cores     not settled"));
	set_counts(&self->trial, "mac_active", 1800, 1800);
	EXPECT_TRUE(says(self, "two cores     summed"));
}

TEST_HARNESS_MAIN
