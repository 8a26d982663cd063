// SPDX-License-Identifier: MIT
// board: --board imx93-nxp --kernel stock --icount
// board: --board imx93-nxp-old --kernel stock --icount
// board: --board imx93-nxp --kernel debug --icount
/* The stand-in for NXP's stack has the quirks of the real one, and reports its hazards. */
#include <glob.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "common/nxp_session.h"
#include "kselftest_harness.h"

#include "../board/qemu/ethosu-tflite.h"

#define PMCNTENSET 0x184
#define PMEVTYPER(n) (0x380 + 4 * (n))
#define NPU_ACTIVE_ORDINAL 5
#define NPU_ACTIVE_CODE 0x23
#define STATUS_RUNNING 1
#define STATUS_FINISHED 0xffff0020
#define RECORD sizeof(struct nxp_trace_record)
#define PAGE 4096
#define NEVER_MS 200
#define CHANNEL "/sys/class/remoteproc/remoteproc0/*/*.rpmsg-ethosu-channel.*"

FIXTURE(nxp)
{
	struct nxp_session session;
	void *file;
	size_t file_size;
	const uint8_t *payload;
	uint32_t payload_size;
	int network;
	struct nxp_inference_create request;
	struct nxp_result result;
	char broken_rule[ETHOSU_NAME_SIZE];
};

typedef FIXTURE_DATA(nxp) fixture;

static struct nxp_mapping add_buffer(fixture *self, struct nxp_fds *list, uint32_t capacity)
{
	struct nxp_mapping buffer = { .fd = -1 };

	nxp_add_buffer(&self->session, capacity, NULL, &buffer, NULL);
	nxp_add_fd(list, buffer.fd);
	return buffer;
}

FIXTURE_SETUP(nxp)
{
	struct tflite_vector payload;
	struct tflite model;

	if (!npu_is_emulated(0) || npu_truth(0, "owner") != OWNER_FIRMWARE)
		SKIP(return, "needs the virtual board with NXP's stack");
	ASSERT_EQ(nxp_open(&self->session, false, NULL), 0);
	ASSERT_EQ(npu_build_demo(0, "demo", &self->file, &self->file_size, NULL), 0);
	ASSERT_TRUE(tflite_open(&model, self->file, self->file_size));
	payload = tflite_tensor(&model, tflite_operator(&model, 0).inputs, TFLITE_PAYLOAD).content;
	self->payload = model.data + payload.start;
	self->payload_size = payload.length;
	self->network = nxp_add_network(&self->session, self->payload, payload.length, NULL);
	ASSERT_GT(self->network, 0);

	ASSERT_EQ(nxp_begin_request(&self->request, NXP_OP, &(struct npu_application){ 0 }, NULL),
		  0);
	add_buffer(self, &self->request.ifm, 1 << 20);
	/* A layout of zeroes has no tensors but the three fixed ones. */
	if (self->session.old_abi)
		add_buffer(self, &self->request.ifm, PAGE);
	npu_excuse_rules(0);
}

FIXTURE_TEARDOWN(nxp)
{
	if (!self->file)
		return;
	npu_enforce_rules(0, self->broken_rule);
	EXPECT_STREQ(self->broken_rule, "");
	npu_set_firmware_trace(0, true);
	npu_restart_firmware();
}

static const char *broken_rule(fixture *self)
{
	npu_enforce_rules(0, self->broken_rule);
	npu_excuse_rules(0);
	return self->broken_rule;
}

static int create(fixture *self)
{
	return nxp_create_inference(&self->session, self->network, &self->request, NULL);
}

static int start(fixture *self)
{
	int inference = create(self);

	nxp_invoke(&self->session, inference, NULL);
	return inference;
}

static bool ends(int inference)
{
	return poll(&(struct pollfd){ inference, POLLIN, 0 }, 1, NEVER_MS) == 1;
}

static enum nxp_status status_of(fixture *self, int inference)
{
	self->result.status = NXP_REJECTED;
	ioctl(inference, NXP_INFERENCE_STATUS, &self->result);
	return self->result.status;
}

static enum nxp_status run(fixture *self)
{
	int inference = start(self);

	ends(inference);
	return status_of(self, inference);
}

static uint32_t read_register(uint32_t offset)
{
	struct ethosu_access access = { .offset = offset };

	npu_access(0, &access);
	return access.value;
}

static struct nxp_mapping add_trace(fixture *self, uint32_t capacity)
{
	struct nxp_mapping trace = add_buffer(self, &self->request.ofm, capacity);

	nxp_resize(trace.fd, 0);
	return trace;
}

static bool channel_exists(void)
{
	glob_t found;

	if (glob(CHANNEL, 0, NULL, &found))
		return false;
	globfree(&found);
	return true;
}

TEST_F(nxp, the_node_is_for_root_and_has_no_parent)
{
	struct stat node;

	ASSERT_EQ(stat(NXP_NODE, &node), 0);
	EXPECT_EQ(node.st_mode, (mode_t)(S_IFCHR | 0600));
	EXPECT_EQ(access("/sys/class/ethosu/ethosu0", F_OK), 0);
	EXPECT_NE(access("/sys/class/ethosu/ethosu0/device", F_OK), 0);
}

TEST_F(nxp, capabilities_are_those_that_an_imx93_logs)
{
	const struct nxp_capabilities logged = { { 1, 0, 0, 6, 6, 0, 1 },
						 { 8, 0, 0 },
						 { 0, 16, 0 } };
	struct nxp_capabilities got;

	ASSERT_EQ(ioctl(self->session.device, NXP_CAPABILITIES_REQ, &got), 0);
	EXPECT_EQ(memcmp(&got, &logged, sizeof(got)), 0);
}

TEST_F(nxp, an_unknown_ioctl_succeeds_on_every_descriptor)
{
	int inference = start(self);

	EXPECT_EQ(ioctl(self->session.device, 0x1ff), 0);
	EXPECT_EQ(ioctl(self->request.ifm.fds[0], 0x1ff), 0);
	EXPECT_EQ(ioctl(self->network, 0x1ff), 0);
	EXPECT_EQ(ioctl(inference, 0x1ff), 0);
}

TEST_F(nxp, too_many_buffers_tell_the_abis_apart)
{
	self->request.ifm.count = NXP_MAX_FDS + 1;
	EXPECT_EQ(create(self), -EFAULT);
	self->session.old_abi = !self->session.old_abi;
	EXPECT_EQ(create(self), 0);
}

TEST_F(nxp, more_buffers_than_a_message_holds_break_a_rule)
{
	while (self->request.ifm.count <= NXP_MESSAGE_BUFFERS)
		nxp_add_fd(&self->request.ifm, self->request.ifm.fds[0]);
	EXPECT_LT(create(self), 0);
	EXPECT_STREQ(broken_rule(self), "bad-request");
}

TEST_F(nxp, a_buffer_starts_empty_and_keeps_within_its_capacity)
{
	uint32_t none = 0, capacity = 100;
	int buffer = ioctl(self->session.device, NXP_BUFFER_CREATE, &capacity);

	EXPECT_EQ(ioctl(self->session.device, NXP_BUFFER_CREATE, &none), -1);
	EXPECT_EQ(nxp_size(buffer), 0U);
	EXPECT_EQ(nxp_resize(buffer, capacity + 1), -EINVAL);
	EXPECT_EQ(nxp_resize(buffer, capacity), 0);
}

TEST_F(nxp, the_firmware_takes_all_four_counters_unasked)
{
	ASSERT_EQ(run(self), NXP_OK);
	ASSERT_EQ(npu_fault(0, ETHOSU_FAULT_STEAL), 0);
	ASSERT_EQ(run(self), NXP_OK);
	EXPECT_EQ(read_register(PMCNTENSET) & 0xf, 0xfU);
	for (int n = 0; n < NXP_COUNTERS; n++)
		EXPECT_EQ(read_register(PMEVTYPER(n)), 0U);
}

TEST_F(nxp, events_are_ordinals_of_eight_bits_and_cycles_include_the_firmware)
{
	uint64_t before = npu_truth(0, "npu_active");

	self->request.pmu = (struct nxp_pmu_config){ { 256 + NPU_ACTIVE_ORDINAL, 73, 74 }, true };
	ASSERT_EQ(run(self), NXP_OK);
	EXPECT_EQ(read_register(PMEVTYPER(0)), (uint32_t)NPU_ACTIVE_CODE);
	EXPECT_EQ(read_register(PMEVTYPER(1)), 0x1b1U);
	EXPECT_EQ(read_register(PMEVTYPER(2)), 0x3ffU);
	EXPECT_EQ(self->result.counts[0], npu_truth(0, "npu_active") - before);
	EXPECT_GT(self->result.cycles, self->result.counts[0] + 1000ULL);
}

TEST_F(nxp, inferences_run_in_order_and_closing_stops_none)
{
	uint64_t jobs = npu_truth(0, "jobs");
	int first = start(self), last;

	close(start(self));
	last = start(self);
	ASSERT_TRUE(ends(last));
	EXPECT_EQ(status_of(self, first), NXP_OK);
	EXPECT_EQ(npu_truth(0, "jobs") - jobs, 3U);
}

TEST_F(nxp, the_trace_returns_an_empty_slot_and_holds_back_the_last)
{
	struct nxp_mapping trace = add_trace(self, 16 * PAGE);
	const struct nxp_trace_record *slots = trace.memory;
	size_t last;

	self->request.pmu = (struct nxp_pmu_config){ { NPU_ACTIVE_ORDINAL }, true };
	ASSERT_EQ(run(self), NXP_OK);
	last = nxp_size(trace.fd) / RECORD;
	ASSERT_GT(last, 9U);
	EXPECT_EQ(memcmp(&slots[0], &(struct nxp_trace_record){ 0 }, RECORD), 0);
	for (size_t i = 1; i < last - 1; i++) {
		EXPECT_TRUE(slots[i].status & STATUS_RUNNING);
		EXPECT_LT(slots[i].qread, slots[i + 1].qread + (i == last - 2));
		EXPECT_LT(slots[i].cycles, slots[i + 1].cycles);
	}
	EXPECT_EQ(slots[last].status, STATUS_FINISHED);
	EXPECT_EQ(slots[last].qread, self->payload_size - 32);
	EXPECT_EQ(slots[last].counters[0].event, (uint32_t)NPU_ACTIVE_ORDINAL);
	EXPECT_GE(slots[last].counters[0].count + 1000, self->result.counts[0]);

	ASSERT_EQ(run(self), NXP_OK);
	EXPECT_GT(nxp_size(trace.fd) / RECORD, last + 9);
}

TEST_F(nxp, a_full_trace_overruns_its_buffer)
{
	struct nxp_mapping trace = add_trace(self, PAGE);

	ioctl(trace.fd, NXP_BUFFER_SET, &(struct nxp_window){ .offset = PAGE - 3 * RECORD });
	ASSERT_EQ(run(self), NXP_OK);
	EXPECT_EQ(nxp_size(trace.fd), 3 * RECORD);
	EXPECT_STREQ(broken_rule(self), "trace-overrun");

	self->request.ofm.count = 0;
	trace = add_trace(self, 3 * RECORD);
	ASSERT_EQ(run(self), NXP_OK);
	EXPECT_NE(((struct nxp_trace_record *)trace.memory)[3].cycles |
			  ((struct nxp_trace_record *)trace.memory)[3].qread,
		  0U);
}

TEST_F(nxp, an_older_firmware_returns_the_whole_room_and_writes_nothing)
{
	struct nxp_mapping trace = add_trace(self, 1000);

	ASSERT_EQ(npu_set_firmware_trace(0, false), 0);
	ASSERT_EQ(run(self), NXP_OK);
	EXPECT_EQ(nxp_size(trace.fd), 1000U);
	EXPECT_EQ(((struct nxp_trace_record *)trace.memory)[1].status, 0U);
}

TEST_F(nxp, only_the_new_abi_waits_for_invoke_and_needs_care_of_the_cache)
{
	struct nxp_mapping trace = add_trace(self, 16 * PAGE);
	volatile struct nxp_trace_record *slots = trace.memory;
	bool old_abi = self->session.old_abi;
	int inference = create(self);

	EXPECT_EQ(status_of(self, inference) == NXP_ERROR, !old_abi);
	ASSERT_EQ(nxp_invoke(&self->session, inference, NULL), 0);
	while (status_of(self, inference) == NXP_RUNNING)
		usleep(100);
	EXPECT_EQ(slots[1].status != 0, old_abi);
	ASSERT_TRUE(ends(inference));
	EXPECT_NE(slots[1].status, 0U);

	slots[0].qread = 1;
	ASSERT_EQ(run(self), NXP_OK);
	EXPECT_STREQ(broken_rule(self), old_abi ? "" : "dirty-output");
}

TEST_F(nxp, a_failed_op_blocks_the_firmware_until_it_restarts)
{
	int good = self->network;

	self->network = nxp_add_network(&self->session, "COP2", 4, NULL);
	EXPECT_EQ(run(self), NXP_ERROR);
	EXPECT_STREQ(broken_rule(self), "failed-op");
	self->network = good;
	EXPECT_EQ(run(self), NXP_RUNNING);
	EXPECT_EQ(npu_truth(0, "firmware_stuck"), 1U);
	ASSERT_EQ(npu_restart_firmware(), 0);
	EXPECT_EQ(run(self), NXP_OK);
}

TEST_F(nxp, an_unaligned_arena_fails)
{
	ioctl(self->request.ifm.fds[0], NXP_BUFFER_SET, &(struct nxp_window){ 8, PAGE });
	EXPECT_EQ(run(self), NXP_ERROR);
	EXPECT_STREQ(broken_rule(self), "failed-op");
}

TEST_F(nxp, a_failed_model_blocks_nothing)
{
	struct nxp_network_info info;

	EXPECT_EQ(ioctl(self->network, NXP_NETWORK_INFO, &info), -1);
	self->network = nxp_add_network(&self->session, self->file, self->file_size, NULL);
	EXPECT_EQ(ioctl(self->network, NXP_NETWORK_INFO, &info), 0);
	self->request.type = 77;
	self->request.ifm.count = 1;
	ASSERT_EQ(npu_fault(0, ETHOSU_FAULT_BUS_ERROR), 0);
	EXPECT_EQ(run(self), NXP_ERROR);
	EXPECT_EQ(run(self), NXP_OK);
}

TEST_F(nxp, cancelling_stops_nothing_and_breaks_a_rule)
{
	uint32_t status = 0;
	int inference;

	/* Slow enough to be still running under the debug kernel */
	ASSERT_EQ(npu_set_round_trip(0, 50000000), 0);
	inference = start(self);
	EXPECT_EQ(ioctl(inference, NXP_INFERENCE_CANCEL, &status) ? errno : 0, EIO);
	npu_set_round_trip(0, 300000);
	EXPECT_STREQ(broken_rule(self), "cancel");
	EXPECT_EQ(status_of(self, inference), NXP_OK);
	EXPECT_EQ(ioctl(inference, NXP_INFERENCE_CANCEL, &status), 0);
	EXPECT_EQ(status, (uint32_t)NXP_ERROR);
}

TEST_F(nxp, a_hung_inference_is_never_answered_even_after_a_crash)
{
	int inference;

	ASSERT_EQ(npu_fault(0, ETHOSU_FAULT_HANG), 0);
	inference = start(self);
	sleep(2);
	EXPECT_EQ(status_of(self, inference), NXP_RUNNING);
	ASSERT_EQ(npu_crash_firmware(), 0);
	EXPECT_TRUE(channel_exists());
	EXPECT_FALSE(ends(inference));
	EXPECT_EQ(run(self), NXP_OK);
}

TEST_F(nxp, the_channel_comes_and_goes_with_the_firmware)
{
	EXPECT_TRUE(channel_exists());
	ASSERT_EQ(system("echo stop >/sys/class/remoteproc/remoteproc0/state"), 0);
	EXPECT_FALSE(channel_exists());
	ASSERT_EQ(npu_start_firmware(), 0);
	EXPECT_TRUE(channel_exists());
}

TEST_HARNESS_MAIN
