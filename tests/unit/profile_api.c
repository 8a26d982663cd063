// SPDX-License-Identifier: MIT
/* <ethosu-profile.h>, on a simulated application whose true figures are known. */
#include <errno.h>
#include <ethosu-profile.h>
#include <math.h>

#include "cli/alloc.h"
#include "common/application.h"
#include "common/model_files.h"
#include "common/simulation.h"
#include "layers/bound/roles.h"

#include "common/expect_text.h"

#define QUEUED_NS 30000
#define CPU_NS 400000

FIXTURE(api)
{
	struct network classifier, detector;
	struct application application;
	char *events;
	struct ethosu_mon_recording *recording;
	const struct ethosu_mon_profile *profile;
	struct ethosu_mon_error error;
};

FIXTURE_SETUP(api)
{
	add_demo_stream(&self->classifier, 50000);
	name_operations(&self->classifier, "classifier.tflite", "block");
	must_succeed(facts_add_cpu_operator(&self->classifier.facts,
					    &(struct cpu_operator){ "SOFTMAX", .jobs_before = 1 },
					    NULL));
	self->classifier.num_cpu_operators = 1;
	make_detector(&self->detector);
	self->events = must(role_events_from("u65", ROLE_ACTIVE));
	self->application = (struct application){
		.models = { { &self->classifier, 500, .queued_ns = QUEUED_NS, .cpu_ns = CPU_NS },
			    { &self->detector, 30 } },
		.events = self->events,
	};
}

FIXTURE_TEARDOWN(api)
{
	ethosu_mon_recording_close(self->recording);
	free(self->events);
	network_free(&self->classifier);
	network_free(&self->detector);
	remove_scratch();
}

static int open_recording(FIXTURE_DATA(api) * self)
{
	/* The library must not need the caller's copy of the path. */
	char *path = must(strdup(scratch_path("app.data")));
	int ret;

	fclose(record_application(&self->application, must(fopen(path, "w+"))));
	ethosu_mon_recording_close(self->recording);
	ret = ethosu_mon_recording_open(path, NULL, &self->recording, &self->error);
	free(path);
	if (!ret)
		self->profile = ethosu_mon_recording_get_profile(self->recording, 0);
	return ret;
}

TEST_F(api, each_model_has_a_profile)
{
	const struct ethosu_mon_profile *second;

	ASSERT_EQ(0, open_recording(self));
	EXPECT_TRUE(ethosu_mon_recording_is_complete(self->recording));
	ASSERT_EQ(2U, ethosu_mon_recording_get_num_profiles(self->recording));
	EXPECT_EQ(NULL, ethosu_mon_recording_get_profile(self->recording, 2));
	EXPECT_STREQ("classifier.tflite", ethosu_mon_profile_get_model_name(self->profile));
	EXPECT_EQ(500U, ethosu_mon_profile_get_num_frames(self->profile));
	EXPECT_STREQ("cpu", ethosu_mon_profile_get_bound(self->profile));

	second = ethosu_mon_recording_get_profile(self->recording, 1);
	EXPECT_EQ(APP_FIRST_PID + 1U, ethosu_mon_profile_get_pid(second));
	EXPECT_EQ(3U, ethosu_mon_profile_get_num_layers(second));
	EXPECT_STREQ("detector/conv2",
		     ethosu_mon_layer_get_name(ethosu_mon_profile_get_layer(second, 2)));
	EXPECT_EQ(NULL, ethosu_mon_profile_get_layer(second, 3));
}

TEST_F(api, layers_are_ranked_and_have_their_true_figures)
{
	const size_t slowest[] = { 3, 6, 1, 4, 7, 2, 5, 8, 0 };

	ASSERT_EQ(0, open_recording(self));
	for (size_t rank = 0; rank < 5; rank++) {
		const struct ethosu_mon_layer *layer =
			ethosu_mon_profile_get_slowest_layer(self->profile, rank);
		double truth = simulated_cycles(&(struct simulation){ 0 }, 0, slowest[rank]), value;

		ASSERT_NE(NULL, layer);
		EXPECT_EQ(slowest[rank], ethosu_mon_layer_get_index(layer));
		EXPECT_EQ(0, ethosu_mon_layer_get_metric(layer, "time_ns", &value, NULL));
		EXPECT_TRUE(fabs(value / truth - 1) < 0.05);
		EXPECT_LE(0, ethosu_mon_layer_get_metric(layer, "mac_activity", &value, NULL));
		EXPECT_TRUE(fabs(value - simulated_rate("mac_active", slowest[rank])) < 0.05);
	}
	EXPECT_EQ(NULL, ethosu_mon_profile_get_slowest_layer(self->profile, ARRAY_SIZE(slowest)));
}

TEST_F(api, few_samples_give_no_rank_and_uncertain_figures)
{
	double value;

	self->application.models[0].frames = 1;
	self->application.models[1].network = NULL;
	ASSERT_EQ(0, open_recording(self));
	EXPECT_EQ(NULL, ethosu_mon_profile_get_slowest_layer(self->profile, 0));
	EXPECT_EQ(1, ethosu_mon_layer_get_metric(ethosu_mon_profile_get_layer(self->profile, 3),
						 "cycles", &value, NULL));
}

TEST_F(api, a_metric_that_was_not_measured_differs_from_a_wrong_name)
{
	double cycles, value;

	self->application.events = "npu_active";
	ASSERT_EQ(0, open_recording(self));
	EXPECT_EQ(0, ethosu_mon_profile_get_metric(self->profile, "cycles", &cycles, NULL));
	EXPECT_EQ(0, ethosu_mon_profile_get_metric(self->profile, "ETHOSU_PMU_NPU_ACTIVE", &value,
						   NULL));
	EXPECT_TRUE(fabs(value - cycles) < 1);
	EXPECT_EQ(-ENODATA,
		  ethosu_mon_profile_get_metric(self->profile, "mac_active", &value, NULL));
	EXPECT_TRUE(isnan(value));
	EXPECT_EQ(-ENODATA, ethosu_mon_profile_get_metric(self->profile, "port0_bytes", &value,
							  &self->error));
	EXPECT_PART(self->error.message, "app.data does not give port0_bytes");
	EXPECT_EQ(-EINVAL, ethosu_mon_profile_get_metric(self->profile, "speed", &value, NULL));
}

TEST_F(api, advice_promises_no_saving_that_was_not_tested)
{
	const struct ethosu_mon_advice *advice;
	size_t count;

	ASSERT_EQ(0, open_recording(self));
	advice = ethosu_mon_profile_get_advice(self->profile, 0);
	ASSERT_NE(NULL, advice);
	EXPECT_STREQ("cpu_fallback", ethosu_mon_advice_get_id(advice));
	EXPECT_PART(ethosu_mon_advice_get_text(advice), "on the CPU");
	EXPECT_TRUE(isnan(ethosu_mon_advice_get_max_saving(advice)));
	EXPECT_EQ(NULL,
		  ethosu_mon_advice_get_layer(advice, ethosu_mon_advice_get_num_layers(advice)));
	count = ethosu_mon_profile_get_num_advice(self->profile);
	EXPECT_EQ(NULL, ethosu_mon_profile_get_advice(self->profile, count));
}

struct walked {
	const struct ethosu_mon_profile *profile;
	uint64_t frames, others, wrong, last_start_ns, limit;
	int64_t queued_ns;
};

static int count_frame(const struct ethosu_mon_frame *frame, void *data)
{
	struct walked *walked = data;
	int64_t latency_ns = ethosu_mon_frame_get_time_ns(frame, ETHOSU_MON_FRAME_LATENCY);

	if (ethosu_mon_frame_get_profile(frame) != walked->profile) {
		walked->others++;
		return 0;
	}
	for (int part = ETHOSU_MON_FRAME_NPU; part <= ETHOSU_MON_FRAME_CPU; part++)
		latency_ns -= ethosu_mon_frame_get_time_ns(frame, part);
	walked->wrong += latency_ns ||
			 ethosu_mon_frame_get_start_ns(frame) <= walked->last_start_ns ||
			 ethosu_mon_frame_get_time_ns(frame, ETHOSU_MON_FRAME_CPU) != 2 * CPU_NS;
	walked->queued_ns = ethosu_mon_frame_get_time_ns(frame, ETHOSU_MON_FRAME_QUEUED);
	walked->last_start_ns = ethosu_mon_frame_get_start_ns(frame);
	return ++walked->frames == walked->limit;
}

TEST_F(api, frames_can_be_walked_again_and_again)
{
	struct walked walked;

	ASSERT_EQ(0, open_recording(self));
	walked = (struct walked){ self->profile, .limit = 7 };
	EXPECT_EQ(1, ethosu_mon_recording_walk_frames(self->recording, count_frame, &walked, NULL));
	EXPECT_EQ(7U, walked.frames);

	walked = (struct walked){ .profile = self->profile };
	EXPECT_EQ(0, ethosu_mon_recording_walk_frames(self->recording, count_frame, &walked, NULL));
	EXPECT_EQ(500U, walked.frames);
	EXPECT_EQ(30U, walked.others);
	EXPECT_EQ(0U, walked.wrong);
	EXPECT_EQ(QUEUED_NS, walked.queued_ns);

	self->application.hides_queue = true;
	ASSERT_EQ(0, open_recording(self));
	walked = (struct walked){ .profile = self->profile };
	EXPECT_EQ(0, ethosu_mon_recording_walk_frames(self->recording, count_frame, &walked, NULL));
	EXPECT_EQ(-1, walked.queued_ns);
}

TEST_F(api, a_recording_that_was_cut_short_opens_and_says_so)
{
	bool said = false;

	self->application.killed = true;
	ASSERT_EQ(0, open_recording(self));
	EXPECT_FALSE(ethosu_mon_recording_is_complete(self->recording));
	for (size_t i = 0; i < ethosu_mon_profile_get_num_notes(self->profile); i++)
		said |= !!strstr(ethosu_mon_profile_get_note(self->profile, i), "cut short");
	EXPECT_TRUE(said);
}

TEST_F(api, a_bad_file_gives_an_error_and_no_handle)
{
	EXPECT_EQ(-ENOENT, ethosu_mon_recording_open("-", NULL, &self->recording, NULL));
	EXPECT_EQ(-EBADMSG, ethosu_mon_recording_open(save_text("notes.txt", "hello\n"), NULL,
						      &self->recording, &self->error));
	EXPECT_PART(self->error.message, "notes.txt");
	EXPECT_EQ(NULL, self->recording);
}

TEST_HARNESS_MAIN
