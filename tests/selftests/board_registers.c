// SPDX-License-Identifier: MIT
// board: --npu u65 --icount
// board: --npu u85 --icount
/* The emulated NPU's registers spring each trap that the other tests rely on. */
#include <glob.h>
#include <pthread.h>

#include "common/npu.h"
#include "kselftest_harness.h"

enum {
	STATUS = 0x004,
	CMD = 0x008,
	QBASE = 0x010,
	QREAD = 0x018,
	QSIZE = 0x020,
	BASEP1 = 0x088,
	CURRENT_QREAD = 0x27c,
	/* U85 has these 0x1000 higher. */
	PMCR = 0x180,
	PMCNTENSET = 0x184,
	PMCNTENCLR = 0x188,
	PMOVSSET = 0x18c,
	PMINTSET = 0x194,
	PMCCNTR = 0x1a0,
	PMCCNTR_HI = 0x1a4,
	PMCCNTR_CFG = 0x1a8,
	PMCAXI_CHAN = 0x1ac,
	PMEVCNTR0 = 0x300,
	PMEVTYPER0 = 0x380,
};

#define U85_PMU 0x1000
#define CYCLE_COUNTER 0x80000000
#define CMD_CLOCK_Q 4
#define CMD_POWER_Q 8
#define FILTER_BANDWIDTH 0x400
#define U65_EVENTS 73
#define U85_EVENTS 170
#define SHORT_MODEL "demo:100us"

static struct ethosu_access last;

/* These two return the rule that was broken, or "". */
static const char *try_read(uint32_t offset)
{
	last = (struct ethosu_access){ .offset = offset };
	return npu_access(0, &last) ? "no answer" : last.broken_rule;
}

static const char *try_write(uint32_t offset, uint32_t value)
{
	last = (struct ethosu_access){ .offset = offset, .value = value, .write = true };
	return npu_access(0, &last) ? "no answer" : last.broken_rule;
}

/* With these two, a broken rule fails the run. */
static uint32_t get(uint32_t offset)
{
	struct ethosu_access access = { .offset = offset, .log = true };

	npu_access(0, &access);
	return access.value;
}

static void set(uint32_t offset, uint32_t value)
{
	struct ethosu_access access = { offset, value, .write = true, .log = true };

	npu_access(0, &access);
}

static bool set_power_control(const char *policy)
{
	FILE *file = fopen("/sys/bus/platform/devices/c000000.npu/power/control", "we");

	return file && (fputs(policy, file) >= 0) + !fclose(file) == 2;
}

FIXTURE(npu)
{
	uint32_t pmu;
};

FIXTURE_SETUP(npu)
{
	if (!npu_is_emulated(0))
		SKIP(return, "needs the virtual board");
	ASSERT_TRUE(set_power_control("on"));
	self->pmu = npu_truth(0, "counters") == 8 ? U85_PMU : 0;
}

FIXTURE_TEARDOWN(npu)
{
	npu_fault(0, ETHOSU_FAULT_RESET);
	set_power_control("auto");
}

static void count_event(uint32_t pmu, uint32_t type)
{
	set(pmu + PMCR, 1);
	set(pmu + PMEVTYPER0, type);
	set(pmu + PMCNTENSET, CYCLE_COUNTER | 1);
	set(pmu + PMCR, 7);
}

TEST_F(npu, gating_wipes_it_and_forbids_access)
{
	count_event(self->pmu, npu_event_code(0, "cycle"));
	ASSERT_TRUE(set_power_control("auto"));
	usleep(200000);
	EXPECT_EQ(0, npu_truth(0, "power_on") + npu_truth(0, "clock_on"));
	EXPECT_STREQ("power-off", try_read(STATUS));
	ASSERT_TRUE(set_power_control("on"));
	EXPECT_EQ(0, get(self->pmu + PMCNTENSET));
}

TEST_F(npu, risky_accesses_break_a_rule)
{
	EXPECT_STREQ("", try_read(self->pmu + PMCR));
	EXPECT_STREQ("no-register", try_read((self->pmu ^ U85_PMU) + PMCR));
	EXPECT_STREQ("no-register", try_read(self->pmu + PMEVCNTR0 + 4 * npu_truth(0, "counters")));
	EXPECT_STREQ("undocumented", try_read(CURRENT_QREAD));
	EXPECT_STREQ("read-only", try_write(QREAD, 0));
	EXPECT_STREQ("clear-read", try_read(self->pmu + PMCNTENCLR));
	EXPECT_STREQ("overflow-irq", try_write(self->pmu + PMINTSET, 1));
	count_event(self->pmu, 0);
	EXPECT_STREQ("cycle-write", try_write(self->pmu + PMCCNTR, 0));
	EXPECT_STREQ("not-modelled", try_write(self->pmu + PMCR, 9));

	ASSERT_EQ(0, npu_run(0, SHORT_MODEL, 1));
	EXPECT_EQ(0xffff0020, get(STATUS));
	EXPECT_EQ(get(QSIZE), get(QREAD));
	EXPECT_STREQ("restart", try_write(CMD, 1));
}

static void *run_long_job(void *result)
{
	*(int *)result = npu_run(0, "demo:20ms", 1);
	return NULL;
}

TEST_F(npu, a_running_job_guards_its_queue_and_moves_qread)
{
	uint32_t first_qread;
	pthread_t thread;
	int result = 1;

	ASSERT_EQ(0, pthread_create(&thread, NULL, run_long_job, &result));
	while (!npu_truth(0, "running"))
		usleep(500);
	EXPECT_STREQ("qsize-running", try_read(QSIZE));
	EXPECT_STREQ("base-running", try_read(QBASE));
	EXPECT_STREQ("base-running", try_read(BASEP1));
	first_qread = get(QREAD);
	usleep(5000);
	EXPECT_LT(first_qread, get(QREAD));
	pthread_join(thread, NULL);
	EXPECT_EQ(0, result);
}

TEST_F(npu, pmu_writes_need_the_master_switch)
{
	set(self->pmu + PMEVTYPER0, 0x23);
	EXPECT_EQ(0, get(self->pmu + PMEVTYPER0));
	count_event(self->pmu, 0x23);
	EXPECT_EQ(0x23, get(self->pmu + PMEVTYPER0));
}

TEST_F(npu, q_bits_stop_the_clock_and_lose_the_pmu)
{
	uint32_t cycles;

	count_event(self->pmu, 0x23);
	set(CMD, CMD_CLOCK_Q);
	cycles = get(self->pmu + PMCCNTR);
	usleep(1000);
	EXPECT_LT(0, cycles);
	EXPECT_EQ(cycles, get(self->pmu + PMCCNTR));

	set(CMD, CMD_POWER_Q);
	usleep(1000);
	EXPECT_EQ(0, get(self->pmu + PMEVTYPER0));
}

TEST_F(npu, counters_wrap_at_32_and_48_bits)
{
	count_event(self->pmu, npu_event_code(0, "cycle"));
	set(self->pmu + PMCNTENCLR, CYCLE_COUNTER);
	set(self->pmu + PMCCNTR, UINT32_MAX);
	set(self->pmu + PMCCNTR_HI, UINT32_MAX);
	EXPECT_EQ(0xffff, get(self->pmu + PMCCNTR_HI));
	set(self->pmu + PMCNTENSET, CYCLE_COUNTER);
	set(self->pmu + PMEVCNTR0, UINT32_MAX);
	usleep(1000);
	EXPECT_EQ(0, get(self->pmu + PMCCNTR_HI));
	EXPECT_GT(INT32_MAX, get(self->pmu + PMEVCNTR0));
	EXPECT_EQ(CYCLE_COUNTER | 1, get(self->pmu + PMOVSSET));
}

TEST_F(npu, the_cycle_counter_can_time_one_job)
{
	uint32_t active;

	count_event(self->pmu, npu_event_code(0, "npu_active"));
	set(self->pmu + PMCCNTR_CFG, 0x00200023);
	set(self->pmu + PMCR, 7);
	ASSERT_EQ(0, npu_run(0, SHORT_MODEL, 1));
	active = get(self->pmu + PMEVCNTR0);
	EXPECT_LT(0, active);
	ASSERT_EQ(0, npu_run(0, SHORT_MODEL, 1));
	EXPECT_EQ(active, get(self->pmu + PMCCNTR));
}

static uint32_t count_one_job(uint32_t pmu, uint32_t type, uint32_t axi_chan)
{
	count_event(pmu, type);
	set(pmu + PMCAXI_CHAN, axi_chan);
	return npu_run(0, SHORT_MODEL, 1) ? UINT32_MAX : get(pmu + PMEVCNTR0);
}

TEST_F(npu, channel_filters_divide_the_traffic)
{
	const uint32_t far_reads = 0x182, weights = 2, read_channels = 7;
	uint32_t all = count_one_job(self->pmu, far_reads, weights);
	uint32_t sum = 0, channels_used = 0;

	for (uint32_t channel = 0; channel < read_channels; channel++) {
		uint32_t beats = count_one_job(self->pmu, far_reads, FILTER_BANDWIDTH | channel);

		channels_used += beats > 0;
		sum += beats;
	}
	EXPECT_LT(1, channels_used);
	EXPECT_EQ(all, sum);
}

TEST_F(npu, only_u85_leaves_masked_ports_out)
{
	const uint32_t port_clocks = 0x08c, without_port_1 = 2 << 12;

	count_event(self->pmu, port_clocks);
	set(self->pmu + PMEVTYPER0 + 4, port_clocks | without_port_1);
	set(self->pmu + PMCNTENSET, 2);
	set(self->pmu + PMCR, 7);
	set(self->pmu + PMCR, 0);
	EXPECT_LT(0, get(self->pmu + PMCCNTR));
	EXPECT_EQ(get(self->pmu + PMCCNTR) * (self->pmu ? 2 : 1), get(self->pmu + PMEVCNTR0));
	EXPECT_EQ(get(self->pmu + PMCCNTR), get(self->pmu + PMEVCNTR0 + 4));
}

static long code_in_file(const char *path)
{
	FILE *file = fopen(path, "re");
	char line[64] = "";
	bool read = file && fgets(line, sizeof(line), file);

	if (file)
		fclose(file);
	return read && strchr(line, '=') ? strtol(strchr(line, '=') + 1, NULL, 0) : -1;
}

/* The two tables of events were written apart. */
TEST_F(npu, event_codes_agree_with_the_driver)
{
	size_t agreed = 0;
	glob_t files;

	if (glob("/sys/bus/event_source/devices/ethosu_0/events/*", 0, NULL, &files))
		SKIP(return, "needs ethosu_pmu.ko");
	for (size_t i = 0; i < files.gl_pathc; i++) {
		int code = npu_event_code(0, strrchr(files.gl_pathv[i], '/') + 1);

		agreed += code == code_in_file(files.gl_pathv[i]);
	}
	globfree(&files);
	EXPECT_EQ(self->pmu ? U85_EVENTS : U65_EVENTS, agreed);
}

TEST_HARNESS_MAIN
