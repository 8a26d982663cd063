// SPDX-License-Identifier: MIT
/* Loading the models that other users' processes have opened. */
#include <sys/stat.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "common/demo_network.h"
#include "common/model_files.h"
#include "measure/capture/app_models.h"

/* Last, as it defines ARRAY_SIZE only if nothing else has. */
#include <kselftest_harness.h>

struct outcome {
	bool has_model;
	char note[512];
};

static int take(const struct record *record, void *data)
{
	struct outcome *outcome = data;

	outcome->has_model |= record->kind == RECORD_APP && record->app->type == APP_MODEL_USE;
	if (record->kind == RECORD_NOTE)
		snprintf(outcome->note, sizeof(outcome->note), "%s", record->note_text);
	return 0;
}

/* A process of this user runs a new copy of a model. */
static struct outcome run_as(struct app_models *models, uid_t uid)
{
	static uint64_t copies;
	struct outcome outcome = { 0 };
	struct model_file file = { .stamp = ++copies, .pid = getpid(), .user = { uid, uid } };
	size_t size;
	void *model = must(demo_network_build("u65", 256, 50000, &size));

	file.path = (char *)save_bytes("model.tflite", (struct byte_span){ model, size });
	must_succeed(chmod(file.path, 0644) || chmod(scratch_path(""), 0755));
	app_models_opened(models, &file, 0, 0);
	app_models_use(models, &(struct consumer){ take, &outcome }, file.pid);
	free(model);
	return outcome;
}

TEST(other_users_models_get_little_time_in_each_minute)
{
	static struct app_models models = { .product = "u65" };
	char *slow_file;

	if (!user_is_stranger(4001))
		SKIP(return, "it needs root");
	EXPECT_TRUE(run_as(&models, 4001).has_model);

	/* Nobody ever writes to it. */
	slow_file = text_printf("%s", scratch_path("debug.xml"));
	ASSERT_EQ(0, mkfifo(slow_file, 0) || chmod(slow_file, 0644));
	models.files.database = slow_file;
	EXPECT_NE(NULL, strstr(run_as(&models, 4001).note, "crashed or took too long"));
	/* One person can have many ids. */
	EXPECT_NE(NULL, strstr(run_as(&models, 4002).note, "wait for a minute"));
	EXPECT_STREQ("", run_as(&models, 4003).note);

	models.files.database = NULL;
	EXPECT_TRUE(run_as(&models, 0).has_model);
	EXPECT_EQ(2U, models.num_waiting);
	models.minute_start_ns -= 60 * NS_PER_S;
	EXPECT_TRUE(run_as(&models, 4002).has_model);
	EXPECT_EQ(0U, models.num_waiting);
	app_models_free(&models);
	free(slow_file);
	remove_scratch();
}

TEST_HARNESS_MAIN
