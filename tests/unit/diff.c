// SPDX-License-Identifier: MIT
/* Comparisons and the gate, on simulated runs whose true figures are known. */
#include <math.h>
#include <signal.h>

#include "cli/alloc.h"
#include "commands.h"
#include "common/application.h"
#include "common/model_files.h"
#include "common/profile_helpers.h"
#include "compare/gate.h"
#include "diff/diff_result.h"
#include "model/load.h"
#include "units.h"

#include "common/expect_text.h"

/* clang-format off */
#define CYCLES_LIMIT { .cycles = 0.05, .latency = NAN, .p99 = NAN }
#define LATENCY_LIMIT { .cycles = NAN, .latency = 0.05, .p99 = NAN }
#define P99_LIMIT { .cycles = NAN, .latency = NAN, .p99 = 0.05 }
#define BUDGET(ns) { .cycles = NAN, .latency = NAN, .p99 = NAN, .budget_ns = (ns) }
/* clang-format on */

FIXTURE(two)
{
	struct network classifier, detector, rebuilt;
	struct application a, b;
	struct profile profiles[2];
	struct diff diff;
	char *text;
};

FIXTURE_SETUP(two)
{
	add_demo_stream(&self->classifier, 50000);
	name_operations(&self->classifier, "classifier.tflite", "block");
	add_demo_stream(&self->rebuilt, 50000);
	name_operations(&self->rebuilt, "classifier.tflite", "block");
	make_detector(&self->detector);
	self->a.models[0].network = &self->classifier;
	self->b = self->a;
	self->diff.limits = (struct gate_limits)CYCLES_LIMIT;
}

static void forget(FIXTURE_DATA(two) * self)
{
	comparison_list_free(&self->diff.list);
	text_list_free(&self->diff.failures);
	profile_free(&self->profiles[0]);
	profile_free(&self->profiles[1]);
}

FIXTURE_TEARDOWN(two)
{
	forget(self);
	free(self->text);
	network_free(&self->classifier);
	network_free(&self->detector);
	network_free(&self->rebuilt);
}

static const char *written(FIXTURE_DATA(two) * self, enum result_format format)
{
	size_t size;
	FILE *out;

	free(self->text);
	out = must(open_memstream(&self->text, &size));
	write_diff(out, &self->diff, format);
	must_succeed(fclose(out));
	return self->text;
}

/* Returns the gate's first reason, "" if it passes, or an error. Every format must take the result. */
static const char *compare_files(FIXTURE_DATA(two) * self, FILE *a, FILE *b)
{
	const struct profile_inputs inputs = { .allow_empty = true };
	const char *error;

	forget(self);
	error = read_quietly(&self->profiles[0], a, &inputs);
	if (!*error)
		error = read_quietly(&self->profiles[1], b, &inputs);
	if (*error)
		return error;
	must_succeed(compare_recordings(&self->diff.list, &self->profiles[0], &self->profiles[1],
					NULL) ||
		     check_gate(&self->diff.list, &self->diff.limits, &self->diff.failures));

	written(self, RESULT_TEXT);
	written(self, RESULT_CSV);
	written(self, RESULT_JSON);
	written(self, RESULT_MARKDOWN);
	written(self, RESULT_HTML);
	return self->diff.failures.count ? self->diff.failures.lines[0] : "";
}

static const char *gate(FIXTURE_DATA(two) * self)
{
	return compare_files(self, record_application(&self->a, must(tmpfile())),
			     record_application(&self->b, must(tmpfile())));
}

static const struct comparison *first(FIXTURE_DATA(two) * self)
{
	return &self->diff.list.models[0];
}

TEST_F(two, the_limit_applies_to_the_median_cycles)
{
	self->b.models[0].slowdown = 0.04;
	EXPECT_STREQ("", gate(self));
	self->b.models[0].slowdown = 0.06;
	EXPECT_PART(gate(self), "more NPU cycles, above 5%");
	EXPECT_TRUE(fabs(first(self)->median_change - 0.06) < 0.003);
}

TEST_F(two, each_model_is_judged_by_itself_whatever_the_mix_of_calls)
{
	self->a.models[0] = (struct app_model){ &self->classifier, .frames = 300 };
	self->a.models[1] = (struct app_model){ &self->detector, .frames = 20 };
	self->b.models[0] = (struct app_model){ &self->classifier, .frames = 20 };
	self->b.models[1] = (struct app_model){ &self->detector, .frames = 300 };
	EXPECT_STREQ("", gate(self));

	self->b.models[0].slowdown = 0.1;
	self->b.models[1].slowdown = 0.51;
	EXPECT_PART(gate(self), "detector.tflite");
	ASSERT_EQ(2U, self->diff.failures.count);
	EXPECT_PART(self->diff.failures.lines[1], "classifier.tflite");
	EXPECT_TRUE(fabs(self->diff.list.models[0].median_change - 0.51) < 0.01);
	EXPECT_TRUE(fabs(self->diff.list.models[1].median_change - 0.1) < 0.01);
}

TEST_F(two, every_process_of_a_model_is_judged)
{
	self->b.models[1] = self->b.models[0];
	EXPECT_STREQ("", gate(self));
	EXPECT_EQ(2U, self->diff.list.count);
	self->b.models[1] = (struct app_model){ &self->classifier, .frames = 20, .slowdown = 0.2 };
	EXPECT_PART(gate(self), "(pid 101): the median frame takes");
}

TEST_F(two, a_model_that_only_one_recording_has_fails)
{
	self->a.models[1].network = &self->detector;
	EXPECT_PART(gate(self),
		    "detector.tflite in app (pid 101): test.data does not have this model");
	EXPECT_PART(written(self, RESULT_TEXT), "Only A has this model.");
	self->b.models[1] = self->a.models[1];
	self->a.models[1].network = NULL;
	EXPECT_PART(gate(self), "does not have this model");
	EXPECT_PART(written(self, RESULT_MARKDOWN), "Only B has this model.");
}

TEST_F(two, unrelated_models_fail_even_with_one_file_name)
{
	must_succeed(layer_set_text(&self->detector.model_name, "classifier.tflite"));
	self->b.models[0].network = &self->detector;
	EXPECT_PART(gate(self), "the recordings are of different models");
	for (size_t i = 0; i < first(self)->layers.count; i++)
		EXPECT_TRUE(isnan(first(self)->layers.items[i].difference));
	EXPECT_PART(first(self)->cause, "compared by type of operator");
	EXPECT_PART(written(self, RESULT_TEXT), "Layers A  Layers B");
}

TEST_F(two, incomplete_evidence_fails_on_either_side)
{
	const struct {
		struct application flawed;
		const char *reason;
	} cases[] = {
		{ { .lost_jobs = 5000 }, "has lost records" },
		{ { .max_size = 12000 }, "ended at --max-size" },
		{ { .killed = true }, "was cut short" },
		{ { .ending = { .how = ENDING_SIGNALLED, .code = SIGSEGV } }, "a signal killed" },
		{ { .ending = { .how = ENDING_EXITED, .code = 1 } }, "a command that failed" },
		{ { .spoilt_job = 90, .spoilt_flags = ETHOSU_MON_INFERENCE_GAP }, "has a gap" },
		{ { .spoilt_job = 90, .spoilt_flags = ETHOSU_MON_INFERENCE_FAILED },
		  "that failed" },
		{ { .events = "mac_active" }, "no exact npu_active" },
		{ { .clock_hz = 800000000 }, "different clock rates" },
		{ { .macs_per_cycle = 512 }, "different NPUs" },
	};
	const struct application whole = self->a;

	for (size_t i = 0; i < 2 * ARRAY_SIZE(cases); i++) {
		struct application *flawed = i % 2 ? &self->a : &self->b;

		self->a = self->b = whole;
		*flawed = cases[i / 2].flawed;
		flawed->models[0] = whole.models[0];
		EXPECT_PART(gate(self), cases[i / 2].reason);
	}
	self->a = whole;
	self->b = (struct application){ 0 };
	EXPECT_PART(gate(self), "has no whole frame");
}

TEST_F(two, a_damaged_recording_fails)
{
	FILE *damaged;
	const char *reason;

	self->b.models[0].frames = 3000;
	damaged = record_application(&self->b, must(tmpfile()));
	must_succeed(fseek(damaged, 100000, SEEK_SET) || fputs("damage", damaged) < 0 ||
		     fseek(damaged, 0, SEEK_SET));
	reason = compare_files(self, record_application(&self->a, must(tmpfile())), damaged);
	EXPECT_PART(reason, "is damaged");
}

TEST_F(two, part_of_a_model_fails)
{
	struct simulation simulation = { &self->classifier, .interval_ns = 1000, .inferences = 1 };
	FILE *whole;

	add_demo_stream(&self->classifier, 200000);
	whole = simulate(&simulation);
	simulation.first_stream = 1;
	EXPECT_STRNE("", compare_files(self, whole, simulate(&simulation)));
	EXPECT_EQ(1U, self->diff.failures.count);
}

TEST_F(two, a_clock_of_999_mhz_and_a_time_limit_pass)
{
	self->b.clock_hz = 999000000;
	self->b.ending.how = ENDING_STOPPED;
	EXPECT_STREQ("", gate(self));
	EXPECT_EQ(0U, first(self)->settings.count);
}

TEST_F(two, a_warm_up_hides_a_gap_in_the_first_frame_only)
{
	self->b.spoilt_job = 1;
	self->b.spoilt_flags = ETHOSU_MON_INFERENCE_GAP;
	EXPECT_PART(gate(self), "--warmup 1");
	self->b.warmup = 1;
	EXPECT_STREQ("", gate(self));
	self->b.spoilt_job = 2;
	EXPECT_PART(gate(self), "has a gap");
}

TEST_F(two, latency_has_limits_of_its_own)
{
	self->a.models[0].queued_ns = 270 * NS_PER_US;
	self->b.models[0].queued_ns = 7100 * NS_PER_US;
	EXPECT_STREQ("", gate(self));
	EXPECT_PART(first(self)->cause, "more time in the queue: 7.1 ms, against 270 us");
	self->diff.limits = (struct gate_limits)LATENCY_LIMIT;
	EXPECT_PART(gate(self), "the median latency rose");
	self->diff.limits = (struct gate_limits)BUDGET(7 * NS_PER_MS);
	EXPECT_PART(gate(self), "over the budget of 7 ms");
	self->diff.limits = (struct gate_limits)BUDGET(8 * NS_PER_MS);
	EXPECT_STREQ("", gate(self));
}

TEST_F(two, a_limit_on_the_latency_warns_of_another_clock_rate)
{
	char *a = must(strdup(scratch_path("a"))), *b = must(strdup(scratch_path("b")));
	char *out = must(strdup(scratch_path("out")));
	char *argv[] = { "diff", "--fail-latency-above=5%", "-fjson", "-o", out, a, b, NULL };
	size_t size = 0;
	FILE *json;

	self->b.clock_hz = 2000000000;
	fclose(record_application(&self->a, must(fopen(a, "w+"))));
	fclose(record_application(&self->b, must(fopen(b, "w+"))));
	EXPECT_EQ(0, cmd_diff(ARRAY_SIZE(argv) - 1, argv));
	json = must(fopen(out, "r"));
	ASSERT_GT(getdelim(&self->text, &size, 0, json), 0);
	EXPECT_PART(self->text, "the recordings have different clock rates");

	fclose(json);
	remove_scratch();
	free(a);
	free(b);
	free(out);
}

TEST_F(two, a_few_slow_frames_fail_the_p99_but_not_the_median)
{
	self->b.models[0].stall_every = 25;
	self->b.models[0].stall_ns = NS_PER_MS;
	self->diff.limits = (struct gate_limits)LATENCY_LIMIT;
	EXPECT_STREQ("", gate(self));
	EXPECT_PART(first(self)->cause, "lost most time in the queue");
	self->diff.limits = (struct gate_limits)P99_LIMIT;
	EXPECT_PART(gate(self), "the 99th percentile of the latency rose");
	self->b.models[0].frames = 24;
	EXPECT_PART(gate(self), "too few for a 99th percentile");
}

TEST_F(two, a_latency_that_was_not_seen_whole_fails)
{
	self->diff.limits = (struct gate_limits)LATENCY_LIMIT;
	self->b.hides_frames = true;
	EXPECT_PART(gate(self), "only a lower bound of the latency");
	self->a.hides_frames = true;
	EXPECT_PART(gate(self), "only a lower bound of the latency");
	EXPECT_PART(first(self)->answer, "on the NPU");
	self->diff.limits = (struct gate_limits)BUDGET(NS_PER_S);
	EXPECT_PART(gate(self), "only a lower bound of the latency");
	self->diff.limits = (struct gate_limits)BUDGET(NS_PER_US);
	EXPECT_PART(gate(self), "over the budget");
}

TEST_F(two, an_operator_that_moves_to_the_cpu_is_no_gain)
{
	must_succeed(facts_add_cpu_operator(
		&self->rebuilt.facts, &(struct cpu_operator){ "SOFTMAX", .jobs_before = 1 }, NULL));
	self->rebuilt.num_cpu_operators = 1;
	self->b.models[0] = (struct app_model){ &self->rebuilt, .slowdown = -0.1, .cpu_ns = 90000 };
	EXPECT_PART(gate(self), "the CPU operators rose from 0 to 1");
	EXPECT_PART(first(self)->cause, "more time on the CPU");
	EXPECT_PART(first(self)->cause, "fewer NPU cycles");
	EXPECT_PART(first(self)->cause, "CPU operators went from 0 to 1");
	self->diff.limits = (struct gate_limits)LATENCY_LIMIT;
	EXPECT_PART(gate(self), "the median latency rose");

	self->diff.limits = (struct gate_limits)BUDGET(NS_PER_S);
	EXPECT_STREQ("", gate(self));
	self->b.hides_frames = true;
	EXPECT_PART(gate(self), "lacks the time of some CPU operators");
}

TEST_F(two, a_slower_layer_is_told_from_noise)
{
	const struct simulation a = { &self->classifier, .inferences = 5000 };
	const struct simulation b = { &self->classifier, .inferences = 5000, .seed = 99,
				      .slow_op = 3, .slowdown = 0.1 };
	const struct change_list *layers;

	ASSERT_STREQ("", compare_files(self, simulate(&a), simulate(&b)));
	layers = &first(self)->layers;
	EXPECT_EQ(CHANGE_SLOWER, layers->items[0].kind);
	EXPECT_EQ(3U, layers->items[0].rows[1]->index);
	for (size_t i = 1; i < layers->count; i++)
		EXPECT_EQ(CHANGE_NOISE, layers->items[i].kind);
}

TEST_F(two, the_cause_names_the_memory_its_traffic_and_the_option)
{
	char *events = must(role_events_from("u65", ROLE_ACTIVE));

	self->a.events = self->b.events = events;
	EXPECT_STREQ("", gate(self));
	EXPECT_PART(first(self)->cause, "did not change");

	self->b.models[0] = (struct app_model){ &self->rebuilt, .slowdown = 1, .traffic = 7 };
	EXPECT_PART(gate(self), "more NPU cycles");
	EXPECT_PART(first(self)->cause, "limited by memory");
	EXPECT_PART(first(self)->cause, "traffic there went from");
	EXPECT_PART(first(self)->cause, "Both ran the same commands");

	must_succeed(layer_set_text(&self->classifier.facts.build.vela_version, "3.10.0") ||
		     layer_set_text(&self->rebuilt.facts.build.vela_version, "3.10"));
	self->classifier.facts.build.memory_mode = MEMORY_MODE_DEDICATED_SRAM;
	self->rebuilt.facts.build.memory_mode = MEMORY_MODE_SHARED_SRAM;
	EXPECT_PART(gate(self), "more NPU cycles");
	EXPECT_PART(first(self)->cause,
		    "What changed: --memory-mode from Dedicated_Sram to Shared_Sram.");
	EXPECT_PART(written(self, RESULT_MARKDOWN),
		    "| --memory-mode | Dedicated\\_Sram | Shared\\_Sram |");
	EXPECT_PART(written(self, RESULT_JSON), "\"memory_mode\"");
	free(events);
}

TEST_F(two, layers_pair_by_identity_and_not_by_place)
{
	struct network_stream *stream = &self->rebuilt.streams[0];
	const struct change_list *layers;

	for (size_t op = 0; op < stream->num_ops; op++)
		stream->layer_of[op] = stream->num_ops - 1 - op;
	must_succeed(layer_set_text(&self->rebuilt.layers[8].operator_name, "other"));
	self->b.models[0].network = &self->rebuilt;
	EXPECT_STREQ("", gate(self));

	layers = &first(self)->layers;
	ASSERT_EQ(10U, layers->count);
	for (size_t i = 0; i < 8; i++)
		EXPECT_EQ(8U, layers->items[i].rows[0]->index + layers->items[i].rows[1]->index);
	EXPECT_EQ(CHANGE_ONLY_A, layers->items[8].kind);
	EXPECT_EQ(CHANGE_ONLY_B, layers->items[9].kind);
}

TEST_F(two, a_layer_with_other_channels_is_paired_and_named_as_the_cause)
{
	self->rebuilt.layers[3].shape.depth += 8;
	self->b.models[0] = (struct app_model){ &self->rebuilt, .slowdown = 0.2 };
	EXPECT_PART(gate(self), "more NPU cycles");
	EXPECT_EQ(self->rebuilt.num_layers, first(self)->layers.count);
	EXPECT_PART(first(self)->answer, "B is slower");
	EXPECT_PART(first(self)->cause, "The output of layer 3 went from");
}

TEST_F(two, another_input_size_is_the_same_model_with_or_without_names)
{
	for (size_t i = 0; i < self->rebuilt.num_layers; i++)
		self->rebuilt.layers[i].shape.height *= 2;
	self->b.models[0].network = &self->rebuilt;

	for (int has_names = 1; has_names >= 0; has_names--) {
		const struct change_list *layers;

		EXPECT_STREQ("", gate(self));
		layers = &first(self)->layers;
		ASSERT_EQ(self->rebuilt.num_layers, layers->count);
		for (size_t i = 0; i < layers->count; i++)
			EXPECT_EQ(layers->items[i].rows[0]->index, layers->items[i].rows[1]->index);
		for (size_t i = 0; i < self->rebuilt.num_layers; i++)
			must_succeed(layer_set_text(&self->rebuilt.layers[i].name, NULL));
	}
}

static void load_real(struct network *network, const char *path)
{
	network_free(network);
	must_succeed(network_load(network, real_path(path), &(struct vela_files){ 0 }, NULL, NULL));
}

TEST_F(two, real_builds_of_one_model_pair_and_other_models_do_not)
{
	const uint32_t in_3_10[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11 };
	size_t pairs = 0;

	if (!getenv("MODELS_DIR"))
		SKIP(return, "MODELS_DIR is not set");
	load_real(&self->classifier, "older/vela3.3/kws_ref_model_vela.tflite");
	load_real(&self->rebuilt, "vela3/u65-256/kws_ref_model_vela.tflite");
	self->a.models[0].frames = 10;
	self->b.models[0] = (struct app_model){ &self->rebuilt, .frames = 10 };
	gate(self);
	for (size_t i = 0; i < first(self)->layers.count; i++) {
		const struct profile_layer *const *rows = first(self)->layers.items[i].rows;

		if (rows[0] && rows[1])
			pairs += rows[1]->index == in_3_10[rows[0]->index];
	}
	EXPECT_EQ(ARRAY_SIZE(in_3_10), pairs);

	self->a.models[0].queued_ns = self->b.models[0].queued_ns = NS_PER_MS;
	gate(self);
	EXPECT_PART(first(self)->cause, "The jobs in a frame went from 2 to 1");

	/* Without names, the many operations of their softmaxes look alike. */
	load_real(&self->classifier, "vela3/u65-256/mobilenet_v1_0.25_128_quant_vela.tflite");
	network_clear_layers(&self->classifier);
	network_clear_layers(&self->rebuilt);
	EXPECT_PART(gate(self), "different models");

	/* And stripes make the operations of one model look different. */
	load_real(&self->rebuilt, "options/size/mobilenet_v1_0.25_128_quant_vela.tflite");
	network_clear_layers(&self->rebuilt);
	gate(self);
	EXPECT_FALSE(first(self)->pair.unrelated);
}

static const char *compare_real(FIXTURE_DATA(two) * self, const char *a, const char *b)
{
	load_real(&self->classifier, a);
	load_real(&self->rebuilt, b);
	self->a.models[0].frames = 10;
	self->b.models[0] = (struct app_model){ &self->rebuilt, .frames = 10, .slowdown = 0.5 };
	gate(self);
	return first(self)->cause;
}

TEST_F(two, the_cause_is_the_option_that_really_differs)
{
	const char *usual = "vela3/u65-256/mobilenet_v1_0.25_128_quant_vela.tflite";

	if (!getenv("MODELS_DIR"))
		SKIP(return, "MODELS_DIR is not set");
	EXPECT_PART(compare_real(self, usual,
				 "options/size/mobilenet_v1_0.25_128_quant_vela.tflite"),
		    "What changed: --optimise from Performance to Size (inferred). ");
	EXPECT_PART(compare_real(self, usual,
				 "options/cache-16k/mobilenet_v1_0.25_128_quant_vela.tflite"),
		    "What changed: --arena-cache-size from 393216 to 16384. ");
	EXPECT_PART(compare_real(self, "cases/first-layer/first120_vela.tflite",
				 "cases/first-layer/first124_vela.tflite"),
		    "The output of layer 0 went from 49x10x120 to 49x10x124");
}

TEST_HARNESS_MAIN
