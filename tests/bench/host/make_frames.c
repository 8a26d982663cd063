// SPDX-License-Identifier: MIT
/*
 * Usage: make_frames FRAMES PROCESSES MODELS JOBS
 * Writes a recording of that many frames, no two alike, to stdout. The processes run one
 * after the other. Each runs the models in turn, and each model has that many jobs.
 */
#include "../../unit/common/application.h"
#include "../../unit/common/scenario.h"
#include "../../unit/common/model_files.h"
#include "cli/alloc.h"
#include "cli/message.h"

#define FIRST_PID 100
#define OPERATIONS_PER_JOB 8

static unsigned int seed = 1;

static void make_model(struct network *model, size_t number, size_t num_jobs)
{
	char *name = text_printf("model_%zu.tflite", number);
	struct signature ops[OPERATIONS_PER_JOB];

	for (size_t job = 0; job < num_jobs; job++) {
		for (size_t i = 0; i < ARRAY_SIZE(ops); i++)
			ops[i] = (struct signature){
				ETHOSU_MON_OPERATION_CONV, 1 + number, 1 + job, 8 + 8 * i, 16, 3, 3
			};
		add_test_stream(model, ops, ARRAY_SIZE(ops));
	}
	name_operations(model, name, "block/convolution_");
	free(name);
}

static void run_frame(struct scenario *scenario, uint32_t pid, const struct network *model,
		      size_t number)
{
	scenario_event(scenario, APP_FRAME_BEGIN, pid, 1 + number);
	for (size_t job = 0; job < model->num_streams; job++) {
		const struct scenario_stream stream = {
			.pid = pid,
			.network = model,
			.index = job,
			.address = (1 + number) << 32 | job << 12,
			.cycles = 50000 + rand_r(&seed) % 5000,
		};

		scenario_submit(scenario, &stream);
		scenario_wait(scenario, 30000 + rand_r(&seed) % 20000);
		scenario->queued_ns = 10000 + rand_r(&seed) % 9000;
		/* On average, a job has one sample. */
		scenario->has_no_samples = rand_r(&seed) % (OPERATIONS_PER_JOB + 1);
		scenario_run(scenario, &stream);
	}
	scenario_wait(scenario, 30000 + rand_r(&seed) % 20000);
	scenario_event(scenario, APP_FRAME_END, pid, 1 + number);
	scenario_wait(scenario, 1000000);
}

int main(int argc, char **argv)
{
	size_t frames, processes, num_models;
	struct scenario *scenario;
	struct network *models;
	FILE *file;
	int byte;

	if (argc != 5)
		return usage_error("usage: make_frames FRAMES PROCESSES MODELS JOBS");
	frames = strtoul(argv[1], NULL, 10);
	processes = strtoul(argv[2], NULL, 10);
	num_models = strtoul(argv[3], NULL, 10);
	models = must_new(num_models, sizeof(*models));

	scenario = scenario_new(SOURCE_EXACT_BOUNDARIES | SOURCE_HAS_COMMAND, 0);
	for (size_t i = 0; i < num_models; i++) {
		make_model(&models[i], i, strtoul(argv[4], NULL, 10));
		scenario_add_model(scenario, &models[i]);
	}
	for (uint64_t i = 0; i < frames && num_models; i++)
		run_frame(scenario, FIRST_PID + i * processes / frames, &models[i % num_models],
			  i % num_models);

	file = scenario_finish(scenario);
	while ((byte = getc_unlocked(file)) != EOF)
		putchar_unlocked(byte);
	fclose(file);
	for (size_t i = 0; i < num_models; i++)
		network_free(&models[i]);
	free(models);
	return 0;
}
