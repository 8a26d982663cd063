// SPDX-License-Identifier: MIT
// board: --board corstone1000-direct --kernel stock --icount
/* The stand-in for Arm's direct driver writes the PMU as the real one does. */
#include <fcntl.h>
#include <sys/ioctl.h>

#include "common/npu.h"
#include "kselftest_harness.h"

/* On U85 */
#define PMCR 0x1180
#define PMCNTENSET 0x1184
#define PMCCNTR_CFG 0x11a8
#define PMEVTYPER(n) (0x1380 + 4 * (n))
#define CYCLE_COUNTER 0x80000000
#define MAC_ACTIVE 0x30U

static uint32_t read_register(uint32_t offset)
{
	struct ethosu_access access = { .offset = offset, .log = true };

	npu_access(0, &access);
	return access.value;
}

FIXTURE(direct)
{
	bool present;
};

FIXTURE_SETUP(direct)
{
	self->present = npu_is_emulated(0) && npu_truth(0, "owner") == OWNER_DIRECT &&
			npu_truth(0, "counters") == 8;
	if (!self->present)
		SKIP(return, "needs the virtual board with the direct driver and a U85");
	npu_fault(0, ETHOSU_FAULT_RESET);
	usleep(1000);
}

FIXTURE_TEARDOWN(direct)
{
	if (self->present)
		npu_fault(0, ETHOSU_FAULT_RESET);
}

TEST_F(direct, a_job_that_asks_for_nothing_takes_only_the_first_counter)
{
	const char *const events[] = { "mac_active", "mac_active" };

	ASSERT_EQ(npu_steal(0, events, 2), 0);
	ASSERT_EQ(npu_run(0, "demo:100us", 1), 0);
	EXPECT_EQ(read_register(PMEVTYPER(0)), 0U);
	EXPECT_EQ(read_register(PMEVTYPER(1)), MAC_ACTIVE);
	EXPECT_EQ(read_register(PMCCNTR_CFG), 0x00200023U);
	EXPECT_EQ(read_register(PMCR) & 1, 0U);
}

TEST_F(direct, a_job_takes_counters_up_to_its_last_event_and_gives_none_back)
{
	ASSERT_EQ(npu_run(0, "demo:100us", 1), 0);
	EXPECT_EQ(read_register(PMCNTENSET), 1U);
	ASSERT_EQ(
		system("npu-run demo:100us --pmu no_event,no_event,mac_active,no_event >/dev/null"),
		0);
	EXPECT_EQ(read_register(PMCNTENSET), 7U);
	ASSERT_EQ(system("npu-run demo:100us --cycle-counter >/dev/null"), 0);
	EXPECT_EQ(read_register(PMCNTENSET), CYCLE_COUNTER | 7);
	EXPECT_EQ(read_register(PMEVTYPER(2)), MAC_ACTIVE);
}

TEST_F(direct, its_node_has_the_name_of_nxps_but_refuses_unknown_ioctls)
{
	EXPECT_EQ(ioctl(open(NXP_NODE, O_RDWR), 0x100) ? errno : 0, ENOTTY);
}

TEST_F(direct, a_hung_job_holds_the_npu_until_it_is_closed)
{
	uint64_t jobs = npu_truth(0, "jobs");

	ASSERT_EQ(npu_fault(0, ETHOSU_FAULT_HANG), 0);
	ASSERT_EQ(system("timeout 2 npu-run demo:100us 2>/dev/null &"), 0);
	sleep(1);
	EXPECT_EQ(npu_truth(0, "running"), 1U);
	ASSERT_EQ(npu_run(0, "demo:100us", 1), 0);
	EXPECT_EQ(npu_truth(0, "jobs"), jobs + 1);
}

TEST_HARNESS_MAIN
