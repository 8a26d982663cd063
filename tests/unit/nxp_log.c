// SPDX-License-Identifier: MIT
/* Logs as NXP's delegate prints them, and as a serial console spoils them. */
#include "cli/alloc.h"
#include "common/profile_helpers.h"
#include "model/load.h"

#include <math.h>

/* Last, as it defines ARRAY_SIZE only if nothing else has. */
#include <kselftest_harness.h>

#define JOBS 4
#define SETUP_CYCLES 30000
#define OP_CYCLES 20000

struct style {
	bool piled; /* the newer delegate, which prints all earlier jobs again */
	bool no_totals;
	const char *prefix, *newline;
	size_t spoilt_job; /* what follows happens in this one */
	size_t lose_from, lose_count;
	size_t split_at;
	bool lose_heading, lose_trace;
	const char *after_total;
	bool torn; /* the NPU stopped between the firmware's reads of QREAD and STATUS */
};

FIXTURE(log)
{
	struct network network;
	struct profile_inputs inputs;
	struct profile profile;
	struct network_stream stream;
};

FIXTURE_SETUP(log)
{
	self->inputs.model = demo_model_path("u65", 300000);
	ASSERT_EQ(0, network_load(&self->network, self->inputs.model, &self->inputs.files, NULL,
				  NULL));
	self->stream = *(struct network_stream *)must(self->network.streams);
}

FIXTURE_TEARDOWN(log)
{
	profile_free(&self->profile);
	network_free(&self->network);
}

static void print_record(FILE *log, const struct style *style, const struct network_stream *stream,
			 size_t index, bool spoil)
{
	size_t slot = index % (stream->num_ops + 1), op = slot ? slot - 1 : stream->num_ops;
	uint32_t qread = slot ? stream->ops[op]->offset : stream->size;
	char cycles[24];

	if (spoil && index >= style->lose_from && index < style->lose_from + style->lose_count)
		return;
	snprintf(cycles, sizeof(cycles), "%zu", index ? SETUP_CYCLES + op * OP_CYCLES : 0);
	fprintf(log, "%sindex:%zu,qread:0x%x,status:0x%x,cycle count:%.3s%s%s%s",
		style->prefix ?: "", index, index ? qread : 0,
		index ? 0xffff0000 | (slot ? 1 : 0x20) : 0, cycles,
		spoil && index && index == style->split_at ? "[ 12.5] eth0: link is up\n" : "",
		index ? cycles + 3 : "", style->newline ?: "\n");
}

static const char *read_log(FIXTURE_DATA(log) * self, struct style style)
{
	size_t slots = self->stream.num_ops + 1;
	FILE *log = must(tmpfile());

	fputs("INFO: Ethosu delegate: profiling_buffer_size set to 2048.\n", log);
	for (size_t job = 0; job < JOBS; job++) {
		bool spoil = job == style.spoilt_job;

		if (!style.no_totals)
			fprintf(log, "Ethos-u cycle counter: %zu%s\n",
				SETUP_CYCLES + self->stream.num_ops * OP_CYCLES,
				spoil && style.after_total ? style.after_total : "");
		if (spoil && style.lose_trace)
			continue;
		if (!spoil || !style.lose_heading)
			fputs("Ethos_u qread profiling data.\n", log);
		for (size_t index = 0; index < (style.piled ? job + 1 : 1) * slots; index++)
			print_record(log, &style, &self->stream, index, spoil);
		if (spoil && style.torn)
			fprintf(log, "index:%zu,qread:0x%x,status:0xffff0022,cycle count:%zu\n",
				slots, self->stream.ops[slots - 2]->offset,
				SETUP_CYCLES + self->stream.num_ops * OP_CYCLES);
	}
	must_succeed(fseek(log, 0, SEEK_SET));
	profile_free(&self->profile);
	return read_quietly(&self->profile, log, &self->inputs);
}

static size_t count_right_ops(const struct profile *profile)
{
	size_t right = 0;

	for (size_t op = 0; op < profile->breakdown.num_ops; op++)
		right += profile->breakdown.ops[op].cost.cycles.value == OP_CYCLES;
	return right;
}

TEST_F(log, every_operation_has_its_time_and_nothing_is_lost)
{
	const struct style styles[] = {
		{ .piled = false },
		{ .piled = true },
		{ .prefix = "[12:00:01] ", .newline = " \r\n" },
		{ .newline = "\r" },
		{ .lose_heading = true, .spoilt_job = 2 },
		{ .torn = true, .spoilt_job = 2 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(styles); i++) {
		ASSERT_STREQ("", read_log(self, styles[i]));
		EXPECT_EQ(JOBS, self->profile.breakdown.frames);
		EXPECT_EQ(self->stream.num_ops, count_right_ops(&self->profile));
		EXPECT_EQ(0U, self->profile.recording.lost_inferences);
	}
}

TEST_F(log, a_job_with_lost_or_split_lines_is_left_out)
{
	const struct style styles[] = {
		{ .lose_from = 1, .lose_count = 1 },
		{ .lose_from = 5, .lose_count = 3 },
		{ .lose_from = self->stream.num_ops, .lose_count = 1 },
		{ .lose_from = 4, .lose_count = 1000 },
		{ .split_at = 1 },
		{ .split_at = 7 },
		{ .lose_trace = true },
		{ .after_total = "1 person" },
	};

	for (size_t i = 0; i < JOBS * ARRAY_SIZE(styles); i++) {
		struct style style = styles[i / JOBS];

		style.spoilt_job = i % JOBS;
		ASSERT_STREQ("", read_log(self, style));
		EXPECT_EQ(JOBS - 1, self->profile.breakdown.frames);
		EXPECT_EQ(self->stream.num_ops, count_right_ops(&self->profile));
		EXPECT_EQ(1U, self->profile.recording.lost_inferences);
		EXPECT_TRUE(has_note(&self->profile, "left out"));
	}
}

TEST_F(log, with_no_totals_the_last_operation_is_unknown)
{
	ASSERT_STREQ("", read_log(self, (struct style){ .no_totals = true }));
	EXPECT_EQ(self->stream.num_ops - 1, count_right_ops(&self->profile));
	EXPECT_TRUE(isnan(self->profile.breakdown.ops[self->stream.num_ops - 1].cost.cycles.value));
}

TEST_F(log, one_with_no_trace_is_named)
{
	const char *const cases[][2] = {
		{ "Ethos_u PMUs : [ 1 2 3 4 ]\nEthos-u cycle counter: 5\n", "PMU totals only" },
		{ "PMUs : [ 1 2 3 4 ]\nCycle counter: 5\n", "PMU totals only" },
		{ "Ethos_u profiling_buffer_size is too small, please set a larger number\n",
		  "raise the delegate's" },
		{ "INFO: Ethosu delegate: enable_profiling set to 0.\r\n",
		  "enable_profiling:true" },
		{ "INFO: Ethosu delegate: enable_profiling set to 1.\n", "on stdout" },
		{ "Ethos_u qread profiling data.\nindex:0,qread:0x0,status:0x0,cycle count:0\n",
		  "enable_cycle_counter:true" },
		{ "INFO: Created TensorFlow Lite XNNPACK delegate for CPU.\n", "neither" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		FILE *log = file_of(cases[i][0], strlen(cases[i][0]));

		profile_free(&self->profile);
		EXPECT_NE(NULL,
			  strstr(read_quietly(&self->profile, log, &self->inputs), cases[i][1]));
	}
}

TEST(a_log_of_the_real_delegate_gives_every_frame)
{
	const char *models = getenv("MODELS_DIR");
	struct profile_inputs inputs = { 0 };
	struct profile profile = { 0 };
	char *path, *model;

	if (!models)
		SKIP(return, "MODELS_DIR is not set");
	path = text_printf("%s/cases/real-delegate/20-frames.log", models);
	model = text_printf("%s/cases/empty-streams/movenet_single_pose_lightning_ptq_vela.tflite",
			    models);
	inputs.model = model;
	ASSERT_STREQ("", read_quietly(&profile, must(fopen(path, "re")), &inputs));
	EXPECT_EQ(20U, profile.breakdown.frames);
	EXPECT_EQ(0U, profile.recording.lost_inferences);
	profile_free(&profile);
	free(model);
	free(path);
}

TEST_HARNESS_MAIN
